#include "search/survey.h"

survey_t *survey_new(const problem_t *problem)
{
    survey_t *survey = g_new(survey_t, 1);
    *survey = (survey_t){.problem = problem,
                         .random = g_rand_new_with_seed(problem->seed),
                         .points = g_array_new(FALSE, FALSE, sizeof(point_t)),
                         .losses = g_array_new(FALSE, FALSE, sizeof(double)),
                         .proposed = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
                                                           (GDestroyNotify)g_bytes_unref, NULL)};
    for (size_t i = 0; i < problem->space->count; i++) {
        const option_t *option = &problem->space->options[i];
        if (problem->full_space ? option->choices > 1 : option->kind == OPTION_SWITCH) {
            survey->options[survey->genes] = i;
            survey->arities[survey->genes++] = problem->full_space ? option->choices : 2;
        }
    }
    return survey;
}

void survey_free(survey_t *survey)
{
    g_rand_free(survey->random);
    g_array_unref(survey->points);
    g_array_unref(survey->losses);
    g_hash_table_unref(survey->proposed);
    g_free(survey);
}

size_t survey_draw(const survey_t *survey, size_t count)
{
    /* Without g_rand_int_range's divisions, since the forests' candidates take millions. */
    return (size_t)(((uint64_t)g_rand_int(survey->random) * count) >> 32U);
}

point_t survey_random_point(const survey_t *survey)
{
    point_t point = {0};
    for (size_t gene = 0; gene < survey->genes; gene++) {
        point.gene[gene] = (uint8_t)survey_draw(survey, survey->arities[gene]);
    }
    return point;
}

uint8_t survey_other_value(const survey_t *survey, size_t gene, uint8_t value)
{
    size_t other = survey_draw(survey, survey->arities[gene] - 1U);
    return (uint8_t)(other + (other >= value));
}

bool survey_is_new(const survey_t *survey, const point_t *point)
{
    g_autoptr(GBytes) key = g_bytes_new_static(point, sizeof *point);
    return !g_hash_table_contains(survey->proposed, key);
}

void survey_propose(survey_t *survey, const point_t *point, GArray *batch)
{
    const problem_t *problem = survey->problem;
    config_t config = {0};
    if (!problem->full_space) {
        config_apply(problem->space, (const char *[]){"-O2", NULL}, &config);
    }
    for (size_t gene = 0; gene < survey->genes; gene++) {
        uint8_t as_switch = point->gene[gene] != 0 ? CHOICE_ON : CHOICE_OFF;
        config.choice[survey->options[gene]] = problem->full_space ? point->gene[gene] : as_switch;
    }
    g_array_append_val(batch, config);
    g_hash_table_add(survey->proposed, g_bytes_new(point, sizeof *point));
    g_array_append_vals(survey->points, point, 1);
}

static double worst_loss(const survey_t *survey)
{
    double worst = -1;
    for (guint i = 0; i < survey->losses->len; i++) {
        worst = MAX(worst, survey_loss(survey, i));
    }
    return worst;
}

void survey_observe(survey_t *survey, const trial_t *trials, size_t count)
{
    for (const trial_t *trial = trials; trial < trials + count; trial++) {
        double loss = trial->cost == COST_FAILED
                          ? worst_loss(survey)
                          : -MAX(survey->problem->baseline.cost, 1) / MAX(trial->cost, 1);
        g_array_append_val(survey->losses, loss);
        if (loss < survey_loss(survey, survey->best)) {
            survey->best = survey->losses->len - 1;
        }
    }
}

static int least_loss_first(const void *left, const void *right, void *survey)
{
    double a = survey_loss(survey, *(const guint *)left);
    double b = survey_loss(survey, *(const guint *)right);
    return (a > b) - (a < b);
}

guint *survey_rank(const survey_t *survey, guint first)
{
    GArray *order = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = first; i < survey->losses->len; i++) {
        g_array_append_val(order, i);
    }
    g_array_sort_with_data(order, least_loss_first, (void *)survey);
    return (void *)g_array_free(order, FALSE);
}

forest_t *survey_forest(const survey_t *survey)
{
    forest_data_t data = {.rows = survey->losses->len,
                          .columns = survey->genes,
                          .arities = survey->arities,
                          .cells = survey_point(survey, 0)->gene,
                          .stride = sizeof(point_t),
                          .targets = &g_array_index(survey->losses, double, 0)};
    return forest_grow(&data, survey->random);
}
