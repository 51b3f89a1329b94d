/* Runs two TCP state machines against each other: opens, lossy transfers, closes and resets. */
#include "support.h"
#include "tcp.h"

#include <stdbool.h>

#define SESSIONS 6
#define MAX_ROUNDS 200

enum role {
    ABSENT,
    SERVER,
    CLIENT,
    RUDE_CLIENT
};

struct session {
    uint8_t role[2];
    uint8_t size[2];
    uint8_t loss_period; /* Every so many data segments are lost; 0 for none. */
};

static struct session sessions[SESSIONS] = {
    {{CLIENT, SERVER}, {30, 120}, 0},    {{CLIENT, SERVER}, {250, 0}, 9},
    {{CLIENT, SERVER}, {100, 140}, 7},   {{CLIENT, CLIENT}, {0, 0}, 0},
    {{RUDE_CLIENT, SERVER}, {40, 0}, 0}, {{CLIENT, ABSENT}, {0, 0}, 0},
};

static uint8_t message[256];
static struct tcp ends[2];

/* A client ends once its data is acknowledged; a server when its client has. */
static void run_application(struct tcp *tcp, enum role role)
{
    bool delivered = tcp->snd_una == tcp->iss + 1 + tcp->message_size;
    if (tcp->state == CLOSE_WAIT || (tcp->state == ESTABLISHED && role != SERVER && delivered)) {
        tcp_call(tcp, role == RUDE_CLIENT ? TCP_ABORT : TCP_CLOSE);
    }
}

static void run_session(const struct session *session)
{
    unsigned carried = 0;

    for (unsigned side = 0; side < 2; side++) {
        ends[side] = (struct tcp){.iss = side == 0 ? 0xFFFFFFC0U : 300,
                                  .message = &message[side],
                                  .message_size = session->size[side]};
        if (session->role[side] != ABSENT) {
            tcp_call(&ends[side], session->role[side] == SERVER ? TCP_LISTEN : TCP_CONNECT);
        }
    }
    for (int round = 0; round < MAX_ROUNDS && (ends[0].state != CLOSED || ends[1].state != CLOSED);
         round++) {
        for (unsigned side = 0; side < 2; side++) {
            run_application(&ends[side], session->role[side]);
            tcp_poll(&ends[side]);
        }
        for (unsigned side = 0; side < 2; side++) {
            for (unsigned i = 0; i < ends[side].queued; i++) {
                const struct tcp_segment *segment = &ends[side].queue[i];
                if (segment->length > 0 && ++carried == session->loss_period) {
                    carried = 0;
                } else {
                    tcp_input(&ends[1 - side], segment);
                }
            }
            ends[side].queued = 0;
        }
    }
}

void initialise_benchmark(void)
{
    for (unsigned i = 0; i < sizeof message; i++) {
        message[i] = (uint8_t)(i * 167 + 13);
    }
    hide_from_compiler(message);
    hide_from_compiler(sessions);
}

int benchmark(void)
{
    uint32_t sum = 0;
    for (unsigned i = 0; i < SESSIONS; i++) {
        run_session(&sessions[i]);
        for (unsigned side = 0; side < 2; side++) {
            sum = sum * 127 + ends[side].history + ends[side].received;
        }
    }
    return (int)(sum >> 1);
}

/* Each end must have received all that the other sent, and have taken its path through the state
 * diagram of RFC 793 (figure 6, and figures 7, 8, 13 and 14 for the opens and closes). */
int verify_benchmark(int result)
{
    enum {
        CONNECTED = SYN_SENT << 4 | ESTABLISHED,
        ACCEPTED = LISTEN << 8 | SYN_RECEIVED << 4 | ESTABLISHED,
        CROSSED = SYN_SENT << 8 | SYN_RECEIVED << 4 | ESTABLISHED,
        CLOSED_FIRST = CONNECTED << 16 | FIN_WAIT_1 << 12 | FIN_WAIT_2 << 8 | TIME_WAIT << 4,
        CLOSED_SECOND = ACCEPTED << 12 | CLOSE_WAIT << 8 | LAST_ACK << 4,
        CLOSED_TOGETHER = CROSSED << 16 | FIN_WAIT_1 << 12 | CLOSING << 8 | TIME_WAIT << 4,
    };
    /* The last four bits are CLOSED, which is 0. */
    static const uint32_t paths[SESSIONS][2] = {
        {CLOSED_FIRST, CLOSED_SECOND},   {CLOSED_FIRST, CLOSED_SECOND},
        {CLOSED_FIRST, CLOSED_SECOND},   {CLOSED_TOGETHER, CLOSED_TOGETHER},
        {CONNECTED << 4, ACCEPTED << 4}, {SYN_SENT << 4, CLOSED},
    };
    uint32_t sum = 0;

    for (unsigned i = 0; i < 2 * SESSIONS; i++) {
        unsigned sender = 1 - i % 2;
        uint32_t sent = 0;
        for (unsigned at = 0; at < sessions[i / 2].size[sender]; at++) {
            sent = sent * 31 + message[sender + at];
        }
        sum = sum * 127 + paths[i / 2][i % 2] + sent;
    }
    return result == (int)(sum >> 1);
}
