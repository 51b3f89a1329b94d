/* The AES-128 block cipher of FIPS 197, a byte at a time. Blocks are changed in place. */
#ifndef AES128_CIPHER_H
#define AES128_CIPHER_H

#include <stdint.h>

#define AES_BLOCK 16
#define AES_ROUNDS 10

struct aes_schedule {
    uint8_t bytes[(AES_ROUNDS + 1) * AES_BLOCK];
};

void aes_expand_key(struct aes_schedule *schedule, const uint8_t key[AES_BLOCK]);
void aes_encrypt(const struct aes_schedule *schedule, uint8_t block[AES_BLOCK]);
void aes_xor_block(uint8_t block[AES_BLOCK], const uint8_t other[AES_BLOCK]);

#endif
