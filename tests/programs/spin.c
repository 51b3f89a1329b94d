/* Loops ROUNDS times, two instructions a round. */
#include "support.h"

#ifndef ROUNDS
#define ROUNDS 1000
#endif

int benchmark(void)
{
    int rounds = ROUNDS;
    __asm__ volatile(".syntax unified\n1: subs %0, #1\nbne 1b" : "+l"(rounds) : : "cc");
    return rounds;
}

void initialise_benchmark(void)
{
}

int verify_benchmark(int result)
{
    (void)result;
    return -1;
}
