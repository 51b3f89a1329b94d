/* Milepost's static features, and relational facts, from GIMPLE. */
#ifndef LEARN_FEATURES_MILEPOST_H
#define LEARN_FEATURES_MILEPOST_H

#include "learn/features.h"
#include "learn/features/gimple.h"

/* Sets `milepost`, `facts` and `function` from the function called `name` or, if there is none or
 * `name` is NULL, from all of them together. */
void milepost_describe(const GPtrArray *functions, const char *name, features_t *features);

#endif
