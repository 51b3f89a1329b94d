#include "search/pareto.h"

#include <math.h>

bool pareto_covers(const vector_t *a, const vector_t *b)
{
    for (size_t i = 0; i < MAX_OBJECTIVES; i++) {
        if (a->at[i] > b->at[i]) {
            return false;
        }
    }
    return true;
}

bool pareto_dominates(const vector_t *a, const vector_t *b)
{
    return pareto_covers(a, b) && !pareto_covers(b, a);
}

static int least_first(const void *left, const void *right, void *dimension)
{
    double a = ((const vector_t *)left)->at[*(size_t *)dimension];
    double b = ((const vector_t *)right)->at[*(size_t *)dimension];
    return (a > b) - (a < b);
}

/* In slices across the last dimension. */
double pareto_hypervolume(const vector_t *points, size_t count, size_t objectives,
                          const vector_t *reference)
{
    if (objectives == 0) {
        return count > 0;
    }
    size_t last = objectives - 1;
    g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof(vector_t));
    g_array_append_vals(sorted, points, (guint)count);
    g_array_sort_with_data(sorted, least_first, &last);
    const vector_t *all = (const vector_t *)(void *)sorted->data;
    double volume = 0;
    for (size_t i = 0; i < count && all[i].at[last] < reference->at[last]; i++) {
        double top = fmin(i + 1 < count ? all[i + 1].at[last] : HUGE_VAL, reference->at[last]);
        volume += (top - all[i].at[last]) * pareto_hypervolume(all, i + 1, last, reference);
    }
    return volume;
}
