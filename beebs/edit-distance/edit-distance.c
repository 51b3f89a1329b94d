/* Suggests the nearest console command for mistyped words, by edit distance with transpositions. */
#include "support.h"

#include <stdint.h>

#define WORD_SIZE 12
#define COMMANDS 9
#define TYPED 5
#define EXPECTED 601323546

static const char commands[COMMANDS][WORD_SIZE] = {
    "status", "reboot", "calibrate", "erase", "version", "baudrate", "selftest", "log", "sleep",
};

static char typed[TYPED][WORD_SIZE] = {"stauts", "calbirat", "verison", "bdrate", "slef"};

static unsigned smaller(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

/* The optimal string alignment distance. Only three rows of the table are kept. */
static unsigned distance(const char *a, const char *b)
{
    uint8_t rows[3][WORD_SIZE];
    uint8_t *older = rows[0];
    uint8_t *above = rows[1];
    uint8_t *row = rows[2];

    unsigned width = 0;
    above[0] = 0;
    while (b[width] != '\0') {
        width++;
        above[width] = (uint8_t)width;
    }

    for (unsigned i = 0; a[i] != '\0'; i++) {
        row[0] = (uint8_t)(i + 1);
        for (unsigned j = 0; j < width; j++) {
            unsigned cost = above[j] + (a[i] == b[j] ? 0U : 1U);
            cost = smaller(cost, smaller(above[j + 1], row[j]) + 1);
            if (i > 0 && j > 0 && a[i] == b[j - 1] && a[i - 1] == b[j]) {
                cost = smaller(cost, older[j - 1] + 1U);
            }
            row[j + 1] = (uint8_t)cost;
        }
        uint8_t *recycled = older;
        older = above;
        above = row;
        row = recycled;
    }
    return above[width];
}

void initialise_benchmark(void)
{
    hide_from_compiler(typed);
}

int benchmark(void)
{
    uint32_t sum = 0;
    for (unsigned word = 0; word < TYPED; word++) {
        unsigned nearest = 0;
        unsigned least = WORD_SIZE;
        for (unsigned command = 0; command < COMMANDS; command++) {
            unsigned edits = distance(typed[word], commands[command]);
            if (edits < least) {
                least = edits;
                nearest = command;
            }
            sum = sum * 31 + edits;
        }
        sum = sum * 31 + nearest;
    }
    return (int)(sum >> 1);
}

/* EXPECTED comes from the distance's recursive definition, evaluated in Python. */
int verify_benchmark(int result)
{
    return result == EXPECTED;
}
