#include "base/error.h"

#include "base/text.h"

bool error_set(Error *error, const char *format, ...) {
    if (error) {
        va_list arguments;
        va_start(arguments, format);
        string_set(&error->message, string_vformat(format, arguments));
        va_end(arguments);
    }
    return false;
}

void error_free(Error *error) {
    string_set(&error->message, NULL);
}
