#include "search/strategy.h"

#include <string.h>

static const strategy_t *const strategies[] = {
    &strategy_auto,
    &strategy_random,
    &strategy_ce,
    &strategy_hybrid,
};

const strategy_t *strategy_find(const char *name, GError **error)
{
    const char *known[G_N_ELEMENTS(strategies) + 1] = {NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(strategies); i++) {
        if (strcmp(name, strategies[i]->name) == 0) {
            return strategies[i];
        }
        known[i] = strategies[i]->name;
    }
    fail_unknown(error, "method", name, known);
    return NULL;
}

char *strategy_summaries(void)
{
    GString *text = g_string_new("");
    for (size_t i = 0; i < G_N_ELEMENTS(strategies); i++) {
        g_string_append_printf(text, "  %-8s %s\n", strategies[i]->name, strategies[i]->summary);
    }
    return g_string_free(text, FALSE);
}
