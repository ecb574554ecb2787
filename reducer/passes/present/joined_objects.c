/* Declares an object with the class that it follows: `struct A {...}; A a;` becomes `struct A {...} a;`.
 * Other rewrites would no longer find the two apart, so this one comes last. */
#include "passes/kit/meaning.h"
#include "passes/kit/rewrite.h"

static bool join(Rewrite *rewrite, const Decl *class) {
    if (!meaning_is_plain_class(class)) {
        return false;
    }
    const Source *source = class->source;
    size_t next = lexical_index(source, class->whole.end);
    const Decl *object = graph_decl_at(rewrite->graph, source, lexical_span(source, next + 1, next + 2));
    if (!lexical_is(source, next, class->name) || !object || object->kind != DECL_GLOBAL ||
        lexical_index(source, object->name_span.start) != next + 1) {
        return false;
    }
    rewrite_delete(rewrite, source, lexical_span(source, next - 1, next + 1));
    return true;
}

static void propose(const PassInput *input, Proposals *out) {
    rewrite_entities(input, out, join);
}

const Pass pass_joined_objects = {
    .name = "joined-objects", .style = PASS_TIDY, .preserves = PRESERVES_MEANING, .propose = propose};
