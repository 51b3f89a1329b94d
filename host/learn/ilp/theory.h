/* Rules for bad flags, as both ILP methods learn, keep and apply them. */
#ifndef LEARN_ILP_THEORY_H
#define LEARN_ILP_THEORY_H

#include "learn/ilp/progol.h"
#include "learn/suggestion.h"
#include "learn/training.h"

typedef struct {
    const char *flag;
    clause_t clause;
    const json_t *support; /* the names of the training programs that it explains */
} rule_t;

/* A new reference. `facts` holds a facts_t for each example. Fails if no example is labelled. */
json_t *theory_learn(const training_t *training, const GPtrArray *facts,
                     const mode_declaration_t *modes, size_t mode_count, GError **error);

/* Of rule_t, which borrow from `learnt`. Fails with ERROR_USAGE. */
GArray *theory_rules(const json_t *learnt, GError **error);

/* As the paper predicts: -O3, with bad flags off and the rest on. */
bool theory_predict(const json_t *learnt, const facts_t *facts, GPtrArray *suggestions,
                    GError **error);

/* "a, b and 3 more", or all of them if `most` is SIZE_MAX. The caller frees it. */
char *rule_support(const rule_t *rule, size_t most);

#endif
