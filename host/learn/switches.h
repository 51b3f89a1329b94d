/* Configurations that set every switch, as the papers' methods keep them: a level, and a text with
 * 1 or 0 for each switch. Failures are ERROR_USAGE. */
#ifndef LEARN_SWITCHES_H
#define LEARN_SWITCHES_H

#include "learn/suggestion.h"
#include "learn/training.h"

/* Fails unless the training set has a random or covering sweep. */
bool switches_were_swept(const training_t *training, GError **error);

/* A new reference, to keep under the key "switches". */
json_t *switches_to_json(const training_t *training);

/* The names under that key, which it borrows. */
GPtrArray *switches_from_json(const json_t *learnt, GError **error);

/* A switch is on if it is on in most of `recipes`, or with `ties_on` in half. */
json_t *switches_by_vote(const GPtrArray *recipes, size_t switches, bool ties_on);

/* The text of such a setting, or NULL. */
const char *switches_setting(const json_t *json, const GPtrArray *switches, GError **error);

suggestion_t *switches_suggest(GPtrArray *suggestions, const char *level, const GPtrArray *switches,
                               const char *setting);

#endif
