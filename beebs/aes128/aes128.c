/* Encrypts a 160-byte record with AES-128 in CBC mode. */
#include "cipher.h"
#include "support.h"

#define RECORD_BYTES (10 * AES_BLOCK)

static uint8_t key[AES_BLOCK] = {0x2b, 0x7e, 0x15, 0x16, 0x28, 0xae, 0xd2, 0xa6,
                                 0xab, 0xf7, 0x15, 0x88, 0x09, 0xcf, 0x4f, 0x3c};
static uint8_t initial_vector[AES_BLOCK];
static uint8_t record[RECORD_BYTES] = {0x6b, 0xc1, 0xbe, 0xe2, 0x2e, 0x40, 0x9f, 0x96,
                                       0xe9, 0x3d, 0x7e, 0x11, 0x73, 0x93, 0x17, 0x2a};
static struct aes_schedule schedule;

static void cbc_encrypt(uint8_t *data, int size, const uint8_t *chain)
{
    for (int at = 0; at < size; at += AES_BLOCK) {
        aes_xor_block(data + at, chain);
        aes_encrypt(&schedule, data + at);
        chain = data + at;
    }
}

void initialise_benchmark(void)
{
    for (uint8_t i = 0; i < AES_BLOCK; i++) {
        initial_vector[i] = i;
    }
    for (int i = AES_BLOCK; i < RECORD_BYTES; i++) {
        record[i] = (uint8_t)(i * 29);
    }
    hide_from_compiler(key);
    hide_from_compiler(initial_vector);
    hide_from_compiler(record);
}

int benchmark(void)
{
    aes_expand_key(&schedule, key);
    cbc_encrypt(record, RECORD_BYTES, initial_vector);

    uint32_t digest = 0;
    for (int i = 0; i < RECORD_BYTES; i++) {
        digest = digest * 257 + record[i];
    }
    return (int)(digest & 0x7fffffff);
}

/* The first block is that of NIST SP 800-38A, F.2.1; the digest of them all is from
 * `openssl enc -aes-128-cbc`. */
int verify_benchmark(int result)
{
    static const uint8_t published[AES_BLOCK] = {0x76, 0x49, 0xab, 0xac, 0x81, 0x19, 0xb2, 0x46,
                                                 0xce, 0xe9, 0x8e, 0x9b, 0x12, 0xe9, 0x19, 0x7d};
    for (int i = 0; i < AES_BLOCK; i++) {
        if (record[i] != published[i]) {
            return 0;
        }
    }
    return result == 0x02633834;
}
