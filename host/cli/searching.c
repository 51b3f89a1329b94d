#include "cli/searching.h"

#include "flags/restrict.h"

enum {
    MAX_BUDGET = 100000000
};

void searching_clear(searching_t *searching)
{
    g_clear_pointer(&searching->goal.baseline, g_strfreev);
    g_clear_pointer(&searching->space, space_free);
    g_clear_pointer(&searching->model, model_free);
}

void searching_add_options(searching_t *searching, options_t *options)
{
    searching->seed = 1;
    options_number(options, "budget", 1, MAX_BUDGET, &searching->budget,
                   searching->default_budget == DEFAULT_BUDGET ? "Configurations a program (100)"
                                                               : "Configurations a program (200)");
    options_number(options, "seed", 0, UINT32_MAX, &searching->seed,
                   "The same seed gives the same answer (1)");
    options_text(options, "space", "SPACE", &searching->space_name,
                 g_str_equal(searching->space_name, "own")
                     ? "For published methods: own (on/off switches; the default) or full"
                     : "For published methods: own (on/off switches) or full (the default)");
    options_text(options, "model", "FILE", &searching->model_path,
                 "For auto and hybrid: a model from 'train' (the shipped one)");
}

static space_t *open_space(const goal_t *goal, const workbench_t *bench, GError **error)
{
    g_autoptr(space_t) space = workbench_space(
        bench, goal_has_objective(goal, METRIC_FLASH) ? SPACE_WITH_LINKING : 0, error);
    if (space == NULL) {
        return NULL;
    }
    /* It would move the work to the link, which is not timed. */
    if (goal_has_objective(goal, METRIC_COMPILE_TIME)) {
        space_leave_alone(space, "-flto");
    }
    /* Candidates must mean what the baseline means. */
    for (GStrv flag = goal->baseline; flag != NULL && *flag != NULL; flag++) {
        setting_t setting;
        if (flag_is_one_way(*flag) ||
            !(g_str_has_prefix(*flag, "-O") || space_find(space, *flag, &setting))) {
            space_pin(space, *flag);
        }
    }
    return g_steal_pointer(&space);
}

bool searching_prepare(searching_t *searching, const workbench_t *bench,
                       const strategy_t *const *methods, tuning_plan_t *plan, GError **error)
{
    static const char *const spaces[] = {"own", "full", NULL};
    if (!g_strv_contains(spaces, searching->space_name)) {
        return fail_unknown(error, "space", searching->space_name, spaces);
    }
    for (size_t i = 0; methods[i] != NULL && searching->model == NULL; i++) {
        if (methods[i]->predictors != NULL || methods[i]->uses_prior) {
            searching->model = workbench_model(bench, searching->model_path, error);
            if (searching->model == NULL) {
                return false;
            }
        }
    }
    searching->space = open_space(&searching->goal, bench, error);
    *plan = (tuning_plan_t){.evaluator = &bench->evaluator,
                            .goal = &searching->goal,
                            .strategy = methods[0],
                            .space = searching->space,
                            .seed = (uint32_t)searching->seed,
                            .budget = searching->budget != 0 ? searching->budget
                                                             : searching->default_budget,
                            .full_space = g_str_equal(searching->space_name, "full"),
                            .model = searching->model,
                            .deadline = NO_DEADLINE};
    return searching->space != NULL;
}
