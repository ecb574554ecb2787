add_library(breakpoints MODULE handler.c)
# The constructors of the program's own libraries have breakpoints too.
target_link_options(breakpoints PRIVATE LINKER:-z,initfirst)
set_target_properties(breakpoints PROPERTIES OUTPUT_NAME cured-breakpoints LIBRARY_OUTPUT_DIRECTORY "${CURED_PARTS}")
add_dependencies(cured_generated breakpoints)
