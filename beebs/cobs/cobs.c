/* Sends packets through a UART ring buffer, framed by consistent overhead byte stuffing. */
#include "support.h"

#include <stdbool.h>
#include <stdint.h>

#define RING_SIZE 512U
#define MAX_PACKET 300
#define PACKETS 10
#define PAYLOAD_SIZE 720
#define FULL_BLOCK 0xFF

/* The counters run freely and wrap; only their difference matters. */
struct ring {
    uint16_t written;
    uint16_t read;
    uint8_t bytes[RING_SIZE];
};

struct decoder {
    uint16_t length;
    uint8_t block_left;
    bool zero_due;
    uint8_t packet[MAX_PACKET];
};

static uint16_t lengths[PACKETS] = {12, 1, 64, 0, 33, 290, 128, 7, 160, 25};
static uint8_t payload[PAYLOAD_SIZE];
static struct ring line;
static struct decoder decoder;
static uint32_t received_sum;

static unsigned ring_used(const struct ring *ring)
{
    return (uint16_t)(ring->written - ring->read);
}

/* Returns the slot, so that a block's length can be filled in once it is known. */
static uint8_t *ring_put(struct ring *ring, uint8_t byte)
{
    uint8_t *slot = &ring->bytes[ring->written++ % RING_SIZE];
    *slot = byte;
    return slot;
}

static bool send_packet(struct ring *ring, const uint8_t *data, unsigned length)
{
    if (RING_SIZE - ring_used(ring) < length + length / 254 + 2) {
        return false;
    }
    uint8_t *code = ring_put(ring, 1);
    while (length-- > 0) {
        uint8_t byte = *data++;
        if (byte != 0) {
            ring_put(ring, byte);
            ++*code;
        }
        if (byte == 0 || *code == FULL_BLOCK) {
            code = ring_put(ring, 1);
        }
    }
    ring_put(ring, 0);
    return true;
}

static uint32_t add_packet(uint32_t sum, const uint8_t *data, unsigned length)
{
    for (unsigned i = 0; i < length; i++) {
        sum = sum * 17 + data[i];
    }
    return sum * 17 + length;
}

static void keep(struct decoder *rx, uint8_t byte)
{
    if (rx->length < MAX_PACKET) {
        rx->packet[rx->length++] = byte;
    }
}

static void decode_byte(struct decoder *rx, uint8_t byte)
{
    if (byte == 0) {
        if (rx->block_left == 0) {
            received_sum = add_packet(received_sum, rx->packet, rx->length);
        }
        rx->length = 0;
        rx->block_left = 0;
        rx->zero_due = false;
    } else if (rx->block_left > 0) {
        keep(rx, byte);
        rx->block_left--;
    } else {
        if (rx->zero_due) {
            keep(rx, 0);
        }
        rx->zero_due = byte != FULL_BLOCK;
        rx->block_left = (uint8_t)(byte - 1);
    }
}

/* One receive interrupt empties a 16-byte FIFO. */
static void drain_some(struct ring *ring)
{
    for (int i = 0; i < 16 && ring_used(ring) > 0; i++) {
        decode_byte(&decoder, ring->bytes[ring->read++ % RING_SIZE]);
    }
}

void initialise_benchmark(void)
{
    /* The long packet has no zero, so it needs a full block. */
    for (unsigned i = 0; i < PAYLOAD_SIZE; i++) {
        uint32_t byte = (uint32_t)(i * i * 2654435761U) >> 24;
        payload[i] = (uint8_t)(i >= 110 && i < 400 ? byte | 1 : byte < 56 ? 0 : byte);
    }
    hide_from_compiler(payload);
    hide_from_compiler(lengths);
}

int benchmark(void)
{
    const uint8_t *next = payload;
    unsigned sent = 0;

    while (sent < PACKETS || ring_used(&line) > 0) {
        if (sent < PACKETS && send_packet(&line, next, lengths[sent])) {
            next += lengths[sent++];
        }
        drain_some(&line);
    }
    return (int)(received_sum >> 1);
}

/* What was received must have the checksum of the packets as they were before framing. */
int verify_benchmark(int result)
{
    const uint8_t *next = payload;
    uint32_t sum = 0;
    for (unsigned i = 0; i < PACKETS; i++) {
        sum = add_packet(sum, next, lengths[i]);
        next += lengths[i];
    }
    return result == (int)(sum >> 1);
}
