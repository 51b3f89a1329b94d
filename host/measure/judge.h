/* Decides whether a run is right, and whether its gain can be believed. docs/measuring.md gives
 * the rules. */
#ifndef MEASURE_JUDGE_H
#define MEASURE_JUDGE_H

#include "measure/data.h"
#include "measure/pipeline.h"

typedef struct {
    bool ignore_own_check;
    bool allow_suspect;
} leniency_t;

/* What builds are judged against. It borrows everything. */
typedef struct {
    const char *level;           /* of the reference build */
    const run_t *reference;      /* ok or a fault; NULL if no level gave either */
    const expected_data_t *data; /* NULL if the backend gives none */
    const run_t *baseline;       /* -O3's; NULL if it failed */
} standard_t;

/* Sets the outcome and check of a product that ran to its end. */
void judge(const standard_t *standard, const leniency_t *leniency, const product_t *product,
           const char *const *flags, measurement_t *measurement);

/* True if -O3 has already done nearly all of the program's work at compile time. */
bool judge_folded(const standard_t *standard);

#endif
