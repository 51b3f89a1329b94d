/* Tags radio packets of 0 to 39 bytes with SipHash-2-4, in 64-bit arithmetic. */
#include <stddef.h>
#include <stdint.h>

#include "support.h"

#define PACKETS 40
#define ROTATE(x, n) ((x) << (n) | (x) >> (64 - (n)))

typedef struct {
    uint64_t v0, v1, v2, v3;
} sip_state;

static uint8_t network_key[16];
static uint8_t packet[PACKETS];
static uint64_t tags[PACKETS];

static uint64_t load_le64(const uint8_t *bytes)
{
    uint64_t word = 0;
    for (int i = 7; i >= 0; i--) {
        word = word << 8 | bytes[i];
    }
    return word;
}

static void sip_rounds(sip_state *s, int count)
{
    while (count-- > 0) {
        s->v0 += s->v1;
        s->v2 += s->v3;
        s->v1 = ROTATE(s->v1, 13) ^ s->v0;
        s->v3 = ROTATE(s->v3, 16) ^ s->v2;
        s->v0 = ROTATE(s->v0, 32);
        s->v2 += s->v1;
        s->v0 += s->v3;
        s->v1 = ROTATE(s->v1, 17) ^ s->v2;
        s->v3 = ROTATE(s->v3, 21) ^ s->v0;
        s->v2 = ROTATE(s->v2, 32);
    }
}

static void sip_absorb(sip_state *s, uint64_t word)
{
    s->v3 ^= word;
    sip_rounds(s, 2);
    s->v0 ^= word;
}

static uint64_t siphash(const uint8_t key[16], const uint8_t *data, size_t size)
{
    uint64_t k0 = load_le64(key);
    uint64_t k1 = load_le64(key + 8);
    sip_state s = {k0 ^ 0x736f6d6570736575, k1 ^ 0x646f72616e646f6d, k0 ^ 0x6c7967656e657261,
                   k1 ^ 0x7465646279746573};
    uint64_t last = (uint64_t)size << 56;

    for (; size >= 8; size -= 8, data += 8) {
        sip_absorb(&s, load_le64(data));
    }
    for (size_t i = 0; i < size; i++) {
        last |= (uint64_t)data[i] << (8 * i);
    }
    sip_absorb(&s, last);

    s.v2 ^= 0xff;
    sip_rounds(&s, 4);
    return s.v0 ^ s.v1 ^ s.v2 ^ s.v3;
}

void initialise_benchmark(void)
{
    for (uint8_t i = 0; i < PACKETS; i++) {
        packet[i] = i;
        network_key[i % 16] = i % 16;
    }
    hide_from_compiler(network_key);
    hide_from_compiler(packet);
}

int benchmark(void)
{
    uint64_t sum = 0;
    for (size_t size = 0; size < PACKETS; size++) {
        tags[size] = siphash(network_key, packet, size);
        sum += tags[size];
    }
    return (int)((sum ^ sum >> 32) & 0x7fffffff);
}

/* The 15-byte tag is the test vector in Aumasson and Bernstein's SipHash paper; the sum of all
 * the tags is from `openssl mac SIPHASH`. */
int verify_benchmark(int result)
{
    return tags[15] == 0xa129ca6149be45e5 && result == 0x795d8af8;
}
