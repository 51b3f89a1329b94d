#include "learn/labels.h"

#include <stdint.h>

#define GOOD_SLACK 1.05
#define FEWEST_GOOD 5

GPtrArray *good_recipes(const example_t *example, sweep_kind_t kind, double slack, size_t most)
{
    GPtrArray *good = g_ptr_array_new();
    double limit = RATIO_FAILED;
    for (guint i = 0; i < example->samples->len && good->len < most; i++) {
        const sample_t *sample = &g_array_index(example->samples, sample_t, i);
        if (sample->ratio > limit || isinf(sample->ratio)) {
            break;
        }
        if (sample->recipe->serves[kind]) {
            limit = MIN(limit, sample->ratio * slack);
            g_ptr_array_add(good, (void *)sample->recipe);
        }
    }
    return good;
}

size_t count_on(const GPtrArray *recipes, size_t which)
{
    size_t count = 0;
    for (guint i = 0; i < recipes->len; i++) {
        count += ((const recipe_t *)recipes->pdata[i])->on[which];
    }
    return count;
}

label_t *labels_of(const example_t *example, size_t switches)
{
    g_autoptr(GPtrArray) good = good_recipes(example, SWEEP_RANDOM, GOOD_SLACK, SIZE_MAX);
    if (good->len < FEWEST_GOOD) {
        return NULL;
    }
    label_t *labels = g_new0(label_t, switches);
    for (size_t i = 0; i < switches; i++) {
        size_t quarters = 4 * count_on(good, i);
        if (quarters >= 3 * (size_t)good->len) {
            labels[i] = LABEL_GOOD;
        } else if (quarters < good->len) { /* the paper says "no more than", its data "under" */
            labels[i] = LABEL_BAD;
        }
    }
    return labels;
}
