/* The site's own text stays as it is, and is not copied, so that a fix of it mends the assertion. */
#include "analysis/nan/assertion.h"

#include "analysis/cause/terms.h"
#include "analysis/passage/passage.h"
#include "analysis/text/wraps.h"
#include "program/lexical.h"

/* The variable or element that holds the site's value once its statement has run; else empty. */
static Span holder_of(const Code *site) {
    const Code *statement = code_statement(site);
    if (site->role == ROLE_INITIALIZER) {
        return statement == site->parent && statement->role == ROLE_STATEMENT ? site->owner->name_span
                                                                              : (Span){0};
    }
    if (statement && statement->kind == CODE_ASSIGNMENT && (statement == site || statement == site->parent) &&
        !lexical_has(site->source, statement->children.items[0]->span,
                     "( ++ -- = += -= *= /= |= &= ^= <<= >>=")) {
        return statement->children.items[0]->span;
    }
    return (Span){0};
}

static Recipe with_assertions(const Recipe *original) {
    Recipe recipe = recipe_copy(original);
    array_each (step, &recipe.steps) {
        for (size_t i = step->arguments.count; i-- > 0;) {
            Argument *argument = &step->arguments.items[i];
            if (argument->role == ARGUMENT_DEFINE &&
                (string_equal(argument->value, "NDEBUG") || string_starts(argument->value, "NDEBUG="))) {
                argument_free(argument);
                array_remove(&step->arguments, i);
            }
        }
    }
    return recipe;
}

const Program *nan_assertion_add(const Program *program, const Code *site) {
    Arena arena = {0};
    const Source *source = site->source;
    Span holder = holder_of(site), span = code_expression_span(site);
    const char *value = "value";
    while (lexical_has(source, span, value)) {
        value = arena_format(&arena, "%s_", value);
    }
    const char *before = arena_format(&arena, "({ auto %s = ", value),
               *after = arena_format(&arena, "; assert(!isnan(%s)); %s; })", value, value);
    if (!span_is_empty(holder)) {
        bool needs_block = code_statement(site)->role == ROLE_BRANCH;
        char *name = source_slice(source, holder);
        string_set(&name, string_replace(name, "\n", " "));
        span = code_statement(site)->span;
        before = needs_block ? "{ " : "";
        after = arena_format(&arena, " assert(!isnan(%s));%s", name, needs_block ? " }" : "");
        free(name);
    } else if (site->kind == CODE_ASSIGNMENT) {
        before = arena_format(&arena, "({ auto %s = (", value);
        after = arena_format(&arena, "); assert(!isnan(%s)); })", value);
    }
    Recipe recipe = with_assertions(&program->recipe);
    const Edit edits[] = {
        include_edit(source, site->span.start, "assert.h", &recipe, &arena),
        {.kind = EDIT_SET_RECIPE, .recipe = &recipe},
        insertion_edit(source, span.start,
                       (Piece){.source = source, .span = {span.start, span.start + 1}, .text = before},
                       &arena),
        insertion_edit(source, span.end,
                       (Piece){.source = source, .span = {span.end - 1, span.end}, .text = after}, &arena)};
    const Program *asserting = program_apply(program, edits, COUNT_OF(edits));
    recipe_free(&recipe);
    arena_free(&arena);
    return asserting;
}

const Code *nan_assertion_find(const DeclGraph *graph, const Frame *fault) {
    array_each (slot, &graph->codes) {
        const Code *code = *slot;
        if (code_is_assertion(code) && lexical_has(code->source, code->span, "isnan") &&
            source_came_from(code->source, code->span, fault->file, fault->line, fault->line)) {
            return code;
        }
    }
    return NULL;
}

static void add_tests(Strings *tests, const char *name, const uint32_t sizes[3], const uint32_t index[3]) {
    for (size_t axis = 0; axis < 3; axis++) {
        if (sizes[axis] > 1) {
            strings_take(tests, string_format("%s.%c == %u", name, "xyz"[axis], index[axis]));
        }
    }
}

const Program *nan_assertion_narrow(const Program *replay, Place place, const Launch *launch,
                                    const uint32_t block[3], const uint32_t thread[3]) {
    Arena arena = {0};
    Strings tests = {0};
    Edits edits = {0};
    add_tests(&tests, "blockIdx", launch->grid, block);
    add_tests(&tests, "threadIdx", launch->block, thread);
    char *condition = strings_join(&tests, " && ");
    const Source *source = replay->sources.items[0];
    for (size_t at = 0; tests.count && lexical_token(source, at); at++) {
        Span span = lexical_span(source, at, at + 1);
        if (lexical_is(source, at, "assert") && lexical_is(source, at - 1, "; { }") &&
            source_came_from(source, span, place.path, place.line, place.line)) {
            Piece test = {.text = arena_format(&arena, "if (%s) ", condition), .mark = MARK_CAUSE};
            array_push(&edits, insertion_edit(source, span.start, test, &arena));
        }
    }
    const Program *narrowed =
        edits.count ? program_apply(replay, edits.items, edits.count) : program_retain(replay);
    free(condition);
    array_free(&edits);
    strings_free(&tests);
    arena_free(&arena);
    return narrowed;
}
