/* The default. It knows what each flag did to each training program, and takes the flags that pay
 * on average, with more say for the programs that run most like this one. Each later suggestion is
 * for the programs that the earlier ones serve worst. */
#include <string.h>

#include "learn/effects.h"
#include "learn/model.h"
#include "learn/numbers.h"
#include "learn/predictor.h"

static double knob(const char *name, double value)
{
    return g_getenv(name) ? g_ascii_strtod(g_getenv(name), NULL) : value;
}
/* All in the logarithm of time. */
#define WORTH_KEEPING 0.005              /* for some program */
#define WORTH_TAKING knob("TAKE", 0.001) /* on average */
#define NOTICEABLE 0.005
/* A program's say falls by a factor of e with every so many programs that are nearer. */
#define NEIGHBOURHOOD knob("NEAR", 20)

enum {
    SUGGESTIONS = 8,
    SEEDS = 6, /* the worst-served programs, from which later suggestions are grown */
    REFINEMENTS = 3,
    NAMED_NEIGHBOURS = 3
};

static json_t *train(const training_t *training, GError **error)
{
    g_auto(effects_t) effects = effects_estimate(training);
    guint programs = training->examples->len;
    json_t *flags = json_object();
    g_autofree double *column = g_new(double, programs + 1);
    for (guint f = 0; f < effects.flags->len; f++) {
        double best = 0;
        for (guint p = 0; p < programs; p++) {
            column[p] = effects.changes[(size_t)p * effects.flags->len + f];
            best = fmin(best, column[p]);
        }
        if (best < -WORTH_KEEPING) {
            json_object_set_new(flags, effects.flags->pdata[f],
                                numbers_to_short_json(column, programs));
        }
    }
    if (json_object_size(flags) == 0) {
        json_decref(flags);
        fail(error, ERROR_USAGE, "it needs a sweep with --plan one-flag in which some flag helps");
        return NULL;
    }
    scale_t scale = scale_of(training);
    json_t *list = json_array();
    for (guint p = 0; p < programs; p++) {
        double scaled[PROFILE_NUMBERS];
        scale_apply(&scale, training_example(training, p)->features, scaled);
        json_array_append_new(list,
                              json_pack("{ss so}", "name", training_example(training, p)->name,
                                        "profile", numbers_to_short_json(scaled, PROFILE_NUMBERS)));
    }
    return json_pack("{so so so}", "scale", scale_to_json(&scale), "programs", list, "flags",
                     flags);
}

typedef struct {
    size_t programs;
    size_t count;
    const char **flags;
    size_t *option;  /* by flag: the first flag that it cannot go with, or itself */
    double *changes; /* by flag, then by program */
    /* By program. */
    size_t *rank;
    double *say;
    double *served; /* the best change that an earlier suggestion gives it */
} table_t;

