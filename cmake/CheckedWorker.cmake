# Unit tests start a libclang worker of their own build, so that the sanitizers see its code too.
get_target_property(worker_sources clang-worker SOURCES)
add_executable(checked-worker EXCLUDE_FROM_ALL ${worker_sources})
target_link_libraries(checked-worker PRIVATE cured_core_checked)
add_dependencies(test_support checked-worker)

set(checked_worker "$<TARGET_FILE:checked-worker>")
if(CMAKE_CROSSCOMPILING)
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
  file(GENERATE OUTPUT "${CMAKE_BINARY_DIR}/emulated-worker"
       CONTENT "#!/bin/sh\nexec ${emulator} '${checked_worker}' \"$@\"\n"
       FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  set(checked_worker "${CMAKE_BINARY_DIR}/emulated-worker")
endif()
target_compile_definitions(cured_core_checked PRIVATE CURED_CLANG_WORKER="${checked_worker}")
