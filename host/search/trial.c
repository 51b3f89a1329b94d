#include "search/trial.h"

/* More than any flags make a program worse by. */
#define PENALTY 1000

void trial_set_cost(trial_t *trial, const axes_t *axes, double baseline)
{
    double excess = trial_excess(trial, axes);
    trial->cost = excess > 0 ? PENALTY * baseline * exp(excess) : trial->scores[0];
}

double trial_excess(const trial_t *trial, const axes_t *axes)
{
    double excess = 0;
    for (size_t axis = axes->objectives; axis < axes->count; axis++) {
        excess += log(fmax(trial->scores[axis], 1));
    }
    return excess;
}

bool trial_is_feasible(const trial_t *trial, const axes_t *axes)
{
    return trial->cost != COST_FAILED && trial_excess(trial, axes) == 0;
}

vector_t trial_vector(const trial_t *trial, const axes_t *axes)
{
    vector_t vector = {{0}};
    for (size_t axis = 0; axis < axes->objectives; axis++) {
        vector.at[axis] = trial->scores[axis];
    }
    return vector;
}

bool trial_join_front(const trial_t *trial, const axes_t *axes, GArray *front)
{
    if (!trial_is_feasible(trial, axes)) {
        return false;
    }
    vector_t offered = trial_vector(trial, axes);
    for (guint i = front->len; i-- > 0;) {
        vector_t held = trial_vector(&g_array_index(front, trial_t, i), axes);
        if (pareto_covers(&held, &offered)) {
            return false;
        }
        if (pareto_covers(&offered, &held)) {
            g_array_remove_index(front, i);
        }
    }
    g_array_append_vals(front, trial, 1);
    return true;
}
