/* A sensor node: it smooths a block of samples, packs the changes, and frames them with a CRC. */
#ifndef TELEMETRY_H
#define TELEMETRY_H

#include <stddef.h>
#include <stdint.h>

#define BLOCK_SAMPLES 96
#define FRAME_BYTES (3 * BLOCK_SAMPLES + 4) /* at most */

/* Returns the frame's length. */
size_t frame_block(const int16_t samples[BLOCK_SAMPLES], uint8_t frame[FRAME_BYTES]);

void smooth(const int16_t *samples, int16_t *smoothed, size_t count);

/* Returns the bytes written: up to three a sample. */
size_t pack_changes(const int16_t *samples, size_t count, uint8_t *bytes);

/* CRC-16/CCITT-FALSE. */
uint16_t crc16(const uint8_t *bytes, size_t count);

uint8_t next_sequence(void);

int16_t read_sensor(void);
void send_byte(uint8_t byte);

#endif
