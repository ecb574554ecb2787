# The probe, its sources for machines of another architecture, and the recorder that it shares with the model.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(facts ../facts/elf_file.c ../facts/limits.c)
add_library(recorder STATIC event.c files.c inputs.c launches.c ledger.c recorder.c symbols.c tally.c ${facts})
target_link_libraries(recorder PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

add_library(probe MODULE arguments.c callback.c interpose.c jit_log.c nvjitlink.c nvrtc.c real_driver.c
                         real_launch.c signals.c subscribe.c throws.c)
set_source_files_properties(interpose.c PROPERTIES COMPILE_OPTIONS -O2)
target_link_libraries(probe PRIVATE recorder)
target_link_options(probe PRIVATE LINKER:-Bsymbolic,-z,nodelete,-z,defs)
set_target_properties(probe PROPERTIES OUTPUT_NAME cured-probe LIBRARY_OUTPUT_DIRECTORY "${CURED_PARTS}")

file(GLOB own RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS *.c *.h)
foreach(file IN LISTS own facts ITEMS ../facts/bytes.h ../facts/elf_file.h ../facts/limits.h)
  get_filename_component(copy "${CURED_PARTS}/probe-source/probe/${file}" ABSOLUTE)
  configure_file("${file}" "${copy}" COPYONLY)
endforeach()
configure_file(build.sh "${CURED_PARTS}/probe-source/build.sh" COPYONLY)
