/* Recurses until no RAM is left. */
#include "support.h"

static volatile int levels = 1000000;

static int descend(int depth)
{
    volatile int frame[16];
    frame[0] = depth;
    int below = depth == 0 ? 0 : descend(depth - 1);
    return below + frame[0];
}

int benchmark(void)
{
    return descend(levels);
}

void initialise_benchmark(void)
{
}

int verify_benchmark(int result)
{
    (void)result;
    return -1;
}
