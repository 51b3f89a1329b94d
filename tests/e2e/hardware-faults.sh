# A rig's faults lose no result and store no wrong one, and a killed run's flash comes back.
source "$(dirname "$0")/../support/e2e.sh"

# Each line gives another image, and another count of cycles.
for ((rounds = 1001; rounds < 1025; rounds++)); do echo "-O2 -DROUNDS=$rounds"; done >plan
declare -a sweep=(sweep --board stm32vldiscovery --plan plan "$PROGRAMS/spin.c")
rows() { "$BEEBS_TUNE" export --db "$1" | cut -d , -f 1,4-8; }
tool 0 "${sweep[@]}" --on sim --db sim.db
expect_exit 0 "$VIRTUAL_BOARD" --boards 2 --keep chips true
cp chips/0.bin first.bin
is_restored() { cmp -s chips/0.bin first.bin && cmp -s chips/1.bin first.bin; }

survives() {
    rm -f board.db
    virtual 0 --boards 2 --keep chips "$@"
    expect_equal "$(rows board.db)" "$(rows sim.db)"
    is_restored || die "the flash was not restored"
}
shown() {
    for fault; do
        (($(count_in chips/0.log "$fault") + $(count_in chips/1.log "$fault") > 0)) ||
            die "no $fault was injected"
    done
}
sweep+=(--on hardware --db board.db)
survives --inject={hang:7,crash:5,unplug:6,garble:8,stale:9} -- "${sweep[@]}"
shown hang crash unplug garble stale
survives --inject={noise:2,garble:7,stale:8} -- "${sweep[@]}" --uart '{uart0}' --uart '{uart1}'
shown noise garble stale

# A rig that never works stores nothing.
for fault in --inject=hang:1 --inject=garble:1 --dead-counter; do
    rm -f board.db
    virtual 1 --keep chips $fault -- "${sweep[@]}"
    expect_err "gave up after"
    expect_equal "$(rows board.db | wc -l)" 1
    is_restored || die "the flash was not restored"
done
expect_err "cycle counter does not run"

# A board that goes for good keeps its backup, and the next run puts it back.
virtual 1 --keep chips --inject vanish:3 -- "${sweep[@]}" --reconnect-time 0.2s
expect_err "NOT restored"
! is_restored || die "the flash was never changed"
virtual 0 --keep chips -- "${sweep[@]}"
expect_err "restored the flash that an earlier run had saved"
expect_equal "$(rows board.db)" "$(rows sim.db)"
is_restored || die "the flash was not restored"

# interrupted SIGNAL: stops a run that holds the board, which a second run cannot then have.
cat >interrupted <<'SCRIPT'
#!/bin/bash
set -m
"$BEEBS_TUNE" measure --board stm32vldiscovery --on hardware --cycle-limit 4000000000 "$2" &
until grep -qs '^last_count = [1-9]' .state/beebs-tune/chips/*/ledger &&
    ls .state/beebs-tune/chips/*/backup.bin &>/dev/null; do
    kill -0 $! || exit 99
    sleep 0.05
done
"$BEEBS_TUNE" measure --board stm32vldiscovery --on hardware "$2"
sleep 0.3
kill "-$1" $!
wait $!
SCRIPT
rm -r .state
expect_exit 130 "$VIRTUAL_BOARD" --keep chips bash interrupted INT "$PROGRAMS/hangs.c"
expect_err "another beebs-tune is using it"
is_restored || die "Ctrl-C did not restore the flash"

# Firmware that the user programs after a crash is not overwritten by the old backup.
expect_exit 137 "$VIRTUAL_BOARD" --keep chips bash interrupted KILL "$PROGRAMS/hangs.c"
{ head -c 12 first.bin && head -c 131060 /dev/zero; } >newer.bin
cp newer.bin chips/0.bin
virtual 0 --keep chips -- "${sweep[@]}"
expect_err "is not restored; it is kept as"
cmp chips/0.bin newer.bin || die "newer firmware was overwritten"
cmp .state/beebs-tune/chips/*/backup-*.bin first.bin || die "the old backup was lost"
