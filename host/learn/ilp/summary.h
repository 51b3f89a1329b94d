/* How a program's Milepost features compare with the training programs': the background of ILP+FV.
 */
#ifndef LEARN_ILP_SUMMARY_H
#define LEARN_ILP_SUMMARY_H

#include "learn/features/facts.h"
#include "learn/training.h"

/* A new reference: for each normalised feature, its mean and three quartiles. */
json_t *summary_of(const training_t *training);

/* The facts from FIRST_VECTOR_PREDICATE on. Fails with ERROR_USAGE. */
facts_t *summary_facts(const json_t *summary, const features_t *features, GError **error);

/* Appends the same as Prolog, over ft(Feature, Program, Value). */
void summary_define(const json_t *summary, GString *prolog);

#endif
