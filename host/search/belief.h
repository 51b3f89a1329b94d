/* What the default search believes that each move would do to the configuration where it stands.
 * A move gives one option another choice, and its effect is the change in the logarithm of time.
 * Effects are taken to add up, roughly, and to drift as the search moves on. */
#ifndef SEARCH_BELIEF_H
#define SEARCH_BELIEF_H

#include "search/strategy.h"

typedef struct belief belief_t;

/* Borrows the problem. It stands at the baseline. */
belief_t *belief_new(const problem_t *problem);
void belief_free(belief_t *belief);

/* Learns from a trial that was made from where it stands. */
void belief_observe(belief_t *belief, const trial_t *trial);

/* Stands at `trial`, which did not fail. */
void belief_move(belief_t *belief, const trial_t *trial);

const trial_t *belief_position(const belief_t *belief);

#define WORLDS 256
#define EFFECT_UNIT 0.0005

/* One move's effect in each of several worlds that agree with the evidence. */
typedef struct {
    setting_t setting;
    int16_t effects[WORLDS]; /* in EFFECT_UNITs */
} outlook_t;

/* Of outlook_t, for each move that helps in some world. */
GArray *belief_sample(const belief_t *belief, GRand *random);

#endif
