# The CPU time of a candidate in a project of 200 files with three hot ones, against that in a
# project of those three alone. Every cold file is called once, so all of them are linked.
set -euo pipefail
EXAMPLE=$(cd "$(dirname "$0")/../../examples/telemetry" && pwd)
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT
declare -ri CANDIDATES=40

# make_project COLD_FILES
make_project() {
    mkdir "$WORK/$1" && cd "$WORK/$1"
    cp "$EXAMPLE"/{dsp/smooth.c,src/crc.c,src/pack.c,include/telemetry.h} .
    local calls= declarations=
    for ((i = 0; i < $1; i++)); do
        echo "int cold$i(int x); static int state; int cold$i(int x) { state += x * $i;" \
            "return x < 0 ? state / (x - $i) + (state >> 3) * x : 0; }" >cold$i.c
        declarations+="int cold$i(int x);" calls+="cold$i(1);"
    done
    jq -n '[$ARGS.positional[] | {directory: ".", file: ., command: "cc -O2 -ffunction-sections -c \(.)"}]' \
        --args *.c >compile_commands.json
    { echo "$declarations" && echo '#define NODE_ADDRESS 7' && cat "$EXAMPLE/src/frame.c" &&
        sed "s/^    uint32_t noise = 1;/$calls &/" "$EXAMPLE/workload.c"; } >workload.c
    "$BEEBS_TUNE" init >/dev/null
}
seconds() {
    /usr/bin/time -o time -f '%U %S' "$BEEBS_TUNE" tune --json --long-flags --budget "$1" firmware.tune >/dev/null 2>&1
    awk '{ print $1 + $2 }' time
}

for cold in 0 197; do
    make_project $cold
    echo $((cold + 3)) "$(seconds 1)" "$(seconds 1)" "$(seconds $((CANDIDATES + 1)))"
done | awk -v candidates=$CANDIDATES '{
    each[NR] = ($4 - $3) / candidates
    printf "%d files: %.3f s of CPU a candidate; starting takes %.1f s the first time, then %.1f s\n", $1, each[NR], $2, $3
} END { printf "A candidate costs %.2f times as much with the cold files\n", each[2] / each[1] }'
