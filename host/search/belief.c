#include "search/belief.h"

#include "search/inference.h"
#include "search/knob.h"

/* A failure counts as this much slower, and nothing counts as more. */
#define WORST_CHANGE 0.4
#define NEGLIGIBLE 0.002F

enum {
    REMEMBERED = 160
};

/* Where something was seen. */
typedef struct {
    digest_t image;
    double log_cost;
    double log_bytes;
} place_t;

typedef struct {
    config_t from;
    config_t to;
    digest_t image;
    double change;
    place_t place;
} evidence_t;

/* Two choices of an option gave the same code. */
typedef struct {
    bool seen;
    uint8_t other;
    place_t place;
} sameness_t;

struct belief {
    const problem_t *problem;
    trial_t position;
    place_t place; /* of the position */
    GArray *evidence;     /* of evidence_t, oldest first */
    sameness_t *sameness; /* by move */
};

static place_t place_of(const trial_t *trial)
{
    return (place_t){trial->image, log(MAX(trial->cost, 1)), log(MAX(trial->bytes, 1))};
}

belief_t *belief_new(const problem_t *problem)
{
    belief_t *belief = g_new(belief_t, 1);
    *belief = (belief_t){problem, problem->baseline, place_of(&problem->baseline), g_array_new(FALSE, FALSE, sizeof(evidence_t)),
                         g_new0(sameness_t, problem->prior->first_move[problem->space->count])};
    return belief;
}

void belief_free(belief_t *belief)
{
    g_array_unref(belief->evidence);
    g_free(belief->sameness);
    g_free(belief);
}

const trial_t *belief_position(const belief_t *belief)
{
    return &belief->position;
}

static bool same_code(const digest_t *a, const digest_t *b)
{
    return K("SAME", 1) > 0 && a->text[0] != '\0' && digest_equal(a, b);
}

static void note_sameness(const belief_t *belief, const config_t *a, const config_t *b)
{
    const prior_t *prior = belief->problem->prior;
    for (size_t i = 0; i < belief->problem->space->count; i++) {
        if (a->choice[i] != b->choice[i]) {
            belief->sameness[prior_move(prior, i, a->choice[i])] = (sameness_t){true, b->choice[i], belief->place};
            belief->sameness[prior_move(prior, i, b->choice[i])] = (sameness_t){true, a->choice[i], belief->place};
        }
    }
}

static double change_to(const belief_t *belief, const trial_t *trial)
{
    return MIN(log(MAX(trial->cost, 1) / MAX(belief->position.cost, 1)), WORST_CHANGE);
}

void belief_observe(belief_t *belief, const trial_t *trial)
{
    if (same_code(&trial->image, &belief->position.image)) {
        note_sameness(belief, &trial->config, &belief->position.config);
        return;
    }
    for (guint i = belief->evidence->len; i-- > 0;) {
        const evidence_t *earlier = &g_array_index(belief->evidence, evidence_t, i);
        if (same_code(&trial->image, &earlier->image)) {
            note_sameness(belief, &trial->config, &earlier->to);
            break;
        }
    }
    if (belief->evidence->len == REMEMBERED) {
        g_array_remove_index(belief->evidence, 0);
    }
    evidence_t evidence = {belief->position.config, trial->config, trial->image,
                           change_to(belief, trial), belief->place};
    if (trial->cost != COST_FAILED) evidence.change += K("LAMBDA", 0) * log(trial->bytes / belief->position.bytes);
    g_array_append_val(belief->evidence, evidence);
}

void belief_move(belief_t *belief, const trial_t *trial)
{
    belief->position = *trial;
    belief->place = place_of(trial);
}

/* From 0, for what was seen with this very code, towards 1. */
static double staleness(const belief_t *belief, const place_t *there)
{
    const place_t *here = &belief->place;
    if (same_code(&here->image, &there->image)) {
        return 0;
    }
    return -expm1(-K("D0", 0.08) - K("D1", 3) * fabs(here->log_cost - there->log_cost) - K("D2", 0.3) * fabs(here->log_bytes - there->log_bytes));
}

