#include "measure/head_start.h"

#include "learn/advice.h"
#include "measure/extract.h"

void head_start_clear(head_start_t *head_start)
{
    g_clear_pointer(&head_start->predictions, g_array_unref);
    g_clear_pointer(&head_start->prior, prior_free);
    g_clear_pointer(&head_start->earlier, g_array_unref);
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

bool head_start_take(const panel_t *panel, const tuning_plan_t *plan, head_start_t *head_start,
                     problem_t *problem, GError **error)
{
    const subject_t *subject = panel->members[0].subject;
    problem->predictions = head_start->predictions = g_array_new(FALSE, FALSE, sizeof(config_t));
    if (plan->winners != NULL) {
        series_t series = subject_series(subject);
        problem->earlier = head_start->earlier = winners_for(plan->winners, &series, "");
    }
    if (plan->strategy->uses_prior) {
        json_t *learnt = model_learnt(plan->model, &predictor_effects, error);
        /* So that results on the training programs are as honest as on any other. */
        const char *itself[] = {subject_program(subject)->name, NULL};
        const char *const *left_out =
            panel->count == 1 && plan->unseen == NULL ? itself : plan->unseen;
        problem->prior = head_start->prior =
            learnt != NULL ? prior_new(learnt, plan->space, left_out, error) : NULL;
        if (problem->prior == NULL) {
            return false;
        }
    }
    bool predicted = true;
    for (size_t m = 0; predicted && m < panel->count; m++) {
        predicted =
            add_predictions(panel->members[m].subject, plan, head_start->predictions, error);
    }
    return predicted;
}
