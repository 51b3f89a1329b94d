#include "cli/searching.h"

enum {
    MAX_BUDGET = 100000000
};

void searching_clear(searching_t *searching)
{
    g_clear_pointer(&searching->space, space_free);
    g_clear_pointer(&searching->model, model_free);
}

void searching_add_options(searching_t *searching, options_t *options)
{
    searching->seed = 1;
    options_number(options, "budget", 1, MAX_BUDGET, &searching->budget,
                   "Configurations a program (" G_STRINGIFY(DEFAULT_BUDGET) ")");
    options_number(options, "seed", 0, UINT32_MAX, &searching->seed,
                   "The same seed gives the same answer (1)");
    options_text(options, "space", "SPACE", &searching->space_name,
                 g_str_equal(searching->space_name, "own")
                     ? "For published methods: own (on/off switches; the default) or full"
                     : "For published methods: own (on/off switches) or full (the default)");
    options_text(options, "model", "FILE", &searching->model_path,
                 "For auto and hybrid: a model from 'train' (the shipped one)");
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
    searching->space = workbench_space(bench, error);
    *plan = (tuning_plan_t){.strategy = methods[0],
                            .space = searching->space,
                            .seed = (uint32_t)searching->seed,
                            .budget = searching->budget != 0 ? searching->budget : DEFAULT_BUDGET,
                            .full_space = g_str_equal(searching->space_name, "full"),
                            .model = searching->model,
                            .deadline = NO_DEADLINE};
    return searching->space != NULL;
}
