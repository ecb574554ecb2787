/* The linker sends calls of a wrapped function, from other files, to the wrapper. CMakeLists.txt finds their
 * names by this macro. */
#pragma once

#define WRAPPER(result, name, ...)  \
    __typeof__(name) __real_##name; \
    __typeof__(name) __wrap_##name; \
    result __wrap_##name(__VA_ARGS__)
