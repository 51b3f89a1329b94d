/* Finds the strongest vibration in 256 samples with a Hann window and a radix-2 Q15 FFT. */
#include <stdint.h>

#include "support.h"

#define POINTS 256u
#define QUARTER (POINTS / 4)

struct complex15 {
    int16_t re;
    int16_t im;
};

/* 32767 sin(2 pi i / 256), for a quarter of a turn. */
static const int16_t quarter_sine[QUARTER + 1] = {
    0,     804,   1608,  2410,  3212,  4011,  4808,  5602,  6393,  7179,  7962,  8739,  9512,
    10278, 11039, 11793, 12539, 13279, 14010, 14732, 15446, 16151, 16846, 17530, 18204, 18868,
    19519, 20159, 20787, 21403, 22005, 22594, 23170, 23731, 24279, 24811, 25329, 25832, 26319,
    26790, 27245, 27683, 28105, 28510, 28898, 29268, 29621, 29956, 30273, 30571, 30852, 31113,
    31356, 31580, 31785, 31971, 32137, 32285, 32412, 32521, 32609, 32678, 32728, 32757, 32767,
};

static int16_t samples[POINTS];
static struct complex15 spectrum[POINTS];
static unsigned peak_bin;

static int32_t sine(unsigned step)
{
    unsigned within = step % (2 * QUARTER);
    int32_t size = quarter_sine[within <= QUARTER ? within : 2 * QUARTER - within];
    return step & (2 * QUARTER) ? -size : size;
}

static void load_windowed_and_reversed(void)
{
    unsigned reversed = 0;
    for (unsigned n = 0; n < POINTS; n++) {
        int32_t window = (32767 - sine(n + QUARTER)) >> 1;
        spectrum[reversed].re = (int16_t)(samples[n] * window >> 15);
        spectrum[reversed].im = 0;

        unsigned bit = POINTS / 2;
        for (; reversed & bit; bit >>= 1) {
            reversed ^= bit;
        }
        reversed |= bit;
    }
}

/* Halves both outputs, so that no stage can overflow. */
static void butterfly(struct complex15 *a, struct complex15 *b, int32_t w_re, int32_t w_im)
{
    int32_t re = (b->re * w_re - b->im * w_im + 0x4000) >> 15;
    int32_t im = (b->re * w_im + b->im * w_re + 0x4000) >> 15;
    b->re = (int16_t)((a->re - re) >> 1);
    b->im = (int16_t)((a->im - im) >> 1);
    a->re = (int16_t)((a->re + re) >> 1);
    a->im = (int16_t)((a->im + im) >> 1);
}

static void transform(struct complex15 *x)
{
    for (unsigned half = 1, stride = POINTS / 2; half < POINTS; half *= 2, stride /= 2) {
        for (unsigned k = 0; k < half; k++) {
            int32_t w_re = sine(k * stride + QUARTER);
            int32_t w_im = -sine(k * stride);
            for (unsigned i = k; i < POINTS; i += 2 * half) {
                butterfly(&x[i], &x[i + half], w_re, w_im);
            }
        }
    }
}

void initialise_benchmark(void)
{
    for (unsigned n = 0; n < POINTS; n++) {
        samples[n] = (int16_t)(sine(37 * n) / 2 + (int32_t)(n * 1500 % 16000) - 8000);
    }
    hide_from_compiler(samples);
}

int benchmark(void)
{
    load_windowed_and_reversed();
    transform(spectrum);

    uint32_t digest = 0;
    int32_t peak = 0;
    for (unsigned bin = 0; bin < POINTS; bin++) {
        int32_t power = spectrum[bin].re * spectrum[bin].re + spectrum[bin].im * spectrum[bin].im;
        if (bin < POINTS / 2 && power > peak) {
            peak = power;
            peak_bin = bin;
        }
        digest = digest * 5 + (uint32_t)power;
    }
    return (int)(digest & 0x7fffffff);
}

/* The peak is the tone put in. The digest is from a recursive Python model with the same rounding,
 * whose bins are within 4 units of a floating-point DFT. */
int verify_benchmark(int result)
{
    return peak_bin == 37 && result == 0x042897ad;
}
