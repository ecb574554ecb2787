# Unit tests link a second build of the code, under ASan and UBSan.
set(CURED_SANITIZERS -fsanitize=address,undefined -fno-sanitize-recover=all CACHE STRING "Flags of the unit tests")
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
cured_core_library(cured_core_checked)
target_compile_options(cured_core_checked PUBLIC ${CURED_SANITIZERS} -Og)
target_link_options(cured_core_checked PUBLIC ${CURED_SANITIZERS})
set_target_properties(cured_core_checked PROPERTIES EXCLUDE_FROM_ALL ON)

file(GLOB support CONFIGURE_DEPENDS unit/support/*.c)
add_library(test_support STATIC EXCLUDE_FROM_ALL ${support})
target_link_libraries(test_support PUBLIC cured_core_checked PkgConfig::CMOCKA)
target_include_directories(test_support PUBLIC unit)
target_compile_definitions(test_support PUBLIC CURED_ROOT="${PROJECT_SOURCE_DIR}")

add_custom_target(unit_tests)
file(GLOB units CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" unit/*/*_test.c)
foreach(file IN LISTS units)
  get_filename_component(name "${file}" NAME_WE)
  get_filename_component(folder "${file}" DIRECTORY)
  add_executable(${name} EXCLUDE_FROM_ALL "${file}")
  target_link_libraries(${name} PRIVATE test_support)
  add_dependencies(unit_tests ${name})
  add_test(NAME ${folder}/${name} COMMAND ${name})
  set_tests_properties(${folder}/${name} PROPERTIES LABELS unit TIMEOUT 600)
endforeach()

# A script tests one behaviour through the command line. Those in gpu/ need a real GPU.
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" cli/*/*.sh gpu/*.sh)
if(CMAKE_CROSSCOMPILING)
  file(GLOB scripts CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" aarch64/*.sh)
endif()
foreach(script IN LISTS scripts)
  string(REGEX REPLACE "\\.sh$" "" name "${script}")
  string(REGEX REPLACE "/.*" "" label "${script}")
  add_test(NAME ${name} COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/${script}")
  set_tests_properties(${name} PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77 TIMEOUT 900
                                          ENVIRONMENT "CURED=${CMAKE_BINARY_DIR}/bin/cured")
endforeach()

# The emulated GPU has the runtime of CUDA 13.
file(STRINGS "${CURED_CUDA_INCLUDE}/cuda.h" is_cuda_13 REGEX "^#define CUDA_VERSION 13")
if(is_cuda_13 AND NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(emulated_gpu EXCLUDE_FROM_ALL)
  add_dependencies(unit_tests emulated_gpu)
endif()

add_subdirectory(fuzz)
