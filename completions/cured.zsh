#compdef cured
# The options come from cured's own --help, so they cannot go out of date.
_arguments '1: : _alternative "commands:command:(check verify resume nightly)" "files:project:_files"' '*:file:_files' -- \
    '*=E*:failure:(no-kernel-image invalid-device-function invalid-ptx invalid-value invalid-symbol invalid-resource-handle illegal-address misaligned-address compiler-crash build-error hang signal wrong-result nan race)' \
    '*=G*:gpu:(auto orin h100 sm_75 sm_80 sm_86 sm_87 sm_89 sm_90 sm_100 sm_120)' \
    '*=(FILE|SCRIPT|NVCC)*:file:_files' '*=DIR*:folder:_files -/'
