/* The best configurations in a store, from which `--warm-start` begins. */
#ifndef MEASURE_WINNERS_H
#define MEASURE_WINNERS_H

#include "base/metric.h"
#include "flags/config.h"
#include "store/results.h"
#include "target/backend.h"

typedef struct winners winners_t;

/* One for each series of this board and backend: its row with the least of `metric` that beats its
 * -O3, or a project's own flags, and uses only flags of the space. Later changes to the store do
 * not reach them. */
winners_t *winners_load(store_t *store, const backend_t *backend, const space_t *space,
                        metric_t metric, GError **error);
void winners_free(winners_t *winners);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(winners_t, winners_free)

size_t winners_count(const winners_t *winners);

/* Of config_t, a few: this very series', then those of the same program, then those that gained
 * most on others. `file` is one of a project's, or "". */
GArray *winners_for(const winners_t *winners, const series_t *series, const char *file);

#endif
