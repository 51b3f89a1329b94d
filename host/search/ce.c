/* Combined elimination (Pan and Eigenmann, 2006), from -O3. A round flips each remaining switch
 * alone, takes the flip that helps most, then tries the other helpful ones in turn on top of it.
 * A flip that is taken is never undone. Switches that -O3 leaves off are flipped too. */
#include "search/strategy.h"

typedef struct {
    size_t option;
    double cost;
} flip_t;

typedef struct {
    const space_t *space;
    trial_t base;
    bool taken[SPACE_MAX_OPTIONS];
    GArray *flips; /* of flip_t: a round's candidates, then its helpful ones, best first */
    bool retesting;
    bool finished;
} state_t;

static void *start(const problem_t *problem)
{
    state_t *state = g_new(state_t, 1);
    *state = (state_t){.space = problem->space,
                       .base.cost = problem->baseline_cost,
                       .flips = g_array_new(FALSE, FALSE, sizeof(flip_t))};
    return state;
}

static void propose_flip(const state_t *state, size_t option, GArray *batch)
{
    config_t config = state->base.config;
    config_flip(state->space, option, &config);
    g_array_append_val(batch, config);
}

static void propose(void *context, GArray *batch)
{
    state_t *state = context;
    if (state->retesting) {
        propose_flip(state, g_array_index(state->flips, flip_t, 0).option, batch);
        return;
    }
    for (size_t i = 0; !state->finished && i < state->space->count; i++) {
        if (state->space->options[i].kind == OPTION_SWITCH && !state->taken[i]) {
            flip_t flip = {i, COST_FAILED};
            g_array_append_val(state->flips, flip);
            propose_flip(state, i, batch);
        }
    }
}

static int cheapest_first(const void *left, const void *right)
{
    double a = ((const flip_t *)left)->cost;
    double b = ((const flip_t *)right)->cost;
    return (a > b) - (a < b);
}

static void observe(void *context, const trial_t *trials, size_t count)
{
    state_t *state = context;
    for (guint i = (guint)count; i-- > 0;) {
        g_array_index(state->flips, flip_t, i).cost = trials[i].cost;
        if (trials[i].cost >= state->base.cost) {
            g_array_remove_index(state->flips, i);
        }
    }
    bool helped = state->retesting ? trials[0].cost < state->base.cost : state->flips->len > 0;
    if (!state->retesting) {
        g_array_sort(state->flips, cheapest_first);
        state->finished = !helped;
    }
    if (helped) {
        flip_t flip = g_array_index(state->flips, flip_t, 0);
        g_array_remove_index(state->flips, 0);
        config_flip(state->space, flip.option, &state->base.config);
        state->base.cost = flip.cost;
        state->taken[flip.option] = true;
    }
    state->retesting = state->flips->len > 0;
}

static void finish(void *context)
{
    state_t *state = context;
    g_array_unref(state->flips);
    g_free(state);
}

const strategy_t strategy_ce = {
    .name = "ce",
    .summary = "combined elimination from -O3; it needs a budget of about 700 to finish",
    .start = start,
    .propose = propose,
    .observe = observe,
    .finish = finish,
};
