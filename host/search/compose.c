#include "search/compose.h"

#include <string.h>

#define LEAST_SHARE 0.02 /* of a candidate's gain so far, that a further move must add */

/* Together these keep every sum within an int16_t. */
enum {
    MOST_MOVES = 30,
    MOST_OFFSET = 2000
};

/* How far each of the aim's axes is above its score, in each world. */
typedef struct {
    int16_t above[MAX_AXES][WORLDS];
} margins_t;

static const outlook_t no_move;

static margins_t margins_at_start(const aim_t *aim)
{
    margins_t margins;
    for (size_t lane = 0; lane < aim->count; lane++) {
        double units =
            ceil(log(aim->from.scores[aim->axes[lane]] / aim->scores[lane]) / EFFECT_UNIT);
        for (size_t world = 0; world < WORLDS; world++) {
            margins.above[lane][world] = (int16_t)CLAMP(units, -MOST_OFFSET, MOST_OFFSET);
        }
    }
    return margins;
}

/* A world's loss is its first margin, or that of a bound which it breaks by more. Fills `losses`
 * with the less of that and what the batch has reached, and returns their sum. */
static int32_t find_losses(const composer_t *composer, const margins_t *margins,
                           const outlook_t *move, int16_t *restrict losses)
{
    for (size_t world = 0; world < WORLDS; world++) {
        losses[world] = (int16_t)(margins->above[0][world] + move->effects[0][world]);
    }
    for (size_t lane = 1; lane < composer->aim->count; lane++) {
        for (size_t world = 0; world < WORLDS; world++) {
            int16_t above = (int16_t)(margins->above[lane][world] + move->effects[lane][world]);
            int16_t breach = (int16_t)(above > 0 ? above : INT16_MIN);
            losses[world] = MAX(losses[world], breach);
        }
    }
    int32_t total = 0;
    for (size_t world = 0; world < WORLDS; world++) {
        losses[world] = MIN(losses[world], composer->reached[world]);
        total += losses[world];
    }
    return total;
}

static void take(composer_t *composer, const margins_t *margins)
{
    int16_t losses[WORLDS];
    find_losses(composer, margins, &no_move, losses);
    memcpy(composer->reached, losses, sizeof losses);
}

composer_t composer_start(const aim_t *aim, const GArray *outlooks)
{
    composer_t composer = {.aim = aim, .outlooks = outlooks};
    for (size_t world = 0; world < WORLDS; world++) {
        composer.reached[world] = INT16_MAX;
    }
    margins_t margins = margins_at_start(aim);
    take(&composer, &margins);
    return composer;
}

config_t composer_next(composer_t *composer)
{
    config_t config = composer->aim->from.config;
    bool taken[SPACE_MAX_OPTIONS] = {false};
    margins_t margins = margins_at_start(composer->aim);
    int16_t losses[WORLDS];
    const int32_t before = find_losses(composer, &margins, &no_move, losses);
    int32_t least = before;
    for (int moves = 0; moves < MOST_MOVES; moves++) {
        const outlook_t *best = NULL;
        least -= (int32_t)(LEAST_SHARE * (before - least));
        for (guint i = 0; i < composer->outlooks->len; i++) {
            const outlook_t *outlook = &g_array_index(composer->outlooks, outlook_t, i);
            int32_t total = find_losses(composer, &margins, outlook, losses);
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
        for (size_t lane = 0; lane < composer->aim->count; lane++) {
            for (size_t world = 0; world < WORLDS; world++) {
                margins.above[lane][world] =
                    (int16_t)(margins.above[lane][world] + best->effects[lane][world]);
            }
        }
    }
    take(composer, &margins);
    return config;
}
