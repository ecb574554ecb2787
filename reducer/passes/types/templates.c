/* Puts its argument in the place of each template parameter that only ever gets one, and drops those that
 * nothing names. A template that loses them all becomes an ordinary class or function. */
#include "analysis/guard/policy.h"
#include "passes/kit/meaning.h"
#include "passes/kit/rewrite.h"

typedef struct Instantiation {
    Rewrite *rewrite;
    const Decl *template;
    Decls texts; /* its declarations, and the members that are defined outside it */
    const char *values[SELECTION_SIZE];
    Selection selection;
} Instantiation;

static bool is_specialized(const DeclGraph *graph, const Decl *template) {
    array_each (decl, &graph->decls) {
        if ((*decl)->primary == template) {
            return true;
        }
    }
    return false;
}

static Decls texts_of(const Decl *template) {
    Decls texts = {0};
    array_each (decl, &template->redeclarations) {
        array_push(&texts, *decl);
    }
    array_each (member, &template->children) {
        array_each (decl, &(*member)->entity->redeclarations) {
            if ((*decl)->parent != template && (*decl)->scope == template) {
                array_push(&texts, *decl);
            }
        }
    }
    return texts;
}

/* Such a class is about to lose its own arguments, and then has a shorter name. */
static bool is_sole_instance(const DeclGraph *graph, const char *value) {
    array_each (slot, &graph->decls) {
        const Decl *class = *slot;
        if (class->kind == DECL_CLASS && class->instances.count == 1 &&
            string_starts(value, class->qualified) && value[strlen(class->qualified)] == '<' &&
            !is_specialized(graph, class) && !lexical_has(class->source, class->template_header, "...")) {
            return true;
        }
    }
    return false;
}

/* NULL if it gets several, one that has no name, or one that must go first. */
static const char *only_argument(Rewrite *rewrite, const Decl *template, size_t index) {
    const char *value = NULL;
    array_each (instance, &template->instances) {
        const char *own = index < instance->count ? instance->arguments[index] : NULL;
        if (own && value && !string_equal(own, value)) {
            return NULL;
        }
        value = own ? own : value;
    }
    if (value && is_sole_instance(rewrite->graph, value)) {
        return NULL;
    }
    const Type *type = template->template_parameters.items[index]->type;
    if (value && type->kind == TYPE_BOOL) {
        return string_equal(value, "0") ? "false" : "true";
    }
    return value && type->kind == TYPE_ENUM ? arena_format(&rewrite->arena, "%s(%s)", type->canonical, value)
                                            : value;
}

static Spans header_items(Rewrite *rewrite, const Decl *decl, Span *header) {
    size_t first = lexical_index(decl->source, decl->template_header.start);
    Spans items = meaning_angle_items(decl->source, first + 1, header, &rewrite->arena);
    header->start = decl->template_header.start;
    return span_is_empty(decl->template_header) ? (Spans){0} : items;
}

/* "" if it has none. */
static const char *parameter_name(Rewrite *rewrite, const Source *source, Span item) {
    size_t first = lexical_index(source, item.start), end = first;
    while (end < lexical_index(source, item.end) && !lexical_is(source, end, "=")) {
        end++;
    }
    bool is_named = end > first + 1 && lexical_is_kind(source, end - 1, TOKEN_WORD);
    return is_named ? lexical_text(source, end - 1, &rewrite->arena) : "";
}

static void choose_parameters(Instantiation *instantiation, bool only_unnamed) {
    const Decl *template = instantiation->template;
    for (size_t i = 0; i < template->template_parameters.count && i < SELECTION_SIZE; i++) {
        const Decl *parameter = template->template_parameters.items[i];
        const PassInput *input = instantiation->rewrite->input;
        if (policy_keeps_name(input->analysis, input->failure, parameter)) {
            continue;
        }
        instantiation->values[i] = only_unnamed ? NULL : only_argument(instantiation->rewrite, template, i);
        if ((instantiation->values[i] || !parameter->uses.count) &&
            !lexical_has(parameter->source, parameter->whole, "...")) {
            instantiation->selection |= selection_of(i);
        }
    }
}

