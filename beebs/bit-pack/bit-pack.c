/* Packs telemetry into bit fields, varints and adaptive Golomb-Rice codes, and unpacks it. */
#include "bits.h"
#include "support.h"

#define RECORDS 96
#define STATUS_BITS 3
#define FIRST_MEAN 64

struct record {
    uint32_t time_ms;
    int16_t pressure;
    uint16_t status;
};

static struct record logged[RECORDS];
static struct record unpacked[RECORDS];
static uint8_t packet[RECORDS * 8];

static uint32_t zigzag(int32_t value)
{
    return (uint32_t)value << 1 ^ (uint32_t)(value >> 31);
}

static int32_t unzigzag(uint32_t code)
{
    return (int32_t)(code >> 1) ^ -(int32_t)(code & 1);
}

/* `mean` is eight times a running mean of the values coded. */
static unsigned rice_parameter(uint32_t mean)
{
    unsigned k = 0;
    while (mean >> k >= 16) {
        k++;
    }
    return k;
}

static void pack(struct bit_stream *out, const struct record *records, int count)
{
    struct record last = {0, 0, 0};
    uint32_t mean = FIRST_MEAN;
    for (const struct record *r = records; r < records + count; last = *r++) {
        uint32_t change = zigzag(r->pressure - last.pressure);
        bits_put(out, r->status, STATUS_BITS);
        bits_put_varint(out, r->time_ms - last.time_ms);
        bits_put_rice(out, change, rice_parameter(mean));
        mean += change - mean / 8;
    }
    bits_put(out, 0, 7); /* pushes out the last part of a byte */
}

static void unpack(struct bit_stream *in, struct record *records, int count)
{
    struct record now = {0, 0, 0};
    uint32_t mean = FIRST_MEAN;
    for (int i = 0; i < count; i++) {
        now.status = (uint16_t)bits_get(in, STATUS_BITS);
        now.time_ms += bits_get_varint(in);
        uint32_t change = bits_get_rice(in, rice_parameter(mean));
        now.pressure = (int16_t)(now.pressure + unzigzag(change));
        mean += change - mean / 8;
        records[i] = now;
    }
}

void initialise_benchmark(void)
{
    uint32_t random = 42;
    uint32_t time_ms = 0;
    for (int32_t i = 0; i < RECORDS; i++) {
        random = random * 747796405 + 2891336453u;
        time_ms += random >> (12 + (random >> 8 & 15));
        logged[i].time_ms = time_ms;
        logged[i].pressure = (int16_t)((int32_t)(random >> 16 & 63) * (i + 8) / 16 - 5 * i);
        logged[i].status = random >> 13 & 7;
    }
    hide_from_compiler(logged);
}

int benchmark(void)
{
    struct bit_stream writer = {packet, 0, 0};
    struct bit_stream reader = {packet, 0, 0};
    pack(&writer, logged, RECORDS);
    unpack(&reader, unpacked, RECORDS);

    uint32_t digest = unpacked[RECORDS - 1].time_ms + (uint32_t)unpacked[RECORDS - 1].pressure;
    for (const uint8_t *byte = packet; byte < writer.next; byte++) {
        digest = digest * 29 + *byte;
    }
    return (int)(digest & 0x7fffffff);
}

/* Unpacking must give back the records. The digest of the packet is from a Python model that
 * joins strings of ones and zeros. */
int verify_benchmark(int result)
{
    for (int i = 0; i < RECORDS; i++) {
        if (unpacked[i].time_ms != logged[i].time_ms || unpacked[i].status != logged[i].status ||
            unpacked[i].pressure != logged[i].pressure) {
            return 0;
        }
    }
    return result == 0x0d4b05e1;
}
