/* Each timing rule on a short sequence, mostly beside a neighbour that it does not apply to. These
 * hold the model still; docs/simulator.md says how it was checked against silicon. */
#include <stdio.h>

#include "tests/support/sim_rig.h"
#include "tests/support/unit.h"

#define MULDIV_DATA "../shared/data/stm32f100-muldiv/cycles.tsv"

/* r0 points to RAM, r6 to flash, r1 is 4, and Z is set. The divide fills the prefetch queue. */
#define PREAMBLE                                                                                   \
    "set r0, 0x20000100; set r6, 0x08000000; movs r1, #4; movs r2, #0; udiv r7, r0, r1\n"

/* Three 32-bit instructions, which take longer if the queue is short. */
#define WIDE "; .rept 3; add.w r3, r3, #1; .endr"

static const struct {
    const char *rule;
    const char *code;
    uint64_t cycles;
} cases[] = {
    {"arithmetic takes a cycle", "adds r2, r1; add.w r3, r1, r1; mul r4, r1, r1", 3},
    {"MLA and MLS take two", "mla r2, r1, r1, r1; mls r3, r1, r1, r1", 4},
    {"a load takes two", "ldr r2, [r0]", 2},
    {"loads pipeline", "ldr r2, [r0]; ldr r3, [r0]; ldr r4, [r0]", 4},
    {"but not through the loaded register", "ldr r2, [r0]; ldr r3, [r0, r2]", 4},
    {"nor with write-back", "ldr r2, [r0]; ldr r3, [r0], #4", 4},
    {"nor after a load of SP", "ldr sp, [r0]; ldr r3, [r0]", 4},
    {"nor across buses", "ldr r2, [r0]; ldr r3, [r6]", 4},
    {"a store joins a load", "ldr r2, [r0]; str r3, [r0]", 2},
    {"a NOP hides behind a load", "ldr r2, [r0]; nop", 2},
    {"so does a skipped instruction", "ite eq; ldreq r2, [r0]; addne r3, #1", 3},
    {"a store with an immediate offset takes one", "str r2, [r0, #4]; adds r3, #1", 2},
    {"with a register offset, two", "str r2, [r0, r1]; adds r3, #1", 3},
    {"in which only a NOP hides", "str r2, [r0, r1]; nop", 2},
    {"SRAM is not read straight after a write", "str r2, [r0]; ldr r3, [r0, #4]", 4},
    {"an unaligned halfword takes one more", "ldrh r2, [r0, #1]", 3},
    {"an odd word takes two more", "ldr r2, [r0, #1]", 4},
    {"a load joins an unaligned one late", "ldr r2, [r0, #1]; ldr r3, [r0]", 5},
    {"a burst takes one and one a word", "ldm r0, {r0-r3}", 5},
    {"a pair takes three", "ldrd r2, r3, [r0]", 3},
    {"an address waits for the ALU", "adds r0, #4; ldr r2, [r0]", 4},
    {"but not for a load", "ldr r2, [r0]; adds r3, #1; ldr r4, [r0, r2]", 5},
    {"a store's write-back is late", "str r2, [r0], #4; str r3, [r0]", 3},
    {"write-back makes a load late", "ldr r2, [r0], #4; ldr r3, [r0, r2]", 5},
    {"a 16-bit LDM's last load is late", "ldm r0!, {r2, r3}; ldr r4, [r0, r3]", 6},
    {"a 32-bit one's is not", "ldm.w r0, {r2, r3}; ldr r4, [r0, r3]", 5},
    {"a skipped access waits if just decided", "adds r0, #4; it eq; ldreq r2, [r0]", 3},
    {"but not if decided before", "ite eq; addeq.w r0, r0, #4; ldrne r2, [r0]", 3},
    {"an IT folds into 16 bits", "cmp r1, #4; it eq; addeq r2, #1", 2},
    {"not into 32", "cmp.w r1, #4; it eq; addeq r2, #1", 3},
    {"nor into a load", "ldr r2, [r0]; it eq; addeq r2, #1", 4},
    {"nor into a multiply", "muls r2, r1; it eq; addeq r2, #1", 3},
    {"nor inside an IT block", "it eq; addeq r2, #1; it eq; addeq r2, #1", 4},
    {"an MLA joins a long multiply", "umull r2, r3, r1, r1; mla r4, r1, r1, r3", 4},
    {"and one more", "umull r2, r3, r1, r1; mla r4, r1, r1, r3; mla r5, r1, r1, r4", 5},
    {"unless it multiplies the result", "umull r2, r3, r1, r1; mla r4, r3, r1, r3", 5},
    {"a branch taken in decode takes two", "b 1f; nop; 1: adds r2, #1", 3},
    {"to an unaligned 32-bit target, three", "add.w r2, r2, #1; b 1f; 1: add.w r2, r2, #1", 5},
    {"which a load before it hides", "ldr.w r2, [r0]; b 1f; 1: add.w r2, r2, #1", 5},
    {"a branch not taken takes one", "bne 1f; adds r2, #1; 1:", 2},
    {"CBZ is taken in execute", "cbz r2, 1f; nop; 1: adds r2, #1", 4},
    {"a return is taken in decode", "bl 1f; b 2f; 1: nop; bx lr; 2:", 7},
    {"unless LR is being written", "bl 1f; b 2f; 1: mov lr, lr; bx lr; 2:", 8},
    {"a load of PC", "adr r2, 1f + 1; push {r2}; pop {pc}; 1:", 8},
    {"a table branch", "tbb [pc, r2]; .byte 2, 0; nop; 1:", 6},
    {"ADD PC", "movs r3, #0; add pc, r2; nop", 5},
    {"ADD PC waits for r0", "movs r0, #0; add pc, r2; nop", 6},
    {"a branch follows a compare at once", "cmp r2, #0; beq 1f; 1:", 3},
    {"but waits for a multiply's flags", "muls r2, r1; beq 1f; 1:", 4},
    {"flash data takes fetch slots", ".rept 6; ldr.w r2, [r6]; .endr", 10},
    {"RAM data does not", ".rept 6; ldr.w r2, [r0]; .endr", 7},
    {"a branch not taken costs a fetch", ".rept 6; bne.w 1f; .endr; 1:", 10},
    {"a waiting branch keeps its place in the queue", "b 1f; 1:" WIDE, 6},
    {"a wait for an address holds the queue",
     "it eq; addeq r3, #1; bne 1f; 1: mla r3, r1, r1, r1; add.w r0, r0, #4;"
     ".rept 3; ldr.w r2, [r0]; .endr" WIDE,
     16},
    {"a store holds the queue", "str r2, [r0]" WIDE, 5},
    {"so does an idle one behind an access", "it ne; ldrne r2, [r0]; nop" WIDE, 7},
    {"an IT must be there to fold",
     "add.w r3, r3, #1; b 1f; 1: adds r3, #1; it eq; addeq r3, #1" WIDE, 9},
    {"an unaligned load can be joined later", "b 1f; 1: ldr r2, [r0, #1]; ldr r2, [r0, #1]" WIDE,
     13},
    {"a 16-bit LDM always counts as writing back", "ldm r0, {r0, r3}; ldr r4, [r6, r3]", 6},
};

