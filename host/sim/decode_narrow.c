/* The 16-bit encodings: ARM ARM, A5.2. */
#include "sim/instruction.h"

static void set_arithmetic(instruction_t *in, op_t op, uint8_t rd, uint8_t rn)
{
    in->op = (uint8_t)op;
    in->rd = rd;
    in->rn = rn;
    in->sets_flags = in->it_state == 0 || rd == REGISTER_DISCARD;
    in->flags_form = true;
}

static void set_add_immediate(instruction_t *in, uint8_t rd, uint8_t rn, uint32_t immediate)
{
    in->op = OP_ADD;
    in->rd = rd;
    in->rn = rn;
    in->immediate = immediate;
}

static void decode_shift_immediate(instruction_t *in, uint32_t code)
{
    set_arithmetic(in, OP_ORR, field(code, 2, 0), REGISTER_ZERO);
    in->rm = field(code, 5, 3);
    in->shift = field(code, 12, 11);
    in->amount = field(code, 10, 6);
    if (in->amount == 0 && in->shift != SHIFT_LSL) {
        in->amount = 32;
    }
}

static void decode_add_subtract(instruction_t *in, uint32_t code)
{
    set_arithmetic(in, bit(code, 9) ? OP_SUB : OP_ADD, field(code, 2, 0), field(code, 5, 3));
    if (bit(code, 10)) {
        in->immediate = bits(code, 8, 6);
    } else {
        in->rm = field(code, 8, 6);
    }
}

static void decode_byte_immediate(instruction_t *in, uint32_t code)
{
    static const op_t ops[] = {OP_ORR, OP_SUB, OP_ADD, OP_SUB}; /* MOV, CMP, ADD, SUB */
    uint32_t index = bits(code, 12, 11);
    uint8_t rdn = field(code, 10, 8);
    set_arithmetic(in, ops[index], index == 1 ? REGISTER_DISCARD : rdn,
                   index == 0 ? REGISTER_ZERO : rdn);
    in->immediate = bits(code, 7, 0);
}

static void decode_data_processing(instruction_t *in, uint32_t code)
{
    static const struct {
        op_t op;
        shift_t shift;
        bool compares;
    } forms[] = {
        {.op = OP_AND},
        {.op = OP_EOR},
        {.op = OP_SHIFT, .shift = SHIFT_LSL},
        {.op = OP_SHIFT, .shift = SHIFT_LSR},
        {.op = OP_SHIFT, .shift = SHIFT_ASR},
        {.op = OP_ADC},
        {.op = OP_SBC},
        {.op = OP_SHIFT, .shift = SHIFT_ROR},
        {.op = OP_AND, .compares = true},
        {.op = OP_RSB},
        {.op = OP_SUB, .compares = true},
        {.op = OP_ADD, .compares = true},
        {.op = OP_ORR},
        {.op = OP_MUL},
        {.op = OP_BIC},
        {.op = OP_ORN},
    };
    uint32_t index = bits(code, 9, 6);
    uint8_t rdn = field(code, 2, 0);
    set_arithmetic(in, forms[index].op, forms[index].compares ? REGISTER_DISCARD : rdn, rdn);
    in->rm = field(code, 5, 3);
    in->shift = (uint8_t)forms[index].shift;
    if (in->op == OP_RSB) { /* NEG */
        in->rn = in->rm;
        in->rm = REGISTER_ZERO;
    } else if (in->op == OP_ORN) { /* MVN */
        in->rn = REGISTER_ZERO;
    }
}

static void decode_high_registers(instruction_t *in, uint32_t code)
{
    uint8_t rdn = (uint8_t)(bits(code, 7, 7) << 3 | bits(code, 2, 0));
    bool adds = bits(code, 9, 8) == 0;
    in->rm = field(code, 6, 3);
    if (bits(code, 9, 8) == 1) {
        set_arithmetic(in, OP_SUB, REGISTER_DISCARD, rdn);
    } else if (bits(code, 9, 8) == 3) {
        in->op = OP_BX;
        in->rd = bit(code, 7) ? SIM_LR : REGISTER_DISCARD;
    } else if (rdn == SIM_PC) {
        in->op = adds ? OP_ADD_PC : OP_MOV_PC;
    } else {
        in->op = adds ? OP_ADD : OP_ORR;
        in->rd = rdn;
        in->rn = adds ? rdn : REGISTER_ZERO;
    }
}

static void set_transfer(instruction_t *in, op_t op, uint8_t rt, uint8_t rn)
{
    in->op = (uint8_t)op;
    in->rn = rn;
    if (op < OP_STR) {
        in->rd = rt;
    } else {
        in->ra = rt;
    }
}

static void decode_register_offset(instruction_t *in, uint32_t code)
{
    static const op_t ops[] = {OP_STR, OP_STRH, OP_STRB, OP_LDRSB,
                               OP_LDR, OP_LDRH, OP_LDRB, OP_LDRSH};
    set_transfer(in, ops[bits(code, 11, 9)], field(code, 2, 0), field(code, 5, 3));
    in->rm = field(code, 8, 6);
}

