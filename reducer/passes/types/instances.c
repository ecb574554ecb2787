/* Gives each way in which a template is used a copy of its own, so that each copy has one instantiation and
 * can be taken apart: `Buffer<float> a; Buffer<int> b;` becomes `Buffer<float> a; Buffer2<int> b;`. */
#include "passes/kit/meaning.h"
#include "passes/kit/rewrite.h"

enum { MOST_COPIES = 4 };

static bool is_candidate(const DeclGraph *graph, const Decl *template) {
    if (!decl_is(template, DECL_IS_TEMPLATE) || decl_is(template, DECL_IS_SPECIALIZATION | DECL_IS_KERNEL) ||
        template->instances.count < 2 || template->redeclarations.count != 1 ||
        meaning_has_hidden_use(template) || decl_is(template, DECL_IS_OPERATOR)) {
        return false;
    }
    /* Two spellings may be one instantiation, whose copies would no longer share their variables. */
    array_each (decl, &graph->decls) {
        bool is_state = (*decl)->kind == DECL_GLOBAL ||
                        ((*decl)->kind == DECL_LOCAL && decl_is(*decl, DECL_IS_STATIC | DECL_IS_SHARED));
        if (is_state && !(*decl)->type->is_const && (*decl)->source == template->source &&
            span_contains(template->whole, (*decl)->name_span)) {
            return false;
        }
    }
    array_each (member, &template->children) {
        if ((*member)->entity->redeclarations.count > 1) {
            return false;
        }
    }
    return true;
}

/* The same for uses that ask for the same instantiation: its written arguments, and the types of a call's. */
static const char *way_of(Rewrite *rewrite, const Decl *template, const Use *use) {
    Span angles;
    meaning_angle_items(use->source, meaning_token(use) + 1, &angles, &rewrite->arena);
    const char *way = lexical_spelling(use->source, angles, &rewrite->arena);
    const Code *call = decl_is_function(template) ? use_call(use) : NULL;
    for (size_t i = 0; call && i < call->arguments.count; i++) {
        way = arena_format(&rewrite->arena, "%s, %s", way, call->arguments.items[i]->converted->canonical);
    }
    return way;
}

static const char *name_of_copy(Rewrite *rewrite, const Decl *template, size_t index) {
    return arena_format(&rewrite->arena, "%s%zu", template->name, index + 1);
}

static void write_copy(Rewrite *rewrite, const Decl *template, const char *name) {
    const Source *source = template->source;
    Span whole = template->whole;
    Rewrite changes = {.graph = rewrite->graph};
    for (size_t at = lexical_index(source, whole.start); at < lexical_index(source, whole.end); at++) {
        if (lexical_is(source, at, template->name) && !lexical_is(source, at - 1, ". ->")) {
            rewrite_replace(&changes, source, lexical_span(source, at, at + 1), name);
        }
    }
    rewrite_replace(rewrite, source, (Span){whole.end, whole.end}, "\n");
    rewrite_copy_with(rewrite, &changes, source, whole);
    rewrite_write(rewrite, "\n");
    rewrite_free(&changes);
}

static bool separate(Rewrite *rewrite, const Decl *template) {
    if (!is_candidate(rewrite->graph, template)) {
        return false;
    }
    const char *ways[MOST_COPIES];
    size_t count = 0;
    Uses uses = meaning_written_uses(rewrite->graph, template, &rewrite->arena);
    array_each (slot, &uses) {
        const Use *use = *slot;
        if (use->source == template->source && span_contains(template->whole, use->span)) {
            continue;
        }
        const char *way = way_of(rewrite, template, use);
        size_t index = 0;
        while (index < count && !string_equal(ways[index], way)) {
            index++;
        }
        if (index == MOST_COPIES) {
            return false;
        }
        ways[index] = way;
        count += index == count;
        if (index > 0) {
            rewrite_replace(rewrite, use->source, use->span, name_of_copy(rewrite, template, index));
        }
    }
    for (size_t index = 1; index < count; index++) {
        write_copy(rewrite, template, name_of_copy(rewrite, template, index));
    }
    rewrite->may_grow = true;
    return count > 1;
}

static void propose(const PassInput *input, Proposals *out) {
    rewrite_entities(input, out, separate);
}

const Pass pass_instances = {
    .name = "instances", .style = PASS_SPECULATIVE, .preserves = PRESERVES_EFFECTS, .propose = propose};
