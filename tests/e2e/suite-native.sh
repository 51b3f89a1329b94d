# Every bundled program passes its check on the host, with no undefined behaviour or bad access.
source "$(dirname "$0")/../support/e2e.sh"
sanitized || exit 0

declare -a compile=(cc -std=c11 -funsigned-char -ffp-contract=off -I"$ROOT/firmware/include"
    -fsanitize=address,undefined,float-cast-overflow,float-divide-by-zero
    -fno-sanitize-recover=all)
"${compile[@]}" -I"$ROOT" -c "$ROOT/tests/native/main.c"
for folder in "$ROOT"/beebs/*/; do
    expect_exit 0 "${compile[@]}" "$folder"*.c main.o -lm -o program
    expect_exit 0 ./program
done
