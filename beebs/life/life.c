/* Runs Conway's Life on a 64 by 24 torus, a row at a time, with bit-sliced adders. */
#include "support.h"

#include <stdint.h>

#define ROWS 24
#define GENERATIONS 18
#define EXPECTED 878024862

typedef uint64_t cells;

/* A count from 0 to 3 for each of 64 columns. */
struct tally {
    cells ones;
    cells twos;
};

static cells world[ROWS];
static int generations;

static struct tally add_three(cells a, cells b, cells c)
{
    cells odd = a ^ b;
    return (struct tally){.ones = odd ^ c, .twos = (a & b) | (odd & c)};
}

static struct tally count_across(cells row)
{
    return add_three(row << 1 | row >> 63, row, row >> 1 | row << 63);
}

/* A cell lives if its 3 by 3 block holds three, or holds four and it is alive already. */
static cells next_row(cells alive, struct tally above, struct tally level, struct tally below)
{
    struct tally low = add_three(above.ones, level.ones, below.ones);
    struct tally high = add_three(above.twos, level.twos, below.twos);
    cells twos = low.twos ^ high.ones;
    cells fours = high.twos ^ (low.twos & high.ones);

    return (low.ones & twos & ~fours) | (alive & ~low.ones & ~twos & fours);
}

static void advance(void)
{
    struct tally first = count_across(world[0]);
    struct tally above = count_across(world[ROWS - 1]);
    struct tally level = first;

    for (int y = 0; y < ROWS; y++) {
        struct tally below = y + 1 < ROWS ? count_across(world[y + 1]) : first;
        world[y] = next_row(world[y], above, level, below);
        above = level;
        level = below;
    }
}

static unsigned population(cells row)
{
    unsigned count = 0;
    for (; row != 0; row &= row - 1) {
        count++;
    }
    return count;
}

void initialise_benchmark(void)
{
    cells soup = 0x9E3779B97F4A7C15U;
    for (int y = 0; y < ROWS; y++) {
        soup ^= soup << 13;
        soup ^= soup >> 7;
        soup ^= soup << 17;
        world[y] = soup;
    }
    generations = GENERATIONS;
    hide_from_compiler(world);
    hide_from_compiler(&generations);
}

int benchmark(void)
{
    for (int generation = 0; generation < generations; generation++) {
        advance();
    }

    uint32_t sum = 0;
    for (int y = 0; y < ROWS; y++) {
        sum = sum * 31 + (uint32_t)(world[y] >> 32);
        sum = sum * 31 + (uint32_t)world[y];
        sum = sum * 31 + population(world[y]);
    }
    return (int)(sum >> 1);
}

/* EXPECTED comes from a Python model that keeps a set of live cells and counts neighbours. */
int verify_benchmark(int result)
{
    return result == EXPECTED;
}
