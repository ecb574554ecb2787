/* Renames what the project declares, by kind: kernel1, function1, Type1, v1. A name changes wherever it
 * stands: in code, in PTX, in the strings that look it up, and in -D flags. */
#include <ctype.h>

#include "analysis/text/directives.h"
#include "base/pattern.h"
#include "passes/kit/visit.h"

/* Names that the language, CUDA or the standard library give a meaning, although a project may declare them.
 */
static const char bound_names[] = "main std x y z w begin end what value type first second size data";
static const char anonymous_pattern[] = "^(kernel|function|Type|space|v|m|k|MACRO|label)[0-9]+$";

typedef struct Name {
    const char *prefix;
    bool is_member;
    bool is_looked_up; /* strings may name it */
    bool is_flag;
} Name;

typedef struct Renamer {
    const Program *program;
    Map names; /* to Name, in the arena */
    Proposals *out;
} Renamer;

static Name *declare(Renamer *renamer, const char *word, const char *prefix) {
    if (!map_has(&renamer->names, word)) {
        Name *name = arena_new(&renamer->out->arena, sizeof *name);
        name->prefix = prefix;
        map_put(&renamer->names, word, name);
    }
    return map_get(&renamer->names, word);
}

static const char *prefix_for(const Node *declarer, const Node *name) {
    static const struct {
        const char *types, *prefix;
    } kinds[] = {
        {"type_identifier", "Type"}, {"namespace_identifier", "space"}, {"statement_identifier", "label"}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (node_is(name, kinds[i].types)) {
            return kinds[i].prefix;
        }
    }
    /* Within a function, `File file(path);` parses as a prototype but is a variable. */
    if (node_function_declarator(declarer) && !node_is_statement(declarer->parent)) {
        Span head = {declarer->parent->span.start, name->span.start};
        return lexical_has(name->source, head, "__global__") ? "kernel" : "function";
    }
    return node_is(declarer, "enumerator") ? "k" : node_is(name, "field_identifier") ? "m" : "v";
}

static bool is_declarer(const Node *node) {
    if (node_is(node, NODE_CLASSES " enum_specifier")) {
        return node_field(node, "body") || node_spells(node->next, ";");
    }
    return string_equal(node->field, "declarator") ||
           node_is(node, "enumerator alias_declaration type_parameter_declaration concept_definition "
                         "optional_type_parameter_declaration variadic_type_parameter_declaration") ||
           node_is(node->parent, "nested_namespace_specifier structured_binding_declarator") ||
           (node_is(node->parent, "namespace_definition namespace_alias_definition labeled_statement") &&
            node->field && !node->first);
}

static void find_in_code(Renamer *renamer) {
    ProgramSyntax trees = program_syntax_new(renamer->program);
    array_each (node, &trees.nodes) {
        const Node *word = node_is(*node, "statement_identifier") ? *node : node_declared_name(*node);
        if (word && !word->first && is_declarer(*node)) {
            Name *name = declare(renamer, visit_text(renamer->out, word), prefix_for(*node, word));
            name->is_member |= node_is(word, "field_identifier");
            name->is_looked_up |=
                !node_around(word, "compound_statement parameter_list field_declaration_list");
        }
    }
    program_syntax_free(&trees);
}

static void find_macros(Renamer *renamer, const Source *source) {
    Directives directives = directives_of(source);
    array_each (directive, &directives) {
        if (!directive_is(source, directive, "define")) {
            continue;
        }
        size_t name = directive->first + 2;
        declare(renamer, lexical_text(source, name, &renamer->out->arena), "MACRO");
        bool has_parameters =
            lexical_span(source, name, name + 1).end == lexical_span(source, name + 1, name + 2).start;
        for (size_t i = name + 2; has_parameters && i < lexical_closing(source, name + 1); i += 2) {
            declare(renamer, lexical_text(source, i, &renamer->out->arena), "v");
        }
    }
    array_free(&directives);
}

/* PTX may stand in a file of its own, or in a string, as may the source for NVRTC. */
static void find_kernels_in_text(Renamer *renamer, const Source *source) {
    static const char pattern[] = "(?:\\.entry|__global__\\s+void)\\s+([A-Za-z]\\w*)";
    Strings groups = {0};
    for (const char *rest = source->text; pattern_search(pattern, rest, &groups); strings_free(&groups)) {
        declare(renamer, groups.items[1], "kernel")->is_looked_up = true;
        rest = strstr(rest, groups.items[0]) + strlen(groups.items[0]);
    }
}

