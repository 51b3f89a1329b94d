#include "telemetry.h"

int main(void)
{
    static int16_t samples[BLOCK_SAMPLES];
    static uint8_t frame[FRAME_BYTES];
    for (;;) {
        for (size_t i = 0; i < BLOCK_SAMPLES; i++) {
            samples[i] = read_sensor();
        }
        size_t length = frame_block(samples, frame);
        for (size_t i = 0; i < length; i++) {
            send_byte(frame[i]);
        }
    }
}
