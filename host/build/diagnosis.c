#include "build/diagnosis.h"

#include <string.h>

#include "build/toolchain.h"

/* The whole match and its groups, or NULL. */
static GStrv find(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch_all(match) : NULL;
}

static char *first_complaint(const char *errors)
{
    /* The linker's come first and lose their beginnings, which name temporary files. */
    static const char *const patterns[] = {
        "(undefined reference to .*|multiple definition of [^;\\n]*)",
        "\\.s:\\d+: (Error: .*)",
        "^(?!collect2)(\\S.*\\berror\\b:.*)",
        "^\\S*ld: (?!warning)(.*)",
        "^(.+)",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        g_auto(GStrv) groups = find(patterns[i], errors);
        if (groups != NULL) {
            return g_strdup(groups[1]);
        }
    }
    return g_strdup("the compiler failed and gave no reason");
}

bool diagnose(const process_result_t *result, const char *folder, outcome_t *outcome,
              GError **error)
{
    if (result->timed_out || strstr(result->errors, "CPU time limit exceeded signal") != NULL) {
        outcome_set(outcome, STATUS_COMPILE_ERROR, "the compiler ran for more than %d s",
                    TOOLCHAIN_CPU_SECONDS);
        return true;
    }
    g_auto(GStrv) trouble =
        find("^\\S.*(No space left on device|Disk quota exceeded|File too large|"
             "Input/output error|Too many open files|cannot execute '|Cannot create temporary file|"
             "(Killed|Terminated|Interrupt|Hangup|File size limit exceeded) signal terminated|"
             "terminated with signal (1|2|9|15|25) ).*",
             result->errors);
    if (trouble != NULL) {
        return fail(error, ERROR_FAILED, "the compiler could not work: %s", trouble[0]);
    }
    if (result->signal != 0) {
        return fail(error, ERROR_FAILED, "the compiler was killed: %s",
                    g_strsignal(result->signal));
    }
    g_auto(GStrv) overflow = find("region `(\\w+)' overflowed by (\\d+) byte", result->errors);
    if (overflow != NULL) {
        outcome_set(outcome, STATUS_TOO_BIG, "%s bytes over the board's %s", overflow[2],
                    strcmp(overflow[1], "FLASH") == 0 ? "flash" : overflow[1]);
        return true;
    }
    g_autofree char *complaint = first_complaint(result->errors);
    g_autofree char *prefix = g_strconcat(folder, "/", NULL);
    outcome_set(outcome, STATUS_COMPILE_ERROR, "%s",
                complaint + (g_str_has_prefix(complaint, prefix) ? strlen(prefix) : 0));
    return true;
}
