/* Milepost's 1NN-best (Fursin et al., 2011). */
#include "learn/neighbour.h"
#include "learn/predictor.h"

static json_t *train(const training_t *training, GError **error)
{
    return neighbour_train(training, 1, 1, NULL, error);
}

static bool predict(json_t *learnt, const features_t *features, GPtrArray *suggestions,
                    GError **error)
{
    return neighbour_predict(learnt, features, "its fastest random configuration", suggestions,
                             error);
}

const predictor_t predictor_1nn_best = {"1nn-best", "the nearest program's fastest configuration",
                                        train, predict};
