/* What every command that measures has in common: its options, and all that they open. */
#ifndef CLI_WORKBENCH_H
#define CLI_WORKBENCH_H

#include "cli/options.h"
#include "flags/space.h"
#include "learn/model.h"
#include "measure/subject.h"

#define DEFAULT_BOARD "stm32vldiscovery" /* for commands that need only a compiler's view */
#define DEFAULT_STORE "beebs-tune.db"

/* Zero it first. */
typedef struct {
    /* From the command line. */
    const char *board_name;
    const char *toolchain_path;
    const char *store_path;
    backend_options_t backend_options;
    uint64_t jobs;
    uint64_t limit;
    leniency_t leniency;
    bool json;
    bool verbose;

    /* Set by workbench_prepare. */
    board_t *board;
    GPtrArray *programs; /* of program_t */
    toolchain_t *toolchain;

    /* Set by workbench_open. */
    backend_t *backend;
    builder_t *builder;
    store_t *store;
    pipeline_t *pipeline;
    evaluator_t evaluator;

    /* Set by workbench_open_confirmer. Its backend is NULL if there is no board to use. */
    evaluator_t confirmer;
} workbench_t;

void workbench_clear(workbench_t *bench);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(workbench_t, workbench_clear)

/* Sets the defaults, and adds the options that change them. */
void workbench_add_options(workbench_t *bench, options_t *options);

/* Finds what the command line names, and creates nothing. */
bool workbench_prepare(workbench_t *bench, const char *const *programs, GError **error);

/* NULL unless the one program is a project. */
const project_t *workbench_project(const workbench_t *bench);

/* Fails with ERROR_USAGE for a flag that the compiler does not know, or a file that is not tuned.
 */
bool workbench_check_flags(const workbench_t *bench, const char *const *flags, GError **error);

/* Opens the backend and the store. Call it once the rest of the command line is known good. */
bool workbench_open(workbench_t *bench, GError **error);

/* For `--on auto`: opens any attached boards, beside the simulator. One that cannot be used is an
 * error only if the command line names it. */
bool workbench_open_confirmer(workbench_t *bench, GError **error);

/* Fails if `runs` images, shared among the programs, would wear a board past its erase budget.
 * `backend` may be NULL. */
bool workbench_reserve(const workbench_t *bench, backend_t *backend, int64_t runs, GError **error);

/* The flag space of this board, compiler and project, with space_load's `extras`. The caller frees
 * it. */
space_t *workbench_space(const workbench_t *bench, unsigned extras, GError **error);

/* The model at `path`, or the shipped one if that is NULL. Warns on standard error if it was
 * trained with another compiler or board. */
model_t *workbench_model(const workbench_t *bench, const char *path, GError **error);

/* With -v, says on standard error what work was done and where its CPU time went. */
void workbench_report_work(const workbench_t *bench);

#endif
