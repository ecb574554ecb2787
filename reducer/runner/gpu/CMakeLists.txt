add_executable(gpu-query gpu_query.c)
target_link_libraries(gpu-query PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(gpu-query PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CURED_PARTS}")
add_dependencies(cured_generated gpu-query)
