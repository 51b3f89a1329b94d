/* The backend that counts instructions on QEMU, which has no cycles. Under -icount each
 * instruction advances the clock by 2^shift nanoseconds, so SysTick measures instructions.
 *
 * A fine shift gives several ticks an instruction, so an exact count, but wraps within a few
 * million. When it has wrapped, a second run at a coarse shift tells how many times. No interrupt
 * is needed, so nothing disturbs the program. */
#include <math.h>
#include <signal.h>
#include <string.h>

#include "target/backend.h"
#include "target/record.h"

#define QEMU "qemu-system-arm"
#define MEMORY_BYTES (UINT64_C(4) << 30)
#define NANOSECONDS_A_SECOND 1e9

enum {
    FINE_SHIFT = 7,
    COARSE_SHIFT = 0,
    START_UP_SECONDS = 2,
    SLOWEST_INSTRUCTIONS_A_SECOND = 40000000,
};

typedef struct {
    const board_t *board;
    const image_t *image;
    const char *path;
    int64_t limit;
} job_t;

/* Sets run->outcome if there is no record. */
static bool emulate(const job_t *job, int shift, record_t *record, run_t *run, GError **error)
{
    g_autofree char *icount = g_strdup_printf("shift=%d,align=off,sleep=off", shift);
    // clang-format off
    const char *const argv[] = {
        QEMU, "-M", job->board->qemu_machine, "-nodefaults", "-display", "none", "-nic", "none",
        "-accel", "tcg,tb-size=32", "-icount", icount, "-chardev", "stdio,id=console",
        "-semihosting-config", "enable=on,target=native,chardev=console", "-kernel", job->path, NULL,
    };
    // clang-format on
    process_limits_t limits = {
        .cpu_seconds = (uint32_t)(START_UP_SECONDS + job->limit / SLOWEST_INSTRUCTIONS_A_SECOND),
        .memory_bytes = MEMORY_BYTES};
    g_auto(process_result_t) result = {0};
    if (!process_run(argv, &limits, &result, error)) {
        return false;
    }
    if (record_find(result.output, strlen(result.output), 0, record)) {
        record_to_run(record, job->image, run);
    } else if (result.timed_out) {
        run_time_out(run, job->limit, "instructions");
    } else if (result.signal == SIGABRT && strstr(result.errors, "Lockup") != NULL) {
        outcome_set(&run->outcome, STATUS_FAULT, "the core locked up in the fault handler");
    } else if (result.signal == 0 && strstr(result.errors, QEMU ": terminating") == NULL &&
               result.succeeded) {
        outcome_set(&run->outcome, STATUS_FAULT, "ended without a result");
    } else {
        return fail(error, ERROR_FAILED, QEMU " failed: %s",
                    result.signal != 0 ? g_strsignal(result.signal) : g_strstrip(result.errors));
    }
    return true;
}

static double nanoseconds(const job_t *job, double ticks)
{
    return ticks * NANOSECONDS_A_SECOND / job->board->qemu_systick_hz;
}

/* Sets run->instructions, or makes it a time-out if even the coarse count wraps. */
static bool count_instructions(const job_t *job, const record_t *fine, run_t *run, GError **error)
{
    const double step = 1 << FINE_SHIFT;
    double elapsed = nanoseconds(job, fine->field[RECORD_TICKS]);
    if (fine->field[RECORD_TICKS_WRAPPED] != 0) {
        record_t coarse;
        if (!emulate(job, COARSE_SHIFT, &coarse, run, error)) {
            return false;
        }
        if (run->outcome.status != STATUS_OK) {
            return true;
        }
        if (coarse.field[RECORD_TICKS_WRAPPED] != 0) {
            run_time_out(run, job->limit, "instructions");
            return true;
        }
        /* QEMU's timer rounds each period down to whole nanoseconds (hw/core/ptimer.c). */
        double period = floor(nanoseconds(job, RECORD_TICK_PERIOD));
        double roughly = nanoseconds(job, coarse.field[RECORD_TICKS]) * step;
        elapsed += round((roughly - elapsed) / period) * period;
    }
    run->instructions =
        llround(elapsed / step) - llround(nanoseconds(job, fine->field[RECORD_EMPTY_TICKS]) / step);
    run->effort = run->instructions;
    return true;
}

static bool run_image(backend_t *backend, const image_t *image, int64_t limit, run_t *run,
                      GError **error)
{
    g_autoptr(scratch_t) folder = files_scratch_new(error);
    if (folder == NULL) {
        return false;
    }
    g_autofree char *path = g_build_filename(folder, "image.elf", NULL);
    job_t job = {backend->board, image, path, limit};
    record_t record;
    if (!files_write(path, g_bytes_get_data(image->elf, NULL), g_bytes_get_size(image->elf),
                     error) ||
        !emulate(&job, FINE_SHIFT, &record, run, error)) {
        return false;
    }
    return run->outcome.status != STATUS_OK || count_instructions(&job, &record, run, error);
}

backend_t *backend_qemu_open(const board_t *board, const backend_options_t *options, GError **error)
{
    (void)options;
    if (board->qemu_machine == NULL) {
        fail(error, ERROR_FAILED, "QEMU has no machine for %s: %s has no [qemu] group", board->name,
             board->path);
        return NULL;
    }
    g_autofree char *program = g_find_program_in_path(QEMU);
    if (program == NULL) {
        fail(error, ERROR_FAILED, QEMU " is not on PATH: install the package qemu-system-arm");
        return NULL;
    }
    backend_t *backend = g_new(backend_t, 1);
    *backend = (backend_t){
        .board = board,
        .name = "qemu",
        .unit = "instructions",
        .where = "on QEMU, which counts no cycles",
        .model = g_strdup_printf("icount-v1 %s %u", board->qemu_machine, board->qemu_systick_hz),
        .run = run_image,
    };
    return backend;
}
