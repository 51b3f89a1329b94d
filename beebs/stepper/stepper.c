/* Plans trapezoid speed profiles with look-ahead for two stepper axes, and times every step. */
#include <stdint.h>

#include "support.h"

#define MOVES 8
#define AXES 2
#define TIMER_HZ 3000000u
#define START_RATE 200u /* steps a second from which the motors can stop dead */

struct move {
    int16_t steps[AXES];
    uint16_t top_rate;
};

/* Rates are kept squared, since that is what grows evenly with distance. */
struct segment {
    uint32_t length; /* steps of the faster axis */
    uint32_t entry_squared;
    uint32_t top_squared;
};

enum ramp {
    ACCELERATING,
    CRUISING,
    BRAKING
};

static struct move path[MOVES] = {
    {{90, 10}, 2400},   {{60, 35}, 2000},  {{8, 12}, 3000},  {{-30, 70}, 1200},
    {{-110, 25}, 2600}, {{-14, -3}, 1800}, {{20, -85}, 900}, {{6, -40}, 2200},
};
static uint32_t acceleration; /* steps a second squared */
static struct segment plan[MOVES + 1];
static int32_t position[AXES];

static uint32_t smaller(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static uint32_t magnitude(int32_t value)
{
    return (uint32_t)(value < 0 ? -value : value);
}

/* Newton's method, rounding down. From the last step's rate it needs two or three divisions. */
static uint32_t square_root(uint32_t square, uint32_t guess)
{
    uint32_t root = (guess + square / guess) / 2;
    for (;;) {
        uint32_t better = (root + square / root) / 2;
        if (better >= root) {
            return root;
        }
        root = better;
    }
}

/* The machine must slow right down where an axis reverses. */
static uint32_t corner_rate(const struct move *from, const struct move *to)
{
    for (int axis = 0; axis < AXES; axis++) {
        if (from->steps[axis] * to->steps[axis] < 0) {
            return START_RATE;
        }
    }
    return smaller(from->top_rate, to->top_rate);
}

static void plan_path(void)
{
    plan[MOVES].entry_squared = START_RATE * START_RATE;
    for (int i = MOVES - 1; i >= 0; i--) {
        uint32_t x = magnitude(path[i].steps[0]);
        uint32_t y = magnitude(path[i].steps[1]);
        uint32_t corner = i == 0 ? START_RATE : corner_rate(&path[i - 1], &path[i]);
        plan[i].length = x > y ? x : y;
        plan[i].top_squared = (uint32_t)path[i].top_rate * path[i].top_rate;
        plan[i].entry_squared =
            smaller(corner * corner, plan[i + 1].entry_squared + 2 * acceleration * plan[i].length);
    }
    for (int i = 0; i < MOVES; i++) {
        uint32_t reachable = plan[i].entry_squared + 2 * acceleration * plan[i].length;
        plan[i + 1].entry_squared = smaller(plan[i + 1].entry_squared, reachable);
    }
}

/* Bresenham's rule shares the steps between the axes. */
static void pulse_axes(const struct move *move, uint32_t length, uint32_t error[AXES])
{
    for (int axis = 0; axis < AXES; axis++) {
        error[axis] += magnitude(move->steps[axis]);
        if (error[axis] >= length) {
            error[axis] -= length;
            position[axis] += move->steps[axis] < 0 ? -1 : 1;
        }
    }
}

/* Returns the timer ticks that the move takes. */
static uint32_t run_move(const struct move *move, const struct segment *s, uint32_t exit_squared)
{
    uint32_t error[AXES] = {s->length / 2, s->length / 2};
    uint32_t gain = 2 * acceleration;
    uint32_t squared = s->entry_squared;
    uint32_t rate = move->top_rate;
    uint32_t ticks = 0;
    enum ramp ramp = ACCELERATING;

    for (uint32_t left = s->length; left-- > 0;) {
        uint32_t stoppable = exit_squared + gain * left;
        switch (ramp) {
        case ACCELERATING:
            squared += gain;
            if (squared >= s->top_squared) {
                squared = s->top_squared;
                ramp = CRUISING;
            }
            /* fall through */
        case CRUISING:
            if (squared < stoppable) {
                break;
            }
            ramp = BRAKING;
            /* fall through */
        case BRAKING:
            squared = stoppable;
            break;
        }
        rate = ramp == CRUISING ? move->top_rate : square_root(squared, rate);
        ticks += TIMER_HZ / rate;
        pulse_axes(move, s->length, error);
    }
    return ticks;
}

void initialise_benchmark(void)
{
    acceleration = 60000;
    hide_from_compiler(&acceleration);
    hide_from_compiler(path);
}

int benchmark(void)
{
    uint32_t digest = 0;
    plan_path();
    for (int i = 0; i < MOVES; i++) {
        digest = digest * 7 + run_move(&path[i], &plan[i], plan[i + 1].entry_squared);
        digest += (uint32_t)(position[0] * 1000 + position[1]);
    }
    return (int)(digest & 0x7fffffff);
}

/* The axes must end at the sum of the moves. The times are from a Python model that gives each step
 * the highest rate that every limit along the whole path allows, by math.isqrt. */
int verify_benchmark(int result)
{
    return position[0] == 30 && position[1] == 24 && result == 0x26d11a9c;
}
