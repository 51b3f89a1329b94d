/* RTU framing: an address before the request and a CRC after it. */
#include "slave.h"

#define BROADCAST 0

static uint16_t crc_of(const uint8_t *bytes, size_t size)
{
    /* The reflected polynomial 0xA001, four bits at a time. */
    static const uint16_t nibbles[16] = {
        0x0000, 0xCC01, 0xD801, 0x1400, 0xF001, 0x3C00, 0x2800, 0xE401,
        0xA001, 0x6C00, 0x7800, 0xB401, 0x5000, 0x9C01, 0x8801, 0x4400,
    };
    uint16_t crc = 0xFFFF;

    while (size-- > 0) {
        crc ^= *bytes++;
        crc = (uint16_t)(crc >> 4 ^ nibbles[crc & 15]);
        crc = (uint16_t)(crc >> 4 ^ nibbles[crc & 15]);
    }
    return crc;
}

size_t rtu_handle_frame(struct slave *slave, const uint8_t *frame, size_t size, uint8_t *reply)
{
    if (size < 4 || crc_of(frame, size) != 0) {
        slave->bad_frames++;
        return 0;
    }
    if (frame[0] != slave->address && frame[0] != BROADCAST) {
        return 0;
    }
    size_t length = 1 + slave_execute(slave, frame + 1, size - 3, reply + 1);
    if (frame[0] == BROADCAST) {
        return 0;
    }
    reply[0] = frame[0];
    uint16_t crc = crc_of(reply, length);
    reply[length++] = (uint8_t)crc;
    reply[length++] = (uint8_t)(crc >> 8);
    return length;
}
