# Each way in which a program fails gets its status and cause, and every build is checked.
source "$(dirname "$0")/../support/e2e.sh"

# measure STATUS PROGRAM OPTION...
measure() {
    tool "$1" measure --board stm32vldiscovery --json --cycle-limit 2000000 "${@:3}" \
        "$PROGRAMS/$2.c"
}
expect() { expect_json ".status == \"$1\" and (.message | test(\"$2\"))"; }

measure 0 sum
expect_json '[.program, .board, .backend, .flags, .status, .check, .result, .message] ==
    ["sum", "stm32vldiscovery", "sim", ["-O3"], "ok", "verified", 59700, ""]'
expect_json '.cycles > .instructions and .instructions > 600 and .stack_bytes < 64'
expect_json '.own_bytes > 0 and .flash_bytes > .own_bytes and .ram_bytes > 800'

# The harness's own time is taken off: what is left is the loop and one instruction before it.
for backend in sim qemu; do
    measure 0 spin --on $backend
    expect_json ".backend == \"$backend\" and .instructions == 2001 and .check == \"compared\""
    measure 1 faults --on $backend
    expect fault '0x70000000.*read_sensor'
    measure 1 overflows --on $backend
    expect stack-overflow "outgrew the [0-9]+ bytes.*$([[ $backend == qemu ]] || echo descend)"
    measure 1 aborts --on $backend
    expect fault 'abort|exit'
    measure 1 depends-on-level --on $backend
    expect wrong 'returned 2 where -O0 returns 1.*undefined behaviour'
done
measure 1 hangs
expect timeout '.'
expect_json '.cycles == null and .result == null'
measure 1 too-big
expect too-big '^2[0-9]{3} bytes over .*RAM'

measure 1 fails-check
expect wrong 'own check'
measure 0 fails-check --ignore-own-check
expect_json '.check == "compared" and .result == 125'

# Data is compared by name, and pointers by what they point to.
measure 0 leaves-data --flags="-O2 -DPADDING=7 -fno-toplevel-reorder"
measure 1 leaves-data --flags="-O2 -DNUMBER_ERROR=1"
expect wrong 'squares.8'
measure 1 leaves-data --flags="-O2 -DPOINTER_ERROR=1"
expect wrong 'middle.0'

measure 0 visible-input --flags="-O3 --param max-completely-peel-times=32"
expect suspect 'under a fifth'

printf 'int benchmark(void) { return nothing; }\n' >broken.c
printf 'int absent(void);\nint benchmark(void) { return absent(); }\n' >unlinked.c
tool 1 measure --board stm32vldiscovery --json broken.c unlinked.c "$PROGRAMS/sum.c"
expect_equal "$(jq -sc 'map(.status)' out)" '["compile-error","compile-error","ok"]'
expect_json '.message | test("^broken.c:1:.*nothing|^undefined reference|^$")'

# QEMU's count stays exact when its timer wraps, once or many times.
for board in stm32vldiscovery mps2-an385; do
    for rounds in 3000000 20000000; do
        tool 0 measure --board $board --on qemu --json --flags="-O3 -DROUNDS=$rounds" \
            "$PROGRAMS/spin.c"
        expect_json ".instructions == 2 * $rounds + 1 and .cycles == null"
    done
done

# A change to a header is a change to the program.
mkdir edited
sed 's/^#include "support.h"/&\n#include "rounds.h"/' "$PROGRAMS/spin.c" >edited/spin.c
for rounds in 100 200; do
    echo "#define ROUNDS $rounds" >edited/rounds.h
    tool 0 measure --board stm32vldiscovery --json edited
    expect_json ".instructions == 2 * $rounds + 1"
done

# Trouble with the machine is not stored as the configuration's failure.
cat >full-disk <<'SCRIPT'
#!/bin/sh
case "$*" in *-fno-gcse*sum.c*) echo "cc1: error: No space left on device" >&2; exit 1 ;; esac
exec arm-none-eabi-gcc "$@"
SCRIPT
chmod +x full-disk
measure 1 sum --toolchain ./full-disk --flags="-O3 -fno-gcse"
expect_err "No space left"
measure 0 sum --flags="-O3 -fno-gcse"
