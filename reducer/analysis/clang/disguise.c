#include "analysis/clang/disguise.h"

#include "program/lexical.h"

static bool is_built_by_clang(const Step *step) {
    bool is = step->compiler != NULL;
    array_each (argument, &step->arguments) {
        is |= string_starts(argument->option, "-ccbin") && strstr(argument->value, "clang");
    }
    return is;
}

/* clang defines __CUDA__ where nvcc has __NVCC__. NULL for any other word. */
static const char *disguise_of(const Source *source, size_t at) {
    const char *word = source->text + lexical_token(source, at)->span.start;
    return lexical_is(source, at, "__NVCC__")                                      ? "__CUDA__"
           : lexical_is(source, at, "__CUDA__") || string_starts(word, "__clang_") ? "__none_"
                                                                                   : NULL;
}

const Source *disguised_source(const Source *source, const Step *step) {
    if (source->kind != SOURCE_CODE || is_built_by_clang(step) ||
        !(strstr(source->text, "__clang_") || strstr(source->text, "__NVCC__") ||
          strstr(source->text, "__CUDA__"))) {
        return NULL;
    }
    char *text = memcpy(memory_new(source->size + 1), source->text, source->size);
    for (size_t hash = 0; hash < tokens_of(source)->count; hash++) {
        bool asks =
            lexical_starts_directive(source, hash) && lexical_is(source, hash + 1, "if ifdef ifndef elif");
        for (size_t at = hash, end = asks ? lexical_directive_end(source, hash) : 0; at < end; at++) {
            const char *other = disguise_of(source, at);
            for (size_t i = 0; other && other[i]; i++) {
                text[lexical_token(source, at)->span.start + i] = other[i];
            }
        }
    }
    const Source *disguised = source_new(source->path, source->kind, text, source->size);
    free(text);
    return disguised;
}
