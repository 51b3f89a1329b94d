/* Builds a canonical Huffman code for skewed sensor symbols, then encodes and decodes with it. */
#include <stdint.h>

#include "support.h"

#define SYMBOLS 32
#define NODES (2 * SYMBOLS - 1)
#define MESSAGE 400
#define MAX_LENGTH 15 /* a longer code would need over 2,500 symbols of message */
#define NO_PARENT 0

struct codebook {
    uint8_t length[SYMBOLS];
    uint16_t code[SYMBOLS];
    uint8_t count_of_length[MAX_LENGTH + 1];
    uint8_t in_code_order[SYMBOLS];
};

static uint8_t message[MESSAGE];
static uint8_t encoded[MESSAGE];
static uint8_t decoded[MESSAGE];
static uint16_t weight[NODES]; /* leaves first; zero once a node is merged */
static uint8_t parent[NODES];
static struct codebook book;

/* There must be a tree left. */
static void adopt_lightest(int new_node)
{
    int lightest = 0;
    unsigned least = UINT16_MAX;
    for (int node = 0; node < new_node; node++) {
        if (weight[node] != 0 && weight[node] < least) {
            least = weight[node];
            lightest = node;
        }
    }
    weight[new_node] = (uint16_t)(weight[new_node] + least);
    weight[lightest] = 0;
    parent[lightest] = (uint8_t)new_node;
}

static void find_lengths(struct codebook *b)
{
    int trees = 0;
    for (int i = 0; i < MESSAGE; i++) {
        trees += weight[message[i]]++ == 0;
    }
    for (int node = SYMBOLS; trees > 1; node++, trees--) {
        adopt_lightest(node);
        adopt_lightest(node);
    }
    for (int symbol = 0; symbol < SYMBOLS; symbol++) {
        uint8_t depth = 0;
        for (int node = symbol; parent[node] != NO_PARENT; node = parent[node]) {
            depth++;
        }
        b->length[symbol] = depth;
        b->count_of_length[depth]++;
    }
}

static void assign_codes(struct codebook *b)
{
    uint16_t next_code[MAX_LENGTH + 1];
    uint8_t next_rank[MAX_LENGTH + 1];
    unsigned code = 0;
    unsigned rank = 0;
    for (int length = 1; length <= MAX_LENGTH; length++) {
        next_code[length] = (uint16_t)code;
        next_rank[length] = (uint8_t)rank;
        code = (code + b->count_of_length[length]) << 1;
        rank += b->count_of_length[length];
    }
    for (uint8_t symbol = 0; symbol < SYMBOLS; symbol++) {
        uint8_t length = b->length[symbol];
        if (length != 0) {
            b->code[symbol] = next_code[length]++;
            b->in_code_order[next_rank[length]++] = symbol;
        }
    }
}

/* Returns the number of bits. */
static uint32_t encode(const struct codebook *b)
{
    uint32_t pending = 0;
    uint32_t pending_bits = 0;
    uint32_t bytes = 0;
    for (int i = 0; i < MESSAGE; i++) {
        pending = pending << b->length[message[i]] | b->code[message[i]];
        pending_bits += b->length[message[i]];
        while (pending_bits >= 8) {
            pending_bits -= 8;
            encoded[bytes++] = (uint8_t)(pending >> pending_bits);
        }
    }
    encoded[bytes] = (uint8_t)(pending << (8 - pending_bits));
    return 8 * bytes + pending_bits;
}

/* `offset` counts from the first code of the present length. */
static void decode(const struct codebook *b, uint32_t bits)
{
    uint8_t *out = decoded;
    const uint8_t *count = &b->count_of_length[1];
    unsigned offset = 0;
    unsigned rank = 0;
    for (uint32_t at = 0; at < bits; at++) {
        offset = offset << 1 | (encoded[at / 8] >> (7 - at % 8) & 1u);
        if (offset < *count) {
            *out++ = b->in_code_order[rank + offset];
            count = &b->count_of_length[1];
            offset = rank = 0;
        } else {
            offset -= *count;
            rank += *count++;
        }
    }
}

void initialise_benchmark(void)
{
    uint32_t random = 11;
    for (int i = 0; i < MESSAGE; i++) {
        random = random * 1664525 + 1013904223;
        message[i] = (uint8_t)(random >> 27 >> (random >> 20 & 3));
    }
    hide_from_compiler(message);
}

int benchmark(void)
{
    find_lengths(&book);
    assign_codes(&book);
    uint32_t digest = encode(&book);
    decode(&book, digest);
    for (int i = 0; i < MESSAGE; i++) {
        digest = digest * 35 + decoded[i];
    }
    return (int)(digest & 0x7fffffff);
}

/* Decoding must give back the message, from the fewest bits that any prefix code allows: 1683, by
 * summing merged weights with Python's heapq. */
int verify_benchmark(int result)
{
    uint32_t digest = 1683;
    for (int i = 0; i < MESSAGE; i++) {
        digest = digest * 35 + message[i];
    }
    return result == (int)(digest & 0x7fffffff);
}
