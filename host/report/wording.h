/* How reports name things. The caller frees what is not const. */
#ifndef REPORT_WORDING_H
#define REPORT_WORDING_H

#include "measure/tuning.h"

/* "cycles", "own bytes"... */
const char *wording_unit(const panel_t *panel, metric_t metric);

/* The baseline's one flag, or else "baseline". */
const char *wording_baseline(const panel_t *panel);

/* On one line, or "(no flags added)". */
char *wording_flags(const char *const *flags);

/* The first -O flag, or "". */
const char *wording_level(char *const *flags);

/* The name of a point on a front: A to Z, then AA and so on. */
char *wording_point(size_t index);

/* For a tuning that did not meet its limits: which, and by how much the nearest misses them. */
char *wording_missed_limits(const tuning_t *tuning);

#endif
