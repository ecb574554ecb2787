/* No parser of C++: it follows the head of a declaration up to the name, which stands before the first
 * "(", "{", "=" or ";". Whatever it is not sure of gets no names, and so is never left out. */
#include "runner/build/prelude/declaration.h"

typedef struct DeclarationReader {
    const PreludeCode *code;
    size_t at;
    size_t name, qualifier; /* the last two parts of the latest name, or NONE */
    bool has_class_key, is_enum, is_alias, is_template, is_extern, is_constexpr, is_local, is_pinned;
    bool unsure;
    DeclarationReading reading;
} DeclarationReader;

#define NONE SIZE_MAX

/* Their brackets hold no declarator. */
static const char *const bracketed_words[] = {
    "__attribute__", "__attribute", "alignas", "decltype", "__decltype", "__typeof__", "__typeof", "typeof",
    "noexcept",      "throw",       "asm",     "__asm__",  "__asm",      "explicit",   NULL};
/* Attributes that give a definition an effect even if nothing names it. */
static const char *const pinning_words[] = {"used",   "__used__",   "constructor", "__constructor__",
                                            "global", "destructor", "managed",     NULL};
static const char *const class_keys[] = {"struct", "class", "union", "enum", NULL};
static const char *const local_words[] = {"static", "inline", "__inline", "__inline__", "consteval", NULL};
static const char *const nameless_words[] = {
    "void",     "bool",  "char",     "short",    "int",  "long",          "float",      "double", "signed",
    "unsigned", "const", "volatile", "typename", "auto", "__extension__", "__restrict", "final",  NULL};
static const char *const puzzling_words[] = {"static_assert", "_Static_assert", "namespace", "requires",
                                             NULL};

bool code_is(const PreludeCode *code, size_t index, const char *spelling) {
    if (index >= code->tokens.count) {
        return false;
    }
    Span span = code->tokens.items[index].span;
    size_t size = span.end - span.start;
    return code->text[span.start] == spelling[0] && strncmp(code->text + span.start, spelling, size) == 0 &&
           spelling[size] == '\0';
}

const char *code_spell(const PreludeCode *code, size_t index, Text *buffer) {
    Span span = code->tokens.items[index].span;
    buffer->size = 0;
    text_append(buffer, code->text + span.start, span.end - span.start);
    return text_string(buffer);
}

/* The token's character if it is one mark of punctuation, else a space; NUL past the end. */
static char mark_at(const PreludeCode *code, size_t index) {
    if (index >= code->tokens.count) {
        return '\0';
    }
    const Token *token = &code->tokens.items[index];
    bool single = token->kind == TOKEN_PUNCTUATION && token->span.end == token->span.start + 1;
    return (char)(single ? code->text[token->span.start] : ' ');
}

static bool mark_among(const PreludeCode *code, size_t index, const char *marks) {
    char mark = mark_at(code, index);
    return mark && strchr(marks, mark);
}

static bool word_among(const PreludeCode *code, size_t index, const char *const *words) {
    while (*words && !code_is(code, index, *words)) {
        words++;
    }
    return *words != NULL;
}

static bool is_word(const PreludeCode *code, size_t index) {
    return index < code->tokens.count && code->tokens.items[index].kind == TOKEN_WORD;
}

size_t code_skip_group(const PreludeCode *code, size_t index) {
    return tokens_closing(code->text, &code->tokens, index) + 1;
}

static bool at(const DeclarationReader *reader, const char *spelling) {
    return code_is(reader->code, reader->at, spelling);
}

static void step(DeclarationReader *reader) {
    reader->at = code_skip_group(reader->code, reader->at);
}

/* A "<" that compares is taken for a bracket; the search then meets the end of the declaration. */
static void skip_angles(DeclarationReader *reader) {
    size_t start = reader->at;
    int depth = 0;
    do {
        bool is_body = at(reader, "{") && !code_is(reader->code, reader->at + 1, "}");
        if (is_body || mark_among(reader->code, reader->at, ";}") ||
            reader->at >= reader->code->tokens.count) {
            depth = -1;
            break;
        }
        depth += at(reader, "<") - at(reader, ">") - 2 * at(reader, ">>") - 3 * at(reader, ">>>");
        step(reader);
    } while (depth > 0);
    if (depth < 0) {
        reader->at = start;
        reader->unsure = true;
    }
}