/* The text that stands for a parameter at that token. */
static const char *spelling_at(Rewrite *rewrite, const Source *source, size_t at, const Type *type,
                               const char *value) {
    bool is_operand =
        !lexical_is(source, at - 1, "( [ , < <<< =") || !lexical_is(source, at + 1, ") ] , > >>> ;");
    /* A type's zero is "0" and its suffix. */
    if (type->kind == TYPE_INTEGER && is_operand && type->zero && type->zero[0] == '0') {
        return arena_format(&rewrite->arena, "%s%s", value, type->zero + 1);
    }
    /* The `const` of `const T` would come to mean what is pointed to. */
    if (string_ends(value, "*") && lexical_is(source, at - 1, "const")) {
        rewrite_delete(rewrite, source, lexical_span(source, at - 1, at));
        return arena_format(&rewrite->arena, "%sconst", value);
    }
    bool is_cast = strchr(value, ' ') && lexical_is(source, at + 1, "(");
    return is_cast ? arena_format(&rewrite->arena, "(%s)", value) : value;
}

static void substitute(Rewrite *rewrite, const Decl *decl, const char *name, const Type *type,
                       const char *value) {
    const Source *source = decl->source;
    for (size_t at = lexical_index(source, decl->whole.start); at < lexical_index(source, decl->whole.end);
         at++) {
        if (lexical_is(source, at, name) && !lexical_is(source, at - 1, ". -> ::")) {
            rewrite_replace(rewrite, source, lexical_span(source, at, at + 1),
                            spelling_at(rewrite, source, at, type, value));
        }
    }
}

static bool rewrite_text(Instantiation *instantiation, const Decl *decl) {
    Rewrite *rewrite = instantiation->rewrite;
    Span header;
    Spans items = header_items(rewrite, decl, &header);
    if (items.count != instantiation->template->template_parameters.count) {
        return false;
    }
    if (rewrite_delete_items(rewrite, decl->source, &items, instantiation->selection)) {
        /* In a header, only `inline` lets several units go on defining it. */
        bool needs_inline = meaning_is_header(rewrite->graph, decl->source) && decl_is_function(decl) &&
                            decl->body_code && !decl_is(decl, DECL_IS_KERNEL) &&
                            (!decl->parent || decl->parent->kind != DECL_CLASS) &&
                            !lexical_has(decl->source, decl->whole, "inline static __forceinline__");
        rewrite_replace(rewrite, decl->source, header, needs_inline ? "inline" : "");
    }
    for (size_t i = 0; i < items.count && i < SELECTION_SIZE; i++) {
        if (instantiation->values[i]) {
            substitute(rewrite, decl, parameter_name(rewrite, decl->source, items.items[i]),
                       instantiation->template->template_parameters.items[i]->type, instantiation->values[i]);
        }
    }
    return true;
}

/* The `template void f<int>();` that holds the use, or an empty span. */
static Span explicit_instantiation(const Use *use) {
    const Source *source = use->source;
    size_t first = meaning_token(use), last = first;
    while (first > 0 && !lexical_is(source, first, "template") && !lexical_is(source, first - 1, "; { }")) {
        first--;
    }
    if (use->code || !lexical_is(source, first, "template") || lexical_is(source, first + 1, "<") ||
        lexical_is(source, first - 1, ":: . ->")) {
        return (Span){0};
    }
    while (last < tokens_of(source)->count && !lexical_is(source, last, ";")) {
        last++;
    }
    return lexical_span(source, first - lexical_is(source, first - 1, "extern"), last + 1);
}

