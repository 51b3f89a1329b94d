/* The three-stage pipeline and its prefetch queue.
 *
 * A step runs the fetch unit, cycle by cycle, until the instruction is decoded; places its
 * execution; and notes what that will do to the fetches and the instruction that follow. */
#include "sim/timing.h"

typedef enum {
    KIND_SIMPLE,
    KIND_NOP,
    KIND_LONG, /* several cycles, with no memory access */
    KIND_LOAD,
    KIND_STORE,
    KIND_BURST,
    KIND_TABLE,
    KIND_BRANCH,
} kind_t;

enum {
    FLAG_FOLDED = 1 << 0,       /* the IT that comes next has gone with the last instruction */
    FLAG_OPEN_STORE = 1 << 1,   /* the last store's data cycle is still to come */
    FLAG_WROTE_BACK = 1 << 2,   /* and it wrote its base back */
    FLAG_LONG_PRODUCT = 1 << 3, /* the last instruction was UMULL or SMULL */
    FLAG_WROTE_LR = 1 << 4,
    FLAG_REDIRECTED = 1 << 5, /* the next fetch is of a branch's target */
};

typedef struct {
    const sim_timing_t *rules;
    const instruction_t *in;
    pipeline_t before;
    pipeline_t *after;
    kind_t kind;
    bool taken;
    bool skipped;
    bus_t bus;
    uint32_t extra;
    uint32_t elapsed;
} step_t;

static kind_t kind_of(const instruction_t *in)
{
    op_t op = in->op;
    if (op >= OP_MLA && op <= OP_SDIV) {
        return KIND_LONG;
    }
    if (op >= OP_LDR && op <= OP_LDR_PC) {
        return KIND_LOAD;
    }
    if (op >= OP_STR && op <= OP_STREX) {
        return KIND_STORE;
    }
    if (op >= OP_LDRD && op <= OP_STM) {
        return KIND_BURST;
    }
    if (op == OP_TBB || op == OP_TBH) {
        return KIND_TABLE;
    }
    if (op >= OP_B && op <= OP_ADD_PC) {
        return KIND_BRANCH;
    }
    return op == OP_NOP ? KIND_NOP : KIND_SIMPLE;
}

static bool accesses_memory(kind_t kind)
{
    return kind >= KIND_LOAD && kind <= KIND_TABLE;
}

static uint32_t span(uint32_t first, uint32_t count)
{
    return ((1U << count) - 1) << first;
}

static uint32_t address_registers(const step_t *step)
{
    return accesses_memory(step->kind) ? 1U << step->in->rn | 1U << step->in->rm : 0;
}

static uint32_t occupancy(uint32_t queued, uint32_t arriving)
{
    return (queued == 1 ? 2 : queued) + (arriving ? 2 : 0);
}

static uint8_t count_down(uint8_t time)
{
    return time ? time - 1 : 0;
}

/* One cycle of the fetch unit, in which `leaving` halfwords go on to be executed. */
static void fetch_cycle(step_t *step, uint32_t leaving)
{
    pipeline_t *p = step->after;
    uint32_t counted = bit(p->held_cycles, 0) ? p->queued : p->queued - leaving;
    bool has_room = occupancy(counted, p->arriving) + (p->branch_until ? 2 : 0) <= 4;
    bool fetches = has_room && !p->fetch_at && !bit(p->taken_slots, 0);
    p->queued = (uint8_t)(p->queued - leaving + p->arriving);
    p->arriving = fetches ? 2 : 0;
    if (fetches && p->flags & FLAG_REDIRECTED) {
        p->arriving -= bit(step->in->address, 1);
        p->flags &= (uint8_t)~FLAG_REDIRECTED;
    }
    p->held_cycles >>= 1;
    p->taken_slots >>= 1;
    p->decode_at = count_down(p->decode_at);
    p->execute_at = count_down(p->execute_at);
    p->fetch_at = count_down(p->fetch_at);
    p->branch_until = count_down(p->branch_until);
    step->elapsed++;
}

static bool resolves_in_decode(const step_t *step)
{
    op_t op = step->in->op;
    if (op == OP_BX || op == OP_MOV_PC) {
        return step->in->rm == SIM_LR && !(step->before.flags & FLAG_WROTE_LR);
    }
    return op == OP_B || op == OP_BL;
}

static bool folds_it(const step_t *step)
{
    const instruction_t *in = step->in;
    return in->it_follows && step->kind <= KIND_NOP && in->it_state == 0 && in->op != OP_MUL &&
           step->after->queued >= 2;
}

static void wait_for_decode(step_t *step)
{
    pipeline_t *p = step->after;
    bool stalls = address_registers(step) & p->late && !step->skipped;
    while (p->decode_at || p->queued < step->in->bytes / 2 || (stalls && p->execute_at)) {
        fetch_cycle(step, 0);
    }
}

static bool overlaps_last(const step_t *step)
{
    const pipeline_t *p = &step->before;
    const instruction_t *in = step->in;
    if (p->flags & FLAG_LONG_PRODUCT) {
        return in->op == OP_MLA && !step->skipped && bit(p->late, in->ra) &&
               !bit(p->late, in->rn) && !bit(p->late, in->rm);
    }
    if (p->last != KIND_LOAD) {
        return false;
    }
    if (step->skipped || step->kind == KIND_NOP) {
        return true;
    }
    return (step->kind == KIND_LOAD || step->kind == KIND_STORE) && step->bus == p->bus &&
           in->writeback == REGISTER_DISCARD && !(address_registers(step) & p->loaded);
}

