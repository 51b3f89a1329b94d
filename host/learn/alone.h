/* What each flag did to each training program when it was the only change to a level. The default
 * search takes its odds from this. */
#ifndef LEARN_ALONE_H
#define LEARN_ALONE_H

#include "learn/training.h"

enum {
    ALONE_FROM_O3,
    ALONE_FROM_OS,
    ALONE_LEVELS
};
enum {
    ALONE_TIME,
    ALONE_SIZE,
    ALONE_KINDS
};

extern const char *const alone_levels[ALONE_LEVELS];
extern const char *const alone_kinds[ALONE_KINDS];

/* A new reference. By level, kind and flag, it has the change in the logarithm for each program.
 * Flags that changed nothing are left out. */
json_t *alone_learn(const training_t *training);

#endif
