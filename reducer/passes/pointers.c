/* Makes smart pointers plain ones, all at once since they are passed to each other; and a local pointer that
 * only holds a new object becomes that object. */
#include "passes/meaning.h"
#include "passes/rewrite.h"

static bool is_smart(const Type *type) {
    return string_starts(type->canonical, "std::unique_ptr<") ||
           string_starts(type->canonical, "std::shared_ptr<");
}

/* `std::unique_ptr<T>` becomes `T *`, and `std::make_unique<T>` becomes `new T`. */
static void unwrap_name(Rewrite *rewrite, const Source *source, size_t name) {
    Span angles;
    Spans items = meaning_angle_items(source, name + 1, &angles, &rewrite->arena);
    if (!items.count || source->text[items.items[0].end - 1] == ']') {
        return;
    }
    bool creates = lexical_is(source, name, "make_unique make_shared");
    size_t first = lexical_is(source, name - 1, "::") ? name - 2 : name;
    rewrite_replace(rewrite, source, lexical_span(source, first, name + 2), creates ? "new" : "");
    rewrite_replace(rewrite, source, (Span){items.items[0].end, angles.end}, creates ? "" : "*");
}

static void unwrap_get(Rewrite *rewrite, const Code *member) {
    const Source *source = member->source;
    size_t end = lexical_index(source, member->span.end);
    if (member->kind == CODE_MEMBER && member->children.count && is_smart(member->children.items[0]->type) &&
        lexical_is(source, end - 1, "get")) {
        rewrite_delete(rewrite, source, lexical_span(source, end - 2, end + 2));
    }
}

static void propose_plain_pointers(const PassInput *input, Proposals *out) {
    Rewrite rewrite = {.graph = analysis_graph(input->analysis)};
    array_each (use, &rewrite.graph->system_uses) {
        size_t name = lexical_index(use->source, use->span.start);
        bool is_repeated = use > rewrite.graph->system_uses.items && use[-1].source == use->source &&
                           use[-1].span.start == use->span.start;
        if (!is_repeated && lexical_is(use->source, name, "unique_ptr shared_ptr make_unique make_shared")) {
            unwrap_name(&rewrite, use->source, name);
        }
    }
    array_each (code, &rewrite.graph->codes) {
        unwrap_get(&rewrite, *code);
    }
    rewrite_finish(&rewrite, true, out);
}

static void use_object(Rewrite *rewrite, const Use *use) {
    const Source *source = use->source;
    size_t name = meaning_token(use);
    if (lexical_is(source, name + 1, "->")) {
        rewrite_replace(rewrite, source, lexical_span(source, name + 1, name + 2), ".");
    } else if (lexical_is(source, name - 1, "*")) {
        rewrite_delete(rewrite, source, lexical_span(source, name - 1, name));
    } else if (lexical_is(source, name - 1, "delete")) {
        rewrite_delete(rewrite, source, lexical_span(source, name - 1, name + 1));
    } else {
        rewrite_replace(rewrite, source, (Span){use->span.start, use->span.start}, "&");
    }
}

static bool to_object(Rewrite *rewrite, const Decl *pointer) {
    const Source *source = pointer->source;
    size_t start = lexical_index(source, pointer->initializer.start);
    size_t end = lexical_index(source, pointer->initializer.end) - !lexical_is(source, start, "=");
    if (pointer->kind != DECL_LOCAL || span_is_empty(pointer->initializer) ||
        !span_is_empty(pointer->group) || !lexical_is(source, start + 1, "new") ||
        !lexical_is_kind(source, start + 2, TOKEN_WORD) || meaning_is_written_to(pointer) ||
        meaning_has_hidden_use(pointer)) {
        return false;
    }
    size_t open = start + 2;
    while (open < end && !lexical_is(source, open, "( { [")) {
        open++;
    }
    if (lexical_is(source, open, "[")) {
        return false;
    }
    rewrite_begin(rewrite, source, pointer->whole);
    rewrite_copy(rewrite, source, lexical_span(source, start + 2, open));
    rewrite_write(rewrite, pointer->name);
    if (end == open + 2) {
        rewrite_write(rewrite, "{}");
    } else {
        rewrite_copy(rewrite, source, lexical_span(source, open, end));
    }
    rewrite_write(rewrite, ";");
    Uses uses = meaning_written_uses(rewrite->graph, pointer, &rewrite->arena);
    array_each (use, &uses) {
        use_object(rewrite, *use);
    }
    return true;
}

static void propose_objects(const PassInput *input, Proposals *out) {
    rewrite_entities(input, out, to_object);
}

const Pass pass_smart_pointers = {.name = "smart-pointers", .propose = propose_plain_pointers};
const Pass pass_new_objects = {.name = "new-objects", .propose = propose_objects};
