/* `features`: describes programs as the predictors see them. */
#include "report/features.h"

#include <stdio.h>

#include "base/interrupt.h"
#include "base/parallel.h"
#include "cli/commands.h"
#include "cli/workbench.h"
#include "measure/extract.h"

typedef struct {
    const workbench_t *bench;
    GPtrArray *features;
} job_t;

static bool describe(void *context, size_t index, GError **error)
{
    const job_t *job = context;
    g_autoptr(GError) cause = NULL;
    job->features->pdata[index] =
        extract_features(&job->bench->evaluator, job->bench->programs->pdata[index], &cause);
    if (cause != NULL && !interrupt_requested()) {
        fprintf(stderr, "beebs-tune: %s\n", cause->message);
    }
    return interrupt_check(error);
}

bool command_features(char **arguments, GError **error)
{
    g_autoptr(options_t) options =
        options_new("[PROGRAM...]", "Describes programs as the predictors see them.",
                    "Examples:\n  beebs-tune features my.c\n  beebs-tune features --distances\n");
    g_auto(workbench_t) bench = {.board_name = DEFAULT_BOARD};
    bool distances = false;
    bool prolog = false;
    options_switch(options, "distances", &distances, "Give the distances between the programs");
    options_switch(options, "prolog", &prolog,
                   "Give Prolog facts, to load with what 'rules' prints");
    workbench_add_options(&bench, options);
    if (!options_parse(options, arguments, error)) {
        return false;
    }
    if (prolog && (distances || bench.json)) {
        return fail(error, ERROR_USAGE, "--prolog goes with neither --distances nor --json");
    }
    if (!workbench_prepare(&bench, options_operands(options), error) ||
        !workbench_open(&bench, error)) {
        return false;
    }
    g_autoptr(GPtrArray) features = g_ptr_array_new_with_free_func((GDestroyNotify)features_free);
    g_ptr_array_set_size(features, (gint)bench.programs->len);
    if (!parallel_for(features->len, bench.jobs, describe, &(job_t){&bench, features}, error)) {
        return false;
    }
    if (prolog) {
        report_facts(bench.programs, features);
    } else {
        (distances ? report_distances : report_features)(bench.programs, features, bench.json);
    }
    return !g_ptr_array_find(features, NULL, NULL);
}
