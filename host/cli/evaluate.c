/* `evaluate`: measures the predictors on programs that they were not trained on. */
#include "base/parallel.h"
#include "cli/commands.h"
#include "cli/schooling.h"
#include "report/evaluation.h"
#include "report/json.h"
#include "report/lines.h"

typedef struct {
    const workbench_t *bench;
    evaluation_plan_t plan;
    GPtrArray *programs;
    progress_t *progress;
    lines_t *lines;
    evaluation_t *evaluations;
} job_t;

static bool evaluate_program(void *context, size_t index, GError **error)
{
    const job_t *job = context;
    const program_t *program = job->programs->pdata[index];
    if (!evaluation_take(&job->plan, program, &job->evaluations[index], error)) {
        return false;
    }
    progress_advance(job->progress, 1);
    if (job->bench->json) {
        lines_put(job->lines, index,
                  report_json_line(report_json_evaluation(program->name, job->bench->backend,
                                                          &job->evaluations[index])));
    }
    return true;
}

static bool evaluate_all(job_t *job, GError **error)
{
    g_autoptr(progress_t) progress = job->progress =
        progress_new("programs", job->programs->len, 0);
    g_autoptr(lines_t) lines = job->lines = lines_new(progress, job->programs->len);
    return parallel_for(job->programs->len, job->bench->jobs, evaluate_program, job, error);
}

/* With no PROGRAM named, those bundled ones that are in the training set. */
static bool evaluate_and_report(job_t *job, bool named, GError **error)
{
    const workbench_t *bench = job->bench;
    g_autoptr(GPtrArray) programs = job->programs = g_ptr_array_new();
    for (guint i = 0; i < bench->programs->len; i++) {
        program_t *program = bench->programs->pdata[i];
        if (named || job->plan.training == NULL ||
            training_find(job->plan.training, program->name) != NULL) {
            g_ptr_array_add(programs, program);
        }
    }
    g_autofree evaluation_t *evaluations = job->evaluations =
        g_new0(evaluation_t, programs->len + 1);
    if (!workbench_reserve(bench, bench->backend, (int64_t)programs->len * EVALUATION_MAX_ROWS,
                           error)) {
        return false;
    }
    bool finished = evaluate_all(job, error);
    if (!bench->json) {
        report_evaluations(bench->backend, programs, evaluations);
    }
    bool all_ok = true;
    bool any = false;
    for (guint i = 0; i < programs->len; i++) {
        all_ok = all_ok && !evaluations[i].failed;
        any = any || evaluations[i].count > 0;
    }
    return finished &&
           (any || fail(error, ERROR_FAILED,
                        "no method could be tried on a program that it was not trained on")) &&
           all_ok;
}

bool command_evaluate(char **arguments, GError **error)
{
    g_autoptr(options_t) options = options_new(
        "[PROGRAM...]", "Builds and measures each method's predictions, against -O3.",
        "Each program is left out in turn, and the methods are trained on the rest of the "
        "database.\n"
        "With --model, that model is tried instead, on programs that it was not trained on.\n\n"
        "Examples:\n"
        "  beebs-tune evaluate --board stm32vldiscovery --db night.db\n"
        "  beebs-tune evaluate --board stm32vldiscovery --model default my-programs\n");
    g_auto(workbench_t) bench = {.board_name = DEFAULT_BOARD};
    g_auto(schooling_t) schooling = {0};
    job_t job = {.bench = &bench, .plan.evaluator = &bench.evaluator};
    const char *path = NULL;
    options_text(options, "model", "FILE", &path, "Try this model; 'default' is the shipped one");
    options_switch(options, "disable-only", &job.plan.disable_only, "Only turn flags off from -O3");
    schooling_add_options(&schooling, options);
    workbench_add_options(&bench, options);
    if (!options_parse(options, arguments, error) || !schooling_prepare(&schooling, error) ||
        !workbench_prepare(&bench, options_operands(options), error)) {
        return false;
    }
    g_autoptr(space_t) space =
        workbench_open(&bench, error) ? workbench_space(&bench, 0, error) : NULL;
    if (space == NULL) {
        return false;
    }
    g_autoptr(model_t) model =
        path != NULL ? workbench_model(&bench, g_str_equal(path, "default") ? NULL : path, error)
                     : NULL;
    g_autoptr(corpus_t) corpus =
        path == NULL ? schooling_corpus(&schooling, &bench, space, NULL, error) : NULL;
    job.plan.space = space;
    job.plan.model = model;
    job.plan.training = corpus != NULL ? corpus->training : NULL;
    job.plan.methods = schooling.methods;
    return (model != NULL || corpus != NULL) &&
           evaluate_and_report(&job, options_operands(options)[0] != NULL, error);
}
