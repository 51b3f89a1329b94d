/* `check`: measures saved results again, and fails if one has become worse. */
#include <stdio.h>

#include "cli/commands.h"
#include "cli/workbench.h"
#include "report/regression.h"
#include "report/saved.h"

typedef struct {
    workbench_t options; /* never prepared: each result gets a copy */
    const char *const *programs;
    const char *const *names; /* of those */
    double tolerance;
} request_t;

static bool parse_tolerance(const char *text, double *share, GError **error)
{
    char *unit = NULL;
    *share = g_ascii_strtod(text, &unit) / 100;
    return (unit != text && *share >= 0 && isfinite(*share) &&
            (g_str_equal(unit, "%") || (*unit == '\0' && *share == 0))) ||
           fail(error, ERROR_USAGE, "--tolerance: '%s' is not a percentage, such as 2%%", text);
}

static const char *first_given(const char *text, const char *otherwise)
{
    return text != NULL && text[0] != '\0' ? text : otherwise;
}

/* A path on the command line, or else where the program was when it was tuned. */
static const char *locate(const request_t *request, const json_t *saved)
{
    const char *name = finding_text(saved, "program");
    int place = measurement_name_index(request->names, name);
    return place >= 0 && g_file_test(request->programs[place], G_FILE_TEST_EXISTS)
               ? request->programs[place]
               : first_given(finding_text(saved, "location"), name);
}

static bool open_as_saved(workbench_t *bench, const char *location, const json_t *saved,
                          GError **error)
{
    const json_t *best = json_object_get(saved, "best");
    const char *backend = finding_text(best, "backend");
    bench->board_name =
        first_given(bench->board_name, first_given(finding_text(saved, "board_location"),
                                                   finding_text(best, "board")));
    bench->leniency.ignore_own_check |= json_is_true(json_object_get(saved, "ignore_own_check"));
    bench->leniency.allow_suspect |= json_is_true(json_object_get(saved, "allow_suspect"));
    bench->limit =
        MAX(bench->limit, (uint64_t)CLAMP(json_integer_value(json_object_get(saved, "cycle_limit")),
                                          0, UINT32_MAX));
    if (g_str_equal(bench->backend_options.on, "auto")) {
        bench->backend_options.on = g_str_equal(backend, "virtual") ? "hardware" : backend;
    }
    if (!workbench_prepare(bench, (const char *[]){location, NULL}, error) ||
        !workbench_open(bench, error)) {
        return false;
    }
    if (!g_str_equal(bench->backend->name, backend) ||
        !g_str_equal(bench->board->name, finding_text(best, "board")) ||
        bench->programs->len != 1) {
        return fail(
            error, ERROR_USAGE,
            "the result is of one program on %s (%s), and only the same can be compared with it",
            finding_text(best, "board"), backend);
    }
    const char *compiler = first_given(finding_text(saved, "compiler"), bench->toolchain->version);
    if (!g_str_equal(compiler, bench->toolchain->version)) {
        fprintf(stderr, "Note: the result is from GCC %s, and this is %s.\n", compiler,
                bench->toolchain->version);
    }
    if (!g_str_equal(finding_text(best, "timing_model"), bench->backend->model)) {
        fprintf(stderr, "Note: the result is from another timing model, %s.\n",
                finding_text(best, "timing_model"));
    }
    return workbench_reserve(bench, bench->backend, 3, error);
}

static bool check_one(const request_t *request, const json_t *saved, bool *holds, GError **error)
{
    g_auto(workbench_t) bench = request->options;
    g_auto(GStrv) words = finding_words(json_object_get(saved, "best"), "flags");
    const char *const *flags = (const char *const *)words;
    if (!open_as_saved(&bench, locate(request, saved), saved, error) ||
        !workbench_check_flags(&bench, flags, error)) {
        g_prefix_error(error, "%s: ", finding_text(saved, "program"));
        return false;
    }
    g_autoptr(subject_t) subject = subject_open(&bench.evaluator, bench.programs->pdata[0], error);
    measurement_t measurement;
    if (subject == NULL || !subject_measure(subject, flags, &measurement, error)) {
        return false;
    }
    g_autoptr(json_t) now =
        report_json_measurement(subject_program(subject)->name, bench.backend, flags, &measurement);
    g_autoptr(json_t) reasons = regression_reasons(saved, now, request->tolerance);
    *holds = *holds && json_array_size(reasons) == 0;
    if (bench.json) {
        report_json_print(json_pack("{ss sb sO sO sO}", "program", finding_text(saved, "program"),
                                    "regressed", json_array_size(reasons) > 0, "reasons", reasons,
                                    "saved", json_object_get(saved, "best"), "now", now));
    } else {
        regression_print(saved, now, reasons);
    }
    return true;
}

bool command_check(char **arguments, GError **error)
{
    g_autoptr(options_t) options =
        options_new("[RESULT.json] [PROGRAM...]",
                    "Measures saved results again, and exits 1 if one has become worse.",
                    "With no RESULT.json, the latest results in the database are checked. The "
                    "board and backend\n"
                    "are those of the result.\n\nExample:\n"
                    "  beebs-tune export --format result --output tuned.json\n"
                    "  beebs-tune check --tolerance 2% tuned.json\n");
    request_t request = {0};
    selection_t selection = {0};
    const char *tolerance = "0%";
    options_text(options, "tolerance", "PERCENT", &tolerance,
                 "How much worse an objective may be (0%)");
    options_text(options, "pick", "POINT", &selection.pick,
                 "A front's point: a letter, or an objective");
    workbench_add_options(&request.options, options);
    if (!options_parse(options, arguments, error) ||
        !parse_tolerance(tolerance, &request.tolerance, error)) {
        return false;
    }
    const char *const *operands = options_operands(options);
    bool has_file = operands[0] != NULL && g_regex_match_simple("\\.jsonl?$", operands[0],
                                                                G_REGEX_RAW | G_REGEX_CASELESS, 0);
    request.programs = operands + has_file;
    g_auto(GStrv) names = programs_names(request.programs);
    request.names = selection.programs = (const char *const *)names;
    g_autoptr(json_t) results =
        has_file ? saved_from_file(operands[0], &selection, error)
                 : saved_from_store(request.options.store_path, &selection, error);
    bool checked = results != NULL;
    bool holds = true;
    for (size_t i = 0; checked && i < json_array_size(results); i++) {
        checked = check_one(&request, json_array_get(results, i), &holds, error);
    }
    return checked && holds;
}
