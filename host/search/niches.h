/* The best trial of each size of code. Builds of very different sizes are unrolled or inlined
 * differently, and a climb seldom crosses from one to another, so each gets its turns. */
#ifndef SEARCH_NICHES_H
#define SEARCH_NICHES_H

#include "search/strategy.h"

#define NICHES 64

typedef struct {
    bool filled;
    trial_t best;
    double spent; /* trials made from here without much gain */
} niche_t;

/* Zero it first. A plain value. */
typedef struct {
    niche_t niches[NICHES];
} niches_t;

/* Keeps the trial if it is the best of its size. */
void niches_offer(niches_t *niches, const trial_t *trial);

/* Where to make the next `trials` from. One that did not fail must have been offered. */
trial_t niches_choose(niches_t *niches, size_t trials);

#endif
