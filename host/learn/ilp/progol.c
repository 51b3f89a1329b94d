#include "learn/ilp/progol.h"

#include <math.h>
#include <string.h>

enum {
    INFLATION = 7, /* of positives */
    MOST_NODES = 1000,
    MOST_BINDINGS = 50,
};

typedef struct {
    clause_t clause;
    /* What it covers, as world_t. Positives are those that no earlier rule covers. */
    GPtrArray *positives;
    GPtrArray *negatives;
    double score;
    bool is_open;
} node_t;

typedef struct {
    const world_t *seed;
    GArray *bottom; /* of literal_t, with the seed's entities for variables */
    double all_positives;
    GPtrArray *nodes;
    GHashTable *seen;
    const node_t *best;
} search_t;

static void node_free(void *data)
{
    node_t *node = data;
    g_ptr_array_unref(node->positives);
    g_ptr_array_unref(node->negatives);
    g_free(node);
}

/* Every literal that the modes allow and that is true of the seed. Equal entities are one variable.
 */
static GArray *bottom_clause(const ilp_task_t *task, const world_t *seed)
{
    GArray *bottom = g_array_new(FALSE, FALSE, sizeof(literal_t));
    for (const mode_declaration_t *mode = task->modes; mode < task->modes + task->mode_count;
         mode++) {
        const GArray *facts = world_facts(seed)->of[mode->predicate];
        for (guint i = 0; i < MIN(facts->len, mode->recall); i++) {
            const fact_t *fact = &g_array_index(facts, fact_t, i);
            literal_t literal = {mode->predicate, {fact->arguments[0], fact->arguments[1]}};
            g_array_append_val(bottom, literal);
        }
    }
    return bottom;
}

/* Progol 4.4's compression: what the clause saves, scaled as if its like covered every positive. */
static double compression(const search_t *search, guint positives, guint negatives, uint32_t length)
{
    double p = INFLATION * positives;
    return INFLATION * search->all_positives / p * (p - negatives - (length + 1));
}

static GPtrArray *covered(const clause_t *clause, const GPtrArray *worlds)
{
    GPtrArray *kept = g_ptr_array_new();
    for (guint i = 0; i < worlds->len; i++) {
        if (clause_holds(clause, worlds->pdata[i])) {
            g_ptr_array_add(kept, worlds->pdata[i]);
        }
    }
    return kept;
}

static void add_node(search_t *search, const clause_t *clause, const GPtrArray *positives,
                     const GPtrArray *negatives)
{
    node_t *node = g_new(node_t, 1);
    *node = (node_t){*clause, covered(clause, positives), covered(clause, negatives), 0, false};
    node->score = compression(search, node->positives->len, node->negatives->len, clause->length);
    node->is_open = node->negatives->len > 0 && clause->length < CLAUSE_MAX_LITERALS;
    g_ptr_array_add(search->nodes, node);
    if (node->negatives->len == 0 && node->score >= 0 &&
        (search->best == NULL || node->score > search->best->score)) {
        search->best = node;
    }
}

/* Adds a literal of the bottom clause, sharing the variables that `binding` gives its entities. */
static bool extend(clause_t *clause, binding_t binding, literal_t literal)
{
    for (size_t side = 0; side < FACT_ARGUMENTS; side++) {
        sort_t sort = signatures[literal.predicate].sorts[side];
        uint32_t variable = 0;
        if (!sort_is_entity(sort)) {
            continue;
        }
        while (variable < clause->variables &&
               (clause->sorts[variable] != sort ||
                binding.value[variable] != literal.arguments[side])) {
            variable++;
        }
        clause->variables += variable == clause->variables;
        clause->sorts[variable] = sort;
        binding.value[variable] = literal.arguments[side];
        literal.arguments[side] = variable;
    }
    for (uint32_t i = 0; i < clause->length; i++) {
        if (memcmp(&clause->body[i], &literal, sizeof literal) == 0) {
            return false;
        }
    }
    clause->body[clause->length++] = literal;
    return true;
}

/* Progol counts a clause again for each place that it has in the bottom clause, and so spends its
 * nodes on copies. Here each counts once, and is refined from all of its places. */
static void refine(search_t *search, const node_t *node)
{
    binding_t bindings[MOST_BINDINGS];
    size_t count = clause_solve(&node->clause, search->seed, bindings, MOST_BINDINGS);
    for (size_t i = 0; i < count * search->bottom->len && search->nodes->len < MOST_NODES; i++) {
        clause_t longer = node->clause;
        if (extend(&longer, bindings[i / search->bottom->len],
                   g_array_index(search->bottom, literal_t, i % search->bottom->len)) &&
            g_hash_table_add(search->seen,
                             g_bytes_new(longer.body, longer.length * sizeof(literal_t)))) {
            add_node(search, &longer, node->positives, node->negatives);
        }
    }
}

/* The best open node that a refinement could still make better than the best rule, or NULL. */
static node_t *most_promising(const search_t *search)
{
    node_t *chosen = NULL;
    for (guint i = 0; i < search->nodes->len; i++) {
        node_t *node = search->nodes->pdata[i];
        double bound = compression(search, node->positives->len, 0, node->clause.length + 1);
        if (node->is_open && bound > (search->best != NULL ? search->best->score : -1) &&
            (chosen == NULL || node->score > chosen->score)) {
            chosen = node;
        }
    }
    return chosen;
}

/* Takes from `uncovered` its first, and all that the rule for that one covers. */
static void cover_first(const ilp_task_t *task, GPtrArray *uncovered, GArray *rules)
{
    g_autoptr(GArray) bottom = bottom_clause(task, uncovered->pdata[0]);
    g_autoptr(GPtrArray) nodes = g_ptr_array_new_with_free_func(node_free);
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    search_t search = {uncovered->pdata[0], bottom, uncovered->len, nodes, seen, NULL};
    add_node(&search, &(clause_t){0}, uncovered, task->negatives);
    for (node_t *node; nodes->len < MOST_NODES && (node = most_promising(&search)) != NULL;) {
        node->is_open = false;
        refine(&search, node);
    }
    g_ptr_array_remove_index(uncovered, 0);
    if (search.best != NULL) {
        g_array_append_vals(rules, &search.best->clause, 1);
        for (guint i = 0; i < search.best->positives->len; i++) {
            g_ptr_array_remove(uncovered, search.best->positives->pdata[i]);
        }
    }
}

GArray *progol_learn(const ilp_task_t *task)
{
    GArray *rules = g_array_new(FALSE, FALSE, sizeof(clause_t));
    g_autoptr(GPtrArray) uncovered = g_ptr_array_new();
    g_ptr_array_extend(uncovered, (GPtrArray *)task->positives, NULL, NULL);
    while (uncovered->len > 0) {
        cover_first(task, uncovered, rules);
    }
    return rules;
}
