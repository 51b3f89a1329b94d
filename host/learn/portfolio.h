/* Chooses flags for a weighted group of training programs, from what each flag did to each of them
 * and from whole configurations that were measured. All changes are in the logarithm of time. */
#ifndef LEARN_PORTFOLIO_H
#define LEARN_PORTFOLIO_H

#include "learn/training.h"

typedef struct {
    size_t programs;
    size_t flag_count;
    const char **flags;
    size_t *option;  /* by flag: the first flag that it cannot go with, or itself */
    double *changes; /* by flag, then by program */
    size_t anchor_count;
    bool *anchor_flags;     /* by anchor, then by flag */
    double *anchor_changes; /* by anchor, then by program */
} portfolio_t;

/* A new reference, with the keys "flags", "anchors" and "alone". NULL if no flag helped any
 * program. */
json_t *portfolio_learn(const training_t *training);

/* Into a zeroed portfolio, which borrows from `json`. Fails with ERROR_USAGE. */
bool portfolio_read(json_t *json, size_t programs, portfolio_t *portfolio, GError **error);
void portfolio_clear(portfolio_t *portfolio);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(portfolio_t, portfolio_clear)

double portfolio_mean_change(const portfolio_t *portfolio, size_t flag, const double *weights);

/* Sets `taken`, by flag, and `outcomes`: the change that each program should see. */
void portfolio_choose(const portfolio_t *portfolio, const double *weights, bool *taken,
                      double *outcomes);

#endif
