#include "cli/campaign.h"

#include "base/text.h"
#include "build/command_line.h"
#include "cli/studying.h"

void campaign_clear(campaign_t *campaign)
{
    searching_clear(&campaign->searching);
    workbench_clear(&campaign->bench);
}

void campaign_add_options(campaign_t *campaign, options_t *options)
{
    const char **limits = campaign->limits;
    campaign->method = campaign->methods[0]->name;
    options_text(options, "max-flash", "SIZE", &limits[METRIC_FLASH],
                 "A limit: 24K, or +5% or +2K on the baseline");
    options_text(options, "max-ram", "SIZE", &limits[METRIC_RAM], "Likewise, for variables");
    options_text(options, "max-stack", "SIZE", &limits[METRIC_STACK], "Likewise, for the stack");
    options_text(options, "max-cycles", "N", &limits[METRIC_TIME], "Likewise, for time");
    options_text(options, "baseline", "FLAGS", &campaign->baseline,
                 "The flags to beat (-O3; -Os for size; a project's own)");
    options_switch(options, "together", &campaign->together,
                   "Find the same flags for all the programs");
    options_text(options, "method", "NAME", &campaign->method, "How to search; see below (auto)");
    options_duration(options, "time", &campaign->seconds,
                     "Stop searching after 90s, 45m, 8h...; lifts the default budget");
    options_switch(options, "warm-start", &campaign->warm_start,
                   "For auto: begin with the winners that are in the database");
    options_switch(options, "search-only", &campaign->plan.search_only,
                   "Make none of the further searches that judge a front or --together");
    options_switch(options, "long-flags", &campaign->plan.long_flags,
                   "Do not spend compiles on shortening the flags");
    searching_add_options(&campaign->searching, options);
    workbench_add_options(&campaign->bench, options);
}

static bool read_goal(campaign_t *campaign, GError **error)
{
    goal_t *goal = &campaign->searching.goal;
    for (metric_t metric = 0; metric < METRICS; metric++) {
        if (campaign->limits[metric] != NULL &&
            !goal_parse_limit(goal, metric, campaign->limits[metric], error)) {
            return false;
        }
    }
    if (campaign->baseline == NULL) {
        return true;
    }
    g_auto(GStrv) words = text_split_words(campaign->baseline, error);
    goal->baseline =
        words != NULL ? command_line_expand((const char *const *)words, NULL, error) : NULL;
    if (goal->baseline == NULL) {
        g_prefix_error(error, "--baseline: ");
        return false;
    }
    return workbench_check_flags(&campaign->bench, (const char *const *)goal->baseline, error);
}

static bool check_options(const campaign_t *campaign, const strategy_t *strategy, GError **error)
{
    const GPtrArray *programs = campaign->bench.programs;
    const program_t *first = programs->pdata[0];
    if (campaign->warm_start && !strategy->uses_prior) {
        return fail(error, ERROR_USAGE, "--warm-start is for --method auto; %s runs as published",
                    strategy->name);
    }
    if (campaign->pick != NULL &&
        (campaign->bench.json || (programs->len > 1 && !campaign->together))) {
        return fail(
            error, ERROR_USAGE,
            "--pick prints one line of flags, so needs one program or --together, and no --json");
    }
    if (first->project == NULL && (campaign->plan.one_set || campaign->plan.small_when_cold)) {
        return fail(error, ERROR_USAGE, "--one-set and --small-when-cold are for a project file");
    }
    return true;
}

static bool open_bench(campaign_t *campaign, GError **error)
{
    workbench_t *bench = &campaign->bench;
    const goal_t *goal = &campaign->searching.goal;
    if (!workbench_open(bench, error) ||
        (goal->objectives == 1 && !workbench_open_confirmer(bench, error))) {
        return false;
    }
    limit_kind_t kind = goal->limits[METRIC_TIME].kind;
    if (!g_str_equal(bench->backend->unit, "cycles") &&
        (kind == LIMIT_ABSOLUTE || kind == LIMIT_OFFSET)) {
        return fail(error, ERROR_USAGE,
                    "%s counts %s, not cycles, so --max-cycles can only be a percentage here",
                    bench->backend->name, bench->backend->unit);
    }
    const int64_t references = 2;
    int64_t programs = bench->programs->len;
    size_t budget = campaign->plan.search.budget;
    /* A search bounded only by time is stopped by the erase budget when it gets there. */
    int64_t runs = references +
                   (budget != SIZE_MAX ? (int64_t)budget : DEFAULT_BUDGET) *
                       study_passes(&campaign->plan, campaign->together ? bench->programs->len : 1);
    campaign->plan.confirmer = bench->confirmer.backend != NULL ? &bench->confirmer : NULL;
    return workbench_reserve(bench, bench->backend, programs * runs, error) &&
           workbench_reserve(bench, bench->confirmer.backend,
                             programs * (references + RANKING_FINALISTS), error);
}

bool campaign_run(campaign_t *campaign, const char *const *programs, GError **error)
{
    workbench_t *bench = &campaign->bench;
    tuning_plan_t *plan = &campaign->plan.search;
    int64_t start = g_get_monotonic_time();
    const strategy_t *strategy = strategy_find(campaign->methods, campaign->method, error);
    if (strategy == NULL || !workbench_prepare(bench, programs, error) ||
        !read_goal(campaign, error) || !check_options(campaign, strategy, error) ||
        !searching_prepare(&campaign->searching, bench, (const strategy_t *[]){strategy, NULL},
                           plan, error)) {
        return false;
    }
    if (campaign->seconds > 0) {
        plan->budget = campaign->searching.budget != 0 ? campaign->searching.budget : SIZE_MAX;
        plan->deadline = start + (int64_t)(campaign->seconds * G_USEC_PER_SEC);
    }
    if (!open_bench(campaign, error)) {
        return false;
    }
    g_autoptr(winners_t) winners =
        campaign->warm_start
            ? winners_load(bench->store, bench->backend, plan->space, plan->goal->metrics[0], error)
            : NULL;
    plan->winners = winners;
    return (!campaign->warm_start || winners != NULL) && studying_run(campaign, error);
}
