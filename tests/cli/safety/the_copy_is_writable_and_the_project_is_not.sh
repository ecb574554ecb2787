#!/bin/bash
# The build and the run write whatever they like in their copy, and no byte, mode or time of the project changes.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
memory=$(mktemp -d -p /dev/shm)
trap 'rm -rf "$WORK" "$memory"' EXIT

# The program crashes only if it can append, and finds what the build wrote, and nothing from an earlier run.
make_project() {
    mkdir "$1"
    cat >"$1/main.c" <<'END'
#include <stdio.h>
#include <sys/stat.h>
int main(void) {
    FILE *data = fopen("data.bin", "a"), *made = fopen("made.bin", "r");
    if (!data || fputc('x', data) < 0 || fflush(data) || chmod("data.bin", 0600) || !made) return 0;
    return ftell(data) == (20 << 20) + 1 && fgetc(made) == 'n' ? *(volatile int *)0 : 0;
}
END
    cat >"$1/Makefile" <<'END'
app: main.c
	chmod 700 mode.bin
	touch time.bin
	echo new >made.bin
	git tag built && git add main.c && git describe --tags
	cd node_modules/tool && echo new >file && rm other
	cc -static main.c -o app
END
    mkdir -p "$1/node_modules/tool"
    echo old | tee "$1/node_modules/tool/file" >"$1/node_modules/tool/other"
    (cd "$1" && truncate -s 20M data.bin mode.bin time.bin made.bin && git init -q && git add Makefile &&
        git -c user.name=A -c user.email=a@example.org commit -qm first)
}
state() { find "$1" -printf '%p %m %s %T@ %C@\n' | sort; }

"$PARTS/supervisor" can-intercept || skip "writes cannot be intercepted"
for project in "$WORK/project" "$memory/project"; do
    make_project "$project"
    state "$project" >before
    for confinement in --no-confine=false --no-confine; do
        expect 1 "$CURED" check --gpu=sm_90 "$confinement" --build=make --run=./app "$project"
        has log SIGSEGV
        state "$project" | diff before - || fail "$project changed"
    done
done

# Where writes cannot be intercepted, as under gVisor, nothing is linked.
cat >old.c <<'END'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <sys/syscall.h>
long syscall(long number, long a, long b, long c, long d, long e, long f) {
    long (*real)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    return number == SYS_seccomp ? errno = ENOSYS, -1 : real(number, a, b, c, d, e, f);
}
END
cc -w -shared -fPIC old.c -o old.so -ldl
sed -i /node_modules/d project/Makefile
state project >before
LD_PRELOAD=$WORK/old.so expect 1 "$PARTS/supervisor" can-intercept
LD_PRELOAD=$WORK/old.so expect 1 "$CURED" check --gpu=sm_90 --no-confine --build=make --run=./app project
has log SIGSEGV
state project | diff before - || fail "the project changed"

# A path that was resolved no longer leads through the copy, and is refused.
expect 125 "$CURED" check --gpu=sm_90 --build='realpath data.bin | xargs chmod 600 && make' --run=./app project
has log "cured kept it from writing $WORK/project/data.bin"
state project | diff before - || fail "the project changed"
