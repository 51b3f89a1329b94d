/* Validates UTF-8 and transcodes it to UTF-16 and back, replacing ill-formed sequences. */
#include "support.h"

#include <stddef.h>
#include <stdint.h>

#define REPLACEMENT 0xFFFDU
#define EXPECTED 1881424324

static uint8_t text[] =
    "Battery low: connect the charger before updating the firmware.\n"
    "Batterie faible : branchez le chargeur avant la mise à jour. Größe prüfen.\n"
    "Батарея разряжена: подключите зарядное устройство.\n"
    "Χαμηλή μπαταρία: συνδέστε τον φορτιστή.\n"
    "電池残量が少なくなっています。充電器を接続してください。\n"
    "电池电量低，请连接充电器。배터리가 부족합니다.\n"
    "🔋 12 % 🔌 5 V ± 0.25 V, 470 µF, 10 kΩ, 21 °C, 3 € 🌡 📶 𝄞\n"
    "overlong \xC0\xAF \xE0\x9F\x80 \xF0\x8F\xBF\xBF, surrogate \xED\xA0\x80, "
    "too high \xF4\x90\x80\x80 \xFF, stray \x80\xBF, "
    "limits \x7F \xC2\x80 \xDF\xBF \xE0\xA0\x80 \xEF\xBF\xBF \xF4\x8F\xBF\xBF, "
    "cut short \xE2\x82 \xF0\x9F\x94";

static size_t text_size;
static uint16_t wide[sizeof text];
static uint8_t repaired[3 * sizeof text];

/* Takes one character, or the longest start of one (Unicode, section 3.9, table 3-7). */
static uint32_t decode(const uint8_t **cursor, const uint8_t *end)
{
    uint32_t point = *(*cursor)++;
    uint8_t lowest = 0x80;
    uint8_t highest = 0xBF;
    int trailing;

    if (point < 0x80) {
        return point;
    }
    if (point < 0xC2 || point > 0xF4) {
        return REPLACEMENT;
    }
    if (point < 0xE0) {
        trailing = 1;
    } else if (point < 0xF0) {
        trailing = 2;
        lowest = point == 0xE0 ? 0xA0 : lowest;
        highest = point == 0xED ? 0x9F : highest;
    } else {
        trailing = 3;
        lowest = point == 0xF0 ? 0x90 : lowest;
        highest = point == 0xF4 ? 0x8F : highest;
    }

    for (point &= 0x3FU >> trailing; trailing > 0; trailing--) {
        if (*cursor == end || **cursor < lowest || **cursor > highest) {
            return REPLACEMENT;
        }
        point = point << 6 | (*(*cursor)++ & 0x3FU);
        lowest = 0x80;
        highest = 0xBF;
    }
    return point;
}

static size_t utf8_to_utf16(const uint8_t *in, size_t size, uint16_t *out)
{
    const uint8_t *end = in + size;
    size_t units = 0;

    while (in < end) {
        uint32_t point = decode(&in, end);
        if (point > 0xFFFF) {
            out[units++] = (uint16_t)(0xD800 + ((point - 0x10000) >> 10));
            point = 0xDC00 + (point & 0x3FF);
        }
        out[units++] = (uint16_t)point;
    }
    return units;
}

/* The input must be well formed. */
static size_t utf16_to_utf8(const uint16_t *in, size_t units, uint8_t *out)
{
    uint8_t *next = out;

    for (size_t i = 0; i < units; i++) {
        uint32_t point = in[i];
        if (point < 0x80) {
            *next++ = (uint8_t)point;
            continue;
        }
        if (point < 0x800) {
            *next++ = (uint8_t)(0xC0 | point >> 6);
        } else {
            if ((point & 0xFC00) == 0xD800) {
                point = 0x10000 + ((point & 0x3FF) << 10) + (in[++i] & 0x3FFU);
                *next++ = (uint8_t)(0xF0 | point >> 18);
                *next++ = (uint8_t)(0x80 | (point >> 12 & 0x3F));
            } else {
                *next++ = (uint8_t)(0xE0 | point >> 12);
            }
            *next++ = (uint8_t)(0x80 | (point >> 6 & 0x3F));
        }
        *next++ = (uint8_t)(0x80 | (point & 0x3F));
    }
    return (size_t)(next - out);
}

void initialise_benchmark(void)
{
    text_size = sizeof text - 1;
    hide_from_compiler(text);
    hide_from_compiler(&text_size);
}

int benchmark(void)
{
    size_t units = utf8_to_utf16(text, text_size, wide);
    size_t size = utf16_to_utf8(wide, units, repaired);

    uint32_t sum = (uint32_t)units;
    for (size_t i = 0; i < size; i++) {
        sum = sum * 31 + repaired[i];
    }
    return (int)(sum >> 1);
}

/* EXPECTED comes from Python's UTF-8 and UTF-16 codecs, with errors="replace". */
int verify_benchmark(int result)
{
    return result == EXPECTED;
}
