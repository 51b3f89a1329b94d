/* Removes spikes from a range sensor with a running median, then a median-of-five network. */
#include <stdint.h>

#include "support.h"

#define READINGS 320
#define WINDOW 13
#define OUTLIER_MM 60

struct running_median {
    uint16_t by_age[WINDOW];
    uint16_t by_size[WINDOW];
    uint16_t oldest;
};

static uint16_t readings[READINGS];
static uint16_t despiked[READINGS];
static struct running_median window;

static void median_reset(struct running_median *m, uint16_t value)
{
    for (int i = 0; i < WINDOW; i++) {
        m->by_age[i] = m->by_size[i] = value;
    }
    m->oldest = 0;
}

/* The oldest value leaves a hole in the sorted window, which slides to where the new one fits. */
static uint16_t median_push(struct running_median *m, uint16_t value)
{
    uint16_t leaving = m->by_age[m->oldest];
    m->by_age[m->oldest] = value;
    if (++m->oldest == WINDOW) {
        m->oldest = 0;
    }

    uint16_t *hole = m->by_size;
    while (*hole != leaving) {
        hole++;
    }
    while (hole < &m->by_size[WINDOW - 1] && hole[1] < value) {
        hole[0] = hole[1];
        hole++;
    }
    while (hole > m->by_size && hole[-1] > value) {
        hole[0] = hole[-1];
        hole--;
    }
    *hole = value;
    return m->by_size[WINDOW / 2];
}

static void order(uint16_t *low, uint16_t *high)
{
    if (*low > *high) {
        uint16_t larger = *low;
        *low = *high;
        *high = larger;
    }
}

static uint16_t median_of_five(const uint16_t *values)
{
    uint16_t a = values[0], b = values[1], c = values[2], d = values[3], e = values[4];
    order(&a, &b);
    order(&d, &e);
    order(&a, &d);
    order(&b, &e);
    order(&b, &c);
    order(&c, &d);
    order(&b, &c);
    return c;
}

void initialise_benchmark(void)
{
    uint32_t state = 99;
    for (uint32_t i = 0; i < READINGS; i++) {
        state = state * 134775813 + 1;
        uint32_t distance = 900 + (i / 50 % 2) * 400 + i + (state >> 26);
        readings[i] = (uint16_t)((state >> 16 & 7) == 0 ? state >> 20 : distance);
    }
    hide_from_compiler(readings);
}

int benchmark(void)
{
    median_reset(&window, readings[0]);
    for (int i = 0; i < READINGS; i++) {
        uint16_t median = median_push(&window, readings[i]);
        int deviation = readings[i] - median;
        despiked[i] = deviation > OUTLIER_MM || deviation < -OUTLIER_MM ? median : readings[i];
    }

    uint32_t digest = 0;
    for (int i = 0; i + 5 <= READINGS; i++) {
        digest = digest * 19 + median_of_five(&despiked[i]);
    }
    return (int)(digest & 0x7fffffff);
}

/* From a Python model that calls statistics.median on each window. */
int verify_benchmark(int result)
{
    return result == 0x3d343f5a;
}
