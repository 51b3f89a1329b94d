#include "measure/tuning.h"

#include <string.h>

#include "base/parallel.h"
#include "flags/reduce.h"
#include "measure/head_start.h"
#include "search/search.h"

/* Cores idle at the end of a slice, but the clock is read only between them. */
enum {
    SLICE_A_JOB = 64,
    TIMED_SLICE_A_JOB = 2
};

typedef struct {
    subject_t *subject;
    const tuning_plan_t *plan;
    tuning_t *tuning;
    GHashTable *paid;       /* the configurations and images that `seconds` has counted */
    int64_t choosing_since; /* on this thread's CPU clock */
} job_t;

void tuning_clear(tuning_t *tuning)
{
    g_clear_pointer(&tuning->flags, g_strfreev);
    g_clear_pointer(&tuning->curve, g_array_unref);
    g_clear_pointer(&tuning->suspect_flags, g_strfreev);
    while (tuning->finalist_count > 0) {
        g_strfreev(tuning->finalists[--tuning->finalist_count].flags);
    }
}

bool tuning_start(subject_t *subject, tuning_t *tuning, GError **error)
{
    if (!subject_baseline(subject, &tuning->baseline, error)) {
        return false;
    }
    tuning->best = tuning->baseline;
    tuning->flags = g_strdupv((char *[]){"-O3", NULL});
    tuning->curve = g_array_new(FALSE, FALSE, sizeof(milestone_t));
    tuning->folded = subject_folded(subject);
    tuning->reference_compiles = subject_compiles(subject);
    return true;
}

static void replace(measurement_t *kept, GStrv *kept_flags, const measurement_t *measurement,
                    GStrv flags)
{
    *kept = *measurement;
    g_strfreev(*kept_flags);
    *kept_flags = g_strdupv(flags);
}

static void keep_if_finalist(tuning_t *tuning, GStrv flags, const measurement_t *measurement)
{
    finalist_t *finalists = tuning->finalists;
    size_t place = 0;
    for (; place < tuning->finalist_count &&
           measurement_time(&finalists[place].measurement) <= measurement_time(measurement);
         place++) {
        if (digest_equal(&finalists[place].measurement.image, &measurement->image)) {
            return;
        }
    }
    if (place == TUNING_FINALISTS) {
        return;
    }
    if (tuning->finalist_count == TUNING_FINALISTS) {
        g_strfreev(finalists[--tuning->finalist_count].flags);
    }
    for (size_t i = tuning->finalist_count++; i > place; i--) {
        finalists[i] = finalists[i - 1];
    }
    finalists[place] = (finalist_t){g_strdupv(flags), *measurement};
}

/* Returns the candidate's cost. */
static double consider(tuning_t *tuning, GStrv flags, const measurement_t *measurement)
{
    int64_t time = measurement_time(measurement);
    tuning->evaluations++;
    switch (measurement->outcome.status) {
    case STATUS_OK:
        if (time < measurement_time(&tuning->best)) {
            replace(&tuning->best, &tuning->flags, measurement, flags);
            milestone_t milestone = {tuning->evaluations, tuning->seconds, tuning_ratio(tuning)};
            g_array_append_val(tuning->curve, milestone);
        }
        if (time < measurement_time(&tuning->baseline)) {
            keep_if_finalist(tuning, flags, measurement);
        }
        return (double)time;
    case STATUS_SUSPECT:
        if (tuning->suspects++ == 0 || time < measurement_time(&tuning->suspect)) {
            replace(&tuning->suspect, &tuning->suspect_flags, measurement, flags);
        }
        return COST_FAILED;
    default:
        tuning->failures++;
        return COST_FAILED;
    }
}

static double as_seconds(int64_t microseconds)
{
    return (double)microseconds / G_USEC_PER_SEC;
}

/* Work that a search would repeat is free, as it is with an empty store. */
static void charge(const job_t *job, const config_t *config, const measurement_t *measurement)
{
    if (g_hash_table_add(job->paid, g_bytes_new(config, sizeof *config))) {
        job->tuning->seconds += as_seconds(measurement->compile_microseconds);
    }
    const char *image = measurement->image.text;
    if (*image == '\0' || g_hash_table_add(job->paid, g_bytes_new(image, strlen(image)))) {
        job->tuning->seconds += as_seconds(measurement->image_microseconds);
    }
}

