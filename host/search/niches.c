#include "search/niches.h"

#define WIDTH 1.4  /* of a niche, as a ratio of sizes */
#define PATIENCE 8 /* trials */

/* In the logarithm of cost. */
#define FRESH_BONUS 0.04
#define REFRESHING_GAIN 0.01
#define LIMIT_HANDICAP 0.03
#define EXCESS_HANDICAP 2

void niches_offer(niches_t *niches, const trial_t *trial)
{
    if (trial_is_feasible(trial, niches->axes) &&
        (niches->best == 0 || trial->scores[0] < niches->best)) {
        niches->best = trial->scores[0];
    }
    size_t place = (size_t)(log(MAX(trial->bytes, 1)) / log(WIDTH));
    niche_t *niche = &niches->niches[MIN(place, NICHES - 1)];
    if (trial->cost == COST_FAILED || (niche->filled && trial->cost >= niche->best.cost)) {
        return;
    }
    double gain = niche->filled ? log(niche->best.cost / trial->cost) : 0;
    *niche = (niche_t){true, *trial, niche->spent * exp(-gain / REFRESHING_GAIN)};
}

/* Once the limits have been met, one that is a little past them is still worth some trials. */
static double promise(const niches_t *niches, const niche_t *niche)
{
    double excess = trial_excess(&niche->best, niches->axes);
    double loss = excess > 0 && niches->best > 0
                      ? log(niche->best.scores[0]) + LIMIT_HANDICAP + EXCESS_HANDICAP * excess
                      : log(niche->best.cost);
    return FRESH_BONUS / sqrt(1 + niche->spent / PATIENCE) - loss;
}

aim_t niches_aim(niches_t *niches, size_t trials)
{
    niche_t *chosen = niches->niches;
    for (niche_t *niche = niches->niches; niche < niches->niches + NICHES; niche++) {
        if (niche->filled &&
            (!chosen->filled || promise(niches, niche) > promise(niches, chosen))) {
            chosen = niche;
        }
    }
    chosen->spent += (double)trials;
    aim_t aim = {.from = chosen->best};
    double to_beat = niches->best > 0 ? niches->best : HUGE_VAL;
    aim_add(&aim, 0, trial_is_feasible(&aim.from, niches->axes) ? aim.from.scores[0] : to_beat);
    return aim;
}
