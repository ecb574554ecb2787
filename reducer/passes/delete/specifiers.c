/* Removes specifiers and attributes, from a function's declarations and its definition together.
 * Those that mostly speak to the reader are tidied away; those that steer the compiler are put to the test.
 */
#include "passes/kit/units.h"
#include "passes/kit/visit.h"

static const char harmless[] =
    "const constexpr static inline explicit noexcept override final mutable register "
    "__restrict__ __restrict __forceinline__ __inline__";
/* clang lets a template call a function of the other side, so the gate does not miss a `__host__`. */
static const char potent[] =
    "__host__ volatile virtual __noinline__ __launch_bounds__ __maxnreg__ __cluster_dims__ "
    "__grid_constant__ __attribute__ __align__ alignas __managed__ thread_local";
static const char with_arguments[] = "noexcept explicit __launch_bounds__ __maxnreg__ __cluster_dims__ "
                                     "__attribute__ __align__ alignas";

typedef struct Occurrence {
    const Source *source;
    Span span;
} Occurrence;

typedef Array(Occurrence) Occurrences;

static void occurrences_delete(void *occurrences) {
    array_free((Occurrences *)occurrences);
    free(occurrences);
}

/* The function in whose head the node stands, or NULL. */
static const Node *function_headed_by(const Node *node) {
    const Node *item =
        node_around(node, "function_definition declaration field_declaration compound_statement");
    return node_function_declarator(item) ? item : NULL;
}

/* Without these a header's definition would clash between units, and a local would not live on. */
static bool decides_storage(const Program *program, const Node *node, size_t index) {
    return lexical_is(node->source, index, "static inline constexpr __forceinline__ __inline__") &&
           (node_around(node, "compound_statement") ? lexical_is(node->source, index, "static")
                                                    : !units_has(program, node->source));
}

/* Compilers only warn when a string literal is given to a `char *`, but that is not C++. */
static bool protects_literals(const Source *source, size_t index) {
    return lexical_is(source, index, "const") && lexical_is(source, index + 1, "char") &&
           lexical_is(source, index + 2, "*");
}

/* nvcc lets device code read a host's global only if that is a constant. The gate, which parses for the host,
 * does not see this. */
static bool lets_device_read(const Syntax *syntax, const Node *node, size_t index) {
    const Source *source = node->source;
    const Node *declaration = node_around(node, "declaration");
    if (!lexical_is(source, index, "const constexpr") || !declaration ||
        node_around(node, "compound_statement") || function_headed_by(node)) {
        return false;
    }
    for (const Node *part = declaration->first; part; part = part->next) {
        const Node *name = node_is(part, "init_declarator") ? node_declared_name(part) : NULL;
        for (size_t at = 0; name && at < tokens_of(source)->count; at++) {
            Span use = lexical_span(source, at, at + 1);
            const Node *function =
                visit_mentions(use, name) ? node_around(syntax_at(syntax, use), "function_definition") : NULL;
            if (function &&
                lexical_has(source, (Span){function->span.start, use.start}, "__global__ __device__")) {
                return true;
            }
        }
    }
    return false;
}

/* The same in each declaration of one function: its name, the word, and how often that stood before. */
static const char *key_of(const Node *node, size_t index, Proposals *out) {
    const Source *source = node->source;
    const Node *function = function_headed_by(node);
    if (!function) {
        return arena_format(&out->arena, "%s:%zu", source->path, index);
    }
    const char *word = lexical_text(source, index, &out->arena);
    size_t earlier = 0;
    for (size_t i = lexical_index(source, function->span.start); i < index; i++) {
        earlier += lexical_is(source, i, word);
    }
    return arena_format(&out->arena, "%s %s %zu", visit_text(out, node_declared_name(function)), word,
                        earlier);
}

static void collect(const Program *program, const Syntax *syntax, const char *words, Map *groups,
                    Proposals *out) {
    const Source *source = syntax_root(syntax)->source;
    for (size_t i = 0; i < tokens_of(source)->count; i++) {
        if (!lexical_is(source, i, words) || tokens_of(source)->items[i].in_directive) {
            continue;
        }
        const Node *node = syntax_at(syntax, lexical_span(source, i, i + 1));
        if (decides_storage(program, node, i) || protects_literals(source, i) ||
            lets_device_read(syntax, node, i)) {
            continue;
        }
        bool has_arguments = lexical_is(source, i, with_arguments) && lexical_is(source, i + 1, "(");
        size_t last = has_arguments ? lexical_closing(source, i + 1) : i;
        const char *key = key_of(node, i, out);
        if (!map_has(groups, key)) {
            map_put(groups, key, memory_new(sizeof(Occurrences)));
        }
        Occurrences *group = map_get(groups, key);
        array_push(group, (Occurrence){source, lexical_span(source, i, last + 1)});
    }
}

static void propose_words(const PassInput *input, const char *words, Proposals *out) {
    ProgramSyntax trees = program_syntax_new(input->program);
    Map groups = {0};
    array_each (syntax, &trees.trees) {
        collect(input->program, *syntax, words, &groups, out);
    }
    array_each (entry, &groups.entries) {
        proposals_begin(out);
        array_each (occurrence, (Occurrences *)entry->value) {
            visit_cut(out, occurrence->source, occurrence->span);
        }
    }
    map_free(&groups, occurrences_delete);
    program_syntax_free(&trees);
}

static void propose_harmless(const PassInput *input, Proposals *out) {
    propose_words(input, harmless, out);
}

static void propose_potent(const PassInput *input, Proposals *out) {
    propose_words(input, potent, out);
}

const Pass pass_specifiers = {
    .name = "specifiers", .style = PASS_TIDY, .is_cosmetic = true, .propose = propose_harmless};
const Pass pass_attributes = {.name = "attributes", .propose = propose_potent};
