#include "report/study_json.h"

#include "build/scope.h"
#include "measure/rating.h"

static const char *const limit_keys[METRICS] = {"cycles", "flash_bytes", "stack_bytes", NULL,
                                                "ram_bytes"};

static json_t *entries_json(const panel_t *panel, const GPtrArray *entries, size_t member)
{
    json_t *array = json_array();
    for (guint i = 0; i < entries->len; i++) {
        json_array_append_new(array, report_json_entry(panel, entries->pdata[i], member));
    }
    return array;
}

static json_t *vector_json(const panel_t *panel, vector_t vector)
{
    json_t *array = json_array();
    for (size_t axis = 0; axis < panel->axes.objectives; axis++) {
        json_array_append_new(array, json_real(vector.at[axis]));
    }
    return array;
}

static void add_goal(json_t *object, const tuning_t *tuning, size_t member)
{
    const panel_t *panel = tuning->panel;
    json_t *objectives = json_array();
    for (size_t axis = 0; axis < panel->axes.objectives; axis++) {
        json_array_append_new(objectives, json_string(metric_names[panel->axes.metrics[axis]]));
    }
    json_t *limits = json_object();
    for (metric_t metric = 0; metric < METRICS; metric++) {
        int64_t limit = panel->members[member].limits[metric];
        if (limit != NO_VALUE) {
            json_object_set_new(limits,
                                metric == METRIC_TIME ? panel->evaluator->backend->unit
                                                      : limit_keys[metric],
                                json_integer(limit));
        }
    }
    json_object_update_new(object, json_pack("{so so sb}", "objectives", objectives, "limits",
                                             limits, "meets_limits", tuning_meets_limits(tuning)));
}

static void add_best(json_t *object, const study_t *study, size_t member)
{
    const tuning_t *tuning = &study->tuning;
    const panel_t *panel = tuning->panel;
    const entry_t *best = ranking_best(&tuning->ranking);
    const entry_t *suspect = tuning->ranking.suspect;
    json_object_update_new(
        object,
        json_pack(
            "{so so so? so?}", "best", report_json_entry(panel, best, member), "ratio",
            report_json_real(tuning_works(tuning) ? rating_vector(panel, best, member).at[0] : NAN),
            "suspect", suspect != NULL ? report_json_entry(panel, suspect, member) : NULL,
            "confirmed",
            study->board != NULL
                ? report_json_confirmation(panel->members[member].program->name, study->board,
                                           &study->confirmations[member])
                : NULL));
}

static void add_hypervolumes(json_t *object, const study_t *study, size_t member)
{
    double volumes[STUDY_RATINGS];
    vector_t reference = study_hypervolumes(study, member, volumes);
    json_object_update_new(object, json_pack("{sf sf so so}", "hypervolume", volumes[RATED_FRONT],
                                             "standard_hypervolume", volumes[RATED_LEVELS],
                                             "random_hypervolume",
                                             report_json_real(volumes[RATED_SAMPLING]), "reference",
                                             vector_json(study->tuning.panel, reference)));
}

static void add_front(json_t *object, const study_t *study, size_t member)
{
    const tuning_t *tuning = &study->tuning;
    const panel_t *panel = tuning->panel;
    bool misses = tuning_works(tuning) && !tuning_meets_limits(tuning);
    add_hypervolumes(object, study, member);
    json_object_update_new(
        object,
        json_pack("{so so so? so?}", "front", entries_json(panel, tuning->ranking.front, member),
                  "standards", entries_json(panel, tuning->standards, member), "random_front",
                  study->sampling.panel != NULL
                      ? entries_json(panel, study->sampling.ranking.front, member)
                      : NULL,
                  "nearest",
                  misses ? report_json_entry(panel, ranking_best(&tuning->ranking), member)
                         : NULL));
}

static json_t *ratings_json(const double *ratings, size_t count)
{
    static const char *const keys[RATED_KINDS] = {"shared", "standard", "own"};
    json_t *object = json_object();
    for (size_t i = 0; i < count; i++) {
        json_object_set_new(object, keys[i], report_json_real(ratings[i]));
    }
    return object;
}

