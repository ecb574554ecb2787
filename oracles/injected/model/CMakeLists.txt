# The modelled GPU: lib/cured/model/libcuda.so.1, and for each release of the toolkit a folder that a link
# searches first.
set(model "${CURED_PARTS}/model")
set(here "${CMAKE_CURRENT_BINARY_DIR}")
set(facts "${PROJECT_SOURCE_DIR}/oracles/injected/facts")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
include_directories(SYSTEM "${CURED_CUDA_INCLUDE}" "${CMAKE_BINARY_DIR}/generated")
add_compile_options(-Wno-missing-prototypes -Wno-deprecated-declarations -fno-optimize-sibling-calls)
find_package(PkgConfig REQUIRED)
pkg_check_modules(MODEL_UNPACKERS REQUIRED IMPORTED_TARGET libzstd liblz4)

add_custom_command(OUTPUT runtime_unmodelled.c driver_unmodelled.c
                   COMMAND sh "${CMAKE_CURRENT_SOURCE_DIR}/generate.sh" "${CURED_CUDA_INCLUDE}" "${here}"
                   DEPENDS generate.sh VERBATIM)
set_source_files_properties("${here}/runtime_unmodelled.c" "${here}/driver_unmodelled.c"
                            PROPERTIES COMPILE_OPTIONS "-O0;-g0")
add_custom_target(unmodelled DEPENDS runtime_unmodelled.c driver_unmodelled.c)

file(GLOB driver_sources CONFIGURE_DEPENDS driver/*.c)
add_library(model_driver SHARED ${driver_sources} "${here}/driver_unmodelled.c"
                                "${facts}/devices.c" "${facts}/fatbin.c" "${facts}/ptx_header.c")
add_dependencies(model_driver cured_error_table cured_library_tables unmodelled)
target_link_libraries(model_driver PRIVATE recorder PkgConfig::MODEL_UNPACKERS)
target_link_options(model_driver PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/driver/exports.map"
                    LINKER:-Bsymbolic,-z,nodelete,-z,defs)
set_target_properties(model_driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY "${model}")

# Without debug information, so that the runtime's frames have no source lines, like the real one's.
file(GLOB runtime_sources CONFIGURE_DEPENDS runtime/*.c)
list(FILTER runtime_sources EXCLUDE REGEX "/release\\.c$")
list(APPEND runtime_sources "${here}/runtime_unmodelled.c" "${facts}/limits.c")
add_library(runtime_shared OBJECT ${runtime_sources})
add_library(runtime_static OBJECT ${runtime_sources})
target_compile_options(runtime_shared PRIVATE -g0)
target_compile_options(runtime_static PRIVATE -g0 -fvisibility=hidden)
add_dependencies(runtime_shared unmodelled)
add_dependencies(runtime_static unmodelled)

add_custom_target(model ALL DEPENDS model_driver)
foreach(script nvcc link)
  configure_file(${script} "${model}/${script}" COPYONLY)
endforeach()

# The static runtime is one object in which only CUDA's names are global, so none can clash with a program's.
function(add_static_runtime name release soname)
  set(folder "${model}/cuda-${name}")
  add_library(release_${release} OBJECT runtime/release.c)
  target_compile_definitions(release_${release} PRIVATE RELEASE=${release})
  target_compile_options(release_${release} PRIVATE -g0)
  set(objects $<TARGET_OBJECTS:runtime_static> $<TARGET_OBJECTS:release_${release}>)
  add_custom_command(OUTPUT "${folder}/libcudart_static.a"
    COMMAND "${CMAKE_LINKER}" -r -o cudart_${release}.o ${objects}
    COMMAND "${CMAKE_OBJCOPY}" --wildcard -G "cuda[A-Z]*" -G "__cuda*" cudart_${release}.o
    COMMAND "${CMAKE_AR}" rcs "${folder}/libcudart_static.a" cudart_${release}.o
    DEPENDS runtime_static release_${release} ${objects} COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(static_runtime_${release} DEPENDS "${folder}/libcudart_static.a")
  add_dependencies(model static_runtime_${release})
  file(MAKE_DIRECTORY "${folder}")
  file(CREATE_LINK "../${soname}" "${folder}/libcudart.so" SYMBOLIC)
  file(CREATE_LINK ../libcuda.so.1 "${folder}/libcuda.so" SYMBOLIC)
endfunction()

function(add_runtime name release version)
  set(soname "libcudart.so.${version}")
  add_static_runtime(${name} ${release} ${soname})
  configure_file(runtime/exports.map.in ${soname}.map @ONLY)
  add_library(shared_runtime_${release} SHARED $<TARGET_OBJECTS:runtime_shared> $<TARGET_OBJECTS:release_${release}>)
  target_link_libraries(shared_runtime_${release} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(shared_runtime_${release} PRIVATE "LINKER:--version-script=${here}/${soname}.map")
  set_target_properties(shared_runtime_${release} PROPERTIES OUTPUT_NAME cudart SUFFIX .so.${version}
                                                             LIBRARY_OUTPUT_DIRECTORY "${model}")
  add_dependencies(model shared_runtime_${release})
endfunction()

add_runtime(11 11040 11.0)
add_static_runtime(12.0 12000 libcudart.so.12)
add_runtime(12 12010 12)
add_runtime(13 13000 13)

# Programs also ask for the driver by this name.
file(CREATE_LINK libcuda.so.1 "${model}/libcuda.so" SYMBOLIC)

include(libraries/libraries.cmake)
