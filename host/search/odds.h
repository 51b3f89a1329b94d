/* The chances of a move's effects before any evidence, from what it did to the training programs. */
#ifndef SEARCH_ODDS_H
#define SEARCH_ODDS_H

#include "search/strategy.h"

/* Effects are rounded to a few sizes, in the logarithm of time. */
#define SIZES 16
#define SIZE_NONE 7
extern const float effect_sizes[SIZES];

typedef struct {
    float of[SIZES];
} odds_t;

/* For giving `from` the setting `to`. All of it is on SIZE_NONE if that is no change, or the same
 * change as another choice is. */
odds_t odds_of_move(const problem_t *problem, const config_t *from, setting_t to);

#endif
