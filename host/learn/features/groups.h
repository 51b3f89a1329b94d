/* Predicates that group facts too specific to generalise from (Blackmore et al. 2015, 3.3). */
#ifndef LEARN_FEATURES_GROUPS_H
#define LEARN_FEATURES_GROUPS_H

#include "learn/features/facts.h"

/* Adds them. Call it once. */
void groups_derive(facts_t *facts);

/* Appends their definitions as Prolog clauses. */
void groups_define(GString *prolog);

#endif
