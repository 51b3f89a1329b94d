#include "tools/virtual/chip.h"

#include <string.h>

/* ARMv7-M Architecture Reference Manual, B3.2 and C1.6. */
#define VTOR 0xE000ED08U
#define AIRCR 0xE000ED0CU
#define AIRCR_RESET_REQUEST 0x05FA0004U
#define DHCSR 0xE000EDF0U
#define DEMCR 0xE000EDFCU
#define DWT_CTRL 0xE0001000U
#define DWT_CYCCNT 0xE0001004U

/* ST's stm32f100xb.h. */
#define RAM_BASE 0x20000000U
#define RAM_BYTES 8192U
#define FLASH_SIZE 0x1FFFF7E0U
#define UNIQUE_ID 0x1FFFF7E8U
#define DBGMCU_IDCODE 0xE0042000U
#define USART1_SR 0x40013800U
#define USART1_DR 0x40013804U
#define FLASH_KEYR 0x40022004U
#define FLASH_SR 0x4002200CU
#define FLASH_CR 0x40022010U
#define FLASH_AR 0x40022014U
#define FLASH_OBR 0x4002201CU
#define FLASH_WRPR 0x40022020U
#define FLASH_KEY1 0x45670123U
#define FLASH_KEY2 0xCDEF89ABU

enum {
    DHCSR_KEY = 0xA05F,
    DHCSR_DEBUGEN = 1 << 0,
    DHCSR_HALT = 1 << 1,
    DHCSR_REGISTER_READY = 1 << 16,
    DHCSR_HALTED = 1 << 17,
    DHCSR_WAS_RESET = 1 << 25,
    DEMCR_CATCH_RESET = 1 << 0,
    CR_PROGRAM = 1 << 0,
    CR_PAGE_ERASE = 1 << 1,
    CR_MASS_ERASE = 1 << 2,
    CR_START = 1 << 6,
    CR_LOCK = 1 << 7,
    SR_PROGRAM_ERROR = 1 << 2,
    OBR_READ_PROTECTED = 1 << 1,
    USART_IDLE = 0xC0,
    BKPT_SEMIHOSTING = 0xBEAB,
    HARD_FAULT = 3,
    SLICE_CYCLES = 20000,
};

static bool in_flash(uint32_t address)
{
    return address - CHIP_FLASH_BASE < CHIP_FLASH_BYTES;
}

/* System memory, peripherals and the debug block. What is not modelled there reads as zero. */
static bool is_register(uint32_t address)
{
    return address - 0x1FFFF000U < 0x1000 || address - 0x40000000U < 0x30000 ||
           address - 0xE0000000U < 0x100000;
}

static void erase(chip_t *chip, uint32_t page)
{
    uint8_t blank[CHIP_PAGE_BYTES];
    memset(blank, 0xFF, sizeof blank);
    sim_write_memory(chip->sim, CHIP_FLASH_BASE + page * CHIP_PAGE_BYTES, blank, sizeof blank);
    chip->erases[page]++;
}

static void control_flash(chip_t *chip, uint32_t value)
{
    if ((chip->flash_control & CR_LOCK) != 0) {
        return;
    }
    chip->flash_control = value & ~(uint32_t)CR_START;
    for (uint32_t page = 0; (value & CR_START) != 0 && page < CHIP_PAGES; page++) {
        bool is_chosen = (chip->flash_address - CHIP_FLASH_BASE) / CHIP_PAGE_BYTES == page;
        if ((value & CR_MASS_ERASE) != 0 || ((value & CR_PAGE_ERASE) != 0 && is_chosen)) {
            erase(chip, page);
        }
    }
}

static bool program(chip_t *chip, uint32_t address, uint32_t bytes, uint16_t value)
{
    uint16_t old = 0;
    if (bytes != sizeof value || (chip->flash_control & CR_PROGRAM) == 0) {
        return false;
    }
    sim_read_memory(chip->sim, address, &old, sizeof old);
    if (old == UINT16_MAX || value == 0) {
        sim_write_memory(chip->sim, address, &value, sizeof value);
    } else {
        chip->flash_status |= SR_PROGRAM_ERROR;
    }
    return true;
}

static void transmit(chip_t *chip, char byte)
{
    g_string_append_c(chip->line, byte);
    if (byte == '\n') {
        chip->setup.line_leaves(chip->setup.context, chip->line);
        chip->setup.uart(chip->setup.context, chip->line);
        g_string_truncate(chip->line, 0);
    }
}

