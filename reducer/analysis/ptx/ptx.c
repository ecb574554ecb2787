/* One loop over the tokens, without recursion: `open` is the innermost item that has not ended yet. */
#include "analysis/ptx/ptx.h"

#include <ctype.h>

typedef struct PtxParser {
    Ptx *ptx;
    size_t next; /* token */
    size_t open; /* item */
} PtxParser;

static bool at_end(const PtxParser *parser) {
    return parser->next >= parser->ptx->tokens.count;
}

/* NUL past the last token. */
static char initial(const Ptx *ptx, size_t token) {
    if (token >= ptx->tokens.count) {
        return '\0';
    }
    return ptx->text[ptx->tokens.items[token].span.start];
}

static bool next_starts(const PtxParser *parser, const char *initials) {
    char first = initial(parser->ptx, parser->next);
    return first && strchr(initials, first);
}

static bool is_name(const Ptx *ptx, size_t token) {
    char first = initial(ptx, token);
    return isalpha((unsigned char)first) || first == '_' || first == '$' || first == '%';
}

/* `directives` is like ".entry .func ", with a space after each. */
static bool is_directive(const Ptx *ptx, size_t token, const char *directives) {
    if (initial(ptx, token) != '.') {
        return false;
    }
    Span span = ptx->tokens.items[token].span;
    size_t size = span.end - span.start;
    const char *found = memmem(directives, strlen(directives), ptx->text + span.start, size);
    return found && found[size] == ' ';
}

static void begin_item(PtxParser *parser, PtxKind kind) {
    uint32_t start = parser->ptx->tokens.items[parser->next].span.start;
    array_push(&parser->ptx->items, (PtxItem){kind, {start, start}, {0}, parser->open, parser->next, 0});
    parser->open = parser->ptx->items.count - 1;
}

static void take(PtxParser *parser) {
    parser->ptx->tokens.items[parser->next++].item = parser->open;
}

static void take_declared(PtxParser *parser) {
    PtxItem *item = &parser->ptx->items.items[parser->open];
    PtxToken *token = &parser->ptx->tokens.items[parser->next];
    token->declares = true;
    item->name = span_is_empty(item->name) ? token->span : item->name;
    take(parser);
}

static void end_item(PtxParser *parser) {
    PtxItem *item = &parser->ptx->items.items[parser->open];
    item->end_token = parser->next;
    item->span.end = parser->ptx->tokens.items[parser->next - 1].span.end;
    parser->open = item->parent;
}

/* Through the next `;`, or up to a `}` that closes what is around it. */
static void take_statement(PtxParser *parser, bool declaring) {
    size_t depth = 0;
    for (bool ended = false; !ended && !at_end(parser) && (depth > 0 || !next_starts(parser, "}"));) {
        ended = next_starts(parser, ";");
        depth += next_starts(parser, "{");
        depth -= next_starts(parser, "}");
        declaring = declaring && !next_starts(parser, "=");
        if (declaring && is_name(parser->ptx, parser->next)) {
            take_declared(parser);
        } else {
            take(parser);
        }
    }
}

/* A directive without a `;` ends with its line, or where something else plainly starts. */
static void parse_open_directive(PtxParser *parser, PtxKind kind) {
    begin_item(parser, kind);
    do {
        take(parser);
    } while (!at_end(parser) && !parser->ptx->tokens.items[parser->next].starts_line &&
             !next_starts(parser, ".{};"));
    end_item(parser);
}

static void parse_statement(PtxParser *parser, PtxKind kind) {
    begin_item(parser, kind);
    if (next_starts(parser, "}")) {
        take(parser);
    } else {
        take_statement(parser, kind == PTX_VARIABLE);
    }
    end_item(parser);
}

static void parse_section(PtxParser *parser) {
    begin_item(parser, PTX_DEBUG);
    for (bool ended = false; !ended && !at_end(parser); take(parser)) {
        ended = next_starts(parser, "}");
    }
    end_item(parser);
}

static void parse_label(PtxParser *parser) {
    begin_item(parser, PTX_LABEL);
    take_declared(parser);
    take(parser);
    if (is_directive(parser->ptx, parser->next, ".callprototype .calltargets .branchtargets ")) {
        take_statement(parser, false);
    }
    end_item(parser);
}

static void parse_parameter(PtxParser *parser) {
    begin_item(parser, PTX_PARAMETER);
    while (!at_end(parser) && !next_starts(parser, ",){;")) {
        if (is_name(parser->ptx, parser->next)) {
            take_declared(parser);
        } else {
            take(parser);
        }
    }
    end_item(parser);
}

/* Leaves the function open if it has a body. */
static void parse_function_head(PtxParser *parser) {
    begin_item(parser, PTX_FUNCTION);
    bool in_list = false, named = false;
    while (!at_end(parser) && !next_starts(parser, "{;")) {
        if (next_starts(parser, "(),")) {
            in_list = !next_starts(parser, ")");
            take(parser);
        } else if (in_list) {
            parse_parameter(parser);
        } else if (is_directive(parser->ptx, parser->next, ".pragma ")) {
            parse_statement(parser, PTX_DIRECTIVE);
        } else if (named) {
            parse_open_directive(parser, PTX_DIRECTIVE);
        } else if (is_name(parser->ptx, parser->next)) {
            take_declared(parser);
            named = true;
        } else {
            take(parser);
        }
    }
    bool has_body = next_starts(parser, "{");
    if (!at_end(parser)) {
        take(parser);
    }
    if (!has_body) {
        end_item(parser);
    }
}

