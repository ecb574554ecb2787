#include "program/library_fate.h"

static bool holds(const Source *source, const Frame *frame) {
    Spans spans =
        frame && frame->file ? source_find_origin(source, (Place){frame->file, frame->line}) : (Spans){0};
    bool found = spans.count > 0;
    array_free(&spans);
    return found;
}

bool library_holds_failure(const Program *program, const Source *library, const Failure *failure) {
    array_each (source, &program->sources) {
        if (source_shares_library(library, *source) &&
            (holds(*source, failure_site(failure)) || holds(*source, &failure->fault))) {
            return true;
        }
    }
    return false;
}

bool library_is_guilty(const Program *program, const Source *library, const Failure *failure) {
    return library->library.is_own && library_holds_failure(program, library, failure);
}

Size program_counted_size(const Program *program, const Failure *failure) {
    Size size = program_size(program);
    Sources libraries = program_libraries(program);
    array_each (library, &libraries) {
        bool counts = library_is_guilty(program, *library, failure);
        array_each (source, &program->sources) {
            if (counts && source_shares_library(*library, *source) && source_is_compiled(*source)) {
                size_add_code(&size, *source);
            }
        }
    }
    array_free(&libraries);
    return size;
}
