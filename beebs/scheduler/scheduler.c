/* Runs a sensor node's five tasks on a small kernel of linked ready queues and timers. */
#include "kernel.h"
#include "support.h"

#define TICKS 240
#define BATCH 4
#define EXPECTED 1151212333

enum {
    SAMPLER,
    FILTER,
    RADIO,
    LAMP,
    WATCHDOG,
    TASKS
};
enum {
    SAMPLE_TIMER,
    BEACON_TIMER,
    BLINK_TIMER,
    RETRY_TIMER,
    SILENCE_TIMER,
    TIMERS
};
enum {
    TIMEOUT = 1,
    DATA = 2,
    RETRY = 4
};

static struct task tasks[TASKS];
static struct timer timers[TIMERS];
static uint32_t sensor;
static uint32_t batched;
static uint32_t trace;

static void record(uint32_t task, uint32_t events)
{
    trace = trace * 31 + (kernel_now() << 6 | task << 3 | events);
}

static void run_sampler(uint32_t events)
{
    record(SAMPLER, events);
    sensor = sensor * 1664525U + 1013904223U;
    if (sensor >> 30 != 0) {
        kernel_signal(&tasks[FILTER], DATA);
    }
}

static void run_filter(uint32_t events)
{
    record(FILTER, events);
    if (++batched % BATCH == 0) {
        kernel_signal(&tasks[RADIO], DATA);
    }
}

static void run_radio(uint32_t events)
{
    record(RADIO, events);
    if (sensor & 0x100000) {
        /* The channel is busy: back off. */
        kernel_start_timer(&timers[RETRY_TIMER], (uint16_t)(1 + (sensor >> 24) % 8));
        return;
    }
    kernel_start_timer(&timers[SILENCE_TIMER], 12);
    kernel_signal(&tasks[LAMP], DATA);
}

static void run_lamp(uint32_t events)
{
    record(LAMP, events);
    if (events & DATA) {
        kernel_start_timer(&timers[BLINK_TIMER], 2);
    }
}

static void run_watchdog(uint32_t events)
{
    record(WATCHDOG, events);
    kernel_signal(&tasks[RADIO], RETRY);
}

static void create_task(int id, void (*run)(uint32_t), uint8_t priority)
{
    tasks[id].run = run;
    tasks[id].priority = priority;
}

static void create_timer(int id, int task, uint16_t event, uint16_t period)
{
    timers[id].task = &tasks[task];
    timers[id].event = event;
    timers[id].period = period;
}

void initialise_benchmark(void)
{
    create_task(SAMPLER, run_sampler, 3);
    create_task(FILTER, run_filter, 1);
    create_task(RADIO, run_radio, 1);
    create_task(LAMP, run_lamp, 0);
    create_task(WATCHDOG, run_watchdog, 2);
    create_timer(SAMPLE_TIMER, SAMPLER, TIMEOUT, 2);
    create_timer(BEACON_TIMER, RADIO, TIMEOUT, 15);
    create_timer(BLINK_TIMER, LAMP, TIMEOUT, 5);
    create_timer(RETRY_TIMER, RADIO, RETRY, 0);
    create_timer(SILENCE_TIMER, WATCHDOG, TIMEOUT, 0);
    sensor = 11;
    hide_from_compiler(tasks);
    hide_from_compiler(timers);
    hide_from_compiler(&sensor);
}

int benchmark(void)
{
    for (int id = 0; id < TIMERS; id++) {
        if (timers[id].period != 0) {
            kernel_start_timer(&timers[id], timers[id].period);
        }
    }
    while (kernel_now() < TICKS) {
        kernel_tick();
    }
    return (int)(trace >> 1);
}

/* EXPECTED is the trace of a Python model that has absolute deadlines and no linked lists. */
int verify_benchmark(int result)
{
    return result == EXPECTED;
}
