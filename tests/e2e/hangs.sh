# A program that never ends, on the backends where only the clock can stop it.
source "$(dirname "$0")/../support/e2e.sh"
! sanitized || exit 0

declare -a measure=(measure --board stm32vldiscovery --json "$PROGRAMS/hangs.c")
tool 1 "${measure[@]}" --on qemu --cycle-limit 2000000
expect_json '.status == "timeout" and .message != ""'

# Where the chip's counter is dead, that is the cause to name.
virtual 1 --dead-counter -- "${measure[@]}" --on hardware
expect_err "cycle counter does not run"
