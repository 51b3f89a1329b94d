/* The 66 source metrics that OSL uses, after Spinellis's CQMetrics: lexical, on text that has not
 * been preprocessed. */
#ifndef LEARN_FEATURES_SOURCE_H
#define LEARN_FEATURES_SOURCE_H

#include "learn/features.h"

/* Sets `source`. */
void source_describe(const char *text, features_t *features);

#endif
