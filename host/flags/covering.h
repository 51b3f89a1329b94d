/* Covering arrays over a space's switches, as Burgstaller et al. (2024) sample with. */
#ifndef FLAGS_COVERING_H
#define FLAGS_COVERING_H

#include "flags/config.h"

#define COVERING_MAX_STRENGTH 4

/* Configurations (config_t) at -O3 that set every switch and have no conflict. For any `strength`
 * switches (2 to 4), each way of setting them that GCC accepts is in at least one. */
GArray *covering_array(const space_t *space, size_t strength, uint32_t seed);

#endif
