/* Compresses speech-like audio to four bits a sample with IMA ADPCM, and expands it again. */
#include <stddef.h>
#include <stdint.h>

#include "support.h"

#define SAMPLES 480
#define LAST_STEP 88
#define SIGN 8u

#define CLAMP(value, low, high) ((value) < (low) ? (low) : (value) > (high) ? (high) : (value))

typedef struct {
    int predicted;
    int step_index;
} adpcm_state;

static const int16_t step_sizes[LAST_STEP + 1] = {
    7,     8,     9,     10,    11,    12,    13,    14,    16,    17,    19,    21,    23,
    25,    28,    31,    34,    37,    41,    45,    50,    55,    60,    66,    73,    80,
    88,    97,    107,   118,   130,   143,   157,   173,   190,   209,   230,   253,   279,
    307,   337,   371,   408,   449,   494,   544,   598,   658,   724,   796,   876,   963,
    1060,  1166,  1282,  1411,  1552,  1707,  1878,  2066,  2272,  2499,  2749,  3024,  3327,
    3660,  4026,  4428,  4871,  5358,  5894,  6484,  7132,  7845,  8630,  9493,  10442, 11487,
    12635, 13899, 15289, 16818, 18500, 20350, 22385, 24623, 27086, 29794, 32767,
};
static const int8_t index_changes[8] = {-1, -1, -1, -1, 2, 4, 6, 8};

static int16_t recorded[SAMPLES];
static uint8_t packed[SAMPLES / 2];
static int16_t played[SAMPLES];

/* Both ends track the signal from the codes alone, so they stay in step. */
static int16_t follow(adpcm_state *state, unsigned code)
{
    int step = step_sizes[state->step_index];
    int change = step >> 3;
    if (code & 4) {
        change += step;
    }
    if (code & 2) {
        change += step >> 1;
    }
    if (code & 1) {
        change += step >> 2;
    }
    int predicted = code & SIGN ? state->predicted - change : state->predicted + change;
    int index = state->step_index + index_changes[code & 7];
    state->predicted = CLAMP(predicted, INT16_MIN, INT16_MAX);
    state->step_index = CLAMP(index, 0, LAST_STEP);
    return (int16_t)state->predicted;
}

static unsigned quantise(const adpcm_state *state, int sample)
{
    int difference = sample - state->predicted;
    int step = step_sizes[state->step_index];
    unsigned code = 0;
    if (difference < 0) {
        code = SIGN;
        difference = -difference;
    }
    for (unsigned bit = 4; bit != 0; bit >>= 1, step >>= 1) {
        if (difference >= step) {
            code |= bit;
            difference -= step;
        }
    }
    return code;
}

static void encode(uint8_t *out, const int16_t *in, size_t samples)
{
    adpcm_state state = {0, 0};
    for (size_t n = 0; n < samples; n++) {
        unsigned code = quantise(&state, in[n]);
        follow(&state, code);
        if (n % 2 == 0) {
            *out = (uint8_t)(code << 4);
        } else {
            *out++ |= (uint8_t)code;
        }
    }
}

static void decode(int16_t *out, const uint8_t *in, size_t bytes)
{
    adpcm_state state = {0, 0};
    for (; bytes > 0; bytes--, in++) {
        *out++ = follow(&state, *in >> 4);
        *out++ = follow(&state, *in & 0xf);
    }
}

/* A vowel of sorts: pulses of growing strength through a damped resonance. */
void initialise_benchmark(void)
{
    int32_t level = 0;
    int32_t slope = 0;
    for (int32_t n = 0; n < SAMPLES; n++) {
        slope += (n % 70 == 0 ? 500 + 30 * n : 0) - (level >> 2) - (slope >> 3);
        level += slope;
        recorded[n] = (int16_t)level;
    }
    hide_from_compiler(recorded);
}

int benchmark(void)
{
    encode(packed, recorded, SAMPLES);
    decode(played, packed, sizeof packed);

    uint32_t digest = 0;
    for (size_t n = 0; n < SAMPLES; n++) {
        digest = digest * 65599 + (uint32_t)played[n];
    }
    return (int)(digest & 0x7fffffff);
}

/* From lin2adpcm and adpcm2lin in Python 3.11's audioop. */
int verify_benchmark(int result)
{
    return result == 0x12ff605a;
}
