/* Gives up through the C library. */
#include "support.h"

#include <stdlib.h>

int benchmark(void)
{
    abort();
}

void initialise_benchmark(void)
{
}

int verify_benchmark(int result)
{
    (void)result;
    return -1;
}
