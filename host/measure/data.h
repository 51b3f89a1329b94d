/* Compares the global variables that builds of one program leave behind. Layouts move, so
 * variables are matched by name, and pointers as symbol plus offset. */
#ifndef MEASURE_DATA_H
#define MEASURE_DATA_H

#include "build/builder.h"

typedef struct expected_data expected_data_t;

/* `data` is a run's. Borrows all three arguments. */
expected_data_t *expected_data_new(const build_target_t *target, const image_t *image,
                                   GBytes *data);
void expected_data_free(expected_data_t *expected);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(expected_data_t, expected_data_free)

/* Forgets each word on which this other, trusted build differs, and each variable it lacks. */
void expected_data_narrow(expected_data_t *expected, const image_t *image, GBytes *data);

/* The first difference, as "table+8", or NULL. The caller frees it. A variable that the compiler
 * has removed is no difference. */
char *expected_data_difference(const expected_data_t *expected, const image_t *image, GBytes *data);

#endif
