/* Counts what a build executes, on the simulator. */
#ifndef MEASURE_COUNTERS_H
#define MEASURE_COUNTERS_H

#include "learn/features.h"
#include "target/board.h"

/* Sets `dynamic`, if the harnessed image runs to its end within `limit` cycles. */
bool counters_take(const board_t *board, const image_t *image, int64_t limit, features_t *features,
                   GError **error);

#endif
