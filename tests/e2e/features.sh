# Features of small functions, counted by inspection.
source "$(dirname "$0")/../support/e2e.sh"

# Four blocks: the entry, the body (a load, a sum, a step), the test with two phis, and the return.
cat >loop.c <<'C'
#include "support.h"
short table[50];

/* Adds. */
static int total(int count)
{
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += table[i];
    return sum;
}
volatile int count = 50;
int benchmark(void) { return total(count); }
void initialise_benchmark(void) { }
int verify_benchmark(int result) { return result == 0; }
C
tool 0 features --json loop.c
expect_json '.function == "total"'
expect_json '.milepost | with_entries(select(.value != 0)) == {ft1: 4, ft2: 3, ft3: 1, ft5: 3, ft6: 1,
    ft8: 3, ft11: 1, ft13: 4, ft16: 4, ft20: 1, ft21: 4, ft22: 2, ft24: 6, ft25: 1.5, ft26: 0.5,
    ft27: 2, ft28: 3, ft29: 1, ft32: 1, ft34: 1, ft41: 1, ft47: 1, ft48: 1, ft50: 12, ft51: 1,
    ft52: 5, ft53: 1, ft56: 1}'
expect_json '.facts | (.assign_subcode | map(.[1])) == ["array_ref", "nop_expr", "plus_expr", "plus_expr"]
    and (.bb_loop_depth | map(.[1])) == ["0", "1", "1", "0"] and (.phi_len | map(.[1])) == ["2", "2"]
    and (.edge_flag | map(.[1]) | sort) == ["back", "fallthru", "fallthru", "false", "true"]
    and (.expr_int_size | map(.[1]) | unique) == ["16", "32"] and (.cond_code | map(.[1])) == ["lt_expr"]'
expect_json '.source | .lines == 15 and .blank_lines == 1 and .functions == 4 and .statements == 6 and
    .nesting_max == 1 and .internal == 1 and .void == 3 and .volatile == 1 and .comments == 1 and
    .comment_characters == 7 and .includes == 1 and .cyclomatic_max == 2 and .cyclomatic_min == 1 and
    .distinct_identifiers == 9 and .identifier_length_max == 20'
expect_json '.dynamic | .narrow_accesses == 50 and .backward_branches == 49 and .taken_branches == 49 and
    .conditional_branches == 51 and .stores == 0 and .calls == 0 and .loads == 51 + .literal_loads
    and .literal_loads >= 1 and .library_cycles == 0'

# It does not link, so it is described whole.
cat >calls.c <<'C'
extern int *find(int *, int, int, int, int);
float scale;
int seed;
long long pick(int kind, int (*hook)(int), int *out)
{
    switch (kind) {
    case 1: *out = 0; break;
    case 2: scale = scale * 2.5f; break;
    case 7: out = find(&seed, 1, 2, 3, 4); break;
    }
    return hook(out[1]) + 5LL;
}
C
tool 0 features --json calls.c
expect_json '.function == null and .dynamic == null'
expect_json '.milepost | [.ft4, .ft7, .ft17, .ft19, .ft23, .ft33, .ft36, .ft37, .ft39, .ft40, .ft42, .ft43,
    .ft44, .ft45, .ft46, .ft49, .ft53, .ft54] == [1, 1, 1, 1, 1, 1, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2]'

cp loop.c twin.c
echo 'int f( {' >broken.c
tool 1 features --distances --json loop.c broken.c twin.c calls.c
expect_err "broken does not compile"
expect_json 'if .program == "calls" then .distance > 0.5 else .distance == 0 and .nearest != .program end'
