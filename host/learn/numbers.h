/* Vectors, as predictors keep and compare them. */
#ifndef LEARN_NUMBERS_H
#define LEARN_NUMBERS_H

#include "learn/training.h"

/* Normalised Milepost features, and then the dynamic counters as rates. */
#define PROFILE_NUMBERS (MILEPOST_FEATURES + DYNAMIC_COUNTERS)

json_t *numbers_to_json(const double *values, size_t count);

/* The same, to four decimal places, which keeps a model small. */
json_t *numbers_to_short_json(const double *values, size_t count);

/* Fails with ERROR_USAGE unless there are exactly `count`. */
bool numbers_from_json(const json_t *json, double *values, size_t count, GError **error);

/* The training programs' mean and standard deviation of each of PROFILE_NUMBERS. */
typedef struct {
    double mean[PROFILE_NUMBERS];
    double deviation[PROFILE_NUMBERS];
} scale_t;

/* Rounded as numbers_to_short_json does. */
scale_t scale_of(const training_t *training);
json_t *scale_to_json(const scale_t *scale);
bool scale_from_json(const json_t *json, scale_t *scale, GError **error);

/* In standard deviations from the mean, up to three. What is missing or never varied is 0. */
void scale_apply(const scale_t *scale, const features_t *features, double scaled[PROFILE_NUMBERS]);

#endif
