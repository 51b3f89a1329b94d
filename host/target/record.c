#include "target/record.h"

#include <string.h>
#include <zlib.h>

enum {
    WORD_DIGITS = 8,
    FIELD_DIGITS = RECORD_FIELDS * WORD_DIGITS,
    ABORT_EXIT_CODE = 134
};

static bool read_word(const char *digits, uint32_t *word)
{
    *word = 0;
    for (int i = 0; i < WORD_DIGITS; i++) {
        if (!g_ascii_isxdigit(digits[i])) {
            return false;
        }
        *word = *word << 4 | (uint32_t)g_ascii_xdigit_value(digits[i]);
    }
    return true;
}

static bool read_record(const char *digits, record_t *record)
{
    for (size_t i = 0; i < RECORD_FIELDS; i++) {
        if (!read_word(digits + i * WORD_DIGITS, &record->field[i])) {
            return false;
        }
    }
    uint32_t checksum = 0;
    return read_word(digits + FIELD_DIGITS, &checksum) &&
           checksum == crc32(0, (const Bytef *)digits, FIELD_DIGITS);
}

bool record_find(const char *text, size_t length, uint32_t nonce, record_t *record)
{
    const size_t start = strlen(RECORD_START);
    for (size_t at = 0; at + start + FIELD_DIGITS + WORD_DIGITS <= length; at++) {
        if (memcmp(text + at, RECORD_START, start) == 0 && read_record(text + at + start, record) &&
            record->field[RECORD_NONCE] == nonce) {
            return true;
        }
    }
    return false;
}

void record_describe_fault(outcome_t *outcome, status_t status, const char *cause,
                           const image_t *image, uint32_t pc)
{
    const image_symbol_t *function = image_function_at(image, pc);
    outcome_set(outcome, status, "%s at 0x%08x%s%s", cause, pc, function != NULL ? " in " : "",
                function != NULL ? function->name : "");
}

/* ARMv7-M Architecture Reference Manual, B3.1. */
const char *record_note_on_address(uint32_t address)
{
    return address >= 0x40000000 && address < 0x60000000
               ? " (a peripheral, which the measured code must do without)"
               : "";
}

/* CFSR's bits: ARMv7-M Architecture Reference Manual, B3.2.15. */
static char *fault_cause(uint32_t status, uint32_t address)
{
    enum {
        BFAR_VALID = 1U << 15
    };
    static const struct {
        uint32_t bits;
        const char *cause;
    } causes[] = {
        {1U << 0 | 1U << 8, "jump to an address with no code"},
        {1U << 9 | 1U << 10, "bus error"},
        {1U << 16 | 1U << 19, "undefined instruction"},
        {1U << 17, "jump to an address without the Thumb bit"},
        {1U << 24, "unaligned access"},
        {1U << 25, "division by zero"},
    };
    if ((status & BFAR_VALID) != 0) {
        return g_strdup_printf("access to unmapped address 0x%08x%s", address,
                               record_note_on_address(address));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(causes); i++) {
        if ((status & causes[i].bits) != 0) {
            return g_strdup(causes[i].cause);
        }
    }
    return g_strdup("unexpected exception");
}

void record_to_run(const record_t *record, const image_t *image, run_t *run)
{
    const uint32_t *field = record->field;
    int32_t result = (int32_t)field[RECORD_RESULT];
    switch (field[RECORD_END]) {
    case END_RETURNED:
        run->result = result;
        run->verdict = (int32_t)field[RECORD_VERDICT];
        run->stack_bytes = field[RECORD_STACK_BYTES];
        break;
    case END_STACK_OVERFLOW:
        outcome_set(
            &run->outcome, STATUS_STACK_OVERFLOW, "the stack outgrew the %u bytes of free RAM",
            image_address(image, "harness_stack_top") - image_address(image, "harness_heap_start"));
        break;
    case END_EXIT:
        if (result == ABORT_EXIT_CODE) {
            outcome_set(&run->outcome, STATUS_FAULT, "called abort, or failed an assertion");
        } else {
            outcome_set(&run->outcome, STATUS_FAULT, "called exit(%d)", result);
        }
        break;
    default: {
        g_autofree char *cause =
            fault_cause(field[RECORD_FAULT_STATUS], field[RECORD_FAULT_ADDRESS]);
        record_describe_fault(&run->outcome, STATUS_FAULT, cause, image, field[RECORD_FAULT_PC]);
    }
    }
}

int64_t record_cycles(const record_t *record)
{
    return (uint32_t)(record->field[RECORD_CYCLES] - record->field[RECORD_EMPTY_CYCLES]);
}
