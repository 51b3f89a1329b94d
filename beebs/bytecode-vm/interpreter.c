/* The dispatch loop. */
#include "vm.h"

#define STACK_CELLS 32
#define CALL_DEPTH 16
#define VARIABLES 8

/* No instruction reaches further than this below or above the top, so one check covers all. */
#define MARGIN 2

static bool less(uint32_t a, uint32_t b)
{
    return (int32_t)a < (int32_t)b;
}

static uint32_t magnitude(uint32_t a)
{
    return less(a, 0) ? 0 - a : a;
}

static uint32_t quotient(uint32_t a, uint32_t b)
{
    uint32_t size = magnitude(a) / magnitude(b);
    return less(a ^ b, 0) ? 0 - size : size;
}

bool vm_run(const uint8_t *code, uint8_t *memory, uint32_t *answer)
{
    uint32_t stack[STACK_CELLS + 2 * MARGIN] = {0};
    uint32_t variables[VARIABLES] = {0};
    const uint8_t *returns[CALL_DEPTH];
    unsigned calls = 0;
    const uint8_t *pc = code;
    uint32_t *sp = stack + MARGIN; /* One past the cells below the top. */
    uint32_t top = 0;
    uint32_t other;

    while (sp >= stack + MARGIN && sp < stack + MARGIN + STACK_CELLS) {
        switch (*pc++) {
        case OP_END:
            *answer = top;
            return true;
        case OP_ZERO:
            *sp++ = top;
            top = 0;
            break;
        case OP_ONE:
            *sp++ = top;
            top = 1;
            break;
        case OP_DUP:
            *sp++ = top;
            break;
        case OP_DROP:
            top = *--sp;
            break;
        case OP_SWAP:
            other = sp[-1];
            sp[-1] = top;
            top = other;
            break;
        case OP_OVER:
            *sp++ = top;
            top = sp[-2];
            break;
        case OP_ROT:
            other = sp[-2];
            sp[-2] = sp[-1];
            sp[-1] = top;
            top = other;
            break;
        case OP_NIP:
            sp--;
            break;
        case OP_ADD:
            top += *--sp;
            break;
        case OP_SUB:
            top = *--sp - top;
            break;
        case OP_MUL:
            top *= *--sp;
            break;
        case OP_DIV:
            if (top == 0) {
                return false;
            }
            top = quotient(*--sp, top);
            break;
        case OP_MOD:
            if (top == 0) {
                return false;
            }
            other = *--sp;
            top = other - quotient(other, top) * top;
            break;
        case OP_MIN:
            other = *--sp;
            top = less(other, top) ? other : top;
            break;
        case OP_MAX:
            other = *--sp;
            top = less(other, top) ? top : other;
            break;
        case OP_AND:
            top &= *--sp;
            break;
        case OP_OR:
            top |= *--sp;
            break;
        case OP_XOR:
            top ^= *--sp;
            break;
        case OP_SHL:
            top = *--sp << top % 32;
            break;
        case OP_SHR:
            top = *--sp >> top % 32;
            break;
        case OP_EQ:
            top = *--sp == top;
            break;
        case OP_NE:
            top = *--sp != top;
            break;
        case OP_LT:
            top = less(*--sp, top);
            break;
        case OP_GT:
            top = less(top, *--sp);
            break;
        case OP_INC:
            top++;
            break;
        case OP_DEC:
            top--;
            break;
        case OP_NEG:
            top = 0 - top;
            break;
        case OP_ABS:
            top = magnitude(top);
            break;
        case OP_NOT:
            top = top == 0;
            break;
        case OP_INVERT:
            top = ~top;
            break;
        case OP_SELECT:
            sp -= 2;
            top = top != 0 ? sp[0] : sp[1];
            break;
        case OP_LOAD8:
            if (top >= VM_MEMORY) {
                return false;
            }
            top = memory[top];
            break;
        case OP_LOAD16:
            if (top >= VM_MEMORY - 1) {
                return false;
            }
            top = memory[top] | (uint32_t)memory[top + 1] << 8;
            break;
        case OP_STORE8:
            if (top >= VM_MEMORY) {
                return false;
            }
            memory[top] = (uint8_t) * --sp;
            top = *--sp;
            break;
        case OP_STORE16:
            if (top >= VM_MEMORY - 1) {
                return false;
            }
            other = *--sp;
            memory[top] = (uint8_t)other;
            memory[top + 1] = (uint8_t)(other >> 8);
            top = *--sp;
            break;
        case OP_RETURN:
            if (calls == 0) {
                return false;
            }
            pc = returns[--calls];
            break;
        case OP_PUSH:
            *sp++ = top;
            top = *pc++;
            break;
        case OP_EXTEND:
            top = top << 8 | *pc++;
            break;
        case OP_ADDI:
            top += *pc++;
            break;
        case OP_ANDI:
            top &= *pc++;
            break;
        case OP_GET:
            *sp++ = top;
            top = variables[*pc++];
            break;
        case OP_SET:
            variables[*pc++] = top;
            top = *--sp;
            break;
        case OP_LABEL:
            pc++;
            break;
        case OP_JUMP:
            pc = code + *pc;
            break;
        case OP_JUMP_ZERO:
            pc = top == 0 ? code + *pc : pc + 1;
            top = *--sp;
            break;
        case OP_JUMP_NONZERO:
            pc = top != 0 ? code + *pc : pc + 1;
            top = *--sp;
            break;
        case OP_JUMP_LESS:
            pc = less(*--sp, top) ? code + *pc : pc + 1;
            top = *--sp;
            break;
        case OP_LOOP:
            pc = --variables[0] != 0 ? code + *pc : pc + 1;
            break;
        case OP_CALL:
            if (calls == CALL_DEPTH) {
                return false;
            }
            returns[calls++] = pc + 1;
            pc = code + *pc;
            break;
        default:
            return false;
        }
    }
    return false;
}
