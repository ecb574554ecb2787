/* Replaces an enumeration by `int`, and its enumerators by their numbers. */
#include <limits.h>

#include "passes/kit/meaning.h"
#include "passes/kit/rewrite.h"

/* Leaves `number` alone if none is written. False if the value is unknown or no int. */
static bool read_number(const DeclGraph *graph, const Decl *enumerator, long long *number) {
    Codes codes = graph_codes_in(graph, enumerator->source, enumerator->initializer);
    if (codes.count && codes.items[0]->constant) {
        *number = strtoll(codes.items[0]->constant, NULL, 10);
    } else if (!span_is_empty(enumerator->initializer)) {
        return false;
    }
    return *number >= INT_MIN && *number <= INT_MAX;
}

static void replace_uses(Rewrite *rewrite, const Decl *entity, const char *text) {
    Uses uses = meaning_written_uses(rewrite->graph, entity, &rewrite->arena);
    array_each (use, &uses) {
        rewrite_replace(rewrite, (*use)->source, meaning_qualified_span(*use), text);
    }
}

static bool to_numbers(Rewrite *rewrite, const Decl *enumeration) {
    if (enumeration->kind != DECL_ENUM || !enumeration->children.count ||
        enumeration->source->text[enumeration->whole.end - 1] != ';') {
        return false;
    }
    long long number = 0;
    array_each (enumerator, &enumeration->children) {
        if (meaning_has_hidden_use(*enumerator) || !read_number(rewrite->graph, *enumerator, &number)) {
            return false;
        }
        replace_uses(rewrite, *enumerator, arena_format(&rewrite->arena, "%lld", number++));
    }
    replace_uses(rewrite, enumeration, "int");
    rewrite_delete_entity(rewrite, enumeration);
    rewrite->preserves =
        lexical_has(enumeration->source, enumeration->whole, ":") ? PRESERVES_NOTHING : PRESERVES_EFFECTS;
    return true;
}

static void propose(const PassInput *input, Proposals *out) {
    rewrite_entities(input, out, to_numbers);
}

const Pass pass_enumerations = {.name = "enumerations", .style = PASS_TIDY, .propose = propose};
