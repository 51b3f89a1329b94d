# Every bundled program is right at each level, and the simulator and QEMU agree on it exactly.
source "$(dirname "$0")/../support/e2e.sh"

declare -a programs=() levels=(-O0 -O2 -O3 -Os)
if sanitized; then
    programs=(biquad-float bytecode-vm scheduler text-format)
    levels=(-O3)
fi
for level in "${levels[@]}"; do
    for backend in sim qemu; do
        tool 0 measure --board stm32vldiscovery --on $backend --json --flags=$level "${programs[@]}"
        expect_json '.status == "ok" and .check == "verified" and .message == ""'
        jq -c '[.program, .result, .instructions]' out >$backend
    done
    diff sim qemu || die "the simulator and QEMU differ at $level"
done
sanitized || (($(wc -l <sim) >= 48)) || die "fewer than 48 programs"