static uint32_t register_value(const chip_t *chip, uint32_t address)
{
    switch (address) {
    case DBGMCU_IDCODE:
        return chip->setup.id_code;
    case FLASH_SIZE:
        return CHIP_FLASH_BYTES / 1024;
    case UNIQUE_ID:
    case UNIQUE_ID + 4:
    case UNIQUE_ID + 8:
        return chip->setup.unique_id[(address - UNIQUE_ID) / 4];
    case USART1_SR:
        return USART_IDLE;
    case FLASH_SR:
        return chip->flash_status;
    case FLASH_CR:
        return chip->flash_control;
    case FLASH_OBR:
        return chip->setup.is_protected ? OBR_READ_PROTECTED : 0;
    case FLASH_WRPR:
        return UINT32_MAX;
    default:
        return 0;
    }
}

static bool on_read(void *context, uint32_t address, G_GNUC_UNUSED uint32_t bytes, uint32_t *value)
{
    *value = register_value(context, address & ~3U) >> 8 * (address & 3);
    return is_register(address);
}

static bool on_write(void *context, uint32_t address, uint32_t bytes, uint32_t value)
{
    chip_t *chip = context;
    switch (address) {
    case USART1_DR:
        transmit(chip, (char)value);
        break;
    case FLASH_KEYR:
        if (chip->last_key == FLASH_KEY1 && value == FLASH_KEY2) {
            chip->flash_control &= ~(uint32_t)CR_LOCK;
        }
        chip->last_key = value;
        break;
    case FLASH_SR:
        chip->flash_status &= ~value;
        break;
    case FLASH_CR:
        control_flash(chip, value);
        break;
    case FLASH_AR:
        chip->flash_address = value;
        break;
    default:
        break;
    }
    return in_flash(address) ? program(chip, address, bytes, (uint16_t)value)
                             : is_register(address);
}

chip_t *chip_new(const chip_setup_t *setup)
{
    static const sim_chip_t stm32f100 = {
        CHIP_FLASH_BASE,
        CHIP_FLASH_BYTES,
        RAM_BASE,
        RAM_BYTES,
        {.flash_data_blocks_fetch = true, .ram_read_waits_for_write = true}};
    chip_t *chip = g_new(chip_t, 1);
    sim_hooks_t hooks = {.context = chip, .bus_read = on_read, .bus_write = on_write};
    *chip = (chip_t){.setup = *setup, .sim = sim_new(&stm32f100, &hooks), .line = g_string_new("")};
    return chip;
}

void chip_free(chip_t *chip)
{
    sim_free(chip->sim);
    g_string_free(chip->line, TRUE);
    g_free(chip);
}

void chip_reset(chip_t *chip)
{
    sim_reset(chip->sim);
    sim_write_word(chip->sim, DEMCR, chip->demcr); /* debug registers outlast a reset */
    chip->halted = (chip->debug_control & DHCSR_DEBUGEN) && (chip->demcr & DEMCR_CATCH_RESET);
    chip->was_reset = true;
    chip->hung = chip->asleep = chip->has_run = chip->in_handler = false;
    chip->flash_control = CR_LOCK;
    chip->flash_status = 0;
    g_string_truncate(chip->line, 0);
}

void chip_power_on(chip_t *chip)
{
    for (uint32_t offset = 0; offset < RAM_BYTES; offset += 4) {
        sim_write_word(chip->sim, RAM_BASE + offset, offset * 0x9E3779B1U);
    }
    chip->debug_control = chip->demcr = 0;
    chip_reset(chip);
}

bool chip_is_running(const chip_t *chip)
{
    return !chip->halted && !chip->asleep;
}

/* Exception entry (B1.5.6), which the simulator leaves out. The fault status stays zero. */
static void take_hard_fault(chip_t *chip, uint32_t pc)
{
    static const uint32_t saved[] = {0, 1, 2, 3, 12, SIM_LR, SIM_PC, SIM_XPSR};
    sim_t *sim = chip->sim;
    uint32_t frame = sim_register(sim, SIM_SP) - (uint32_t)sizeof saved;
    for (uint32_t i = 0; i < G_N_ELEMENTS(saved); i++) {
        if (frame + 4 * i - RAM_BASE < RAM_BYTES) {
            sim_write_word(sim, frame + 4 * i,
                           saved[i] == SIM_PC ? pc : sim_register(sim, saved[i]));
        }
    }
    uint32_t table = 0;
    uint32_t handler = 0;
    sim_read_word(sim, VTOR, &table);
    sim_read_word(sim, table + 4 * HARD_FAULT, &handler);
    sim_set_register(sim, SIM_SP, frame);
    sim_set_register(sim, SIM_SPECIAL, 0);
    sim_set_register(sim, SIM_XPSR, 1U << 24);
    sim_set_register(sim, SIM_PC, handler);
    chip->asleep = chip->in_handler;
    chip->in_handler = true;
}

