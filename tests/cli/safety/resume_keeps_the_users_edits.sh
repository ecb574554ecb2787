#!/bin/bash
# What the user added to or changed in a result outlives the next one. A path may start with ~.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
mkdir project home
echo 'int main(void) { return *(volatile int *)0; }' >project/main.c
printf '#!/bin/sh\ngrep -q volatile main.c\n' >home/interesting.sh
chmod +x home/interesting.sh
echo 'test = "~/interesting.sh"' >project/cured.toml
HOME=$WORK/home expect 0 "$CURED" -j1 --gpu=sm_90 --output=~/out project
[ ! -e '~' ] || fail "a folder is named ~"

expect 0 "$CURED" resume home/out
[ ! -e home/out/edited-1 ] || fail "a result that nobody changed was kept"

for round in 1 2; do
    echo "fix $round" >home/out/repro/my_fix.cu
    echo "note $round" >>home/out/report.md
    expect 0 "$CURED" resume home/out
    has log "kept in .*out/edited-$round"
done
for round in 1 2; do
    has home/out/edited-$round/repro/my_fix.cu "fix $round"
    has home/out/edited-$round/report.md "note $round"
done
lacks home/out/report.md "note [12]"
expect 0 "$CURED" verify home/out
