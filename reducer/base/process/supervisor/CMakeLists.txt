add_executable(supervisor supervisor.c confine.c copy_on_write.c descendants.c intercept.c writes.c)
target_include_directories(supervisor PRIVATE "${PROJECT_SOURCE_DIR}/reducer")
set_target_properties(supervisor PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CURED_PARTS}")
# Whatever links cured's code needs the supervisor to run a command.
add_dependencies(cured_generated supervisor)
