/* The special registers, as MRS and MSR see them (ARM ARM, B5.2) and as a debugger does. The core
 * never leaves Thread mode. */
#include "sim/core.h"

enum {
    SPECIAL_LAST_STATUS = 7,
    SPECIAL_MSP = 8,
    SPECIAL_PSP = 9,
    SPECIAL_PRIMASK = 16,
    SPECIAL_BASEPRI = 17,
    SPECIAL_BASEPRI_MAX = 18,
    SPECIAL_FAULTMASK = 19,
    SPECIAL_CONTROL = 20,
};

static bool names_flags(uint32_t selector)
{
    return selector <= SPECIAL_LAST_STATUS && !bit(selector, 2);
}

static uint32_t read_flags(const sim_t *sim)
{
    return core_flags(sim) << 28 | (uint32_t)sim->saturated << 27;
}

static void write_flags(sim_t *sim, uint32_t value)
{
    sim->negative = bit(value, 31);
    sim->zero = bit(value, 30);
    sim->carry = bit(value, 29);
    sim->overflow = bit(value, 28);
    sim->saturated = bit(value, 27);
}

static bool in_use(const sim_t *sim, bool process_stack)
{
    return process_stack == ((sim->control & CONTROL_PROCESS_STACK) != 0);
}

static uint32_t read_stack(const sim_t *sim, bool process_stack)
{
    return in_use(sim, process_stack) ? sim->r[SIM_SP] : sim->other_sp;
}

static void write_stack(sim_t *sim, bool process_stack, uint32_t value)
{
    *(in_use(sim, process_stack) ? &sim->r[SIM_SP] : &sim->other_sp) = value & ~3U;
}

static void write_control(sim_t *sim, uint32_t value)
{
    if ((value ^ sim->control) & CONTROL_PROCESS_STACK) {
        uint32_t sp = sim->other_sp;
        sim->other_sp = sim->r[SIM_SP];
        sim->r[SIM_SP] = sp;
    }
    sim->control = field(value, 1, 0);
}

uint32_t registers_read_special(const sim_t *sim, uint32_t selector)
{
    if (names_flags(selector)) {
        return read_flags(sim);
    }
    if (sim->control & CONTROL_UNPRIVILEGED && selector != SPECIAL_CONTROL) {
        return 0;
    }
    switch (selector) {
    case SPECIAL_MSP:
    case SPECIAL_PSP:
        return read_stack(sim, selector == SPECIAL_PSP);
    case SPECIAL_PRIMASK:
        return sim->primask;
    case SPECIAL_BASEPRI:
    case SPECIAL_BASEPRI_MAX:
        return sim->basepri;
    case SPECIAL_FAULTMASK:
        return sim->faultmask;
    case SPECIAL_CONTROL:
        return sim->control;
    default:
        return 0;
    }
}

void registers_write_special(sim_t *sim, uint32_t selector, uint32_t value)
{
    if (names_flags(selector)) {
        write_flags(sim, value);
    }
    if (sim->control & CONTROL_UNPRIVILEGED) {
        return;
    }
    uint8_t priority = (uint8_t)value;
    switch (selector) {
    case SPECIAL_MSP:
    case SPECIAL_PSP:
        write_stack(sim, selector == SPECIAL_PSP, value);
        break;
    case SPECIAL_PRIMASK:
        sim->primask = bit(value, 0);
        break;
    case SPECIAL_BASEPRI:
        sim->basepri = priority;
        break;
    case SPECIAL_BASEPRI_MAX:
        if (priority != 0 && (priority < sim->basepri || sim->basepri == 0)) {
            sim->basepri = priority;
        }
        break;
    case SPECIAL_FAULTMASK:
        sim->faultmask = bit(value, 0);
        break;
    case SPECIAL_CONTROL:
        write_control(sim, value);
        break;
    default:
        break;
    }
}

uint32_t sim_register(const sim_t *sim, uint32_t index)
{
    switch (index) {
    case SIM_PC:
        return sim->pc;
    case SIM_XPSR:
        return read_flags(sim) | bits(sim->it_state, 1, 0) << 25 | (uint32_t)sim->thumb << 24 |
               bits(sim->it_state, 7, 2) << 10;
    case SIM_MSP:
    case SIM_PSP:
        return read_stack(sim, index == SIM_PSP);
    case SIM_SPECIAL:
        return (uint32_t)(sim->control << 24 | sim->faultmask << 16 | sim->basepri << 8 |
                          sim->primask);
    default:
        return index < SIM_PC ? sim->r[index] : 0;
    }
}

static void write_status(sim_t *sim, uint32_t value)
{
    uint8_t it_state = (uint8_t)(bits(value, 15, 10) << 2 | bits(value, 26, 25));
    write_flags(sim, value);
    sim->thumb = bit(value, 24);
    sim->it_state = it_state & 0xF ? it_state : 0;
}

void sim_set_register(sim_t *sim, uint32_t index, uint32_t value)
{
    uint32_t sp = sim->r[SIM_SP];
    switch (index) {
    case SIM_PC:
        core_jump(sim, value & ~1U);
        break;
    case SIM_XPSR:
        write_status(sim, value);
        break;
    case SIM_MSP:
    case SIM_PSP:
        write_stack(sim, index == SIM_PSP, value);
        break;
    case SIM_SPECIAL:
        write_control(sim, value >> 24);
        sim->faultmask = bit(value, 16);
        sim->basepri = field(value, 15, 8);
        sim->primask = bit(value, 0);
        break;
    default:
        if (index < SIM_PC) {
            sim->r[index] = index == SIM_SP ? value & ~3U : value;
        }
        break;
    }
    if (sim->r[SIM_SP] != sp) {
        sim->lowest_stack = sim->r[SIM_SP];
    }
}
