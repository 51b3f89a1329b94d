/* What `train` and `evaluate` share: which methods, and the training set. */
#ifndef CLI_SCHOOLING_H
#define CLI_SCHOOLING_H

#include "cli/workbench.h"
#include "measure/corpus.h"

/* Zero it first. */
typedef struct {
    const char *const *method_names; /* NULL for all */
    uint64_t seed;
    const predictor_t **methods; /* set by schooling_prepare; ended by NULL */
} schooling_t;

void schooling_clear(schooling_t *schooling);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(schooling_t, schooling_clear)

void schooling_add_options(schooling_t *schooling, options_t *options);
bool schooling_prepare(schooling_t *schooling, GError **error);

/* From the open bench's store, with sources from its programs and the bundled ones. `backend` may
 * be NULL. Says on standard error what was left out. */
corpus_t *schooling_corpus(const schooling_t *schooling, const workbench_t *bench,
                           const space_t *space, const char *backend, GError **error);

#endif
