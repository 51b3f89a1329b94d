/* The best trial of each size of code. Builds of very different sizes are unrolled or inlined
 * differently, and a climb seldom crosses from one to another, so each gets its turns. */
#ifndef SEARCH_NICHES_H
#define SEARCH_NICHES_H

#include "search/aim.h"

#define NICHES 64

typedef struct {
    bool filled;
    trial_t best;
    double spent; /* trials made from here without much gain */
} niche_t;

/* Zero it first, but for `axes`, which it borrows. */
typedef struct {
    const axes_t *axes;
    double best; /* the least first score within the limits; 0 while there is none */
    niche_t niches[NICHES];
} niches_t;

/* Keeps the trial if it is the best of its size. */
void niches_offer(niches_t *niches, const trial_t *trial);

/* For the next `trials`. One that did not fail must have been offered. The aim leaves out the
 * problem's limits. */
aim_t niches_aim(niches_t *niches, size_t trials);

#endif
