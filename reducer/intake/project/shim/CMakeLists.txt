add_library(capture_shim MODULE shim.c)
target_include_directories(capture_shim PRIVATE "${PROJECT_SOURCE_DIR}/reducer")
# The fortified headers define open() themselves.
target_compile_options(capture_shim PRIVATE -U_FORTIFY_SOURCE)
set_target_properties(capture_shim PROPERTIES OUTPUT_NAME cured_capture LIBRARY_OUTPUT_DIRECTORY "${CURED_PARTS}")
add_dependencies(cured_generated capture_shim)
