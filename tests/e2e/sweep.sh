# A sweep gives the same rows however it is stopped, shared or split.
source "$(dirname "$0")/../support/e2e.sh"

declare -a sweep=(sweep --board stm32vldiscovery --budget 8 --seed 5 "$PROGRAMS"/{sum,divides}.c)
is_whole() {
    expect_equal "$(sqlite3 "$1" 'PRAGMA integrity_check')" ok
    "$BEEBS_TUNE" export --db "$1" | cmp - whole.csv || die "$1 differs from an undisturbed sweep"
}

tool 0 "${sweep[@]}" --json --db whole.db
expect_err "16 measurements are not yet stored: about"
expect_json '.evaluations == 8 and .failures == [] and
    (.ratio - .best.cycles / .baseline.cycles | fabs) < 1e-12'
"$BEEBS_TUNE" export --db whole.db >whole.csv
expect_equal "$(wc -l <whole.csv)" 19
tool 0 "${sweep[@]}" --db whole.db -v
expect_err "Work: 0 compiles"

# Killed at random moments. Each try lives longer, so that the kills fall all through the sweep.
RANDOM=1
for ((tenths = 1; tenths < 9; tenths++)); do
    TMPDIR=$WORK "$BEEBS_TUNE" "${sweep[@]}" --db killed.db &>/dev/null &
    sleep "0.$tenths$((RANDOM % 10))"
    kill -9 $! 2>/dev/null || break
    wait $! 2>/dev/null || true
done
tool 0 "${sweep[@]}" --db killed.db
is_whole killed.db

# Out of room: a limit on file size fails writes as a full disk does, and needs no privilege.
for kilobytes in 8 300; do
    expect_exit 1 bash -c 'ulimit -f $0; exec "$@"' $kilobytes "$BEEBS_TUNE" "${sweep[@]}" --db full.db
    expect_err "full.db: "
done
tool 0 "${sweep[@]}" --db full.db
is_whole full.db

"$BEEBS_TUNE" "${sweep[@]}" --db shared.db &>/dev/null &
tool 0 "${sweep[@]}" --db shared.db
wait $! || die "the second sweep failed"
is_whole shared.db

for shard in 0 1 2; do
    tool 0 "${sweep[@]}" --shard $shard/3 --db $shard.db --json
    expect_json '.evaluations <= 3'
done
tool 0 merge --db merged.db {2,0,1}.db
expect_out "18 new results"
tool 0 merge --db merged.db {0,1}.db merged.db
expect_out "0 new results"
is_whole merged.db
tool 0 "${sweep[@]}" --db merged.db -v
expect_err "Work: 0 compiles"

for column in compiler timing_model; do
    cp 0.db other.db
    sqlite3 other.db "UPDATE series SET $column = 'another'"
    tool 1 merge --db merged.db 1.db other.db
    expect_err "'another'"
    is_whole merged.db
done
tool 0 merge --db merged.db --allow-mixed other.db
tool 0 merge --db merged.db other.db
tool 2 merge --db merged.db missing.db
tool 2 "${sweep[@]}" --shard 3/3
tool 2 "${sweep[@]}" --plan covering
expect_err "did you mean"

tool 0 "${sweep[@]}" --db late.db --time 0.001s
expect_err "measurements are left"

# A plan from a file, as Windows saves it. A crash and a wrong answer shrink to their causes.
cat >crashes <<'SCRIPT'
#!/bin/sh
case "$*" in *-fno-gcse*-ftracer*.c\ *)
    echo "x.c:1:1: internal compiler error: in f, at y.cc:$$" >&2; exit 4 ;;
esac
exec arm-none-eabi-gcc "$@"
SCRIPT
chmod +x crashes
printf '%s\r\n' $'\xEF\xBB\xBF# mine' '' '-O2 -fweb -fno-gcse -fno-dce -ftracer' \
    '-O1 -fno-gcse -ftracer' '-O2 -fweb -DNUMBER_ERROR=1 -fno-dce' ' -Os ' >plan
declare -a planned=(sweep --board stm32vldiscovery --toolchain ./crashes --plan plan
    "$PROGRAMS/leaves-data.c")
tool 0 "${planned[@]}" --json
expect_json '(.failures | map([.status, .count, .flags])) == [
    ["compile-error", 2, ["-O2", "-fno-gcse", "-ftracer"]], ["wrong", 1, ["-O2", "-DNUMBER_ERROR=1"]]]'
tool 0 "${planned[@]}"
expect_out "fewest flags that show it: -O2 -fno-gcse -ftracer"
echo '-O2 "-fweb' >>plan
tool 2 "${planned[@]}"
expect_err "plan:7:"
echo '-O2 -funrol-loops' >plan
tool 2 "${planned[@]}"
expect_err "-funroll-loops"

tool 0 sweep --board mps2-an385 --plan one-flag --budget 2 --json "$PROGRAMS/sum.c"
expect_json '.best.backend == "qemu" and .evaluations == 2'
