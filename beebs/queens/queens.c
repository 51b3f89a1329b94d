/* Counts the ways to place n queens on boards of side 4 to 8, by recursive backtracking. */
#include "support.h"

#include <stdint.h>

#define BOARDS 5

static uint8_t sides[BOARDS];

/* Each mask holds the squares of the current row that earlier queens attack. */
static unsigned count_placements(uint32_t row, uint32_t columns, uint32_t rising, uint32_t falling)
{
    if (columns == row) {
        return 1;
    }
    unsigned count = 0;
    uint32_t safe = row & ~(columns | rising | falling);
    while (safe != 0) {
        uint32_t queen = safe & (0U - safe);
        safe ^= queen;
        count +=
            count_placements(row, columns | queen, (rising | queen) << 1, (falling | queen) >> 1);
    }
    return count;
}

void initialise_benchmark(void)
{
    for (int i = 0; i < BOARDS; i++) {
        sides[i] = (uint8_t)(4 + i);
    }
    hide_from_compiler(sides);
}

/* Two decimal digits a board. */
int benchmark(void)
{
    unsigned digits = 0;
    for (int i = 0; i < BOARDS; i++) {
        digits = digits * 100 + count_placements((1U << sides[i]) - 1, 0, 0, 0);
    }
    return (int)digits;
}

/* OEIS A000170 gives 2, 10, 4, 40 and 92. */
int verify_benchmark(int result)
{
    return result == 210044092;
}
