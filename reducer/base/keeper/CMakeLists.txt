add_executable(keeper keeper.c confine.c copy_on_write.c descendants.c intercept.c writes.c)
target_include_directories(keeper PRIVATE "${PROJECT_SOURCE_DIR}/reducer")
set_target_properties(keeper PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CURED_PARTS}")
# Whatever links cured's code needs the keeper to run a command.
add_dependencies(cured_generated keeper)
