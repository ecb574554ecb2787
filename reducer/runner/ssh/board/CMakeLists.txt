# What is sent to a remote machine: scripts, and the supervisor's source for a processor of another kind.
foreach(script build.sh describe.sh nvcc prepare.sh session.sh)
  configure_file(${script} "${CURED_PARTS}/board/${script}" COPYONLY)
endforeach()
set(base "${PROJECT_SOURCE_DIR}/reducer/base")
file(GLOB supervisor_files CONFIGURE_DEPENDS RELATIVE "${base}" "${base}/process/supervisor/*.[ch]" "${base}/process/*.h"
     "${base}/process/supervisor/preloaded/*.[ch]" "${base}/*.h")
foreach(file IN LISTS supervisor_files)
  configure_file("${base}/${file}" "${CURED_PARTS}/board/base/${file}" COPYONLY)
endforeach()
