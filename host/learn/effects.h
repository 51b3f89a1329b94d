/* What each flag does to each training program, from the short configurations that most of them
 * were measured with: single changes from -O3, and small sets of changes. */
#ifndef LEARN_EFFECTS_H
#define LEARN_EFFECTS_H

#include "learn/training.h"

typedef struct {
    GPtrArray *flags; /* borrowed from the training set */
    /* For each example in turn, a change in the logarithm of its time for each flag. */
    double *changes;
} effects_t;

effects_t effects_estimate(const training_t *training);
void effects_clear(effects_t *effects);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(effects_t, effects_clear)

#endif
