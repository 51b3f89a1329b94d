/* `tune`: searches for each program's best flags. */
#include "base/parallel.h"
#include "cli/commands.h"
#include "cli/searching.h"
#include "report/json.h"
#include "report/lines.h"
#include "report/terminal.h"

enum {
    JOBS_A_PROGRAM = 4
};

typedef struct {
    const workbench_t *bench;
    tuning_plan_t plan; /* with the deadline of the whole command */
    double seconds;
    size_t at_once; /* programs */
    progress_t *progress;
    lines_t *lines;
    /* By program. */
    tuning_t *tunings;
    confirmation_t *confirmations;
} job_t;

static bool warn_of_libraries(const job_t *job, subject_t *subject, GError **error)
{
    const workbench_t *bench = job->bench;
    g_auto(product_t) product = {0};
    g_auto(profile_t) profile = {0};
    if (!bench->board->has_simulator) {
        return true;
    }
    if (!subject_build(subject, (const char *[]){"-O3", NULL}, &product, error) ||
        !profile_take(bench->board, product.image, (int64_t)bench->limit, &profile, error)) {
        return false;
    }
    if (profile_library_share(&profile) > 0.5) {
        progress_note(job->progress,
                      "%s: %.0f%% of its time is in prebuilt libraries, which flags cannot change",
                      subject_series(subject).program, 100 * profile_library_share(&profile));
    }
    return true;
}

/* Shares the time that is left among the programs that are left. */
static int64_t deadline_of(const job_t *job, size_t index)
{
    if (job->plan.deadline == NO_DEADLINE) {
        return NO_DEADLINE;
    }
    size_t turns = (job->bench->programs->len - index + job->at_once - 1) / job->at_once;
    int64_t now = g_get_monotonic_time();
    return now + (job->plan.deadline - now) / (int64_t)turns;
}

static void count_step(void *progress)
{
    progress_advance(progress, 1);
}

static bool search(const job_t *job, size_t index, subject_t *subject, GError **error)
{
    tuning_t *tuning = &job->tunings[index];
    tuning_plan_t plan = job->plan;
    plan.deadline = deadline_of(job, index);
    subject_watch(subject, count_step, job->progress);
    bool searched =
        warn_of_libraries(job, subject, error) && tuning_search(subject, &plan, tuning, error);
    subject_watch(subject, NULL, NULL);
    return searched && tuning_shorten(subject, tuning, error);
}

static void note_end(const job_t *job, const char *name, const tuning_t *tuning)
{
    const outcome_t *outcome = &tuning->baseline.outcome;
    if (job->plan.budget != SIZE_MAX) {
        progress_skip(job->progress, (int64_t)job->plan.budget - tuning->evaluations);
    }
    if (outcome->status != STATUS_OK) {
        progress_note(job->progress, "%s: %s at -O3: %s", name, status_names[outcome->status],
                      outcome->message);
        return;
    }
    progress_note(job->progress,
                  "%s: %.3f of -O3 in %" G_GINT64_FORMAT " configurations (%" G_GINT64_FORMAT
                  " failed); compiles: %" G_GINT64_FORMAT " + %" G_GINT64_FORMAT
                  " reference + %" G_GINT64_FORMAT " shortening",
                  name, tuning_ratio(tuning), tuning->evaluations, tuning->failures,
                  tuning->search_compiles, tuning->reference_compiles, tuning->shortening_compiles);
    if (job->plan.strategy->reports_time) {
        progress_note(job->progress,
                      "%s: tuning time %.2f s of one core; normalised, %.4f s a candidate", name,
                      tuning->seconds, tuning_normalised_seconds(tuning));
    }
}

static bool tune_program(void *context, size_t index, GError **error)
{
    const job_t *job = context;
    const workbench_t *bench = job->bench;
    const program_t *program = bench->programs->pdata[index];
    tuning_t *tuning = &job->tunings[index];
    g_autoptr(subject_t) subject = subject_open(&bench->evaluator, program, error);
    if (subject == NULL || !tuning_start(subject, tuning, error)) {
        return false;
    }
    /* Whatever stops the search, the best so far is reported. */
    bool finished =
        tuning->baseline.outcome.status != STATUS_OK || search(job, index, subject, error);
    note_end(job, program->name, tuning);
    confirmation_t *confirmation = &job->confirmations[index];
    if (finished && tuning->baseline.outcome.status == STATUS_OK &&
        bench->confirmer.backend != NULL) {
        finished = confirmation_take(&bench->confirmer, program, tuning, confirmation, error);
    }
    if (bench->json) {
        json_t *line =
            report_json_tuning(program->name, bench->backend, job->plan.strategy->name, tuning);
        json_object_set_new(
            line, "confirmed",
            report_json_confirmation(program->name, bench->confirmer.backend, confirmation));
        if (job->plan.strategy->reports_time) {
            report_json_add_times(line, tuning);
        }
        lines_put(job->lines, index, report_json_line(line));
    }
    return finished;
}