static void parse_item(PtxParser *parser) {
    const Ptx *ptx = parser->ptx;
    size_t next = parser->next, keyword = next + is_directive(ptx, next, ".visible .extern .weak ");
    if (next_starts(parser, "}") && parser->open != PTX_TOP) {
        take(parser);
        end_item(parser);
    } else if (next_starts(parser, "{")) {
        begin_item(parser, PTX_BLOCK);
        take(parser);
    } else if (is_name(ptx, next) && initial(ptx, next + 1) == ':') {
        parse_label(parser);
    } else if (is_directive(ptx, next, ".version .target .address_size ")) {
        parse_open_directive(parser, PTX_HEADER);
    } else if (is_directive(ptx, next, ".file .loc ")) {
        parse_open_directive(parser, PTX_DEBUG);
    } else if (is_directive(ptx, next, ".section ")) {
        parse_section(parser);
    } else if (is_directive(ptx, keyword, ".entry .func ")) {
        parse_function_head(parser);
    } else if (is_directive(ptx, next, ".pragma .alias ")) {
        parse_statement(parser, PTX_DIRECTIVE);
    } else {
        parse_statement(parser, next_starts(parser, ".") ? PTX_VARIABLE : PTX_INSTRUCTION);
    }
}

/* Without a component: `%tid.x` gives `%tid`. The caller frees the result. */
static char *name_of(const Ptx *ptx, size_t token) {
    Span span = ptx->tokens.items[token].span;
    char *name = string_slice(ptx->text + span.start, span.end - span.start);
    name[strcspn(name, ".")] = '\0';
    return name;
}

static void add_mention(Ptx *ptx, const char *name, size_t token) {
    Indexes *tokens = map_get(&ptx->mentions, name);
    if (!tokens) {
        tokens = memory_new(sizeof *tokens);
        map_put(&ptx->mentions, name, tokens);
    }
    array_push(tokens, token);
}

/* `%r<8>` declares %r0 to %r7, so `%r5` is also filed under `%r<`. */
static void index_mentions(Ptx *ptx) {
    for (size_t token = 0; token < ptx->tokens.count; token++) {
        if (!is_name(ptx, token)) {
            continue;
        }
        char *name = name_of(ptx, token);
        add_mention(ptx, name, token);
        size_t stem = strlen(name);
        while (isdigit((unsigned char)name[stem - 1])) {
            stem--;
        }
        if (name[stem]) {
            name[stem] = '<';
            name[stem + 1] = '\0';
            add_mention(ptx, name, token);
        }
        free(name);
    }
}

Ptx ptx_parse(const char *text, Span part) {
    Ptx ptx = {.text = text};
    ptx.tokens = ptx_tokens_split(text, part, &ptx.comments);
    PtxParser parser = {&ptx, 0, PTX_TOP};
    while (!at_end(&parser)) {
        parse_item(&parser);
    }
    while (parser.open != PTX_TOP) {
        end_item(&parser);
    }
    index_mentions(&ptx);
    return ptx;
}

static void delete_indexes(void *indexes) {
    array_free((Indexes *)indexes);
    free(indexes);
}

void ptx_free(Ptx *ptx) {
    array_free(&ptx->tokens);
    array_free(&ptx->comments);
    array_free(&ptx->items);
    map_free(&ptx->mentions, delete_indexes);
}

static size_t first_not_below(const Indexes *sorted, size_t wanted) {
    size_t low = 0, high = sorted->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (sorted->items[middle] < wanted) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static void add_users(const Ptx *ptx, size_t declaring, Indexes *users) {
    size_t own = ptx->tokens.items[declaring].item;
    const PtxItem *item = &ptx->items.items[own];
    const PtxItem *scope = item->parent == PTX_TOP ? NULL : &ptx->items.items[item->parent];
    char *name = name_of(ptx, declaring);
    if (initial(ptx, declaring + 1) == '<') {
        string_set(&name, string_format("%s<", name));
    }
    const Indexes *mentions = map_get(&ptx->mentions, name);
    free(name);
    for (size_t index = mentions && scope ? first_not_below(mentions, scope->first_token) : 0;
         mentions && index < mentions->count && (!scope || mentions->items[index] < scope->end_token);
         index++) {
        const PtxToken *token = &ptx->tokens.items[mentions->items[index]];
        /* A function and its prototype declare one thing; any other second declaration hides the first. */
        if (token->item != own && (!token->declares || item->kind == PTX_FUNCTION)) {
            array_push(users, token->item);
        }
    }
}

Indexes ptx_users(const Ptx *ptx, size_t item) {
    Indexes users = {0};
    const PtxItem *declaration = &ptx->items.items[item];
    for (size_t token = declaration->first_token;
         !span_is_empty(declaration->name) && token < declaration->end_token; token++) {
        if (ptx->tokens.items[token].declares && ptx->tokens.items[token].item == item) {
            add_users(ptx, token, &users);
        }
    }
    return users;
}
