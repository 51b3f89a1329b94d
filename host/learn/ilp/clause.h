/* A rule's body, and whether it holds of a program's facts. */
#ifndef LEARN_ILP_CLAUSE_H
#define LEARN_ILP_CLAUSE_H

#include "learn/features/facts.h"

#define CLAUSE_MAX_LITERALS 4 /* Progol's setting `c` */
#define CLAUSE_MAX_VARIABLES (CLAUSE_MAX_LITERALS * FACT_ARGUMENTS)
#define UNBOUND UINT32_MAX

/* An argument of an entity's sort is a variable's number; any other is a constant. */
typedef struct {
    uint32_t predicate;
    uint32_t arguments[FACT_ARGUMENTS];
} literal_t;

/* Zero it first. Variables are numbered as they first appear. */
typedef struct {
    uint32_t length;
    uint32_t variables;
    literal_t body[CLAUSE_MAX_LITERALS];
    sort_t sorts[CLAUSE_MAX_VARIABLES];
} clause_t;

/* By variable: an entity, or UNBOUND. */
typedef struct {
    uint32_t value[CLAUSE_MAX_VARIABLES];
} binding_t;

/* One program's facts, indexed by each argument. It borrows them. */
typedef struct world world_t;

world_t *world_new(const facts_t *facts);
void world_free(world_t *world);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(world_t, world_free)

const facts_t *world_facts(const world_t *world);

bool clause_holds(const clause_t *clause, const world_t *world);

/* Fills `bindings` with up to `most` ways in which it holds, and returns how many. */
size_t clause_solve(const clause_t *clause, const world_t *world, binding_t *bindings, size_t most);

/* A new reference: an array of [predicate, argument...], with variables as numbers. */
json_t *clause_to_json(const clause_t *clause);

/* Fails with ERROR_USAGE. */
bool clause_from_json(const json_t *json, clause_t *clause, GError **error);

#endif
