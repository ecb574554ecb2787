/* The text after a merge: one unit after another, main's last. What an earlier unit has already said is left
 * out, and a private name that it has used otherwise is numbered. C gets the casts that C++ asks for. */
#include "analysis/guard/policy.h"
#include "passes/files/merge.h"
#include "passes/kit/visit.h"

typedef struct Merger {
    const Program *program;
    Analysis *analysis; /* may be NULL */
    const Failure *failure;
    bool renames_cause;
    const char *path;
    Map items;   /* the spellings of the earlier units' items, with their namespaces */
    Map defined; /* the names that they define, each to whether it is private to its unit */
    Proposals *out;
} Merger;

/* What changes in one unit. */
typedef struct MergeChanges {
    Spans dropped; /* in order */
    Map renamed;
    Strings items;
    Map defined;
    const DeclGraph *graph; /* only where C becomes C++ */
    Span main;              /* its definition, which may not stand in extern "C" */
} MergeChanges;

static bool is_at_file_scope(const Node *node) {
    return node_is_declaration(node) && !node_is(node, "namespace_definition linkage_specification") &&
           !node_around(node, "field_declaration_list compound_statement");
}

static bool is_definition(const Node *item) {
    while (node_is(item, "template_declaration")) {
        item = node_named(item, node_named_count(item) - 1);
    }
    if (node_is(item, "declaration")) {
        return !node_function_declarator(item) && !lexical_has(item->source, item->span, "extern");
    }
    return node_is(item, "function_definition type_definition alias_declaration") || node_field(item, "body");
}

static bool is_private(const Node *item, const Node *name) {
    const Node *space = node_around(item, "namespace_definition");
    return (space && !node_field(space, "name")) || node_is(name, "type_identifier") ||
           lexical_has(item->source, (Span){item->span.start, name->span.start}, "static const constexpr");
}

static const char *in_scope(const Node *item, const char *text, Proposals *out) {
    for (const Node *space = item; space; space = space->parent) {
        if (node_is(space, "namespace_definition") && node_field(space, "name")) {
            text = arena_format(&out->arena, "%s::%s", visit_text(out, node_field(space, "name")), text);
        }
    }
    return text;
}

static void survey_item(const Merger *merger, const Node *item, size_t number, MergeChanges *changes) {
    Proposals *out = merger->out;
    const Node *name = node_declared_name(item);
    const char *spelling = in_scope(item, lexical_spelling(item->source, item->span, &out->arena), out);
    bool is_variable = node_is(item, "declaration") && is_definition(item) &&
                       !lexical_has(item->source, item->span, "const constexpr");
    if (map_has(&merger->items, spelling) && !is_variable) {
        array_push(&changes->dropped, node_whole_span(item));
        return;
    }
    strings_add(&changes->items, spelling);
    if (!node_is(name, "identifier type_identifier") || node_is(name->parent, "qualified_identifier") ||
        !is_definition(item)) {
        return;
    }
    const char *word = visit_text(out, name), *scoped = in_scope(item, word, out);
    changes->main = string_equal(scoped, "main") ? item->span : changes->main;
    if (map_has(&merger->defined, scoped) && (is_private(item, name) || map_get(&merger->defined, scoped))) {
        map_put(&changes->renamed, word, arena_format(&out->arena, "%s%zu", word, number));
    }
    map_put(&changes->defined, scoped, is_private(item, name) ? changes : NULL);
}

static MergeChanges survey(const Merger *merger, const Source *source, size_t number) {
    MergeChanges changes = {0};
    Syntax *syntax = syntax_new(source);
    for (const Node *node = syntax_root(syntax); node;) {
        bool is_item = is_at_file_scope(node);
        if (is_item) {
            survey_item(merger, node, number, &changes);
        }
        node = is_item ? node_skip(node) : node_walk(node);
    }
    syntax_delete(syntax);
    return changes;
}

/* NULL if the token stays as it is. */
static const char *new_spelling(const Merger *merger, UnitText unit, size_t index,
                                const MergeChanges *changes) {
    const Source *source = unit.source;
    Arena *arena = &merger->out->arena;
    if (lexical_is_kind(source, index, TOKEN_WORD) && changes->renamed.entries.count > 0) {
        return lexical_is(source, index - 1, ". ->")
                   ? NULL
                   : map_get(&changes->renamed, lexical_text(source, index, arena));
    }
    for (size_t i = 0; lexical_is_kind(source, index, TOKEN_HEADER) && i < includes_of(source)->count; i++) {
        const Include *include = &includes_of(source)->items[i];
        if (span_contains(lexical_span(source, index, index + 1), include->name)) {
            const Source *header = includes_resolve(merger->program, unit.step, source, include);
            return header && !units_names_library(source, include, header)
                       ? units_include_text(merger->path, header->path, arena)
                       : NULL;
        }
    }
    return NULL;
}

