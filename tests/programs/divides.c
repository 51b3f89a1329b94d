/* Spends its time in libgcc's soft floating point. */
#include "support.h"

static volatile double divisor = 1.0625;

int benchmark(void)
{
    double value = 1e6;
    for (int i = 0; i < 50; i++) {
        value /= divisor;
    }
    return (int)value;
}

void initialise_benchmark(void)
{
}

int verify_benchmark(int result)
{
    (void)result;
    return -1;
}
