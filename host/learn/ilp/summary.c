#include "learn/ilp/summary.h"

#include "learn/numbers.h"

enum {
    MEAN,
    FIRST_QUARTILE,
    SUMMARY_VALUES = 4
};

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

json_t *summary_of(const training_t *training)
{
    json_t *summary = json_array();
    guint count = training->examples->len;
    g_autofree double *values = g_new(double, count);
    for (size_t feature = 0; feature < MILEPOST_FEATURES; feature++) {
        double row[SUMMARY_VALUES] = {0};
        for (guint i = 0; i < count; i++) {
            double normalised[MILEPOST_FEATURES];
            features_normalise(training_example(training, i)->features, normalised);
            values[i] = normalised[feature];
            row[MEAN] += values[i];
        }
        row[MEAN] = features_round(row[MEAN] / count);
        qsort(values, count, sizeof *values, ascending);
        for (size_t quarter = 1; quarter < SUMMARY_VALUES; quarter++) {
            row[quarter] = values[(count - 1) * quarter / 4];
        }
        json_array_append_new(summary, numbers_to_json(row, SUMMARY_VALUES));
    }
    return summary;
}

facts_t *summary_facts(const json_t *summary, const features_t *features, GError **error)
{
    g_autoptr(facts_t) facts = facts_new();
    double normalised[MILEPOST_FEATURES];
    features_normalise(features, normalised);
    for (size_t feature = 0; feature < MILEPOST_FEATURES; feature++) {
        double row[SUMMARY_VALUES];
        if (!numbers_from_json(json_array_get(summary, feature), row, SUMMARY_VALUES, error)) {
            return NULL;
        }
        double value = normalised[feature];
        GQuark name = g_quark_from_static_string(milepost_names[feature].name);
        uint32_t quartile = 1;
        for (size_t i = FIRST_QUARTILE; i < SUMMARY_VALUES; i++) {
            quartile += value > row[i];
        }
        facts_add(facts, value == 0 ? FACT_ZERO_FT : FACT_NON_ZERO, name, 0);
        facts_add(facts, value >= row[MEAN] ? FACT_LARGE_FT : FACT_SMALL_FT, name, 0);
        facts_add(facts, FACT_QT, name, facts_number(quartile));
    }
    return g_steal_pointer(&facts);
}

void summary_define(const json_t *summary, GString *prolog)
{
    g_string_append(prolog, "zero_ft(P,F) :- ft(F,P,N), N =:= 0.\n"
                            "non_zero(P,F) :- ft(F,P,N), N =\\= 0.\n"
                            "large_ft(P,F) :- ft(F,P,N), summary(F,Mean,_,_,_), N >= Mean.\n"
                            "small_ft(P,F) :- ft(F,P,N), summary(F,Mean,_,_,_), N < Mean.\n"
                            "qt(P,F,Q) :- ft(F,P,N), summary(F,_,A,B,C),\n"
                            "    ( N > C -> Q = 4 ; N > B -> Q = 3 ; N > A -> Q = 2 ; Q = 1 ).\n");
    for (size_t feature = 0; feature < MILEPOST_FEATURES; feature++) {
        g_string_append_printf(prolog, "summary(%s", milepost_names[feature].name);
        for (size_t i = 0; i < SUMMARY_VALUES; i++) {
            g_string_append_printf(
                prolog, ",%.17e",
                json_number_value(json_array_get(json_array_get(summary, feature), i)));
        }
        g_string_append(prolog, ").\n");
    }
}
