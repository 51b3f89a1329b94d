/* Cleans a heart signal with three floating-point biquads: high-pass, mains notch, low-pass. */
#include <stdint.h>

#include "support.h"

#define SAMPLES 48
#define SECTIONS 3
#define SAMPLE_HZ 250.0f
#define PI 3.14159265f

enum response {
    HIGH_PASS,
    NOTCH,
    LOW_PASS
};

struct specification {
    enum response response;
    float corner_hz;
    float quality;
};

struct biquad {
    float b0, b1, b2, a1, a2;
    float z1, z2;
};

static struct specification wanted[SECTIONS] = {
    {HIGH_PASS, 2.0f, 0.7071f},
    {NOTCH, 50.0f, 2.0f},
    {LOW_PASS, 40.0f, 0.7071f},
};
static struct biquad cascade[SECTIONS];
static uint16_t adc_counts[SAMPLES];
static float signal[SAMPLES];

/* Lambert's continued fraction, good to single precision up to an eighth of a turn. */
static float tangent(float x)
{
    float square = x * x;
    float tail = 9.0f;
    for (int odd = 7; odd >= 1; odd -= 2) {
        tail = (float)odd - square / tail;
    }
    return x / tail;
}

/* The bilinear transform of a second-order analogue section. */
static void design(struct biquad *f, const struct specification *spec)
{
    float k = tangent(PI * spec->corner_hz / SAMPLE_HZ);
    float k2 = k * k;
    float damping = k / spec->quality;
    float scale = 1.0f / (1.0f + damping + k2);

    f->a1 = 2.0f * (k2 - 1.0f) * scale;
    f->a2 = (1.0f - damping + k2) * scale;
    switch (spec->response) {
    case HIGH_PASS:
        f->b0 = scale;
        f->b1 = -2.0f * scale;
        break;
    case NOTCH:
        f->b0 = (1.0f + k2) * scale;
        f->b1 = f->a1;
        break;
    case LOW_PASS:
        f->b0 = k2 * scale;
        f->b1 = 2.0f * f->b0;
        break;
    }
    f->b2 = f->b0;
    f->z1 = f->z2 = 0.0f;
}

/* Transposed direct form II, in place. */
static void filter(struct biquad *f, float *samples, int count)
{
    for (int n = 0; n < count; n++) {
        float x = samples[n];
        float y = f->b0 * x + f->z1;
        f->z1 = f->b1 * x - f->a1 * y + f->z2;
        f->z2 = f->b2 * x - f->a2 * y;
        samples[n] = y;
    }
}

static int32_t nearest(float value)
{
    return (int32_t)(value < 0.0f ? value - 0.5f : value + 0.5f);
}

void initialise_benchmark(void)
{
    static const int16_t hum[5] = {0, 190, 118, -118, -190};
    for (int n = 0; n < SAMPLES; n++) {
        int from_beat = n < 25 ? 25 - n : n - 25;
        int beat = from_beat < 6 ? 1200 - 200 * from_beat : 0;
        adc_counts[n] = (uint16_t)(2100 + 3 * n + beat + hum[n % 5]);
    }
    hide_from_compiler(adc_counts);
    hide_from_compiler(wanted);
}

int benchmark(void)
{
    for (int n = 0; n < SAMPLES; n++) {
        signal[n] = (float)(adc_counts[n] - 2048) * 0.8f;
    }
    for (int s = 0; s < SECTIONS; s++) {
        design(&cascade[s], &wanted[s]);
        filter(&cascade[s], signal, SAMPLES);
    }

    uint32_t digest = 0;
    for (int n = 0; n < SAMPLES; n++) {
        digest = digest * 37 + (uint32_t)nearest(signal[n]);
    }
    return (int)(digest & 0x7fffffff);
}

/* From a Python model in double precision, with sine-and-cosine design formulas and direct form I.
 * Rounded to whole units, its samples are the same. */
int verify_benchmark(int result)
{
    return result == 0x4972860f;
}