/* False if the move is as good as known to do nothing. */
static bool find_odds(const belief_t *belief, setting_t setting, odds_t *odds)
{
    const config_t *here = &belief->position.config;
    const sameness_t *sameness = &belief->sameness[prior_move(belief->problem->prior, setting.option, setting.choice)];
    float doubt = sameness->seen && sameness->other == here->choice[setting.option]
                      ? (float)(K("WAKE", 0.4) * staleness(belief, &sameness->place)) : 1;
    *odds = odds_of_move(belief->problem, here, setting);
    float active = 0;
    for (size_t size = 0; size < SIZES; size++) {
        if (size != SIZE_NONE) {
            odds->of[size] *= doubt;
            active += odds->of[size];
        }
    }
    odds->of[SIZE_NONE] += (1 - doubt) * MAX(0.5F - odds->of[SIZE_NONE], 0);
    return active > NEGLIGIBLE;
}

/* `unknowns` is by move: 0, or one more than its place in the inference. */
static void add_evidence(const belief_t *belief, const evidence_t *evidence, const size_t *unknowns, inference_t *inference)
{
    const prior_t *prior = belief->problem->prior;
    double size = fabs(evidence->change);
    double spread = K("S0", 0.001) + K("S1", 0.18) * size + staleness(belief, &evidence->place) * (K("S2", 0.02) + K("S3", 0.4) * size);
    inference_add_sum(inference, (float)evidence->change, (float)spread);
    for (size_t i = 0; i < belief->problem->space->count; i++) {
        size_t from = unknowns[prior_move(prior, i, evidence->from.choice[i])];
        size_t to = unknowns[prior_move(prior, i, evidence->to.choice[i])];
        if (from != to && from != 0) {
            inference_add_term(inference, from - 1, -1);
        }
        if (from != to && to != 0) {
            inference_add_term(inference, to - 1, 1);
        }
    }
}

static void drop_hopeless(GArray *outlooks)
{
    for (guint i = outlooks->len; i-- > 0;) {
        const int16_t *effects = g_array_index(outlooks, outlook_t, i).effects;
        bool helps = false;
        for (size_t world = 0; world < WORLDS; world++) {
            helps = helps || effects[world] < 0;
        }
        if (!helps) {
            g_array_remove_index_fast(outlooks, i);
        }
    }
}

GArray *belief_sample(const belief_t *belief, GRand *random)
{
    const space_t *space = belief->problem->space;
    const prior_t *prior = belief->problem->prior;
    GArray *outlooks = g_array_new(FALSE, FALSE, sizeof(outlook_t));
    g_autofree odds_t *odds = g_new(odds_t, prior->first_move[space->count]);
    g_autofree size_t *unknowns = g_new0(size_t, prior->first_move[space->count]);
    for (size_t i = 0; i < space->count; i++) {
        for (uint8_t choice = 0; choice < space->options[i].choices; choice++) {
            outlook_t outlook = {.setting = {i, choice}};
            if (K("PARAMS", 1) == 0 && space->options[i].kind != OPTION_SWITCH) continue;
            if (find_odds(belief, outlook.setting, &odds[outlooks->len])) {
                g_array_append_val(outlooks, outlook);
                unknowns[prior_move(prior, i, choice)] = outlooks->len;
            }
        }
    }
    g_autoptr(inference_t) inference = inference_new(odds, outlooks->len, g_rand_int(random));
    for (guint i = 0; i < belief->evidence->len; i++) {
        add_evidence(belief, &g_array_index(belief->evidence, evidence_t, i), unknowns, inference);
    }
    int16_t units[SIZES];
    for (size_t size = 0; size < SIZES; size++) {
        units[size] = (int16_t)lround((double)effect_sizes[size] / EFFECT_UNIT);
    }
    for (size_t world = 0; world < WORLDS; world++) {
        const uint8_t *sizes = inference_draw(inference);
        for (guint i = 0; i < outlooks->len; i++) {
            g_array_index(outlooks, outlook_t, i).effects[world] = units[sizes[i]];
        }
    }
    drop_hopeless(outlooks);
    return outlooks;
}
