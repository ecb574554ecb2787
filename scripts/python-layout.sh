#!/bin/sh
# python-layout.sh PYTHON: prints that interpreter's row for oracles/injected/probe/python/layout.c, from its headers.
set -eu

headers=$("${1:?usage: python-layout.sh PYTHON}" -c 'import sysconfig; print(sysconfig.get_path("include"))')
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cat >"$work/row.c" <<'C'
#define Py_BUILD_CORE 1
#include <Python.h>
#include <frameobject.h>
#include <stddef.h>
#define MINOR PY_MINOR_VERSION
#if MINOR >= 14
#include <internal/pycore_interpframe_structs.h>
#elif MINOR >= 11
#include <internal/pycore_frame.h>
#endif
#define AT(type, member) (int)offsetof(type, member)
#define CODE(member) AT(PyCodeObject, member)
#define FRAME(member) AT(_PyInterpreterFrame, member)

int main(void) {
    int is_free_threaded = 0, copy = 0, copies = 0, instructions = 0;
#ifdef Py_GIL_DISABLED
    is_free_threaded = 1;
#if MINOR >= 14
    copy = FRAME(tlbc_index), copies = CODE(co_tlbc);
#endif
#endif
#if MINOR >= 13
    int at[] = {AT(PyThreadState, current_frame), -1, FRAME(previous), FRAME(f_executable), FRAME(instr_ptr)};
#elif MINOR >= 11
    int at[] = {AT(PyThreadState, cframe), AT(_PyCFrame, current_frame), FRAME(previous), FRAME(f_code), FRAME(prev_instr)};
#else
    int at[] = {AT(PyThreadState, frame), -1, AT(PyFrameObject, f_back), AT(PyFrameObject, f_code), AT(PyFrameObject, f_lasti)};
#endif
#if MINOR >= 11
    int format = 11, name = CODE(co_qualname), lines = CODE(co_linetable);
    instructions = CODE(co_code_adaptive);
#elif MINOR == 10
    int format = 10, name = CODE(co_name), lines = CODE(co_linetable);
#else
    int format = 8, name = CODE(co_name), lines = CODE(co_lnotab);
#endif
    PyASCIIObject string = {.state.kind = 1};
    unsigned state;
    memcpy(&state, &string.state, sizeof state);
    printf("    {\"3.%d.\", %s, LINES_3_%d, {%d, %d}, {%d, %d, %d, %d}, {%d, %d, %d, %d, %d, %d}, {%zu, %zu, %d}},\n", MINOR,
           is_free_threaded ? "true" : "false", format, at[0], at[1], at[2], at[3], at[4], copy, CODE(co_firstlineno),
           CODE(co_filename), name, lines, instructions, copies, sizeof string, sizeof(PyCompactUnicodeObject),
           __builtin_ctz(state));
}
C
cc -w -I"$headers" -I"$headers/internal" -I"$headers/internal/mimalloc" "$work/row.c" -o "$work/row"
"$work/row"
