#include "learn/switches.h"

#include <string.h>

#include "learn/labels.h"

bool switches_were_swept(const training_t *training, GError **error)
{
    return training->switches->len > 0 ||
           fail(error, ERROR_USAGE, "it needs a sweep with --plan random or a covering plan");
}

json_t *switches_to_json(const training_t *training)
{
    json_t *json = json_array();
    for (guint i = 0; i < training->switches->len; i++) {
        json_array_append_new(json, json_string(training->switches->pdata[i]));
    }
    return json;
}

GPtrArray *switches_from_json(const json_t *learnt, GError **error)
{
    const json_t *json = json_object_get(learnt, "switches");
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; json_is_string(json_array_get(json, i)); i++) {
        g_ptr_array_add(names, (void *)json_string_value(json_array_get(json, i)));
    }
    if (names->len == 0 || names->len != json_array_size(json)) {
        fail(error, ERROR_USAGE, "the list of switches is missing or malformed");
        return NULL;
    }
    return g_steal_pointer(&names);
}

json_t *switches_by_vote(const GPtrArray *recipes, size_t switches, bool ties_on)
{
    g_autofree char *setting = g_malloc0(switches + 1);
    for (size_t i = 0; i < switches; i++) {
        setting[i] = 2 * count_on(recipes, i) + ties_on > recipes->len ? '1' : '0';
    }
    return json_string(setting);
}

const char *switches_setting(const json_t *json, const GPtrArray *switches, GError **error)
{
    const char *setting = json_string_value(json);
    if (setting == NULL || strspn(setting, "01") != switches->len) {
        fail(error, ERROR_USAGE, "a configuration does not set each of the switches");
        return NULL;
    }
    return setting;
}

suggestion_t *switches_suggest(GPtrArray *suggestions, const char *level, const GPtrArray *switches,
                               const char *setting)
{
    suggestion_t *suggestion = suggestions_add(suggestions, level);
    for (guint i = 0; i < switches->len; i++) {
        suggestion_add_switch(suggestion, switches->pdata[i], setting[i] == '1');
    }
    return suggestion;
}
