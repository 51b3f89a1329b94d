#include "measure/ranking.h"

void ranking_start(ranking_t *ranking, const panel_t *panel)
{
    ranking->finalists = entries_new();
    ranking->front = entries_new();
    g_ptr_array_add(ranking->finalists, entry_ref(panel->baseline));
    if (trial_is_feasible(&panel->baseline->trial, &panel->axes)) {
        g_ptr_array_add(ranking->front, entry_ref(panel->baseline));
    }
}

void ranking_clear(ranking_t *ranking)
{
    g_clear_pointer(&ranking->finalists, g_ptr_array_unref);
    g_clear_pointer(&ranking->front, g_ptr_array_unref);
    g_clear_pointer(&ranking->suspect, entry_unref);
}

static const trial_t *trial_at(const GPtrArray *entries, guint index)
{
    return &((const entry_t *)entries->pdata[index])->trial;
}

static void join_front(GPtrArray *front, const axes_t *axes, entry_t *entry)
{
    vector_t offered = trial_vector(&entry->trial, axes);
    for (guint i = front->len; i-- > 0;) {
        const entry_t *other = front->pdata[i];
        vector_t held = trial_vector(&other->trial, axes);
        if (pareto_dominates(&held, &offered) ||
            (pareto_covers(&held, &offered) &&
             g_strv_length(other->flags) <= g_strv_length(entry->flags))) {
            return;
        }
        if (pareto_covers(&offered, &held)) {
            g_ptr_array_remove_index(front, i);
        }
    }
    guint place = 0;
    while (place < front->len && trial_at(front, place)->cost <= entry->trial.cost) {
        place++;
    }
    g_ptr_array_insert(front, (gint)place, entry_ref(entry));
}

/* Many builds tie on stack or size, and then the faster is the better. */
static bool is_better(const panel_t *panel, const entry_t *a, const entry_t *b)
{
    double slower = 0;
    for (size_t m = 0; a->trial.cost == b->trial.cost && m < panel->count; m++) {
        slower += log(metric_ratio(&a->measurements[m], &b->measurements[m], METRIC_TIME));
    }
    return a->trial.cost < b->trial.cost || slower < 0;
}

static bool join_finalists(GPtrArray *finalists, const panel_t *panel, entry_t *entry)
{
    guint place = 0;
    for (; place < finalists->len && !is_better(panel, entry, finalists->pdata[place]); place++) {
        if (digest_equal(&trial_at(finalists, place)->image, &entry->trial.image)) {
            return false;
        }
    }
    g_ptr_array_insert(finalists, (gint)place, entry_ref(entry));
    g_ptr_array_remove(finalists, panel->baseline);
    g_ptr_array_set_size(finalists, (gint)MIN(finalists->len, RANKING_FINALISTS));
    return place == 0;
}

bool ranking_offer(ranking_t *ranking, const panel_t *panel, entry_t *entry)
{
    if (entry->status == STATUS_SUSPECT &&
        (ranking->suspect == NULL || measurement_time(entry->measurements) <
                                         measurement_time(ranking->suspect->measurements))) {
        g_clear_pointer(&ranking->suspect, entry_unref);
        ranking->suspect = entry_ref(entry);
    }
    if (trial_is_feasible(&entry->trial, &panel->axes)) {
        join_front(ranking->front, &panel->axes, entry);
    }
    return is_better(panel, entry, panel->baseline) &&
           join_finalists(ranking->finalists, panel, entry);
}

/* `other` is as good in all else, and takes no more than the noise longer to compile. */
static bool leads_by_noise(const axes_t *axes, const trial_t *trial, const trial_t *other)
{
    vector_t lenient = trial_vector(trial, axes);
    vector_t held = trial_vector(other, axes);
    for (size_t axis = 0; axis < axes->objectives; axis++) {
        lenient.at[axis] *= axes->metrics[axis] == METRIC_COMPILE_TIME ? 1 + COMPILE_TIME_NOISE : 1;
    }
    return trial_is_feasible(other, axes) && pareto_covers(&held, &lenient);
}

bool ranking_allow_for_noise(ranking_t *ranking, const panel_t *panel, GError **error)
{
    if (!goal_has_objective(panel->goal, METRIC_COMPILE_TIME)) {
        return true;
    }
    const axes_t *axes = &panel->axes;
    g_autoptr(GPtrArray) winners = g_ptr_array_ref(
        axes->objectives > 1 && ranking->front->len > 0 ? ranking->front : ranking->finalists);
    if (!panel_time_again(panel, panel->baseline, error)) {
        return false;
    }
    for (guint i = 0; i < winners->len; i++) {
        if (winners->pdata[i] != panel->baseline &&
            !panel_time_again(panel, winners->pdata[i], error)) {
            return false;
        }
    }
    g_ptr_array_unref(ranking->finalists);
    g_ptr_array_unref(ranking->front);
    ranking_start(ranking, panel);
    for (guint i = 0; i < winners->len; i++) {
        if (!leads_by_noise(axes, trial_at(winners, i), &panel->baseline->trial)) {
            ranking_offer(ranking, panel, winners->pdata[i]);
        }
    }
    for (guint i = ranking->front->len; i-- > 0;) {
        for (guint other = 0; other < ranking->front->len; other++) {
            if (other != i && leads_by_noise(axes, trial_at(ranking->front, i),
                                             trial_at(ranking->front, other))) {
                g_ptr_array_remove_index(ranking->front, i);
                break;
            }
        }
    }
    return true;
}
