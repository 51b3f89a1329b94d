/* Shell-sorts sensor readings by value, then takes their median and trimmed mean. */
#include "support.h"

#include <stdbool.h>
#include <stdint.h>

#define READINGS 280
#define TRIMMED 28
#define EXPECTED 1040913496

struct reading {
    int16_t value;
    uint8_t channel;
    uint8_t sequence;
};

static struct reading readings[READINGS];

static bool comes_before(const struct reading *a, const struct reading *b)
{
    if (a->value != b->value) {
        return a->value < b->value;
    }
    if (a->channel != b->channel) {
        return a->channel < b->channel;
    }
    return a->sequence < b->sequence;
}

static void shell_sort(struct reading *items, unsigned count)
{
    static const uint8_t ciura_gaps[] = {132, 57, 23, 10, 4, 1};

    for (unsigned pass = 0; pass < sizeof ciura_gaps; pass++) {
        unsigned gap = ciura_gaps[pass];
        for (unsigned i = gap; i < count; i++) {
            struct reading moving = items[i];
            unsigned hole = i;
            while (hole >= gap && comes_before(&moving, &items[hole - gap])) {
                items[hole] = items[hole - gap];
                hole -= gap;
            }
            items[hole] = moving;
        }
    }
}

static int32_t trimmed_mean(const struct reading *sorted, int count, int trim)
{
    int32_t sum = 0;
    for (int i = trim; i < count - trim; i++) {
        sum += sorted[i].value;
    }
    return sum / (count - 2 * trim);
}

void initialise_benchmark(void)
{
    uint32_t noise = 7;
    for (unsigned i = 0; i < READINGS; i++) {
        noise = noise * 1664525U + 1013904223U;
        readings[i].value = (int16_t)((int32_t)(noise >> 23) - 100);
        readings[i].channel = (uint8_t)(i % 8);
        readings[i].sequence = (uint8_t)(i / 8);
    }
    hide_from_compiler(readings);
}

int benchmark(void)
{
    shell_sort(readings, READINGS);

    uint32_t sum =
        (uint32_t)(readings[READINGS / 2].value + trimmed_mean(readings, READINGS, TRIMMED));
    for (unsigned i = 0; i < READINGS; i++) {
        sum = sum * 31 + readings[i].sequence * 8U + readings[i].channel;
    }
    return (int)(sum >> 1);
}

/* EXPECTED is the same checksum over the order that Python's sorted() gives. */
int verify_benchmark(int result)
{
    return result == EXPECTED;
}
