/* A stack machine for small scripts, with 32-bit cells that wrap. */
#ifndef VM_H
#define VM_H

#include <stdbool.h>
#include <stdint.h>

#define VM_MEMORY 128U

/* "a b -- c" shows the top of the stack before and after. Comparisons and division are signed. */
enum vm_opcode {
    OP_END, /* Stops with the top of the stack as the answer. */
    OP_ZERO,
    OP_ONE,
    OP_DUP,
    OP_DROP,
    OP_SWAP,
    OP_OVER,
    OP_ROT, /* a b c -- b c a */
    OP_NIP, /* a b -- b */
    OP_ADD,
    OP_SUB,
    OP_MUL,
    OP_DIV,
    OP_MOD,
    OP_MIN,
    OP_MAX,
    OP_AND,
    OP_OR,
    OP_XOR,
    OP_SHL,
    OP_SHR,
    OP_EQ,
    OP_NE,
    OP_LT,
    OP_GT,
    OP_INC,
    OP_DEC,
    OP_NEG,
    OP_ABS,
    OP_NOT,
    OP_INVERT,
    OP_SELECT, /* a b flag -- (flag ? a : b) */
    OP_LOAD8,  /* address -- value */
    OP_LOAD16, /* Little-endian. */
    OP_STORE8, /* value address -- */
    OP_STORE16,
    OP_RETURN,

    /* With a byte after them. */
    OP_PUSH,
    OP_EXTEND, /* a -- (a << 8 | byte) */
    OP_ADDI,
    OP_ANDI,
    OP_GET, /* The byte is one of eight variables. */
    OP_SET,
    OP_LABEL, /* The byte names this place, from 0 to 7. */

    /* With a label after them, which linking turns into an offset. */
    OP_JUMP,
    OP_JUMP_ZERO,
    OP_JUMP_NONZERO,
    OP_JUMP_LESS, /* a b -- */
    OP_LOOP,      /* Counts variable 0 down, and jumps unless it reaches zero. */
    OP_CALL,
};

/* Resolves labels in place. False for an unknown opcode or label, or a missing operand. */
bool vm_link(uint8_t *code, unsigned size);

/* Runs linked code, which must not run off its end, on VM_MEMORY bytes. False on a fault. */
bool vm_run(const uint8_t *code, uint8_t *memory, uint32_t *answer);

#endif
