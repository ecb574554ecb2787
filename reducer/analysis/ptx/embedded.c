/* PTX in a string is reduced where it stands, once the string is raw: its bytes are then the module's. */
#include "analysis/ptx/embedded.h"

#include "program/lexical.h"

/* Every module has it, and inline assembly has not. */
#define PTX_SIGN ".version"

static bool append_escaped(const char *text, Span inside, Text *value) {
    static const char written[] = "nt\"'\\?", meant[] = "\n\t\"'\\?";
    for (uint32_t at = inside.start; at < inside.end; at++) {
        if (text[at] != '\\') {
            text_char(value, text[at]);
            continue;
        }
        at += text[at + 1] == '\r' ? 2 : 1;
        const char *escape = text[at] ? strchr(written, text[at]) : NULL;
        if (escape) {
            text_char(value, meant[escape - written]);
        } else if (text[at] != '\n') {
            return false;
        }
    }
    return true;
}

/* Empty unless the token is a whole raw string. */
static Span raw_inside(const char *text, Span token) {
    const char *open =
        text[token.start] == 'R' ? memchr(text + token.start, '(', token.end - token.start) : NULL;
    if (!open) {
        return (Span){0};
    }
    uint32_t start = (uint32_t)(open - text) + 1, closing = start - token.start - 1;
    return start + closing <= token.end ? (Span){start, token.end - closing} : (Span){0};
}

static bool append_value(const char *text, Span token, Text *value) {
    Span raw = raw_inside(text, token);
    if (!span_is_empty(raw)) {
        text_append(value, text + raw.start, raw.end - raw.start);
        return true;
    }
    return text[token.start] == '"' && append_escaped(text, (Span){token.start + 1, token.end - 1}, value);
}

static void find_in(const Source *source, const char *sign, Literals *found) {
    const Tokens *tokens = tokens_of(source);
    for (size_t first = 0, end; first < tokens->count; first = end + 1) {
        Text value = {0};
        bool plain = true;
        for (end = first; end < tokens->count && tokens->items[end].kind == TOKEN_STRING &&
                          !tokens->items[end].in_directive;
             end++) {
            plain = plain && append_value(source->text, tokens->items[end].span, &value);
        }
        if (plain && strstr(text_string(&value), sign)) {
            Span span = {tokens->items[first].span.start, tokens->items[end - 1].span.end};
            bool is_assembly =
                lexical_is(source, first - 1, "(") &&
                lexical_is(source, first - 2 - lexical_is(source, first - 2, "volatile __volatile__"),
                           "asm __asm__");
            Span raw = end == first + 1 ? raw_inside(source->text, span) : (Span){0};
            array_push(found, (Literal){source, span, text_take(&value), raw, is_assembly});
        }
        text_free(&value);
    }
}

Literals literals_find(const Program *program, const char *sign) {
    Literals found = {0};
    array_each (source, &program->sources) {
        if ((*source)->kind == SOURCE_CODE && memmem((*source)->text, (*source)->size, sign, strlen(sign))) {
            find_in(*source, sign, &found);
        }
    }
    return found;
}

Literals literals_find_ptx(const Program *program) {
    Literals found = literals_find(program, PTX_SIGN), others = literals_find(program, ".reg");
    array_each (literal, &others) {
        if (literal->is_assembly) {
            array_push(&found, *literal);
            literal->value = NULL;
        }
    }
    literals_free(&others);
    return found;
}

void literals_free(Literals *literals) {
    array_each (literal, literals) {
        free(literal->value);
    }
    array_free(literals);
}

const char *literal_spell_raw(Arena *arena, const char *text) {
    const char *delimiter = "";
    for (int number = 1; strstr(text, arena_format(arena, ")%s\"", delimiter)); number++) {
        delimiter = arena_format(arena, "end%d", number);
    }
    return arena_format(arena, "R\"%s(%s)%s\"", delimiter, text, delimiter);
}

PtxModules ptx_modules_find(const Program *program) {
    PtxModules modules = {0};
    array_each (source, &program->sources) {
        if ((*source)->kind == SOURCE_PTX && (*source)->text) {
            array_push(&modules, (PtxModule){.source = *source, .span = {0, (uint32_t)(*source)->size}});
        }
    }
    Literals literals = literals_find_ptx(program);
    array_each (literal, &literals) {
        if (!span_is_empty(literal->raw)) {
            array_push(&modules, (PtxModule){.source = literal->source,
                                             .span = literal->raw,
                                             .is_assembly = literal->is_assembly});
        }
    }
    literals_free(&literals);
    array_each (module, &modules) {
        module->ptx = ptx_parse(module->source->text, module->span);
    }
    return modules;
}

void ptx_modules_free(PtxModules *modules) {
    array_each (module, modules) {
        ptx_free(&module->ptx);
    }
    array_free(modules);
}
