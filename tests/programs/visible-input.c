/* Its input is a constant, so enough peeling lets the compiler do all the work. */
#include "support.h"

#ifndef ROUNDS
#define ROUNDS 24
#endif

int benchmark(void)
{
    unsigned state = 1;
    for (int i = 0; i < ROUNDS; i++) {
        state = state * 33U + (state >> 3);
    }
    return (int)(state >> 1);
}

void initialise_benchmark(void)
{
}

int verify_benchmark(int result)
{
    (void)result;
    return -1;
}