static bool waits_for_store(const step_t *step)
{
    const pipeline_t *p = &step->before;
    return p->flags & FLAG_OPEN_STORE && accesses_memory(step->kind) && !step->skipped &&
           (step->kind == KIND_LOAD || step->bus != p->bus || p->flags & FLAG_WROTE_BACK);
}

static uint32_t transfers(const step_t *step)
{
    if (step->skipped || !accesses_memory(step->kind)) {
        return 0;
    }
    if (step->kind != KIND_BURST) {
        return 1 + step->extra;
    }
    return step->in->list ? (uint32_t)__builtin_popcount(step->in->list) : 2;
}

static bool is_open_store(const step_t *step)
{
    return step->kind == KIND_STORE && !step->skipped && step->in->rm == REGISTER_ZERO;
}

static uint32_t execute_cycles(const step_t *step)
{
    if (step->skipped) {
        return 1;
    }
    if (accesses_memory(step->kind)) {
        return transfers(step) + !is_open_store(step);
    }
    return step->in->op == OP_MLA || step->in->op == OP_MLS ? 2 : 1 + step->extra;
}

static uint32_t late_registers(const step_t *step)
{
    const instruction_t *in = step->in;
    if (step->skipped || step->kind == KIND_BRANCH) {
        return 0;
    }
    if (!accesses_memory(step->kind)) {
        return 1U << in->rd;
    }
    if (in->op == OP_LDM && (in->writeback != REGISTER_DISCARD || in->bytes == 2)) {
        return 0x80000000U >> __builtin_clz(in->list);
    }
    if (in->writeback == REGISTER_DISCARD) {
        return 0;
    }
    return 1U << (in->op == OP_LDRD ? in->ra : in->rd);
}

static void remember_instruction(const step_t *step)
{
    pipeline_t *p = step->after;
    const instruction_t *in = step->in;
    uint32_t written = step->skipped ? 0 : decode_written_registers(in);
    p->last = (uint8_t)(step->skipped || step->taken ? KIND_SIMPLE : step->kind);
    p->bus = (uint8_t)step->bus;
    p->late = (uint16_t)late_registers(step);
    p->loaded = (uint16_t)(p->last == KIND_LOAD ? written : 0);
    if (is_open_store(step)) {
        p->flags |= FLAG_OPEN_STORE | (in->writeback != REGISTER_DISCARD ? FLAG_WROTE_BACK : 0);
    }
    if ((in->op == OP_UMULL || in->op == OP_SMULL) && !step->skipped) {
        p->flags |= FLAG_LONG_PRODUCT;
    }
    if (bit(written, SIM_LR) && !step->taken) {
        p->flags |= FLAG_WROTE_LR;
    }
}

static uint32_t wait_states(const step_t *step)
{
    uint32_t accesses = step->bus == BUS_CODE ? transfers(step) : 0;
    accesses += step->taken && timing_bus(step->in->address) == BUS_CODE;
    return accesses * step->rules->flash_wait_states;
}

static void redirect(step_t *step, uint32_t start)
{
    pipeline_t *p = step->after;
    uint32_t request = step->kind == KIND_BRANCH ? start : p->execute_at;
    request += step->in->op == OP_ADD_PC || step->kind == KIND_TABLE;
    if (resolves_in_decode(step)) {
        request = 0;
        p->branch_until = (uint8_t)(start + 1);
    }
    p->queued = 0;
    p->arriving = 0;
    p->flags |= FLAG_REDIRECTED;
    p->fetch_at = (uint8_t)request;
    p->execute_at = (uint8_t)MAX(request + 3, start + 2);
    p->decode_at = p->execute_at - 1;
}

static void execute(step_t *step)
{
    pipeline_t *p = step->after;
    int free_at = p->execute_at - overlaps_last(step) + waits_for_store(step);
    uint32_t start = (uint32_t)MAX(1, free_at);
    uint32_t cycles = execute_cycles(step);
    p->execute_at = (uint8_t)(start + cycles);
    p->decode_at = (uint8_t)MAX(start, start + cycles - 2);
    if (cycles > 1 || transfers(step)) {
        p->held_cycles |= span(start, cycles);
    }
    if (step->bus == timing_bus(step->in->address) && step->rules->flash_data_blocks_fetch) {
        p->taken_slots |= span(start, transfers(step));
    }
    if (step->taken) {
        redirect(step, start);
        return;
    }
    bool folds = folds_it(step);
    p->flags |= folds ? FLAG_FOLDED : 0;
    p->taken_slots |= resolves_in_decode(step);
    fetch_cycle(step, step->in->bytes / 2U + folds);
}

pipeline_t timing_empty_pipeline(void)
{
    return (pipeline_t){.flags = FLAG_REDIRECTED, .decode_at = 2, .execute_at = 3};
}

uint32_t timing_step(const sim_timing_t *rules, pipeline_t *pipeline, const instruction_t *in,
                     outcome_t outcome)
{
    if (pipeline->flags & FLAG_FOLDED) {
        pipeline->flags &= (uint8_t)~FLAG_FOLDED;
        return 0;
    }
    step_t step = {
        .rules = rules,
        .in = in,
        .before = *pipeline,
        .after = pipeline,
        .kind = kind_of(in),
        .taken = outcome & OUTCOME_TAKEN,
        .skipped = outcome & OUTCOME_SKIPPED,
        .bus = bits(outcome, OUTCOME_BUS_SHIFT + 1, OUTCOME_BUS_SHIFT),
        .extra = outcome >> OUTCOME_EXTRA_SHIFT,
    };
    wait_for_decode(&step);
    pipeline->flags = 0;
    execute(&step);
    remember_instruction(&step);
    return step.elapsed + pipeline->execute_at - step.before.execute_at + wait_states(&step);
}
