/* Drops the flags of an entry that make no difference to any member's image. */
#ifndef MEASURE_SHORTENING_H
#define MEASURE_SHORTENING_H

#include "measure/panel.h"

/* False for levels, scopes and pinned flags, which always stay. */
bool shortening_may_drop(const space_t *space, const char *flag);

/* Where compile time is an objective, a flag that saves some stays too. After a failure, the entry
 * has the shortest found so far. */
bool shortening_apply(const panel_t *panel, entry_t *entry, GError **error);

#endif