static void table_clear(table_t *table)
{
    g_free(table->flags);
    g_free(table->option);
    g_free(table->changes);
    g_free(table->rank);
    g_free(table->say);
    g_free(table->served);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(table_t, table_clear)

static bool same_option(const char *a, const char *b)
{
    const char *value = strrchr(a, '=');
    return g_str_has_prefix(a, "-O") ? g_str_has_prefix(b, "-O")
                                     : value != NULL && strncmp(a, b, (size_t)(value - a) + 1) == 0;
}

static bool read_flags(json_t *flags, table_t *table, GError **error)
{
    const char *flag = NULL;
    json_t *changes = NULL;
    json_object_foreach(flags, flag, changes)
    {
        size_t f = table->count++;
        table->flags[f] = flag;
        while (table->option[f] < f && !same_option(flag, table->flags[table->option[f]])) {
            table->option[f]++;
        }
        if (!numbers_from_json(changes, table->changes + f * table->programs, table->programs,
                               error)) {
            return false;
        }
    }
    return true;
}

/* By how they run if that is known, and else by their hottest functions. */
static bool rank_programs(const json_t *learnt, const features_t *features, table_t *table,
                          GError **error)
{
    scale_t scale;
    double own[PROFILE_NUMBERS];
    if (!scale_from_json(json_object_get(learnt, "scale"), &scale, error)) {
        return false;
    }
    scale_apply(&scale, features, own);
    bool by_running = features->has_dynamic && scale.mean[MILEPOST_FEATURES + DYNAMIC_CYCLES] > 0;
    g_autofree double *distances = g_new0(double, table->programs);
    for (size_t p = 0; p < table->programs; p++) {
        double other[PROFILE_NUMBERS];
        const json_t *program = json_array_get(json_object_get(learnt, "programs"), p);
        if (!numbers_from_json(json_object_get(program, "profile"), other, PROFILE_NUMBERS,
                               error)) {
            return false;
        }
        for (size_t i = by_running ? MILEPOST_FEATURES : 0; i < PROFILE_NUMBERS; i++) {
            distances[p] += (own[i] - other[i]) * (own[i] - other[i]);
        }
    }
    for (size_t p = 0; p < table->programs; p++) {
        for (size_t other = 0; other < table->programs; other++) {
            table->rank[p] +=
                distances[other] < distances[p] || (distances[other] == distances[p] && other < p);
        }
        table->say[p] = exp(-(double)table->rank[p] / NEIGHBOURHOOD);
    }
    return true;
}

static double mean_change(const table_t *table, size_t flag, const double *weights)
{
    double sum = 0;
    double total = 0;
    for (size_t p = 0; p < table->programs; p++) {
        sum += weights[p] * table->changes[flag * table->programs + p];
        total += weights[p];
    }
    return total > 0 ? sum / total : 0;
}

/* Sets `means` to the mean change of each flag that is taken, and 0 for the rest; and `outcomes`
 * to what they add up to for each program. */
static void choose(const table_t *table, const double *weights, double *means, double *outcomes)
{
    g_autofree size_t *winner = g_new(size_t, table->count + 1);
    for (size_t f = 0; f < table->count; f++) {
        means[f] = mean_change(table, f, weights);
        size_t option = table->option[f];
        winner[option] = option == f || means[f] < means[winner[option]] ? f : winner[option];
    }
    memset(outcomes, 0, table->programs * sizeof *outcomes);
    double threshold = -WORTH_TAKING;
    for (size_t f = 0; f < table->count; f++) {
        means[f] = winner[table->option[f]] == f && means[f] < threshold ? means[f] : 0;
        for (size_t p = 0; means[f] != 0 && p < table->programs; p++) {
            outcomes[p] += table->changes[f * table->programs + p];
        }
    }
}

/* Grows a group of programs from one: those that the group's flags serve better than before.
 * Returns how much that adds. */
static double grow(const table_t *table, size_t seed, double *weights)
{
    g_autofree double *means = g_new(double, table->count + 1);
    g_autofree double *outcomes = g_new(double, table->programs);
    double floor = knob("FLOOR", 0.1);
    for (size_t p = 0; p < table->programs; p++) {
        weights[p] = p == seed ? 1 : floor * table->say[p] / 2;
    }
    double gain = 0;
    for (int round = 0; round < REFINEMENTS; round++) {
        for (size_t p = 0; round > 0 && p < table->programs; p++) {
            weights[p] = table->say[p] * (outcomes[p] < table->served[p] ? 1 : floor);
        }
        choose(table, weights, means, outcomes);
    }
    for (size_t p = 0; p < table->programs; p++) {
        gain += table->say[p] * fmax(table->served[p] - outcomes[p], 0);
    }
    return gain;
}

static size_t take_largest(double *values, size_t count)
{
    size_t largest = 0;
    for (size_t i = 0; i < count; i++) {
        largest = values[i] > values[largest] ? i : largest;
    }
    values[largest] = -HUGE_VAL;
    return largest;
}

/* False if no group gains. */
static bool find_group(const table_t *table, double *weights)
{
    g_autofree double *trial = g_new(double, table->programs);
    g_autofree double *regrets = g_new(double, table->programs);
    for (size_t p = 0; p < table->programs; p++) {
        double possible = 0;
        for (size_t f = 0; f < table->count; f++) {
            possible += MIN(table->changes[f * table->programs + p], 0);
        }
        regrets[p] = table->say[p] * (table->served[p] - possible);
    }
    double most = 0;
    for (size_t n = 0; n < MIN(SEEDS, table->programs); n++) {
        double gain = grow(table, take_largest(regrets, table->programs), trial);
        if (gain > most) {
            most = gain;
            memcpy(weights, trial, table->programs * sizeof *weights);
        }
    }
    return most > 0;
}

static void explain_group(const table_t *table, const json_t *learnt, const double *weights,
                          suggestion_t *suggestion)
{
    g_autoptr(GString) names = g_string_new("");
    g_autofree double *left = g_memdup2(weights, table->programs * sizeof *weights);
    for (size_t n = 0; n < MIN(NAMED_NEIGHBOURS, table->programs); n++) {
        size_t most = take_largest(left, table->programs);
        const char *name = json_string_value(
            json_object_get(json_array_get(json_object_get(learnt, "programs"), most), "name"));
        g_string_append_printf(names, "%s%s", n > 0 ? ", " : "", name != NULL ? name : "?");
    }
    suggestion_explain(suggestion, NULL, "These flags suit training programs like this one: %s.",
                       names->str);
}

static void explain_flag(const table_t *table, size_t flag, double mean, suggestion_t *suggestion)
{
    size_t helped = 0;
    size_t hurt = 0;
    for (size_t p = 0; p < table->programs; p++) {
        helped += table->changes[flag * table->programs + p] < -NOTICEABLE;
        hurt += table->changes[flag * table->programs + p] > NOTICEABLE;
    }
    suggestion_explain(
        suggestion, table->flags[flag],
        "saved about %.1f%% on such programs; of all %zu, it helped %zu and hurt %zu.",
        -100 * expm1(mean), table->programs, helped, hurt);
}

static void suggest(table_t *table, const json_t *learnt, const double *weights,
                    GPtrArray *suggestions)
{
    g_autofree double *means = g_new0(double, table->count + 1);
    g_autofree double *outcomes = g_new(double, table->programs);
    choose(table, weights, means, outcomes);
    for (size_t p = 0; p < table->programs; p++) {
        table->served[p] = fmin(table->served[p], outcomes[p]);
    }
    suggestion_t *suggestion = suggestions_add(suggestions, "-O3");
    explain_group(table, learnt, weights, suggestion);
    for (size_t best = 0;; means[best] = 0) { /* the largest gain first */
        for (size_t f = 0; f < table->count; f++) {
            best = means[f] < means[best] ? f : best;
        }
        if (means[best] == 0) {
            break;
        }
        suggestion_add_flag(suggestion, table->flags[best]);
        explain_flag(table, best, means[best], suggestion);
    }
}

static bool predict(json_t *learnt, const features_t *features, GPtrArray *suggestions,
                    GError **error)
{
    json_t *flags = json_object_get(learnt, "flags");
    size_t programs = json_array_size(json_object_get(learnt, "programs"));
    size_t count = json_object_size(flags);
    if (programs == 0 || count == 0 || programs > MODEL_MAX_BYTES / count) {
        return fail(error, ERROR_USAGE, "its programs or flags are missing or malformed");
    }
    g_auto(table_t) table = {.programs = programs,
                             .flags = g_new0(const char *, count),
                             .option = g_new0(size_t, count),
                             .changes = g_new0(double, count *programs),
                             .rank = g_new0(size_t, programs),
                             .say = g_new0(double, programs),
                             .served = g_new0(double, programs)};
    if (!read_flags(flags, &table, error) || !rank_programs(learnt, features, &table, error)) {
        return false;
    }
    g_autofree double *weights = g_memdup2(table.say, programs * sizeof(double));
    do {
        suggest(&table, learnt, weights, suggestions);
    } while (suggestions->len < SUGGESTIONS && find_group(&table, weights));
    return true;
}

const predictor_t predictor_effects = {
    "effects", "the flags that paid on the programs that run most like it (the default)", train,
    predict};
