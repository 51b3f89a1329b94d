#include "cli/workbench.h"

#include <stdio.h>
#include <sys/resource.h>

#include "build/probe.h"

enum {
    MAX_JOBS = 1024,
    DEFAULT_LIMIT = 500000000
};

/* Under one wrap of the DWT's 32-bit counter. */
#define MAX_LIMIT UINT64_C(4000000000)

void workbench_clear(workbench_t *bench)
{
    g_clear_pointer(&bench->pipeline, pipeline_free);
    g_clear_pointer(&bench->store, store_close);
    g_clear_pointer(&bench->builder, builder_free);
    g_clear_pointer(&bench->backend, backend_free);
    g_clear_pointer(&bench->toolchain, toolchain_free);
    g_clear_pointer(&bench->programs, g_ptr_array_unref);
    g_clear_pointer(&bench->board, board_free);
}

void workbench_add_options(workbench_t *bench, options_t *options)
{
    bench->store_path = DEFAULT_STORE;
    bench->backend_options.on = "auto";
    bench->jobs = g_get_num_processors();
    bench->limit = DEFAULT_LIMIT;
    options_text(options, "board", "BOARD", &bench->board_name,
                 "A name from 'beebs-tune boards', or a .board file");
    options_text(options, "on", "BACKEND", &bench->backend_options.on,
                 "auto (the default), sim or qemu");
    options_text(options, "db", "FILE", &bench->store_path,
                 "Where results are kept (" DEFAULT_STORE ")");
    options_text(options, "toolchain", "PATH", &bench->toolchain_path,
                 "Another arm-none-eabi-gcc, or its folder");
    options_number(options, "jobs,j", 1, MAX_JOBS, &bench->jobs, "Builds at once (one a core)");
    options_number(options, "cycle-limit", 1, MAX_LIMIT, &bench->limit,
                   "Call a longer run a timeout (500000000)");
    options_switch(options, "ignore-own-check", &bench->leniency.ignore_own_check,
                   "Accept a program that fails its verify_benchmark");
    options_switch(options, "allow-suspect", &bench->leniency.allow_suspect,
                   "Accept builds with under a fifth of -O3's instructions");
    options_switch(options, "json", &bench->json, "Print one JSON object a program");
    options_switch(options, "verbose,v", &bench->verbose, "Print each command that is run");
}

bool workbench_prepare(workbench_t *bench, const char *const *programs, GError **error)
{
    process_set_verbose(bench->verbose);
    if (bench->board_name == NULL) {
        g_auto(GStrv) names = board_names();
        g_autofree char *list = g_strjoinv(", ", names);
        return fail(error, ERROR_USAGE, "give --board, one of: %s", list);
    }
    bench->board = board_open(bench->board_name, error);
    bench->programs = bench->board != NULL ? programs_find(programs, error) : NULL;
    bench->toolchain =
        bench->programs != NULL ? toolchain_open(bench->toolchain_path, error) : NULL;
    return bench->toolchain != NULL;
}

bool workbench_open(workbench_t *bench, GError **error)
{
    bench->backend = backend_open(bench->board, &bench->backend_options, error);
    if (bench->backend == NULL) {
        return false;
    }
    bench->builder = builder_new(bench->toolchain, &bench->board->build, error);
    bench->store =
        bench->builder != NULL ? store_open(bench->store_path, STORE_CREATE, error) : NULL;
    if (bench->store == NULL) {
        return false;
    }
    bench->pipeline = pipeline_new(bench->builder, bench->store, bench->jobs, error);
    bench->evaluator =
        (evaluator_t){bench->pipeline, bench->backend, (int64_t)bench->limit, bench->leniency};
    return bench->pipeline != NULL;
}

space_t *workbench_space(const workbench_t *bench, GError **error)
{
    return probe_space(bench->toolchain, (const char *const *)bench->board->build.cflags, error);
}

void workbench_report_work(const workbench_t *bench)
{
    if (!bench->verbose) {
        return;
    }
    const work_t *work = &bench->pipeline->work;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    fprintf(stderr,
            "Work: %" G_GINT64_FORMAT " compiles (%.2f s of CPU), %" G_GINT64_FORMAT
            " links (%.2f s), %" G_GINT64_FORMAT " runs (%.2f s in this process), %ld MB at most\n",
            (int64_t)work->compiles, (double)work->compile_microseconds / G_USEC_PER_SEC,
            (int64_t)work->links, (double)work->link_microseconds / G_USEC_PER_SEC,
            (int64_t)work->runs, (double)work->run_microseconds / G_USEC_PER_SEC,
            usage.ru_maxrss / 1024);
}
