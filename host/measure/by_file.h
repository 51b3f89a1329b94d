/* Tunes a project's files side by side. Each has a search of its own, which sees only that file's
 * cycles and bytes, so one build tests a candidate for them all. The best combination is then
 * measured, and only what was measured is ever the answer. */
#ifndef MEASURE_BY_FILE_H
#define MEASURE_BY_FILE_H

#include "measure/tuning.h"

/* It needs a project without LTO, the simulator's profile, and a goal of only cycles and flash,
 * which add up over files. */
bool by_file_applies(const panel_t *panel);

/* In place of tuning_search, for a tuning that has its standards. */
bool by_file_search(const tuning_plan_t *plan, tuning_t *tuning, GError **error);

#endif
