/* Tables for the terminal, with each column as wide as it needs. */
#ifndef REPORT_TABLE_H
#define REPORT_TABLE_H

#include <glib.h>
#include <stdint.h>

typedef struct table table_t;

/* Each letter of `alignments` is a column: 'l' or 'r'. A heading for each follows. */
table_t *table_new(const char *alignments, ...);
void table_free(table_t *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(table_t, table_free)

/* Fills the next cell; rows wrap by themselves. Control characters become spaces. */
void table_cell(table_t *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* With thousands marked, or "-" for NO_VALUE. */
void table_count(table_t *table, int64_t count);

/* On standard output. */
void table_print(const table_t *table);

#endif
