cmake_minimum_required(VERSION 3.21)
project(cured VERSION 0.1.0 LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla)
# CI's compiler. A warning that only another one gives must not stop a user's build.
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION MATCHES "^12\\.")
  add_compile_options(-Werror)
endif()

# The build tree has the layout of an installation, so cured finds its parts in both.
set(CURED_PARTS "${CMAKE_BINARY_DIR}/lib/cured")

include(cmake/Dependencies.cmake)

# What is loaded into other programs, or is a program of its own, is a part: a folder with a CMakeLists.txt.
# All else is the core, which also has the facts that it shares with the probe and the model.
file(GLOB_RECURSE parts CONFIGURE_DEPENDS reducer/CMakeLists.txt oracles/CMakeLists.txt)
list(TRANSFORM parts REPLACE "/CMakeLists.txt$" "")
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS reducer/*.c oracles/*.c)
list(REMOVE_ITEM core_sources "${PROJECT_SOURCE_DIR}/reducer/cli/main.c")
foreach(part IN LISTS parts)
  if(NOT part MATCHES "/facts$")
    file(GLOB_RECURSE own "${part}/*.c")
    list(REMOVE_ITEM core_sources ${own} "")
  endif()
endforeach()

function(cured_core_library name)
  add_library(${name} STATIC ${core_sources})
  target_include_directories(${name} PUBLIC "${PROJECT_SOURCE_DIR}/reducer" "${PROJECT_SOURCE_DIR}")
  target_compile_definitions(${name} PUBLIC CURED_VERSION="${PROJECT_VERSION}")
  target_link_libraries(${name} PUBLIC cured_dependencies)
  add_dependencies(${name} cured_generated)
endfunction()

add_custom_target(cured_generated)
cured_core_library(cured_core)

foreach(part IN LISTS parts)
  add_subdirectory("${part}")
endforeach()

add_executable(cured reducer/cli/main.c)
add_dependencies(cured clang-worker)
target_link_libraries(cured PRIVATE cured_core)
set_target_properties(cured PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/bin")

enable_testing()
add_subdirectory(tests)
include(cmake/CheckedWorker.cmake)