static bool is_untyped(const Type *type) {
    return string_equal(type->canonical, "void *") || string_equal(type->canonical, "const void *");
}

/* The type that C turns a `void *` into unasked, if one starts with the token. A cast binds tighter than any
 * operator with two operands. */
static const Type *unwritten_cast(const DeclGraph *graph, const Source *source, Span token) {
    Codes codes = graph ? graph_codes_in(graph, source, token) : (Codes){0};
    array_each (slot, &codes) {
        const Code *code = *slot;
        bool is_operand = code->kind == CODE_CALL || code->children.count < 2;
        if (is_operand && is_untyped(code->type) && code->converted->kind == TYPE_POINTER &&
            !is_untyped(code->converted) && !lexical_is(source, lexical_index(source, token.start), "NULL")) {
            return code->converted;
        }
    }
    return NULL;
}

static void write_changed(Merger *merger, UnitText unit, const MergeChanges *changes, Span part) {
    const Tokens *tokens = tokens_of(unit.source);
    uint32_t done = part.start;
    size_t dropped = 0;
    while (dropped < changes->dropped.count && changes->dropped.items[dropped].start < part.start) {
        dropped++;
    }
    for (size_t i = 0; i < tokens->count && tokens->items[i].span.start < part.end; i++) {
        Span span = tokens->items[i].span;
        if (span.start < done) {
            continue;
        }
        bool drops = dropped < changes->dropped.count && span.start >= changes->dropped.items[dropped].start;
        const char *text = drops ? "" : new_spelling(merger, unit, i, changes);
        const Type *cast = drops ? NULL : unwritten_cast(changes->graph, unit.source, span);
        merger->renames_cause |=
            text && !drops && policy_keeps_spelling(merger->analysis, merger->failure, unit.source, span);
        if (cast) {
            proposals_copy(merger->out, unit.source, (Span){done, span.start});
            proposals_write(merger->out, arena_format(&merger->out->arena, "(%s)", cast->spelling));
            done = span.start;
        }
        if (text) {
            proposals_copy(merger->out, unit.source, (Span){done, span.start});
            proposals_write_for(merger->out, text, unit.source, span);
            done = drops ? changes->dropped.items[dropped++].end : span.end;
        }
    }
    proposals_copy(merger->out, unit.source, (Span){done, done > part.end ? done : part.end});
}

static void write_as_c(Merger *merger, UnitText unit, const MergeChanges *changes, Span part) {
    bool has_code = lexical_count(unit.source, part) > 0;
    proposals_write(merger->out, has_code ? "extern \"C\" {\n" : "");
    write_changed(merger, unit, changes, part);
    proposals_write(merger->out, has_code ? "\n}\n" : "");
}

static void write_unit(Merger *merger, UnitText unit, size_t number) {
    bool changes_language = string_ends(unit.source->path, ".c") && !string_ends(merger->path, ".c");
    MergeChanges changes = survey(merger, unit.source, number);
    changes.graph = changes_language && merger->analysis ? analysis_graph(merger->analysis) : NULL;
    Span all = span_of_file(unit.source), plain = changes_language ? changes.main : all;
    write_as_c(merger, unit, &changes, (Span){0, plain.start});
    write_changed(merger, unit, &changes, plain);
    write_as_c(merger, unit, &changes, (Span){plain.end, all.end});
    proposals_write(merger->out, "\n");
    array_each (item, &changes.items) {
        map_put(&merger->items, *item, NULL);
    }
    array_each (entry, &changes.defined.entries) {
        map_put(&merger->defined, entry->key, entry->value ? merger : NULL);
    }
    array_free(&changes.dropped);
    map_free(&changes.renamed, NULL);
    strings_free(&changes.items);
    map_free(&changes.defined, NULL);
}

bool merge_text(const PassInput *input, const UnitTexts *units, UnitText leader, Proposals *out) {
    Merger merger = {.program = input->program,
                     .analysis = input->analysis,
                     .failure = input->failure,
                     .path = leader.source->path,
                     .out = out};
    size_t number = 0;
    proposals_create_file(out, merger.path, SOURCE_CODE);
    for (int with_main = 0; with_main < 2; with_main++) {
        array_each (unit, units) {
            if (lexical_has(unit->source, span_of_file(unit->source), "main") == with_main) {
                write_unit(&merger, *unit, ++number);
            }
        }
    }
    map_free(&merger.items, NULL);
    map_free(&merger.defined, NULL);
    return !merger.renames_cause;
}
