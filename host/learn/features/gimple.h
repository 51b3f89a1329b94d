/* Reads GCC's dump of GIMPLE in its raw form, with blocks and details. */
#ifndef LEARN_FEATURES_GIMPLE_H
#define LEARN_FEATURES_GIMPLE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* After the early clean-ups and the guess of branch probabilities, before loops are changed. */
#define GIMPLE_DUMP_OPTION "-fdump-tree-profile_estimate-raw-blocks-details=stdout"

#define GIMPLE_EXIT UINT32_MAX

typedef struct {
    char *code;     /* "gimple_assign", "gimple_phi" */
    GStrv operands; /* as printed between the angle brackets, "NULL" too */
} gimple_statement_t;

typedef struct {
    uint32_t to; /* a block's number, or GIMPLE_EXIT */
    uint32_t per_mille;
    GStrv flags; /* "TRUE_VALUE" */
} gimple_edge_t;

typedef struct {
    uint32_t number;
    uint32_t loop_depth;
    GArray *statements;
    GArray *successors;
    bool ends_in_goto; /* an unconditional one */
} gimple_block_t;

typedef struct {
    char *name;
    GHashTable *types; /* a parameter's or local's name to its declaration without the name */
    GArray *blocks;    /* the entry's successor first */
} gimple_function_t;

/* Adds each function of a dump to `functions`. Lines that it does not know are passed over. */
void gimple_read(const char *dump, GPtrArray *functions);

/* An empty array of gimple_function_t, which owns them. */
GPtrArray *gimple_functions_new(void);

#endif
