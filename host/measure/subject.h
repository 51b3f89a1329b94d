/* One program being measured: the only road from flags to numbers. Every measurement is checked
 * against the program's reference builds, and kept in the store. */
#ifndef MEASURE_SUBJECT_H
#define MEASURE_SUBJECT_H

#include "measure/judge.h"
#include "store/results.h"

/* Where and how programs are measured. It borrows what it points to. */
typedef struct {
    pipeline_t *pipeline;
    backend_t *backend;
    int64_t limit; /* on one run, in the backend's unit */
    leniency_t leniency;
} evaluator_t;

typedef struct subject subject_t;

/* Borrows both arguments. Builds nothing yet. */
subject_t *subject_open(const evaluator_t *evaluator, const program_t *program, GError **error);
void subject_free(subject_t *subject);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(subject_t, subject_free)

/* Measures -O3. If that works, it also lowers the limit for later runs to ten times what the
 * slowest standard level needs, so that a miscompiled loop costs little. Call it before
 * measuring from several threads. */
bool subject_baseline(subject_t *subject, measurement_t *baseline, GError **error);

/* A build that fails is a measurement. Any thread may call. */
bool subject_measure(subject_t *subject, const char *const *flags, measurement_t *measurement,
                     GError **error);

/* The same, but it leaves no row among the store's results. */
bool subject_try(subject_t *subject, const char *const *flags, measurement_t *measurement,
                 GError **error);

/* Measures each of `count` lists of flags, on all cores. After a failure, `done` (which may be
 * NULL) says which were measured. */
bool subject_measure_all(subject_t *subject, const GStrv *flags, size_t count,
                         measurement_t *measurements, bool *done, GError **error);

/* Builds without running, into a zeroed product. Any thread may call. */
bool subject_build(subject_t *subject, const char *const *flags, product_t *product,
                   GError **error);

/* Has `measured` called, from any thread, after each measurement. NULL stops it. */
void subject_watch(subject_t *subject, void (*measured)(void *context), void *context);

const evaluator_t *subject_evaluator(const subject_t *subject);
const program_t *subject_program(const subject_t *subject);
series_t subject_series(const subject_t *subject);

/* Those really made so far, as against found in the store. */
int64_t subject_compiles(const subject_t *subject);

/* As judge_folded. Known once a measurement has run to its end. */
bool subject_folded(const subject_t *subject);

#endif
