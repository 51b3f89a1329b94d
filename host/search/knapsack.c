#include "search/knapsack.h"

typedef struct {
    vector_t costs;
    guint earlier; /* its place among the sums of the lists before */
    guint pick;
} sum_t;

struct knapsack {
    GPtrArray *stages; /* by list, of arrays of sum_t: first cost rising, second falling */
};

static int cheapest_first(const void *left, const void *right)
{
    const double *a = ((const sum_t *)left)->costs.at;
    const double *b = ((const sum_t *)right)->costs.at;
    size_t cost = a[0] == b[0];
    return (a[cost] > b[cost]) - (a[cost] < b[cost]);
}

static GArray *keep_unbeaten(GArray *sums)
{
    GArray *kept = g_array_new(FALSE, FALSE, sizeof(sum_t));
    g_array_sort(sums, cheapest_first);
    for (guint i = 0; i < sums->len; i++) {
        const sum_t *sum = &g_array_index(sums, sum_t, i);
        if (kept->len == 0 ||
            sum->costs.at[1] < g_array_index(kept, sum_t, kept->len - 1).costs.at[1]) {
            g_array_append_vals(kept, sum, 1);
        }
    }
    for (size_t i = 0; kept->len > KNAPSACK_MOST_SUMS && i < KNAPSACK_MOST_SUMS; i++) {
        g_array_index(kept, sum_t, i) =
            g_array_index(kept, sum_t, i * (kept->len - 1) / (KNAPSACK_MOST_SUMS - 1));
    }
    return g_array_set_size(kept, MIN(kept->len, KNAPSACK_MOST_SUMS));
}

knapsack_t *knapsack_new(const GPtrArray *lists)
{
    knapsack_t *knapsack = g_new(knapsack_t, 1);
    knapsack->stages = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GArray) nothing = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(sum_t)), 1);
    const GArray *before = nothing;
    for (guint list = 0; list < lists->len; list++) {
        const GArray *options = lists->pdata[list];
        g_autoptr(GArray) sums = g_array_new(FALSE, FALSE, sizeof(sum_t));
        for (guint i = 0; i < before->len * options->len; i++) {
            sum_t sum = {g_array_index(before, sum_t, i / options->len).costs, i / options->len,
                         i % options->len};
            sum.costs.at[0] += g_array_index(options, vector_t, sum.pick).at[0];
            sum.costs.at[1] += g_array_index(options, vector_t, sum.pick).at[1];
            g_array_append_val(sums, sum);
        }
        g_ptr_array_add(knapsack->stages, keep_unbeaten(sums));
        before = knapsack->stages->pdata[list];
    }
    return knapsack;
}

void knapsack_free(knapsack_t *knapsack)
{
    g_ptr_array_unref(knapsack->stages);
    g_free(knapsack);
}

vector_t knapsack_choose(const knapsack_t *knapsack, double limit, guint *picks)
{
    const GPtrArray *stages = knapsack->stages;
    const GArray *sums = stages->pdata[stages->len - 1];
    guint place = 0;
    while (place + 1 < sums->len && g_array_index(sums, sum_t, place).costs.at[1] > limit) {
        place++;
    }
    vector_t chosen = g_array_index(sums, sum_t, place).costs;
    for (guint list = stages->len; list-- > 0;) {
        const sum_t *sum = &g_array_index((const GArray *)stages->pdata[list], sum_t, place);
        picks[list] = sum->pick;
        place = sum->earlier;
    }
    return chosen;
}
