#include "learn/features/milepost.h"

#include <string.h>

#include "learn/features/groups.h"
#include "learn/features/operand.h"

/* Features go by Milepost's numbers, from 1; learn/features/names.c says what each is. */
typedef struct {
    double ft[MILEPOST_FEATURES + 1];
    double phis;
    double phi_arguments;
    facts_t *facts;
    uint32_t next[SORTS];
    const GPtrArray *functions;
    GHashTable *statics; /* those seen */

    /* Of the function in hand. */
    const gimple_function_t *function;
    GHashTable *expressions; /* text to number */
    GHashTable *locals;
} tally_t;

static void add_constant(const tally_t *tally, predicate_t predicate, uint32_t entity,
                         const char *constant)
{
    facts_add(tally->facts, predicate, entity, g_quark_from_string(constant));
}

static bool names_function(const tally_t *tally, const char *name)
{
    for (guint i = 0; i < tally->functions->len; i++) {
        if (g_str_equal(((const gimple_function_t *)tally->functions->pdata[i])->name, name)) {
            return !operand_is_local(tally->function, name);
        }
    }
    return false;
}

/* `context` is the type that its place in the statement implies. */
static value_type_t type_in(const tally_t *tally, const char *text, value_type_t context)
{
    value_type_t type = operand_type(tally->function, text);
    return type.code != NULL ? type : context;
}

/* One entity stands for all uses of an operand, which is what links statements. */
static uint32_t expression(tally_t *tally, const char *text, value_type_t context)
{
    void *known = NULL;
    if (g_hash_table_lookup_extended(tally->expressions, text, NULL, &known)) {
        return GPOINTER_TO_UINT(known);
    }
    uint32_t number = tally->next[SORT_EXPRESSION]++;
    g_hash_table_insert(tally->expressions, g_strdup(text), GUINT_TO_POINTER(number));
    value_type_t type = type_in(tally, text, context);
    add_constant(tally, FACT_EXPR_CODE, number, operand_code(text));
    if (type.code != NULL) {
        add_constant(tally, FACT_EXPR_TYPE, number, type.code);
    }
    if (type.bits != 0) {
        facts_add(tally->facts, FACT_EXPR_INT_SIZE, number, facts_number(type.bits));
    }
    g_auto(GStrv) names = operand_names(text);
    for (GStrv name = names; *name != NULL; name++) {
        if (!g_str_equal(*name, text)) {
            uint32_t part = expression(tally, *name, (value_type_t){0});
            facts_add(tally->facts, FACT_EXPR_OP, number, part);
        } else if (!operand_is_local(tally->function, text)) {
            facts_add(tally->facts, FACT_EXPR_STATIC, number, 0);
        }
    }
    return number;
}

static void count_variable(tally_t *tally, const char *name, value_type_t type)
{
    bool is_local = operand_is_local(tally->function, name);
    tally->ft[is_local ? 50 : 51]++;
    if (g_hash_table_add(is_local ? tally->locals : tally->statics,
                         operand_variable(tally->function, name))) {
        tally->ft[is_local ? 52 : 53]++;
        tally->ft[is_local ? 54 : 55] += type_is(type, "pointer_type");
    }
}

static void count_operand(tally_t *tally, const char *text, value_type_t context)
{
    double *ft = tally->ft;
    if (g_str_equal(operand_code(text), "integer_cst")) {
        ft[46] += g_str_equal(text, "0") || g_str_equal(text, "0B");
        ft[47] += context.bits == 32;
        ft[48] += g_str_equal(text, "1");
        ft[49] += context.bits == 64;
    }
    if (names_function(tally, text)) {
        ft[38]++;
        return;
    }
    ft[36] += text[0] != '&' && (text[0] == '*' || g_str_has_prefix(text, "(*") ||
                                 g_str_has_prefix(text, "MEM") || strstr(text, "->") != NULL);
    ft[37] += text[0] == '&';
    g_auto(GStrv) names = operand_names(text);
    for (GStrv name = names; *name != NULL; name++) {
        count_variable(
            tally, *name,
            type_in(tally, *name, g_str_equal(*name, text) ? context : (value_type_t){0}));
    }
}

