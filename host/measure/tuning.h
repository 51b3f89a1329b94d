/* One program's search, from its baseline to a short list of flags. */
#ifndef MEASURE_TUNING_H
#define MEASURE_TUNING_H

#include "learn/model.h"
#include "measure/subject.h"
#include "measure/winners.h"
#include "search/strategy.h"

#define NO_DEADLINE INT64_MAX

typedef struct {
    const strategy_t *strategy;
    const space_t *space;
    uint32_t seed;
    size_t budget;
    bool full_space;      /* as problem_t's */
    const model_t *model; /* for a method that starts from one */
    const winners_t *winners; /* for a warm start; else NULL */
    int64_t deadline;     /* for the search, on g_get_monotonic_time's clock */
} tuning_plan_t;

#define TUNING_FINALISTS 3

typedef struct {
    GStrv flags;
    measurement_t measurement;
} finalist_t;

/* A new best. */
typedef struct {
    int64_t evaluations;
    double seconds; /* as tuning_t's */
    double ratio;
} milestone_t;

/* Zero it first. Once started it is whole, even after a later step fails. */
typedef struct {
    measurement_t baseline;
    measurement_t best;
    GStrv flags; /* of the best; NULL until started */
    /* The fastest few that beat the baseline, each with its own image, as they were proposed. */
    finalist_t finalists[TUNING_FINALISTS];
    size_t finalist_count;
    bool folded;
    int64_t evaluations;
    int64_t failures; /* evaluations that were neither ok nor suspect */
    /* What the search costs one core with an empty store: work that was found there counts for as
     * long as it took when it was done. */
    double seconds;
    double choosing_seconds; /* the part that the method spent choosing candidates */
    GArray *curve;           /* of milestone_t; NULL until started */
    /* The fastest suspect candidate, if `suspects` is not 0. */
    int64_t suspects;
    measurement_t suspect;
    GStrv suspect_flags;
    /* Compiles really made, as against found in the store. */
    int64_t reference_compiles;
    int64_t search_compiles;
    int64_t shortening_compiles;
} tuning_t;

void tuning_clear(tuning_t *tuning);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(tuning_t, tuning_clear)

/* Measures the baseline. The other steps need it to be ok. */
bool tuning_start(subject_t *subject, tuning_t *tuning, GError **error);

bool tuning_search(subject_t *subject, const tuning_plan_t *plan, tuning_t *tuning, GError **error);

/* Drops the flags that make no difference to the best image. */
bool tuning_shorten(subject_t *subject, tuning_t *tuning, GError **error);

/* Best over baseline; NAN if the baseline failed. */
double tuning_ratio(const tuning_t *tuning);

/* The best ratio within so many evaluations and so many seconds. */
double tuning_ratio_within(const tuning_t *tuning, int64_t evaluations, double seconds);

/* Seconds a candidate, each being run once: the normalised tuning time of ACE's paper. */
double tuning_normalised_seconds(const tuning_t *tuning);

#endif
