# A stand-in for each of NVIDIA's libraries that this toolkit has, under the real one's soname. A program is
# linked with the real library, and finds the stand-in first when it runs. Only in place of a static one is the
# stand-in linked, from the release's folder, where the linker then looks for the driver too.
file(STRINGS "${CURED_CUDA_INCLUDE}/cuda.h" release_line REGEX "^#define CUDA_VERSION ")
string(REGEX MATCH "[0-9][0-9]" toolkit_major "${release_line}")
file(GLOB release_folders "${model}/cuda-${toolkit_major}*")
foreach(folder IN LISTS release_folders)
  file(CREATE_LINK ../libcuda.so.1 "${folder}/libcuda.so.1" SYMBOLIC)
endforeach()

function(add_stand_in name versions first_header)
  find_path(CURED_${name}_INCLUDE ${first_header} HINTS "${CURED_CUDA_INCLUDE}" NO_CMAKE_FIND_ROOT_PATH)
  find_library(CURED_${name}_LIBRARY lib${name}.so HINTS "${CURED_CUDA_INCLUDE}/.." PATH_SUFFIXES lib64 lib
               NO_CMAKE_FIND_ROOT_PATH)
  set(real "${CURED_${name}_LIBRARY}")
  set(preprocessor "${CMAKE_C_COMPILER}" "-I${CURED_${name}_INCLUDE}" "-I${CURED_CUDA_INCLUDE}")
  # One library's headers may include those of another, which is missing.
  if(NOT CURED_${name}_HAS_HEADERS)
    set(includes ${first_header} ${ARGN})
    list(TRANSFORM includes PREPEND --include=)
    execute_process(COMMAND ${preprocessor} -M -x c++ ${includes} /dev/null RESULT_VARIABLE failed
                    OUTPUT_QUIET ERROR_QUIET)
    string(COMPARE EQUAL "${failed}" 0 found)
    set(CURED_${name}_HAS_HEADERS ${found} CACHE INTERNAL "")
  endif()
  if(NOT CURED_${name}_HAS_HEADERS OR NOT EXISTS "${real}")
    message(STATUS "lib${name} or a header of it was not found, so the modelled GPU has no stand-in for it")
    return()
  endif()
  execute_process(COMMAND readelf -d "${real}" OUTPUT_VARIABLE dynamic_section COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "lib${name}(\\.so\\.[0-9]+)" soname "${dynamic_section}")
  set(suffix "${CMAKE_MATCH_1}")

  string(JOIN , headers ${first_header} ${ARGN})
  add_custom_command(OUTPUT ${name}.c
    COMMAND sh "${CMAKE_CURRENT_LIST_DIR}/generate.sh" "${real}" ${versions} ${headers} ${preprocessor}
            > ${name}.c
    DEPENDS libraries/generate.sh libraries/functions.awk ../probe/libraries/declarations.awk "${real}" VERBATIM)
  file(CONFIGURE OUTPUT ${soname}.map CONTENT "${soname} { global: *; };\n")
  add_library(stand_in_${name} SHARED "${here}/${name}.c")
  target_include_directories(stand_in_${name} PRIVATE libraries)
  target_compile_options(stand_in_${name} PRIVATE -O0 -g0)
  target_link_libraries(stand_in_${name} PRIVATE model_driver)
  target_link_options(stand_in_${name} PRIVATE "LINKER:--version-script=${here}/${soname}.map")
  set_target_properties(stand_in_${name} PROPERTIES OUTPUT_NAME ${name} SUFFIX ${suffix}
                                                    LIBRARY_OUTPUT_DIRECTORY "${model}")
  add_dependencies(model stand_in_${name})
  foreach(folder IN LISTS release_folders)
    file(CREATE_LINK "../${soname}" "${folder}/lib${name}_static.so" SYMBOLIC)
  endforeach()
endfunction()

foreach(library CUBLAS CURAND CUFFT CUSPARSE CUSOLVER)
  set(${library}_versions ${library}_VERSION,${library}_VER_MAJOR,${library}_VER_MINOR,${library}_VER_PATCH)
endforeach()
add_stand_in(cublas ${CUBLAS_versions} cublas_v2.h)
add_stand_in(cublasLt ${CUBLAS_versions} cublasLt.h)
add_stand_in(curand ${CURAND_versions} curand.h)
add_stand_in(cufft ${CUFFT_versions} cufft.h cufftXt.h)
add_stand_in(cusparse ${CUSPARSE_versions} cusparse.h)
add_stand_in(cusolver ${CUSOLVER_versions} cusolverDn.h cusolverSp.h)
add_stand_in(cudnn CUDNN_VERSION,CUDNN_MAJOR,CUDNN_MINOR,CUDNN_PATCHLEVEL cudnn.h)
