/* Formats log lines with a small printf: %d, %u, %x, %o, %c and %s, with flags and widths. */
#include "support.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

#define RECORDS 14
#define EXPECTED 2045235679

struct sink {
    char *next;
    char *end;
};

struct conversion {
    int width;
    bool left;
    bool zeros;
    char sign; /* Or '\0' for none. */
};

static char layouts[2][48] = {"[%10u] %-7s%c %+6d mV %3u%%\n", "  at %08x: %o, %07d (%-5x) %8s\n"};
static char sources[4][8] = {"adc", "charger", "rtc", "radio"};
static uint32_t samples[RECORDS];
static char page[1280];

static void put(struct sink *out, char c)
{
    if (out->next != out->end) {
        *out->next++ = c;
    }
}

static void pad(struct sink *out, char c, int count)
{
    for (; count > 0; count--) {
        put(out, c);
    }
}

static void put_field(struct sink *out, const struct conversion *how, const char *text)
{
    int gap = how->width - (how->sign != '\0');
    for (const char *c = text; *c != '\0'; c++) {
        gap--;
    }
    if (!how->left && !how->zeros) {
        pad(out, ' ', gap);
        gap = 0;
    }
    if (how->sign != '\0') {
        put(out, how->sign);
    }
    if (!how->left) {
        pad(out, '0', gap);
        gap = 0;
    }
    while (*text != '\0') {
        put(out, *text++);
    }
    pad(out, ' ', gap);
}

/* Writes backwards from `end`, and returns the first digit. */
static const char *to_digits(char *end, unsigned value, unsigned base)
{
    do {
        *--end = "0123456789abcdef"[value % base];
        value /= base;
    } while (value != 0);
    return end;
}

static const char *read_conversion(const char *layout, struct conversion *how)
{
    for (;; layout++) {
        if (*layout == '-') {
            how->left = true;
        } else if (*layout == '0') {
            how->zeros = true;
        } else if (*layout == '+') {
            how->sign = '+';
        } else {
            break;
        }
    }
    while (*layout >= '0' && *layout <= '9') {
        how->width = how->width * 10 + (*layout++ - '0');
    }
    return layout;
}

static void format(struct sink *out, const char *layout, ...)
{
    char digits[12] = {0};
    char *end = &digits[sizeof digits - 1];
    va_list arguments;

    va_start(arguments, layout);
    for (; *layout != '\0'; layout++) {
        if (*layout != '%') {
            put(out, *layout);
            continue;
        }
        struct conversion how = {0};
        const char *text = end - 1;
        layout = read_conversion(layout + 1, &how);
        switch (*layout) {
        case 'd': {
            int value = va_arg(arguments, int);
            if (value < 0) {
                how.sign = '-';
            }
            text = to_digits(end, value < 0 ? 0U - (unsigned)value : (unsigned)value, 10);
            break;
        }
        case 'u':
            text = to_digits(end, va_arg(arguments, unsigned), 10);
            break;
        case 'x':
            text = to_digits(end, va_arg(arguments, unsigned), 16);
            break;
        case 'o':
            text = to_digits(end, va_arg(arguments, unsigned), 8);
            break;
        case 's':
            text = va_arg(arguments, char *);
            break;
        case 'c':
            end[-1] = (char)va_arg(arguments, int);
            break;
        case '\0':
            layout--;
            continue;
        default:
            end[-1] = *layout;
            break;
        }
        put_field(out, &how, text);
    }
    va_end(arguments);
}

void initialise_benchmark(void)
{
    for (unsigned i = 0; i < RECORDS; i++) {
        samples[i] = (i + 1) * 2654435761U >> 2 * i;
    }
    hide_from_compiler(samples);
    hide_from_compiler(layouts);
    hide_from_compiler(sources);
}

int benchmark(void)
{
    struct sink out = {page, page + sizeof page};

    for (unsigned i = 0; i < RECORDS; i++) {
        unsigned raw = samples[i];
        int level = (int)(raw % 6600) - 3300;
        format(&out, layouts[0], raw, sources[i % 4], "IWE"[raw % 3], level, raw % 101);
        format(&out, layouts[1], raw, raw % 512, level * 9, raw % 4099, sources[raw % 4]);
    }

    uint32_t sum = 0;
    for (const char *c = page; c != out.next; c++) {
        sum = sum * 33 + (uint8_t)*c;
    }
    return (int)(sum >> 1);
}

/* EXPECTED is the checksum of the page that Python's % operator makes of the same layouts. */
int verify_benchmark(int result)
{
    return result == EXPECTED;
}
