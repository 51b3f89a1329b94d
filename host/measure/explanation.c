#include "measure/explanation.h"

#include "base/parallel.h"
#include "measure/shortening.h"

typedef struct {
    const panel_t *panel;
    const entry_t *best;
    GArray *worths;
} job_t;

static bool weigh(void *context, size_t index, GError **error)
{
    const job_t *job = context;
    worth_t *worth = &g_array_index(job->worths, worth_t, index);
    g_autoptr(GPtrArray) rest = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (size_t i = 0; job->best->flags[i] != NULL; i++) {
        if (i != worth->place) {
            g_ptr_array_add(rest, job->best->flags[i]);
        }
    }
    measurement_t without;
    if (!subject_try(job->panel->members[0].subject, (const char *const *)rest->pdata, &without,
                     error)) {
        return false;
    }
    if (without.outcome.status == STATUS_OK) {
        worth->ratio = metric_ratio(&without, job->best->measurements, job->panel->axes.metrics[0]);
    }
    return true;
}

static bool weigh_all(const panel_t *panel, const entry_t *best, explanation_t *explanation,
                      GError **error)
{
    g_autoptr(GArray) worths = g_array_new(FALSE, FALSE, sizeof(worth_t));
    for (size_t i = 0; best->flags[i] != NULL; i++) {
        worth_t worth = {i, NAN};
        if (shortening_may_drop(panel->space, best->flags[i])) {
            g_array_append_val(worths, worth);
        }
    }
    job_t job = {panel, best, worths};
    if (!parallel_for(worths->len, panel->evaluator->pipeline->jobs, weigh, &job, error)) {
        return false;
    }
    explanation->worths = g_steal_pointer(&worths);
    return true;
}

bool explanation_take(tuning_t *tuning, explanation_t *explanation, GError **error)
{
    const panel_t *panel = tuning->panel;
    const backend_t *backend = panel->evaluator->backend;
    subject_t *subject = panel->members[0].subject;
    const entry_t *best = ranking_best(&tuning->ranking);
    bool can_weigh = backend->reserve == NULL && best != panel->baseline &&
                     panel->axes.metrics[0] != METRIC_COMPILE_TIME;
    int64_t before = panel_compiles(panel);
    bool taken =
        (!can_weigh || weigh_all(panel, best, explanation, error)) &&
        (!backend->board->has_simulator ||
         (subject_profile(subject, (const char *const *)panel->baseline->flags,
                          &explanation->before, error) &&
          subject_profile(subject, (const char *const *)best->flags, &explanation->after, error)));
    tuning->shortening_compiles += panel_compiles(panel) - before;
    return taken;
}

void explanation_clear(explanation_t *explanation)
{
    g_clear_pointer(&explanation->worths, g_array_unref);
    profile_clear(&explanation->before);
    profile_clear(&explanation->after);
}