static uint64_t cycles_on(const sim_chip_t *chip, const char *code)
{
    g_autofree char *source = g_strconcat(PREAMBLE, code, "\nbkpt", NULL);
    g_autoptr(GBytes) bytes = sim_rig_assemble(source);
    g_autoptr(sim_t) sim = sim_rig_load(chip, NULL, bytes);
    assert_int_equal(sim_rig_run(sim).reason, SIM_STOP_BREAKPOINT);
    return sim_counters(sim).cycles;
}

TEST(each_rule_gives_its_cycles)
{
    uint64_t preamble = cycles_on(&sim_rig_chip, "");
    int wrong = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        uint64_t cycles = cycles_on(&sim_rig_chip, cases[i].code) - preamble;
        if (cycles != cases[i].cycles) {
            print_error("%s: %d cycles, not %d\n", cases[i].rule, (int)cycles,
                        (int)cases[i].cycles);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

TEST(chip_rules_come_from_the_board)
{
    sim_chip_t plain = sim_rig_chip;
    plain.timing = (sim_timing_t){0};
    const char *store_then_load = "str r2, [r0]; ldr r3, [r0, #4]";
    const char *from_flash = ".rept 6; ldr.w r2, [r6]; .endr";
    assert_int_equal(cycles_on(&plain, store_then_load) + 1,
                     cycles_on(&sim_rig_chip, store_then_load));
    assert_int_equal(cycles_on(&plain, from_flash),
                     cycles_on(&plain, ".rept 6; ldr.w r2, [r0]; .endr"));
    sim_chip_t slow = plain;
    slow.timing.flash_wait_states = 2;
    assert_int_equal(cycles_on(&slow, from_flash), cycles_on(&plain, from_flash) + 6 * 2);
}

/* The NOPs let the pipeline fill, so that only the last instruction's time varies. */
static uint64_t arithmetic_cycles(GHashTable *sims, const char *op, uint32_t rn, uint32_t rm)
{
    sim_t *sim = g_hash_table_lookup(sims, op);
    if (sim == NULL) {
        g_autofree char *code = g_strdup_printf("nop; nop; %s %s r2, r0, r1", op,
                                                g_str_has_suffix(op, "div") ? "" : "r3,");
        sim = sim_rig_new(code, NULL);
        g_hash_table_insert(sims, g_strdup(op), sim);
    }
    sim_set_register(sim, SIM_PC, SIM_RIG_FLASH);
    sim_set_register(sim, 0, rn);
    sim_set_register(sim, 1, rm);
    sim_run(sim, &(sim_limits_t){.cycle_limit = UINT64_MAX, .stop_address = SIM_RIG_FLASH + 4});
    uint64_t before = sim_counters(sim).cycles;
    sim_rig_run(sim);
    return sim_counters(sim).cycles - before;
}

static GHashTable *sims_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)sim_free);
}

