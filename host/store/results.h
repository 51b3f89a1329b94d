/* The part of the store that people read: one judged row for each program and configuration. */
#ifndef STORE_RESULTS_H
#define STORE_RESULTS_H

#include "store/store.h"

/* Results are comparable only within one series. */
typedef struct {
    const char *program;
    const char *board;
    const char *backend;
    const char *timing_model;
    const char *compiler;
    const char *source; /* the key of the program's content, its options and the harness */
} series_t;

typedef struct {
    series_t series;
    const char *flags; /* as text_join_words gives them */
    measurement_t measurement;
    double seconds; /* only of imported rows that have no counts; else 0 */
} result_t;

/* Replaces any row for the same series and flags. */
bool store_put_result(store_t *store, const result_t *result, GError **error);

/* Sets *has and, if there is such a row, *time: its cycles, instructions or seconds, whichever it
 * has first, or 0. `time` may be NULL. */
bool store_has_result(store_t *store, const series_t *series, const char *flags, bool *has,
                      double *time, GError **error);

bool store_count_results(store_t *store, int64_t *count, GError **error);

/* Visits every row, by series and then by flags' key, so in an order that does not depend on how
 * the store was filled. A row lasts for its visit. Memory does not grow with the store. */
bool store_each_result(store_t *store,
                       bool (*visit)(void *context, const result_t *result, GError **error),
                       void *context, GError **error);

/* Features that came with imported results, as JSON. The caller frees *json, which is NULL if
 * there are none. */
bool store_put_features(store_t *store, const series_t *series, const char *json, GError **error);
bool store_find_features(store_t *store, const series_t *series, char **json, GError **error);

#endif
