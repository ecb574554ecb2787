/* Writes out what a typedef or an alias stands for, and `auto` for a long type that the value already has. */
#include "passes/kit/meaning.h"
#include "passes/kit/rewrite.h"

static bool is_simple(const Decl *alias) {
    size_t after = lexical_index(alias->source, alias->name_span.end);
    return alias->kind == DECL_ALIAS && span_is_empty(alias->group) && !span_is_empty(alias->type_span) &&
           lexical_is(alias->source, after, "= ;") && !lexical_has(alias->source, alias->type_span, "{ [") &&
           !meaning_has_hidden_use(alias);
}

/* NULL if the type cannot be named there. */
static const char *spelling_at(Rewrite *rewrite, const Decl *alias, const Use *use) {
    const Type *type = alias->type;
    const Decl *scope = alias->parent;
    if (!scope || (scope->source == use->source && span_contains(scope->whole, use->span))) {
        return lexical_spelling(alias->source, alias->type_span, &rewrite->arena);
    }
    bool is_plain = !type->is_const && !type->is_reference && type->kind != TYPE_DEPENDENT;
    return is_plain && !meaning_is_generic(alias) ? type->canonical : NULL;
}

/* Of an alias template, with the use's arguments put in; `name` grows to hold them. NULL if one is missing,
 * or would mean something else there. */
static const char *instance_at(Rewrite *rewrite, const Decl *alias, const Use *use, Span *name) {
    const Source *source = alias->source;
    Span header, angles;
    Spans parameters = meaning_angle_items(source, lexical_index(source, alias->template_header.start) + 1,
                                           &header, &rewrite->arena);
    Spans arguments = meaning_angle_items(use->source, meaning_token(use) + 1, &angles, &rewrite->arena);
    bool is_beside = !alias->parent ||
                     (alias->parent->source == use->source && span_contains(alias->parent->whole, use->span));
    if (!is_beside || !arguments.count || arguments.count != parameters.count ||
        lexical_has(source, header, "... =")) {
        return NULL;
    }
    name->end = angles.end;
    const char *text = "";
    for (size_t at = lexical_index(source, alias->type_span.start);
         at < lexical_index(source, alias->type_span.end); at++) {
        const char *word = lexical_text(source, at, &rewrite->arena);
        for (size_t i = 0; i < parameters.count && !lexical_is(source, at - 1, ":: . ->"); i++) {
            Span argument = arguments.items[i];
            if (lexical_is(source, lexical_index(source, parameters.items[i].end) - 1, word)) {
                bool is_type = lexical_has(source, parameters.items[i], "class typename");
                bool stands_alone = lexical_is(source, at - 1, "< , =") &&
                                    lexical_is(source, at + 1, is_type ? "> >> , * & ;" : "> , ;");
                if (!stands_alone && lexical_count(use->source, argument) > 1) {
                    return NULL;
                }
                word = arena_copy(&rewrite->arena, use->source->text + argument.start,
                                  argument.end - argument.start);
                break;
            }
        }
        text = arena_format(&rewrite->arena, "%s %s", text, word);
    }
    return text;
}

static bool ends_with_star(const Decl *alias) {
    return lexical_is(alias->source, lexical_index(alias->source, alias->type_span.end) - 1, "* &");
}

/* In `const Pointer p` the `const` would come to mean what is pointed to, and in `Pointer p, q` the star
 * would be p's alone. */
static bool star_would_slip(const Decl *alias, const Use *use, Span name) {
    bool is_in_argument =
        lexical_has(use->source, name, "* &") && !lexical_has(alias->source, alias->type_span, "<");
    return (alias->type->kind == TYPE_POINTER || alias->type->is_reference || ends_with_star(alias) ||
            is_in_argument) &&
           (lexical_is(use->source, lexical_index(use->source, name.start) - 1, "const volatile") ||
            (use->owner && !span_is_empty(use->owner->group)));
}

static bool resolve(Rewrite *rewrite, const Decl *alias) {
    if (!is_simple(alias)) {
        return false;
    }
    Uses uses = meaning_written_uses(rewrite->graph, alias, &rewrite->arena);
    array_each (slot, &uses) {
        const Use *use = *slot;
        Span name = meaning_qualified_span(use);
        const char *spelling = span_is_empty(alias->template_header)
                                   ? spelling_at(rewrite, alias, use)
                                   : instance_at(rewrite, alias, use, &name);
        size_t before = lexical_index(use->source, name.start) - 1;
        if (lexical_is(use->source, before, "typename") &&
            !lexical_is(use->source, meaning_token(use) + 1, "::")) {
            name.start = lexical_span(use->source, before, before + 1).start;
        }
        if (!spelling || star_would_slip(alias, use, name)) {
            return false;
        }
        bool is_cast = lexical_count(alias->source, alias->type_span) > 1 &&
                       alias->type->kind != TYPE_CLASS && use->code && use->code->span.start == name.start &&
                       lexical_is(use->source, lexical_index(use->source, name.end), "(");
        rewrite_replace(rewrite, use->source, name,
                        is_cast ? arena_format(&rewrite->arena, "(%s)", spelling) : spelling);
    }
    /* Replaced rather than deleted, so that a change to the text that was read conflicts with this one. */
    array_each (decl, &alias->redeclarations) {
        rewrite_replace(rewrite, (*decl)->source, (*decl)->whole, "");
    }
    return uses.count > 0;
}

static bool deduce(Rewrite *rewrite, const Decl *variable) {
    const Source *source = variable->source;
    Span written = variable->type_span, value = variable->initializer;
    if (variable->kind != DECL_LOCAL || !span_is_empty(variable->group) || span_is_empty(value) ||
        source->text[value.start] != '=' || variable->type->is_reference ||
        !lexical_has(source, written, ":: <")) {
        return false;
    }
    const Code *code = graph_code_at(
        rewrite->graph, source,
        lexical_span(source, lexical_index(source, value.start) + 1, lexical_index(source, value.end)));
    if (!code || code->kind == CODE_LIST || !string_equal(code->type->canonical, variable->type->canonical)) {
        return false;
    }
    rewrite_replace(rewrite, source, written, "auto");
    return true;
}

static void propose_aliases(const PassInput *input, Proposals *out) {
    rewrite_entities(input, out, resolve);
}

static void propose_deductions(const PassInput *input, Proposals *out) {
    rewrite_entities(input, out, deduce);
}

const Pass pass_aliases = {
    .name = "aliases", .style = PASS_TIDY, .preserves = PRESERVES_MEANING, .propose = propose_aliases};
const Pass pass_deduced_types = {.name = "deduced-types", .style = PASS_TIDY, .propose = propose_deductions};
