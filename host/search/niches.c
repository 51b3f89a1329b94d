#include "search/niches.h"
#include "search/knob.h"

static double score(const trial_t *trial)
{
    return log(MAX(trial->cost, 1));
}

void niches_offer(niches_t *niches, const trial_t *trial)
{
    size_t place = (size_t)(log(MAX(trial->bytes, 1)) / log(K("WIDTH", 1.4)));
    niche_t *niche = &niches->niches[MIN(place, NICHES - 1)];
    if (trial->cost == COST_FAILED || (niche->filled && score(trial) >= score(&niche->best))) {
        return;
    }
    double gain = niche->filled ? score(&niche->best) - score(trial) : 0;
    *niche = (niche_t){true, *trial, niche->spent * exp(-gain / K("RENEW", 0.01))};
}

static double promise(const niche_t *niche)
{
    return K("NICHE", 0.04) / sqrt(1 + niche->spent / K("TAU", 8)) - K("THRIFT", 0) * log(MAX(niche->best.bytes, 1)) - score(&niche->best);
}

trial_t niches_choose(niches_t *niches, size_t trials)
{
    niche_t *chosen = niches->niches;
    for (niche_t *niche = niches->niches; niche < niches->niches + NICHES; niche++) {
        if (niche->filled && (!chosen->filled || promise(niche) > promise(chosen))) {
            chosen = niche;
        }
    }
    chosen->spent += (double)trials;
    return chosen->best;
}
