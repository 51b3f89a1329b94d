/* What `tune`, `pareto` and `compare` share: the options of a search, and the plan that they make.
 */
#ifndef CLI_SEARCHING_H
#define CLI_SEARCHING_H

#include "cli/workbench.h"
#include "measure/tuning.h"

#define DEFAULT_BUDGET 100

/* Zero it first, but for `default_budget`, `space_name` and the goal's objectives. */
typedef struct {
    uint64_t default_budget;

    /* From the command line. */
    goal_t goal;            /* owned */
    const char *space_name; /* "own" or "full" */
    const char *model_path;
    uint64_t budget; /* 0 if none is given */
    uint64_t seed;

    /* Set by searching_prepare. */
    space_t *space;
    model_t *model;
} searching_t;

void searching_clear(searching_t *searching);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(searching_t, searching_clear)

void searching_add_options(searching_t *searching, options_t *options);

/* Loads what any of `methods`, which is ended by NULL, needs. The plan is for the first, has no
 * deadline, and borrows from `searching`. The bench need only be prepared. */
bool searching_prepare(searching_t *searching, const workbench_t *bench,
                       const strategy_t *const *methods, tuning_plan_t *plan, GError **error);

#endif
