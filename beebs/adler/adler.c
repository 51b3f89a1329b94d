/* Finds old blocks in a new firmware image by a rolling Adler-32, confirmed by Fletcher-32. */
#include <stddef.h>
#include <stdint.h>

#include "support.h"

enum {
    BASE = 65521,
    LONGEST_RUN = 5552, /* bytes that can be summed before 32 bits overflow */
    BLOCK = 64,
    BLOCKS = 8,
    OLD_SIZE = BLOCK * BLOCKS,
    NEW_SIZE = 600,
};

typedef struct {
    uint32_t weak;
    uint32_t strong;
} signature_t;

static uint8_t old_image[OLD_SIZE];
static uint8_t new_image[NEW_SIZE];
static signature_t signatures[BLOCKS];

static uint32_t adler32(const uint8_t *data, size_t size)
{
    uint32_t a = 1;
    uint32_t b = 0;
    while (size > 0) {
        size_t run = size < LONGEST_RUN ? size : LONGEST_RUN;
        size -= run;
        do {
            a += *data++;
            b += a;
        } while (--run);
        a %= BASE;
        b %= BASE;
    }
    return b << 16 | a;
}

/* Slides the sum of a block one byte along. */
static uint32_t adler32_roll(uint32_t sum, uint32_t leaving, uint32_t entering)
{
    uint32_t a = ((sum & 0xffff) + BASE - leaving + entering) % BASE;
    uint32_t b = ((sum >> 16) + BASE - BLOCK * leaving + a - 1) % BASE;
    return b << 16 | a;
}

static uint32_t fletcher32(const uint8_t *data, size_t words)
{
    uint32_t low = 0;
    uint32_t high = 0;
    for (size_t i = 0; i < words; i++) {
        low += data[2 * i] | (uint32_t)data[2 * i + 1] << 8;
        if (low >= 65535) {
            low -= 65535;
        }
        high += low;
        if (high >= 65535) {
            high -= 65535;
        }
    }
    return high << 16 | low;
}

static int find_block(uint32_t weak, const uint8_t *window)
{
    for (int i = 0; i < BLOCKS; i++) {
        if (signatures[i].weak == weak && signatures[i].strong == fletcher32(window, BLOCK / 2)) {
            return i;
        }
    }
    return -1;
}

void initialise_benchmark(void)
{
    uint32_t seed = 7;
    for (size_t i = 0; i < NEW_SIZE; i++) {
        seed = seed * 69069 + 1;
        new_image[i] = (uint8_t)(seed >> 24);
    }
    /* The new image has two insertions, the second inside a block, and one changed byte. */
    for (size_t i = 0; i < OLD_SIZE; i++) {
        old_image[i] = new_image[i + (i < 300 ? 19 : 70)];
    }
    new_image[100] ^= 1;
    hide_from_compiler(old_image);
    hide_from_compiler(new_image);
}

int benchmark(void)
{
    for (size_t i = 0; i < BLOCKS; i++) {
        signatures[i].weak = adler32(&old_image[i * BLOCK], BLOCK);
        signatures[i].strong = fletcher32(&old_image[i * BLOCK], BLOCK / 2);
    }

    uint32_t digest = adler32(new_image, NEW_SIZE);
    uint32_t weak = adler32(new_image, BLOCK);
    for (uint32_t at = 0; at + BLOCK < NEW_SIZE; at++) {
        int block = find_block(weak, &new_image[at]);
        if (block >= 0) {
            digest = digest * 33 + at + signatures[block].strong;
        }
        weak = adler32_roll(weak, new_image[at], new_image[at + BLOCK]);
    }
    return (int)((digest ^ weak) & 0x7fffffff);
}

/* From a Python model that compares the blocks byte for byte, takes Adler-32 from zlib and
 * Fletcher-32 from its closed form. */
int verify_benchmark(int result)
{
    return result == 0x6712f436;
}
