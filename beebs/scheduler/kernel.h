/* A run-to-completion kernel: tasks with priorities, event flags and software timers. */
#ifndef KERNEL_H
#define KERNEL_H

#include <stdint.h>

#define KERNEL_PRIORITIES 4

struct task {
    struct task *next;
    void (*run)(uint32_t events);
    uint32_t events;  /* Not zero while the task is ready. */
    uint8_t priority; /* The highest runs first; equals run in the order they became ready. */
};

struct timer {
    struct timer *next;
    struct task *task;
    uint16_t event;
    uint16_t period; /* Ticks, or 0 to fire once. */
    uint16_t delta;  /* Ticks after the timer before it in the list. */
};

/* Sets event flags, of which there must be at least one, and makes the task ready. */
void kernel_signal(struct task *task, uint32_t events);

/* Starts or restarts a timer; `ticks` is at least 1. Timers due together fire oldest first. */
void kernel_start_timer(struct timer *timer, uint16_t ticks);

/* Advances time by one tick, then runs tasks until none is ready. */
void kernel_tick(void);

/* Ticks since the start. */
uint32_t kernel_now(void);

#endif
