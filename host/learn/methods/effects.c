/* The default. It takes the flags that paid on the training programs, with more say for those that
 * run most like this one. Each later suggestion is for those that the earlier ones serve worst. */
#include <string.h>

#include "learn/numbers.h"
#include "learn/portfolio.h"
#include "learn/predictor.h"

/* The part of its say that a program keeps in a group that is not its own. */
#define OUTSIDER 0.1
#define NOTICEABLE 0.005

enum {
    SUGGESTIONS = 6,
    SEEDS = 4, /* the worst-served programs, from which later suggestions are grown */
    REFINEMENTS = 3,
    NAMED_NEIGHBOURS = 3
};

static json_t *train(const training_t *training, GError **error)
{
    json_t *learnt = portfolio_learn(training);
    if (learnt == NULL) {
        fail(error, ERROR_USAGE, "it needs a sweep with --plan one-flag in which some flag helps");
        return NULL;
    }
    scale_t scale = scale_of(training);
    json_t *programs = json_array();
    for (guint p = 0; p < training->examples->len; p++) {
        const example_t *example = training_example(training, p);
        double scaled[PROFILE_NUMBERS];
        scale_apply(&scale, example->features, scaled);
        json_array_append_new(programs, json_pack("{ss so}", "name", example->name, "profile",
                                                  numbers_to_short_json(scaled, PROFILE_NUMBERS)));
    }
    json_object_set_new(learnt, "scale", scale_to_json(&scale));
    json_object_set_new(learnt, "programs", programs);
    return learnt;
}

/* The arrays are by program. */
typedef struct {
    const portfolio_t *portfolio;
    const json_t *programs;
    size_t count;
    double *say;
    double *served; /* the best change that -O3 or an earlier suggestion gives it */
} panel_t;

static size_t take_largest(double *values, size_t count)
{
    size_t largest = 0;
    for (size_t i = 0; i < count; i++) {
        largest = values[i] > values[largest] ? i : largest;
    }
    values[largest] = -HUGE_VAL;
    return largest;
}

/* By how they run if that is known, and else by their hottest functions. The farthest keeps over a
 * third of the nearest's say, since a few neighbours alone are too noisy. */
static bool give_say(const json_t *learnt, const features_t *features, const panel_t *panel,
                     GError **error)
{
    scale_t scale;
    double own[PROFILE_NUMBERS];
    if (!scale_from_json(json_object_get(learnt, "scale"), &scale, error)) {
        return false;
    }
    scale_apply(&scale, features, own);
    bool by_running = features->has_dynamic && scale.mean[MILEPOST_FEATURES + DYNAMIC_CYCLES] > 0;
    g_autofree double *nearness = g_new0(double, panel->count);
    for (size_t p = 0; p < panel->count; p++) {
        double other[PROFILE_NUMBERS];
        if (!numbers_from_json(json_object_get(json_array_get(panel->programs, p), "profile"),
                               other, PROFILE_NUMBERS, error)) {
            return false;
        }
        for (size_t i = by_running ? MILEPOST_FEATURES : 0; i < PROFILE_NUMBERS; i++) {
            nearness[p] -= (own[i] - other[i]) * (own[i] - other[i]);
        }
    }
    for (size_t rank = 0; rank < panel->count; rank++) {
        panel->say[take_largest(nearness, panel->count)] =
            exp(-(double)rank / (double)panel->count);
    }
    return true;
}

/* Grows a group from one program: those that the group's flags serve better than before. Returns
 * how much that adds. */
static double grow(const panel_t *panel, size_t seed, double *weights)
{
    g_autofree bool *taken = g_new(bool, panel->portfolio->flag_count);
    g_autofree double *outcomes = g_new(double, panel->count);
    for (size_t p = 0; p < panel->count; p++) {
        weights[p] = p == seed ? 1 : OUTSIDER * panel->say[p] / 2;
    }
    for (int round = 0; round < REFINEMENTS; round++) {
        for (size_t p = 0; round > 0 && p < panel->count; p++) {
            weights[p] = panel->say[p] * (outcomes[p] < panel->served[p] ? 1 : OUTSIDER);
        }
        portfolio_choose(panel->portfolio, weights, taken, outcomes);
    }
    double gain = 0;
    for (size_t p = 0; p < panel->count; p++) {
        gain += panel->say[p] * MAX(panel->served[p] - outcomes[p], 0);
    }
    return gain;
}

