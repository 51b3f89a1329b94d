/* Builds and runs, each done at most once: the store is asked first, and a thread waits for
 * another that is already at the same work. Nothing is judged here. Any thread may call. */
#ifndef MEASURE_PIPELINE_H
#define MEASURE_PIPELINE_H

#include <stdatomic.h>

#include "build/fingerprint.h"
#include "store/store.h"
#include "target/backend.h"

/* Work really done, as against found in the store. Times are CPU time. */
typedef struct {
    atomic_int_least64_t compiles;      /* of a whole program */
    atomic_int_least64_t file_compiles; /* of one file of a project */
    atomic_int_least64_t links;
    atomic_int_least64_t runs;
    atomic_int_least64_t compile_microseconds;
    atomic_int_least64_t link_microseconds;
    atomic_int_least64_t run_microseconds; /* in this process, so the simulator's */
} work_t;

typedef struct {
    const builder_t *builder;
    store_t *store;
    size_t jobs;
    work_t work;

    GMutex lock;
    GCond changed;
    size_t busy;
    GHashTable *claimed;
} pipeline_t;

/* Borrows its arguments, and gives the builder its harness. At most `jobs` builds and runs go on
 * at once, however many threads ask. */
pipeline_t *pipeline_new(const builder_t *builder, store_t *store, size_t jobs, GError **error);
void pipeline_free(pipeline_t *pipeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(pipeline_t, pipeline_free)

/* A build, and then its run. Zero it first. */
typedef struct {
    outcome_t outcome; /* of building */
    bool compiled;     /* now, as against found in the store */
    digest_t key;      /* of the image */
    image_t *image;    /* NULL unless it built */
    /* CPU time, whenever it was spent. */
    int64_t compile_microseconds;
    int64_t link_microseconds;
    run_t run;
} product_t;

void product_clear(product_t *product);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(product_t, product_clear)

bool pipeline_build(pipeline_t *pipeline, const program_t *program,
                    const fingerprint_t *fingerprint, const char *const *flags, product_t *product,
                    GError **error);

/* The last step of building a project, whose `build` has its objects and code. */
bool pipeline_link(pipeline_t *pipeline, const program_t *program, const fingerprint_t *fingerprint,
                   build_t *build, product_t *product, GError **error);

/* Compiles afresh, for the CPU time alone. */
bool pipeline_time_compile(pipeline_t *pipeline, const program_t *program, const char *const *flags,
                           int64_t *microseconds, GError **error);

/* Runs a product that has an image. The run is the same whether or not the store had it. */
bool pipeline_run(pipeline_t *pipeline, backend_t *backend, int64_t limit, product_t *product,
                  GError **error);

#endif
