/* Opens a 256-bit RSA signature by modular exponentiation with Montgomery multiplication. */
#include <stdbool.h>
#include <stdint.h>

#include "support.h"

#define MAX_LIMBS 8

typedef uint32_t limb; /* numbers are arrays of these, least significant first */

struct public_key {
    int limbs;
    uint32_t exponent;
    limb modulus[MAX_LIMBS];
};

static struct public_key key = {MAX_LIMBS,
                                65537,
                                {0x4d17df35, 0xe3c7c9bc, 0xedbf8a47, 0x769c841a, 0x4fe05f06,
                                 0x3d5004a2, 0xf5198b9a, 0xa4e136a4}};
static limb signature[MAX_LIMBS] = {0x968a06c6, 0xa7b3de14, 0x79536fbc, 0xfe565117,
                                    0x9e684bb7, 0xdd2ae2de, 0x7fda62ec, 0x57461404};
static limb opened[MAX_LIMBS];

static bool is_below(const limb *a, const limb *b, int limbs)
{
    while (limbs-- > 0) {
        if (a[limbs] != b[limbs]) {
            return a[limbs] < b[limbs];
        }
    }
    return false;
}

/* Brings x, with `carry` above its top limb, from below twice the modulus to below it. */
static void reduce_once(limb *x, limb carry, const struct public_key *k)
{
    if (carry == 0 && is_below(x, k->modulus, k->limbs)) {
        return;
    }
    limb borrow = 0;
    for (int i = 0; i < k->limbs; i++) {
        uint64_t difference = (uint64_t)x[i] - k->modulus[i] - borrow;
        x[i] = (limb)difference;
        borrow = (limb)(difference >> 63);
    }
}

static void double_modulo(limb *x, const struct public_key *k)
{
    limb carry = 0;
    for (int i = 0; i < k->limbs; i++) {
        limb top = x[i] >> 31;
        x[i] = x[i] << 1 | carry;
        carry = top;
    }
    reduce_once(x, carry, k);
}

/* -1 / odd, modulo 2^32. Each Newton step doubles the bits that are right. */
static limb negated_inverse(limb odd)
{
    limb inverse = odd;
    for (int bits = 3; bits < 32; bits *= 2) {
        inverse *= 2 - odd * inverse;
    }
    return 0 - inverse;
}

/* x = x * y / 2^(32 * limbs), modulo the key's modulus. x and y may be the same. */
static void montgomery_multiply(limb *x, const limb *y, const struct public_key *k, limb inverse)
{
    const int limbs = k->limbs;
    limb sum[MAX_LIMBS] = {0};
    limb overflow = 0;
    for (int i = 0; i < limbs; i++) {
        uint64_t product = (uint64_t)x[i] * y[0] + sum[0];
        limb factor = (limb)product * inverse;
        uint64_t reduced = (uint64_t)factor * k->modulus[0] + (limb)product;
        for (int j = 1; j < limbs; j++) {
            product = (uint64_t)x[i] * y[j] + sum[j] + (product >> 32);
            reduced = (uint64_t)factor * k->modulus[j] + (limb)product + (reduced >> 32);
            sum[j - 1] = (limb)reduced;
        }
        uint64_t top = (product >> 32) + (reduced >> 32) + overflow;
        sum[limbs - 1] = (limb)top;
        overflow = (limb)(top >> 32);
    }
    reduce_once(sum, overflow, k);
    for (int i = 0; i < limbs; i++) {
        x[i] = sum[i];
    }
}

static void modular_power(limb *out, const limb *base, const struct public_key *k)
{
    static const limb one[MAX_LIMBS] = {1};
    limb inverse = negated_inverse(k->modulus[0]);
    limb scaled[MAX_LIMBS];
    for (int i = 0; i < MAX_LIMBS; i++) {
        scaled[i] = base[i];
    }
    for (int bit = 0; bit < 32 * k->limbs; bit++) {
        double_modulo(scaled, k);
    }
    for (int i = 0; i < MAX_LIMBS; i++) {
        out[i] = scaled[i];
    }
    for (int bit = 30 - __builtin_clz(k->exponent); bit >= 0; bit--) {
        montgomery_multiply(out, out, k, inverse);
        if (k->exponent >> bit & 1) {
            montgomery_multiply(out, scaled, k, inverse);
        }
    }
    montgomery_multiply(out, one, k, inverse);
}

void initialise_benchmark(void)
{
    hide_from_compiler(&key);
    hide_from_compiler(signature);
}

int benchmark(void)
{
    modular_power(opened, signature, &key);
    limb sum = 0;
    for (int i = 0; i < MAX_LIMBS; i++) {
        sum += opened[i];
    }
    return (int)(sum & 0x7fffffff);
}

/* The signature was made with Python's pow and the private key, of the message whose limbs are
 * 0x11111111, 0x22222222 and so on. */
int verify_benchmark(int result)
{
    limb sum = 0;
    for (limb i = 0; i < MAX_LIMBS; i++) {
        if (opened[i] != (i + 1) * 0x11111111) {
            return 0;
        }
        sum += opened[i];
    }
    return result == (int)(sum & 0x7fffffff);
}
