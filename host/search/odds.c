#include "search/odds.h"
#include "search/knob.h"

const float effect_sizes[SIZES] = {-0.25F, -0.12F, -0.06F, -0.03F, -0.015F, -0.006F, -0.002F, 0,
                                   0.002F, 0.006F, 0.015F, 0.03F,  0.06F,   0.12F,   0.25F,   0.5F};

/* The effects of any change that alters the code at all. */
static const float any_change[SIZES] = {0.002F, 0.008F, 0.02F, 0.04F, 0.07F, 0.09F, 0.1F,  0,
                                        0.13F,  0.14F,  0.14F, 0.11F, 0.08F, 0.04F, 0.02F, 0.01F};

static size_t nearest_size(double change)
{
    size_t size = 0;
    while (size + 1 < SIZES && 2 * change > (double)(effect_sizes[size] + effect_sizes[size + 1])) {
        size++;
    }
    return size;
}

static void add_witnesses(const prior_t *prior, size_t from, size_t to, double weight, odds_t *odds)
{
    const double *before = prior->changes + from * prior->witnesses;
    const double *after = prior->changes + to * prior->witnesses;
    for (size_t w = 0; w < prior->witnesses; w++) {
        double share = w < prior->programs ? 1 - K("FIT", 0) : K("FIT", 0);
        odds->of[nearest_size(after[w] - before[w])] += (float)(weight * share / (double)prior->programs);
    }
}

odds_t odds_of_move(const problem_t *problem, const config_t *from, setting_t to)
{
    const prior_t *prior = problem->prior;
    const option_t *option = &problem->space->options[to.option];
    uint8_t current = from->choice[to.option];
    size_t before = prior_move(prior, to.option, current);
    size_t after = prior_move(prior, to.option, to.choice);
    uint8_t flipped = option->on_at_o3 ? CHOICE_OFF : CHOICE_ON;
    bool restates = option->kind == OPTION_SWITCH && to.choice != CHOICE_UNSET && to.choice != flipped;
    odds_t odds = {{0}};
    if (current == to.choice || (restates && (current == flipped || (option->on_at_o3 && from->choice[SPACE_LEVEL] == 0)))) {
        odds.of[SIZE_NONE] = 1;
        return odds;
    }
    if (restates) { /* it undoes what the level, or another flag, may have implied */
        add_witnesses(prior, prior_move(prior, to.option, flipped), after, K("IMPLIED", 0.1), &odds);
    } else {
        add_witnesses(prior, before, after, 1, &odds);
    }
    double active = 0;
    for (size_t size = 0; size < SIZES; size++) {
        active += size != SIZE_NONE ? (double)odds.of[size] : 0;
    }
    double floor = prior->programs == 0 ? 0.25 : restates ? K("FLOOR", 0.02) / 4 : K("FLOOR", 0.02);
    if (option->kind == OPTION_PARAM) floor = MAX(floor, K("PFLOOR", 0));
    if (K("FLAT", 0) > 0) { active = restates ? 0.01 : 0.25; odds = (odds_t){{0}}; floor = active * (1 - K("SMOOTH", 0.2)); }
    odds.of[SIZE_NONE] = 0;
    float total = 0;
    for (size_t size = 0; size < SIZES; size++) {
        odds.of[size] = (float)((1 - K("SMOOTH", 0.2)) * odds.of[size] + (K("SMOOTH", 0.2) * active + floor) * any_change[size]);
        if (size < SIZE_NONE) odds.of[size] *= (float)K("HOPE", 0.5);
        total += odds.of[size];
    }
    odds.of[SIZE_NONE] = MAX(1 - total, 0.05F);
    return odds;
}
