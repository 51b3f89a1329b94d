/* What `tune` and `pareto` share: their options, and running a study for each program. */
#ifndef CLI_CAMPAIGN_H
#define CLI_CAMPAIGN_H

#include "cli/searching.h"
#include "measure/study.h"

/* Zero it first, but for what the first group of fields and `searching` ask for. */
typedef struct {
    const char *command;
    const strategy_t *const *methods;

    /* From the command line. */
    workbench_t bench;
    searching_t searching;
    study_plan_t plan;
    const char *method;
    const char *baseline;
    const char *limits[METRICS];
    const char *pick; /* print only this point's flags */
    double seconds;
    bool together;
    bool warm_start;
} campaign_t;

void campaign_clear(campaign_t *campaign);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(campaign_t, campaign_clear)

void campaign_add_options(campaign_t *campaign, options_t *options);

/* Once the options are parsed and the goal has its objectives. Returns as a command does. */
bool campaign_run(campaign_t *campaign, const char *const *programs, GError **error);

#endif