TEST(multiplies_and_divides_end_early)
{
    g_autoptr(GHashTable) sims = sims_new();
    assert_int_equal(arithmetic_cycles(sims, "udiv", 0, 7), 2);
    assert_int_equal(arithmetic_cycles(sims, "udiv", 1, 7), 3);
    assert_int_equal(arithmetic_cycles(sims, "udiv", 7, 7), 5);
    assert_int_equal(arithmetic_cycles(sims, "udiv", 0xFFFFFFFF, 1), 12);
    assert_int_equal(arithmetic_cycles(sims, "sdiv", 0xFFFFFFFF, 1), 5);
    assert_int_equal(arithmetic_cycles(sims, "umull", 9, 9), 3);
    assert_int_equal(arithmetic_cycles(sims, "umull", 0x10001, 0x10001), 5);
    assert_int_equal(arithmetic_cycles(sims, "umlal", 0x10001, 0x10001), 7);
    assert_int_equal(arithmetic_cycles(sims, "smull", 9, 0xFFFFFFFF), 5);
}

TEST(every_measured_multiply_and_divide_is_exact)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(MULDIV_DATA, &text, NULL, NULL)) {
        skip();
    }
    g_autoptr(GHashTable) sims = sims_new();
    char *rest = text;
    int pairs = 0;
    strsep(&rest, "\n");
    for (; rest != NULL && *rest != '\0'; pairs++) {
        g_auto(GStrv) cells = g_strsplit(strsep(&rest, "\n"), "\t", 4);
        uint32_t rn = (uint32_t)g_ascii_strtoull(cells[1], NULL, 16);
        uint32_t rm = (uint32_t)g_ascii_strtoull(cells[2], NULL, 16);
        assert_int_equal(arithmetic_cycles(sims, cells[0], rn, rm),
                         g_ascii_strtoull(cells[3], NULL, 10));
    }
    assert_int_equal(pairs, 36289);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rule_gives_its_cycles),
        cmocka_unit_test(chip_rules_come_from_the_board),
        cmocka_unit_test(multiplies_and_divides_end_early),
        cmocka_unit_test(every_measured_multiply_and_divide_is_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
