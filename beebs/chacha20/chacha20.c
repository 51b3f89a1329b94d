/* Encrypts a log with the ChaCha20 stream cipher, in records of uneven length. */
#include <stddef.h>
#include <stdint.h>

#include "support.h"

#define LOG_BYTES 900

struct stream {
    uint32_t input[16];
    uint8_t keystream[64];
    size_t used;
};

static uint32_t key[8];
static uint32_t nonce[3];
static uint8_t log_text[LOG_BYTES] = "Ladies and Gentlemen of the class of '99";
static struct stream stream;

static inline uint32_t rotl(uint32_t value, int bits)
{
    return value << bits | value >> (32 - bits);
}

static void quarter_round(uint32_t *x, int a, int b, int c, int d)
{
    x[a] += x[b];
    x[d] = rotl(x[d] ^ x[a], 16);
    x[c] += x[d];
    x[b] = rotl(x[b] ^ x[c], 12);
    x[a] += x[b];
    x[d] = rotl(x[d] ^ x[a], 8);
    x[c] += x[d];
    x[b] = rotl(x[b] ^ x[c], 7);
}

static void refill(struct stream *s)
{
    uint32_t x[16];
    for (int i = 0; i < 16; i++) {
        x[i] = s->input[i];
    }
    for (int round = 0; round < 20; round += 2) {
        for (int i = 0; i < 4; i++) {
            quarter_round(x, i, 4 + i, 8 + i, 12 + i);
        }
        for (int i = 0; i < 4; i++) {
            quarter_round(x, i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4);
        }
    }
    uint8_t *out = s->keystream;
    for (int i = 0; i < 16; i++) {
        uint32_t word = x[i] + s->input[i];
        for (int shift = 0; shift < 32; shift += 8) {
            *out++ = (uint8_t)(word >> shift);
        }
    }
    s->input[12]++;
    s->used = 0;
}

static void stream_open(struct stream *s, uint32_t first_block)
{
    s->input[0] = 0x61707865; /* "expand 32-byte k" */
    s->input[1] = 0x3320646e;
    s->input[2] = 0x79622d32;
    s->input[3] = 0x6b206574;
    for (int i = 0; i < 8; i++) {
        s->input[4 + i] = key[i];
    }
    s->input[12] = first_block;
    for (int i = 0; i < 3; i++) {
        s->input[13 + i] = nonce[i];
    }
    s->used = sizeof s->keystream;
}

static void stream_xor(struct stream *s, uint8_t *data, size_t size)
{
    for (uint8_t *end = data + size; data != end; data++) {
        if (s->used == sizeof s->keystream) {
            refill(s);
        }
        *data ^= s->keystream[s->used++];
    }
}

void initialise_benchmark(void)
{
    for (uint32_t i = 0; i < 8; i++) {
        key[i] = 0x03020100 + i * 0x04040404;
    }
    nonce[1] = 0x4a000000;
    for (size_t i = 40; i < LOG_BYTES; i++) {
        log_text[i] = (uint8_t)(' ' + i * 11 % 64);
    }
    hide_from_compiler(key);
    hide_from_compiler(nonce);
    hide_from_compiler(log_text);
}

int benchmark(void)
{
    stream_open(&stream, 1);
    for (size_t at = 0; at < LOG_BYTES;) {
        size_t size = log_text[at]; /* a record's first byte is its length */
        if (size > LOG_BYTES - at) {
            size = LOG_BYTES - at;
        }
        stream_xor(&stream, &log_text[at], size);
        at += size;
    }

    uint32_t digest = 0;
    for (size_t i = 0; i < LOG_BYTES; i++) {
        digest = digest * 33 + log_text[i];
    }
    return (int)(digest & 0x7fffffff);
}

/* The first bytes are the ciphertext of RFC 8439, section 2.4.2; the digest of the whole is from
 * `openssl enc -chacha20`. */
int verify_benchmark(int result)
{
    static const uint8_t published[] = {0x6e, 0x2e, 0x35, 0x9a, 0x25, 0x68, 0xf9, 0x80,
                                        0x41, 0xba, 0x07, 0x28, 0xdd, 0x0d, 0x69, 0x81};
    for (size_t i = 0; i < sizeof published; i++) {
        if (log_text[i] != published[i]) {
            return 0;
        }
    }
    return result == 0x0d2f8a66;
}
