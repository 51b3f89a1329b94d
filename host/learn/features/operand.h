/* What an operand of GIMPLE is, from how it is printed. */
#ifndef LEARN_FEATURES_OPERAND_H
#define LEARN_FEATURES_OPERAND_H

#include "learn/features/gimple.h"

/* `code` is GCC's name, such as "integer_type"; NULL if it is not known. */
typedef struct {
    const char *code;
    uint32_t bits; /* of an integer */
} value_type_t;

/* GCC's name for it: "ssa_name", "integer_cst", "array_ref", "addr_expr" and so on. */
const char *operand_code(const char *text);

/* Known for locals, addresses and real constants. Dumps do not expand typedefs, so one that is not
 * the C library's counts as a 32-bit integer. */
value_type_t operand_type(const gimple_function_t *function, const char *text);

bool type_is(value_type_t type, const char *code);

/* The variables and SSA names in it, in order, without types or members. */
GStrv operand_names(const char *text);

/* The variable that a name is a version of: "i" for "i_35". The caller frees it. */
char *operand_variable(const gimple_function_t *function, const char *name);

/* False for a static or extern variable, or a function. */
bool operand_is_local(const gimple_function_t *function, const char *name);

#endif
