#include "report/terminal.h"

#include <stdio.h>

#include "base/text.h"
#include "report/table.h"

char *report_what_is_counted(const backend_t *backend)
{
    return g_strdup_printf("%s of %s %s%s", backend->unit, backend->board->name, backend->where,
                           backend->unvalidated ? " (timing not validated against this chip)" : "");
}

static const char *name_at(const GPtrArray *programs, guint index)
{
    return ((const program_t *)programs->pdata[index])->name;
}

void report_measurements(const backend_t *backend, const char *const *flags,
                         const GPtrArray *programs, const measurement_t *measurements,
                         const bool *done)
{
    g_autofree char *counted = report_what_is_counted(backend);
    g_autofree char *line = text_join_words(flags);
    printf("Counted: %s\nFlags: %s\n\n", counted, line);
    g_autoptr(table_t) table =
        table_new("lllrrrrrrrl", "program", "status", "check", "result", "cycles", "instructions",
                  "flash", "own", "RAM", "stack", "");
    for (guint i = 0; i < programs->len; i++) {
        const measurement_t *measurement = &measurements[i];
        if (!done[i]) {
            continue;
        }
        table_cell(table, "%s", name_at(programs, i));
        table_cell(table, "%s", status_names[measurement->outcome.status]);
        table_cell(table, "%s", check_names[measurement->check]);
        if (measurement->result == NO_VALUE) {
            table_count(table, NO_VALUE);
        } else {
            table_cell(table, "%" G_GINT64_FORMAT, measurement->result);
        }
        table_count(table, measurement->cycles);
        table_count(table, measurement->instructions);
        table_count(table, measurement->flash_bytes);
        table_count(table, measurement->own_bytes);
        table_count(table, measurement->ram_bytes);
        table_count(table, measurement->stack_bytes);
        table_cell(table, "%s", measurement->outcome.message);
    }
    table_print(table);
}

static void add_tuning(table_t *table, const char *program, const tuning_t *tuning)
{
    const outcome_t *outcome = &tuning->baseline.outcome;
    table_cell(table, "%s", program);
    if (outcome->status != STATUS_OK) {
        for (int column = 0; column < 4; column++) {
            table_count(table, NO_VALUE);
        }
        table_cell(table, "%s at -O3: %s", status_names[outcome->status], outcome->message);
        return;
    }
    g_autofree char *flags = text_join_words((const char *const *)tuning->flags);
    table_count(table, measurement_time(&tuning->baseline));
    table_count(table, measurement_time(&tuning->best));
    table_cell(table, "%.1f%%", 100 * (1 - tuning_ratio(tuning)));
    table_cell(table, "%+" G_GINT64_FORMAT " B",
               tuning->best.own_bytes - tuning->baseline.own_bytes);
    table_cell(table, "%s", flags);
}

static void print_caveats(const char *program, const tuning_t *tuning, const char *unit)
{
    if (tuning->folded) {
        printf("%s: -O3 folds away nearly all of its work, so it is left out of the mean. Give it "
               "input that the compiler cannot see.\n",
               program);
    }
    if (tuning->suspects > 0) {
        g_autofree char *flags = text_join_words((const char *const *)tuning->suspect_flags);
        g_autofree char *time = text_count(measurement_time(&tuning->suspect));
        printf("%s: set aside as suspect (see --allow-suspect): %s %s with %s\n", program, time,
               unit, flags);
    }
}

void report_tunings(const backend_t *backend, const GPtrArray *programs, const tuning_t *tunings)
{
    g_autofree char *counted = report_what_is_counted(backend);
    g_autofree char *baseline = g_strconcat("-O3 ", backend->unit, NULL);
    g_autofree char *best = g_strconcat("best ", backend->unit, NULL);
    g_autoptr(table_t) table =
        table_new("lrrrrl", "program", baseline, best, "gain", "size", "flags");
    double log_sum = 0;
    guint averaged = 0;
    for (guint i = 0; i < programs->len; i++) {
        if (tunings[i].flags == NULL) {
            continue;
        }
        add_tuning(table, name_at(programs, i), &tunings[i]);
        if (tuning_ratio(&tunings[i]) > 0 && !tunings[i].folded) {
            log_sum += log(tuning_ratio(&tunings[i]));
            averaged++;
        }
    }
    printf("Counted: %s\n\n", counted);
    table_print(table);
    if (averaged > 1) {
        printf("\nGeometric mean of %u programs: %.3f of -O3's %s\n", averaged,
               exp(log_sum / averaged), backend->unit);
    }
    for (guint i = 0; i < programs->len; i++) {
        print_caveats(name_at(programs, i), &tunings[i], backend->unit);
    }
}

static void add_confirmation(table_t *table, const confirmation_t *confirmation)
{
    const finalist_t *best = confirmation_best(confirmation);
    const outcome_t *outcome = confirmation->baseline.outcome.status != STATUS_OK
                                   ? &confirmation->baseline.outcome
                                   : &confirmation->finalists[0].measurement.outcome;
    table_count(table, confirmation->baseline.cycles);
    table_count(table, best != NULL ? best->measurement.cycles : NO_VALUE);
    if (best == NULL) {
        table_count(table, NO_VALUE);
        table_cell(table, "%s: %s", status_names[outcome->status], outcome->message);
        return;
    }
    g_autofree char *flags = text_join_words((const char *const *)best->flags);
    table_cell(table, "%.1f%%", 100 * (1 - confirmation_ratio(confirmation)));
    if (best == &confirmation->finalists[0]) {
        table_cell(table, "as above");
    } else {
        table_cell(table, "those above were %s here; use %s",
                   outcome->status == STATUS_OK ? "slower" : status_names[outcome->status], flags);
    }
}

void report_confirmations(const backend_t *backend, const GPtrArray *programs,
                          const confirmation_t *confirmations)
{
    g_autofree char *counted = report_what_is_counted(backend);
    g_autoptr(table_t) table =
        table_new("lrrrl", "program", "-O3 cycles", "best cycles", "gain", "flags");
    for (guint i = 0; i < programs->len; i++) {
        if (confirmations[i].done) {
            table_cell(table, "%s", name_at(programs, i));
            add_confirmation(table, &confirmations[i]);
        }
    }
    printf("\nConfirmed: %s\n\n", counted);
    table_print(table);
}

void report_profile(const char *program, const profile_t *profile)
{
    printf("\n%s: %.1f%% of its simulated cycles are in prebuilt libraries, which flags cannot "
           "change\n",
           program, 100 * profile_library_share(profile));
    g_autoptr(table_t) table = table_new("rrrl", "cycles", "share", "instructions", "function");
    for (guint i = 0; i < profile->functions->len; i++) {
        const function_time_t *function = &g_array_index(profile->functions, function_time_t, i);
        table_count(table, function->cycles);
        table_cell(table, "%.1f%%", 100 * (double)function->cycles / (double)profile->cycles);
        table_count(table, function->instructions);
        table_cell(table, "%s%s", function->name, function->in_library ? " (library)" : "");
    }
    table_print(table);
}
