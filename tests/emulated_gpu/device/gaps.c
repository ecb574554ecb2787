#include "tests/emulated_gpu/device/gaps.h"

#include "base/text.h"

#include <stdio.h>

void gap_tell(const char *format, ...) {
    static Strings told;
    va_list arguments;
    va_start(arguments, format);
    char *text = string_vformat(format, arguments);
    va_end(arguments);
    if (strings_add_new(&told, text)) {
        fprintf(stderr, "the emulated GPU lacks %s\n", text);
    }
    free(text);
}
