#include "learn/ilp/clause.h"

#include <string.h>

typedef struct {
    uint32_t value;
    uint32_t fact; /* its place among the predicate's */
} entry_t;

struct world {
    const facts_t *facts;
    entry_t *sorted[PREDICATES][FACT_ARGUMENTS]; /* by value, and then as added */
};

static int compare_entries(const void *left, const void *right)
{
    const entry_t *a = left;
    const entry_t *b = right;
    int order = (a->value > b->value) - (a->value < b->value);
    return order != 0 ? order : (a->fact > b->fact) - (a->fact < b->fact);
}

world_t *world_new(const facts_t *facts)
{
    world_t *world = g_new(world_t, 1);
    world->facts = facts;
    for (predicate_t predicate = 0; predicate < PREDICATES; predicate++) {
        const GArray *all = facts->of[predicate];
        for (size_t side = 0; side < FACT_ARGUMENTS; side++) {
            entry_t *entries = world->sorted[predicate][side] = g_new(entry_t, all->len + 1);
            for (uint32_t i = 0; i < all->len; i++) {
                entries[i] = (entry_t){g_array_index(all, fact_t, i).arguments[side], i};
            }
            qsort(entries, all->len, sizeof *entries, compare_entries);
        }
    }
    return world;
}

void world_free(world_t *world)
{
    for (size_t i = 0; i < PREDICATES * FACT_ARGUMENTS; i++) {
        g_free(world->sorted[i / FACT_ARGUMENTS][i % FACT_ARGUMENTS]);
    }
    g_free(world);
}

const facts_t *world_facts(const world_t *world)
{
    return world->facts;
}

static bool is_variable(const literal_t *literal, size_t side)
{
    return sort_is_entity(signatures[literal->predicate].sorts[side]);
}

/* What an argument must be, or UNBOUND. */
static uint32_t wanted(const literal_t *literal, size_t side, const binding_t *binding)
{
    if (signatures[literal->predicate].sorts[side] == SORT_NONE) {
        return UNBOUND;
    }
    return is_variable(literal, side) ? binding->value[literal->arguments[side]]
                                      : literal->arguments[side];
}

static bool unify(const literal_t *literal, const fact_t *fact, binding_t *binding)
{
    for (size_t side = 0; side < FACT_ARGUMENTS; side++) {
        uint32_t value = wanted(literal, side, binding);
        if (value != UNBOUND && value != fact->arguments[side]) {
            return false;
        }
        if (is_variable(literal, side)) {
            binding->value[literal->arguments[side]] = fact->arguments[side];
        }
    }
    return true;
}

