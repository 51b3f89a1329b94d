/* Links and interprets six scripts on a stack machine of fifty instructions. */
#include "support.h"
#include "vm.h"

#define SCRIPTS 6
#define SCRIPT_SIZE 56
#define TEXT 100

/* The rest of each row is OP_END. */
/* clang-format off */
static uint8_t scripts[SCRIPTS][SCRIPT_SIZE] = {
    /* The number of primes below 60, by sieve. */
    {OP_ZERO, OP_PUSH, 2, OP_SET, 1,
     OP_LABEL, 0, OP_GET, 1, OP_LOAD8, OP_JUMP_NONZERO, 3,
         OP_INC, OP_GET, 1, OP_DUP, OP_MUL, OP_JUMP, 2,
         OP_LABEL, 1, OP_ONE, OP_OVER, OP_STORE8, OP_GET, 1, OP_ADD,
         OP_LABEL, 2, OP_DUP, OP_PUSH, 60, OP_JUMP_LESS, 1, OP_DROP,
     OP_LABEL, 3, OP_GET, 1, OP_INC, OP_DUP, OP_SET, 1, OP_PUSH, 60, OP_JUMP_LESS, 0},

    /* The ninth Fibonacci number, by recursion. */
    {OP_PUSH, 9, OP_CALL, 0, OP_END,
     OP_LABEL, 0, OP_DUP, OP_PUSH, 2, OP_JUMP_LESS, 1,
         OP_DEC, OP_DUP, OP_CALL, 0, OP_SWAP, OP_DEC, OP_CALL, 0, OP_ADD,
     OP_LABEL, 1, OP_RETURN},

    /* The CRC-8 (polynomial 7) of the nine bytes at TEXT. */
    {OP_PUSH, TEXT, OP_SET, 1, OP_ZERO,
     OP_LABEL, 0, OP_GET, 1, OP_LOAD8, OP_XOR, OP_PUSH, 8, OP_SET, 0,
         OP_LABEL, 1, OP_ONE, OP_SHL, OP_DUP, OP_PUSH, 8, OP_SHR, OP_NEG, OP_ANDI, 7, OP_XOR,
             OP_ANDI, 255, OP_LOOP, 1,
         OP_GET, 1, OP_INC, OP_DUP, OP_SET, 1, OP_PUSH, TEXT + 9, OP_NE, OP_JUMP_NONZERO, 0},

    /* The steps that Collatz's rule takes from 9 to 1, counted in memory. */
    {OP_PUSH, 9,
     OP_LABEL, 0, OP_DUP, OP_PUSH, 2, OP_DIV, OP_OVER, OP_PUSH, 3, OP_MUL, OP_ADDI, 1,
         OP_ROT, OP_ONE, OP_AND, OP_NOT, OP_SELECT,
         OP_PUSH, 64, OP_LOAD16, OP_INC, OP_PUSH, 64, OP_STORE16,
         OP_DUP, OP_ONE, OP_EQ, OP_JUMP_ZERO, 0,
     OP_PUSH, 64, OP_LOAD16, OP_NIP},

    /* The greatest common divisor of -1071 and 462. */
    {OP_PUSH, 1070 >> 8, OP_EXTEND, 1070 & 255, OP_INVERT, OP_ONE, OP_EXTEND, 462 & 255,
     OP_LABEL, 0, OP_SWAP, OP_OVER, OP_MOD, OP_DUP, OP_JUMP_NONZERO, 0,
     OP_DROP, OP_ABS},

    /* The sum of 1 to 20, each clamped to between 5 and 15, plus how many lay outside. */
    {OP_PUSH, 20, OP_SET, 0, OP_ZERO,
     OP_LABEL, 0, OP_GET, 0, OP_PUSH, 5, OP_MAX, OP_PUSH, 15, OP_MIN, OP_ADD,
         OP_GET, 0, OP_PUSH, 5, OP_LT, OP_GET, 0, OP_PUSH, 15, OP_GT, OP_OR,
         OP_NEG, OP_SUB, OP_LOOP, 0},
};
/* clang-format on */

static uint8_t memory[VM_MEMORY];

void initialise_benchmark(void)
{
    for (int i = 0; i < 9; i++) {
        memory[TEXT + i] = (uint8_t)('1' + i);
    }
    hide_from_compiler(memory);
    hide_from_compiler(scripts);
}

int benchmark(void)
{
    uint32_t sum = 0;
    for (int i = 0; i < SCRIPTS; i++) {
        uint32_t answer;
        if (!vm_link(scripts[i], SCRIPT_SIZE) || !vm_run(scripts[i], memory, &answer)) {
            return -1;
        }
        sum = sum * 31 + answer;
    }
    return (int)sum;
}

/* Known values: OEIS A000720, A000045 and A006577, and the check value of CRC-8/SMBUS. The last
 * two are by hand: 1071 = 51 * 21 and 462 = 22 * 21; 4 * 5 + 110 + 5 * 15 + 9. */
int verify_benchmark(int result)
{
    static const uint8_t answers[SCRIPTS] = {17, 34, 0xF4, 19, 21, 214};
    int sum = 0;
    for (int i = 0; i < SCRIPTS; i++) {
        sum = sum * 31 + answers[i];
    }
    return result == sum;
}
