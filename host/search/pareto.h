/* Points with several objectives, each to be made small. Those not in use are 0. */
#ifndef SEARCH_PARETO_H
#define SEARCH_PARETO_H

#include <glib.h>
#include <stdbool.h>

#define MAX_OBJECTIVES 3

typedef struct {
    double at[MAX_OBJECTIVES];
} vector_t;

/* `a` is nowhere worse than `b`. */
bool pareto_covers(const vector_t *a, const vector_t *b);

/* And somewhere better. */
bool pareto_dominates(const vector_t *a, const vector_t *b);

/* The volume, in the first `objectives` dimensions, that the points cover and that covers
 * `reference`. */
double pareto_hypervolume(const vector_t *points, size_t count, size_t objectives,
                          const vector_t *reference);

#endif
