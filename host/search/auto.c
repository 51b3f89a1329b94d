/* The default search: a climb from -O3. It first tries the moves that most often pay on this core,
 * each on top of the best so far, and then random ones. When several moves of a batch help, their
 * union is tried next. Only a strict gain is kept, so the list of flags stays short. */
#include "search/strategy.h"

enum {
    /* Fixed, so that the search is the same at any -j. */
    BATCH = 4,
    /* Three flips in four change nothing, so a random move makes several. */
    MOST_FLIPS = 8,
    MOST_DRAWS = 100,
};

static const char *const likely_moves[] = {
    "-funroll-all-loops",
    "--param=max-completely-peeled-insns=1000 --param=max-completely-peel-times=32",
    ("--param=max-inline-insns-auto=200 --param=max-inline-insns-single=600 "
     "--param=large-stack-frame=2048"),
    "-fno-schedule-insns",
    "-O2",
    "-fno-tree-loop-distribute-patterns",
    "-fno-ivopts",
    "-fno-tree-loop-vectorize -fno-tree-slp-vectorize",
    ("--param=max-unroll-times=16 --param=max-unrolled-insns=1000 "
     "--param=max-average-unrolled-insns=600"),
    "-ftracer",
    "-fira-region=all",
    "-mbranch-cost=4",
    "-fno-tree-pre",
    "-fno-if-conversion",
    "-fno-tree-reassoc",
    "-fno-schedule-insns2",
    "-mslow-flash-data",
    "-fno-tree-ter",
    "-fno-split-paths",
    "-mtune=cortex-m7",
    "-fno-tree-dominator-opts",
    "-fno-crossjumping -fno-tree-tail-merge",
    "-fno-tree-loop-im -fno-move-loop-invariants",
    "-fcode-hoisting",
    ("--param=max-completely-peeled-insns=2500 --param=max-completely-peel-times=64 "
     "--param=max-peel-branches=128"),
    "-fno-guess-branch-probability",
    "-fno-section-anchors",
    "-fno-tree-forwprop",
    "--param=max-inline-insns-auto=600 --param=early-inlining-insns=120",
    "-fno-if-conversion2",
    "-fira-loop-pressure",
    "-fipa-pta",
};

typedef struct {
    const space_t *space;
    GRand *random;
    trial_t best;
    size_t next_move;
    config_t united;
    bool has_united;
    GHashTable *tried;
} state_t;

static bool propose_if_new(const state_t *state, const config_t *config, GArray *batch)
{
    bool is_new = g_hash_table_add(state->tried, g_bytes_new(config, sizeof *config));
    if (is_new && batch != NULL) {
        g_array_append_vals(batch, config, 1);
    }
    return is_new;
}

static void *start(const problem_t *problem)
{
    state_t *state = g_new(state_t, 1);
    *state = (state_t){.space = problem->space,
                       .random = g_rand_new_with_seed(problem->seed),
                       .best = problem->baseline,
                       .tried = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
                                                      (GDestroyNotify)g_bytes_unref, NULL)};
    propose_if_new(state, &state->best.config, NULL);
    return state;
}

static size_t draw(const state_t *state, size_t count)
{
    return (size_t)g_rand_int_range(state->random, 0, (gint32)count);
}

static void apply_likely_move(const state_t *state, size_t move, config_t *config)
{
    g_auto(GStrv) flags = g_strsplit(likely_moves[move], " ", -1);
    config_apply(state->space, (const char *const *)flags, config);
}

static void apply_random_move(const state_t *state, config_t *config)
{
    if (draw(state, 4) == 0) { /* it may pay now that the rest has changed */
        apply_likely_move(state, draw(state, G_N_ELEMENTS(likely_moves)), config);
        return;
    }
    for (size_t flips = 1 + draw(state, MOST_FLIPS); flips > 0; flips--) {
        size_t index = draw(state, state->space->count);
        const option_t *option = &state->space->options[index];
        if (option->kind == OPTION_SWITCH) {
            config_flip(state->space, index, config);
        } else {
            config->choice[index] = (uint8_t)draw(state, option->choices);
        }
    }
}

static void propose(void *context, GArray *batch)
{
    state_t *state = context;
    if (state->has_united) {
        propose_if_new(state, &state->united, batch);
    }
    for (int draws = 0; batch->len < BATCH && draws < MOST_DRAWS; draws++) {
        config_t config = state->best.config;
        if (state->next_move < G_N_ELEMENTS(likely_moves)) {
            apply_likely_move(state, state->next_move++, &config);
        } else {
            apply_random_move(state, &config);
        }
        propose_if_new(state, &config, batch);
    }
}

static void observe(void *context, const trial_t *trials, size_t count)
{
    state_t *state = context;
    const trial_t before = state->best;
    state->united = before.config;
    size_t gains = 0;
    for (const trial_t *trial = trials; trial < trials + count; trial++) {
        if (trial->cost >= before.cost) {
            continue;
        }
        gains++;
        for (size_t i = 0; i < state->space->count; i++) {
            if (trial->config.choice[i] != before.config.choice[i]) {
                state->united.choice[i] = trial->config.choice[i];
            }
        }
        if (trial->cost < state->best.cost) {
            state->best = *trial;
        }
    }
    state->has_united = gains > 1;
}

static void finish(void *context)
{
    state_t *state = context;
    g_rand_free(state->random);
    g_hash_table_unref(state->tried);
    g_free(state);
}

const strategy_t strategy_auto = {
    .name = "auto",
    .summary = "climbs from -O3, trying the likeliest changes first (the default)",
    .start = start,
    .propose = propose,
    .observe = observe,
    .finish = finish,
};
