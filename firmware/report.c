/* Sends the result record over semihosting or the UART, and ends the run. */
#include "harness.h"

/* Arm's semihosting specification, release 2.0. */
enum {
    SYS_WRITE0 = 0x04,
    SYS_EXIT = 0x18,
    APPLICATION_EXIT = 0x20026
};

enum {
    WORD_DIGITS = 8
};
#define CRC32_POLYNOMIAL 0xEDB88320U

__attribute__((section(".mailbox"))) volatile mailbox_t harness_mailbox;
uint32_t harness_record[RECORD_FIELDS];

static void semihost(uint32_t operation, uintptr_t argument)
{
    register uint32_t r0 __asm__("r0") = operation;
    register uintptr_t r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
}

static char *put_word(char *out, uint32_t word)
{
    for (int shift = 4 * (WORD_DIGITS - 1); shift >= 0; shift -= 4) {
        *out++ = "0123456789abcdef"[(word >> shift) & 0xFU];
    }
    return out;
}

static uint32_t crc32(const char *text, const char *end)
{
    uint32_t crc = UINT32_MAX;
    while (text < end) {
        crc ^= (uint8_t)*text++;
        for (int bit = 0; bit < 8; bit++) {
            crc = (crc >> 1) ^ (CRC32_POLYNOMIAL & (0U - (crc & 1U)));
        }
    }
    return ~crc;
}

static const char *format_record(void)
{
    static char line[sizeof RECORD_START + (RECORD_FIELDS + 1) * WORD_DIGITS + 1];
    char *out = line;
    for (const char *start = RECORD_START; *start != '\0'; start++) {
        *out++ = *start;
    }
    const char *digits = out;
    for (int field = 0; field < RECORD_FIELDS; field++) {
        out = put_word(out, harness_record[field]);
    }
    out = put_word(out, crc32(digits, out));
    *out = '\n';
    return line;
}

_Noreturn void harness_report(record_end_t end)
{
    bool has_mail = harness_mailbox.magic == MAILBOX_MAGIC;
    uint32_t options = has_mail ? harness_mailbox.options : 0;
    harness_record[RECORD_NONCE] = has_mail ? harness_mailbox.nonce : 0;
    harness_record[RECORD_END] = end;
    if ((options & MAILBOX_USE_UART) != 0) {
        harness_uart_send(format_record());
    } else {
        semihost(SYS_WRITE0, (uintptr_t)format_record());
    }
    for (;;) {
        if ((options & MAILBOX_HALT) != 0) {
            __asm__ volatile("bkpt 0");
        } else {
            semihost(SYS_EXIT, APPLICATION_EXIT);
        }
    }
}