/* False if no group gains. */
static bool find_group(const panel_t *panel, double *weights)
{
    const portfolio_t *portfolio = panel->portfolio;
    g_autofree double *trial = g_new(double, panel->count);
    g_autofree double *regrets = g_new(double, panel->count);
    for (size_t p = 0; p < panel->count; p++) {
        double possible = 0;
        for (size_t a = 0; a < portfolio->anchor_count; a++) {
            possible = MIN(possible, portfolio->anchor_changes[a * panel->count + p]);
        }
        regrets[p] = panel->say[p] * (panel->served[p] - possible);
    }
    double most = 0;
    for (size_t n = 0; n < MIN(SEEDS, panel->count); n++) {
        double gain = grow(panel, take_largest(regrets, panel->count), trial);
        if (gain > most) {
            most = gain;
            memcpy(weights, trial, panel->count * sizeof *weights);
        }
    }
    return most > 0;
}

static void explain_group(const panel_t *panel, const double *weights, suggestion_t *suggestion)
{
    g_autoptr(GString) names = g_string_new("");
    g_autofree double *left = g_memdup2(weights, panel->count * sizeof *weights);
    for (size_t n = 0; n < MIN(NAMED_NEIGHBOURS, panel->count); n++) {
        const json_t *program = json_array_get(panel->programs, take_largest(left, panel->count));
        const char *name = json_string_value(json_object_get(program, "name"));
        g_string_append_printf(names, "%s%s", n > 0 ? ", " : "", name != NULL ? name : "?");
    }
    suggestion_explain(suggestion, NULL,
                       "These flags paid on training programs like this one, such as %s.",
                       names->str);
}

static void explain_flag(const portfolio_t *portfolio, size_t flag, double gain,
                         suggestion_t *suggestion)
{
    size_t helped = 0;
    size_t hurt = 0;
    for (size_t p = 0; p < portfolio->programs; p++) {
        helped += portfolio->changes[flag * portfolio->programs + p] < -NOTICEABLE;
        hurt += portfolio->changes[flag * portfolio->programs + p] > NOTICEABLE;
    }
    g_autofree char *worth =
        gain >= NOTICEABLE / 10
            ? g_strdup_printf("saved about %.1f%% on such programs", -100 * expm1(-gain))
            : g_strdup("is part of the set that measured best");
    suggestion_explain(suggestion, portfolio->flags[flag],
                       "%s; of all %zu, it helped %zu and hurt %zu.", worth, portfolio->programs,
                       helped, hurt);
}

static void suggest(const panel_t *panel, const double *weights, GPtrArray *suggestions)
{
    const portfolio_t *portfolio = panel->portfolio;
    g_autofree bool *taken = g_new(bool, portfolio->flag_count);
    g_autofree double *gains = g_new(double, portfolio->flag_count);
    g_autofree double *outcomes = g_new(double, panel->count);
    portfolio_choose(portfolio, weights, taken, outcomes);
    for (size_t p = 0; p < panel->count; p++) {
        panel->served[p] = MIN(panel->served[p], outcomes[p]);
    }
    size_t count = 0;
    for (size_t f = 0; f < portfolio->flag_count; f++) {
        gains[f] = taken[f] ? -portfolio_mean_change(portfolio, f, weights) : -HUGE_VAL;
        count += taken[f];
    }
    suggestion_t *suggestion = suggestions_add(suggestions, "-O3");
    explain_group(panel, weights, suggestion);
    for (; count > 0; count--) {
        size_t flag = take_largest(gains, portfolio->flag_count);
        suggestion_add_flag(suggestion, portfolio->flags[flag]);
        explain_flag(portfolio, flag, -portfolio_mean_change(portfolio, flag, weights), suggestion);
    }
}

static bool predict(json_t *learnt, const features_t *features, GPtrArray *suggestions,
                    GError **error)
{
    const json_t *programs = json_object_get(learnt, "programs");
    size_t count = json_array_size(programs);
    g_auto(portfolio_t) portfolio = {0};
    g_autofree double *say = g_new0(double, count + 1);
    g_autofree double *served = g_new0(double, count + 1);
    panel_t panel = {&portfolio, programs, count, say, served};
    if (!portfolio_read(learnt, count, &portfolio, error) ||
        !give_say(learnt, features, &panel, error)) {
        return false;
    }
    g_autofree double *weights = g_memdup2(say, count * sizeof *say);
    do {
        suggest(&panel, weights, suggestions);
    } while (suggestions->len < SUGGESTIONS && find_group(&panel, weights));
    return true;
}

const predictor_t predictor_effects = {
    "effects", "the flags that paid on the programs that run most like it (the default)", train,
    predict};
