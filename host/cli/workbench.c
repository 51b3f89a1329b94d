#include "cli/workbench.h"

#include <stdio.h>
#include <sys/resource.h>

#include "build/probe.h"
#include "build/scope.h"
#include "hardware/probe.h"

enum {
    MAX_JOBS = 1024,
    DEFAULT_LIMIT = 500000000,
    DEFAULT_RECONNECT_SECONDS = 120,
    /* Tuned images are often larger than that of -O3, by which wear is foreseen. */
    GROWTH_FACTOR = 2,
};

/* Under one wrap of the DWT's 32-bit counter. */
#define MAX_LIMIT UINT64_C(4000000000)

void workbench_clear(workbench_t *bench)
{
    g_clear_pointer(&bench->pipeline, pipeline_free);
    g_clear_pointer(&bench->store, store_close);
    g_clear_pointer(&bench->builder, builder_free);
    g_clear_pointer(&bench->backend, backend_free);
    g_clear_pointer(&bench->confirmer.backend, backend_free);
    g_clear_pointer(&bench->toolchain, toolchain_free);
    g_clear_pointer(&bench->programs, g_ptr_array_unref);
    g_clear_pointer(&bench->board, board_free);
}

void workbench_add_options(workbench_t *bench, options_t *options)
{
    bench->store_path = DEFAULT_STORE;
    bench->backend_options.on = "auto";
    bench->backend_options.reconnect_seconds = DEFAULT_RECONNECT_SECONDS;
    bench->jobs = g_get_num_processors();
    bench->limit = DEFAULT_LIMIT;
    options_text(options, "board", "BOARD", &bench->board_name,
                 "A name from 'beebs-tune boards', or a .board file");
    options_text(options, "on", "BACKEND", &bench->backend_options.on,
                 "auto (the default), sim, qemu or hardware");
    options_texts(options, "probe", "PORT", &bench->backend_options.probes,
                  "Use the ST-LINK with this USB port or serial; may be repeated (all)");
    options_texts(options, "uart", "DEVICE", &bench->backend_options.uarts,
                  "Read results from this serial port, not by semihosting; once a probe");
    options_number(options, "erase-budget", 2, UINT32_MAX, &bench->backend_options.erase_budget,
                   "Erases that a flash page may have had in all (the board's endurance)");
    options_duration(options, "reconnect-time", &bench->backend_options.reconnect_seconds,
                     "How long to wait for a probe that has gone (2m)");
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
    bench->programs = programs_find(programs, error);
    if (bench->programs == NULL) {
        return false;
    }
    if (bench->board_name == NULL && workbench_project(bench) != NULL) {
        bench->board_name = workbench_project(bench)->board;
    }
    if (bench->board_name == NULL) {
        g_auto(GStrv) names = board_names();
        g_autofree char *list = g_strjoinv(", ", names);
        return fail(error, ERROR_USAGE, "give --board, one of: %s", list);
    }
    bench->board = board_open(bench->board_name, error);
    bench->toolchain = bench->board != NULL ? toolchain_open(bench->toolchain_path, error) : NULL;
    return bench->toolchain != NULL;
}

const project_t *workbench_project(const workbench_t *bench)
{
    return bench->programs->len > 0 ? ((const program_t *)bench->programs->pdata[0])->project
                                    : NULL;
}

bool workbench_check_flags(const workbench_t *bench, const char *const *flags, GError **error)
{
    const project_t *project = workbench_project(bench);
    for (const char *const *flag = flags; project == NULL && *flag != NULL; flag++) {
        if (scope_file(*flag) != NULL) {
            return fail(error, ERROR_USAGE, "%s is for the files of a project", *flag);
        }
    }
    return (project == NULL || project_check_scopes(project, flags, error)) &&
           toolchain_check_spelling(bench->toolchain, flags, error);
}

bool workbench_open(workbench_t *bench, GError **error)
{
    bench->backend = backend_open(bench->board, &bench->backend_options, error);
    if (bench->backend == NULL) {
        return false;
    }
    bench->jobs = MAX(bench->jobs, bench->backend->devices);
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

bool workbench_open_confirmer(workbench_t *bench, GError **error)
{
    const backend_options_t *options = &bench->backend_options;
    if (!g_str_equal(options->on, "auto") || !g_str_equal(bench->backend->name, "sim") ||
        !bench->board->has_hardware) {
        return true;
    }
    bool is_asked_for = options->probes != NULL || options->uarts != NULL;
    g_autoptr(GArray) probes = probes_list();
    g_autoptr(GError) cause = NULL;
    if (probes->len == 0 && !is_asked_for) {
        return true;
    }
    bench->confirmer = bench->evaluator;
    bench->confirmer.backend =
        backend_hardware_open(bench->board, options, is_asked_for ? error : &cause);
    if (cause != NULL) {
        fprintf(stderr, "Not confirming on a board: %s\n", cause->message);
    }
    return bench->confirmer.backend != NULL || !is_asked_for;
}

bool workbench_reserve(const workbench_t *bench, backend_t *backend, int64_t runs, GError **error)
{
    if (backend == NULL || backend->reserve == NULL) {
        return true;
    }
    int64_t pages = 0;
    for (guint i = 0; i < bench->programs->len; i++) {
        g_autoptr(subject_t) subject =
            subject_open(&bench->evaluator, bench->programs->pdata[i], error);
        g_auto(product_t) product = {0};
        if (subject == NULL ||
            !subject_build(subject, (const char *[]){"-O3", NULL}, &product, error)) {
            return false;
        }
        if (product.image != NULL) {
            measurement_t sizes;
            builder_image_sizes(bench->builder, product.image, &sizes);
            int64_t bytes = sizes.flash_bytes + (GROWTH_FACTOR - 1) * sizes.own_bytes;
            pages += MIN(bytes, bench->board->build.flash.bytes - 1) /
                         bench->board->hardware.page_bytes +
                     1;
        }
    }
    return backend->reserve(backend, runs * pages / MAX(bench->programs->len, 1), error);
}

space_t *workbench_space(const workbench_t *bench, unsigned extras, GError **error)
{
    const project_t *project = workbench_project(bench);
    extras |= project != NULL && project->fast_maths ? SPACE_WITH_FAST_MATHS : 0;
    g_autoptr(space_t) space = probe_space(
        bench->toolchain, (const char *const *)bench->board->build.cflags, extras, error);
    return space != NULL &&
                   (project == NULL || project_fit_space(project, bench->toolchain, space, error))
               ? g_steal_pointer(&space)
               : NULL;
}

model_t *workbench_model(const workbench_t *bench, const char *path, GError **error)
{
    model_t *model = model_read(path, error);
    if (model != NULL && !g_str_equal(model->compiler, bench->toolchain->version)) {
        fprintf(stderr,
                "Warning: the model was trained with GCC %s, and this is %s. Flags that are not "
                "searched with this one are dropped.\n",
                model->compiler, bench->toolchain->version);
    }
    if (model != NULL && !g_str_equal(model->board, bench->board->name)) {
        fprintf(stderr, "Warning: the model was trained on %s, not %s.\n", model->board,
                bench->board->name);
    }
    return model;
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
    if (work->file_compiles > 0) {
        fprintf(stderr, "Files compiled: %" G_GINT64_FORMAT "\n", (int64_t)work->file_compiles);
    }
}
