/* The one configuration that did best over all the training programs. It looks at no feature, so
 * it is what a predictor must beat. */
#include "learn/predictor.h"

static json_t *train(const training_t *training, GError **error)
{
    guint count = training->recipes->len;
    guint programs = training->examples->len;
    g_autofree double *sums = g_new0(double, count + 1);
    g_autofree guint *measured = g_new0(guint, count + 1);
    for (guint e = 0; e < programs; e++) {
        const GArray *samples = training_example(training, e)->samples;
        for (guint i = 0; i < samples->len; i++) {
            const sample_t *sample = &g_array_index(samples, sample_t, i);
            sums[sample->recipe->index] += sample_loss(sample);
            measured[sample->recipe->index]++;
        }
    }
    guint best = count;
    for (guint i = 0; i < count; i++) {
        if (measured[i] == programs && (best == count || sums[i] < sums[best])) {
            best = i;
        }
    }
    if (best == count) {
        fail(error, ERROR_USAGE, "no configuration was measured on every program");
        return NULL;
    }
    json_t *flags = json_array();
    for (GStrv flag = ((const recipe_t *)training->recipes->pdata[best])->flags; *flag != NULL;
         flag++) {
        json_array_append_new(flags, json_string(*flag));
    }
    return json_pack("{so sf}", "flags", flags, "ratio",
                     round(1e4 * exp(sums[best] / programs)) / 1e4);
}

static bool predict(json_t *learnt, G_GNUC_UNUSED const features_t *features,
                    GPtrArray *suggestions, GError **error)
{
    const json_t *flags = json_object_get(learnt, "flags");
    suggestion_t *suggestion = NULL;
    for (size_t i = 0; i < MAX(json_array_size(flags), 1); i++) {
        const char *flag = json_string_value(json_array_get(flags, i));
        if (flag == NULL) {
            return fail(error, ERROR_USAGE, "the list of flags is missing or malformed");
        }
        if (i == 0) {
            suggestion = suggestions_add(suggestions, flag);
        } else {
            suggestion_add_flag(suggestion, flag);
        }
    }
    suggestion_explain(
        suggestion, NULL,
        "This was the best single configuration for the training programs, at %.3f of -O3.",
        json_number_value(json_object_get(learnt, "ratio")));
    return true;
}

const predictor_t predictor_fixed = {"fixed", "the one best configuration for the training set",
                                     train, predict};
