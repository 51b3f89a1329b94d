/* The event processing of RFC 793, section 3.9. */
#include "tcp.h"

#include <stdbool.h>

#define WINDOW 60
#define RETRANSMIT_POLLS 4
#define TIME_WAIT_POLLS 3
#define MAX_RETRIES 4

enum {
    FIN = 1,
    SYN = 2,
    RST = 4,
    ACK = 16
};

/* Sequence numbers wrap. */
static bool before(uint32_t a, uint32_t b)
{
    return (a - b) >> 31;
}

static uint32_t least(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static uint32_t fin_seq(const struct tcp *tcp)
{
    return tcp->iss + 1 + tcp->message_size;
}

static void enter(struct tcp *tcp, enum tcp_state state)
{
    tcp->state = state;
    tcp->history = tcp->history << 4 | state;
    switch (state) {
    case SYN_SENT:
    case SYN_RECEIVED:
        tcp->snd_una = tcp->snd_nxt = tcp->snd_max = tcp->iss;
        break;
    case ESTABLISHED:
        tcp->cwnd = 2 * TCP_MAX_DATA;
        tcp->ssthresh = WINDOW;
        break;
    case TIME_WAIT:
        tcp->timer = TIME_WAIT_POLLS;
        break;
    case CLOSED:
    case LISTEN:
        tcp->timer = 0;
        tcp->ack_due = false;
        break;
    default:
        break;
    }
}

/* With the queue full the segment is lost, as it might be on the wire. */
static void emit(struct tcp *tcp, uint32_t seq, uint8_t flags, uint32_t length)
{
    if (tcp->queued == TCP_QUEUE) {
        return;
    }
    struct tcp_segment *segment = &tcp->queue[tcp->queued++];
    segment->seq = seq;
    segment->ack = tcp->rcv_nxt;
    segment->window = WINDOW;
    segment->flags = flags;
    segment->length = (uint8_t)length;
    for (uint32_t i = 0; i < length; i++) {
        segment->data[i] = tcp->message[seq - tcp->iss - 1 + i];
    }
    tcp->ack_due = false;
}

/* Sends something that takes sequence numbers, and so must be acknowledged. */
static void send_next(struct tcp *tcp, uint8_t flags, uint32_t length)
{
    emit(tcp, tcp->snd_nxt, flags, length);
    tcp->snd_nxt += length + ((flags & (SYN | FIN)) != 0);
    if (before(tcp->snd_max, tcp->snd_nxt)) {
        tcp->snd_max = tcp->snd_nxt;
    }
    if (tcp->timer == 0) {
        tcp->timer = (uint8_t)(RETRANSMIT_POLLS << tcp->retries);
    }
}

static void send_data(struct tcp *tcp)
{
    uint32_t limit = tcp->snd_una + least(tcp->cwnd, tcp->snd_wnd);
    while (before(tcp->snd_nxt, fin_seq(tcp))) {
        uint32_t length = least(fin_seq(tcp) - tcp->snd_nxt, TCP_MAX_DATA);
        if (before(limit, tcp->snd_nxt + length)) {
            break;
        }
        send_next(tcp, ACK, length);
    }
}

static void refuse(struct tcp *tcp, const struct tcp_segment *segment)
{
    if (segment->flags & RST) {
        return;
    }
    if (segment->flags & ACK) {
        emit(tcp, segment->ack, RST, 0);
    } else {
        tcp->rcv_nxt = segment->seq + segment->length + ((segment->flags & (SYN | FIN)) != 0);
        emit(tcp, 0, RST | ACK, 0);
    }
}

static void go_back(struct tcp *tcp)
{
    uint32_t half = (tcp->snd_max - tcp->snd_una) / 2;
    tcp->ssthresh = half > 2 * TCP_MAX_DATA ? half : 2 * TCP_MAX_DATA;
    tcp->cwnd = tcp->ssthresh;
    tcp->snd_nxt = tcp->snd_una;
}

static bool acks_new(const struct tcp *tcp, const struct tcp_segment *segment)
{
    return before(tcp->snd_una, segment->ack) && !before(tcp->snd_max, segment->ack);
}

static void take_ack(struct tcp *tcp, const struct tcp_segment *segment)
{
    tcp->snd_wnd = segment->window;
    if (!acks_new(tcp, segment)) {
        bool duplicate = segment->ack == tcp->snd_una && segment->length == 0;
        if (duplicate && tcp->snd_una != tcp->snd_max && ++tcp->duplicate_acks == 3) {
            go_back(tcp);
        }
        return;
    }
    tcp->snd_una = segment->ack;
    if (before(tcp->snd_nxt, tcp->snd_una)) {
        tcp->snd_nxt = tcp->snd_una;
    }
    tcp->duplicate_acks = tcp->retries = 0;
    tcp->timer = tcp->snd_una == tcp->snd_max ? 0 : RETRANSMIT_POLLS;
    tcp->cwnd += tcp->cwnd < tcp->ssthresh ? TCP_MAX_DATA : TCP_MAX_DATA * TCP_MAX_DATA / tcp->cwnd;
}

static void input_listen(struct tcp *tcp, const struct tcp_segment *segment)
{
    if (segment->flags & (RST | ACK)) {
        refuse(tcp, segment);
    } else if (segment->flags & SYN) {
        tcp->rcv_nxt = segment->seq + 1;
        enter(tcp, SYN_RECEIVED);
    }
}

static void input_syn_sent(struct tcp *tcp, const struct tcp_segment *segment)
{
    if ((segment->flags & ACK) && !acks_new(tcp, segment)) {
        refuse(tcp, segment);
        return;
    }
    switch (segment->flags & (RST | SYN | ACK)) {
    case RST | ACK:
    case RST | SYN | ACK:
        enter(tcp, CLOSED);
        break;
    case SYN | ACK:
        tcp->rcv_nxt = segment->seq + 1;
        tcp->ack_due = true;
        enter(tcp, ESTABLISHED);
        take_ack(tcp, segment);
        break;
    case SYN:
        tcp->rcv_nxt = segment->seq + 1;
        enter(tcp, SYN_RECEIVED);
        break;
    default:
        break;
    }
}

/* False if the rest of the segment is to be dropped. */
static bool input_ack(struct tcp *tcp, const struct tcp_segment *segment)
{
    if (tcp->state == SYN_RECEIVED) {
        if (!acks_new(tcp, segment)) {
            refuse(tcp, segment);
            return false;
        }
        enter(tcp, ESTABLISHED);
    }
    take_ack(tcp, segment);
    if (tcp->snd_una != fin_seq(tcp) + 1) {
        return true;
    }
    switch (tcp->state) {
    case FIN_WAIT_1:
        enter(tcp, FIN_WAIT_2);
        return true;
    case CLOSING:
        enter(tcp, TIME_WAIT);
        return false;
    case LAST_ACK:
        enter(tcp, CLOSED);
        return false;
    default:
        return true;
    }
}

static void input_text(struct tcp *tcp, const struct tcp_segment *segment)
{
    enum tcp_state after_fin;
    switch (tcp->state) {
    case ESTABLISHED:
        after_fin = CLOSE_WAIT;
        break;
    case FIN_WAIT_1:
        after_fin = CLOSING;
        break;
    case FIN_WAIT_2:
        after_fin = TIME_WAIT;
        break;
    default:
        return;
    }
    for (unsigned i = 0; i < segment->length; i++) {
        tcp->received = tcp->received * 31 + segment->data[i];
    }
    tcp->rcv_nxt += segment->length;
    if (segment->length > 0) {
        tcp->ack_due = true;
    }
    if (segment->flags & FIN) {
        tcp->rcv_nxt++;
        tcp->ack_due = true;
        enter(tcp, after_fin);
    }
}

static void input_synchronised(struct tcp *tcp, const struct tcp_segment *segment)
{
    /* In a simultaneous open the SYN comes again, with the ACK that is needed. */
    bool in_order = segment->seq + ((segment->flags & SYN) != 0) == tcp->rcv_nxt;

    if (segment->flags & RST) {
        if (in_order) {
            enter(tcp, CLOSED);
        }
    } else if (!(segment->flags & ACK) || !input_ack(tcp, segment)) {
        return;
    } else if (in_order) {
        input_text(tcp, segment);
    } else if (segment->length > 0 || (segment->flags & (SYN | FIN))) {
        emit(tcp, tcp->snd_nxt, ACK, 0);
    }
}

void tcp_input(struct tcp *tcp, const struct tcp_segment *segment)
{
    switch (tcp->state) {
    case CLOSED:
        refuse(tcp, segment);
        break;
    case LISTEN:
        input_listen(tcp, segment);
        break;
    case SYN_SENT:
        input_syn_sent(tcp, segment);
        break;
    default:
        input_synchronised(tcp, segment);
        break;
    }
}

void tcp_call(struct tcp *tcp, enum tcp_call call)
{
    bool ending = call == TCP_CLOSE || call == TCP_ABORT;

    switch (tcp->state) {
    case CLOSED:
        if (!ending) {
            enter(tcp, call == TCP_LISTEN ? LISTEN : SYN_SENT);
        }
        break;
    case LISTEN:
    case SYN_SENT:
        if (ending) {
            enter(tcp, CLOSED);
        }
        break;
    case ESTABLISHED:
    case CLOSE_WAIT:
        if (call == TCP_CLOSE) {
            enter(tcp, tcp->state == ESTABLISHED ? FIN_WAIT_1 : LAST_ACK);
        }
        /* fall through */
    default:
        if (call == TCP_ABORT) {
            emit(tcp, tcp->snd_nxt, RST, 0);
            enter(tcp, CLOSED);
        }
        break;
    }
}

void tcp_poll(struct tcp *tcp)
{
    if (tcp->timer != 0 && --tcp->timer == 0) {
        if (tcp->state == TIME_WAIT || ++tcp->retries > MAX_RETRIES) {
            enter(tcp, CLOSED);
        } else {
            go_back(tcp);
            tcp->cwnd = TCP_MAX_DATA;
        }
    }
    switch (tcp->state) {
    case SYN_SENT:
    case SYN_RECEIVED:
        if (tcp->snd_nxt == tcp->iss) {
            send_next(tcp, tcp->state == SYN_SENT ? SYN : SYN | ACK, 0);
        }
        break;
    case ESTABLISHED:
    case CLOSE_WAIT:
        send_data(tcp);
        break;
    case FIN_WAIT_1:
    case CLOSING:
    case LAST_ACK:
        send_data(tcp);
        if (tcp->snd_nxt == fin_seq(tcp)) {
            send_next(tcp, FIN | ACK, 0);
        }
        break;
    default:
        break;
    }
    if (tcp->ack_due) {
        emit(tcp, tcp->snd_nxt, ACK, 0);
    }
}
