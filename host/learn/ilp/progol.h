/* Learns rules by mode-directed inverse entailment, as Progol does (Muggleton, 1995), with the
 * settings of Blackmore et al. (2015). */
#ifndef LEARN_ILP_PROGOL_H
#define LEARN_ILP_PROGOL_H

#include "learn/ilp/clause.h"

/* A body mode. Entities are output variables, and the rest constants. */
typedef struct {
    predicate_t predicate;
    uint32_t recall; /* the most facts of it that a bottom clause takes */
} mode_declaration_t;

typedef struct {
    const mode_declaration_t *modes;
    size_t mode_count;
    /* Of world_t. */
    const GPtrArray *positives;
    const GPtrArray *negatives;
} ilp_task_t;

/* Clauses (clause_t), none of which covers a negative. A positive for which none is found stays
 * uncovered. */
GArray *progol_learn(const ilp_task_t *task);

#endif
