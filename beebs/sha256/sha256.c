/* Hashes a boot image with SHA-256 as it arrives in pieces, then a standard test message. */
#include <stddef.h>
#include <stdint.h>

#include "support.h"

#define IMAGE_BYTES 500

struct sha256 {
    uint32_t state[8];
    uint32_t total_bytes;
    uint8_t block[64];
};

static const uint32_t initial_state[8] = {
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
};

static const uint32_t round_constants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};

static uint8_t image[IMAGE_BYTES];
static uint8_t message[] = "abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq";
static struct sha256 image_hash;
static struct sha256 message_hash;

static uint32_t rotate_right(uint32_t x, unsigned n)
{
    return x >> n | x << (32 - n);
}

static void expand_schedule(uint32_t w[64], const uint8_t *block)
{
    for (int t = 0; t < 16; t++, block += 4) {
        w[t] = (uint32_t)block[0] << 24 | (uint32_t)block[1] << 16 | (uint32_t)block[2] << 8 |
               block[3];
    }
    for (int t = 16; t < 64; t++) {
        uint32_t s0 = rotate_right(w[t - 15], 7) ^ rotate_right(w[t - 15], 18) ^ w[t - 15] >> 3;
        uint32_t s1 = rotate_right(w[t - 2], 17) ^ rotate_right(w[t - 2], 19) ^ w[t - 2] >> 10;
        w[t] = w[t - 16] + s0 + w[t - 7] + s1;
    }
}

static void compress(struct sha256 *hash)
{
    uint32_t w[64];
    expand_schedule(w, hash->block);

    uint32_t *s = hash->state;
    uint32_t a = s[0], b = s[1], c = s[2], d = s[3], e = s[4], f = s[5], g = s[6], h = s[7];
    for (int t = 0; t < 64; t++) {
        uint32_t t1 = h + (rotate_right(e, 6) ^ rotate_right(e, 11) ^ rotate_right(e, 25)) +
                      ((e & f) ^ (~e & g)) + round_constants[t] + w[t];
        uint32_t t2 = (rotate_right(a, 2) ^ rotate_right(a, 13) ^ rotate_right(a, 22)) +
                      ((a & b) ^ (a & c) ^ (b & c));
        h = g;
        g = f;
        f = e;
        e = d + t1;
        d = c;
        c = b;
        b = a;
        a = t1 + t2;
    }
    s[0] += a;
    s[1] += b;
    s[2] += c;
    s[3] += d;
    s[4] += e;
    s[5] += f;
    s[6] += g;
    s[7] += h;
}

static void sha256_start(struct sha256 *hash)
{
    for (int i = 0; i < 8; i++) {
        hash->state[i] = initial_state[i];
    }
    hash->total_bytes = 0;
}

static void add_byte(struct sha256 *hash, uint8_t byte)
{
    hash->block[hash->total_bytes++ % 64] = byte;
    if (hash->total_bytes % 64 == 0) {
        compress(hash);
    }
}

static void sha256_add(struct sha256 *hash, const uint8_t *data, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        add_byte(hash, data[i]);
    }
}

/* Leaves the digest in hash->state. */
static void sha256_finish(struct sha256 *hash)
{
    uint64_t bits = (uint64_t)hash->total_bytes * 8;
    add_byte(hash, 0x80);
    while (hash->total_bytes % 64 != 56) {
        add_byte(hash, 0);
    }
    for (int i = 63; i >= 56; i--, bits >>= 8) {
        hash->block[i] = (uint8_t)bits;
    }
    compress(hash);
}

void initialise_benchmark(void)
{
    for (size_t i = 0; i < IMAGE_BYTES; i++) {
        image[i] = (uint8_t)(i * i / 7 + i);
    }
    hide_from_compiler(image);
    hide_from_compiler(message);
}

int benchmark(void)
{
    sha256_start(&image_hash);
    for (size_t at = 0; at < IMAGE_BYTES; at += 48) {
        sha256_add(&image_hash, image + at, IMAGE_BYTES - at < 48 ? IMAGE_BYTES - at : 48);
    }
    sha256_finish(&image_hash);

    sha256_start(&message_hash);
    sha256_add(&message_hash, message, sizeof message - 1);
    sha256_finish(&message_hash);

    uint32_t folded = 0;
    for (int i = 0; i < 8; i++) {
        folded ^= image_hash.state[i] + message_hash.state[i];
    }
    return (int)(folded >> 1);
}

/* The message's digest is the two-block example of FIPS 180-2; the result is from Python's
 * hashlib. */
int verify_benchmark(int result)
{
    static const uint32_t published[8] = {0x248d6a61, 0xd20638b8, 0xe5c02693, 0x0c3e6039,
                                          0xa33ce459, 0x64ff2167, 0xf6ecedd4, 0x19db06c1};
    for (int i = 0; i < 8; i++) {
        if (message_hash.state[i] != published[i]) {
            return 0;
        }
    }
    return result == 0x61c0a81c;
}
