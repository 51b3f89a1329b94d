/* Detects telephone keys in 8 kHz audio with a bank of eight Goertzel filters. */
#include <stdint.h>

#include "support.h"

#define BLOCK 102
#define BLOCKS 5
#define TONES 8
#define NO_KEY '-'
#define LEAST_POWER 20000

/* 2 cos(2 pi f / 8000) in Q14, for rows 697, 770, 852, 941 Hz and columns 1209, 1336, 1477,
 * 1633 Hz. */
static const int16_t coefficients[TONES] = {27980, 26956, 25701, 24219, 19073, 16325, 13085, 9315};
static const char keypad[4][5] = {"123A", "456B", "789C", "*0#D"};

struct resonator {
    int32_t last;
    int32_t before_last;
};

static int8_t audio[BLOCKS * BLOCK];
static char heard[BLOCKS];

static int32_t resonate(struct resonator *r, int32_t coefficient, int32_t sample)
{
    int32_t next = sample + (coefficient * r->last >> 14) - r->before_last;
    r->before_last = r->last;
    r->last = next;
    return next;
}

static void measure_tones(const int8_t *block, int32_t power[TONES])
{
    struct resonator bank[TONES] = {{0, 0}};
    for (int n = 0; n < BLOCK; n++) {
        for (int t = 0; t < TONES; t++) {
            resonate(&bank[t], coefficients[t], block[n]);
        }
    }
    for (int t = 0; t < TONES; t++) {
        int32_t a = bank[t].last;
        int32_t b = bank[t].before_last;
        power[t] = a * a + b * b - (coefficients[t] * a >> 14) * b;
    }
}

/* The one tone of four that is loud and 6 dB above the rest, or -1. */
static int dominant_tone(const int32_t *power)
{
    int best = 0;
    for (int t = 1; t < 4; t++) {
        if (power[t] > power[best]) {
            best = t;
        }
    }
    for (int t = 0; t < 4; t++) {
        if (t != best && power[t] > power[best] / 4) {
            return -1;
        }
    }
    return power[best] >= LEAST_POWER ? best : -1;
}

static char classify(const int32_t power[TONES])
{
    int row = dominant_tone(power);
    int column = dominant_tone(power + 4);
    if (row < 0 || column < 0) {
        return NO_KEY;
    }
    /* Twist: the line may weaken the column by 8 dB, or the row by 4. */
    int32_t low = power[row];
    int32_t high = power[4 + column];
    if (high < low / 6 || low < high / 5 * 2) {
        return NO_KEY;
    }
    return keypad[row][column];
}

/* A resonator that is struck once rings at its tone. The third block has two rows, so no key. */
void initialise_benchmark(void)
{
    static const uint8_t dialled[BLOCKS][2] = {{1, 5}, {3, 6}, {0, 2}, {2, 4}, {0, 7}};
    int8_t *out = audio;
    for (int b = 0; b < BLOCKS; b++) {
        struct resonator first = {7000, 0};
        struct resonator second = {10000, 0};
        for (int n = 0; n < BLOCK; n++) {
            int32_t sum = resonate(&first, coefficients[dialled[b][0]], 0) +
                          resonate(&second, coefficients[dialled[b][1]], 0);
            *out++ = (int8_t)(sum >> 8);
        }
    }
    hide_from_compiler(audio);
}

int benchmark(void)
{
    uint32_t digest = 0;
    for (int b = 0; b < BLOCKS; b++) {
        int32_t power[TONES];
        measure_tones(&audio[b * BLOCK], power);
        heard[b] = classify(power);
        for (int t = 0; t < TONES; t++) {
            digest = digest * 3 + (uint32_t)power[t];
        }
    }
    return (int)(digest & 0x7fffffff);
}

/* The keys are those dialled. The digest is from a Python model, whose amplitudes are within 0.1%
 * of full scale of a floating-point Fourier sum. */
int verify_benchmark(int result)
{
    for (int b = 0; b < BLOCKS; b++) {
        if (heard[b] != "5#-7A"[b]) {
            return 0;
        }
    }
    return result == 0x6b1ae785;
}
