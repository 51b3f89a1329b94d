/* A configuration: one choice for each option of a space. A plain value; zeroed, it is -O3. */
#ifndef FLAGS_CONFIG_H
#define FLAGS_CONFIG_H

#include "flags/space.h"

typedef struct {
    uint8_t choice[SPACE_MAX_OPTIONS];
} config_t;

/* The level, then each option that is set, in the space's order, then the pinned flags. The caller
 * frees it. */
GStrv config_flags(const space_t *space, const config_t *config);

/* Sets those of `flags` that the space has, in order, and returns how many it has not. */
size_t config_apply(const space_t *space, const char *const *flags, config_t *config);

/* Changes the second of each conflicting pair: a switch to its opposite, others to unset. */
void config_repair(const space_t *space, config_t *config);

/* A set of configurations. Adding is true if it was not there. */
GHashTable *config_set_new(void);
bool config_set_add(GHashTable *set, const config_t *config);

/* The protocol of Blackmore et al. (2015): -O1, -O2 or -O3, and each switch on or off with
 * probability 1/2. Choices and params stay unset. */
config_t config_random(const space_t *space, GRand *random);

#endif
