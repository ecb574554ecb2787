# The probe, its sources for machines of another architecture, and the recorder that it shares with the model.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(facts ../facts/elf_file.c ../facts/limits.c ../facts/textures.c)
set(shared effects.c error_event.c event.c files.c given.c history.c inputs.c launches.c ledger.c ordering.c recorder.c
           structures.c symbols.c tally.c watchdog.c)
list(APPEND shared modules.c python/frames.c python/interpreter.c python/layout.c python/packages.c)
list(APPEND shared libraries/returned_call.c libraries/signature.c)
add_library(recorder STATIC ${shared} ${facts})
target_link_libraries(recorder PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

file(GLOB unshared RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS *.c */*.c)
list(REMOVE_ITEM unshared ${shared})
add_library(probe MODULE ${unshared})
set_source_files_properties(interpose.c PROPERTIES COMPILE_OPTIONS -O2)
target_link_libraries(probe PRIVATE recorder)
target_link_options(probe PRIVATE LINKER:-Bsymbolic,-z,nodelete,-z,defs)
set_target_properties(probe PROPERTIES OUTPUT_NAME cured-probe LIBRARY_OUTPUT_DIRECTORY "${CURED_PARTS}")

# build.sh compiles all that is there, so no copy may outlive its source.
file(REMOVE_RECURSE "${CURED_PARTS}/probe-source")
file(GLOB own RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS *.[ch] */*.[ch])
foreach(file IN LISTS own facts ITEMS ../facts/bytes.h ../facts/elf_file.h ../facts/limits.h ../facts/textures.h)
  get_filename_component(copy "${CURED_PARTS}/probe-source/probe/${file}" ABSOLUTE)
  configure_file("${file}" "${copy}" COPYONLY)
endforeach()
configure_file(build.sh "${CURED_PARTS}/probe-source/build.sh" COPYONLY)

include(libraries/tables.cmake)
