/* Puts moves together into the candidates of one batch. */
#ifndef SEARCH_COMPOSE_H
#define SEARCH_COMPOSE_H

#include "search/belief.h"

typedef struct {
    const aim_t *aim;
    const GArray *outlooks;
    int16_t reached[WORLDS]; /* the least loss that the batch holds so far */
} composer_t;

/* Borrows both. `outlooks` is as belief_sample gives it. */
composer_t composer_start(const aim_t *aim, const GArray *outlooks);

/* The set of moves with the most expected improvement on the candidates before it. */
config_t composer_next(composer_t *composer);

#endif
