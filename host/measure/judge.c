#include "measure/judge.h"

#include <string.h>

enum {
    VERDICT_WRONG = 0,
    VERDICT_NO_CHECK = -1,
    SUSPECT_FACTOR = 5,
    /* Honest code is rarely more than 15 times shorter at -O3 than at -O0. */
    FOLDED_FACTOR = 50,
    FOLDED_INSTRUCTIONS = 20,
};

/* A board counts no instructions, so there cycles stand in for them. */
static int64_t work_done(const run_t *run)
{
    return run->instructions != NO_VALUE ? run->instructions : run->cycles;
}

static char *disagreement(const standard_t *standard, const product_t *product)
{
    const run_t *reference = standard->reference;
    const run_t *run = &product->run;
    if (reference->outcome.status != STATUS_OK) {
        return g_strdup_printf("ran to its end where %s faults (%s)", standard->level,
                               reference->outcome.message);
    }
    if (run->result != reference->result) {
        return g_strdup_printf("returned %" G_GINT64_FORMAT " where %s returns %" G_GINT64_FORMAT,
                               run->result, standard->level, reference->result);
    }
    if (run->verdict != reference->verdict) {
        return g_strdup_printf("its own check gave %" G_GINT64_FORMAT
                               " where at %s it gives %" G_GINT64_FORMAT,
                               run->verdict, standard->level, reference->verdict);
    }
    g_autofree char *place =
        standard->data != NULL && run->data != NULL
            ? expected_data_difference(standard->data, product->image, run->data)
            : NULL;
    return place != NULL ? g_strdup_printf("left %s different from the standard levels", place)
                         : NULL;
}

static bool is_plain_level(const char *const *flags)
{
    return flags[0] != NULL && flags[1] == NULL && g_str_has_prefix(flags[0], "-O") &&
           strcmp(flags[0], "-Ofast") != 0;
}

void judge(const standard_t *standard, const leniency_t *leniency, const product_t *product,
           const char *const *flags, measurement_t *measurement)
{
    const run_t *run = &product->run;
    outcome_t *outcome = &measurement->outcome;
    g_autofree char *cause = standard->reference != NULL ? disagreement(standard, product) : NULL;
    if (cause != NULL) {
        outcome_set(outcome, STATUS_WRONG, "%s%s", cause,
                    is_plain_level(flags) ? "; the program probably has undefined behaviour" : "");
        return;
    }
    if (run->verdict == VERDICT_WRONG && !leniency->ignore_own_check) {
        outcome_set(outcome, STATUS_WRONG, "fails its own check%s",
                    standard->reference != NULL
                        ? ", as the reference build does; --ignore-own-check measures it anyway"
                        : "");
        return;
    }
    if (run->verdict != VERDICT_WRONG && run->verdict != VERDICT_NO_CHECK) {
        measurement->check = CHECK_VERIFIED;
    } else if (standard->reference != NULL) {
        measurement->check = CHECK_COMPARED;
    }
    if (standard->baseline != NULL && !leniency->allow_suspect &&
        work_done(run) * SUSPECT_FACTOR < work_done(standard->baseline)) {
        outcome_set(outcome, STATUS_SUSPECT,
                    "%" G_GINT64_FORMAT " %s is under a fifth of -O3's %" G_GINT64_FORMAT
                    "; the compiler may have done the work itself (--allow-suspect accepts it)",
                    work_done(run), run->instructions != NO_VALUE ? "instructions" : "cycles",
                    work_done(standard->baseline));
    } else if (judge_folded(standard)) {
        outcome_set(outcome, STATUS_OK, "-O3 folds away nearly all of its work");
    }
}

bool judge_folded(const standard_t *standard)
{
    if (standard->baseline == NULL) {
        return false;
    }
    int64_t work = work_done(standard->baseline);
    const run_t *reference = standard->reference;
    return work < FOLDED_INSTRUCTIONS ||
           (reference != NULL && reference->outcome.status == STATUS_OK &&
            work * FOLDED_FACTOR < work_done(reference));
}
