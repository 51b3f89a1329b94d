/* Reads our own CSV, and the layout in which Blackmore et al. (2015) published their data. */
#ifndef STORE_IMPORT_H
#define STORE_IMPORT_H

#include "store/store.h"

/* Each path is a CSV file, "-", or a folder in that layout. All is stored or, on failure, nothing.
 * *rows counts the rows of results that were read. */
bool store_import(store_t *store, const char *const *paths, int64_t *rows, GError **error);

#endif
