# The HTML report, as a browser sees it.
source "$(dirname "$0")/../support/e2e.sh"

on() { tool "$2" "$1" --board stm32vldiscovery "${@:3}"; }
name='<img src=x onerror=alert(1)>&"'
cp "$PROGRAMS/sum.c" "$name.c"
echo '#error "</td><script>document.title = 1</script>"' >broken.c
on tune 0 --json --budget 2 "$name.c"
best=$(jq .best.cycles out)
flag=$(jq -r '.best.flags[1]' out)
on pareto 0 --budget 2 --long-flags "$name.c"
on compare 0 --method auto,ce --budget 2 --seeds 1 "$name.c"
on measure 1 broken.c

# Findings survive a merge.
tool 0 merge --db merged.db beebs-tune.db
tool 0 report --db merged.db --output report.html
tool 2 report --db merged.db --output ./merged.db
expect_err "would overwrite"
tool 2 report --db none.db
! grep -qE '<script|<img|<link|url\(|https?:|\bnan\b' report.html || die "markup or a link in the page"

chromium --headless --no-sandbox --disable-gpu --disable-background-networking --no-first-run \
    --disable-component-update --user-data-dir="$WORK/browser" --dump-dom "file://$WORK/report.html" >out 2>err
expect_equal "$(grep -oP '(?<=<h2>)[^<]*' out | paste -sd ,)" \
    "Gains,Searches,Pareto fronts,Methods compared,Everything measured,Failures,Learnt rules"
expect_equal "$(grep -c '<svg class="chart"' out)" 4
expect_out '&lt;img src=x onerror=alert(1)&gt;&amp;"</a>'
expect_out '&lt;/td&gt;&lt;script&gt;'
expect_out "<title>beebs-tune report</title>"
expect_out "<span>$flag</span></code></td><td class=\"n\">"
expect_out "Profile before and after"
expect_out "Board stm32vldiscovery, backend sim, GCC $(arm-none-eabi-gcc -dumpversion)"
grep -qF ">$best<" <(tr -d , <out) || die "the best cycles are not shown"
