# nvcc builds the generator: it knows where the runtime is, and builds for this machine even when
# cured is cross-compiled.
set(table "${CMAKE_BINARY_DIR}/generated/cuda_errors.inc")
set(headers "${CURED_CUDA_INCLUDE}/driver_types.h" "${CURED_CUDA_INCLUDE}/cuda.h")
add_custom_command(
  OUTPUT "${table}"
  COMMAND "${CMAKE_COMMAND}" -E make_directory "${CMAKE_BINARY_DIR}/generated"
  COMMAND "${CURED_NVCC}" -Wno-deprecated-gpu-targets "${CMAKE_CURRENT_SOURCE_DIR}/generate.c" -o generate
  COMMAND ./generate "${table}" ${headers}
  DEPENDS generate.c ${headers}
  COMMENT "Reading CUDA's errors from its headers"
  VERBATIM)
add_custom_target(cured_error_table DEPENDS "${table}")
add_dependencies(cured_generated cured_error_table)
