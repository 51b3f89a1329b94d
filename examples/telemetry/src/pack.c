#include "telemetry.h"

/* Each change is folded so that small ones of either sign are small, and takes seven bits a byte.
 */
size_t pack_changes(const int16_t *samples, size_t count, uint8_t *bytes)
{
    size_t length = 0;
    int32_t last = 0;
    for (size_t i = 0; i < count; i++) {
        int32_t change = samples[i] - last;
        uint32_t folded = change < 0 ? (uint32_t)(-2 * change - 1) : (uint32_t)(2 * change);
        for (; folded > 0x7FU; folded >>= 7U) {
            bytes[length++] = (uint8_t)(folded | 0x80U);
        }
        bytes[length++] = (uint8_t)folded;
        last = samples[i];
    }
    return length;
}
