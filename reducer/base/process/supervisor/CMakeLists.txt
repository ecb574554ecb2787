add_executable(supervisor supervisor.c confine.c copy_on_write.c descendants.c in_place.c intercept.c
               preload.c questions.c writes.c)
target_include_directories(supervisor PRIVATE "${PROJECT_SOURCE_DIR}/reducer")
set_target_properties(supervisor PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CURED_PARTS}")

add_library(preloaded_writes MODULE preloaded/ask.c preloaded/changing.c preloaded/opening.c preloaded/starting.c preload.c)
target_include_directories(preloaded_writes PRIVATE "${PROJECT_SOURCE_DIR}/reducer")
# The fortified headers define open() themselves.
target_compile_options(preloaded_writes PRIVATE -U_FORTIFY_SOURCE -fvisibility=hidden -fno-delete-null-pointer-checks)
target_link_libraries(preloaded_writes PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(preloaded_writes PROPERTIES OUTPUT_NAME cured-writes LIBRARY_OUTPUT_DIRECTORY "${CURED_PARTS}")

# Whatever links cured's code needs the supervisor to run a command.
add_dependencies(cured_generated supervisor preloaded_writes)