static void skip_constraint(DeclarationReader *reader) {
    if (at(reader, "requires")) {
        reader->at++;
        if (at(reader, "(")) {
            step(reader);
        }
    }
    if (mark_among(reader->code, reader->at, "({")) {
        step(reader);
        return;
    }
    do {
        reader->at += at(reader, "::");
        reader->at += at(reader, "template");
        reader->unsure = reader->unsure || !is_word(reader->code, reader->at);
        reader->at += !reader->unsure;
        if (at(reader, "<")) {
            skip_angles(reader);
        }
    } while (!reader->unsure && at(reader, "::"));
}

static void skip_requires_clause(DeclarationReader *reader) {
    do {
        reader->at++;
        skip_constraint(reader);
    } while (!reader->unsure && (at(reader, "&&") || at(reader, "||")));
}

static void add_words(DeclarationReader *reader, size_t start, size_t end) {
    for (size_t i = start; i < end; i++) {
        if (is_word(reader->code, i) && !word_among(reader->code, i, nameless_words)) {
            array_push(&reader->reading.names, i);
        }
    }
}

/* A member that is defined outside its class goes with the class. */
static void add_name(DeclarationReader *reader, bool may_be_member) {
    if (reader->qualifier != NONE && !reader->is_alias) {
        array_push(&reader->reading.names, reader->qualifier);
    }
    if (reader->name != NONE && (reader->qualifier == NONE || !may_be_member)) {
        array_push(&reader->reading.names, reader->name);
    }
    reader->name = reader->qualifier = NONE;
}

/* Ends at a ";", or after a body unless more of the same declaration follows. Says whether it had a body. */
static bool skip_rest(DeclarationReader *reader, bool until_semicolon) {
    const PreludeCode *code = reader->code;
    bool has_body = false;
    while (reader->at < code->tokens.count && !mark_among(code, reader->at, ";}")) {
        bool is_body = at(reader, "{");
        has_body = has_body || is_body;
        step(reader);
        if (is_body && !until_semicolon && !mark_among(code, reader->at, ",{;") && !at(reader, "catch")) {
            return true;
        }
    }
    reader->at += at(reader, ";");
    return has_body;
}

static void finish_function(DeclarationReader *reader) {
    bool defines = skip_rest(reader, false);
    bool is_emitted = reader->is_pinned || !(reader->is_local || reader->is_constexpr);
    reader->unsure = reader->unsure || (defines && is_emitted && !reader->is_template);
}

static void read_function(DeclarationReader *reader) {
    const PreludeCode *code = reader->code;
    size_t after = code_skip_group(code, reader->at);
    bool is_bracketed_name =
        reader->name == NONE || mark_among(code, reader->at + 1, "*&") || mark_at(code, after) == '(';
    if (is_bracketed_name) {
        add_words(reader, reader->at, after);
    }
    if (!is_bracketed_name || !reader->is_alias) {
        add_name(reader, true);
    }
    finish_function(reader);
}

static void read_operator(DeclarationReader *reader) {
    const PreludeCode *code = reader->code;
    if (reader->at > 0 && code_is(code, reader->at - 1, "::") && !reader->is_alias) {
        reader->qualifier = NONE;
        add_name(reader, false);
    } else if (!reader->is_alias) {
        size_t open = reader->at + 2;
        while (open < code->tokens.count && !mark_among(code, open, "(;")) {
            open++;
        }
        reader->reading.is_operator = true;
        add_words(reader, open, code_skip_group(code, open));
    }
    finish_function(reader);
}

static void read_class(DeclarationReader *reader) {
    const PreludeCode *code = reader->code;
    add_name(reader, false);
    while (reader->at < code->tokens.count && !mark_among(code, reader->at, "{;}") && !reader->unsure) {
        if (at(reader, "<")) {
            skip_angles(reader);
        } else {
            step(reader);
        }
    }
    size_t body = reader->at;
    if (at(reader, "{")) {
        step(reader);
    }
    for (size_t i = body; reader->is_enum && i < reader->at; i++) {
        if (mark_among(code, i, "{,")) {
            add_words(reader, i + 1, i + 2);
        }
    }
    reader->has_class_key = false;
}