static void use(tally_t *tally, predicate_t role, uint32_t user, const char *text,
                value_type_t context)
{
    if (!g_str_equal(text, "NULL")) {
        count_operand(tally, text, context);
        facts_add(tally->facts, role, user, expression(tally, text, context));
    }
}

static bool is_integer_constant(const char *text)
{
    return g_str_equal(operand_code(text), "integer_cst");
}

/* The subcode, the target, and three operands. */
static void describe_assignment(tally_t *tally, uint32_t number, GStrv operands)
{
    double *ft = tally->ft;
    const char *subcode = operands[0];
    bool is_binary = !g_str_equal(operands[3], "NULL") && g_str_equal(operands[4], "NULL");
    bool is_pointer_step = g_str_has_prefix(subcode, "pointer_");
    value_type_t type = type_in(tally, operands[1], operand_type(tally->function, operands[2]));
    value_type_t first = type_in(tally, operands[2], type);
    value_type_t second = is_pointer_step || g_str_has_suffix(subcode, "shift_expr")
                              ? (value_type_t){"integer_type", 32}
                              : first;
    ft[21]++;
    ft[22] += is_binary && (type_is(first, "integer_type") || type_is(first, "boolean_type"));
    ft[23] += is_binary && type_is(first, "real_type");
    ft[34] += g_str_equal(operands[3], "NULL") && g_str_has_suffix(subcode, "_expr") &&
              !g_str_equal(subcode, "addr_expr");
    ft[35] += is_pointer_step;
    ft[40] += g_str_equal(subcode, "integer_cst");
    ft[41] += is_binary && (is_integer_constant(operands[2]) || is_integer_constant(operands[3]));
    add_constant(tally, FACT_ASSIGN_SUBCODE, number, subcode);
    use(tally, FACT_STMT_LHS, number, operands[1], type);
    use(tally, FACT_STMT_OP, number, operands[2], first);
    use(tally, FACT_STMT_OP, number, operands[3], second);
    use(tally, FACT_STMT_OP, number, operands[4], type);
    for (int i = 1; i <= 2; i++) {
        const char *code = operand_code(operands[i]);
        bool is_static = g_str_equal(code, "var_decl") && !names_function(tally, operands[i]);
        if (is_static || g_str_has_suffix(code, "_ref")) {
            add_constant(tally, FACT_STMT_FLAG, number, i == 1 ? "store" : "load");
        }
    }
}

/* The callee, the target, and the arguments. */
static void describe_call(tally_t *tally, uint32_t number, GStrv operands)
{
    double *ft = tally->ft;
    bool is_indirect = operand_is_local(tally->function, operands[0]);
    value_type_t result = operand_type(tally->function, operands[1]);
    uint32_t count = g_strv_length(operands + 2);
    bool passes_pointer = false;
    for (GStrv argument = operands + 2; *argument != NULL; argument++) {
        passes_pointer |= type_is(operand_type(tally->function, *argument), "pointer_type");
        use(tally, FACT_STMT_OP, number, *argument,
            is_integer_constant(*argument) ? (value_type_t){"integer_type", 32}
                                           : (value_type_t){0});
    }
    ft[is_indirect ? 39 : 19]++;
    ft[42] += passes_pointer;
    ft[43] += count > 4;
    ft[44] += type_is(result, "pointer_type");
    ft[45] += type_is(result, "integer_type");
    use(tally, FACT_STMT_LHS, number, operands[1], result);
    if (is_indirect) {
        use(tally, FACT_STMT_OP, number, operands[0], result);
    }
    facts_add(tally->facts, FACT_CALL_NUM_ARGS, number, facts_number(count));
    add_constant(tally, FACT_CALL_FLAG, number, is_indirect ? "indirect" : "direct");
    if (g_str_equal(operands[0], tally->function->name)) {
        add_constant(tally, FACT_CALL_FLAG, number, "recursive");
    }
}

