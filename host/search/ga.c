/* The genetic algorithm that Chen et al. (2021) compare BOCA with. Parents come from the better
 * half of a small population, and their children replace all of it. */
#include <string.h>

#include "search/survey.h"

enum {
    POPULATION = 4
};

static void *start(const problem_t *problem)
{
    return survey_new(problem);
}

static point_t breed(const survey_t *survey, const guint *ranked)
{
    point_t child = *survey_point(survey, ranked[survey_draw(survey, POPULATION / 2)]);
    const point_t *other = survey_point(survey, ranked[survey_draw(survey, POPULATION / 2)]);
    size_t cut = survey_draw(survey, survey->genes);
    memcpy(child.gene + cut, other->gene + cut, survey->genes - cut);
    size_t mutant = survey_draw(survey, survey->genes);
    child.gene[mutant] = survey_other_value(survey, mutant, child.gene[mutant]);
    return child;
}

static void propose(void *context, GArray *batch)
{
    survey_t *survey = context;
    guint measured = survey->losses->len;
    g_autofree guint *ranked = measured > 0 ? survey_rank(survey, measured - POPULATION) : NULL;
    while (batch->len < POPULATION) {
        point_t point = ranked != NULL ? breed(survey, ranked) : survey_random_point(survey);
        survey_propose(survey, &point, batch);
    }
}

static void observe(void *survey, const trial_t *trials, size_t count)
{
    survey_observe(survey, trials, count);
}

static void finish(void *survey)
{
    survey_free(survey);
}

const strategy_t strategy_ga = {
    .name = "ga",
    .summary = "a genetic algorithm with a population of four",
    .start = start,
    .propose = propose,
    .observe = observe,
    .finish = finish,
};
