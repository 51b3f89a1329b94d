#include "measure/confirmation.h"

bool confirmation_take(const evaluator_t *board, const tuning_t *tuning, size_t member,
                       confirmation_t *confirmation, GError **error)
{
    const panel_t *panel = tuning->panel;
    finalist_t *baseline = &confirmation->baseline;
    baseline->flags = (const char *const *)panel->baseline->flags;
    g_autoptr(subject_t) subject = subject_open(board, panel->members[member].program, error);
    if (subject == NULL ||
        !subject_baseline(subject, baseline->flags, &baseline->measurement, error)) {
        return false;
    }
    bool has_choice = panel->count == 1 && panel->axes.metrics[0] == METRIC_TIME;
    for (guint i = 0; i < tuning->ranking.finalists->len; i++) {
        const entry_t *entry = tuning->ranking.finalists->pdata[i];
        if (i > 0 && !(has_choice && panel_accepts(panel, entry, member))) {
            break;
        }
        finalist_t *finalist = &confirmation->finalists[confirmation->count++];
        finalist->flags = (const char *const *)entry->flags;
        if (!subject_measure(subject, finalist->flags, &finalist->measurement, error)) {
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
    return confirmation->baseline.measurement.outcome.status == STATUS_OK ? best : NULL;
}

double confirmation_ratio(const confirmation_t *confirmation)
{
    const finalist_t *best = confirmation_best(confirmation);
    return best == NULL ? NAN
                        : (double)MAX(best->measurement.cycles, 1) /
                              (double)MAX(confirmation->baseline.measurement.cycles, 1);
}
