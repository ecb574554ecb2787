# The probe, and the recorder that it shares with the model.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
add_library(recorder STATIC event.c launches.c ledger.c recorder.c symbols.c tally.c ../facts/elf_file.c ../facts/limits.c)
target_link_libraries(recorder PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
