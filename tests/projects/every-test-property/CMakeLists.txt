# Each test's name starts with what ctest says of it.
cmake_minimum_required(VERSION 3.22)
project(properties C)
enable_testing()
add_executable(act act.c)
add_executable(unbuilt EXCLUDE_FROM_ALL act.c)
add_executable(late EXCLUDE_FROM_ALL act.c)

# test(NAME "ARGUMENTS" [PROPERTY VALUE]...)
function(test name arguments)
  separate_arguments(arguments)
  add_test(NAME ${name} COMMAND act ${arguments})
  cmake_parse_arguments(PARSE_ARGV 2 given "" "" "")
  if(given_UNPARSED_ARGUMENTS)
    set_tests_properties(${name} PROPERTIES ${given_UNPARSED_ARGUMENTS})
  endif()
endfunction()

test(skipped.status "exit 77" SKIP_RETURN_CODE 77)
test(skipped.zero "exit 0" SKIP_RETURN_CODE 0)
test(skipped.pattern "say later exit 1" SKIP_REGULAR_EXPRESSION "lat+er")
test(skipped.disabled "exit 1" DISABLED ON)
test(failed.crash "say later raise 11" SKIP_REGULAR_EXPRESSION later PASS_REGULAR_EXPRESSION later)
test(failed.terminated "raise 15")
test(failed.status "exit 1" SKIP_RETURN_CODE 77)

test(passed.pattern "say start say done exit 1" PASS_REGULAR_EXPRESSION "never;start.*done")
test(failed.pattern "say start" PASS_REGULAR_EXPRESSION done)
test(passed.anchor "say start say done" FAIL_REGULAR_EXPRESSION "^done")
test(failed.forbidden "say done say BAD" PASS_REGULAR_EXPRESSION done FAIL_REGULAR_EXPRESSION BAD)

test(passed.inverted "exit 1" WILL_FAIL ON)
test(passed.inverted_pattern "say BAD" WILL_FAIL ON FAIL_REGULAR_EXPRESSION BAD)
test(failed.inverted "exit 0" WILL_FAIL ON)
test(failed.inverted_crash "raise 6" WILL_FAIL ON)

test(failed.timeout "sleep 30000" TIMEOUT 0.5)
test(failed.timeout_after_match "say ready sleep 3000" TIMEOUT_AFTER_MATCH "0.1;ready")
test(passed.timeout_after_match "say ready sleep 3500" TIMEOUT 3 TIMEOUT_AFTER_MATCH "100;ready")

test(passed.cleanup "read made read used" FIXTURES_CLEANUP files)
test(passed.fixture "read made write used" FIXTURES_REQUIRED files REQUIRED_FILES made)
test(passed.setup "variable OWN=1 write ../made" FIXTURES_SETUP files ENVIRONMENT OWN=1
     WORKING_DIRECTORY ${CMAKE_BINARY_DIR}/below)
file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/below)
test(failed.without_fixture "exit 0" FIXTURES_REQUIRED broken)
test(failed.setup "exit 3" FIXTURES_SETUP broken)
test(passed.second "read first" DEPENDS passed.first)
test(passed.first "write first")

test(passed.preset "variable FROM_CONFIGURE=1 variable FROM_TEST=2")
test(excluded.by_preset "exit 1")
test(passed.environment "variable A=0:1:2 variable B variable C=3 variable FROM_TEST=x2" ENVIRONMENT "A=1;B=2;C=3"
     ENVIRONMENT_MODIFICATION
     "A=path_list_append:2;A=path_list_prepend:0;B=unset:;C=set:4;FROM_TEST=string_prepend:x;C=set:3")

test(passed.outside "read outside.txt" WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}/../beside)
test(failed.no_folder "exit 0" WORKING_DIRECTORY ${CMAKE_BINARY_DIR}/absent)
test(failed.required_file "exit 0" REQUIRED_FILES absent)

add_test(NAME failed.script COMMAND sh -c ./absent)
add_test(NAME failed.unbuilt COMMAND unbuilt)
add_test(NAME passed.builds COMMAND ${CMAKE_COMMAND} --build . --config $<CONFIG> --target late)
add_test(NAME passed.built_by_fixture COMMAND late)
set_tests_properties(passed.builds PROPERTIES FIXTURES_SETUP late)
set_tests_properties(passed.built_by_fixture PROPERTIES FIXTURES_REQUIRED late)
add_test(NAME passed.configuration COMMAND act CONFIGURATIONS Release)
add_test(NAME excluded.by_configuration COMMAND act exit 1 CONFIGURATIONS Debug)
