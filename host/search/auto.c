/* The default search. It opens with configurations that won on other programs, and climbs from the
 * best. Each candidate is the set of moves with the most expected improvement, under a belief that
 * starts from the training programs and learns from every trial. docs/searching.md has the
 * ablations. */
#include <string.h>

#include "search/belief.h"
#include "search/niches.h"
#include "search/opening.h"
#include "search/knob.h"

enum {
    MOST_MOVES = 30, /* in a candidate; their effects must fit an int16_t */
    MOST_DRAWS = 100,
};
#define BATCH ((guint)K("BATCH", 4))

typedef struct {
    const problem_t *problem;
    GRand *random;
    belief_t *belief;
    GArray *opening; /* of config_t; NULL once proposed */
    GHashTable *tried;
    niches_t niches;
} state_t;

static bool mark_tried(const state_t *state, const config_t *config)
{
    return g_hash_table_add(state->tried, g_bytes_new(config, sizeof *config));
}

static void propose_if_new(const state_t *state, config_t config, GArray *batch)
{
    config_repair(state->problem->space, &config);
    if (mark_tried(state, &config)) {
        g_array_append_val(batch, config);
    }
}

static void *start(const problem_t *problem)
{
    state_t *state = g_new(state_t, 1);
    *state = (state_t){.problem = problem,
                       .random = g_rand_new_with_seed(problem->seed),
                       .belief = belief_new(problem),
                       .opening = opening_choose(problem, (size_t)K("OPEN", 8)),
                       .tried = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
                                                      (GDestroyNotify)g_bytes_unref, NULL)};
    mark_tried(state, &problem->baseline.config);
    niches_offer(&state->niches, &problem->baseline);
    return state;
}

/* Over the worlds, of the best change that the batch would hold. */
static int32_t total_change(const int16_t *reached, const int16_t *sums, const int16_t *effects)
{
    int32_t total = 0;
    for (size_t world = 0; world < WORLDS; world++) {
        int16_t sum = (int16_t)(sums[world] + effects[world]);
        total += MIN(sum, reached[world]);
    }
    return total;
}

/* Adds moves while that raises the expected improvement on `reached`: the best change, by world,
 * that the rest of the batch holds. */
static config_t compose(const state_t *state, const GArray *outlooks, int16_t *reached)
{
    config_t config = belief_position(state->belief)->config;
    bool taken[SPACE_MAX_OPTIONS] = {false};
    int16_t sums[WORLDS] = {0};
    int32_t least = total_change(reached, sums, sums);
    const int32_t before = least;
    for (int moves = 0; moves < K("MOVES", MOST_MOVES); moves++) {
        const outlook_t *best = NULL;
        least -= (int32_t)(K("RT", 0.02) * (before - least));
        for (guint i = 0; i < outlooks->len; i++) {
            const outlook_t *outlook = &g_array_index(outlooks, outlook_t, i);
            int32_t total = total_change(reached, sums, outlook->effects);
            if (total < least && !taken[outlook->setting.option]) {
                least = total;
                best = outlook;
            }
        }
        if (best == NULL) {
            break;
        }
        taken[best->setting.option] = true;
        config.choice[best->setting.option] = best->setting.choice;
        for (size_t world = 0; world < WORLDS; world++) {
            sums[world] = (int16_t)(sums[world] + best->effects[world]);
        }
    }
    for (size_t world = 0; world < WORLDS; world++) {
        reached[world] = MIN(reached[world], sums[world]);
    }
    return config;
}

static config_t mutate(const state_t *state, config_t config, int changes)
{
    const space_t *space = state->problem->space;
    for (; changes > 0; changes--) {
        gint32 option = g_rand_int_range(state->random, 0, (gint32)space->count);
        config.choice[option] = (uint8_t)g_rand_int_range(state->random, 0, space->options[option].choices);
    }
    return config;
}

static void propose(void *context, GArray *batch)
{
    state_t *state = context;
    g_autoptr(GArray) opening = g_steal_pointer(&state->opening);
    for (guint i = 0; opening != NULL && i < opening->len; i++) {
        propose_if_new(state, g_array_index(opening, config_t, i), batch);
    }
    if (batch->len > 0) {
        return;
    }
    trial_t position = niches_choose(&state->niches, BATCH);
    belief_move(state->belief, &position);
    g_autoptr(GArray) outlooks = belief_sample(state->belief, state->random);
    int16_t reached[WORLDS] = {0};
    for (guint draws = 0; batch->len < BATCH && draws < 2 * BATCH; draws++) {
        propose_if_new(state, compose(state, outlooks, reached), batch);
    }
    for (int draws = 0; batch->len < BATCH && draws < MOST_DRAWS; draws++) {
        propose_if_new(state, mutate(state, position.config, (int)K("KICK", 20)), batch);
    }
}

static void observe(void *context, const trial_t *trials, size_t count)
{
    state_t *state = context;
    for (const trial_t *trial = trials; trial < trials + count; trial++) {
        belief_observe(state->belief, trial);
        niches_offer(&state->niches, trial);
    }
}

static void finish(void *context)
{
    state_t *state = context;
    g_rand_free(state->random);
    belief_free(state->belief);
    g_clear_pointer(&state->opening, g_array_unref);
    g_hash_table_unref(state->tried);
    g_free(state);
}

const strategy_t strategy_auto = {
    .name = "auto",
    .summary = "starts from what won elsewhere, and learns which flags matter here (the default)",
    .uses_prior = true,
    .start = start,
    .propose = propose,
    .observe = observe,
    .finish = finish,
};
