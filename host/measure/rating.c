#include "measure/rating.h"

#define MARGIN 1.1

vector_t rating_vector(const panel_t *panel, const entry_t *entry, size_t member)
{
    const entry_t *baseline = panel->baseline;
    vector_t vector = {{0}};
    for (size_t axis = 0; axis < panel->axes.objectives; axis++) {
        vector.at[axis] =
            member == ALL_MEMBERS
                ? entry->trial.scores[axis] / baseline->trial.scores[axis]
                : metric_ratio(&entry->measurements[member], &baseline->measurements[member],
                               panel->axes.metrics[axis]);
    }
    return vector;
}

GArray *rating_vectors(const panel_t *panel, const GPtrArray *entries, size_t member)
{
    GArray *vectors = g_array_new(FALSE, FALSE, sizeof(vector_t));
    for (guint i = 0; i < entries->len; i++) {
        const entry_t *entry = entries->pdata[i];
        if (member == ALL_MEMBERS ? trial_is_feasible(&entry->trial, &panel->axes)
                                  : panel_accepts(panel, entry, member)) {
            vector_t vector = rating_vector(panel, entry, member);
            g_array_append_val(vectors, vector);
        }
    }
    return vectors;
}

vector_t rating_compare(GArray *const *sets, size_t count, size_t objectives, double *ratings)
{
    vector_t reference = {{0}};
    for (size_t set = 0; set < count; set++) {
        ratings[set] = objectives == 1 ? NAN : 0;
        for (guint i = 0; i < sets[set]->len; i++) {
            const vector_t *vector = &g_array_index(sets[set], vector_t, i);
            ratings[set] = fmin(ratings[set], vector->at[0]);
            for (size_t axis = 0; axis < objectives; axis++) {
                reference.at[axis] = fmax(reference.at[axis], MARGIN * vector->at[axis]);
            }
        }
    }
    for (size_t set = 0; objectives > 1 && set < count; set++) {
        ratings[set] = pareto_hypervolume((const vector_t *)(void *)sets[set]->data, sets[set]->len,
                                          objectives, &reference);
        for (size_t axis = 0; sets[set]->len > 0 && axis < objectives; axis++) {
            ratings[set] /= reference.at[axis];
        }
    }
    return reference;
}
