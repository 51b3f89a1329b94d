#include <stdio.h>

#include "report/studies.h"
#include "report/table.h"
#include "report/wording.h"

static void print_flag_table(const GPtrArray *levels)
{
    g_autoptr(GString) heading = g_string_new("");
    g_autoptr(GPtrArray) flags = g_ptr_array_new();
    for (guint i = 0; i < levels->len; i++) {
        g_autofree char *name = wording_point(i);
        g_string_append_printf(heading, "%-3s", name);
        for (GStrv flag = ((const entry_t *)levels->pdata[i])->flags; *flag != NULL; flag++) {
            if (!g_ptr_array_find_with_equal_func(flags, *flag, g_str_equal, NULL)) {
                g_ptr_array_insert(flags, g_str_has_prefix(*flag, "-O") ? 0 : -1, *flag);
            }
        }
    }
    g_autoptr(table_t) table = table_new("ll", "flag", heading->str);
    for (guint f = 0; f < flags->len; f++) {
        g_autoptr(GString) marks = g_string_new("");
        for (guint i = 0; i < levels->len; i++) {
            const entry_t *level = levels->pdata[i];
            g_string_append(
                marks, g_strv_contains((const char *const *)level->flags, flags->pdata[f]) ? "x  "
                                                                                           : ".  ");
        }
        table_cell(table, "%s", (const char *)flags->pdata[f]);
        table_cell(table, "%s", marks->str);
    }
    puts("The flags of each level (--pick prints one level's on a line):\n");
    table_print(table);
}

static void print_sensitivities(const panel_t *panel, const generality_t *generality)
{
    bool has_front = panel->axes.objectives > 1;
    g_autoptr(table_t) table = table_new("lrrr", "program", "standard levels", "shared", "its own");
    for (size_t m = 0; m < panel->count; m++) {
        const double *ratings = generality->sensitivities[m];
        table_cell(table, "%s", panel->members[m].program->name);
        const size_t order[] = {RATED_STANDARD, RATED_SHARED, RATED_OWN};
        for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
            double rating = ratings[order[i]] / (has_front ? ratings[RATED_OWN] : 1);
            table_cell(table, isnan(rating) ? "-" : "%.3f", rating);
        }
    }
    if (has_front) {
        puts("\nSensitivity: hypervolume against that of the program's own front.\n");
    } else {
        printf("\nSensitivity: the fewest %s against %s.\n\n",
               wording_unit(panel, panel->axes.metrics[0]), wording_baseline(panel));
    }
    table_print(table);
}

static void print_left_out(const panel_t *panel, const generality_t *generality)
{
    g_autofree char *names = g_strjoinv(", ", generality->left_out);
    const double *ratings = generality->on_left_out;
    printf("\nLeft out: the same search without %s", names);
    if (panel->axes.objectives > 1) {
        printf(" gives a hypervolume of %.4f there, and the standard levels %.4f. Of its levels, "
               "%zu fail or break a limit there.\n",
               ratings[RATED_SHARED], ratings[RATED_STANDARD], generality->unfit);
    } else if (isnan(ratings[RATED_SHARED])) {
        puts(" gives flags that fail or break a limit there.");
    } else {
        printf(" gives %.3f of %s's %s there.\n", ratings[RATED_SHARED], wording_baseline(panel),
               wording_unit(panel, panel->axes.metrics[0]));
    }
}

void report_together(const study_t *study)
{
    const tuning_t *tuning = &study->tuning;
    if (tuning->panel->axes.objectives == 1) {
        g_autofree char *flags =
            wording_flags((const char *const *)ranking_best(&tuning->ranking)->flags);
        printf("\nFlags for all: %s\n", flags);
    } else if (tuning_meets_limits(tuning)) {
        print_flag_table(tuning->ranking.front);
    }
    if (study->generality.sensitivities != NULL) {
        print_sensitivities(tuning->panel, &study->generality);
    }
    if (study->generality.left_out != NULL) {
        print_left_out(tuning->panel, &study->generality);
    }
}
