add_executable(replay-worker main.c)
target_link_libraries(replay-worker PRIVATE cured_core)
set_target_properties(replay-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CURED_PARTS}")