static uint32_t first_at_least(const entry_t *entries, uint32_t count, uint64_t value)
{
    uint32_t low = 0;
    while (low < count) {
        uint32_t middle = (low + count) / 2;
        if (entries[middle].value < value) {
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return low;
}

typedef struct {
    const clause_t *clause;
    const world_t *world;
    binding_t *bindings;
    size_t most;
    size_t found;
} solver_t;

/* `left` has a bit for each literal still to prove. That with the fewest facts to try goes next. */
static void solve(solver_t *solver, unsigned left, const binding_t *binding)
{
    if (left == 0) {
        solver->bindings[solver->found++] = *binding;
        return;
    }
    const entry_t *entries = NULL;
    uint32_t fewest = UINT32_MAX;
    uint32_t next = 0;
    for (uint32_t i = 0; i < solver->clause->length; i++) {
        const literal_t *literal = &solver->clause->body[i];
        uint32_t count = solver->world->facts->of[literal->predicate]->len;
        for (size_t side = 0; (left >> i & 1) != 0 && side < FACT_ARGUMENTS; side++) {
            const entry_t *sorted = solver->world->sorted[literal->predicate][side];
            uint64_t value = wanted(literal, side, binding);
            uint32_t start = value == UNBOUND ? 0 : first_at_least(sorted, count, value);
            uint32_t end = value == UNBOUND ? count : first_at_least(sorted, count, value + 1);
            if (end - start < fewest) {
                entries = sorted + start;
                fewest = end - start;
                next = i;
            }
        }
    }
    const literal_t *literal = &solver->clause->body[next];
    const GArray *facts = solver->world->facts->of[literal->predicate];
    for (uint32_t i = 0; entries != NULL && i < fewest && solver->found < solver->most; i++) {
        binding_t longer = *binding;
        if (unify(literal, &g_array_index(facts, fact_t, entries[i].fact), &longer)) {
            solve(solver, left & ~(1U << next), &longer);
        }
    }
}

static size_t solve_part(const clause_t *clause, unsigned part, const world_t *world,
                         binding_t *bindings, size_t most)
{
    solver_t solver = {clause, world, bindings, most, 0};
    binding_t empty;
    memset(&empty, 0xFF, sizeof empty);
    solve(&solver, part, &empty);
    return solver.found;
}

size_t clause_solve(const clause_t *clause, const world_t *world, binding_t *bindings, size_t most)
{
    return solve_part(clause, (1U << clause->length) - 1, world, bindings, most);
}

static unsigned variables_of(const literal_t *literal)
{
    unsigned variables = 0;
    for (size_t side = 0; side < FACT_ARGUMENTS; side++) {
        variables |= is_variable(literal, side) ? 1U << literal->arguments[side] : 0;
    }
    return variables;
}

/* Parts that share no variable are proved apart, so that one's failure does not retry another. */
bool clause_holds(const clause_t *clause, const world_t *world)
{
    for (unsigned left = (1U << clause->length) - 1; left != 0;) {
        unsigned part = left & -left;
        unsigned variables = 0;
        for (uint32_t step = 0; step < clause->length * clause->length; step++) {
            uint32_t i = step % clause->length;
            if ((part >> i & 1) != 0 || (variables_of(&clause->body[i]) & variables) != 0) {
                part |= 1U << i;
                variables |= variables_of(&clause->body[i]);
            }
        }
        binding_t binding;
        if (solve_part(clause, part, world, &binding, 1) == 0) {
            return false;
        }
        left &= ~part;
    }
    return true;
}

json_t *clause_to_json(const clause_t *clause)
{
    json_t *body = json_array();
    for (const literal_t *literal = clause->body; literal < clause->body + clause->length;
         literal++) {
        const signature_t *signature = &signatures[literal->predicate];
        json_t *json = json_pack("[s]", signature->name);
        for (size_t side = 0; side < FACT_ARGUMENTS && signature->sorts[side] != SORT_NONE;
             side++) {
            uint32_t argument = literal->arguments[side];
            json_array_append_new(json, is_variable(literal, side)
                                            ? json_integer(argument)
                                            : json_string(g_quark_to_string(argument)));
        }
        json_array_append_new(body, json);
    }
    return body;
}

static bool add_literal(clause_t *clause, const json_t *json)
{
    literal_t *literal = &clause->body[clause->length++];
    literal->predicate = predicate_named(json_string_value(json_array_get(json, 0)));
    for (size_t side = 0; literal->predicate != PREDICATES && side < FACT_ARGUMENTS; side++) {
        sort_t sort = signatures[literal->predicate].sorts[side];
        const json_t *argument = json_array_get(json, side + 1);
        uint64_t variable = (uint64_t)json_integer_value(argument);
        if (sort == SORT_CONSTANT && json_is_string(argument)) {
            literal->arguments[side] = g_quark_from_string(json_string_value(argument));
        } else if (sort_is_entity(sort) && json_is_integer(argument) &&
                   variable <= clause->variables) {
            literal->arguments[side] = (uint32_t)variable;
            clause->variables += variable == clause->variables;
            clause->sorts[variable] = sort;
        } else if (sort != SORT_NONE) {
            return false;
        }
    }
    return literal->predicate != PREDICATES;
}

bool clause_from_json(const json_t *json, clause_t *clause, GError **error)
{
    *clause = (clause_t){0};
    bool sound = json_is_array(json) && json_array_size(json) <= CLAUSE_MAX_LITERALS;
    for (size_t i = 0; sound && i < json_array_size(json); i++) {
        sound = add_literal(clause, json_array_get(json, i));
    }
    return sound || fail(error, ERROR_USAGE, "a rule is malformed");
}