static void describe_statement(tally_t *tally, uint32_t block, const gimple_statement_t *statement)
{
    GStrv operands = statement->operands;
    guint count = g_strv_length(operands);
    uint32_t number = tally->next[SORT_STATEMENT]++;
    tally->ft[24]++;
    tally->ft[33] += g_str_equal(statement->code, "gimple_switch");
    facts_add(tally->facts, FACT_STMT_BB, number, block);
    add_constant(tally, FACT_STMT_CODE, number, statement->code);
    if (g_str_equal(statement->code, "gimple_assign") && count >= 5) {
        describe_assignment(tally, number, operands);
    } else if (g_str_equal(statement->code, "gimple_call") && count >= 2) {
        describe_call(tally, number, operands);
    } else if (g_str_equal(statement->code, "gimple_cond") && count >= 3) {
        value_type_t type = type_in(tally, operands[1], operand_type(tally->function, operands[2]));
        tally->ft[20]++;
        add_constant(tally, FACT_COND_CODE, number, operands[0]);
        use(tally, FACT_STMT_OP, number, operands[1], type);
        use(tally, FACT_STMT_OP, number, operands[2], type);
    } else if (count >= 1) { /* a switch's index, or what is returned */
        use(tally, FACT_STMT_OP, number, operands[0], (value_type_t){0});
    }
}

/* Returns how many arguments it has. Each ends in its block's number, in brackets. */
static uint32_t describe_phi(tally_t *tally, uint32_t block, GStrv operands)
{
    uint32_t number = tally->next[SORT_PHI]++;
    uint32_t count = g_strv_length(operands + 1);
    value_type_t type = operand_type(tally->function, operands[0]);
    facts_add(tally->facts, FACT_PHI_BB, number, block);
    facts_add(tally->facts, FACT_PHI_LEN, number, facts_number(count));
    facts_add(tally->facts, FACT_PHI_RESULT, number, expression(tally, operands[0], type));
    for (GStrv argument = operands + 1; *argument != NULL; argument++) {
        const char *end = strrchr(*argument, '(');
        g_autofree char *text = g_strndup(*argument, end != NULL ? (size_t)(end - *argument) : 0);
        facts_add(tally->facts, FACT_PHI_ARG, number, expression(tally, text, type));
    }
    return count;
}

static void describe_block(tally_t *tally, uint32_t number, const gimple_block_t *block, guint in)
{
    double *ft = tally->ft;
    guint out = block->successors->len;
    uint32_t statements = 0;
    uint32_t phis = 0;
    uint32_t arguments = 0;
    for (guint i = 0; i < block->statements->len; i++) {
        const gimple_statement_t *statement =
            &g_array_index(block->statements, gimple_statement_t, i);
        if (!g_str_equal(statement->code, "gimple_phi")) {
            describe_statement(tally, number, statement);
            statements++;
        } else if (statement->operands[0] != NULL && statement->operands[0][0] != '.') {
            arguments += describe_phi(tally, number, statement->operands); /* not one of memory */
            phis++;
        }
    }
    facts_add(tally->facts, FACT_BB_LOOP_DEPTH, number, facts_number(block->loop_depth));
    ft[1]++;
    ft[1 + MIN(out, 3)] += out > 0;
    ft[4 + MIN(in, 3)] += in > 0;
    ft[8] += in == 1 && out == 1;
    ft[9] += in == 1 && out == 2;
    ft[10] += in == 2 && out == 1;
    ft[11] += in == 2 && out == 2;
    ft[12] += in > 2 && out > 2;
    ft[13 + (statements >= 15) + (statements > 500)]++;
    ft[28 + (phis > 0) + (phis > 3)]++;
    ft[31] += arguments > 5;
    ft[32] += arguments >= 1 && arguments <= 5;
    ft[56] += block->ends_in_goto;
    tally->phis += phis;
    tally->phi_arguments += arguments;
}

