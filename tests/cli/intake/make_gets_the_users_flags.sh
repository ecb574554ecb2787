#!/bin/bash
# The user's MAKEFLAGS reach the project's build; those that a make leaves for its children do not.
. "$(dirname "$0")/../../lib.sh"

mkdir project
echo 'int main(void) { return STATUS; }' >project/main.c
# shellcheck disable=SC2016 # for make
printf 'STATUS = 0\napp:\n\tcc -DSTATUS=$(STATUS) main.c -o app\n' >project/Makefile

expect 1 env -u MAKELEVEL MAKEFLAGS=STATUS=3 "$CURED" check --gpu=sm_90 project
expect 0 env MAKELEVEL=1 MAKEFLAGS=STATUS=3 "$CURED" check --gpu=sm_90 project
