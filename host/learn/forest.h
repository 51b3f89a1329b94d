/* A regression forest over rows of small categories. Its settings are scikit-learn's defaults,
 * which the papers use: 100 trees, each grown to the end on a bootstrap sample with every column
 * open. */
#ifndef LEARN_FOREST_H
#define LEARN_FOREST_H

#include <glib.h>
#include <stdint.h>

#define FOREST_MAX_VALUES (UINT8_MAX + 1)

typedef struct {
    size_t rows; /* at least 1 */
    size_t columns;
    const uint8_t *arities; /* by column: its cells are below this */
    const uint8_t *cells;   /* by row, then by column */
    size_t stride;          /* from one row's cells to the next */
    const double *targets;  /* by row; finite */
} forest_data_t;

typedef struct forest forest_t;

/* Borrows nothing. */
forest_t *forest_grow(const forest_data_t *data, GRand *random);
void forest_free(forest_t *forest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(forest_t, forest_free)

typedef struct {
    double mean; /* over the trees */
    double deviation;
} estimate_t;

estimate_t forest_predict(const forest_t *forest, const uint8_t *row);

/* The squared error removed by asking whether `column` is `value`, as a share of all, from 0 to 1.
 * A column of two values is only ever asked about 1. */
double forest_importance(const forest_t *forest, size_t column, uint8_t value);

/* How far below `best` the target is expected to fall; 0 if the trees all agree. */
double estimate_improvement(estimate_t estimate, double best);

#endif
