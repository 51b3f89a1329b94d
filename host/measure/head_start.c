#include "measure/head_start.h"

#include "learn/advice.h"
#include "measure/extract.h"

void head_start_clear(head_start_t *head_start)
{
    g_clear_pointer(&head_start->predictions, g_array_unref);
}

static bool add_predictions(const subject_t *subject, const tuning_plan_t *plan, GArray *configs,
                            GError **error)
{
    const char *const *method = plan->strategy->predictors;
    if (method == NULL) {
        return true;
    }
    g_autoptr(features_t) features =
        extract_features(subject_evaluator(subject), subject_program(subject), error);
    for (; features != NULL && *method != NULL; method++) {
        g_autoptr(GArray) advice = advice_for(plan->model, predictor_find(*method, NULL), features,
                                              plan->space, false, error);
        if (advice == NULL) {
            return false;
        }
        g_array_append_val(configs, g_array_index(advice, advice_t, 0).config);
    }
    return features != NULL;
}

bool head_start_take(const subject_t *subject, const tuning_plan_t *plan, head_start_t *head_start,
                     problem_t *problem, GError **error)
{
    problem->predictions = head_start->predictions = g_array_new(FALSE, FALSE, sizeof(config_t));
    return add_predictions(subject, plan, head_start->predictions, error);
}
