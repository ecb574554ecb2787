#!/bin/bash
# Without --error, a failed build ends cured with a command that reduces it, and that never builds again.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
PATH=$(dirname "$CURED"):$PATH

# Runs the command at the end of the log.
follow_advice() {
    local command
    command=$(sed -n "s/^  to reduce this $1 without building again: //p" log)
    [ -n "$command" ] || fail "no command for a $1 in: $(cat log)"
    expect 0 sh -c "$command"
}

mkdir compile
echo 'int spare(void) { return 0; }' >compile/fine.c
printf '#include "made.h"\nint spare(void) { return 1; }\nint main(void) { return SIZE; }\n' >compile/main.c
build="echo '#define SIZE missing_size' >made.h; gcc -c fine.c && gcc -c main.c && gcc fine.o main.o"
expect 2 cured --gpu=sm_90 -j1 --build="$build" --match='of the run' --max-time=10m -o "it's out" compile
has log 'the build failed'
has log ' --max-time=600s'
cp log first-log
# The same folder takes a new run, as long as the offer has not been taken up.
expect 2 cured --gpu=sm_90 -j1 --build="$build" --match='of the run' --max-time=10m -o "it's out" compile
mv compile gone
cp first-log log
follow_advice build-error
lacks log 'building a private copy'
has "it's out/repro" missing_size
lacks "it's out/repro" spare
expect 2 cured --gpu=sm_90 --build="$build" -o "it's out" gone
has log 'holds the result of an earlier run'

expect 125 cured check --gpu=sm_90 --build="$build" gone
has log 'add --error=build-error'
expect 2 cured --gpu=sm_90 --error=build-error --build=false gone
has log 'no call of nvcc.* failed'
lacks log 'add --error'

mkdir link
echo 'int absent(void); int main(void) { return absent(); }' >link/main.c
echo 'int spare(void) { return 0; }' >link/fine.c
expect 2 cured --gpu=sm_90 -j1 --stats --build='gcc -c fine.c main.c && gcc fine.o main.o' -o linked link
follow_advice build-error
has log 'seeded step +2\b'
has linked/repro absent
