/* Rules and facts as Prolog and as English. The caller frees each text. */
#ifndef LEARN_ILP_WORDING_H
#define LEARN_ILP_WORDING_H

#include "learn/ilp/clause.h"

/* One line: badFlag(P,'-flag') :- body. */
char *wording_prolog(const char *flag, const clause_t *clause);

/* The body, to follow "because" or "if". NULL if it is empty. */
char *wording_english(const clause_t *clause);

/* Declares the predicates of facts, so that several programs' may follow in any order. */
void wording_declare(GString *prolog);

/* Appends a program's facts and normalised Milepost features. */
void wording_facts(const char *program, const features_t *features, GString *prolog);

#endif
