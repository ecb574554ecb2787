#!/bin/bash
# The first run without the shell's variables happens to go another way. They are still not needed.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

mkdir project
mkfifo luck first
exec 3<>luck 4<>first
printf 'yyyn%.0s' $(seq 500) >&3
printf 'n%0500d' 0 >&4
cat >project/main.c <<END
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
static int draw(const char *path) {
    char byte = 0;
    return read(open(path, O_RDONLY), &byte, 1) == 1 && byte != 'n';
}
int main(void) {
    if (!getenv("SPARE") && !draw("$PWD/first")) raise(SIGFPE);
    if (draw("$PWD/luck")) abort();
}
END
SPARE=1 expect 0 "$CURED" --gpu=sm_90 --max-time=3 --build='cc main.c -o app' --run=./app -o out project
has log flaky
lacks out/repro/repro.sh SPARE
