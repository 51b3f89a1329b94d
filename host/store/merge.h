/* Joins stores. */
#ifndef STORE_MERGE_H
#define STORE_MERGE_H

#include "store/store.h"

/* Copies into `out` all that the stores at `paths` hold: all of it or, on failure, none. Doing so
 * again changes nothing. Unless `allow_mixed`, it refuses to leave `out` with more compilers, or
 * more timing models of one board and backend, than one or than it had. *added counts new results.
 */
bool store_merge(store_t *out, const char *const *paths, bool allow_mixed, int64_t *added,
                 GError **error);

#endif
