/* What the published learning methods share: a configuration as a vector of genes, and the vectors
 * that have been measured.
 *
 * In the papers' own space a gene is a switch, 0 for off and 1 for on, added to -O2. In the full
 * space it is any option, and its value is the choice. */
#ifndef SEARCH_SURVEY_H
#define SEARCH_SURVEY_H

#include "learn/forest.h"
#include "search/strategy.h"

typedef struct {
    uint8_t gene[SPACE_MAX_OPTIONS]; /* those past the survey's count are 0 */
} point_t;

typedef struct {
    const problem_t *problem;
    GRand *random;
    size_t genes;
    size_t options[SPACE_MAX_OPTIONS];  /* by gene */
    uint8_t arities[SPACE_MAX_OPTIONS]; /* by gene */
    GArray *points;                     /* of point_t, in the order in which they were proposed */
    /* Of double, for those measured so far: minus the speed-up over the baseline. A failure counts
     * as the worst before it. */
    GArray *losses;
    guint best; /* the first with the least loss */
    GHashTable *proposed;
} survey_t;

survey_t *survey_new(const problem_t *problem);
void survey_free(survey_t *survey);

static inline const point_t *survey_point(const survey_t *survey, guint index)
{
    return &g_array_index(survey->points, point_t, index);
}

static inline double survey_loss(const survey_t *survey, guint index)
{
    return g_array_index(survey->losses, double, index);
}

/* Uniform, from 0 to `count` - 1. */
size_t survey_draw(const survey_t *survey, size_t count);

point_t survey_random_point(const survey_t *survey);

/* Any value of the gene but `value`. */
uint8_t survey_other_value(const survey_t *survey, size_t gene, uint8_t value);

bool survey_is_new(const survey_t *survey, const point_t *point);

void survey_propose(survey_t *survey, const point_t *point, GArray *batch);
void survey_observe(survey_t *survey, const trial_t *trials, size_t count);

/* The indices of the measured points from `first` on, least loss first. The caller frees them. */
guint *survey_rank(const survey_t *survey, guint first);

/* Fitted to all that has been measured, which must not be nothing. */
forest_t *survey_forest(const survey_t *survey);

#endif
