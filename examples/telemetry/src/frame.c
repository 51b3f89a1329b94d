#include "telemetry.h"

uint8_t next_sequence(void)
{
    static uint8_t sequence;
    return sequence++;
}

size_t frame_block(const int16_t samples[BLOCK_SAMPLES], uint8_t frame[FRAME_BYTES])
{
    int16_t smoothed[BLOCK_SAMPLES];
    smooth(samples, smoothed, BLOCK_SAMPLES);
    frame[0] = NODE_ADDRESS;
    frame[1] = next_sequence();
    size_t length = 2 + pack_changes(smoothed, BLOCK_SAMPLES, frame + 2);
    uint16_t crc = crc16(frame, length);
    frame[length++] = (uint8_t)(crc >> 8U);
    frame[length++] = (uint8_t)crc;
    return length;
}
