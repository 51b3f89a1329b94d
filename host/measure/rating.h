/* How good whole sets of entries are, beside one another. */
#ifndef MEASURE_RATING_H
#define MEASURE_RATING_H

#include "measure/panel.h"

#define ALL_MEMBERS SIZE_MAX

/* An ok entry's objectives over the baseline's, on one member or as means over all. */
vector_t rating_vector(const panel_t *panel, const entry_t *entry, size_t member);

/* Those vectors, of the entries that are ok and within the limits there. */
GArray *rating_vectors(const panel_t *panel, const GPtrArray *entries, size_t member);

/* Rates each of `count` arrays of vector_t. With one objective that is its least ratio, or NAN if
 * it is empty. With more it is its hypervolume, as a share of the box from 0 to the reference point
 * that is returned: a tenth beyond the worst of all the sets, so that their ends count. */
vector_t rating_compare(GArray *const *sets, size_t count, size_t objectives, double *ratings);

#endif
