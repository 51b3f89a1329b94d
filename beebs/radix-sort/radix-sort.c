/* Sorts signed 32-bit time offsets by least-significant-digit radix sort, a byte a pass. */
#include "support.h"

#include <stddef.h>
#include <stdint.h>

#define KEYS 384
#define BUCKETS 256
#define SIGN_BIT 0x80000000U
#define EXPECTED 120843616

static int32_t keys[KEYS];
static int32_t spare[KEYS];
static size_t key_count;

/* Flipping the sign bit puts negative keys first. */
static unsigned digit_of(int32_t key, unsigned shift)
{
    return (((uint32_t)key ^ SIGN_BIT) >> shift) % BUCKETS;
}

static void distribute(const int32_t *from, int32_t *to, size_t count, unsigned shift)
{
    uint16_t next[BUCKETS] = {0};

    for (const int32_t *key = from; key != from + count; key++) {
        next[digit_of(*key, shift)]++;
    }

    uint16_t start = 0;
    for (unsigned bucket = 0; bucket < BUCKETS; bucket++) {
        uint16_t size = next[bucket];
        next[bucket] = start;
        start = (uint16_t)(start + size);
    }

    for (const int32_t *key = from; key != from + count; key++) {
        to[next[digit_of(*key, shift)]++] = *key;
    }
}

static void radix_sort(int32_t *items, int32_t *scratch, size_t count)
{
    for (unsigned shift = 0; shift < 32; shift += 16) {
        distribute(items, scratch, count, shift);
        distribute(scratch, items, count, shift + 8);
    }
}

void initialise_benchmark(void)
{
    uint32_t state = 2024;
    for (size_t i = 0; i < KEYS; i++) {
        state = state * 69069U + 1;
        /* Of every magnitude, so that each pass decides the order of some. */
        keys[i] = ((int32_t)(state >> 1) - 0x40000000) / (1 << (i % 24));
    }
    key_count = KEYS;
    hide_from_compiler(keys);
    hide_from_compiler(&key_count);
}

int benchmark(void)
{
    radix_sort(keys, spare, key_count);

    uint32_t sum = 0;
    for (size_t i = 0; i < key_count; i++) {
        sum = sum * 33 + (uint32_t)keys[i];
    }
    return (int)(sum >> 1);
}

/* EXPECTED is the same checksum over the order that Python's sorted() gives. */
int verify_benchmark(int result)
{
    return result == EXPECTED;
}
