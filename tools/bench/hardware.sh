# 500 flash-and-run rounds on two virtual boards through OpenOCD, without and with faults. The rows
# must be the simulator's. The times say nothing of a physical probe.
set -euo pipefail
ROOT=$(cd "$(dirname "$0")/../.." && pwd)
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT
cd "$WORK"
export XDG_STATE_HOME=$WORK/state

declare -i rounds=${ROUNDS:-500}
seq 1001 $((1000 + rounds)) | sed 's/^/-O2 -DROUNDS=/' >plan
declare -a sweep=("$BEEBS_TUNE" sweep --board stm32vldiscovery --plan plan "$ROOT/tests/programs/spin.c")
rows() { "$BEEBS_TUNE" export --db "$1" | cut -d , -f 1,4-8; }
"${sweep[@]}" --on sim --db sim.db &>/dev/null

trial() {
    local name=$1 start=$EPOCHREALTIME
    "$ROOT/tools/with-virtual-board" --boards 2 --keep "$name" "${@:2}" "${sweep[@]}" \
        --on hardware --db "$name.db" &>log || { cat log; exit 1; }
    cmp <(rows "$name.db") <(rows sim.db)
    awk -v name="$name" -v rounds=$rounds -v start="$start" -v end="$EPOCHREALTIME" '
        FNR > 3 { faults += $2 } $1 == "most-erases" && $2 > most { most = $2 }
        END { printf "%s: %d rounds, all as on the simulator; %d faults; %.0f ms a round a board; ",
                  name, rounds, faults, 2000 * (end - start) / rounds
              printf "at most %d erases a page\n", most }' "$name"/*.log
}
trial quiet
trial faulty --inject={hang:23,crash:29,unplug:31,garble:17,stale:19}
