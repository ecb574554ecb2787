#!/bin/bash
# Six tests, of which three fail from two bugs: each is reduced once, blamed on its commit, known again after its
# lines have moved, and called fixed only when its tests pass.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.com
export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.com
git init -q repository
mkdir repository/project
commit() { git -C repository add -A && git -C repository commit -qm "$1" && git -C repository rev-parse HEAD; }
change() { sed -i "$1" repository/project/app.cu; }
night() { expect "$1" "$CURED" nightly -j2 --state=state -o out "${@:2}" repository/project; }
snapshot() { find "$@" -type f -printf '%p %T@ %s\n' | sort; }
# bug KERNEL MEMBER: of the bug in that kernel, from tonight's summary.
bug() {
    local index=0
    [ "$(field out/summary.json bugs.0.origin.kernel)" = "$1" ] || index=1
    field out/summary.json "bugs.$index.$2"
}

cat >repository/project/app.cu <<'END'
__global__ void fill() {}
__global__ void scan() {}
int main(int, char **words) {
    int size = words[2][0] - '0';
    if (words[1][0] == 'f') fill<<<1, 32 * size>>>();
    if (words[1][0] == 's') scan<<<size, 32>>>();
}
END
cat >repository/project/cured.toml <<'END'
build = "nvcc -arch=sm_90 app.cu -o app"
gpu = "sm_90"
tests = ["./app fill 1", "./app fill 8", "./app fill 9", "./app scan 1", "./app scan 2"]
[[tests]]
name = "<b>idle</b> | ]]>"
run = "./app idle 0"
END
commit "Start" >/dev/null

if ! have_gpu; then
    night 2 --gpu=auto
    has log 'models one only on request'
    [ ! -e state/history.sqlite ] || fail "a night that could not run made a history"
fi

change 's/32 \* size/256 * size/'
wide=$(commit "Use wider blocks")
change 's/<<<size,/<<<size - 1,/'
short=$(commit "Leave out the last block")
before=$(snapshot repository)
night 1
equal "$(snapshot repository)" "$before"
equal "$(field out/summary.json counts.new)" 2
equal "$(bug fill tests)" '["./app fill 8", "./app fill 9"]'
equal "$(bug scan tests)" '["./app scan 1"]'
equal "$(bug fill first_bad_commit)" "$wide"
equal "$(bug scan first_bad_commit)" "$short"
fill=$(bug fill folder) scan=$(bug scan folder)
has "out/$fill/repro" 'fill *<<<'
lacks "out/$fill/repro" 'scan'
has "out/$scan/repro" 'scan *<<<'
equal "$(field "out/$scan/result.json" status)" minimal
has out/junit.xml 'tests="6" failures="3" errors="0"'
has out/summary.md "${wide:0:10} Use wider blocks"
has out/index.html '&lt;b&gt;idle'

change '1i // Two kernels.\n'
commit "Move every line" >/dev/null
before=$(snapshot state/reproducers)
night 0
equal "$(snapshot state/reproducers)" "$before"
equal "$(field out/summary.json counts.still-failing)" 2
equal "$(bug fill folder) $(bug fill origin.line) $(bug fill first_bad_commit)" "$fill 7 $wide"
has "out/$fill/repro" 'fill *<<<'

before=$(snapshot state)
night 2 --build=false
has out/junit.xml 'errors="1"'
expect 2 flock state/.cured-history.lock "$CURED" nightly --state=state -o out repository/project
has log 'another .cured nightly. is using'
equal "$(snapshot state)" "$before"

change 's/256 \* size/32 * size/'
commit "Use narrow blocks again" >/dev/null
night 0
equal "$(bug fill status) $(bug scan status) $(field out/summary.json night)" "fixed still-failing 3"
has out/summary.md '^## fixed: .*fill'
