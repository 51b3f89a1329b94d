/* Plots as inline SVG. */
#ifndef REPORT_HTML_CHART_H
#define REPORT_HTML_CHART_H

#include <glib.h>
#include <stdbool.h>

typedef struct chart chart_t;

/* Labels and names are borrowed until the chart is drawn. */
chart_t *chart_new(const char *x_label, const char *y_label, bool logarithmic_x);
void chart_free(chart_t *chart);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(chart_t, chart_free)

/* Begins a series. With `stepped`, a line joins its points, which come in the order of x. */
void chart_series(chart_t *chart, const char *name, bool stepped);

/* A point with a label, which may be "", is marked. One that cannot be placed is passed over. */
void chart_point(chart_t *chart, double x, double y, const char *label);

/* Nothing, if it has no point. */
void chart_draw(const chart_t *chart, GString *page);

#endif
