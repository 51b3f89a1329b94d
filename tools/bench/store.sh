# Import, merge and export at 50,000 and 500,000 made-up rows of real length. Time should grow
# tenfold, and memory not at all.
set -euo pipefail
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT
cd "$WORK"

# rows PROGRAMS: 1,000 configurations of each.
rows() {
    awk -v programs="$1" 'BEGIN {
        print "program,board,backend,flags,status,cycles,instructions"
        for (c = 0; c < 1000; c++) {
            flags[c] = "-O2"
            for (f = 0; f < 170; f++) flags[c] = flags[c] (rand() < 0.5 ? " -f" : " -fno-") "made-up-switch" f
        }
        for (p = 0; p < programs; p++) for (c = 0; c < 1000; c++)
            printf "p%d,b,sim,%s,ok,%d,%d\n", p, flags[c], 1e5 * rand() + 1, 1e5 * rand() + 1
    }'
}
timed() { /usr/bin/time -a -o times -f "$1 $2 %U %S %M" "$BEEBS_TUNE" "$1" "${@:3}"; }

for programs in 50 500; do
    rows $programs | timed import $programs --db $programs.db - >/dev/null
    timed merge $programs --db merged-$programs.db $programs.db >/dev/null
    (($(timed export $programs --db merged-$programs.db | wc -l) == programs * 1000 + 1))
done
awk '$2 == 50 { cpu[$1] = $3 + $4; memory[$1] = $5; next }
    { printf "%s: ten times the rows take %.1f times the CPU time (%.1f s) and %.2f times the memory (%.0f MB)\n",
          $1, ($3 + $4) / cpu[$1], $3 + $4, $5 / memory[$1], $5 / 1024 }' times
