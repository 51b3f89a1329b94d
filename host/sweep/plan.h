/* The configurations that a sweep measures, the same for every program. */
#ifndef SWEEP_PLAN_H
#define SWEEP_PLAN_H

#include "flags/config.h"

#define PLAN_MAX_CONFIGURATIONS 1000000
#define PLAN_FROM_OS "one-flag-os" /* its space should have the linking options */

typedef struct plan plan_t;

/* `name` is random, covering2, covering3, covering4, one-flag, one-flag-os or a file. `budget` cuts
 * it short; 0 is the whole plan, which for random is 1,000. Borrows `space`. Fails with
 * ERROR_USAGE. */
plan_t *plan_open(const char *name, const space_t *space, size_t budget, uint32_t seed,
                  GError **error);
void plan_free(plan_t *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(plan_t, plan_free)

size_t plan_count(const plan_t *plan);

/* How many the budget left out. */
size_t plan_left_out(const plan_t *plan);

/* The caller frees them. Any thread may call. */
GStrv plan_flags(const plan_t *plan, size_t index);

/* For a file, each flag that it uses, once; else none. The caller frees them. */
GStrv plan_written_flags(const plan_t *plan);

#endif
