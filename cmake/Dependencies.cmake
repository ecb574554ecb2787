# Everything that cured's own code links, as the one target cured_dependencies.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(SYSTEM REQUIRED IMPORTED_TARGET jansson libxxhash libpcre2-8 libarchive sqlite3 libdw libelf)

find_program(CURED_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
if(NOT CURED_NVCC)
  message(FATAL_ERROR "nvcc was not found. Install the CUDA Toolkit and put its bin folder in PATH.")
endif()
execute_process(COMMAND sh "${PROJECT_SOURCE_DIR}/scripts/toolkit-of.sh" "${CURED_NVCC}"
                OUTPUT_VARIABLE toolkit OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
# conda's toolkit has its headers only below targets/.
file(GLOB target_headers "${toolkit}/targets/*/include")
find_path(CURED_CUDA_INCLUDE cuda_runtime_api.h HINTS "${toolkit}/include" ${target_headers} REQUIRED)

# libclang is loaded at run time, so only its headers are needed here.
file(GLOB llvm_folders /usr/lib/llvm-*)
list(SORT llvm_folders COMPARE NATURAL ORDER DESCENDING)
find_path(CURED_CLANG_INCLUDE clang-c/Index.h HINTS ${llvm_folders} PATH_SUFFIXES include REQUIRED)

set(CURED_DOWNLOADS "$ENV{HOME}/.cache/cured" CACHE PATH "Where the pinned tree-sitter packages are unpacked")
execute_process(COMMAND sh "${PROJECT_SOURCE_DIR}/scripts/fetch-tree-sitter.sh" "${CURED_DOWNLOADS}"
                RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "tree-sitter could not be fetched.")
endif()
set(runtime "${CURED_DOWNLOADS}/tree-sitter-0.25.1/vendor/tree-sitter/lib")
set(grammar "${CURED_DOWNLOADS}/tree-sitter-cuda-0.21.1/src")
set(toml "${CURED_DOWNLOADS}/tree-sitter-toml-0.7.0/src")
add_library(tree_sitter STATIC "${runtime}/src/lib.c" "${grammar}/parser.c" "${grammar}/scanner.c"
            "${toml}/parser.c" "${toml}/scanner.c")
target_include_directories(tree_sitter SYSTEM PUBLIC "${runtime}/include" PRIVATE "${runtime}/src")
target_compile_options(tree_sitter PRIVATE -w -O2 -g0)

add_library(cured_dependencies INTERFACE)
target_include_directories(cured_dependencies SYSTEM INTERFACE "${CURED_CLANG_INCLUDE}" "${CMAKE_BINARY_DIR}/generated")
target_link_libraries(cured_dependencies INTERFACE PkgConfig::SYSTEM tree_sitter Threads::Threads ${CMAKE_DL_LIBS} m)

# What is built is installed by copying, so no part may name the build folder.
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
