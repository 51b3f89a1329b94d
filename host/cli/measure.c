/* `measure`: builds, checks and times programs with the user's flags. */
#include <stdio.h>

#include "base/parallel.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/workbench.h"
#include "report/json.h"
#include "report/lines.h"
#include "report/terminal.h"

typedef struct {
    const workbench_t *bench;
    const char *const *flags;
    bool wants_profile;
    progress_t *progress;
    lines_t *lines;
    /* By program. */
    measurement_t *measurements;
    profile_t *profiles;
    bool *done;
} job_t;

static bool measure_program(void *context, size_t index, GError **error)
{
    const job_t *job = context;
    const workbench_t *bench = job->bench;
    const program_t *program = bench->programs->pdata[index];
    measurement_t *measurement = &job->measurements[index];
    profile_t *profile = &job->profiles[index];
    g_autoptr(subject_t) subject = subject_open(&bench->evaluator, program, error);
    if (subject == NULL || !subject_measure(subject, job->flags, measurement, error) ||
        (job->wants_profile && !subject_profile(subject, job->flags, profile, error))) {
        return false;
    }
    job->done[index] = true;
    progress_advance(job->progress, 1);
    if (bench->json) {
        json_t *line =
            report_json_measurement(program->name, bench->backend, job->flags, measurement);
        if (profile->functions != NULL) {
            json_object_set_new(line, "profile", report_json_profile(profile));
            json_object_set_new(line, "library_share", json_real(profile_library_share(profile)));
        }
        lines_put(job->lines, index, report_json_line(line));
    }
    return true;
}

static bool measure_all(job_t *job, GError **error)
{
    guint count = job->bench->programs->len;
    g_autoptr(progress_t) progress = job->progress = progress_new("programs", count, 0);
    g_autoptr(lines_t) lines = job->lines = lines_new(progress, count);
    if (job->bench->json) {
        g_autofree char *counted = report_what_is_counted(job->bench->backend);
        progress_note(progress, "Counting %s.", counted);
    }
    return parallel_for(count, job->bench->jobs, measure_program, job, error);
}

static bool measure_and_report(const workbench_t *bench, const char *const *flags,
                               bool wants_profile, GError **error)
{
    guint count = bench->programs->len;
    g_autofree measurement_t *measurements = g_new0(measurement_t, count);
    g_autofree profile_t *profiles = g_new0(profile_t, count);
    g_autofree bool *done = g_new0(bool, count);
    job_t job = {bench, flags, wants_profile, NULL, NULL, measurements, profiles, done};
    bool all_ok = measure_all(&job, error);
    if (!bench->json) {
        report_measurements(bench->backend, flags, bench->programs, measurements, done);
    }
    for (guint i = 0; i < count; i++) {
        if (!bench->json && done[i] && profiles[i].cycles > 0) {
            report_profile(((const program_t *)bench->programs->pdata[i])->name, &profiles[i]);
        }
        profile_clear(&profiles[i]);
        status_t status = measurements[i].outcome.status;
        all_ok = all_ok && (status == STATUS_OK || status == STATUS_SUSPECT);
    }
    workbench_report_work(bench);
    return all_ok;
}

bool command_measure(char **arguments, GError **error)
{
    g_autoptr(options_t) options = options_new(
        "[PROGRAM...]", "Builds, checks and times programs with any flags.",
        "Examples:\n"
        "  beebs-tune measure --board stm32vldiscovery --flags=\"-O2 -funroll-loops\" my.c\n"
        "  beebs-tune measure --board stm32vldiscovery --profile sha256\n");
    g_auto(workbench_t) bench = {0};
    const char *line = NULL;
    bool wants_profile = false;
    options_text(options, "flags", "FLAGS", &line,
                 "GCC's flags, as one argument (-O3; a project's own)");
    options_switch(options, "profile", &wants_profile, "Give simulated cycles by function");
    workbench_add_options(&bench, options);
    if (!options_parse(options, arguments, error) ||
        !workbench_prepare(&bench, options_operands(options), error)) {
        return false;
    }
    const char *usual = workbench_project(&bench) != NULL ? "" : "-O3";
    g_auto(GStrv) words = text_split_words(line != NULL ? line : usual, error);
    const char *const *flags = (const char *const *)words;
    if (flags == NULL) {
        g_prefix_error(error, "--flags: ");
        return false;
    }
    if (!workbench_check_flags(&bench, flags, error)) {
        return false;
    }
    if (wants_profile && !bench.board->has_simulator) {
        return fail(error, ERROR_USAGE, "--profile needs the simulator, which has no timing for %s",
                    bench.board->name);
    }
    /* Each program is run with its flags, at -O3 and at -O0. */
    return workbench_open(&bench, error) &&
           workbench_reserve(&bench, bench.backend, 3 * (int64_t)bench.programs->len, error) &&
           measure_and_report(&bench, flags, wants_profile, error);
}
