/* What a search is told of its program before it measures anything. */
#ifndef MEASURE_HEAD_START_H
#define MEASURE_HEAD_START_H

#include "measure/tuning.h"

/* Zero it first. */
typedef struct {
    GArray *predictions;
    prior_t *prior;
    GArray *earlier;
} head_start_t;

void head_start_clear(head_start_t *head_start);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(head_start_t, head_start_clear)

/* Finds what the plan's method uses, and lends it to `problem`. */
bool head_start_take(const panel_t *panel, const tuning_plan_t *plan, head_start_t *head_start,
                     problem_t *problem, GError **error);

#endif
