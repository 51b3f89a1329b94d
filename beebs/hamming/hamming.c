/* Scrubs a memory guarded by a (39,32) Hamming code: corrects one bad bit, detects two. */
#include <stdint.h>

#include "support.h"

#define WORDS 160
#define CHECK_BITS 6
#define UPSETS 48

enum verdict {
    CLEAN,
    DATA_CORRECTED,
    CHECK_CORRECTED,
    UNCORRECTABLE,
    VERDICTS
};

/* Data bits take the positions from 3 to 38 that are not powers of two. Mask k has those whose
 * position has bit k set. */
static const uint32_t coverage[CHECK_BITS] = {0x56aaad5b, 0x9b33366d, 0xe3c3c78e,
                                              0x03fc07f0, 0x03fff800, 0xfc000000};

static uint32_t data[WORDS];
static uint8_t checks[WORDS]; /* bit 6 is the parity of the other 38 */
static struct upset {
    uint8_t word;
    uint8_t bit; /* 32 and above are check bits */
} upsets[UPSETS];
static uint32_t tally[VERDICTS];

static uint32_t parity(uint32_t bits)
{
    for (unsigned shift = 16; shift != 0; shift >>= 1) {
        bits ^= bits >> shift;
    }
    return bits & 1;
}

static uint8_t check_bits(uint32_t word)
{
    uint32_t check = 0;
    for (unsigned k = 0; k < CHECK_BITS; k++) {
        check |= parity(word & coverage[k]) << k;
    }
    return (uint8_t)(check | parity(word ^ check) << CHECK_BITS);
}

static uint32_t data_bit_at(uint32_t position)
{
    uint32_t bit = position - 1;
    for (uint32_t power = 1; power < position; power <<= 1) {
        bit--;
    }
    return bit;
}

static enum verdict scrub(uint32_t *word, uint8_t *check)
{
    uint32_t difference = check_bits(*word) ^ *check;
    if (difference == 0) {
        return CLEAN;
    }
    uint32_t position = difference & 0x3f;
    if (!parity(difference) || position > 38) {
        return UNCORRECTABLE;
    }
    if ((position & (position - 1)) == 0) {
        *check ^= (uint8_t)difference;
        return CHECK_CORRECTED;
    }
    *word ^= UINT32_C(1) << data_bit_at(position);
    return DATA_CORRECTED;
}

void initialise_benchmark(void)
{
    for (uint32_t i = 0; i < WORDS; i++) {
        data[i] = (i + 1) * 2654435761u;
    }
    /* Every bit position is hit, and the last eight upsets strike a word a second time. */
    for (uint32_t i = 0; i < UPSETS; i++) {
        upsets[i].word = (uint8_t)(i % 40 * 37 % WORDS);
        upsets[i].bit = (uint8_t)(i % 39);
    }
    hide_from_compiler(data);
    hide_from_compiler(upsets);
}

int benchmark(void)
{
    for (int i = 0; i < WORDS; i++) {
        checks[i] = check_bits(data[i]);
    }
    for (const struct upset *u = upsets; u < upsets + UPSETS; u++) {
        if (u->bit < 32) {
            data[u->word] ^= UINT32_C(1) << u->bit;
        } else {
            checks[u->word] ^= (uint8_t)(1 << (u->bit - 32));
        }
    }

    uint32_t digest = 0;
    for (int i = 0; i < WORDS; i++) {
        enum verdict verdict = scrub(&data[i], &checks[i]);
        tally[verdict]++;
        if (verdict != UNCORRECTABLE) {
            digest = digest * 17 + data[i] + checks[i];
        }
    }
    return (int)(digest & 0x7fffffff);
}

/* The tallies follow from the upsets. The digest is of the undamaged words, from a Python model
 * that finds the check bits as the exclusive or of the positions of the ones. */
int verify_benchmark(int result)
{
    return result == 0x76ca71be && tally[CLEAN] == WORDS - 40 && tally[CHECK_CORRECTED] == 7 &&
           tally[UNCORRECTABLE] == 8;
}
