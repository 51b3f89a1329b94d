/* ILP+IR (Blackmore et al., 2015): first-order rules over the facts of GIMPLE. */
#include "learn/ilp/theory.h"
#include "learn/predictor.h"

#define RECALL 100 /* Progol's `*` */

static json_t *train(const training_t *training, GError **error)
{
    mode_declaration_t modes[FIRST_VECTOR_PREDICATE];
    size_t count = 0;
    /* The groups go first, so that of two rules that tie the more general is kept. An exact
     * probability would only name one program. */
    for (predicate_t predicate = FIRST_VECTOR_PREDICATE; predicate-- > 0;) {
        if (predicate != FACT_EDGE_PROB) {
            modes[count++] = (mode_declaration_t){predicate, RECALL};
        }
    }
    g_autoptr(GPtrArray) facts = g_ptr_array_new();
    for (guint i = 0; i < training->examples->len; i++) {
        const example_t *example = training_example(training, i);
        if (example->features->facts == NULL) {
            fail(error, ERROR_USAGE, "it needs the source of %s", example->name);
            return NULL;
        }
        g_ptr_array_add(facts, example->features->facts);
    }
    return theory_learn(training, facts, modes, count, error);
}

static bool predict(json_t *learnt, const features_t *features, GPtrArray *suggestions,
                    GError **error)
{
    return features->facts != NULL ? theory_predict(learnt, features->facts, suggestions, error)
                                   : fail(error, ERROR_USAGE, "it needs the program's source");
}

const predictor_t predictor_ilp_ir = {"ilp-ir", "learnt rules over the structure of GCC's GIMPLE",
                                      train, predict};
