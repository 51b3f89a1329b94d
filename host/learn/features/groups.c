#include "learn/features/groups.h"

#include <stdlib.h>

#define MAX_MEMBERS 5

/* Holds of an entity whose constant in `source` is one of `members` or, if there are none, a
 * number from `least` to `most`. */
typedef struct {
    predicate_t group;
    predicate_t source;
    const char *members[MAX_MEMBERS + 1];
    int32_t least;
    int32_t most;
} group_t;

static const group_t groups[] = {
    {FACT_BB_IN_LOOP, FACT_BB_LOOP_DEPTH, .least = 1, .most = INT32_MAX},
    {FACT_BB_IN_NESTED_LOOP, FACT_BB_LOOP_DEPTH, .least = 2, .most = INT32_MAX},
    {FACT_EDGE_COND, FACT_EDGE_FLAG, .members = {"true", "false"}},
    {FACT_EDGE_PROB_NEVER, FACT_EDGE_PROB, .least = 0, .most = 0},
    {FACT_EDGE_PROB_LOW, FACT_EDGE_PROB, .least = 0, .most = 499},
    {FACT_EDGE_PROB_HIGH, FACT_EDGE_PROB, .least = 500, .most = 1000},
    {FACT_EDGE_PROB_ALWAYS, FACT_EDGE_PROB, .least = 1000, .most = 1000},
    {FACT_ASSIGN_ADDSUB, FACT_ASSIGN_SUBCODE, .members = {"plus_expr", "minus_expr"}},
    {FACT_ASSIGN_DIVMOD, FACT_ASSIGN_SUBCODE,
     .members = {"trunc_div_expr", "trunc_mod_expr", "exact_div_expr", "rdiv_expr"}},
    {FACT_ASSIGN_SHIFT, FACT_ASSIGN_SUBCODE,
     .members = {"lshift_expr", "rshift_expr", "lrotate_expr", "rrotate_expr"}},
    {FACT_ASSIGN_BITWISE, FACT_ASSIGN_SUBCODE,
     .members = {"bit_and_expr", "bit_ior_expr", "bit_xor_expr", "bit_not_expr"}},
};

/* Holds of a constant that `source` gives to two or more entities. */
static const struct {
    predicate_t group;
    predicate_t source;
} repeats[] = {{FACT_EXPR_CODE2, FACT_EXPR_CODE}, {FACT_EXPR_TYPE2, FACT_EXPR_TYPE}};

static bool belongs(const group_t *group, const char *constant)
{
    if (group->members[0] != NULL) {
        return g_strv_contains(group->members, constant);
    }
    long number = strtol(constant, NULL, 10);
    return number >= group->least && number <= group->most;
}

static void derive_repeats(facts_t *facts, predicate_t group, const GArray *source)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < source->len; i++) {
        GQuark constant = g_array_index(source, fact_t, i).arguments[1];
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, GUINT_TO_POINTER(constant))) + 1;
        g_hash_table_insert(counts, GUINT_TO_POINTER(constant), GUINT_TO_POINTER(count));
        if (count == 2) {
            facts_add(facts, group, constant, 0);
        }
    }
}

void groups_derive(facts_t *facts)
{
    for (const group_t *group = groups; group < groups + G_N_ELEMENTS(groups); group++) {
        const GArray *source = facts->of[group->source];
        for (guint i = 0; i < source->len; i++) {
            const fact_t *fact = &g_array_index(source, fact_t, i);
            if (belongs(group, g_quark_to_string(fact->arguments[1]))) {
                facts_add(facts, group->group, fact->arguments[0], 0);
            }
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(repeats); i++) {
        derive_repeats(facts, repeats[i].group, facts->of[repeats[i].source]);
    }
}

void groups_define(GString *prolog)
{
    for (const group_t *group = groups; group < groups + G_N_ELEMENTS(groups); group++) {
        const char *name = signatures[group->group].name;
        const char *source = signatures[group->source].name;
        for (const char *const *member = group->members; *member != NULL; member++) {
            g_string_append_printf(prolog, "%s(P,X) :- %s(P,X,%s).\n", name, source, *member);
        }
        if (group->members[0] == NULL) {
            g_string_append_printf(prolog, "%s(P,X) :- %s(P,X,N), N >= %d", name, source,
                                   group->least);
            if (group->most < INT32_MAX) {
                g_string_append_printf(prolog, ", N =< %d", group->most);
            }
            g_string_append(prolog, ".\n");
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(repeats); i++) {
        const char *source = signatures[repeats[i].source].name;
        g_string_append_printf(prolog, "%s(P,C) :- %s(P,X,C), %s(P,Y,C), X @< Y.\n",
                               signatures[repeats[i].group].name, source, source);
    }
}
