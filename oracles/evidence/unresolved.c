#include "oracles/evidence/unresolved.h"

#include "base/pattern.h"
#include "oracles/evidence/wording.h"
#include "program/includes.h"

/* The name, any template arguments, balanced parentheses, and what may stand before the body. */
#define DEFINITION "\\b%s\\s*(?:<[^;{}()]*>\\s*)?(\\((?:[^()]++|(?1))*+\\))[\\w\\s&]*(?:(?::|->)[^;{}]*)?\\{"

static bool step_defines(const Program *program, const Step *step, const char *definition) {
    Sources files = step_unit(step) ? includes_closure(program, step) : (Sources){0};
    bool defines = false;
    array_each (file, &files) {
        defines = defines || ((*file)->text && pattern_search(definition, (*file)->text, NULL));
    }
    array_free(&files);
    array_each (argument, &step->arguments) {
        const Step *input = argument->reads ? recipe_step(&program->recipe, argument->reads) : NULL;
        defines = defines || (input && step_defines(program, input, definition));
    }
    return defines;
}

const char *unresolved_linkage(const Program *program, const Failure *failure) {
    const Step *link = failure->step ? recipe_step(&program->recipe, failure->step) : NULL;
    char *symbol = wording_extract("[Uu]ndefined reference to [`']([^']+)'", failure->message, 1);
    char *name = wording_bare_name(symbol);
    const char *linkage = NULL;
    if (link && name && !name[wording_word_length(name)]) {
        char *definition = string_format(DEFINITION, name);
        if (step_defines(program, link, definition)) {
            linkage = string_equal(symbol, name) ? "C" : "C++";
        }
        free(definition);
    }
    free(name);
    free(symbol);
    return linkage;
}

Strings unresolved_instances(const char *output) {
    static const char other_words[] = "\\b(?:(?:un)?signed|bool|char|short|int|long|float|double|true|false|"
                                      "\\d+)\\b(*SKIP)(*FAIL)|\\w+|\\W";
    Strings lines = strings_split(output, "\n"), instances = {0};
    array_each (line, &lines) {
        char *arguments = wording_extract("[Uu]ndefined reference to [`'][^(']*?<([^(']*)>", *line, 1);
        char *plain = arguments ? pattern_replace(other_words, arguments, "") : NULL;
        if (plain) {
            strings_add_new(&instances, plain);
        }
        free(plain);
        free(arguments);
    }
    strings_free(&lines);
    return instances;
}
