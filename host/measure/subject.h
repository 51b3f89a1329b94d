/* One program being measured: the only road from flags to numbers. Every measurement is checked
 * against the program's reference builds, and kept in the store. */
#ifndef MEASURE_SUBJECT_H
#define MEASURE_SUBJECT_H

#include "measure/focus.h"
#include "measure/judge.h"
#include "measure/profile.h"
#include "store/results.h"

/* Where and how programs are measured. It borrows what it points to. */
typedef struct {
    pipeline_t *pipeline;
    backend_t *backend;
    int64_t limit; /* on one run, in the backend's unit */
    leniency_t leniency;
} evaluator_t;

typedef struct subject subject_t;

/* Borrows both arguments. Only a project is built yet, to find its hot files. */
subject_t *subject_open(const evaluator_t *evaluator, const program_t *program, GError **error);
void subject_free(subject_t *subject);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(subject_t, subject_free)

/* Measures `flags`, or -O3 if that is NULL. If that works, it also lowers the limit for later runs
 * to ten times what the slowest standard level needs, so that a miscompiled loop costs little.
 * Call it before measuring from several threads. */
bool subject_baseline(subject_t *subject, const char *const *flags, measurement_t *baseline,
                      GError **error);

/* A build that fails is a measurement. Any thread may call. */
bool subject_measure(subject_t *subject, const char *const *flags, measurement_t *measurement,
                     GError **error);

/* The same, but it leaves no row among the store's results. */
bool subject_try(subject_t *subject, const char *const *flags, measurement_t *measurement,
                 GError **error);

/* Compiles `times` over, whatever the store has, and lowers `timed_microseconds` to the least CPU
 * time taken: other load only ever adds to it. Any thread may call. */
bool subject_time_compiles(subject_t *subject, const char *const *flags, int times,
                           measurement_t *measurement, GError **error);

/* Builds without running, into a zeroed product. Any thread may call. */
bool subject_build(subject_t *subject, const char *const *flags, product_t *product,
                   GError **error);

/* On the simulator, which the board must have. It stays zeroed if the flags do not build. */
bool subject_profile(subject_t *subject, const char *const *flags, profile_t *profile,
                     GError **error);

/* NULL unless it is a project. */
const focus_t *subject_focus(const subject_t *subject);

/* Of a project, with flags that build. As shares_take. */
share_t *subject_shares(subject_t *subject, const char *const *flags, GError **error);

const evaluator_t *subject_evaluator(const subject_t *subject);
const program_t *subject_program(const subject_t *subject);
series_t subject_series(const subject_t *subject);

/* Those really made so far, as against found in the store. */
int64_t subject_compiles(const subject_t *subject);

/* As judge_folded. Known once a measurement has run to its end. */
bool subject_folded(const subject_t *subject);

#endif
