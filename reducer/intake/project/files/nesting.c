/* Each branch of a conditional starts at the depth of its #if, as each may open the same block. */
#include "intake/project/files/nesting.h"

#include "program/token.h"

typedef struct Nesting {
    size_t depth;
    Array(size_t) at_conditionals;
} Nesting;

static void follow_directive(Nesting *nesting, const char *name) {
    if (string_starts(name, "if")) {
        array_push(&nesting->at_conditionals, nesting->depth);
    } else if (nesting->at_conditionals.count && string_starts(name, "el")) {
        nesting->depth = *array_last(&nesting->at_conditionals);
    } else if (nesting->at_conditionals.count && string_starts(name, "endif")) {
        nesting->at_conditionals.count--;
    }
}

uint32_t nesting_first_line_past(const Source *source, size_t most) {
    const Tokens *tokens = tokens_of(source);
    Nesting nesting = {0};
    uint32_t line = 0;
    for (size_t index = 0; !line && index < tokens->count; index++) {
        const Token *token = &tokens->items[index];
        const char *text = source->text + token->span.start;
        if (token->in_directive) {
            if (!token->starts_line && token[-1].starts_line) {
                follow_directive(&nesting, text);
            }
        } else if (*text == '{' && ++nesting.depth > most) {
            line = source_line_at(source, token->span.start);
        } else if (*text == '}' && nesting.depth > 0) {
            nesting.depth--;
        }
    }
    array_free(&nesting.at_conditionals);
    return line;
}
