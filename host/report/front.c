#include <stdio.h>
#include <string.h>

#include "measure/rating.h"
#include "report/plot.h"
#include "report/studies.h"
#include "report/table.h"
#include "report/terminal.h"
#include "report/wording.h"

static void add_mark(GArray *marks, const panel_t *panel, const entry_t *entry, char mark)
{
    if (entry->status == STATUS_OK) {
        vector_t ratios = rating_vector(panel, entry, ALL_MEMBERS);
        plot_point_t point = {ratios.at[1], ratios.at[0], mark};
        g_array_append_val(marks, point);
    }
}

static void draw(const tuning_t *tuning)
{
    const panel_t *panel = tuning->panel;
    g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(plot_point_t));
    for (guint i = 0; i < tuning->standards->len; i++) {
        const entry_t *standard = tuning->standards->pdata[i];
        add_mark(marks, panel, standard, wording_level(standard->flags)[strlen("-O")]);
    }
    for (guint i = 0; i < tuning->ranking.front->len; i++) {
        g_autofree char *name = wording_point(i);
        add_mark(marks, panel, tuning->ranking.front->pdata[i],
                 (char)(name[1] == '\0' ? name[0] : '*'));
    }
    g_autofree char *heading = g_strdup_printf(
        "%s against %s; letters are the front, and 1, 2, 3 and s the standard levels",
        wording_unit(panel, panel->axes.metrics[0]), wording_baseline(panel));
    plot_print(marks, true, wording_unit(panel, panel->axes.metrics[1]), heading);
}

static void add_row(table_t *table, const panel_t *panel, const char *name, const entry_t *entry,
                    const char *remark)
{
    table_cell(table, "%s", name);
    for (size_t axis = 0; axis < panel->axes.objectives; axis++) {
        bool is_ok = entry->status == STATUS_OK;
        table_count(table, is_ok ? llround(entry->trial.scores[axis]) : NO_VALUE);
        table_cell(table, is_ok ? "%.3f" : "-",
                   is_ok ? rating_vector(panel, entry, ALL_MEMBERS).at[axis] : 0);
    }
    table_cell(table, "%s", entry->status == STATUS_OK ? remark : status_names[entry->status]);
}

static char *describe_standard(const tuning_t *tuning, const entry_t *standard)
{
    const axes_t *axes = &tuning->panel->axes;
    vector_t level = trial_vector(&standard->trial, axes);
    GString *text = g_string_new("");
    for (guint i = 0; i < tuning->ranking.front->len; i++) {
        vector_t point =
            trial_vector(&((const entry_t *)tuning->ranking.front->pdata[i])->trial, axes);
        if (pareto_dominates(&point, &level)) {
            g_autofree char *name = wording_point(i);
            g_string_append_printf(text, "%s%s", text->len == 0 ? "dominated by " : ", ", name);
        }
    }
    return g_string_free(text, FALSE);
}

static void list(const tuning_t *tuning)
{
    const panel_t *panel = tuning->panel;
    const metric_t *metrics = panel->axes.metrics;
    bool has_third = panel->axes.objectives == MAX_OBJECTIVES;
    g_autoptr(table_t) table =
        table_new(has_third ? "lrrrrrrl" : "lrrrrl", "point", wording_unit(panel, metrics[0]),
                  "ratio", wording_unit(panel, metrics[1]), "ratio",
                  has_third ? wording_unit(panel, metrics[2]) : "flags", "ratio", "flags");
    for (guint i = 0; i < tuning->ranking.front->len; i++) {
        const entry_t *entry = tuning->ranking.front->pdata[i];
        g_autofree char *name = wording_point(i);
        g_autofree char *flags = wording_flags((const char *const *)entry->flags);
        add_row(table, panel, name, entry, panel->count > 1 ? "below" : flags);
    }
    if (!tuning_meets_limits(tuning)) {
        const entry_t *nearest = ranking_best(&tuning->ranking);
        g_autofree char *flags = wording_flags((const char *const *)nearest->flags);
        add_row(table, panel, "nearest", nearest, flags);
    }
    for (guint i = 0; i < tuning->standards->len; i++) {
        const entry_t *standard = tuning->standards->pdata[i];
        g_autofree char *remark = describe_standard(tuning, standard);
        add_row(table, panel, wording_level(standard->flags), standard, remark);
    }
    table_print(table);
}

static void print_rival(const char *name, double volume, double front)
{
    if (volume > 0) {
        printf("; %s %.4f (the front has %+.1f%%)", name, volume, 100 * (front / volume - 1));
    }
}

void report_front(const study_t *study)
{
    const tuning_t *tuning = &study->tuning;
    const panel_t *panel = tuning->panel;
    g_autofree char *counted = report_what_is_counted(panel->evaluator->backend);
    if (panel->count > 1) {
        printf("Geometric means of %zu programs", panel->count);
    } else {
        fputs(panel->members[0].program->name, stdout);
    }
    printf(", counting %s\n\n", counted);
    if (tuning_meets_limits(tuning)) {
        draw(tuning);
    } else {
        g_autofree char *missed = wording_missed_limits(tuning);
        printf("Over the limit: %s\n", missed);
    }
    putchar('\n');
    list(tuning);
    double volumes[STUDY_RATINGS];
    study_hypervolumes(study, ALL_MEMBERS, volumes);
    printf("\nHypervolume: the front %.4f", volumes[RATED_FRONT]);
    print_rival("random sampling", volumes[RATED_SAMPLING], volumes[RATED_FRONT]);
    print_rival("the standard levels", volumes[RATED_LEVELS], volumes[RATED_FRONT]);
    puts("\n");
}
