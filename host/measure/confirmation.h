/* Measures a search's baseline and finalists again, on a board. */
#ifndef MEASURE_CONFIRMATION_H
#define MEASURE_CONFIRMATION_H

#include "measure/tuning.h"

/* Zero it first. */
typedef struct {
    bool done;
    measurement_t baseline;
    size_t count;
    finalist_t finalists[TUNING_FINALISTS]; /* in the search's order; the flags are the tuning's */
} confirmation_t;

bool confirmation_take(const evaluator_t *board, const program_t *program, const tuning_t *tuning,
                       confirmation_t *confirmation, GError **error);

/* The fastest finalist on the board, or NULL if none of them, or not -O3, was ok there. */
const finalist_t *confirmation_best(const confirmation_t *confirmation);

/* Its cycles over -O3's; NAN if there is none. */
double confirmation_ratio(const confirmation_t *confirmation);

#endif
