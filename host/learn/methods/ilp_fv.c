/* ILP+FV (Blackmore et al., 2015): rules over how the Milepost features compare with the rest. */
#include "learn/ilp/summary.h"
#include "learn/ilp/theory.h"
#include "learn/predictor.h"

static const mode_declaration_t modes[] = {
    {FACT_LARGE_FT, 100}, {FACT_SMALL_FT, 100}, {FACT_NON_ZERO, 100},
    {FACT_ZERO_FT, 100},  {FACT_QT, 100},
};

static json_t *train(const training_t *training, GError **error)
{
    json_t *summary = summary_of(training);
    g_autoptr(GPtrArray) facts = g_ptr_array_new_with_free_func((GDestroyNotify)facts_free);
    for (guint i = 0; i < training->examples->len; i++) {
        g_ptr_array_add(facts,
                        summary_facts(summary, training_example(training, i)->features, NULL));
    }
    json_t *learnt = theory_learn(training, facts, modes, G_N_ELEMENTS(modes), error);
    json_object_set_new(learnt, "summary", summary); /* which frees it if there is no object */
    return learnt;
}

static bool predict(json_t *learnt, const features_t *features, GPtrArray *suggestions,
                    GError **error)
{
    g_autoptr(facts_t) facts = summary_facts(json_object_get(learnt, "summary"), features, error);
    return facts != NULL && theory_predict(learnt, facts, suggestions, error);
}

const predictor_t predictor_ilp_fv = {"ilp-fv", "learnt rules over the Milepost features", train,
                                      predict};
