/* What a model's training programs say of a program that has not been measured yet, fitted to a
 * space. All changes are in the logarithm of time, against -O3. Read-only once made. */
#ifndef SEARCH_PRIOR_H
#define SEARCH_PRIOR_H

#include <jansson.h>

#include "flags/config.h"

typedef struct {
    size_t programs;
    /* Each program witnesses each setting twice: as measured alone, and as fitted among others. */
    size_t witnesses;
    size_t first_move[SPACE_MAX_OPTIONS + 1]; /* by option; a move is that plus the choice */
    double *changes;                          /* by move, then by witness */
    GArray *anchors;                          /* of config_t: whole sets that did well somewhere */
    double *anchor_changes;                   /* by anchor, then by program */
} prior_t;

/* `learnt` is what the `effects` predictor learnt, or NULL for a prior that knows nothing. The
 * program `left_out` (may be NULL) has no say. Fails with ERROR_USAGE. */
prior_t *prior_new(json_t *learnt, const space_t *space, const char *left_out, GError **error);
void prior_free(prior_t *prior);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(prior_t, prior_free)

static inline size_t prior_move(const prior_t *prior, size_t option, uint8_t choice)
{
    return prior->first_move[option] + choice;
}

#endif
