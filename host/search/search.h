/* Drives a strategy within its budget. */
#ifndef SEARCH_SEARCH_H
#define SEARCH_SEARCH_H

#include "search/strategy.h"

/* Sets the cost of each trial. Setting *stop ends the search after these. */
typedef bool (*evaluate_t)(void *context, trial_t *trials, size_t count, bool *stop,
                           GError **error);

/* The caller learns of results through `evaluate`, which gets at most `slice` trials at a time and
 * at most the budget in all. The search does not depend on `slice`. */
bool search_run(const strategy_t *strategy, const problem_t *problem, size_t slice,
                evaluate_t evaluate, void *context, GError **error);

#endif
