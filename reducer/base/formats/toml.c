/* tree-sitter's grammar checks the syntax; what is left here is to give it meaning. */
#include "base/formats/toml.h"

#include <tree_sitter/api.h>

const TSLanguage *tree_sitter_toml(void);

enum { MOST_NESTING = 32, MOST_QUOTED_BYTES = 100 };

typedef struct TomlReader {
    Arena *arena;
    const char *name, *bytes;
    Error *error;
} TomlReader;

static bool is(TSNode node, const char *type) {
    return string_equal(ts_node_type(node), type);
}

static unsigned line_of(TSNode node) {
    return ts_node_start_point(node).row + 1;
}

static char *text_of(const TomlReader *reader, TSNode node) {
    uint32_t start = ts_node_start_byte(node);
    return arena_copy(reader->arena, reader->bytes + start, ts_node_end_byte(node) - start);
}

static bool refuse(const TomlReader *reader, TSNode node, const char *problem, const char *what) {
    return error_set(reader->error, "%s:%u: %s %s", reader->name, line_of(node), problem, what);
}

static bool add_code_point(Text *out, unsigned long code) {
    static const unsigned char leads[] = {0, 0xC0, 0xE0, 0xF0};
    unsigned more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    text_char(out, (char)(leads[more] | code >> 6 * more));
    while (more-- > 0) {
        text_char(out, (char)(0x80 | (code >> 6 * more & 0x3F)));
    }
    return code > 0 && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
}

/* `at` follows a backslash. Returns the end of the escape, or NULL if it stands for no character. */
static const char *add_escape(Text *out, const char *at) {
    static const char letters[] = "btnfr\"\\", meanings[] = "\b\t\n\f\r\"\\";
    if (*at == 'u' || *at == 'U') {
        size_t size = *at == 'u' ? 4 : 8;
        char *digits = string_slice(at + 1, size);
        bool sound = add_code_point(out, strtoul(digits, NULL, 16));
        free(digits);
        return sound ? at + 1 + size : NULL;
    }
    const char *letter = strchr(letters, *at);
    if (!letter) {
        return at + strspn(at, " \t\n");
    }
    text_char(out, meanings[letter - letters]);
    return at + 1;
}

static const char *read_string(const TomlReader *reader, TSNode node) {
    char *written = string_replace(text_of(reader, node), "\r\n", "\n");
    size_t quotes = string_starts(written, "\"\"\"") || string_starts(written, "'''") ? 3 : 1;
    written[strlen(written) - quotes] = '\0';
    Text text = {0};
    const char *at = written + quotes + (written[quotes] == '\n');
    while (at && *at) {
        if (*at == '\\' && *written == '"') {
            at = add_escape(&text, at + 1);
        } else {
            text_char(&text, *at++);
        }
    }
    const char *string = at ? arena_string(reader->arena, text_string(&text)) : NULL;
    if (!string) {
        refuse(reader, node, "an escape stands for no usable character in", text_of(reader, node));
    }
    text_free(&text);
    free(written);
    return string;
}

static const char *read_number(const TomlReader *reader, TSNode node) {
    char *digits = string_replace(text_of(reader, node), "_", "");
    int base = string_starts(digits, "0x")   ? 16
               : string_starts(digits, "0o") ? 8
               : string_starts(digits, "0b") ? 2
                                             : 0;
    const char *number = base ? arena_format(reader->arena, "%llu", strtoull(digits + 2, NULL, base))
                              : arena_string(reader->arena, digits + (*digits == '+'));
    free(digits);
    return number;
}

static Toml *add_child(const TomlReader *reader, Toml *parent, const char *key, TSNode node) {
    Toml *child = arena_new(reader->arena, sizeof *child);
    *child = (Toml){.kind = TOML_TABLE, .line = line_of(node), .key = key};
    *(parent->last ? &parent->last->next : &parent->first) = child;
    parent->last = child;
    return child;
}

/* The member that a key, dotted or not, names. What is missing is made, as an empty table. */
static Toml *enter(const TomlReader *reader, Toml *table, TSNode key, bool *is_new) {
    if (is(key, "dotted_key")) {
        Toml *outer = enter(reader, table, ts_node_named_child(key, 0), is_new);
        outer = outer && outer->kind == TOML_ARRAY && outer->last ? outer->last : outer;
        if (outer && outer->kind != TOML_TABLE) {
            refuse(reader, key, "there is a value already in the place of", text_of(reader, key));
            return NULL;
        }
        return outer ? enter(reader, outer, ts_node_named_child(key, 1), is_new) : NULL;
    }
    const char *name = is(key, "bare_key") ? text_of(reader, key) : read_string(reader, key);
    Toml *member = table->first;
    while (member && !string_equal(member->key, name)) {
        member = member->next;
    }
    *is_new = !member;
    return member || !name ? member : add_child(reader, table, name, key);
}

static bool read_children(const TomlReader *reader, TSNode node, Toml *parent);

