#include "report/html/chart.h"

#include <math.h>

#include "report/html/markup.h"

#define LARGEST 1e15
#define SMALLEST 1e-9

enum {
    WIDTH = 620,
    HEIGHT = 300,
    LEFT = 64,
    RIGHT = 470, /* the key is beyond */
    TOP = 14,
    BOTTOM = 256,
    KEY_STEP = 18,
    TICKS = 5,
    COLOURS = 9,
};

typedef struct {
    const char *name;
    bool stepped;
} plotted_t;

typedef struct {
    guint series;
    double x; /* its logarithm, on such an axis */
    double y;
    char *label;
} point_t;

typedef struct {
    double least;
    double most;
} span_t;

struct chart {
    const char *x_label;
    const char *y_label;
    bool logarithmic_x;
    GArray *series;
    GArray *points;
    span_t x;
    span_t y;
};

static void point_clear(void *point)
{
    g_free(((point_t *)point)->label);
}

chart_t *chart_new(const char *x_label, const char *y_label, bool logarithmic_x)
{
    chart_t *chart = g_new(chart_t, 1);
    *chart = (chart_t){x_label,
                       y_label,
                       logarithmic_x,
                       g_array_new(FALSE, FALSE, sizeof(plotted_t)),
                       g_array_new(FALSE, FALSE, sizeof(point_t)),
                       {HUGE_VAL, -HUGE_VAL},
                       {HUGE_VAL, -HUGE_VAL}};
    g_array_set_clear_func(chart->points, point_clear);
    return chart;
}

void chart_free(chart_t *chart)
{
    g_array_unref(chart->series);
    g_array_unref(chart->points);
    g_free(chart);
}

void chart_series(chart_t *chart, const char *name, bool stepped)
{
    plotted_t series = {name, stepped};
    g_array_append_val(chart->series, series);
}

void chart_point(chart_t *chart, double x, double y, const char *label)
{
    if (fabs(x) < LARGEST && fabs(y) < LARGEST && (!chart->logarithmic_x || x > SMALLEST)) {
        point_t point = {chart->series->len - 1, chart->logarithmic_x ? log10(x) : x, y,
                         g_strdup(label)};
        g_array_append_val(chart->points, point);
        chart->x = (span_t){fmin(chart->x.least, point.x), fmax(chart->x.most, point.x)};
        chart->y = (span_t){fmin(chart->y.least, y), fmax(chart->y.most, y)};
    }
}

static span_t padded(span_t span)
{
    double padding = fmax(0.05 * (span.most - span.least), 0.002 * fmax(fabs(span.most), 1));
    return (span_t){span.least - padding, span.most + padding};
}

static double place(span_t span, double value, double from, double to)
{
    span = padded(span);
    return from + (to - from) * (value - span.least) / (span.most - span.least);
}

/* The nearest of 1, 2 and 5 times a power of ten. */
static double round_number(double value)
{
    double power = pow(10, floor(log10(value)));
    double digit = value / power;
    return power * (1 + (digit > 1.5) + 3 * (digit > 3.5) + 5 * (digit > 7.5));
}

/* The values to mark on an axis, of double. */
static GArray *find_ticks(span_t span, bool logarithmic)
{
    GArray *ticks = g_array_new(FALSE, FALSE, sizeof(double));
    span = padded(span);
    bool is_wide = logarithmic && span.most - span.least > 0.8;
    span_t values = logarithmic ? (span_t){pow(10, span.least), pow(10, span.most)} : span;
    double step = round_number((values.most - values.least) / TICKS);
    double last = NAN;
    for (int i = 0; i <= 2 * TICKS; i++) {
        double tick =
            is_wide ? round_number(pow(10, span.least + i * (span.most - span.least) / (TICKS + 1)))
                    : step * (ceil(values.least / step) + i) + 0.0;
        if (tick >= values.least && tick <= values.most && tick != last) {
            g_array_append_val(ticks, tick);
        }
        last = tick;
    }
    return ticks;
}

static void draw_axes(const chart_t *chart, GString *page)
{
    g_autoptr(GArray) across = find_ticks(chart->x, chart->logarithmic_x);
    g_autoptr(GArray) up = find_ticks(chart->y, false);
    for (guint i = 0; i < across->len; i++) {
        double tick = g_array_index(across, double, i);
        double x = place(chart->x, chart->logarithmic_x ? log10(tick) : tick, LEFT, RIGHT);
        html_add(page,
                 "<path class=\"grid\" d=\"M%.1f %dV%d\"/><text x=\"%.1f\" y=\"%d\" "
                 "text-anchor=\"middle\">%.7g</text>",
                 x, TOP, BOTTOM, x, BOTTOM + 16, tick);
    }
    for (guint i = 0; i < up->len; i++) {
        double tick = g_array_index(up, double, i);
        double y = place(chart->y, tick, BOTTOM, TOP);
        html_add(page,
                 "<path class=\"grid\" d=\"M%d %.1fH%d\"/><text x=\"%d\" y=\"%.1f\" "
                 "text-anchor=\"end\">%.7g</text>",
                 LEFT, y, RIGHT, LEFT - 6, y + 4, tick);
    }
    html_add(page,
             "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">%s%s</text><text "
             "transform=\"translate(12 %d) rotate(-90)\" text-anchor=\"middle\">%s</text>\n",
             (LEFT + RIGHT) / 2, HEIGHT - 8, chart->x_label,
             chart->logarithmic_x ? " (log scale)" : "", (TOP + BOTTOM) / 2, chart->y_label);
}

static void draw_series(const chart_t *chart, guint index, GString *page)
{
    const plotted_t *series = &g_array_index(chart->series, plotted_t, index);
    g_autoptr(GString) line = g_string_new("");
    html_add(page, "<g class=\"s%u\">", index % COLOURS);
    for (guint i = 0; i < chart->points->len; i++) {
        const point_t *point = &g_array_index(chart->points, point_t, i);
        double x = place(chart->x, point->x, LEFT, RIGHT);
        double y = place(chart->y, point->y, BOTTOM, TOP);
        if (point->series == index) {
            g_string_append_printf(line, line->len == 0 ? "M%.1f %.1f" : "H%.1fV%.1f", x, y);
        }
        if (point->series == index && point->label != NULL) {
            html_add(
                page,
                "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\"/><text x=\"%.1f\" y=\"%.1f\">%s</text>", x,
                y, x + 5, y - 4, point->label);
        }
    }
    if (series->stepped) {
        html_add(page, "<path class=\"line\" d=\"%s\"/>", line->str);
    }
    guint y = TOP + KEY_STEP * index;
    html_add(page,
             "<rect x=\"%d\" y=\"%u\" width=\"10\" height=\"10\"/><text x=\"%d\" "
             "y=\"%u\">%s</text></g>\n",
             RIGHT + 16, y, RIGHT + 32, y + 9, series->name);
}

void chart_draw(const chart_t *chart, GString *page)
{
    if (chart->points->len == 0) {
        return;
    }
    html_add(page,
             "<svg class=\"chart\" viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s by %s\">\n",
             WIDTH, HEIGHT, chart->y_label, chart->x_label);
    draw_axes(chart, page);
    for (guint i = 0; i < chart->series->len; i++) {
        draw_series(chart, i, page);
    }
    g_string_append(page, "</svg>\n");
}
