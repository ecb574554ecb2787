#include "intake/snapshot/source/nan_check.h"

const char *nan_check_type(const ReplayElement *result) {
    return result->size == sizeof(double)  ? "double"
           : result->size == sizeof(float) ? "float"
                                           : "unsigned short";
}

void nan_check_add(Text *text, const ReplayElement *result, const char *name) {
    if (result->size >= sizeof(float)) {
        text_format(text, "    printf(\"%%g\\n\", %s);\n    return %s != %s;\n", name, name, name);
    } else {
        text_format(
            text,
            "    %s = (%s & 0x7fff) > 0x7f80;\n    puts(%s ? \"nan\" : \"a number\");\n    return %s;\n",
            name, name, name, name);
    }
}
