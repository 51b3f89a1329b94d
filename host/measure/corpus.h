/* A training set from a store's results. */
#ifndef MEASURE_CORPUS_H
#define MEASURE_CORPUS_H

#include "flags/space.h"
#include "learn/training.h"
#include "measure/subject.h"

typedef struct {
    store_t *store;
    const char *board;
    const char *backend; /* NULL for whichever has the most results */
    /* To find features. With no evaluator, only those that were imported are used. */
    const evaluator_t *evaluator;
    const GPtrArray *programs; /* of program_t; the first of a name counts */
    /* To recognise covering arrays. With no space, none is. */
    const space_t *space;
    uint32_t seed;
} corpus_request_t;

/* Results of one board, backend, timing model and compiler; they are never mixed. */
typedef struct {
    training_t *training;
    char *backend;
    char *compiler;
    GPtrArray *notes; /* sentences about what was left out */
} corpus_t;

/* Fails if no program has both a result at -O3 and features. */
corpus_t *corpus_load(const corpus_request_t *request, GError **error);
void corpus_free(corpus_t *corpus);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(corpus_t, corpus_free)

#endif
