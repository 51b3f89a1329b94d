/* Decimates Q15 audio by four: a symmetric half-band FIR, then a 24-tap FIR on a ring buffer. */
#include <stddef.h>
#include <stdint.h>

#include "support.h"

#define INPUT_SAMPLES 640
#define HALF_BAND_PAIRS 4
#define HALF_BAND_SPAN (4 * HALF_BAND_PAIRS - 1)
#define MIDDLE_SAMPLES ((INPUT_SAMPLES - HALF_BAND_SPAN) / 2 + 1)
#define TAPS 24
#define CHUNK 32

typedef int16_t q15;

typedef struct {
    const q15 *taps;
    size_t length;
    size_t newest;
    unsigned factor;
    unsigned phase;
    q15 history[TAPS];
} decimator;

/* The taps 1, 3, 5 and 7 places from the centre, which is one half. The even ones are zero. */
static const q15 half_band[HALF_BAND_PAIRS] = {10055, -2497, 766, -132};

/* A Hamming-windowed sinc that cuts at 0.2 of the sample rate, with a gain of 1.9. */
static const q15 low_pass[TAPS] = {
    131,   107,   -180, -500,  0,     1291, 1207, -1792, -4325, 0,    12054, 23135,
    23135, 12054, 0,    -4325, -1792, 1207, 1291, 0,     -500,  -180, 107,   131,
};

static q15 input[INPUT_SAMPLES];
static q15 middle[MIDDLE_SAMPLES];
static q15 output[MIDDLE_SAMPLES / 2];
static decimator second_stage;

static q15 round_and_saturate(int64_t q30)
{
    int32_t value = (int32_t)((q30 + (1 << 14)) >> 15);
    if (value > INT16_MAX) {
        return INT16_MAX;
    }
    if (value < INT16_MIN) {
        return INT16_MIN;
    }
    return (q15)value;
}

static void half_band_decimate(q15 *out, const q15 *in, size_t outputs)
{
    const q15 *centre = in + HALF_BAND_SPAN / 2;
    for (size_t n = 0; n < outputs; n++, centre += 2) {
        int32_t sum = *centre * 16384;
        for (int k = 0; k < HALF_BAND_PAIRS; k++) {
            sum += half_band[k] * (centre[-2 * k - 1] + centre[2 * k + 1]);
        }
        out[n] = round_and_saturate(sum);
    }
}

/* The ring is read in two straight runs, so that neither loop has to wrap. */
static q15 convolve(const decimator *d)
{
    const q15 *tap = d->taps;
    int64_t sum = 0;
    for (size_t i = d->newest; i < d->length; i++) {
        sum += *tap++ * d->history[i];
    }
    for (size_t i = 0; i < d->newest; i++) {
        sum += *tap++ * d->history[i];
    }
    return round_and_saturate(sum);
}

static q15 *decimate(decimator *d, q15 *out, const q15 *in, size_t count)
{
    while (count-- > 0) {
        d->newest = (d->newest == 0 ? d->length : d->newest) - 1;
        d->history[d->newest] = *in++;
        if (++d->phase == d->factor) {
            d->phase = 0;
            *out++ = convolve(d);
        }
    }
    return out;
}

void initialise_benchmark(void)
{
    uint32_t noise = 3;
    for (int32_t i = 0; i < INPUT_SAMPLES; i++) {
        noise = noise * 22695477 + 1;
        input[i] = (q15)(i * 450 % 44000 - 26000 + (int32_t)(noise >> 19));
    }
    second_stage.taps = low_pass;
    second_stage.length = TAPS;
    second_stage.factor = 2;
    hide_from_compiler(input);
    hide_from_compiler(&second_stage);
}

int benchmark(void)
{
    half_band_decimate(middle, input, MIDDLE_SAMPLES);
    q15 *end = output;
    for (size_t at = 0; at < MIDDLE_SAMPLES; at += CHUNK) {
        size_t left = MIDDLE_SAMPLES - at;
        end = decimate(&second_stage, end, middle + at, left < CHUNK ? left : CHUNK);
    }

    uint32_t digest = 0;
    for (const q15 *sample = output; sample < end; sample++) {
        digest = digest * 31 + (uint16_t)*sample;
    }
    return (int)(digest & 0x7fffffff);
}

/* From a Python model that convolves with every tap and then drops every other sample. */
int verify_benchmark(int result)
{
    return result == 0x1d6eeed0;
}
