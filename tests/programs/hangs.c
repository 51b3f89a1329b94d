/* Never returns. */
#include "support.h"

static volatile int ready;

int benchmark(void)
{
    while (!ready) {
    }
    return 0;
}

void initialise_benchmark(void)
{
}

int verify_benchmark(int result)
{
    (void)result;
    return -1;
}
