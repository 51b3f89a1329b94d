/* Adds Reed-Solomon parity over GF(256) to blocks, then repairs a bad byte from the syndromes. */
#include <stdbool.h>
#include <stdint.h>

#include "support.h"

#define BLOCKS 3
#define DATA 30
#define PARITY 20
#define LENGTH (DATA + PARITY)

typedef uint8_t gf;

static gf gf_exp[2 * 255]; /* twice over, so that a sum of logarithms needs no reducing */
static uint8_t gf_log[256];
static gf generator[PARITY + 1];
static gf blocks[BLOCKS][LENGTH];
static gf noise[BLOCKS];

static gf gf_multiply(gf a, gf b)
{
    return a == 0 || b == 0 ? 0 : gf_exp[gf_log[a] + gf_log[b]];
}

/* The product of (x - alpha^i), highest power first. */
static void build_generator(void)
{
    generator[0] = 1;
    for (int degree = 1; degree <= PARITY; degree++) {
        generator[degree] = 0;
        for (int i = degree; i > 0; i--) {
            generator[i] ^= gf_multiply(generator[i - 1], gf_exp[degree - 1]);
        }
    }
}

static void encode(gf *block)
{
    gf *parity = block + DATA;
    for (int i = 0; i < PARITY; i++) {
        parity[i] = 0;
    }
    for (int n = 0; n < DATA; n++) {
        gf feedback = block[n] ^ parity[0];
        for (int i = 1; i < PARITY; i++) {
            parity[i - 1] = parity[i] ^ gf_multiply(feedback, generator[i]);
        }
        parity[PARITY - 1] = gf_multiply(feedback, generator[PARITY]);
    }
}

/* Returns whether any syndrome shows an error. */
static bool find_syndromes(const gf *block, gf *syndromes)
{
    gf any = 0;
    for (int i = 0; i < PARITY; i++) {
        gf value = 0;
        for (int n = 0; n < LENGTH; n++) {
            value = gf_multiply(value, gf_exp[i]) ^ block[n];
        }
        syndromes[i] = value;
        any |= value;
    }
    return any != 0;
}

/* With one bad byte the syndromes are a geometric series, whose ratio locates it. */
static bool repair(gf *block, const gf *syndromes)
{
    if (syndromes[0] == 0 || syndromes[1] == 0) {
        return false;
    }
    int power = (gf_log[syndromes[1]] + 255 - gf_log[syndromes[0]]) % 255;
    for (int i = 2; i < PARITY; i++) {
        if (syndromes[i] != gf_multiply(syndromes[i - 1], gf_exp[power])) {
            return false;
        }
    }
    if (power >= LENGTH) {
        return false;
    }
    block[LENGTH - 1 - power] ^= syndromes[0];
    return true;
}

void initialise_benchmark(void)
{
    unsigned element = 1;
    for (int i = 0; i < 255; i++) {
        gf_exp[i] = gf_exp[i + 255] = (gf)element;
        gf_log[element] = (uint8_t)i;
        element = element << 1 ^ (element & 0x80 ? 0x11d : 0);
    }
    for (int i = 0; i < BLOCKS * DATA; i++) {
        blocks[i % BLOCKS][i / BLOCKS] = (gf)(i * i + 5 * i);
    }
    noise[0] = 0x5a;
    noise[2] = 0xc3;
    hide_from_compiler(gf_exp);
    hide_from_compiler(gf_log);
    hide_from_compiler(blocks);
    hide_from_compiler(noise);
}

int benchmark(void)
{
    uint32_t digest = 0;
    build_generator();
    for (int b = 0; b < BLOCKS; b++) {
        gf syndromes[PARITY];
        encode(blocks[b]);
        blocks[b][noise[b] % LENGTH] ^= noise[b];
        if (find_syndromes(blocks[b], syndromes) && !repair(blocks[b], syndromes)) {
            return -1;
        }
        for (int n = 0; n < LENGTH; n++) {
            digest = digest * 131 + blocks[b][n];
        }
    }
    return (int)(digest & 0x7fffffff);
}

/* The digest of the undamaged code words, from a Python model that does polynomial long division
 * with carry-less multiplication and no tables. */
int verify_benchmark(int result)
{
    return result == 0x42bf0890;
}
