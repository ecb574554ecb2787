/* A definition is a name after a type, followed by a body or, for a variable, by a value or a semicolon. */
#include "analysis/graph/definers.h"

#include "program/lexical.h"

bool sources_add_new(Sources *files, const Source *file) {
    array_each (known, files) {
        if (*known == file) {
            return false;
        }
    }
    array_push(files, file);
    return true;
}

static bool has_body(const Source *source, size_t name) {
    static const char starts[] = "{ : -> =";
    size_t at = name + 1;
    if (lexical_is(source, name, "operator")) {
        for (at++; lexical_token(source, at) && !lexical_is(source, at, "(");) {
            at++;
        }
    }
    at = lexical_is(source, at, "<") ? lexical_skip_angles(source, at) : at;
    if (!lexical_is(source, at, "(")) {
        return false;
    }
    do {
        at = lexical_skip(source, at);
    } while (lexical_is_word(source, at) || lexical_is(source, at, "("));
    return lexical_is(source, at, starts);
}

static bool is_declarator(const Source *source, size_t name) {
    static const char type_ends[] = "* & > >> ::";
    static const char keywords[] = "return else";
    static const char followers[] = "= ; [ ( {";
    return (lexical_is(source, name - 1, type_ends) ||
            (lexical_is_word(source, name - 1) && !lexical_is(source, name - 1, keywords))) &&
           lexical_is(source, name + 1, followers);
}

static bool is_member_of(const Source *source, size_t name, const char *class) {
    name -= lexical_is(source, name - 1, "~");
    return !class || !lexical_is(source, name - 1, "::") || lexical_equals(source, name - 2, class) ||
           !lexical_is_word(source, name - 2);
}

static bool defines(const Source *source, const char *word, const char *class, bool is_function) {
    if (source->kind != SOURCE_CODE || (class && !strstr(source->text, class))) {
        return false;
    }
    for (const char *text = strstr(source->text, word); text; text = strstr(text + 1, word)) {
        size_t at = lexical_index(source, (uint32_t)(text - source->text));
        if (lexical_equals(source, at, word) && is_member_of(source, at, class) &&
            (is_function ? has_body(source, at) : is_declarator(source, at))) {
            return true;
        }
    }
    return false;
}

bool definers_add(const Program *program, const char *name, const char *class, bool is_function,
                  Sources *files) {
    const char *word = name + (name[0] == '~');
    bool added = false;
    array_each (source, &program->sources) {
        added |= *word && defines(*source, word, class, is_function) && sources_add_new(files, *source);
    }
    return added;
}

bool definers_add_for(const Program *program, const Decl *decl, Sources *files) {
    bool is_member = decl->scope && decl->scope->kind == DECL_CLASS;
    return definers_add(program, decl_is(decl, DECL_IS_OPERATOR) ? "operator" : decl->name,
                        is_member ? decl->scope->name : NULL, decl_is_function(decl), files);
}
