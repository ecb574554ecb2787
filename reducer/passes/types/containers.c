/* Replaces a vector that is only appended to and walked through by the last element appended. No deletion can
 * take away such a list of stages or plugins, since the way to the failure leads through it. */
#include "passes/kit/meaning.h"
#include "passes/kit/rewrite.h"

static bool declare_element(Rewrite *rewrite, const Decl *list) {
    const Source *source = list->source;
    size_t open = lexical_index(source, list->type_span.start);
    while (open < lexical_index(source, list->type_span.end) && !lexical_is(source, open, "<")) {
        open++;
    }
    Span angles;
    Spans items = meaning_angle_items(source, open, &angles, &rewrite->arena);
    bool has_braces = lexical_count(source, list->initializer) == 2;
    if (!items.count || !(has_braces || span_is_empty(list->initializer)) || !span_is_empty(list->group)) {
        return false;
    }
    rewrite_begin(rewrite, source, (Span){list->type_span.start, list->name_span.end});
    rewrite_copy(rewrite, source, items.items[0]);
    rewrite_write(rewrite, arena_format(&rewrite->arena, "%s%s", list->name, has_braces ? "" : "{}"));
    return true;
}

/* `for (auto &a : list) f(a);` becomes `{ auto &a = list; f(a); }`. */
static bool walk_once(Rewrite *rewrite, const Use *use) {
    const Source *source = use->source;
    const Code *loop = use->code;
    while (loop && loop->kind != CODE_LOOP) {
        loop = loop->parent;
    }
    size_t colon = use->code ? lexical_index(source, use->code->span.start) - 1 : 0;
    size_t first = loop ? lexical_index(source, loop->span.start) : 0, close = meaning_token(use) + 1;
    if (!loop || !lexical_is(source, colon, ":") || lexical_closing(source, first + 1) != close) {
        return false;
    }
    rewrite_replace(rewrite, source, lexical_span(source, first, first + 2), "{");
    rewrite_replace(rewrite, source, lexical_span(source, colon, colon + 1), "=");
    rewrite_replace(rewrite, source, lexical_span(source, close, close + 1), ";");
    rewrite_replace(rewrite, source, (Span){loop->span.end, loop->span.end}, "}");
    return true;
}

static bool use_element(Rewrite *rewrite, const Use *use, bool *is_filled) {
    const Source *source = use->source;
    size_t after = meaning_token(use) + 1;
    if (lexical_is(source, after, "[")) {
        rewrite_delete(rewrite, source, lexical_span(source, after, lexical_closing(source, after) + 1));
        return true;
    }
    if (!use->code || !lexical_is(source, after, ".")) {
        return walk_once(rewrite, use);
    }
    Span call = lexical_span(source, after, lexical_closing(source, after + 2) + 1);
    if (lexical_is(source, after + 1, "push_back emplace_back")) {
        *is_filled = true;
        rewrite_replace(rewrite, source, lexical_span(source, after, after + 2), "=");
    } else if (lexical_is(source, after + 1, "size")) {
        rewrite_replace(rewrite, source, (Span){use->code->span.start, call.end}, "1");
    } else {
        rewrite_delete(rewrite, source, call);
    }
    return lexical_is(source, after + 1, "push_back emplace_back size at front back");
}

static bool to_element(Rewrite *rewrite, const Decl *list) {
    if (!decl_is_variable(list) || list->kind == DECL_PARAMETER || list->type->kind != TYPE_CLASS ||
        list->type->is_reference || !string_starts(list->type->canonical, "std::vector<") ||
        list->redeclarations.count > 1 || !declare_element(rewrite, list)) {
        return false;
    }
    bool is_filled = false;
    Uses uses = meaning_written_uses(rewrite->graph, list, &rewrite->arena);
    array_each (use, &uses) {
        if (!use_element(rewrite, *use, &is_filled)) {
            return false;
        }
    }
    return is_filled;
}

static void propose(const PassInput *input, Proposals *out) {
    rewrite_entities(input, out, to_element);
}

const Pass pass_containers = {.name = "containers", .propose = propose};
