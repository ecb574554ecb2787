#!/bin/bash
# As under gVisor or an old kernel, there is no seccomp listener, no Landlock and no bubblewrap. Still a candidate
# harms no file, and a refusal that the program does not print is not taken for its own failure.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
outside=$(mktemp -d -p /var/tmp)
temporary=$(mktemp -d -p /tmp)
memory=$(mktemp -d -p /dev/shm)
trap 'rm -rf "$WORK" "$outside" "$temporary" "$memory"' EXIT

cc -w -shared -fPIC -x c - -o bare.so -ldl <<'END'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <sys/syscall.h>
long syscall(long number, long a, long b, long c, long d, long e, long f) {
    long (*real)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    return real(number == SYS_seccomp || number == 444 ? -1 : number, a, b, c, d, e, f);
}
END
mkdir project no-bubblewrap
printf '#!/bin/sh\nexit 1\n' >no-bubblewrap/bwrap
chmod +x no-bubblewrap/bwrap
cat >project/main.c <<'END'
#include <stdio.h>
int main(int count, char **paths) {
    for (int i = 1; i < count; i++) {
        FILE *file = fopen(paths[i], "w");
        fputs("header", file);
        fclose(file);
    }
}
END
check() {
    LD_PRELOAD=$WORK/bare.so PATH=$WORK/no-bubblewrap:$PATH \
        expect "$1" "$CURED" check --gpu=sm_90 --build="cc $2 main.c -o app" --run="$3" "${@:4}" project
}
state() { find "$outside" "$temporary" "$memory" -type f -printf '%p %i %m %s %T@\n' | sort; }
for name in "$outside/kept" "$memory/kept" "$temporary"/{written,removed,renamed,edited,locked}; do echo mine >"$name"; done
state >before

check 0 -fsanitize=address "cd $temporary && env -i \$OLDPWD/app written new $memory/kept && grep header written &&
    rm removed && mv renamed other && sed -i s/mine/lost/ edited && chmod 0 locked && mktemp -d -p . && mktemp -p ."
state | diff before - || fail "a candidate left its traces"
equal "$(find "$temporary" -mindepth 1 -type d)" ""

check 125 "" "./app $outside/kept"
has log "fails, but only after cured kept it from writing $outside/kept"
check 1 "" "./app $outside/missing/log"
has log SIGSEGV

check 125 -static "./app $temporary/written"
has log "linked statically"
state | diff before - || fail "a candidate left its traces"
check 0 -static "./app $temporary/written" --no-confine

cat >project/main.c <<'END'
#include <fcntl.h>
#include <sys/mman.h>
int main(int count, char **names) {
    return shm_open(names[1], O_RDWR | O_CREAT, 0600) < 0 || shm_open(names[1], O_RDWR, 0) < 0;
}
END
check 0 "" "./app /${memory##*/}.made"
! rm "$memory.made" 2>/dev/null || fail "shared memory stayed behind"
