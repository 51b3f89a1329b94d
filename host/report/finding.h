/* Saved answers: what `--json` printed, with what is needed to find the program and to draw it.
 * docs/store.md has the format. */
#ifndef REPORT_FINDING_H
#define REPORT_FINDING_H

#include "report/json.h"

#define FINDING_FORMAT_VERSION 1

/* Adds to `object` and stores it. `kind` is the command, and `question` whatever else tells it from
 * other answers about the program that should be kept. */
bool finding_save(const evaluator_t *evaluator, const program_t *program, const char *kind,
                  const char *question, json_t *object, GError **error);

/* "" and NAN for what is missing, so that a damaged finding is never a crash. Text is borrowed. */
const char *finding_text(const json_t *object, const char *key);
double finding_number(const json_t *object, const char *key);

/* The strings of an array. The caller frees them. */
GStrv finding_words(const json_t *object, const char *key);

/* The key in a measurement of the finding's objective at that place; "" if there is none. */
const char *finding_objective_key(const json_t *finding, size_t objective);

/* The measurement that a finding of `tune` recommends, or the point of a front that `pick` names: a
 * letter, or an objective for the point with the least of it. Borrowed. Fails with ERROR_USAGE. */
json_t *finding_choice(const json_t *finding, const char *pick, GError **error);

#endif
