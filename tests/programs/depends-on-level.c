/* Stands for undefined behaviour: its value changes once it is optimised. */
#include "support.h"

int benchmark(void)
{
#ifdef __OPTIMIZE__
    return 2;
#else
    return 1;
#endif
}

void initialise_benchmark(void)
{
}

int verify_benchmark(int result)
{
    (void)result;
    return -1;
}