static bool read_value(const TomlReader *reader, TSNode node, Toml *value) {
    if (is(node, "array") || is(node, "inline_table")) {
        value->kind = is(node, "array") ? TOML_ARRAY : TOML_TABLE;
        return read_children(reader, node, value);
    }
    value->kind = is(node, "string")                         ? TOML_STRING
                  : is(node, "boolean")                      ? TOML_BOOLEAN
                  : is(node, "integer") || is(node, "float") ? TOML_NUMBER
                                                             : TOML_DATE;
    value->text = value->kind == TOML_STRING   ? read_string(reader, node)
                  : value->kind == TOML_NUMBER ? read_number(reader, node)
                                               : text_of(reader, node);
    return value->text != NULL;
}

/* A pair, a [table] or an [[element]]. */
static bool read_member(const TomlReader *reader, TSNode node, Toml *table) {
    TSNode key = ts_node_named_child(node, 0);
    bool is_new = false, is_element = is(node, "table_array_element");
    Toml *member = enter(reader, table, key, &is_new);
    if (!member) {
        return false;
    }
    if (!is_new && !(is_element && member->kind == TOML_ARRAY)) {
        return error_set(reader->error, "%s:%u: %s is set twice\n  the first is in line %u", reader->name,
                         line_of(node), text_of(reader, key), member->line);
    }
    if (is_element) {
        member->kind = TOML_ARRAY;
        member = add_child(reader, member, NULL, node);
    }
    return is(node, "pair") ? read_value(reader, ts_node_named_child(node, 1), member)
                            : read_children(reader, node, member);
}

static bool read_children(const TomlReader *reader, TSNode node, Toml *parent) {
    bool sound = true;
    for (uint32_t i = 0; sound && i < ts_node_named_child_count(node); i++) {
        TSNode child = ts_node_named_child(node, i);
        if (is(child, "pair") || is(child, "table") || is(child, "table_array_element")) {
            sound = read_member(reader, child, parent);
        } else if (is(node, "array") && !is(child, "comment")) {
            sound = read_value(reader, child, add_child(reader, parent, NULL, child));
        }
    }
    return sound;
}

static bool refuse_syntax(const TomlReader *reader, TSNode node) {
    const char *start = reader->bytes + ts_node_start_byte(node) - ts_node_start_point(node).column;
    size_t size = strcspn(start, "\r\n");
    return error_set(reader->error,
                     "%s:%u: this is not TOML: %.*s\n"
                     "  write key = \"text\", in quotes; between 'single quotes' a backslash is plain",
                     reader->name, line_of(node), (int)(size < MOST_QUOTED_BYTES ? size : MOST_QUOTED_BYTES),
                     start);
}

/* An error node may begin with whole lines that are sound. */
static bool check_syntax(const TomlReader *reader, TSNode node, unsigned depth) {
    if (depth > MOST_NESTING) {
        return error_set(reader->error, "%s:%u: values nest more than %d deep, which is cured's limit",
                         reader->name, line_of(node), MOST_NESTING);
    }
    bool broken = ts_node_is_error(node) || ts_node_is_missing(node);
    for (uint32_t i = 0; i < ts_node_child_count(node); i++) {
        TSNode child = ts_node_child(node, i);
        bool is_whole = is(child, "pair") || is(child, "table") || is(child, "table_array_element") ||
                        is(child, "comment");
        if (broken && !is_whole) {
            return refuse_syntax(reader, child);
        }
        if (!check_syntax(reader, child, depth + 1)) {
            return false;
        }
    }
    /* What is missing may be a line break, which has no node to be seen. */
    return !(broken || ts_node_has_error(node)) || refuse_syntax(reader, node);
}

/* The grammar gets ASCII alone, at the same offsets, so the encoding of comments cannot matter. */
static TSTree *parse_masked(const char *bytes, size_t size) {
    char *masked = string_slice(bytes, size);
    for (size_t i = 0; i < size; i++) {
        masked[i] = (char)(masked[i] & 0x80 ? 'z' : masked[i]);
    }
    TSParser *parser = ts_parser_new();
    ts_parser_set_language(parser, tree_sitter_toml());
    TSTree *tree = ts_parser_parse_string(parser, NULL, masked, (uint32_t)size);
    ts_parser_delete(parser);
    free(masked);
    return tree;
}

const Toml *toml_parse(Arena *arena, const char *name, const char *bytes, size_t size, Error *error) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    if (memchr(bytes, '\0', size)) {
        error_set(error, "%s:1: this is not text, or it is UTF-16\n  save it as UTF-8", name);
        return NULL;
    }
    const char *text = arena_copy(arena, bytes, size);
    TomlReader reader = {arena, name,
                         text + (string_starts(text, byte_order_mark) ? strlen(byte_order_mark) : 0), error};
    TSTree *tree = parse_masked(reader.bytes, strlen(reader.bytes));
    Toml *root = arena_new(arena, sizeof *root);
    bool sound = check_syntax(&reader, ts_tree_root_node(tree), 0) &&
                 read_children(&reader, ts_tree_root_node(tree), root);
    ts_tree_delete(tree);
    return sound ? root : NULL;
}
