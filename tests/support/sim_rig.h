/* A simulated STM32F100 with a test's own assembly in its flash. */
#ifndef TESTS_SUPPORT_SIM_RIG_H
#define TESTS_SUPPORT_SIM_RIG_H

#include "sim/sim.h"

#define SIM_RIG_FLASH 0x08000000U
#define SIM_RIG_RAM 0x20000000U
#define SIM_RIG_RAM_BYTES 0x2000U
#define SIM_RIG_STACK (SIM_RIG_RAM + SIM_RIG_RAM_BYTES)

extern const sim_chip_t sim_rig_chip;

/* Thumb-2 in the GNU assembler's unified syntax, with one macro: `set REGISTER, VALUE`. It is not
 * linked, so it cannot name an absolute address of its own. Aborts if it does not assemble. */
GBytes *sim_rig_assemble(const char *source);

/* Has `code` at the start of flash, the PC there, and SP at the end of RAM. */
sim_t *sim_rig_load(const sim_chip_t *chip, const sim_hooks_t *hooks, GBytes *code);

/* Both, on sim_rig_chip, with a BKPT after the source. */
sim_t *sim_rig_new(const char *source, const sim_hooks_t *hooks);

/* With no limit but one on cycles that only a runaway reaches. */
sim_stop_t sim_rig_run(sim_t *sim);

#endif