static void drop_arguments(Instantiation *instantiation, const Use *use) {
    Rewrite *rewrite = instantiation->rewrite;
    Span whole;
    Spans items = meaning_angle_items(use->source, meaning_token(use) + 1, &whole, &rewrite->arena);
    Selection all = selection_of(instantiation->template->template_parameters.count) - 1;
    if (instantiation->selection == all) {
        Span request = explicit_instantiation(use);
        rewrite_delete(rewrite, use->source, span_is_empty(request) ? whole : request);
    } else if (rewrite_delete_items(rewrite, use->source, &items, instantiation->selection) &&
               decl_is_function(instantiation->template) && use_call(use)) {
        rewrite_delete(rewrite, use->source, whole);
    }
}

static bool names_later_type(const Instantiation *instantiation, const char *value) {
    const DeclGraph *graph = instantiation->rewrite->graph;
    const Decl *template = instantiation->template;
    array_each (slot, &graph->decls) {
        const Decl *type = *slot;
        if ((type->kind == DECL_CLASS || type->kind == DECL_ENUM) && type == type->entity && *type->name &&
            string_starts(value, type->qualified) && strchr(" <", value[strlen(type->qualified)]) &&
            !meaning_is_declared_at(graph, type, template->source, template->whole.start)) {
            return true;
        }
    }
    return false;
}

/* A template may come before the types that it is given; an ordinary declaration must follow them. */
static bool follow_arguments(Instantiation *instantiation, const Uses *uses) {
    const Decl *template = instantiation->template;
    bool must_move = false;
    for (size_t i = 0; i < SELECTION_SIZE; i++) {
        must_move |= instantiation->values[i] && names_later_type(instantiation, instantiation->values[i]);
    }
    for (size_t i = 0; must_move && instantiation->texts.count == 1 && i < uses->count; i++) {
        const Decl *user = meaning_outermost(uses->items[i]->owner);
        if (user && user != template && meaning_outermost(template) == template) {
            Rewrite *rewrite = instantiation->rewrite;
            rewrite_replace(rewrite, user->source, (Span){user->whole.start, user->whole.start}, "\n");
            /* All but its last byte, so that the deletion of the whole does not apply to the copy. */
            rewrite_copy(rewrite, template->source, (Span){template->whole.start, template->whole.end - 1});
            rewrite_write(rewrite, template->source->text[template->whole.end - 1] == ';' ? ";\n" : "}\n");
            rewrite_delete_entity(rewrite, template);
            return true;
        }
    }
    return !must_move;
}

static bool drop_parameters(Rewrite *rewrite, const Decl *template, bool only_unnamed) {
    if (!decl_is(template, DECL_IS_TEMPLATE) || decl_is(template, DECL_IS_SPECIALIZATION) ||
        !template->uses.count || is_specialized(rewrite->graph, template)) {
        return false;
    }
    Instantiation instantiation = {.rewrite = rewrite, .template = template, .texts = texts_of(template)};
    Uses uses = meaning_written_uses(rewrite->graph, template, &rewrite->arena);
    choose_parameters(&instantiation, only_unnamed);
    bool is_sound = instantiation.selection != 0;
    array_each (decl, &instantiation.texts) {
        is_sound = is_sound && rewrite_text(&instantiation, *decl);
    }
    array_each (use, &uses) {
        drop_arguments(&instantiation, *use);
    }
    is_sound = is_sound && follow_arguments(&instantiation, &uses);
    array_free(&instantiation.texts);
    return is_sound;
}

static bool instantiate(Rewrite *rewrite, const Decl *template) {
    return drop_parameters(rewrite, template, false);
}

/* An instance with a lambda tells no argument, so what seems to be the only one may not be. */
static bool drop_unnamed(Rewrite *rewrite, const Decl *template) {
    bool is_unsure = false;
    array_each (instance, &template->instances) {
        for (size_t i = 0; i < instance->count; i++) {
            is_unsure |= !instance->arguments[i];
        }
    }
    return is_unsure && drop_parameters(rewrite, template, true);
}

static void propose(const PassInput *input, Proposals *out) {
    rewrite_entities(input, out, instantiate);
    rewrite_entities(input, out, drop_unnamed);
}

const Pass pass_templates = {
    .name = "templates", .style = PASS_TIDY, .preserves = PRESERVES_MEANING, .propose = propose};
