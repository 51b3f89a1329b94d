/* Where the default search pushes on a front next. */
#ifndef SEARCH_FRONTIER_H
#define SEARCH_FRONTIER_H

#include "search/aim.h"
#include "search/strategy.h"

/* `front` is of trial_t, and not empty. The aim leaves out the problem's limits. */
aim_t frontier_aim(const problem_t *problem, const GArray *front, GRand *random);

#endif
