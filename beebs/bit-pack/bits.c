#include "bits.h"

void bits_put(struct bit_stream *stream, uint32_t value, unsigned count)
{
    stream->held = stream->held << count | value;
    stream->held_bits += count;
    while (stream->held_bits >= 8) {
        stream->held_bits -= 8;
        *stream->next++ = (uint8_t)(stream->held >> stream->held_bits);
    }
}

uint32_t bits_get(struct bit_stream *stream, unsigned count)
{
    while (stream->held_bits < count) {
        stream->held = stream->held << 8 | *stream->next++;
        stream->held_bits += 8;
    }
    stream->held_bits -= count;
    return stream->held >> stream->held_bits & ((1u << count) - 1);
}

void bits_put_varint(struct bit_stream *stream, uint32_t value)
{
    do {
        bits_put(stream, (value & 0x7f) | (value > 0x7f ? 0x80 : 0), 8);
        value >>= 7;
    } while (value != 0);
}

uint32_t bits_get_varint(struct bit_stream *stream)
{
    uint32_t value = 0;
    uint32_t group = 0x80;
    for (unsigned shift = 0; shift < 32 && group & 0x80; shift += 7) {
        group = bits_get(stream, 8);
        value |= (group & 0x7f) << shift;
    }
    return value;
}

void bits_put_rice(struct bit_stream *stream, uint32_t value, unsigned k)
{
    for (uint32_t zeros = value >> k; zeros > 0; zeros--) {
        bits_put(stream, 0, 1);
    }
    bits_put(stream, 1u << k | (value & ((1u << k) - 1)), k + 1);
}

uint32_t bits_get_rice(struct bit_stream *stream, unsigned k)
{
    uint32_t zeros = 0;
    while (bits_get(stream, 1) == 0) {
        zeros++;
    }
    return zeros << k | bits_get(stream, k);
}
