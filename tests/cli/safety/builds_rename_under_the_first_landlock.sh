#!/bin/bash
# Linux 5.13 to 5.18 have version 1 of Landlock, which forbids the renames by which FetchContent unpacks.
# Here cured is told that version. Later kernels hold rules of version 1 to the same terms, so the ban is real.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
cat >first.c <<'END'
#define _GNU_SOURCE
#include <dlfcn.h>
long syscall(long number, long a, long b, long c, long d, long e, long f) {
    long (*real)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    long result = real(number, a, b, c, d, e, f);
    return number == 444 && a == 0 && (int)c == 1 && result > 1 ? 1 : result;
}
END
cc -w -shared -fPIC first.c -o first.so -ldl
mkdir -p project archive/part no-bubblewrap
printf '#!/bin/sh\nexit 1\n' >no-bubblewrap/bwrap
chmod +x no-bubblewrap/bwrap
without_bubblewrap=$WORK/no-bubblewrap:$PATH
"$PARTS/supervisor" can-intercept || skip "writes cannot be intercepted"

outside=$(mktemp -d -p /var/tmp)
trap 'rm -rf "$WORK" "$outside"' EXIT

echo '#define ADDRESS 0' >archive/part/address.h
tar -czf project/part.tar.gz -C archive part
cat >project/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.21)
project(app C)
include(FetchContent)
FetchContent_Declare(part URL ${CMAKE_SOURCE_DIR}/part.tar.gz)
FetchContent_MakeAvailable(part)
add_executable(app main.c)
target_include_directories(app PRIVATE ${part_SOURCE_DIR})
END
cat >project/main.c <<END
#include <stdio.h>
#include "address.h"
int main(void) {
    fopen("$outside/escaped", "w");
    return *(volatile int *)ADDRESS;
}
END

export LD_PRELOAD=$WORK/first.so
for path in "$PATH" "$without_bubblewrap"; do
    PATH=$path expect 125 "$CURED" check --gpu=sm_90 project
    has log "fails, but only after cured kept it from writing $outside/escaped"
    [ ! -e "$outside/escaped" ] || fail "the program was not confined"
done
PATH=$without_bubblewrap expect 1 "$CURED" check --gpu=sm_90 --no-confine project
has log SIGSEGV
[ -e "$outside/escaped" ] || fail "the program was confined"
