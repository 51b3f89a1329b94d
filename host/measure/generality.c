#include "measure/generality.h"

#include "base/parallel.h"
#include "measure/rating.h"

enum {
    ONE_LEFT_OUT_IN = 4,
    PROGRAMS_AT_ONCE = 2
};

typedef struct {
    const tuning_plan_t *plan;
    const tuning_t *tuning;
    generality_t *generality;
    double (*ratings)[RATED_KINDS];
} job_t;

static bool search(const tuning_plan_t *plan, const program_t *const *programs, size_t count,
                   tuning_t *tuning, GError **error)
{
    return tuning_start(plan, programs, count, tuning, error) &&
           tuning_add_standards(tuning, error) && tuning_search(plan, tuning, error);
}

static bool rate_member(void *context, size_t member, GError **error)
{
    const job_t *job = context;
    const panel_t *panel = job->tuning->panel;
    g_auto(tuning_t) alone = {0};
    if (!search(job->plan, &panel->members[member].program, 1, &alone, error)) {
        return false;
    }
    job->generality->compiles += panel_compiles(alone.panel);
    g_autoptr(GArray) shared = rating_vectors(panel, job->tuning->ranking.front, member);
    g_autoptr(GArray) standard = rating_vectors(panel, job->tuning->standards, member);
    g_autoptr(GArray) own = rating_vectors(alone.panel, alone.ranking.front, 0);
    g_array_append_vals(own, shared->data, shared->len);
    rating_compare((GArray *[]){shared, standard, own}, RATED_KINDS, panel->axes.objectives,
                   job->ratings[member]);
    return true;
}

static bool rate_on(const tuning_plan_t *plan, const GPtrArray *answers, const GPtrArray *programs,
                    generality_t *generality, GError **error)
{
    g_auto(tuning_t) others = {0};
    g_autoptr(GPtrArray) entries = entries_new();
    g_autofree GStrv *flags = g_new(GStrv, answers->len + 1);
    for (guint i = 0; i < answers->len; i++) {
        flags[i] = ((const entry_t *)answers->pdata[i])->flags;
    }
    if (!tuning_start(plan, (const program_t *const *)programs->pdata, programs->len, &others,
                      error) ||
        !tuning_add_standards(&others, error) ||
        !panel_measure_all(others.panel, flags, answers->len, entries, error)) {
        return false;
    }
    g_autoptr(GArray) shared = rating_vectors(others.panel, entries, ALL_MEMBERS);
    g_autoptr(GArray) standard = rating_vectors(others.panel, others.standards, ALL_MEMBERS);
    rating_compare((GArray *[]){shared, standard}, RATED_OWN, others.panel->axes.objectives,
                   generality->on_left_out);
    generality->compiles += panel_compiles(others.panel);
    generality->unfit = entries->len - shared->len;
    return true;
}

static bool check_left_out(tuning_plan_t plan, const panel_t *panel, generality_t *generality,
                           GError **error)
{
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    g_autoptr(GPtrArray) left_out = g_ptr_array_new();
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (size_t m = 0; m < panel->count; m++) {
        bool is_left_out = (panel->count - 1 - m) % ONE_LEFT_OUT_IN == 0;
        g_ptr_array_add(is_left_out ? left_out : kept, (void *)panel->members[m].program);
        if (is_left_out) {
            g_strv_builder_add(builder, panel->members[m].program->name);
        }
    }
    g_auto(GStrv) names = g_strv_builder_end(builder);
    plan.unseen = (const char *const *)names;
    plan.winners = NULL; /* which may have won on those left out */
    g_auto(tuning_t) without = {0};
    if (!search(&plan, (const program_t *const *)kept->pdata, kept->len, &without, error) ||
        !rate_on(&plan, without.ranking.front, left_out, generality, error)) {
        return false;
    }
    generality->compiles += panel_compiles(without.panel);
    generality->left_out = g_steal_pointer(&names);
    return true;
}

bool generality_take(const tuning_plan_t *plan, const tuning_t *tuning, generality_t *generality,
                     GError **error)
{
    size_t count = tuning->panel->count;
    g_autofree void *ratings = g_malloc0_n(count, sizeof *generality->sensitivities);
    job_t job = {plan, tuning, generality, ratings};
    if (!parallel_for(count, MIN(PROGRAMS_AT_ONCE, plan->evaluator->pipeline->jobs), rate_member,
                      &job, error)) {
        return false;
    }
    generality->sensitivities = g_steal_pointer(&ratings);
    return check_left_out(*plan, tuning->panel, generality, error);
}

void generality_clear(generality_t *generality)
{
    g_clear_pointer(&generality->sensitivities, g_free);
    g_clear_pointer(&generality->left_out, g_strfreev);
}
