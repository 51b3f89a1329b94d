/* Scatter plots in plain characters, on standard output. */
#ifndef REPORT_PLOT_H
#define REPORT_PLOT_H

#include <glib.h>
#include <stdbool.h>

#define PLOT_COLUMNS 64

typedef struct {
    double x;
    double y;
    char mark;
} plot_point_t;

/* `points` is of plot_point_t, finite and not empty; where several meet, the first shows. With
 * `logarithmic_x`, every x is above 0. */
void plot_print(const GArray *points, bool logarithmic_x, const char *x_label, const char *y_label);

#endif
