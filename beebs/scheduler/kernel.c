/* Ready queues, one a priority, and a delta list of timers. */
#include "kernel.h"

#include <stddef.h>

static struct {
    struct task *first;
    struct task *last;
} ready[KERNEL_PRIORITIES];

static uint32_t ready_mask;
static struct timer *timers;
static uint32_t now;

void kernel_signal(struct task *task, uint32_t events)
{
    if (task->events == 0) {
        unsigned level = task->priority;
        task->next = NULL;
        if (ready[level].first == NULL) {
            ready[level].first = task;
        } else {
            ready[level].last->next = task;
        }
        ready[level].last = task;
        ready_mask |= 1U << level;
    }
    task->events |= events;
}

static void remove_timer(const struct timer *timer)
{
    for (struct timer **link = &timers; *link != NULL; link = &(*link)->next) {
        if (*link == timer) {
            *link = timer->next;
            if (timer->next != NULL) {
                timer->next->delta = (uint16_t)(timer->next->delta + timer->delta);
            }
            return;
        }
    }
}

static void insert_timer(struct timer *timer, uint16_t ticks)
{
    struct timer **link = &timers;
    while (*link != NULL && (*link)->delta <= ticks) {
        ticks = (uint16_t)(ticks - (*link)->delta);
        link = &(*link)->next;
    }
    if (*link != NULL) {
        (*link)->delta = (uint16_t)((*link)->delta - ticks);
    }
    timer->delta = ticks;
    timer->next = *link;
    *link = timer;
}

void kernel_start_timer(struct timer *timer, uint16_t ticks)
{
    remove_timer(timer);
    insert_timer(timer, ticks);
}

static void dispatch(void)
{
    while (ready_mask != 0) {
        int level = 31 - __builtin_clz(ready_mask);
        struct task *task = ready[level].first;
        ready[level].first = task->next;
        if (task->next == NULL) {
            ready_mask &= ~(1U << level);
        }
        uint32_t events = task->events;
        task->events = 0;
        task->run(events);
    }
}

void kernel_tick(void)
{
    now++;
    if (timers != NULL) {
        timers->delta--;
    }
    while (timers != NULL && timers->delta == 0) {
        struct timer *due = timers;
        timers = due->next;
        if (due->period != 0) {
            insert_timer(due, due->period);
        }
        kernel_signal(due->task, due->event);
    }
    dispatch();
}

uint32_t kernel_now(void)
{
    return now;
}
