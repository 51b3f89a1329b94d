/* Needs more than 8 KiB of RAM. */
#include "support.h"

static volatile char buffer[10000];

int benchmark(void)
{
    return buffer[sizeof buffer - 1];
}

void initialise_benchmark(void)
{
}

int verify_benchmark(int result)
{
    (void)result;
    return -1;
}
