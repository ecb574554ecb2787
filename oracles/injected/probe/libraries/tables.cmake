# The statuses and functions of NVIDIA's libraries, from those of their headers that this machine has.
set(generated "${CMAKE_BINARY_DIR}/generated")
set(tables "${generated}/library_statuses.inc" "${generated}/library_functions.inc")
set(folders "-I${CURED_CUDA_INCLUDE}")
set(headers)
foreach(header cublas_v2 cufft cusparse cusolverDn curand cudnn nccl)
  find_path(CURED_${header}_FOLDER ${header}.h HINTS "${CURED_CUDA_INCLUDE}" NO_CMAKE_FIND_ROOT_PATH)
  if(EXISTS "${CURED_${header}_FOLDER}/${header}.h")
    list(APPEND folders -idirafter "${CURED_${header}_FOLDER}")
    list(APPEND headers "${CURED_${header}_FOLDER}/${header}.h")
  else()
    message(STATUS "${header}.h was not found, so cured will not see that library's statuses")
  endif()
endforeach()

add_custom_command(OUTPUT ${tables}
  COMMAND sh "${CMAKE_CURRENT_LIST_DIR}/generate.sh" "${generated}" "${CMAKE_C_COMPILER}" ${folders}
  DEPENDS libraries/generate.sh libraries/declarations.awk libraries/tables.awk ${headers}
  COMMENT "Reading the libraries' statuses from their headers" VERBATIM)
add_custom_target(cured_library_tables
  COMMAND "${CMAKE_COMMAND}" -E copy_if_different ${tables} "${CURED_PARTS}/probe-source/probe/libraries"
  DEPENDS ${tables} VERBATIM)
add_dependencies(cured_generated cured_library_tables)
add_dependencies(probe cured_library_tables)
target_include_directories(probe PRIVATE "${generated}")
