/* Tracks height, climb rate and accelerometer bias with a floating-point Kalman filter. */
#include <stdint.h>

#include "support.h"

#define N 3
#define UPDATES 9

enum {
    HEIGHT,
    CLIMB,
    BIAS
};

typedef struct {
    float at[N][N];
} matrix;

struct tracker {
    float state[N];
    matrix covariance;
    matrix transition;
    float input_gain[N];
    float process_noise[N];
    float observation[N];
    float barometer_variance;
};

struct sample {
    float acceleration; /* m/s^2 */
    float height;       /* m */
};

/* A step is 0.25 s. The barometer lags by 0.1 s, so it sees a little of the climb. */
static struct tracker tracker = {
    .covariance = {{{4.0f, 0.0f, 0.0f}, {0.0f, 1.0f, 0.0f}, {0.0f, 0.0f, 0.25f}}},
    .transition = {{{1.0f, 0.25f, -0.03125f}, {0.0f, 1.0f, -0.25f}, {0.0f, 0.0f, 1.0f}}},
    .input_gain = {0.03125f, 0.25f, 0.0f},
    .process_noise = {0.001f, 0.01f, 0.0001f},
    .observation = {1.0f, -0.1f, 0.0f},
    .barometer_variance = 0.09f,
};

static struct sample flight[UPDATES] = {
    {2.31f, 0.21f}, {2.24f, 0.05f}, {2.38f, 0.63f},  {2.27f, 0.71f},  {0.35f, 1.58f},
    {0.22f, 9.40f}, {0.31f, 2.12f}, {-0.74f, 2.95f}, {-0.66f, 3.10f},
};
static int rejected;

static float dot(const float *a, const float *b, int length)
{
    float sum = a[0] * b[0];
    for (int i = 1; i < length; i++) {
        sum += a[i] * b[i];
    }
    return sum;
}

static void apply(float *out, const matrix *m, const float *vector)
{
    for (int row = 0; row < N; row++) {
        out[row] = dot(m->at[row], vector, N);
    }
}

/* out = a times the transpose of b. */
static void multiply_transposed(matrix *out, const matrix *a, const matrix *b)
{
    for (int row = 0; row < N; row++) {
        apply(out->at[row], b, a->at[row]);
    }
}

static void predict(struct tracker *t, float acceleration)
{
    matrix half; /* F P, since P is its own transpose */
    multiply_transposed(&half, &t->transition, &t->covariance);
    multiply_transposed(&t->covariance, &half, &t->transition);

    float coasted[N];
    apply(coasted, &t->transition, t->state);
    for (int i = 0; i < N; i++) {
        t->state[i] = coasted[i] + t->input_gain[i] * acceleration;
        t->covariance.at[i][i] += t->process_noise[i];
    }
}

/* Ignores a reading that is more than three standard deviations from the prediction. */
static void correct(struct tracker *t, float height)
{
    float shared[N];
    apply(shared, &t->covariance, t->observation);
    float variance = dot(t->observation, shared, N) + t->barometer_variance;
    float innovation = height - dot(t->observation, t->state, N);
    if (innovation * innovation > 9.0f * variance) {
        rejected++;
        return;
    }
    for (int row = 0; row < N; row++) {
        float gain = shared[row] / variance;
        t->state[row] += gain * innovation;
        for (int column = 0; column < N; column++) {
            t->covariance.at[row][column] -= gain * shared[column];
        }
    }
}

static uint32_t thousandths(float value)
{
    return (uint32_t)(int32_t)(value * 1000.0f);
}

void initialise_benchmark(void)
{
    hide_from_compiler(&tracker);
    hide_from_compiler(flight);
}

int benchmark(void)
{
    uint32_t digest = 0;
    for (const struct sample *s = flight; s < flight + UPDATES; s++) {
        predict(&tracker, s->acceleration);
        correct(&tracker, s->height);
        digest = digest * 101 + thousandths(tracker.state[HEIGHT]);
        digest = digest * 101 + thousandths(tracker.state[CLIMB]);
    }
    digest = digest * 101 + thousandths(tracker.state[BIAS]);
    return (int)(digest & 0x7fffffff);
}

/* From a Python model in exact fractions that updates the covariance in Joseph's form. The reading
 * of 9.4 m is the one to reject. */
int verify_benchmark(int result)
{
    return rejected == 1 && result == 0x3db9cce9;
}