static void find_flags(Renamer *renamer, const Map *words) {
    array_each (step, &renamer->program->recipe.steps) {
        array_each (argument, &step->arguments) {
            const char *word =
                arena_copy(&renamer->out->arena, argument->value, strcspn(argument->value, "=("));
            if (argument->role == ARGUMENT_DEFINE && map_has(words, word)) {
                declare(renamer, word, "MACRO")->is_flag = true;
            }
        }
    }
}

/* Within text that is not code: as a word, as the start of PTX's parameter names, or in a mangled name. */
static void rename_in_text(const Source *source, Span span, const char *old, const char *new,
                           Proposals *out) {
    const char *text = source->text, *mangled = arena_format(&out->arena, "%zu%s", strlen(old), old);
    uint32_t size = (uint32_t)strlen(old), digits = (uint32_t)strlen(mangled) - size;
    for (uint32_t start = span.start; start + size <= span.end; start++) {
        const char *at = text + start;
        if (!string_starts(at, old)) {
            continue;
        }
        bool starts = start == 0 || !spelling_is_word_byte(at[-1]) || (start > 1 && at[-2] == '\\');
        if (starts && (!spelling_is_word_byte(at[size]) || string_starts(at + size, "_param_"))) {
            proposals_replace(out, source, (Span){start, start + size}, new);
        } else if (start >= digits && string_starts(at - digits, mangled)) {
            proposals_replace(out, source, (Span){start - digits, start + size},
                              arena_format(&out->arena, "%zu%s", strlen(new), new));
        }
    }
}

static bool belongs_to_another(const Source *source, size_t index, const Name *name) {
    return (lexical_is(source, index - 1, ". ->") && !name->is_member) ||
           (lexical_is(source, index - 1, "::") && lexical_is(source, index - 2, "std thrust cub cuda")) ||
           lexical_starts_directive(source, index - 1);
}

static void rename_in_file(const Source *source, const char *old, const char *new, const Name *name,
                           Proposals *out) {
    if (!source->text) {
        return;
    }
    if (source->kind == SOURCE_PTX && name->is_looked_up) {
        rename_in_text(source, span_of_file(source), old, new, out);
    }
    for (size_t i = 0; visit_is_code(source) && i < tokens_of(source)->count; i++) {
        Span span = lexical_span(source, i, i + 1);
        if (lexical_is(source, i, old) && !belongs_to_another(source, i, name)) {
            proposals_replace(out, source, span, new);
        } else if (name->is_looked_up && lexical_is_kind(source, i, TOKEN_STRING) &&
                   !lexical_is(source, i - 1, "extern")) {
            rename_in_text(source, span, old, new, out);
        }
    }
}

static void rename_in_flags(Recipe *recipe, const char *old, const char *new) {
    char *pattern = string_format("\\b\\Q%s\\E\\b", old);
    array_each (step, &recipe->steps) {
        array_each (argument, &step->arguments) {
            if (argument->role == ARGUMENT_DEFINE) {
                string_set(&argument->value, pattern_replace(pattern, argument->value, new));
            }
        }
    }
    free(pattern);
}

static const char *fresh_name(const char *prefix, Map *words, Arena *arena) {
    const char *fresh;
    size_t number = 1;
    do {
        fresh = arena_format(arena, "%s%zu", prefix, number++);
    } while (map_has(words, fresh));
    map_put(words, fresh, NULL);
    return fresh;
}

static bool is_renamed(const char *word) {
    return (isalpha((unsigned char)word[0]) || (word[0] & 0x80)) &&
           !spelling_among(word, strlen(word), bound_names) && !pattern_search(anonymous_pattern, word, NULL);
}

static void propose(const PassInput *input, Proposals *out) {
    Renamer renamer = {.program = input->program, .out = out};
    Map words = visit_count_words(input->program);
    find_in_code(&renamer);
    array_each (source, &input->program->sources) {
        if (visit_is_code(*source)) {
            find_macros(&renamer, *source);
        }
        if ((*source)->text && (*source)->kind != SOURCE_DATA && (*source)->kind != SOURCE_LIBRARY) {
            find_kernels_in_text(&renamer, *source);
        }
    }
    find_flags(&renamer, &words);
    array_each (entry, &renamer.names.entries) {
        const Name *name = entry->value;
        if (!is_renamed(entry->key)) {
            continue;
        }
        const char *fresh = fresh_name(name->prefix, &words, &out->arena);
        proposals_begin(out);
        array_each (source, &input->program->sources) {
            rename_in_file(*source, entry->key, fresh, name, out);
        }
        if (name->is_flag) {
            rename_in_flags(proposals_change_recipe(out, &input->program->recipe), entry->key, fresh);
        }
    }
    map_free(&words, NULL);
    map_free(&renamer.names, NULL);
}

const Pass pass_anonymous_names = {
    .name = "anonymous-names", .preserves = PRESERVES_MEANING, .may_grow = true, .propose = propose};
