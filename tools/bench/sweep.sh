# A sweep's rate and where its CPU time goes, beside two plain loops over the same random
# configurations on the same cores: only compiling them, and building each and running it in QEMU.
set -euo pipefail
ROOT=$(cd "$(dirname "$0")/../.." && pwd)
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT
cd "$WORK"

declare -a programs=(a-star sha256 huffman modbus kalman life)
declare -i budget=${BUDGET:-200} cores
cores=$(nproc)
TIMEFORMAT='%R %U %S'

cpu=(-mcpu=cortex-m3 -mthumb)
arm-none-eabi-gcc "${cpu[@]}" -O2 -ffreestanding -r -nostdlib "$ROOT"/firmware/*.c \
    -o beebs-tune-harness.o
cp -r "$ROOT"/beebs "$ROOT"/firmware/include "$ROOT"/linker/cortex-m3.ld .
cat >memory.ld <<'SCRIPT'
MEMORY {
    FLASH : ORIGIN = 0x08000000, LENGTH = 128K
    RAM : ORIGIN = 0x20000000, LENGTH = 7872
    HARNESS_RAM : ORIGIN = 0x20001EC0, LENGTH = 320
}
SCRIPT

each() {
    sed "s|\$| $1|" commands | xargs -d '\n' -n 1 -P $cores sh -c
}
link='beebs-tune-harness.o -nostartfiles -Wl,--gc-sections -T memory.ld -T cortex-m3.ld -lm'
qemu='qemu-system-arm -M stm32vldiscovery -nodefaults -display none -semihosting'

# The three take turns, so that a machine whose speed drifts treats them alike.
for program in "${programs[@]}"; do
    { time "$BEEBS_TUNE" sweep --board stm32vldiscovery --budget $budget --db "$program.db" -v \
        "$program" >/dev/null 2>log; } 2>>sweep.time
    grep '^Work:' log >>work
    # The start of a command for each random configuration. Its flags' cell begins with a quote mark.
    "$BEEBS_TUNE" export --db "$program.db" | awk -F, -v cpu="${cpu[*]}" '$4 ~ /-fno-/ {
        print "arm-none-eabi-gcc", cpu, substr($4, 2), "-Iinclude beebs/" $1 "/*.c" }' >commands
    { time each '-c -time 2>>cc1.times'; } 2>>compile.time
    { time each "$link -o \$\$.elf \&\& $qemu -kernel \$\$.elf 2>/dev/null"; } 2>>qemu.time
done

awk -v count=$((budget * ${#programs[@]})) '
    FILENAME == "cc1.times" { cc1 += $2 == "cc1" ? $3 + $4 : 0; next }
    FILENAME == "work" {
        split($0, field, /[^0-9.]+/)
        for (i = 2; i < 8; i++) w[i] += field[i]
        w[8] = field[8] > w[8] ? field[8] : w[8]
        next
    }
    { wall[FILENAME] += $1; cpu[FILENAME] += $2 + $3 }
    END {
        all = cpu["sweep.time"]
        printf "Configurations a second: sweep %.1f, only compiling %.1f, gcc and QEMU %.1f\n",
            count / wall["sweep.time"], count / wall["compile.time"], count / wall["qemu.time"]
        printf "A sweep takes %.2f times as long as only compiling (%.2f times the CPU time)\n",
            wall["sweep.time"] / wall["compile.time"], all / cpu["compile.time"]
        printf "It made %d compiles for %d configurations, with references and reduced failures\n",
            w[2], count
        printf "Its CPU time: compiling %.1f%% (cc1 alone, run again: %.1f%%), ", 100 * w[3] / all,
            100 * cc1 / all * w[2] / count
        printf "assembling and linking %.1f%%, simulating %.1f%%, the rest %.1f%%\n",
            100 * w[5] / all, 100 * w[7] / all, 100 * (all - w[3] - w[5] - w[7]) / all
        printf "Its own process: %d MB at most\n", w[8]
    }' sweep.time compile.time qemu.time cc1.times work