static void note_word(DeclarationReader *reader) {
    const PreludeCode *code = reader->code;
    if (word_among(code, reader->at, class_keys)) {
        reader->is_enum = reader->is_enum || at(reader, "enum");
        reader->has_class_key = reader->reading.is_type = true;
    } else if (at(reader, "typedef") || at(reader, "using")) {
        reader->is_alias = reader->reading.is_type = true;
    } else if (at(reader, "template")) {
        reader->is_template = true;
    } else if (at(reader, "extern")) {
        reader->is_extern = true;
    } else if (at(reader, "constexpr")) {
        reader->is_constexpr = true;
    } else if (word_among(code, reader->at, local_words)) {
        reader->is_local = true;
    } else if (word_among(code, reader->at, puzzling_words)) {
        reader->unsure = true;
    } else if (!word_among(code, reader->at, nameless_words)) {
        bool qualified =
            reader->at > 0 && (code_is(code, reader->at - 1, "::") || mark_at(code, reader->at - 1) == '~');
        reader->qualifier = qualified ? reader->name : NONE;
        reader->name = reader->at;
    }
    reader->at++;
}

/* Says whether the attribute places a variable on the device. */
static bool skip_attribute(DeclarationReader *reader) {
    size_t start = ++reader->at;
    if (at(reader, "(")) {
        step(reader);
    }
    bool on_device = false;
    for (size_t i = start; i < reader->at; i++) {
        reader->is_pinned = reader->is_pinned || word_among(reader->code, i, pinning_words);
        on_device = on_device || code_is(reader->code, i, "device") || code_is(reader->code, i, "constant");
    }
    return on_device;
}

static bool only_declares(const DeclarationReader *reader) {
    bool is_forward =
        reader->has_class_key && at(reader, ";") && word_among(reader->code, reader->at - 2, class_keys);
    return is_forward || reader->is_alias || reader->is_template || (reader->is_extern && !at(reader, "="));
}

/* The last name of a variable, an alias or a class without a body. A defined variable may have a constructor.
 */
static void finish_plain(DeclarationReader *reader, bool on_device) {
    if (reader->name != NONE && !only_declares(reader) && (!reader->is_constexpr || on_device)) {
        reader->unsure = true;
    }
    bool is_braced = at(reader, "{");
    add_name(reader, !reader->reading.is_type);
    skip_rest(reader, !is_braced);
}

static void read_head(DeclarationReader *reader) {
    const PreludeCode *code = reader->code;
    bool on_device = false;
    while (!reader->unsure && reader->at < code->tokens.count) {
        if (word_among(code, reader->at, bracketed_words)) {
            on_device = skip_attribute(reader) || on_device;
        } else if (at(reader, "operator")) {
            read_operator(reader);
            return;
        } else if (at(reader, "requires") && reader->is_template && reader->name == NONE) {
            skip_requires_clause(reader);
        } else if (is_word(code, reader->at)) {
            note_word(reader);
        } else if (at(reader, "<")) {
            skip_angles(reader);
        } else if (at(reader, "(")) {
            read_function(reader);
            return;
        } else if (reader->has_class_key && mark_among(code, reader->at, "{:")) {
            read_class(reader);
        } else if (at(reader, ",")) {
            add_name(reader, false);
            step(reader);
        } else if (mark_among(code, reader->at, ";={}")) {
            finish_plain(reader, on_device);
            return;
        } else {
            step(reader);
        }
    }
    skip_rest(reader, false);
}

DeclarationReading declaration_read(const PreludeCode *code, size_t start) {
    DeclarationReader reader = {.code = code, .at = start, .name = NONE, .qualifier = NONE};
    read_head(&reader);
    if (reader.unsure) {
        array_free(&reader.reading.names);
    }
    reader.reading.end = reader.at > start ? reader.at : start + 1;
    if (reader.reading.end > code->tokens.count) {
        reader.reading.end = code->tokens.count;
    }
    return reader.reading;
}
