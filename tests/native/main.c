/* Runs a bundled program on the host, where the sanitizers can watch it. */
#include "firmware/include/support.h"

int main(void)
{
    initialise_benchmark();
    return verify_benchmark(benchmark()) > 0 ? 0 : 1;
}
