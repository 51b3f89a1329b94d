/* The findings of `pareto`. */
#include "report/html/chart.h"
#include "report/html/markup.h"
#include "report/html/sections.h"
#include "report/wording.h"

/* `part` is the finding's key for the points. */
static void plot(chart_t *chart, const json_t *finding, const char *part, const char *name)
{
    const json_t *points = json_object_get(finding, part);
    bool is_front = g_str_equal(part, "front");
    if (json_array_size(points) > 0) {
        /* Only then is it a staircase. */
        chart_series(chart, name,
                     is_front && *finding_objective_key(finding, 2) == '\0' &&
                         json_object_get(finding, "together") == NULL);
    }
    for (size_t i = json_array_size(points); i-- > 0;) {
        const json_t *point = json_array_get(points, i);
        g_auto(GStrv) flags = finding_words(point, "flags");
        g_autofree char *label = is_front ? wording_point(i) : g_strdup(wording_level(flags));
        if (g_str_equal(finding_text(point, "status"), status_names[STATUS_OK])) {
            chart_point(chart, finding_number(point, finding_objective_key(finding, 1)),
                        finding_number(point, finding_objective_key(finding, 0)) /
                            finding_number(json_object_get(finding, "baseline"),
                                           finding_objective_key(finding, 0)),
                        g_str_equal(part, "random_front") ? "" : label);
        }
    }
}

static void list(GString *page, const json_t *finding)
{
    const json_t *front = json_object_get(finding, "front");
    g_string_append(page, "<div class=\"scroll\"><table>\n<tr><th>Point</th>");
    for (size_t axis = 0; *finding_objective_key(finding, axis) != '\0'; axis++) {
        html_add(page, "<th class=\"n\">%s</th>", finding_objective_key(finding, axis));
    }
    g_string_append(page, "<th>Flags</th>");
    for (size_t i = 0; i < json_array_size(front); i++) {
        g_autofree char *name = wording_point(i);
        html_add(page, "\n<tr><td>%s</td>", name);
        for (size_t axis = 0; *finding_objective_key(finding, axis) != '\0'; axis++) {
            html_metric_cell(page, json_array_get(front, i), finding_objective_key(finding, axis));
        }
        html_flags_cell(page, json_array_get(front, i));
    }
    html_end_table(page);
}

void html_fronts(GString *page, const json_t *findings)
{
    g_autoptr(json_t) fronts = html_findings_of(findings, "pareto");
    g_string_append(page, json_array_size(fronts) > 0 ? "<h2>Pareto fronts</h2>\n" : "");
    for (size_t i = 0; i < json_array_size(fronts); i++) {
        const json_t *finding = json_array_get(fronts, i);
        g_autofree char *label =
            g_strconcat(finding_objective_key(finding, 0), " against the baseline", NULL);
        g_autoptr(chart_t) chart = chart_new(finding_objective_key(finding, 1), label, true);
        html_add(page, "<h3>%s</h3>\n", finding_text(finding, "program"));
        html_conditions(page, finding);
        html_add(page, "<p>Hypervolume: the front %.4f; the standard levels %.4f",
                 finding_number(finding, "hypervolume"),
                 finding_number(finding, "standard_hypervolume"));
        double random = finding_number(finding, "random_hypervolume");
        html_add(page, isnan(random) ? ".</p>\n" : "; random sampling %.4f.</p>\n", random);
        plot(chart, finding, "front", "front");
        plot(chart, finding, "standards", "standard levels");
        plot(chart, finding, "random_front", "random sampling");
        chart_draw(chart, page);
        g_string_append(page, "<details><summary>Points and their flags</summary>\n");
        list(page, finding);
        g_string_append(page, "</details>\n");
    }
}