static trial_t trial_of(const config_t *config, double cost, const measurement_t *measurement)
{
    return (trial_t){*config, cost, measurement->image, (double)MAX(measurement->own_bytes, 1)};
}

static bool evaluate(void *context, trial_t *trials, size_t count, bool *stop, GError **error)
{
    job_t *job = context;
    double choosing = as_seconds(parallel_thread_microseconds() - job->choosing_since);
    job->tuning->choosing_seconds += choosing;
    job->tuning->seconds += choosing;
    g_autofree GStrv *flags = g_new(GStrv, count);
    g_autofree measurement_t *measurements = g_new(measurement_t, count);
    g_autofree bool *done = g_new0(bool, count);
    for (size_t i = 0; i < count; i++) {
        flags[i] = config_flags(job->plan->space, &trials[i].config);
    }
    bool measured = subject_measure_all(job->subject, flags, count, measurements, done, error);
    for (size_t i = 0; i < count; i++) {
        if (done[i]) {
            charge(job, &trials[i].config, &measurements[i]);
            trials[i] =
                trial_of(&trials[i].config, consider(job->tuning, flags[i], &measurements[i]),
                         &measurements[i]);
        }
        g_strfreev(flags[i]);
    }
    *stop = g_get_monotonic_time() >= job->plan->deadline;
    job->choosing_since = parallel_thread_microseconds();
    return measured;
}

bool tuning_search(subject_t *subject, const tuning_plan_t *plan, tuning_t *tuning, GError **error)
{
    problem_t problem = {.space = plan->space,
                         .seed = plan->seed,
                         .budget = plan->budget,
                         .full_space = plan->full_space,
                         .baseline =
                             trial_of(&(config_t){{0}}, (double)measurement_time(&tuning->baseline),
                                      &tuning->baseline)};
    g_auto(head_start_t) head_start = {0};
    int64_t start = g_get_monotonic_time();
    if (!head_start_take(subject, plan, &head_start, &problem, error)) {
        return false;
    }
    tuning->seconds += as_seconds(g_get_monotonic_time() - start);
    g_autoptr(GHashTable) paid =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    job_t job = {subject, plan, tuning, paid, parallel_thread_microseconds()};
    size_t slice = subject_evaluator(subject)->pipeline->jobs *
                   (plan->deadline == NO_DEADLINE ? SLICE_A_JOB : TIMED_SLICE_A_JOB);
    int64_t before = subject_compiles(subject);
    bool searched = search_run(plan->strategy, &problem, slice, evaluate, &job, error);
    tuning->search_compiles += subject_compiles(subject) - before;
    return searched;
}

static bool gives_best_image(void *context, const char *const *flags, bool *holds, GError **error)
{
    const job_t *job = context;
    g_auto(product_t) product = {0};
    bool built = subject_build(job->subject, flags, &product, error);
    *holds = product.image != NULL && digest_equal(&product.key, &job->tuning->best.image);
    return built;
}

bool tuning_shorten(subject_t *subject, tuning_t *tuning, GError **error)
{
    job_t job = {.subject = subject, .tuning = tuning};
    int64_t before = subject_compiles(subject);
    measurement_t same;
    /* Measured as well, so that the store has a row for the flags that are printed. */
    bool shortened = flags_reduce(&tuning->flags, gives_best_image, &job,
                                  subject_evaluator(subject)->pipeline->jobs, error) &&
                     subject_measure(subject, (const char *const *)tuning->flags, &same, error);
    tuning->shortening_compiles += subject_compiles(subject) - before;
    return shortened;
}

double tuning_ratio(const tuning_t *tuning)
{
    if (tuning->baseline.outcome.status != STATUS_OK) {
        return NAN;
    }
    int64_t baseline = measurement_time(&tuning->baseline);
    return baseline > 0 ? (double)measurement_time(&tuning->best) / (double)baseline : 1;
}

double tuning_ratio_within(const tuning_t *tuning, int64_t evaluations, double seconds)
{
    double ratio = 1;
    for (guint i = 0; i < tuning->curve->len; i++) {
        const milestone_t *milestone = &g_array_index(tuning->curve, milestone_t, i);
        if (milestone->evaluations <= evaluations && milestone->seconds <= seconds) {
            ratio = milestone->ratio;
        }
    }
    return ratio;
}

double tuning_normalised_seconds(const tuning_t *tuning)
{
    return tuning->seconds / (double)MAX(tuning->evaluations, 1);
}
