/* Draws a dial on a 1-bit display: lines, circles, inverted boxes and a flood fill. */
#include "support.h"

#include <stdbool.h>
#include <stdint.h>

#define WIDTH 96
#define HEIGHT 48
#define SHAPES 16
#define MAX_SEEDS 32
#define EXPECTED 247143598

enum kind {
    LINE,
    CIRCLE,
    INVERT,
    FLOOD
};

struct shape {
    int16_t kind;
    int16_t x;
    int16_t y;
    int16_t a; /* The other end's x, the radius or the width. */
    int16_t b; /* The other end's y or the height. */
};

static struct shape scene[SHAPES] = {
    {CIRCLE, 24, 24, 22, 0}, {CIRCLE, 24, 24, 19, 0}, {CIRCLE, 24, 24, 3, 0},
    {LINE, 24, 24, 37, 9},   {LINE, 24, 24, 43, 30},  {FLOOD, 36, 21, 0, 0},
    {LINE, 52, 2, 52, 30},   {LINE, 52, 30, 99, 30},  {LINE, 52, 27, 63, 6},
    {LINE, 63, 6, 70, 22},   {LINE, 95, 11, 70, 22},  {CIRCLE, 90, 44, 9, 0},
    {LINE, 12, 39, 9, -4},   {FLOOD, 90, 44, 0, 0},   {INVERT, 50, 35, 44, 10},
    {INVERT, 56, 3, 20, 19},
};

/* As small OLED controllers have it: a byte is a column of eight pixels, the top one lowest. */
static uint8_t pages[HEIGHT / 8][WIDTH];

static bool on_screen(int x, int y)
{
    return (unsigned)x < WIDTH && (unsigned)y < HEIGHT;
}

static void plot(int x, int y)
{
    if (on_screen(x, y)) {
        pages[y >> 3][x] |= (uint8_t)(1 << (y & 7));
    }
}

static bool is_blank(int x, int y)
{
    return on_screen(x, y) && !(pages[y >> 3][x] >> (y & 7) & 1);
}

/* Bresenham's line. A tie rounds away from the start. */
static void draw_line(int x, int y, int end_x, int end_y)
{
    int step_x = end_x < x ? -1 : 1;
    int step_y = end_y < y ? -1 : 1;
    int run = (end_x - x) * step_x;
    int rise = (end_y - y) * step_y;
    int steps = run > rise ? run : rise;
    int error_x = steps;
    int error_y = steps;

    for (int i = 0; i <= steps; i++) {
        plot(x, y);
        error_x -= 2 * run;
        if (error_x <= 0) {
            error_x += 2 * steps;
            x += step_x;
        }
        error_y -= 2 * rise;
        if (error_y <= 0) {
            error_y += 2 * steps;
            y += step_y;
        }
    }
}

static void plot_mirrored(int x, int y, int dx, int dy)
{
    plot(x + dx, y + dy);
    plot(x - dx, y + dy);
    plot(x + dx, y - dy);
    plot(x - dx, y - dy);
}

static void draw_circle(int x, int y, int radius)
{
    int decision = 1 - radius;
    for (int near = 0, far = radius; near <= far; near++) {
        plot_mirrored(x, y, far, near);
        plot_mirrored(x, y, near, far);
        if (decision >= 0) {
            decision -= 2 * --far;
        }
        decision += 2 * near + 3;
    }
}

/* The box must lie on the screen. */
static void invert_box(int left, int top, int width, int height)
{
    int bottom = top + height - 1;
    for (int page = top >> 3; page <= bottom >> 3; page++) {
        unsigned mask = page == top >> 3 ? 0xFFU << (top & 7) : 0xFFU;
        if (page == bottom >> 3) {
            mask &= 0xFFU >> (7 - (bottom & 7));
        }
        for (int x = left; x < left + width; x++) {
            pages[page][x] ^= (uint8_t)mask;
        }
    }
}

/* Fills a row at a time, leaving a seed at the start of each blank run above and below. */
static void flood(int x, int y)
{
    struct seed {
        int x;
        int y;
    } seeds[MAX_SEEDS];
    int count = 0;

    seeds[count++] = (struct seed){x, y};
    while (count > 0) {
        struct seed at = seeds[--count];
        bool in_run[2] = {false, false};
        if (!is_blank(at.x, at.y)) {
            continue;
        }
        while (is_blank(at.x - 1, at.y)) {
            at.x--;
        }
        for (; is_blank(at.x, at.y); at.x++) {
            plot(at.x, at.y);
            for (int side = 0; side < 2; side++) {
                struct seed beside = {at.x, at.y + 2 * side - 1};
                bool blank = is_blank(beside.x, beside.y);
                if (blank && !in_run[side] && count < MAX_SEEDS) {
                    seeds[count++] = beside;
                }
                in_run[side] = blank;
            }
        }
    }
}

void initialise_benchmark(void)
{
    hide_from_compiler(scene);
    hide_from_compiler(pages);
}

int benchmark(void)
{
    for (const struct shape *shape = scene; shape != scene + SHAPES; shape++) {
        switch (shape->kind) {
        case LINE:
            draw_line(shape->x, shape->y, shape->a, shape->b);
            break;
        case CIRCLE:
            draw_circle(shape->x, shape->y, shape->a);
            break;
        case INVERT:
            invert_box(shape->x, shape->y, shape->a, shape->b);
            break;
        default:
            flood(shape->x, shape->y);
            break;
        }
    }

    uint32_t sum = 0;
    for (int page = 0; page < HEIGHT / 8; page++) {
        for (int x = 0; x < WIDTH; x++) {
            sum = sum * 257 + pages[page][x];
        }
    }
    return (int)(sum & INT32_MAX);
}

/* EXPECTED comes from a Python model that rounds each shape's equation and fills pixel by pixel. */
int verify_benchmark(int result)
{
    return result == EXPECTED;
}
