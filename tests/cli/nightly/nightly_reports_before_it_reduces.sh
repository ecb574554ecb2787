#!/bin/bash
# One binary of GoogleTest has two bugs. The summaries tell of both before the bisection starts, so a night that is
# killed leaves them; and a build of an old commit that never ends holds up neither --max-time nor SIGTERM.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

[ -e /usr/include/gtest/gtest.h ] || skip "libgtest-dev is missing"
export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.com
export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.com
git init -q project
cat >project/cured.toml <<'END'
build = "sh build.sh"
gpu = "sm_90"
tests = ["./app"]
END
echo 'sleep 3600' >project/build.sh
git -C project add -A && git -C project commit -qm "Start"
echo 'g++ a.cpp -lgtest -lgtest_main -o app' >project/build.sh
cat >project/a.cpp <<'END'
#include <gtest/gtest.h>
int at(int index) { if (index > 2) throw index; return index; }
TEST(At, First) { EXPECT_EQ(at(0), 0); }
TEST(At, Second) { EXPECT_EQ(at(1), 2); }
TEST(At, Last) { at(3); }
END
git -C project add -A && git -C project commit -qm "Add tests"

# night_until SIGNAL: sends it once an old commit is being built, and sets `status`.
night_until() {
    rm -rf out log
    "$CURED" nightly -j2 --state=state -o out project >log 2>&1 &
    local night=$!
    until grep -qs 'copy of commit' log; do
        kill -0 "$night" || fail "the night ended early: $(cat log)"
        sleep 0.1
    done
    kill "-$1" "$night"
    status=0
    wait "$night" || status=$?
}

night_until KILL
equal "$(field out/summary.json counts.new)" 2
has out/summary.json '"trouble": ".*killed'
has out/summary.md 'exception of type int'
has out/summary.md 'check failed: 1 vs 2'
has out/junit.xml 'failures="1"'
has out/index.html 'wrong-result'

night_until TERM
equal "$status $(field out/summary.json counts.new)" "130 2"

# With no time at all, both bugs still get a reproducer, though the framework catches the exception.
expect 1 "$CURED" nightly -j2 --max-time=0.01 --state=hurried -o out project
equal "$(field out/summary.json bugs.0.reduced_tonight) $(field out/summary.json bugs.1.reduced_tonight)" "true true"

# An old commit is built only if that seems to fit, and a first cut takes its time too. So the time is doubled until
# both happen; all else holds for any time.
seconds=$(field out/summary.json seconds)
for ((time = 4 * ${seconds%.*} + 6; ; time *= 2)); do
    expect 1 "$CURED" nightly -j2 --max-time=$time --state=state -o out project
    equal "$(field out/summary.json bugs.0.bisection.outcome) $(field out/summary.json trouble)" "unfinished null"
    equal "$(field out/summary.json bugs.0.reduced_tonight) $(field out/summary.json bugs.1.reduced_tonight)" "true true"
    if grep -q 'copy of commit' log && grep -rq 'int main' out/bugs; then break; fi
    [ $time -lt 200 ] || fail "in $time s, no old commit was built or no test became a plain main: $(cat log)"
    rm -rf state
done
