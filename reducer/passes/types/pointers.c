/* Makes smart pointers plain ones, all at once since they are passed to each other; and a local pointer that
 * only holds a new object becomes that object. */
#include "passes/kit/meaning.h"
#include "passes/kit/rewrite.h"

static bool is_smart(const Type *type) {
    return string_starts(type->canonical, "std::unique_ptr<") ||
           string_starts(type->canonical, "std::shared_ptr<");
}

/* `std::make_unique<T>(a)` becomes `new T(a)`. */
static void unwrap_creation(Rewrite *rewrite, const Source *source, Span opening, Span closing) {
    size_t last = lexical_closing(source, lexical_index(source, closing.end));
    bool is_operand = lexical_is(source, last + 1, "-> .");
    rewrite_replace(rewrite, source, opening, is_operand ? "(new" : "new");
    rewrite_replace(rewrite, source, closing, "");
    if (is_operand) {
        rewrite_replace(rewrite, source, lexical_span(source, last, last + 1), "))");
    }
}

/* `std::unique_ptr<T>` becomes `T *`. One without a value starts as null, as it did. */
static void unwrap_type(Rewrite *rewrite, const Source *source, Span opening, Span closing) {
    size_t before = lexical_index(source, opening.start) - 1, after = lexical_index(source, closing.end);
    bool is_whole = closing.end == lexical_span(source, after - 1, after).end;
    if (is_whole && lexical_is(source, after, "(")) {
        rewrite_delete(rewrite, source, (Span){opening.start, closing.end});
        return;
    }
    bool is_const = lexical_is(source, before, "const");
    rewrite_delete(rewrite, source, is_const ? lexical_span(source, before, before + 1) : (Span){0});
    rewrite_replace(rewrite, source, opening, "");
    rewrite_replace(rewrite, source, closing, is_const ? "*const" : "*");
    if (is_whole && lexical_is_kind(source, after, TOKEN_WORD) && lexical_is(source, after + 1, ";")) {
        rewrite_replace(rewrite, source, lexical_span(source, after + 1, after + 2), "{};");
    }
}

static void unwrap_name(Rewrite *rewrite, const Source *source, size_t name) {
    Span angles;
    Spans items = meaning_angle_items(source, name + 1, &angles, &rewrite->arena);
    if (!items.count || source->text[items.items[0].end - 1] == ']') {
        return;
    }

    size_t first = lexical_is(source, name - 1, "::") ? name - 2 : name;
    Span opening = lexical_span(source, first, name + 2), closing = {items.items[0].end, angles.end};
    if (lexical_is(source, name, "make_unique make_shared")) {
        unwrap_creation(rewrite, source, opening, closing);
    } else {
        unwrap_type(rewrite, source, opening, closing);
    }
}

static void unwrap_method(Rewrite *rewrite, const Code *member) {
    const Source *source = member->source;
    size_t name = lexical_index(source, member->span.end) - 1;
    if (member->kind != CODE_MEMBER || !member->children.count ||
        !is_smart(member->children.items[0]->type)) {
        return;
    }
    if (lexical_is(source, name, "get release")) {
        rewrite_delete(rewrite, source, lexical_span(source, name - 1, name + 3));
    } else if (lexical_is(source, name, "reset")) {
        bool clears = lexical_is(source, name + 2, ")");
        rewrite_replace(rewrite, source, lexical_span(source, name - 1, name + (clears ? 3 : 1)),
                        clears ? "= nullptr" : "=");
    }
}

static void unwrap_move(Rewrite *rewrite, const Code *call) {
    if (call->kind == CODE_CALL && !call->target && string_equal(call->name, "move") &&
        is_smart(call->type) && call->arguments.count == 1) {
        const Code *pointer = call->arguments.items[0];
        rewrite_delete(rewrite, call->source, (Span){call->span.start, pointer->span.start});
        rewrite_delete(rewrite, call->source, (Span){pointer->span.end, meaning_span(call).end});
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
        unwrap_method(&rewrite, *code);
        unwrap_move(&rewrite, *code);
    }
    rewrite_finish(&rewrite, true, out);
}

/* The object will end with its block, so only main's own may be handed on. */
static bool may_outlive_block(const DeclGraph *graph, const Decl *pointer) {
    const Code *declaration = graph_code_at(graph, pointer->source, pointer->whole);
    if (declaration && graph->main && declaration->parent == graph->main->body_code) {
        return false;
    }
    array_each (use, &pointer->uses) {
        size_t name = meaning_token(*use);
        if (!lexical_is((*use)->source, name + 1, "->") &&
            !lexical_is((*use)->source, name - 1, "* delete")) {
            return true;
        }
    }
    return false;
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
        !lexical_is_kind(source, start + 2, TOKEN_WORD) || decl_is_written_to(pointer) ||
        meaning_has_hidden_use(pointer) || decl_is(pointer, DECL_IS_STATIC) ||
        may_outlive_block(rewrite->graph, pointer)) {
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
