/* Decodes a noisy rate-1/2 convolutional code of 16 states by soft-decision Viterbi. */
#include <stdint.h>

#include "support.h"

#define MEMORY 4
#define STATES (1u << MEMORY)
#define MESSAGE_BYTES 16
#define STEPS (8 * MESSAGE_BYTES + MEMORY) /* the tail returns the encoder to state 0 */
#define SURE_ONE 15                        /* soft symbols run from 0 to this */
#define UNREACHED 0x3fff

/* The two bits sent for each content of the shift register: generators 023 and 035, octal. */
static const uint8_t code_bits[2 * STATES] = {
    0, 3, 2, 1, 1, 2, 3, 0, 1, 2, 3, 0, 0, 3, 2, 1, 3, 0, 1, 2, 2, 1, 0, 3, 2, 1, 0, 3, 3, 0, 1, 2,
};

static uint8_t message[MESSAGE_BYTES];
static uint8_t symbols[STEPS][2];
static uint16_t decisions[STEPS];
static uint8_t decoded[MESSAGE_BYTES];
static uint32_t channel_distance;

/* Adds, compares and selects. Returns a bit a state, set if its survivor dropped a one. */
static uint16_t advance(uint16_t *next, const uint16_t *metrics, const uint8_t received[2])
{
    unsigned cost[4];
    for (unsigned sent = 0; sent < 4; sent++) {
        cost[sent] = (sent & 2 ? SURE_ONE - (unsigned)received[0] : received[0]) +
                     (sent & 1 ? SURE_ONE - (unsigned)received[1] : received[1]);
    }

    unsigned chosen = 0;
    for (unsigned state = 0; state < STATES; state++) {
        unsigned best = metrics[state / 2] + cost[code_bits[state]];
        unsigned other = metrics[(state + STATES) / 2] + cost[code_bits[state + STATES]];
        if (other < best) {
            best = other;
            chosen |= 1u << state;
        }
        next[state] = (uint16_t)best;
    }
    return (uint16_t)chosen;
}

static void trace_back(void)
{
    unsigned state = 0;
    for (int step = STEPS - 1; step >= 0; step--) {
        if (step < 8 * MESSAGE_BYTES) {
            decoded[step / 8] = (uint8_t)((unsigned)decoded[step / 8] << 1 | (state & 1));
        }
        state = state >> 1 | ((unsigned)decisions[step] >> state & 1) << (MEMORY - 1);
    }
}

static int summarise(const uint8_t *bytes, uint32_t distance)
{
    for (int i = 0; i < MESSAGE_BYTES; i++) {
        distance = distance * 61 + bytes[i];
    }
    return (int)(distance & 0x7fffffff);
}

/* Sends the message, low bit first, through noise that turns about one symbol in sixteen. */
void initialise_benchmark(void)
{
    uint32_t random = 2024;
    unsigned shift_register = 0;
    for (unsigned i = 0; i < MESSAGE_BYTES; i++) {
        message[i] = (uint8_t)(i * 151 + 77);
    }
    for (unsigned step = 0; step < STEPS; step++) {
        unsigned bit = step < 8 * MESSAGE_BYTES ? (unsigned)message[step / 8] >> step % 8 & 1 : 0;
        shift_register = (shift_register << 1 | bit) % (2 * STATES);
        for (unsigned i = 0; i < 2; i++) {
            random = random * 1103515245 + 12345;
            uint32_t error = (random >> 28 == 0 ? 8 : 0) + (random >> 20 & 3);
            channel_distance += error;
            symbols[step][i] =
                (uint8_t)(code_bits[shift_register] & 2 >> i ? SURE_ONE - error : error);
        }
    }
    hide_from_compiler(symbols);
}

int benchmark(void)
{
    uint16_t metrics[2][STATES];
    for (unsigned state = 0; state < STATES; state++) {
        metrics[0][state] = state == 0 ? 0 : UNREACHED;
    }
    for (unsigned step = 0; step < STEPS; step++) {
        decisions[step] = advance(metrics[~step & 1], metrics[step & 1], symbols[step]);
    }
    trace_back();
    return summarise(decoded, metrics[STEPS & 1][0]);
}

/* Decoding must give back the message, with a path metric equal to the noise that was added. */
int verify_benchmark(int result)
{
    for (int i = 0; i < MESSAGE_BYTES; i++) {
        if (decoded[i] != message[i]) {
            return 0;
        }
    }
    return result == summarise(message, channel_distance);
}
