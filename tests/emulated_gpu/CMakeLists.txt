# The emulated GPU, in emulated_gpu/ of the build folder; see `run`. It is the model with a CUPTI, whose launches are
# executed with parts of cured's own emulation. The model's entry points get other names, and generated ones that
# report each call take their place.
set(gpu "${CMAKE_BINARY_DIR}/emulated_gpu")
set(here "${CMAKE_CURRENT_BINARY_DIR}")
set(injected "${PROJECT_SOURCE_DIR}/oracles/injected")
set(reducer "${PROJECT_SOURCE_DIR}/reducer")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${gpu}/lib")
include_directories("${reducer}" "${PROJECT_SOURCE_DIR}")
include_directories(SYSTEM "${CURED_CUDA_INCLUDE}" "${CMAKE_BINARY_DIR}/generated")
# Frames without source lines or private names, like those of NVIDIA's libraries.
add_compile_options(-O2 -g0 -ffunction-sections -fno-semantic-interposition -Wno-missing-prototypes
                    -Wno-deprecated-declarations)

foreach(tool nvidia-smi compute-sanitizer cuda-gdb)
  configure_file(bin/${tool}.sh "${gpu}/bin/${tool}" COPYONLY)
endforeach()
file(MAKE_DIRECTORY "${gpu}/lib")
file(CREATE_LINK libcuda.so.1 "${gpu}/lib/libcuda.so" SYMBOLIC)
file(CREATE_LINK libcudart.so.13 "${gpu}/lib/libcudart.so" SYMBOLIC)

# Makes NAME.c, and NAME.a: the library MODEL with its entry points renamed.
function(add_entry_points name header model)
  add_custom_command(OUTPUT ${name}.c ${name}.names
    COMMAND sh "${CMAKE_CURRENT_SOURCE_DIR}/api/generate.sh" "${CMAKE_C_COMPILER}" "${CURED_CUDA_INCLUDE}" ${header} ${name}
    DEPENDS api/generate.sh api/entry_points.awk VERBATIM)
  add_custom_command(OUTPUT ${name}.a
    COMMAND "${CMAKE_OBJCOPY}" --redefine-syms=${name}.names $<TARGET_FILE:${model}> ${name}.a
    DEPENDS ${model} "${here}/${name}.names" VERBATIM)
  set_source_files_properties("${here}/${name}.c" PROPERTIES COMPILE_OPTIONS "-O0;-w")
  add_custom_target(emulated_${name} DEPENDS ${name}.c ${name}.a)
endfunction()

add_library(emulated_cupti SHARED api/cupti.c)
target_link_libraries(emulated_cupti PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(emulated_cupti PROPERTIES OUTPUT_NAME cupti)

file(GLOB emulation CONFIGURE_DEPENDS "${reducer}/analysis/emulation/machine/*.c" "${reducer}/analysis/emulation/ptx/*.c")
add_library(emulated_machine STATIC ${emulation} "${reducer}/snapshot/snapshot.c" "${reducer}/base/demangle.c"
                                    "${reducer}/base/error.c" "${reducer}/base/map.c" "${reducer}/base/memory.c"
                                    "${reducer}/base/text.c")
target_link_libraries(emulated_machine PUBLIC cured_dependencies m)

# driver/contents.c includes the model's memory.c.
add_library(emulated_model_driver STATIC driver/contents.c driver/queries.c
                                         "$<FILTER:$<TARGET_OBJECTS:model_driver>,EXCLUDE,/driver/memory\\.c\\.o$>")
add_dependencies(emulated_model_driver model_driver)
add_entry_points(driver_entries cuda.h emulated_model_driver)

file(GLOB sources CONFIGURE_DEPENDS device/*.c driver/*.c tools/*.c)
list(FILTER sources EXCLUDE REGEX "/driver/(contents|queries)\\.c$")
add_library(emulated_driver SHARED ${sources} "${here}/driver_entries.c")
add_dependencies(emulated_driver emulated_driver_entries)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
foreach(source IN LISTS sources)
  file(STRINGS "${source}" wrappers REGEX "^WRAPPER\\(")
  list(TRANSFORM wrappers REPLACE "^[^,]*, ([a-z_]+),.*" "LINKER:--wrap=\\1")
  target_link_options(emulated_driver PRIVATE ${wrappers})
endforeach()
target_link_libraries(emulated_driver PRIVATE -Wl,--whole-archive "${here}/driver_entries.a" -Wl,--no-whole-archive
                                              emulated_machine emulated_cupti recorder)
target_link_options(emulated_driver PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/driver/exports.map"
                    LINKER:-Bsymbolic,-z,nodelete,-z,defs,--gc-sections,--as-needed,--strip-all)
set_target_properties(emulated_driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1)

add_library(emulated_model_runtime STATIC $<TARGET_OBJECTS:runtime_shared> $<TARGET_OBJECTS:release_13000>)
set_target_properties(emulated_model_runtime PROPERTIES LINKER_LANGUAGE C)
add_entry_points(runtime_entries cuda_runtime_api.h emulated_model_runtime)
add_library(emulated_runtime_calls OBJECT api/runtime_calls.c "${here}/runtime_entries.c")
add_dependencies(emulated_runtime_calls emulated_runtime_entries)

# One object in which only CUDA's names are global, for both runtimes.
add_custom_command(OUTPUT cudart.o "${gpu}/lib/libcudart_static.a"
  COMMAND "${CMAKE_LINKER}" -r -o cudart.o $<TARGET_OBJECTS:emulated_runtime_calls> --whole-archive runtime_entries.a
  COMMAND "${CMAKE_OBJCOPY}" --wildcard -G "cuda[A-Z]*" -G "__cuda*" cudart.o
  COMMAND "${CMAKE_OBJCOPY}" --strip-unneeded cudart.o
  COMMAND "${CMAKE_AR}" rcs "${gpu}/lib/libcudart_static.a" cudart.o
  DEPENDS emulated_runtime_calls $<TARGET_OBJECTS:emulated_runtime_calls> "${here}/runtime_entries.a"
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(emulated_runtime SHARED "${here}/cudart.o")
target_link_libraries(emulated_runtime PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(emulated_runtime PRIVATE LINKER:--default-symver,-z,defs)
set_target_properties(emulated_runtime PROPERTIES OUTPUT_NAME cudart SUFFIX .so.13 LINKER_LANGUAGE C)

add_executable(emulated_nvcc bin/nvcc.c "${reducer}/base/memory.c" "${reducer}/base/text.c")
target_compile_definitions(emulated_nvcc PRIVATE REAL_NVCC="${CURED_NVCC}")
set_target_properties(emulated_nvcc PROPERTIES OUTPUT_NAME nvcc RUNTIME_OUTPUT_DIRECTORY "${gpu}/bin")

add_custom_target(emulated_gpu DEPENDS emulated_nvcc emulated_driver emulated_runtime)
