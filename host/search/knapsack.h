/* Takes one option from each of several lists, where the options' two costs add up. */
#ifndef SEARCH_KNAPSACK_H
#define SEARCH_KNAPSACK_H

#include "search/pareto.h"

/* The sums that no other beats. Past this many, close ones are thinned out. */
#define KNAPSACK_MOST_SUMS 4096

typedef struct knapsack knapsack_t;

/* `lists` has arrays of vector_t, none empty, with two costs each. */
knapsack_t *knapsack_new(const GPtrArray *lists);
void knapsack_free(knapsack_t *knapsack);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(knapsack_t, knapsack_free)

/* The sum with the least first cost among those whose second is at most `limit`, or else that with
 * the least second. Sets `picks`, by list. */
vector_t knapsack_choose(const knapsack_t *knapsack, double limit, guint *picks);

#endif
