#include "search/strategy.h"

#include <string.h>

const strategy_t *const strategies[] = {
    &strategy_auto, &strategy_random, &strategy_ce,        &strategy_ace,    &strategy_ga,
    &strategy_tpe,  &strategy_boca,   &strategy_comptuner, &strategy_hybrid, NULL,
};

const strategy_t *const front_strategies[] = {&strategy_auto, &strategy_cole, &strategy_random,
                                              NULL};

const strategy_t *strategy_find(const strategy_t *const *among, const char *name, GError **error)
{
    const char *known[G_N_ELEMENTS(strategies)] = {NULL};
    for (size_t i = 0; among[i] != NULL; i++) {
        if (strcmp(name, among[i]->name) == 0) {
            return among[i];
        }
        known[i] = among[i]->name;
    }
    fail_unknown(error, "method", name, known);
    return NULL;
}

char *strategy_summaries(const strategy_t *const *among)
{
    GString *text = g_string_new("");
    for (size_t i = 0; among[i] != NULL; i++) {
        g_string_append_printf(text, "  %-9s %s\n", among[i]->name, among[i]->summary);
    }
    return g_string_free(text, FALSE);
}
