/* Programs' features, on standard output. Each array has an entry for each program; entries that
 * are NULL are left out. */
#ifndef REPORT_FEATURES_H
#define REPORT_FEATURES_H

#include "learn/features.h"

void report_features(const GPtrArray *programs, const GPtrArray *features, bool json);

/* As facts that the output of `rules` can be loaded with. */
void report_facts(const GPtrArray *programs, const GPtrArray *features);

/* The matrix of Blackmore et al. (2015), with each program's nearest. */
void report_distances(const GPtrArray *programs, const GPtrArray *features, bool json);

#endif