static void show_semihosted_line(chip_t *chip, uint32_t pc)
{
    uint16_t code = 0;
    uint32_t address = sim_register(chip->sim, 1);
    if (!sim_read_memory(chip->sim, pc, &code, sizeof code) || code != BKPT_SEMIHOSTING ||
        address - RAM_BASE >= RAM_BYTES) {
        return;
    }
    g_autoptr(GString) line = g_string_new("");
    for (char byte = 0;
         sim_read_memory(chip->sim, address + (uint32_t)line->len, &byte, 1) && byte != '\0';) {
        g_string_append_c(line, byte);
    }
    chip->setup.line_leaves(chip->setup.context, line);
    sim_write_memory(chip->sim, address, line->str, line->len);
}

static sim_stop_t run_slice(const chip_t *chip)
{
    uint64_t end = sim_counters(chip->sim).cycles + SLICE_CYCLES;
    sim_limits_t limits = {.cycle_limit = end, .stop_address = SIM_NO_STOP_ADDRESS};
    sim_stop_t stop;
    do {
        if (chip->setup.counter_is_dead) { /* whatever turns it on is undone at once */
            limits.cycle_limit = sim_counters(chip->sim).cycles + 1;
            sim_write_word(chip->sim, DWT_CTRL, 0);
        }
        stop = sim_run(chip->sim, &limits);
    } while (stop.reason == SIM_STOP_CYCLE_LIMIT && limits.cycle_limit < end);
    return stop;
}

void chip_advance(chip_t *chip)
{
    if (!chip_is_running(chip)) {
        return;
    }
    if (chip->hung) {
        uint32_t count = 0;
        sim_read_word(chip->sim, DWT_CYCCNT, &count);
        sim_write_word(chip->sim, DWT_CYCCNT, count + SLICE_CYCLES);
        return;
    }
    sim_stop_t stop = run_slice(chip);
    if (stop.reason == SIM_STOP_BREAKPOINT && (chip->debug_control & DHCSR_DEBUGEN) != 0) {
        chip->halted = true;
        show_semihosted_line(chip, stop.pc);
    } else if (stop.reason == SIM_STOP_SLEEP) {
        chip->asleep = true;
    } else if (stop.reason != SIM_STOP_CYCLE_LIMIT) {
        take_hard_fault(chip, stop.pc);
    }
}

bool chip_read(chip_t *chip, uint32_t address, uint32_t bytes, uint32_t *value)
{
    *value = 0;
    if (address == DHCSR) {
        *value = chip->debug_control | DHCSR_REGISTER_READY | (chip->halted ? DHCSR_HALTED : 0) |
                 (chip->was_reset ? DHCSR_WAS_RESET : 0);
        chip->was_reset = false;
        return true;
    }
    if (chip->setup.is_protected && (in_flash(address) || address < CHIP_FLASH_BYTES)) {
        return false;
    }
    return sim_read_memory(chip->sim, address, value, bytes) ||
           sim_read_word(chip->sim, address, value) || on_read(chip, address, bytes, value);
}

static void control_debugging(chip_t *chip, uint32_t value)
{
    bool was_halted = chip->halted;
    chip->debug_control = value & 0xF;
    chip->halted = (value & DHCSR_DEBUGEN) && (value & DHCSR_HALT);
    chip->asleep = chip->asleep && !chip->halted;
    if (was_halted && !chip->halted && !chip->has_run &&
        in_flash(sim_register(chip->sim, SIM_PC))) {
        chip->has_run = true;
        chip->setup.run_begins(chip->setup.context);
    }
}

bool chip_write(chip_t *chip, uint32_t address, uint32_t bytes, uint32_t value)
{
    if (address == DHCSR && value >> 16 == DHCSR_KEY) {
        control_debugging(chip, value);
    } else if (address == AIRCR && value == AIRCR_RESET_REQUEST) {
        chip_reset(chip);
    } else if (address == DEMCR) {
        chip->demcr = value;
    }
    if (address - RAM_BASE < RAM_BYTES) {
        return sim_write_memory(chip->sim, address, &value, bytes);
    }
    return (address >= DWT_CTRL && sim_write_word(chip->sim, address, value)) ||
           on_write(chip, address, bytes, value);
}
