/* Prints one line for each of several jobs, in their order, each as soon as it can be. */
#ifndef REPORT_LINES_H
#define REPORT_LINES_H

#include "report/progress.h"

typedef struct lines lines_t;

/* Borrows `progress`. */
lines_t *lines_new(progress_t *progress, size_t count);

/* Also prints those that were still waiting for an earlier one. */
void lines_free(lines_t *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lines_t, lines_free)

/* Takes `line`. Any thread may call. */
void lines_put(lines_t *lines, size_t index, char *line);

#endif
