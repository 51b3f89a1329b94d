/* What beebs-tune measures: one block of a noisy ramp, framed. */
#include <support.h>

#include "telemetry.h"

static int16_t samples[BLOCK_SAMPLES];
static uint8_t frame[FRAME_BYTES];

void initialise_benchmark(void)
{
    uint32_t noise = 1;
    for (size_t i = 0; i < BLOCK_SAMPLES; i++) {
        noise = noise * 1664525U + 1013904223U;
        samples[i] = (int16_t)(20 * i + (noise >> 22U));
    }
}

int benchmark(void)
{
    return (int)frame_block(samples, frame);
}

/* A frame that ends in its own CRC has a CRC of 0. The other is this CRC's published check value.
 */
int verify_benchmark(int result)
{
    return result > BLOCK_SAMPLES && crc16(frame, (size_t)result) == 0 &&
           crc16((const uint8_t *)"123456789", 9) == 0x29B1;
}
