#include "telemetry.h"

enum {
    TAPS = 8,
    UNITY = 256
};

static const int16_t weights[TAPS] = {6, 20, 42, 60, 60, 42, 20, 6};

void smooth(const int16_t *samples, int16_t *smoothed, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        int32_t sum = 0;
        for (size_t tap = 0; tap < TAPS; tap++) {
            sum += weights[tap] * samples[i >= tap ? i - tap : 0];
        }
        smoothed[i] = (int16_t)(sum / UNITY);
    }
}
