/* One end of a TCP connection (RFC 793), with go-back-N retransmission and a congestion window. */
#ifndef TCP_H
#define TCP_H

#include <stdint.h>

#define TCP_MAX_DATA 12
#define TCP_QUEUE 8

enum tcp_state {
    CLOSED,
    LISTEN,
    SYN_SENT,
    SYN_RECEIVED,
    ESTABLISHED,
    FIN_WAIT_1,
    FIN_WAIT_2,
    CLOSE_WAIT,
    CLOSING,
    LAST_ACK,
    TIME_WAIT,
};

enum tcp_call {
    TCP_LISTEN,
    TCP_CONNECT,
    TCP_CLOSE,
    TCP_ABORT
};

struct tcp_segment {
    uint32_t seq;
    uint32_t ack;
    uint16_t window;
    uint8_t flags;
    uint8_t length;
    uint8_t data[TCP_MAX_DATA];
};

/* Starts zeroed, but for the first three fields. */
struct tcp {
    uint32_t iss;           /* The initial sequence number. */
    const uint8_t *message; /* What to send once connected. */
    uint32_t message_size;

    uint32_t state;    /* An enum tcp_state, whose own size would leave padding on Arm. */
    uint32_t history;  /* The states entered, four bits each, the latest lowest. */
    uint32_t received; /* A checksum of the data delivered: 31 times the last, plus the byte. */

    uint32_t snd_una;
    uint32_t snd_nxt;
    uint32_t snd_max;
    uint32_t snd_wnd;
    uint32_t rcv_nxt;
    uint32_t cwnd;
    uint32_t ssthresh;
    uint8_t timer;
    uint8_t retries;
    uint8_t duplicate_acks;
    uint8_t ack_due;

    unsigned queued; /* The network takes the segments and clears this. */
    struct tcp_segment queue[TCP_QUEUE];
};

/* A call that makes no sense in the present state is ignored. */
void tcp_call(struct tcp *tcp, enum tcp_call call);

void tcp_input(struct tcp *tcp, const struct tcp_segment *segment);

/* Runs the timer, and queues whatever may be sent. Call it about twice a round trip. */
void tcp_poll(struct tcp *tcp);

#endif