static void describe_edge(tally_t *tally, const gimple_edge_t *edge, uint32_t from, uint32_t to)
{
    static const char *const flags[][2] = {{"TRUE_VALUE", "true"},
                                           {"FALSE_VALUE", "false"},
                                           {"FALLTHRU", "fallthru"},
                                           {"DFS_BACK", "back"},
                                           {"ABNORMAL", "abnormal"}};
    uint32_t number = tally->next[SORT_EDGE]++;
    tally->ft[16]++;
    tally->ft[18] += g_strv_contains((const char *const *)edge->flags, "ABNORMAL");
    facts_add(tally->facts, FACT_EDGE_SRC, number, from);
    facts_add(tally->facts, FACT_EDGE_DEST, number, to);
    facts_add(tally->facts, FACT_EDGE_PROB, number, facts_number(edge->per_mille));
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
        if (g_strv_contains((const char *const *)edge->flags, flags[i][0])) {
            add_constant(tally, FACT_EDGE_FLAG, number, flags[i][1]);
        }
    }
}

/* The entry and exit are not blocks here, and edges to them count only as a block's neighbours. */
static void describe_function(tally_t *tally, const gimple_function_t *function)
{
    g_autoptr(GHashTable) expressions =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) locals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    tally->function = function;
    tally->expressions = expressions;
    tally->locals = locals;
    const gimple_block_t *blocks = (const gimple_block_t *)function->blocks->data;
    guint count = function->blocks->len;
    uint32_t numbers = 1;
    for (guint i = 0; i < count; i++) {
        numbers = MAX(numbers, blocks[i].number + 1);
    }
    g_autofree guint *in = g_new0(guint, numbers);
    for (guint i = 0; i < count; i++) {
        in[blocks[i].number] += i == 0;
        for (guint e = 0; e < blocks[i].successors->len; e++) {
            uint32_t to = g_array_index(blocks[i].successors, gimple_edge_t, e).to;
            in[to < numbers ? to : 0]++;
        }
    }
    uint32_t base = tally->next[SORT_BLOCK];
    tally->next[SORT_BLOCK] += numbers;
    for (const gimple_block_t *block = blocks; count > 0 && block < blocks + count; block++) {
        describe_block(tally, base + block->number, block, in[block->number]);
        for (guint e = 0; e < block->successors->len; e++) {
            const gimple_edge_t *edge = &g_array_index(block->successors, gimple_edge_t, e);
            if (edge->to < numbers) {
                describe_edge(tally, edge, base + block->number, base + edge->to);
                tally->ft[17] += block->successors->len > 1 && in[edge->to] > 1;
            }
        }
    }
}

void milepost_describe(const GPtrArray *functions, const char *name, features_t *features)
{
    g_autoptr(GHashTable) statics = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    tally_t tally = {.facts = facts_new(), .functions = functions, .statics = statics};
    const gimple_function_t *chosen = NULL;
    for (guint i = 0; i < functions->len && chosen == NULL; i++) {
        const gimple_function_t *function = functions->pdata[i];
        chosen = g_strcmp0(function->name, name) == 0 ? function : NULL;
    }
    for (guint i = 0; i < functions->len; i++) {
        if (chosen == NULL || chosen == functions->pdata[i]) {
            describe_function(&tally, functions->pdata[i]);
        }
    }
    tally.ft[25] = tally.ft[24] / MAX(tally.ft[1], 1);
    tally.ft[26] = tally.phis / MAX(tally.ft[1], 1);
    tally.ft[27] = tally.phi_arguments / MAX(tally.phis, 1);
    groups_derive(tally.facts);
    memcpy(features->milepost, tally.ft + 1, sizeof features->milepost);
    features->has_milepost = true;
    features->facts = tally.facts;
    features->function = chosen != NULL ? g_strdup(chosen->name) : NULL;
}
