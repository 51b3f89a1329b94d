#include "measure/confirmation.h"

bool confirmation_take(const evaluator_t *board, const program_t *program, const tuning_t *tuning,
                       confirmation_t *confirmation, GError **error)
{
    g_autoptr(subject_t) subject = subject_open(board, program, error);
    if (subject == NULL || !subject_baseline(subject, &confirmation->baseline, error)) {
        return false;
    }
    confirmation->count = MAX(tuning->finalist_count, 1);
    for (size_t i = 0; i < confirmation->count; i++) {
        finalist_t *finalist = &confirmation->finalists[i];
        finalist->flags = i == 0 ? tuning->flags : tuning->finalists[i].flags;
        if (!subject_measure(subject, (const char *const *)finalist->flags, &finalist->measurement,
                             error)) {
            return false;
        }
    }
    confirmation->done = true;
    return true;
}

const finalist_t *confirmation_best(const confirmation_t *confirmation)
{
    const finalist_t *best = NULL;
    for (size_t i = 0; i < confirmation->count; i++) {
        const measurement_t *measurement = &confirmation->finalists[i].measurement;
        if (measurement->outcome.status == STATUS_OK &&
            (best == NULL || measurement->cycles < best->measurement.cycles)) {
            best = &confirmation->finalists[i];
        }
    }
    return confirmation->baseline.outcome.status == STATUS_OK ? best : NULL;
}

double confirmation_ratio(const confirmation_t *confirmation)
{
    const finalist_t *best = confirmation_best(confirmation);
    return best == NULL ? NAN
                        : (double)MAX(best->measurement.cycles, 1) /
                              (double)MAX(confirmation->baseline.cycles, 1);
}
