#!/bin/bash
# For a build error, only what is out of date is built. fine.c shows it: it is broken behind the build system's back,
# so a build that compiled it again would fail there first.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
"$PARTS/supervisor" can-intercept || skip "writes cannot be intercepted"
export CCACHE_DISABLE=1
unset MAKEFLAGS MAKELEVEL

# new_project NAME: goes to NAME/project.
new_project() {
    mkdir -p "$WORK/$1/project"
    cd "$WORK/$1/project"
    printf '#include "early.h"\nint fine(void) { return 0; }\n' >fine.c
    echo '#define SIZE 1' >size.in
    echo '#define STEP 1' >step.h
    printf '#include "made.h"\n#include "step.h"\nint main(void) { return SIZE + STEP + CHOSEN; }\n' >main.c
    cat >CMakeLists.txt <<'LISTS'
cmake_minimum_required(VERSION 3.18)
set(CMAKE_C_COMPILER_WORKS ON)
project(built C)
set(CHOSEN unconfigured CACHE STRING "")
include_directories(${CMAKE_BINARY_DIR})
add_custom_command(OUTPUT early.h COMMAND touch early.h)
add_library(fine fine.c early.h)
add_custom_command(OUTPUT made.h COMMAND cp ${CMAKE_SOURCE_DIR}/size.in made.h DEPENDS size.in fine)
add_executable(app main.c made.h)
target_compile_definitions(app PRIVATE CHOSEN=${CHOSEN})
target_link_libraries(app fine)
LISTS
}

# build FOLDER [OPTION]...
build() { expect 0 sh -c "cmake -S . -DCHOSEN=0 -B $* && cmake --build $1"; }

# The clock of the file system may be too coarse to tell a change from the build before it.
change() {
    touch "$WORK/built"
    until [ "$1" -nt "$WORK/built" ]; do echo "$2" >"$1"; done
}

hide_an_error() {
    touch -r fine.c "$WORK/time"
    echo 'int fine(void) { return compiled_again; }' >fine.c
    touch -r "$WORK/time" fine.c
}

snapshot() { find .. -printf '%p %s %m %T@ %C@\n' | sort; }

# finds ERROR [OPTION]...
finds() {
    local wanted=$1 before
    shift
    before=$(snapshot)
    expect 1 "$CURED" check --gpu=sm_90 -j1 --error=build-error "$@" .
    has "$WORK/log" "$wanted"
    equal "$(snapshot)" "$before"
}

# A generated header is made again, with the settings of the user's folder.
new_project inside
build out/debug
hide_an_error
change size.in '#define SIZE stale_size'
finds stale_size
has "$WORK/log" 'built only what was out of date: cmake --build out/debug'

# The failure that was asked for is found behind an object that only looks up to date.
finds 'compiled_again.*undeclared' --match=compiled_again

# Configuring again does not repeat a custom command, unless that has changed.
new_project in-tree
build .
hide_an_error
change step.h '#define STEP lost_step'
finds lost_step --build='cmake . && make'
echo 'int fine(void) { return 0; }' >fine.c
echo '#define SIZE other_size' >other.in
change CMakeLists.txt "$(sed 's|/size.in|/other.in|' CMakeLists.txt)"
finds other_size

# Ninja's logs are carried over, also where the command configures again and the project is reached by a link.
new_project beside
ln -s beside "$WORK/link"
cd "$WORK/link/project"
build ../build -G Ninja
cp -p fine.c "$WORK/fine.c"
hide_an_error
change step.h '#define STEP lost_step'
finds lost_step
finds lost_step --build='cmake -S . -B ../build && ninja -C ../build -j1'
# A link in a folder beside the project stays one, and what is written through it goes to the copy.
ln -s "$PWD/../build/made.h" ../build/linked.h
finds 'through_link.*undeclared' --build='echo "#define SIZE through_link" >../build/linked.h && ninja -C ../build -j1'
echo 'int unopened;' >../build/unopened.h
stop_before_any_cut "$WORK/out" "$CURED" --gpu=sm_90 -j1 --error=build-error .
has "$WORK/out/.cured" 'define SIZE'
lacks "$WORK/out/.cured" 'int unopened|int fine'

# A link needs all its units, so it gets a full build, with the same settings.
cp -p "$WORK/fine.c" fine.c
change step.h 'int absent(void);
#define STEP absent()'
finds 'undefined reference.*absent'
lacks "$WORK/log" 'only what was out of date'

# A generated header that only looks up to date is not what fails the build, with either generator.
for folder in ../build "$WORK/inside/project/out/debug"; do
    [ "$folder" = ../build ] || cd "$folder/../.."
    echo '#define SIZE 1' >size.in
    change step.h '#define STEP 1'
    expect 0 cmake --build "$folder"
    hide_an_error
    change "$folder/made.h" '#define SIZE stale_size'
    finds compiled_again
    lacks "$WORK/log" stale_size
done

# Of several configurations, the one that was built goes on.
new_project configurations
expect 0 cmake -S . -B build -DCHOSEN=0 -G 'Ninja Multi-Config'
expect 0 cmake --build build --config Release
hide_an_error
change step.h '#define STEP lost_step'
finds lost_step

new_project make
rm CMakeLists.txt
touch early.h
printf 'CFLAGS = -MMD -DCHOSEN=0\napp: fine.o main.o\n\tcc $^ -o $@\nmain.o: made.h\n' >Makefile
printf 'made.h: size.in\n\tcp $< $@\n-include *.d\n' >>Makefile
expect 0 make
hide_an_error
change step.h '#define STEP lost_step'
finds lost_step

# A program that only looks up to date does not pass for a full build.
echo 'int main(void) { return 0; }' >tool.c
expect 0 cc tool.c -o tool
echo 'int main(void) { return behind_tool; }' >tool.c
touch -d yesterday tool.c
finds behind_tool --build='rm *.o app && make tool'

# A missing header shows where dependencies are listed, but such a call is never blamed before a compile.
echo '#include "gone.h"' >listed.c
finds gone.h --build='cc -MM listed.c >listed.d && make'
finds lost_step --build='cc -MM listed.c >listed.d; make'

rm Makefile
cat >compile_commands.json <<DATABASE
[{"directory": "$PWD", "file": "fine.c", "command": "cc -c fine.c"},
 {"directory": "$PWD", "file": "main.c", "command": "cc -DCHOSEN=0 -c main.c -o main.o"}]
DATABASE
finds lost_step
# With no failure among the units that are out of date, the others are compiled too.
change step.h '#define STEP 1'
finds compiled_again
