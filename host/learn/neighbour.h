/* What Milepost's two nearest-neighbour methods share. */
#ifndef LEARN_NEIGHBOUR_H
#define LEARN_NEIGHBOUR_H

#include "learn/suggestion.h"
#include "learn/training.h"

/* Keeps each program's vote among its `most` fastest random configurations that take at most
 * `slack` times its best. The level is `level`, or if that is NULL the fastest one's. */
json_t *neighbour_train(const training_t *training, double slack, size_t most, const char *level,
                        GError **error);

/* `what` ends the reason: "... and this is WHAT." */
bool neighbour_predict(const json_t *learnt, const features_t *features, const char *what,
                       GPtrArray *suggestions, GError **error);

#endif
