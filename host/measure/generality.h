/* How well flags that were found for a set of programs serve each one, and programs outside it.
 * Every figure is as rating_compare gives it. */
#ifndef MEASURE_GENERALITY_H
#define MEASURE_GENERALITY_H

#include "measure/tuning.h"

enum {
    RATED_SHARED,
    RATED_STANDARD,
    RATED_OWN,
    RATED_KINDS
};

/* Zero it first. */
typedef struct {
    /* By member: the shared flags, the standard levels, and the best of those and a search of its
     * own. This is sensitivity, as in section 7 of Hoste and Eeckhout (2008). */
    double (*sensitivities)[RATED_KINDS];
    /* The same search without every fourth program, rated on those. NULL until it is done. */
    GStrv left_out;
    double on_left_out[RATED_OWN];
    atomic_int_least64_t compiles; /* really made */
    size_t unfit;                  /* of its answers, those that failed or broke a limit there */
} generality_t;

/* The tuning has two or more programs, has met its limits, and is not closed. */
bool generality_take(const tuning_plan_t *plan, const tuning_t *tuning, generality_t *generality,
                     GError **error);
void generality_clear(generality_t *generality);

#endif
