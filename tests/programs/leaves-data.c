/* Returns nothing useful, but leaves numbers and pointers. Each -D spoils one or moves them all. */
#include "support.h"

#ifndef NUMBER_ERROR
#define NUMBER_ERROR 0
#endif
#ifndef POINTER_ERROR
#define POINTER_ERROR 0
#endif
#ifndef PADDING
#define PADDING 1
#endif

enum {
    COUNT = 40
};

volatile int padding[PADDING] = {1};
int squares[COUNT];
int *middle;
int *past_end;
int (*callback)(void);
const char *greeting;
int differs_by_level;

int benchmark(void)
{
    for (int i = 0; i < COUNT; i++) {
        squares[i] = i * i * padding[0];
    }
    squares[2] += NUMBER_ERROR;
    middle = &squares[COUNT / 2 + POINTER_ERROR];
    past_end = &squares[COUNT];
    callback = benchmark;
    greeting = "hello";
#ifdef __OPTIMIZE_SIZE__
    differs_by_level = 1;
#endif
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
