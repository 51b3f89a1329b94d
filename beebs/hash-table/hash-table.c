/* Keeps a network switch's table of MAC addresses, by open addressing with linear probing. */
#include "support.h"

#include <stdbool.h>
#include <stdint.h>

#define SLOTS 64U
#define STATIONS 56
#define FRAMES 200
#define MAC_SIZE 6
#define MAX_AGE 70
#define AGEING_PERIOD 40
#define EXPECTED 1367177885

struct entry {
    uint8_t mac[MAC_SIZE];
    uint8_t port; /* From 1; 0 marks an empty slot. */
    uint8_t home;
    uint16_t last_seen;
};

struct frame {
    uint8_t source;
    uint8_t destination;
    uint8_t port;
};

static uint8_t stations[STATIONS][MAC_SIZE];
static struct frame frames[FRAMES];
static struct entry table[SLOTS];

static unsigned home_of(const uint8_t *mac)
{
    uint32_t hash = 0;
    for (int i = 0; i < MAC_SIZE; i++) {
        hash = (hash + mac[i]) * 0x9E3779B1U;
        hash ^= hash >> 15;
    }
    return hash % SLOTS;
}

static bool same_mac(const uint8_t *a, const uint8_t *b)
{
    for (int i = MAC_SIZE - 1; i >= 0; i--) {
        if (a[i] != b[i]) {
            return false;
        }
    }
    return true;
}

/* The address's entry, or the empty one where it would go. The table is never full. */
static struct entry *probe(const uint8_t *mac, unsigned slot)
{
    while (table[slot].port != 0 && !same_mac(table[slot].mac, mac)) {
        slot = (slot + 1) % SLOTS;
    }
    return &table[slot];
}

static void learn(const uint8_t *mac, uint8_t port, uint16_t now)
{
    unsigned home = home_of(mac);
    struct entry *entry = probe(mac, home);
    if (entry->port == 0) {
        for (int i = 0; i < MAC_SIZE; i++) {
            entry->mac[i] = mac[i];
        }
        entry->home = (uint8_t)home;
    }
    entry->port = port;
    entry->last_seen = now;
}

/* Later entries of the run move back, so that no tombstone is needed. */
static void vacate(unsigned hole)
{
    for (unsigned slot = (hole + 1) % SLOTS; table[slot].port != 0; slot = (slot + 1) % SLOTS) {
        if ((slot - table[slot].home) % SLOTS >= (slot - hole) % SLOTS) {
            table[hole] = table[slot];
            hole = slot;
        }
    }
    table[hole].port = 0;
}

static unsigned forget_silent(uint16_t now)
{
    unsigned forgotten = 0;
    for (unsigned slot = 0; slot < SLOTS; slot++) {
        while (table[slot].port != 0 && now - table[slot].last_seen > MAX_AGE) {
            vacate(slot);
            forgotten++;
        }
    }
    return forgotten;
}

void initialise_benchmark(void)
{
    for (unsigned i = 0; i < STATIONS; i++) {
        stations[i][0] = 0x02;
        stations[i][2] = (uint8_t)(i / 8);
        stations[i][4] = (uint8_t)(i % 8 * 37);
        stations[i][5] = (uint8_t)(i % 4);
    }
    uint32_t state = 3;
    for (unsigned i = 0; i < FRAMES; i++) {
        state = state * 1664525U + 1013904223U;
        frames[i].source = (uint8_t)((state >> 22) % STATIONS);
        frames[i].destination = (uint8_t)((state >> 12 & 1023) % STATIONS);
        frames[i].port = (uint8_t)(1 + (state >> 9 & 7));
    }
    hide_from_compiler(stations);
    hide_from_compiler(frames);
}

int benchmark(void)
{
    uint32_t sum = 0;
    for (uint16_t now = 0; now < FRAMES; now++) {
        const struct frame *frame = &frames[now];
        const uint8_t *destination = stations[frame->destination];
        learn(stations[frame->source], frame->port, now);
        sum = sum * 31 + probe(destination, home_of(destination))->port;
        if (now % AGEING_PERIOD == AGEING_PERIOD - 1) {
            sum = sum * 31 + forget_silent(now);
        }
    }
    return (int)(sum >> 1);
}

/* EXPECTED comes from forwarding the same frames with a Python dict as the table. */
int verify_benchmark(int result)
{
    return result == EXPECTED;
}
