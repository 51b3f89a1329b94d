# `run` takes any image; `measure --profile` says where its cycles go.
source "$(dirname "$0")/../support/e2e.sh"

# assemble NAME CODE: an image with a vector table, at the start of flash.
assemble() {
    printf '%s\n' '.syntax unified; .thumb; .word 0x20002000, start' \
        '.global start; .thumb_func; start:' "$2" '.size start, . - start' >"$1.s"
    arm-none-eabi-gcc -mcpu=cortex-m3 -nostdlib -Wl,-Ttext=0x08000000,-e,start "$1.s" -o "$1.elf"
    arm-none-eabi-objcopy -O binary "$1.elf" "$1.bin"
}

assemble count 'movs r0, #10; movs r1, #0
    loop: adds r1, r0; subs r0, #1; bne loop
    done: mov r2, #0x20000000; str r1, [r2]; bkpt'
for image in count.elf count.bin; do
    tool 0 run --json --dump 0x20000000:4 $image
    expect_json '.ending == "breakpoint" and .instructions == 34 and .registers.r1 == 55'
    expect_json '.dumps[0].hex == "37000000" and .backend == "sim" and .timing_validated'
done

# Nine rounds of four cycles, and one of three.
tool 0 run --json --count-from loop --stop done --trace trace.tsv count.elf
expect_json '.ending == "stop" and .cycles == 39 and .instructions == 30'
expect_equal "$(awk 'NR > 1 { sum += $2 } END { print NR - 1, sum }' trace.tsv)" "30 39"
tool 0 run --json --entry done count.elf
expect_json '.instructions == 2'
tool 1 run --json --cycle-limit 20 count.elf
expect_json '.ending == "cycle-limit" and .cycles >= 20 and .cycles < 24'
tool 2 run --stop dine count.elf
expect_err "done"
tool 2 run --trace count.elf count.elf
head -c 60 count.elf >cut.elf
tool 2 run cut.elf

assemble port 'mov r0, #0x40000000; ldr r1, [r0]; bkpt'
tool 1 run port.elf
expect_out "0x40000000"
tool 0 run --json --set 0x40000000=7 port.elf
expect_json '.registers.r1 == 7'

# Semihosting prints and exits, and does nothing else: here SYS_WRITE0, then SYS_SYSTEM.
assemble host 'movs r0, #4; adr r1, text; bkpt 0xAB; movs r0, #0x12; adr r1, block; bkpt 0xAB; bkpt
    .balign 4; block: .word text, 13; text: .asciz "touch reached"; .balign 2'
"$BEEBS_TUNE" run --json host.elf >out || true
expect_json '.console == "touch reached"'
[[ ! -e reached ]] || die "an image ran a command"

tool 0 measure --board stm32vldiscovery --json --profile "$PROGRAMS/divides.c"
expect_json '.library_share > 0.5 and .profile[0].library'
expect_json '(.profile | map(.cycles) | add) - .cycles | . >= 0 and . < 6'
tool 0 measure --board stm32vldiscovery --profile "$PROGRAMS/sum.c"
expect_out "0.0% of its simulated cycles are in prebuilt libraries"
tool 0 --board stm32vldiscovery --budget 1 "$PROGRAMS/divides.c"
expect_err "of its time is in prebuilt libraries"

# Wait states are not validated, and their results are kept apart.
mkdir slow
sed 's/flash_wait_states = 0/flash_wait_states = 2/' "$ROOT/boards/stm32vldiscovery.board" \
    >slow/stm32vldiscovery.board
tool 0 measure --board stm32vldiscovery --json "$PROGRAMS/sum.c"
fast=$(jq .cycles out)
tool 0 measure --board slow/stm32vldiscovery.board --json "$PROGRAMS/sum.c"
expect_json ".timing_validated == false and .cycles > $fast"
expect_err "not validated"
