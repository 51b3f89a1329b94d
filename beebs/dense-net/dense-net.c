/* Runs an int8 neural network on a 12 by 12 image: convolution, pooling and two dense layers. */
#include "support.h"

#include <stddef.h>
#include <stdint.h>

#define SIDE 12
#define KERNEL 3
#define FILTERS 4
#define MAP_SIDE (SIDE - KERNEL + 1)
#define POOLED_SIDE (MAP_SIDE / 2)
#define FEATURES (POOLED_SIDE * POOLED_SIDE * FILTERS)
#define HIDDEN 16
#define CLASSES 6
#define EXPECTED 867274012

/* How a layer's 32-bit sums come back to eight bits. */
struct scaling {
    int32_t input_zero;
    int32_t multiplier; /* A fraction of 2^31. */
    int32_t shift;
    int32_t output_zero;
    int32_t lowest; /* The output's zero for a ReLU. */
};

static struct scaling scalings[3] = {
    {-5, 1518500250, 7, -128, -128},
    {-128, 1288490189, 9, -100, -100},
    {-100, 1932735283, 8, 3, -128},
};

/* Read at run time, as from a model file. Unrolled whole, the layers would overflow the stack. */
static struct {
    int map_side;
    int features;
    int hidden;
    int classes;
} shape = {MAP_SIDE, FEATURES, HIDDEN, CLASSES};

/* Pseudo-random, not trained: the work is the same. */
static struct {
    int8_t image[SIDE][SIDE];
    int8_t kernels[FILTERS][KERNEL][KERNEL];
    int8_t hidden_weights[HIDDEN * FEATURES];
    int8_t class_weights[CLASSES * HIDDEN];
    int8_t biases[FILTERS + HIDDEN + CLASSES]; /* In steps of 16. */
} net;

static int8_t maps[MAP_SIDE][MAP_SIDE][FILTERS];
static int8_t features[FEATURES];
static int8_t hidden[HIDDEN];
static int8_t scores[CLASSES];

/* Rounds to nearest; GCC shifts negative numbers arithmetically. */
static int8_t requantise(int32_t sum, const struct scaling *scaling)
{
    int32_t scaled = (int32_t)((int64_t)sum * scaling->multiplier >> 31);
    int32_t value =
        ((scaled + (1 << (scaling->shift - 1))) >> scaling->shift) + scaling->output_zero;
    if (value < scaling->lowest) {
        value = scaling->lowest;
    }
    return (int8_t)(value > INT8_MAX ? INT8_MAX : value);
}

static void convolve(const struct scaling *scaling)
{
    for (int y = 0; y < shape.map_side; y++) {
        for (int x = 0; x < shape.map_side; x++) {
            for (int filter = 0; filter < FILTERS; filter++) {
                int32_t sum = net.biases[filter] * 16;
                for (int ky = 0; ky < KERNEL; ky++) {
                    for (int kx = 0; kx < KERNEL; kx++) {
                        sum += (net.image[y + ky][x + kx] - scaling->input_zero) *
                               net.kernels[filter][ky][kx];
                    }
                }
                maps[y][x][filter] = requantise(sum, scaling);
            }
        }
    }
}

static int8_t larger(int8_t a, int8_t b)
{
    return (int8_t)(a > b ? a : b);
}

static void pool(int8_t *out)
{
    for (int y = 0; y < shape.map_side; y += 2) {
        for (int x = 0; x < shape.map_side; x += 2) {
            for (int filter = 0; filter < FILTERS; filter++) {
                *out++ = larger(larger(maps[y][x][filter], maps[y][x + 1][filter]),
                                larger(maps[y + 1][x][filter], maps[y + 1][x + 1][filter]));
            }
        }
    }
}

static void dense(const int8_t *in, int inputs, int8_t *out, int outputs, const int8_t *weights,
                  const int8_t *biases, const struct scaling *scaling)
{
    for (int neuron = 0; neuron < outputs; neuron++) {
        int32_t sum = biases[neuron] * 16;
        for (int i = 0; i < inputs; i++) {
            sum += (in[i] - scaling->input_zero) * *weights++;
        }
        out[neuron] = requantise(sum, scaling);
    }
}

void initialise_benchmark(void)
{
    unsigned char *bytes = (unsigned char *)&net;
    uint32_t state = 8;
    for (size_t i = 0; i < sizeof net; i++) {
        state = state * 1664525U + 1013904223U;
        bytes[i] = (unsigned char)(state >> 24);
    }
    hide_from_compiler(&net);
    hide_from_compiler(scalings);
    hide_from_compiler(&shape);
}

int benchmark(void)
{
    convolve(&scalings[0]);
    pool(features);
    dense(features, shape.features, hidden, shape.hidden, net.hidden_weights, &net.biases[FILTERS],
          &scalings[1]);
    dense(hidden, shape.hidden, scores, shape.classes, net.class_weights,
          &net.biases[FILTERS + HIDDEN], &scalings[2]);

    /* The features count too, since rounding in later layers could hide a small error. */
    uint32_t sum = 0;
    for (int i = 0; i < FEATURES; i++) {
        sum = sum * 31 + (uint8_t)features[i];
    }
    for (int i = 0; i < CLASSES; i++) {
        sum = sum * 31 + (uint8_t)scores[i];
    }
    return (int)(sum >> 1);
}

/* EXPECTED comes from a Python model of the same network in exact fractions. */
int verify_benchmark(int result)
{
    return result == EXPECTED;
}
