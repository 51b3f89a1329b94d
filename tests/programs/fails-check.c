/* Gives the same answer at every level, and its own check refuses it. */
#include "support.h"

static volatile int input = 5;

int benchmark(void)
{
    int sum = 0;
    for (int i = 0; i < input * input; i++) {
        sum += input;
    }
    return sum;
}

int verify_benchmark(int result)
{
    return result == 0;
}

void initialise_benchmark(void)
{
}
