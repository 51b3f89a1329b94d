/* Streams of bits, most significant first, and the integer codes that are written to them. */
#ifndef BIT_PACK_BITS_H
#define BIT_PACK_BITS_H

#include <stdint.h>

/* Used either to write or to read. The caller sees that the bytes suffice. */
struct bit_stream {
    uint8_t *next;
    uint32_t held;
    unsigned held_bits;
};

/* `count` is at most 24, and `value` must fit in it. */
void bits_put(struct bit_stream *stream, uint32_t value, unsigned count);
uint32_t bits_get(struct bit_stream *stream, unsigned count);

/* Seven bits a byte, the lowest first; the top bit says that more follow. */
void bits_put_varint(struct bit_stream *stream, uint32_t value);
uint32_t bits_get_varint(struct bit_stream *stream);

/* Golomb-Rice: value >> k as that many zeros and a one, then the low k bits. */
void bits_put_rice(struct bit_stream *stream, uint32_t value, unsigned k);
uint32_t bits_get_rice(struct bit_stream *stream, unsigned k);

#endif
