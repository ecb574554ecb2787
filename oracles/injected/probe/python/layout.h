/* Where each release of CPython keeps a thread's frames, in bytes, on 64-bit machines. */
#pragma once

#include "../../facts/bytes.h"

/* How a code object maps instructions to lines. */
typedef enum LineFormat { LINES_3_8, LINES_3_10, LINES_3_11 } LineFormat;

typedef struct PythonLayout {
    const char *release; /* the start of Py_GetVersion() */
    bool is_free_threaded;
    LineFormat lines;
    struct {
        int frame;
        int through; /* in 3.11 and 3.12 that is a C frame, which has Python's at this offset; else -1 */
    } thread;
    struct {
        int previous, code;
        int instruction; /* an int before 3.11, then a pointer */
        int copy;        /* which of the code's copies the thread runs; 0 where it has only one */
    } frame;
    struct {
        int first_line, file, name, lines, instructions, copies;
    } code;
    struct {
        int ascii, wide; /* the characters, in an ASCII string and in any other */
        int kind_bit;
    } string;
} PythonLayout;

/* No member of a frame or a code object that is read lies beyond these. */
enum { PYTHON_FRAME_BYTES = 112, PYTHON_CODE_BYTES = 232 };

/* NULL for a release that is not known. */
const PythonLayout *python_layout(const char *version);
/* The size of what every object starts with; its last word is the type. */
int python_header_size(const PythonLayout *layout);
/* The line of the instruction that lies `offset` bytes into a code object; 0 if it has none. Any table is
 * safe to pass. */
int python_line_at(LineFormat format, Bytes table, int first_line, int64_t offset);
