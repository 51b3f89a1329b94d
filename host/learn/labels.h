/* What a program's best configurations have in common. Only those of one kind of sweep count. */
#ifndef LEARN_LABELS_H
#define LEARN_LABELS_H

#include "learn/training.h"

/* The fastest `most` of them that take at most `slack` times the time of the fastest, as recipe_t.
 * The caller frees the array. */
GPtrArray *good_recipes(const example_t *example, sweep_kind_t kind, double slack, size_t most);

/* How many of `recipes` have a switch on. */
size_t count_on(const GPtrArray *recipes, size_t which);

/* As example_t's `labels`, after Blackmore et al. (2015). The caller frees them. */
label_t *labels_of(const example_t *example, size_t switches);

#endif
