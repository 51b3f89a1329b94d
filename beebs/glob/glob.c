/* Matches file names against shell wildcards (*, ? and [a-z] classes), recursively. */
#include "support.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PATTERNS 10
#define NAMES 12
#define EXPECTED 382347093

static char patterns[PATTERNS][24] = {
    "*.csv",     "log/202?-[01][0-9]-*", "*/*_v[0-9].[0-9]*.bin", "[!l]*",         "*a*a*t*",
    "cfg/???.*", "*[A-Z][A-Z]*",         "*.[ct][sx][vt]",        "*-*-*[!0-9].*", "fw/boot.bin",
};

static char names[NAMES][28] = {
    "log/2024-03-17.csv",
    "log/2024-21-02.csv",
    "log/2023-11-30b.txt",
    "fw/app_v2.14.bin",
    "fw/app_vX.1.bin",
    "fw/boot.bin",
    "cfg/net.ini",
    "cfg/radio.ini",
    "data/calibration.dat",
    "README.txt",
    "a",
    "log/latest.csv.tmp",
};

/* `set` points after a '['. Returns the pattern after the ']' if `c` belongs, else null. */
static const char *match_class(const char *set, char c)
{
    bool negated = *set == '!';
    bool found = false;

    if (negated) {
        set++;
    }
    do {
        if (*set == '\0') {
            return NULL;
        }
        char low = *set++;
        char high = low;
        if (set[0] == '-' && set[1] != ']' && set[1] != '\0') {
            high = set[1];
            set += 2;
        }
        found = found || (c >= low && c <= high);
    } while (*set != ']');
    return found != negated ? set + 1 : NULL;
}

static bool matches(const char *pattern, const char *name)
{
    switch (*pattern) {
    case '\0':
        return *name == '\0';
    case '*':
        return matches(pattern + 1, name) || (*name != '\0' && matches(pattern, name + 1));
    case '?':
        return *name != '\0' && matches(pattern + 1, name + 1);
    case '[': {
        const char *rest = *name != '\0' ? match_class(pattern + 1, *name) : NULL;
        return rest != NULL && matches(rest, name + 1);
    }
    default:
        return *pattern == *name && matches(pattern + 1, name + 1);
    }
}

void initialise_benchmark(void)
{
    hide_from_compiler(patterns);
    hide_from_compiler(names);
}

int benchmark(void)
{
    uint32_t sum = 0;
    for (int p = 0; p < PATTERNS; p++) {
        uint32_t selected = 0;
        for (int n = 0; n < NAMES; n++) {
            if (matches(patterns[p], names[n])) {
                selected |= 1U << n;
            }
        }
        sum = sum * 8191 + selected;
    }
    return (int)(sum & INT32_MAX);
}

/* EXPECTED is the same checksum over the answers of Python's fnmatch.fnmatchcase. */
int verify_benchmark(int result)
{
    return result == EXPECTED;
}
