#include "learn/numbers.h"

#define FARTHEST 3

static double rounded(double value)
{
    return round(value * 1e4) / 1e4;
}

json_t *numbers_to_json(const double *values, size_t count)
{
    json_t *json = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(json, values[i] == 0 ? json_integer(0) : json_real(values[i]));
    }
    return json;
}

json_t *numbers_to_short_json(const double *values, size_t count)
{
    g_autofree double *short_values = g_new(double, count + 1);
    for (size_t i = 0; i < count; i++) {
        short_values[i] = rounded(values[i]);
    }
    return numbers_to_json(short_values, count);
}

bool numbers_from_json(const json_t *json, double *values, size_t count, GError **error)
{
    bool sound = json_is_array(json) && json_array_size(json) == count;
    for (size_t i = 0; i < count; i++) {
        sound = sound && json_is_number(json_array_get(json, i));
        values[i] = json_number_value(json_array_get(json, i));
    }
    return sound || fail(error, ERROR_USAGE, "expected a list of %zu numbers", count);
}

/* Returns how many of them are known. */
static size_t profile_of(const features_t *features, double profile[PROFILE_NUMBERS])
{
    const double *counts = features->dynamic;
    double *rates = profile + MILEPOST_FEATURES;
    features_normalise(features, profile);
    for (size_t i = 0; i < DYNAMIC_COUNTERS; i++) {
        rates[i] = counts[i] / fmax(counts[DYNAMIC_INSTRUCTIONS], 1);
    }
    /* Sizes count by their order of magnitude. */
    rates[DYNAMIC_INSTRUCTIONS] = 0;
    rates[DYNAMIC_DISTINCT_INSTRUCTIONS] = log1p(counts[DYNAMIC_DISTINCT_INSTRUCTIONS]);
    return features->has_dynamic ? PROFILE_NUMBERS : MILEPOST_FEATURES;
}

scale_t scale_of(const training_t *training)
{
    scale_t scale = {0};
    double counts[PROFILE_NUMBERS] = {0};
    for (guint e = 0; e < training->examples->len; e++) {
        double profile[PROFILE_NUMBERS];
        size_t known = profile_of(training_example(training, e)->features, profile);
        for (size_t i = 0; i < known; i++) {
            counts[i]++;
            scale.mean[i] += profile[i];
            scale.deviation[i] += profile[i] * profile[i];
        }
    }
    for (size_t i = 0; i < PROFILE_NUMBERS; i++) {
        double mean = scale.mean[i] / fmax(counts[i], 1);
        double variance = scale.deviation[i] / fmax(counts[i], 1) - mean * mean;
        scale.mean[i] = rounded(mean);
        scale.deviation[i] = rounded(sqrt(fmax(variance, 0)));
    }
    return scale;
}

json_t *scale_to_json(const scale_t *scale)
{
    return json_pack("{so so}", "mean", numbers_to_json(scale->mean, PROFILE_NUMBERS), "deviation",
                     numbers_to_json(scale->deviation, PROFILE_NUMBERS));
}

bool scale_from_json(const json_t *json, scale_t *scale, GError **error)
{
    return numbers_from_json(json_object_get(json, "mean"), scale->mean, PROFILE_NUMBERS, error) &&
           numbers_from_json(json_object_get(json, "deviation"), scale->deviation, PROFILE_NUMBERS,
                             error);
}

void scale_apply(const scale_t *scale, const features_t *features, double scaled[PROFILE_NUMBERS])
{
    size_t known = profile_of(features, scaled);
    for (size_t i = 0; i < PROFILE_NUMBERS; i++) {
        double value = i < known && scale->deviation[i] > 0
                           ? (scaled[i] - scale->mean[i]) / scale->deviation[i]
                           : 0;
        scaled[i] = CLAMP(value, -FARTHEST, FARTHEST);
    }
}
