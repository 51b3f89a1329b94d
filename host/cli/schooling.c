#include "cli/schooling.h"

#include <stdio.h>

void schooling_clear(schooling_t *schooling)
{
    g_clear_pointer(&schooling->methods, g_free);
}

void schooling_add_options(schooling_t *schooling, options_t *options)
{
    schooling->seed = 1;
    options_texts(options, "method", "NAME", &schooling->method_names,
                  "Only this method; may be repeated (all)");
    options_number(options, "seed", 0, UINT32_MAX, &schooling->seed,
                   "That of the covering sweep, by which osl knows its rows (1)");
}

bool schooling_prepare(schooling_t *schooling, GError **error)
{
    const char *const *names = schooling->method_names;
    for (const char *const *name = names; name != NULL && *name != NULL; name++) {
        if (predictor_find(*name, error) == NULL) {
            return false;
        }
    }
    GPtrArray *methods = g_ptr_array_new();
    for (const predictor_t *const *method = predictors; *method != NULL; method++) {
        if (names == NULL || g_strv_contains(names, (*method)->name)) {
            g_ptr_array_add(methods, (void *)*method);
        }
    }
    g_ptr_array_add(methods, NULL);
    schooling->methods = (const predictor_t **)g_ptr_array_free(methods, FALSE);
    return true;
}

corpus_t *schooling_corpus(const schooling_t *schooling, const workbench_t *bench,
                           const space_t *space, const char *backend, GError **error)
{
    g_autoptr(GPtrArray) bundled = programs_find((const char *[]){NULL}, error);
    if (bundled == NULL) {
        return NULL;
    }
    g_autoptr(GPtrArray) programs = g_ptr_array_new();
    g_ptr_array_extend(programs, bench->programs, NULL, NULL);
    g_ptr_array_extend(programs, bundled, NULL, NULL);
    bool wants_covering = schooling->method_names == NULL ||
                          g_strv_contains(schooling->method_names, predictor_osl.name);
    corpus_request_t request = {bench->store,
                                bench->board->name,
                                backend,
                                &bench->evaluator,
                                programs,
                                wants_covering ? space : NULL,
                                (uint32_t)schooling->seed};
    corpus_t *corpus = corpus_load(&request, error);
    for (guint i = 0; corpus != NULL && i < corpus->notes->len; i++) {
        fprintf(stderr, "%s\n", (const char *)corpus->notes->pdata[i]);
    }
    return corpus;
}
