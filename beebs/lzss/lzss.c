/* Compresses a device log by LZSS with hash chains, and expands it again. */
#include <stdint.h>

#include "support.h"

#define LOG_CAPACITY 640
#define MIN_MATCH 3
#define MAX_MATCH (MIN_MATCH + 15) /* a match is 12 bits of distance and 4 of length */
#define BUCKETS 64

struct match {
    unsigned distance;
    unsigned length;
};

static uint8_t log_text[LOG_CAPACITY];
static unsigned log_size;
static uint8_t compressed[LOG_CAPACITY + LOG_CAPACITY / 8];
static uint8_t expanded[LOG_CAPACITY];

/* These hold positions plus one, so that zero ends a chain. */
static uint16_t newest[BUCKETS];
static uint16_t older[LOG_CAPACITY];

static unsigned bucket_of(const uint8_t *text)
{
    return (text[0] * 25u + text[1] * 5u + text[2]) % BUCKETS;
}

static struct match longest_match(const uint8_t *text, unsigned at, unsigned size)
{
    struct match best = {0, 0};
    unsigned limit = size - at < MAX_MATCH ? size - at : MAX_MATCH;
    if (limit < MIN_MATCH) {
        return best;
    }
    const uint8_t *here = text + at;
    for (unsigned link = newest[bucket_of(here)]; link != 0; link = older[link - 1]) {
        const uint8_t *there = text + link - 1;
        if (there[best.length] != here[best.length]) {
            continue;
        }
        unsigned length = 0;
        while (length < limit && there[length] == here[length]) {
            length++;
        }
        if (length > best.length) {
            best.length = length;
            best.distance = at + 1 - link;
            if (length == limit) {
                break;
            }
        }
    }
    return best;
}

/* A byte of flags goes before each eight items; a set bit marks a match. Returns the size. */
static unsigned compress(uint8_t *out, const uint8_t *text, unsigned size)
{
    unsigned written = 0;
    unsigned flags_at = 0;
    for (unsigned at = 0, item = 0; at < size; item = (item + 1) % 8) {
        if (item == 0) {
            flags_at = written;
            out[written++] = 0;
        }
        struct match match = longest_match(text, at, size);
        if (match.length >= MIN_MATCH) {
            out[flags_at] |= (uint8_t)(1 << item);
            out[written++] = (uint8_t)(match.distance >> 4);
            out[written++] = (uint8_t)(match.distance << 4 | (match.length - MIN_MATCH));
        } else {
            out[written++] = text[at];
            match.length = 1;
        }
        for (unsigned end = at + match.length; at < end; at++) {
            if (at + MIN_MATCH <= size) {
                uint16_t *head = &newest[bucket_of(text + at)];
                older[at] = *head;
                *head = (uint16_t)(at + 1);
            }
        }
    }
    return written;
}

static uint8_t *expand(uint8_t *out, const uint8_t *in, const uint8_t *end)
{
    for (unsigned flags = 1; in < end; flags >>= 1) {
        if (flags == 1) {
            flags = 0x100u | *in++;
        }
        if (!(flags & 1)) {
            *out++ = *in++;
            continue;
        }
        const uint8_t *from = out - (in[0] << 4 | in[1] >> 4);
        for (int left = MIN_MATCH + (in[1] & 15); left > 0; left--) {
            *out++ = *from++;
        }
        in += 2;
    }
    return out;
}

void initialise_benchmark(void)
{
    static const char phrases[8][16] = {
        "pump on t=",   "pump off t=",  "valve open v",   "valve shut v",
        "warn: level ", "level ok at ", "warn: pump hot", "----------",
    };
    uint32_t random = 5;
    unsigned size = 0;
    while (size + 20 < LOG_CAPACITY) {
        random = random * 214013 + 2531011;
        for (const char *c = phrases[random >> 29]; *c != '\0'; c++) {
            log_text[size++] = (uint8_t)*c;
        }
        log_text[size++] = (uint8_t)('0' + (random >> 20 & 7));
        log_text[size++] = (uint8_t)('0' + (random >> 16 & 7));
        log_text[size++] = '\n';
    }
    log_size = size;
    hide_from_compiler(log_text);
    hide_from_compiler(&log_size);
}

int benchmark(void)
{
    unsigned size = compress(compressed, log_text, log_size);
    const uint8_t *end = expand(expanded, compressed, compressed + size);

    uint32_t digest = (uint32_t)(end - expanded);
    for (unsigned i = 0; i < size; i++) {
        digest = digest * 33 + compressed[i];
    }
    return (int)((digest + end[-1]) & 0x7fffffff);
}

/* Expanding must give back the log. The digest is from a Python model that tries every distance. */
int verify_benchmark(int result)
{
    for (unsigned i = 0; i < log_size; i++) {
        if (expanded[i] != log_text[i]) {
            return 0;
        }
    }
    return result == 0x4d4e2e21;
}
