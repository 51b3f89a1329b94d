/* Finds every reply of interest in a modem's log, with Horspool's and the KMP search. */
#include "support.h"

#include <stdint.h>

#define NEEDLES 8
#define NEEDLE_SIZE 20
#define SHORTEST_FOR_SKIPPING 5
#define ASCII 128
#define EXPECTED 140945859

static char transcript[] =
    "AT\r\nOK\r\nATE0\r\nOK\r\nAT+CPIN?\r\n+CPIN: READY\r\nOK\r\nAT+CREG?\r\n+CREG: 0,2\r\nOK\r\n"
    "AT+CREG?\r\n+CREG: 0,2\r\nOK\r\nAT+CSQ\r\n+CSQ: 99,99\r\nOK\r\nAT+CREG?\r\n+CREG: 0,1\r\n"
    "OK\r\nAT+CSQ\r\n+CSQ: 17,0\r\nOK\r\nAT+CGATT=1\r\n+CME ERROR: 30\r\nAT+CGATT=1\r\nOK\r\n"
    "AT+CGDCONT=1,IP,internet\r\nOK\r\nATD*99#\r\nNO CARRIER\r\nATD*99#\r\nCONNECT 115200\r\n"
    "7EFF03C02101010014020600000000050600A0A0A0A0A0B107020802000000007E\r\n"
    "7EFF03C0210201000A0206000A00000000A0A0A1A0A0A07E\r\n+++\r\nOK\r\nATH\r\nNO CARRIER\r\n"
    "AT+CMGF=1\r\nOK\r\nAT+CMGR=3\r\n+CMS ERROR: 321\r\nAT+CMGR=1\r\n+CMGR: REC UNREAD\r\n"
    "Tank 2 level low, pump stopped; send RESET to start it again\r\nOK\r\nAT+CFUN=0\r\nOK\r\n";

static char needles[NEEDLES][NEEDLE_SIZE] = {
    "OK\r\n", "ERROR", "NO CARRIER", "+CREG: 0,1", "0000", "A0A0A0", "A0A", "NO DIALTONE",
};

static int transcript_length;

static uint32_t note_match(uint32_t sum, int offset)
{
    return sum * 31 + (uint32_t)offset + 1;
}

static uint32_t search_horspool(const char *text, int length, const char *needle, int size)
{
    uint8_t skip[ASCII];
    for (int c = 0; c < ASCII; c++) {
        skip[c] = (uint8_t)size;
    }
    for (int i = 0; i < size - 1; i++) {
        skip[needle[i] & (ASCII - 1)] = (uint8_t)(size - 1 - i);
    }

    uint32_t sum = 0;
    for (int at = 0; at + size <= length; at += skip[text[at + size - 1] & (ASCII - 1)]) {
        int i = size - 1;
        while (i >= 0 && text[at + i] == needle[i]) {
            i--;
        }
        if (i < 0) {
            sum = note_match(sum, at);
        }
    }
    return sum;
}

/* How much of the needle is matched once `c` follows `matched` characters of it. */
static int extend(const char *needle, const uint8_t *border, int matched, char c)
{
    while (matched > 0 && needle[matched] != c) {
        matched = border[matched];
    }
    return needle[matched] == c ? matched + 1 : 0;
}

static uint32_t search_kmp(const char *text, int length, const char *needle, int size)
{
    uint8_t border[NEEDLE_SIZE] = {0};
    for (int i = 1; i < size; i++) {
        border[i + 1] = (uint8_t)extend(needle, border, border[i], needle[i]);
    }

    uint32_t sum = 0;
    int matched = 0;
    for (int at = 0; at < length; at++) {
        matched = extend(needle, border, matched, text[at]);
        if (matched == size) {
            sum = note_match(sum, at + 1 - size);
            matched = border[size];
        }
    }
    return sum;
}

void initialise_benchmark(void)
{
    transcript_length = sizeof transcript - 1;
    hide_from_compiler(transcript);
    hide_from_compiler(&transcript_length);
    hide_from_compiler(needles);
}

int benchmark(void)
{
    uint32_t sum = 0;
    for (int n = 0; n < NEEDLES; n++) {
        int size = 0;
        while (needles[n][size] != '\0') {
            size++;
        }
        sum *= 127;
        if (size >= SHORTEST_FOR_SKIPPING) {
            sum += search_horspool(transcript, transcript_length, needles[n], size);
        } else {
            sum += search_kmp(transcript, transcript_length, needles[n], size);
        }
    }
    return (int)(sum >> 1);
}

/* EXPECTED comes from trying Python's str.startswith at every offset. */
int verify_benchmark(int result)
{
    return result == EXPECTED;
}