static bool tune_all(job_t *job, GError **error)
{
    const workbench_t *bench = job->bench;
    guint count = bench->programs->len;
    int64_t total = job->plan.budget == SIZE_MAX ? 0 : (int64_t)(job->plan.budget * count);
    g_autoptr(progress_t) progress = job->progress =
        progress_new("configurations", total, job->seconds);
    g_autoptr(lines_t) lines = job->lines = lines_new(progress, count);
    g_autofree char *counted = report_what_is_counted(bench->backend);
    const backend_t *board = bench->confirmer.backend;
    progress_note(progress, "Searching by %s, counting %s%s%s.", job->plan.strategy->name, counted,
                  board != NULL ? ", then confirming the finalists " : "",
                  board != NULL ? board->where : "");
    if (job->plan.winners != NULL) {
        progress_note(progress, "Earlier winners in %s: %zu.", bench->store_path, winners_count(job->plan.winners));
    }
    /* A second program keeps the cores busy while the first waits for the end of a batch. */
    job->at_once = MIN(bench->jobs, bench->jobs / JOBS_A_PROGRAM + 2);
    return parallel_for(count, job->at_once, tune_program, job, error);
}

static bool tune_and_report(job_t *job, GError **error)
{
    const workbench_t *bench = job->bench;
    g_autofree tuning_t *tunings = job->tunings = g_new0(tuning_t, bench->programs->len);
    g_autofree confirmation_t *confirmations = job->confirmations =
        g_new0(confirmation_t, bench->programs->len);
    bool all_ok = tune_all(job, error);
    if (!bench->json) {
        report_tunings(bench->backend, bench->programs, tunings);
    }
    if (!bench->json && bench->confirmer.backend != NULL) {
        report_confirmations(bench->confirmer.backend, bench->programs, confirmations);
    }
    for (guint i = 0; i < bench->programs->len; i++) {
        all_ok = all_ok && tunings[i].baseline.outcome.status == STATUS_OK;
        tuning_clear(&tunings[i]);
    }
    workbench_report_work(bench);
    return all_ok;
}

static bool open_bench(workbench_t *bench, size_t budget, GError **error)
{
    const int64_t references = 2;
    int64_t programs = bench->programs->len;
    /* A search bounded only by time is stopped by the erase budget when it gets there. */
    int64_t runs = references + (budget != SIZE_MAX ? (int64_t)budget : DEFAULT_BUDGET);
    return workbench_open(bench, error) && workbench_open_confirmer(bench, error) &&
           workbench_reserve(bench, bench->backend, programs * runs, error) &&
           workbench_reserve(bench, bench->confirmer.backend,
                             programs * (references + TUNING_FINALISTS), error);
}

bool command_tune(char **arguments, GError **error)
{
    g_autofree char *methods = strategy_summaries();
    g_autofree char *notes = g_strconcat(
        "A PROGRAM is a bundled name, a .c file, a folder of sources, or a folder of programs.\n"
        "With none, all the bundled programs are tuned.\n\nMethods:\n",
        methods,
        "\nExamples:\n"
        "  beebs-tune --board stm32vldiscovery sha256 my.c\n"
        "  beebs-tune tune --board stm32vldiscovery --method ce --time 10m my-folder\n",
        NULL);
    g_autoptr(options_t) options =
        options_new("[PROGRAM...]", "Searches for GCC flags that beat -O3.", notes);
    g_auto(workbench_t) bench = {0};
    job_t job = {.bench = &bench};
    const char *method = "auto";
    bool warm_start = false;
    g_auto(searching_t) searching = {.space_name = "own"};
    options_text(options, "method", "NAME", &method, "How to search; see below (auto)");
    options_duration(options, "time", &job.seconds,
                     "Stop searching after 90s, 45m, 8h...; lifts the default budget");
    options_switch(options, "warm-start", &warm_start, "For auto: begin with the winners that are in the database");
    searching_add_options(&searching, options);
    workbench_add_options(&bench, options);
    if (!options_parse(options, arguments, error)) {
        return false;
    }
    int64_t start = g_get_monotonic_time();
    const strategy_t *strategy = strategy_find(method, error);
    if (strategy != NULL && warm_start && !strategy->uses_prior) {
        return fail(error, ERROR_USAGE, "--warm-start is for --method auto; %s runs as published", method);
    }
    if (strategy == NULL || !workbench_prepare(&bench, options_operands(options), error) ||
        !searching_prepare(&searching, &bench, (const strategy_t *[]){strategy, NULL}, &job.plan,
                           error)) {
        return false;
    }
    if (job.seconds > 0) {
        job.plan.budget = searching.budget != 0 ? searching.budget : SIZE_MAX;
        job.plan.deadline = start + (int64_t)(job.seconds * G_USEC_PER_SEC);
    }
    if (!open_bench(&bench, job.plan.budget, error)) {
        return false;
    }
    g_autoptr(winners_t) winners = warm_start ? winners_load(bench.store, bench.backend, job.plan.space, error) : NULL;
    job.plan.winners = winners;
    return (!warm_start || winners != NULL) && tune_and_report(&job, error);
}
