#!/bin/bash
# Separable compilation, a shared runtime and a versioned library survive capture: the failing launch is
# found through the project's own CTest test, and the project is left as it was.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

mkdir -p "my project/src"
cat >"my project/CMakeLists.txt" <<'END'
cmake_minimum_required(VERSION 3.18)
set(CMAKE_CUDA_ARCHITECTURES 90)
project(demo CUDA)
add_library(work SHARED src/work.cu)
set_target_properties(work PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_RUNTIME_LIBRARY Shared VERSION 2.1)
add_executable(demo src/main.cu)
set_target_properties(demo PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
target_link_libraries(demo work)
enable_testing()
add_test(NAME smoke COMMAND demo)
END
printf '__global__ void fill() {}\r\nvoid work() {\r\n    fill<<<1, 2048>>>();\r\n}\r\n' >"my project/src/work.cu"
echo 'void work(); int main() { work(); }' >"my project/src/main.cu"
before=$(find "my project" | sort)

expect 1 "$CURED" check --gpu=sm_90 "my project"
has log 'fill'
has log 'src/work\.cu:3'
equal "$(find "my project" | sort)" "$before"
