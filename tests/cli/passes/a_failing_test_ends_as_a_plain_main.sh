#!/bin/bash
# A failure inside GoogleTest, Catch2 or doctest is narrowed to its test, and the reproducer has no framework.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

for header in gtest/gtest.h doctest/doctest.h catch2/catch.hpp; do
    [ -e "/usr/include/$header" ] || skip "$header is missing"
done

# reduce PROJECT BUILD: leaves the one source file of the reproducer in ./source.
reduce() {
    expect 0 "$CURED" --gpu="$GPU" -j2 --build="$2" -o "$1-out" "$1"
    equal "$(field "$1-out/result.json" status) $(field "$1-out/result.json" after.files)" "minimal 1"
    lacks "$1-out/repro" 'gtest|doctest|[Cc]atch2|TEST|EXPECT|ASSERT|CHECK|REQUIRE'
    cat "$1-out"/repro/*.c* >source
    has source 'int main'
    at_most "$(wc -l <source)" 20
}

# A CUDA error that an assertion only prints as a number, before a test that launches a kernel.
mkdir google
cat >google/a.cu <<'END'
#include <gtest/gtest.h>
__global__ void idle() {}
int upload(int size) { static char host[8]; void *device; cudaMalloc(&device, 4); return cudaMemcpy(device, host, size, cudaMemcpyHostToDevice); }
TEST(Upload, Fits) { EXPECT_EQ(upload(4), 0); }
TEST(Upload, Overflows) { EXPECT_EQ(upload(8), 0) << "too large"; }
TEST(Launch, Works) { idle<<<1, 1>>>(); }
END
reduce google 'nvcc -arch=sm_90 a.cu -lgtest -lgtest_main -o app'
has source cudaMemcpy
lacks source idle

# A failed assertion, with the framework's header in the project.
mkdir vendored
cp /usr/include/doctest/doctest.h vendored
cat >vendored/a.cpp <<'END'
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include "doctest.h"
static int blocks(int items, int threads) { return items / threads; }
TEST_CASE("whole blocks") { CHECK(blocks(64, 32) == 2); }
TEST_CASE("part of a block") {
    SUBCASE("none") { CHECK(blocks(0, 32) == 0); }
    SUBCASE("one more") { CHECK(blocks(65, 32) == 3); }
}
END
reduce vendored 'g++ -c a.cpp && g++ a.o -o app'
expect 1 sh -c 'cd vendored-out/repro && sh repro.sh'
has log '^check failed: 2 vs 3$'
sed -i 's|items / threads|(items + threads - 1) / threads|' vendored-out/repro/*.c*
expect 0 sh -c 'cd vendored-out/repro && sh repro.sh'

# A crash that the framework catches and reports is known as it would be without it.
mkdir crash
cat >crash/a.cpp <<'END'
#include <catch2/catch.hpp>
TEST_CASE("fine") { REQUIRE(true); }
TEST_CASE("reads a stray pointer") {
    volatile int *stray = (int *)0x123450;
    REQUIRE(*stray + 1 == 2);
}
END
expect 1 "$CURED" check --gpu="$GPU" --build='g++ -c a.cpp && g++ a.o -lCatch2WithMain -o app' crash
has log 'SIGSEGV \(invalid address\)'
has log 'a\.cpp:5'
