/* Draws sets of effects that explain measured sums of them, by Gibbs sampling. */
#ifndef SEARCH_INFERENCE_H
#define SEARCH_INFERENCE_H

#include "search/odds.h"

typedef struct inference inference_t;

/* `odds` has an entry for each of `unknowns`, which need not add up to 1. It is borrowed. */
inference_t *inference_new(const odds_t *odds, size_t unknowns, uint32_t seed);
void inference_free(inference_t *inference);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(inference_t, inference_free)

/* Starts a sum that was measured as `total`, give or take `spread` and sometimes much more. */
void inference_add_sum(inference_t *inference, float total, float spread);

/* Adds to the last sum an unknown that it does not have yet. `sign` is 1 or -1. */
void inference_add_term(inference_t *inference, size_t unknown, float sign);

/* The next draw: an index into effect_sizes for each unknown. It lasts until the next. Nothing may
 * be added afterwards. */
const uint8_t *inference_draw(inference_t *inference);

#endif
