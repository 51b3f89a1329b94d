# No bundled program lets the compiler do its work, however far it unrolls, peels and inlines.
source "$(dirname "$0")/../support/e2e.sh"
! sanitized || exit 0

extreme="-O3 -flto -funroll-all-loops -fipa-pta --param=max-completely-peel-times=1000
    --param=max-completely-peeled-insns=5000 --param=max-peel-branches=1000
    --param=max-inline-insns-auto=2000 --param=max-inline-insns-single=2000
    --param=inline-unit-growth=1000 --param=large-function-growth=1000
    --param=large-stack-frame=4096"
# These passes come after any folding, and are slow on so much code.
extreme+=" -fno-schedule-insns -fno-schedule-insns2 -fno-gcse -fno-rename-registers -fno-web"

# These flags do fold a program whose input can be seen.
tool 0 measure --board stm32vldiscovery --json --flags="$extreme" "$PROGRAMS/visible-input.c"
expect_json '.status == "suspect"'

# On the larger board, so that code of any size runs.
tool 0 measure --board mps2-an385 --json --flags=-O3
mv out baseline
tool 0 measure --board mps2-an385 --json --flags="$extreme"
expect_json '.status == "ok" and .check == "verified" and .instructions > 5000'
folded=$(jq -rs 'group_by(.program)[] | select(.[1].instructions < 0.4 * .[0].instructions) |
    .[0].program' baseline out)
expect_equal "$folded" ""
