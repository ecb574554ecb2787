/* A definition is a name after a type, followed by a body or, for a variable, by a value or a semicolon. */
#include "analysis/graph/definers.h"

#include "analysis/text/scan.h"

bool sources_add_new(Sources *files, const Source *file) {
    array_each (known, files) {
        if (*known == file) {
            return false;
        }
    }
    array_push(files, file);
    return true;
}

static bool has_body(Scan scan, size_t name) {
    static const char *const starts[] = {"{", ":", "->", "=", NULL};
    size_t at = name + 1;
    if (scan_is(scan, name, "operator")) {
        for (at++; scan_token(scan, at) && !scan_is(scan, at, "(");) {
            at++;
        }
    }
    at = scan_is(scan, at, "<") ? scan_skip_angles(scan, at) : at;
    if (!scan_is(scan, at, "(")) {
        return false;
    }
    do {
        at = scan_skip(scan, at);
    } while (scan_is_word(scan, at) || scan_is(scan, at, "("));
    return scan_among(scan, at, starts);
}

static bool is_declarator(Scan scan, size_t name) {
    static const char *const type_ends[] = {"*", "&", ">", ">>", "::", NULL};
    static const char *const keywords[] = {"return", "else", NULL};
    static const char *const followers[] = {"=", ";", "[", "(", "{", NULL};
    return (scan_among(scan, name - 1, type_ends) ||
            (scan_is_word(scan, name - 1) && !scan_among(scan, name - 1, keywords))) &&
           scan_among(scan, name + 1, followers);
}

static bool is_member_of(Scan scan, size_t name, const char *class) {
    name -= scan_is(scan, name - 1, "~");
    return !class || !scan_is(scan, name - 1, "::") || scan_is(scan, name - 2, class) ||
           !scan_is_word(scan, name - 2);
}

static bool defines(const Source *source, const char *word, const char *class, bool is_function) {
    if (source->kind != SOURCE_CODE || (class && !strstr(source->text, class))) {
        return false;
    }
    for (const char *text = strstr(source->text, word); text; text = strstr(text + 1, word)) {
        Scan scan = scan_of(source);
        size_t at = scan_from(scan, (uint32_t)(text - source->text));
        if (scan_is(scan, at, word) && is_member_of(scan, at, class) &&
            (is_function ? has_body(scan, at) : is_declarator(scan, at))) {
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