static void decode_immediate_offset(instruction_t *in, uint32_t code, op_t op, uint32_t scale)
{
    set_transfer(in, op, field(code, 2, 0), field(code, 5, 3));
    in->immediate = bits(code, 10, 6) * scale;
}

static void decode_compare_and_branch(instruction_t *in, uint32_t code)
{
    in->op = bit(code, 11) ? OP_CBNZ : OP_CBZ;
    in->rn = field(code, 2, 0);
    in->immediate = in->address + 4 + (bits(code, 9, 9) << 6 | bits(code, 7, 3) << 1);
}

static void decode_push_pop(instruction_t *in, uint32_t code)
{
    bool pops = bit(code, 11);
    in->rn = SIM_SP;
    in->list = (uint16_t)(bits(code, 7, 0) | bits(code, 8, 8) << (pops ? SIM_PC : SIM_LR));
    decode_multiple(in, pops, !pops, true);
}

static void set_unary(instruction_t *in, op_t op, uint32_t code)
{
    in->op = (uint8_t)op;
    in->rd = field(code, 2, 0);
    in->rn = field(code, 5, 3);
}

static void decode_miscellaneous(instruction_t *in, uint32_t code)
{
    static const op_t reversals[] = {OP_REV, OP_REV16, OP_UNDEFINED, OP_REVSH};
    switch (bits(code, 11, 8)) {
    case 0x0:
        set_add_immediate(in, SIM_SP, SIM_SP, bits(code, 6, 0) * 4);
        in->op = bit(code, 7) ? OP_SUB : OP_ADD;
        break;
    case 0x1:
    case 0x3:
    case 0x9:
    case 0xB:
        decode_compare_and_branch(in, code);
        break;
    case 0x2:
        set_unary(in, bit(code, 7) ? OP_UBFX : OP_SBFX, code);
        in->immediate = bit(code, 6) ? 8 : 16;
        break;
    case 0x4:
    case 0x5:
    case 0xC:
    case 0xD:
        decode_push_pop(in, code);
        break;
    case 0x6:
        in->op = bits(code, 7, 5) == 3 ? OP_CPS : OP_UNDEFINED;
        in->immediate = bits(code, 4, 0);
        break;
    case 0xA:
        set_unary(in, reversals[bits(code, 7, 6)], code);
        break;
    case 0xE:
        in->op = OP_BKPT;
        in->immediate = bits(code, 7, 0);
        in->condition = CONDITION_ALWAYS;
        break;
    case 0xF:
        in->op = (uint8_t)(bits(code, 3, 0) ? OP_IT : decode_hint(bits(code, 7, 4)));
        in->immediate = bits(code, 7, 0);
        break;
    default:
        break;
    }
}

static void decode_conditional_branch(instruction_t *in, uint32_t code)
{
    uint8_t condition = field(code, 11, 8);
    if (condition >= CONDITION_ALWAYS) {
        in->op = condition == CONDITION_ALWAYS ? OP_UNDEFINED : OP_SVC;
        return;
    }
    in->op = OP_B;
    in->condition = condition;
    in->immediate = in->address + 4 + sign_extend(bits(code, 7, 0) << 1, 9);
}

void decode_narrow(instruction_t *in)
{
    uint32_t code = in->encoding;
    bool loads = bit(code, 11);
    uint8_t upper_register = field(code, 10, 8);
    uint32_t word_offset = bits(code, 7, 0) * 4;
    switch (bits(code, 15, 12)) {
    case 0x0:
    case 0x1:
        (bits(code, 12, 11) == 3 ? decode_add_subtract : decode_shift_immediate)(in, code);
        break;
    case 0x2:
    case 0x3:
        decode_byte_immediate(in, code);
        break;
    case 0x4:
        if (loads) {
            set_transfer(in, OP_LDR, upper_register, SIM_PC);
            decode_literal_address(in, word_offset);
        } else {
            (bit(code, 10) ? decode_high_registers : decode_data_processing)(in, code);
        }
        break;
    case 0x5:
        decode_register_offset(in, code);
        break;
    case 0x6:
        decode_immediate_offset(in, code, loads ? OP_LDR : OP_STR, 4);
        break;
    case 0x7:
        decode_immediate_offset(in, code, loads ? OP_LDRB : OP_STRB, 1);
        break;
    case 0x8:
        decode_immediate_offset(in, code, loads ? OP_LDRH : OP_STRH, 2);
        break;
    case 0x9:
        set_transfer(in, loads ? OP_LDR : OP_STR, upper_register, SIM_SP);
        in->immediate = word_offset;
        break;
    case 0xA:
        set_add_immediate(in, upper_register, SIM_SP, word_offset);
        if (!bit(code, 11)) { /* ADR */
            decode_literal_address(in, word_offset);
        }
        break;
    case 0xB:
        decode_miscellaneous(in, code);
        break;
    case 0xC:
        in->rn = upper_register;
        in->list = field(code, 7, 0);
        decode_multiple(in, loads, false, true);
        break;
    case 0xD:
        decode_conditional_branch(in, code);
        break;
    default:
        in->op = OP_B;
        in->immediate = in->address + 4 + sign_extend(bits(code, 10, 0) << 1, 12);
        break;
    }
}
