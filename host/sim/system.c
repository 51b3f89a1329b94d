/* The core's memory-mapped registers: the DWT cycle counter (ARM ARM, C1.8), SysTick (B3.3) and the
 * system control block (B3.2). Nothing here raises an exception. */
#include "sim/core.h"

#define DWT_CTRL 0xE0001000U
#define DWT_CYCCNT 0xE0001004U
#define SYST_CSR 0xE000E010U
#define SYST_RVR 0xE000E014U
#define SYST_CVR 0xE000E018U
#define SYST_CALIB 0xE000E01CU
#define SCB_BASE 0xE000ED00U
#define DEMCR 0xE000EDFCU

#define DEMCR_TRCENA (1U << 24)
#define DWT_CTRL_CYCCNTENA 1U
#define DWT_CTRL_WRITABLE 0x007F1FFFU
#define DWT_CTRL_FOUR_COMPARATORS 0x40000000U
#define SYST_CSR_ENABLE 1U
#define SYST_CSR_WRITABLE 7U
#define SYST_CSR_COUNTFLAG (1U << 16)
#define SYST_CALIB_UNKNOWN 0xC0000000U

/* Words of the system control block. */
enum {
    SCB_CPUID = 0,
    SCB_VTOR = 2,
    SCB_AIRCR = 3,
    SCB_CCR = 5,
    SCB_SHCSR = 9,
};

void system_reset(system_t *system)
{
    *system = (system_t){
        .dwt_control = DWT_CTRL_FOUR_COMPARATORS,
        .scb = {[SCB_CPUID] = 0x411FC231, [SCB_AIRCR] = 0xFA050000}, /* revision r1p1 */
    };
}

static void advance_systick(system_t *system, uint64_t ticks)
{
    uint32_t value = system->systick_value;
    uint64_t period = (uint64_t)system->systick_reload + 1;
    bool reaches_zero = value ? ticks >= value : period > 1 && ticks >= period;
    system->systick_control |= reaches_zero ? SYST_CSR_COUNTFLAG : 0;
    system->systick_value =
        (uint32_t)(ticks <= value ? value - ticks : period - 1 - (ticks - value - 1) % period);
}

/* The counters are brought up to date only when a register is touched. */
static void advance(system_t *system, uint64_t now)
{
    uint64_t ticks = now > system->updated_at ? now - system->updated_at : 0;
    system->updated_at += ticks;
    if (system->demcr & DEMCR_TRCENA && system->dwt_control & DWT_CTRL_CYCCNTENA) {
        system->cyccnt += (uint32_t)ticks;
    }
    if (system->systick_control & SYST_CSR_ENABLE) {
        advance_systick(system, ticks);
    }
}

bool system_read(system_t *system, uint64_t now, uint32_t address, uint32_t *value)
{
    advance(system, now);
    switch (address) {
    case DWT_CTRL:
        *value = system->dwt_control;
        return true;
    case DWT_CYCCNT:
        *value = system->cyccnt;
        return true;
    case SYST_CSR:
        *value = system->systick_control;
        system->systick_control &= ~SYST_CSR_COUNTFLAG;
        return true;
    case SYST_RVR:
        *value = system->systick_reload;
        return true;
    case SYST_CVR:
        *value = system->systick_value;
        return true;
    case SYST_CALIB:
        *value = SYST_CALIB_UNKNOWN;
        return true;
    case DEMCR:
        *value = system->demcr;
        return true;
    default:
        if (address - SCB_BASE >= sizeof system->scb) {
            return false;
        }
        *value = system->scb[(address - SCB_BASE) / 4];
        return true;
    }
}

/* Status registers stay zero, since no exception is ever taken. */
static void write_scb(system_t *system, uint32_t index, uint32_t value)
{
    if (index >= SCB_VTOR && index <= SCB_SHCSR && index != SCB_AIRCR) {
        system->scb[index] = value;
    }
}

bool system_write(system_t *system, uint64_t now, uint32_t address, uint32_t value)
{
    advance(system, now);
    switch (address) {
    case DWT_CTRL:
        system->dwt_control = DWT_CTRL_FOUR_COMPARATORS | (value & DWT_CTRL_WRITABLE);
        return true;
    case DWT_CYCCNT:
        system->cyccnt = value;
        return true;
    case SYST_CSR:
        system->systick_control &= SYST_CSR_COUNTFLAG;
        system->systick_control |= value & SYST_CSR_WRITABLE;
        return true;
    case SYST_RVR:
        system->systick_reload = bits(value, 23, 0);
        return true;
    case SYST_CVR:
        system->systick_value = 0;
        system->systick_control &= ~SYST_CSR_COUNTFLAG;
        return true;
    case SYST_CALIB:
        return true;
    case DEMCR:
        system->demcr = value;
        return true;
    default:
        if (address - SCB_BASE >= sizeof system->scb) {
            return false;
        }
        write_scb(system, (address - SCB_BASE) / 4, value);
        return true;
    }
}

bool system_traps_unaligned(const system_t *system)
{
    return bit(system->scb[SCB_CCR], 3);
}

bool system_traps_divide_by_zero(const system_t *system)
{
    return bit(system->scb[SCB_CCR], 4);
}
