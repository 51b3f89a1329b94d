#include "telemetry.h"

#define POLYNOMIAL 0x1021U

#ifdef CRC_WITHOUT_LOOP
/* Eight steps at once, which this polynomial's few terms allow. */
static uint32_t shift_in(uint32_t crc, uint8_t byte)
{
    uint32_t top = ((crc >> 8U) ^ byte) & 0xFFU;
    top ^= top >> 4U;
    return (crc << 8U) ^ (top << 12U) ^ (top << 5U) ^ top;
}
#else
static uint32_t shift_in(uint32_t crc, uint8_t byte)
{
    crc ^= (uint32_t)byte << 8U;
    for (int bit = 0; bit < 8; bit++) {
        crc = (crc & 0x8000U) != 0 ? (crc << 1U) ^ POLYNOMIAL : crc << 1U;
    }
    return crc;
}
#endif

uint16_t crc16(const uint8_t *bytes, size_t count)
{
    uint32_t crc = 0xFFFFU;
    for (size_t i = 0; i < count; i++) {
        crc = shift_in(crc, bytes[i]);
    }
    return (uint16_t)crc;
}
