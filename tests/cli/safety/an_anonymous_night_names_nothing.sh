#!/bin/bash
# With --anonymize, nothing in a night's output folder names the project, its tests, files, functions or commits,
# also where an earlier night ran without it.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_NAME=Hushmann GIT_AUTHOR_EMAIL=test@example.com
export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.com

git init -q hushproject
cat >hushproject/cured.toml <<'END'
build = "cc hushfile.c -o hushapp"
gpu = "sm_90"
tests = [{name = "hushgood", run = "./hushapp 1"}, {name = "hushbad", run = "./hushapp"}, {name = "hushlost", run = "./hushnone"}]
END
commit() {
    printf 'void hushcheck(int hushcount) { if (hushcount <= %d) __builtin_trap(); }\n' "$1" >hushproject/hushfile.c
    echo 'int main(int count, char **words) { hushcheck(count); }' >>hushproject/hushfile.c
    git -C hushproject add -A && git -C hushproject commit -qm "Hush $1"
}
night() { expect "$1" "$CURED" nightly -j1 --state=state -o out "${@:2}" hushproject; }
commit 0
commit 1
night 1 --max-time=0.01
has out/summary.md hushbad

night 0 --anonymize
has log hushbad
for archive in out/bugs/*/repro.tar.gz; do tar -xzf "$archive" -C out; done
lacks out '[Hh]ush'
equal "$(field out/summary.json bugs.0.tests)" '["test 2"]'
equal "$(field out/summary.json bugs.0.first_bad_commit)" "$(git -C hushproject rev-parse HEAD)"
has out/repro __builtin_trap

night 2 --anonymize --build='cc hushmissing.c'
lacks out '[Hh]ush'
has out/junit.xml '<error'