static json_t *together_json(const study_t *study, size_t member)
{
    const generality_t *generality = &study->generality;
    const panel_t *panel = study->tuning.panel;
    json_t *left_out = NULL;
    if (generality->left_out != NULL) {
        left_out = ratings_json(generality->on_left_out, RATED_OWN);
        json_object_set_new(left_out, "programs",
                            report_json_words((const char *const *)generality->left_out));
        json_object_set_new(left_out, "unfit", json_integer((json_int_t)generality->unfit));
    }
    json_t *object = json_pack("{sI so? so?}", "programs", (json_int_t)panel->count, "sensitivity",
                               generality->sensitivities != NULL
                                   ? ratings_json(generality->sensitivities[member], RATED_KINDS)
                                   : NULL,
                               "left_out", left_out);
    if (panel->axes.objectives > 1) {
        add_hypervolumes(object, study, ALL_MEMBERS);
    } else {
        json_object_set_new(object, "ratio", report_json_real(tuning_ratio(&study->tuning)));
    }
    return object;
}

json_t *study_json(const study_t *study, const strategy_t *strategy, size_t member)
{
    const tuning_t *tuning = &study->tuning;
    const panel_t *panel = tuning->panel;
    int64_t compiles = tuning->reference_compiles + tuning->search_compiles +
                       tuning->shortening_compiles + study->sampling.search_compiles +
                       study->generality.compiles;
    json_t *object = json_pack(
        "{ss ss sI sI sI sI sI so sb}", "program", panel->members[member].program->name, "method",
        strategy->name, "evaluations", (json_int_t)tuning->evaluations, "failures",
        (json_int_t)tuning->failures, "compiles", (json_int_t)compiles, "reference_compiles",
        (json_int_t)tuning->reference_compiles, "shortening_compiles",
        (json_int_t)tuning->shortening_compiles, "baseline",
        report_json_entry(panel, panel->baseline, member), "folded", panel->members[member].folded);
    add_goal(object, tuning, member);
    if (panel->axes.objectives > 1) {
        add_front(object, study, member);
    } else {
        add_best(object, study, member);
    }
    if (panel->count > 1) {
        json_object_set_new(object, "together", together_json(study, member));
    }
    if (strategy->reports_time) {
        report_json_add_times(object, tuning);
    }
    return object;
}

static json_t *worths_json(const GArray *worths, GStrv flags)
{
    json_t *array = json_array();
    for (guint i = 0; worths != NULL && i < worths->len; i++) {
        const worth_t *worth = &g_array_index(worths, worth_t, i);
        json_t *files = json_array();
        for (size_t at = 0; at < worth->place; at++) {
            if (scope_file(flags[at]) != NULL && at > 0 && scope_file(flags[at - 1]) == NULL) {
                json_array_clear(files);
            }
            if (scope_file(flags[at]) != NULL) {
                json_array_append_new(files, report_json_text(scope_file(flags[at])));
            }
        }
        json_array_append_new(array,
                              json_pack("{so so so}", "flag", report_json_text(flags[worth->place]),
                                        "files", files, "ratio", report_json_real(worth->ratio)));
    }
    return array;
}

void study_json_add_detail(json_t *object, const study_t *study)
{
    const explanation_t *explanation = &study->explanation;
    if (study->tuning.panel->axes.objectives == 1) {
        json_object_set_new(object, "curve", report_json_curve(study->tuning.curve));
        json_object_set_new(
            object, "worth",
            worths_json(explanation->worths, ranking_best(&study->tuning.ranking)->flags));
    }
    if (explanation->before.functions != NULL && explanation->after.functions != NULL) {
        json_object_set_new(object, "profile_before", report_json_profile(&explanation->before));
        json_object_set_new(object, "profile_after", report_json_profile(&explanation->after));
    }
}
