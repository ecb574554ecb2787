/* The site's own text stays as it is, and is not copied, so that a fix of it mends the assertion. */
#include "analysis/nan/assertion.h"

#include "analysis/cause/terms.h"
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

/* The start of the last empty line before the site that lies in no brackets, comment or directive; 0 if there
 * is none. */
static uint32_t room_for_include(const Code *site) {
    const Source *source = site->source;
    uint32_t room = 0;
    for (size_t at = 0, next; (next = lexical_skip(source, at)) <= lexical_index(source, site->span.start);
         at = next) {
        const char *gap = source->text + lexical_token(source, next - 1)->span.end;
        bool ends_item = lexical_is(source, next - 1, "; }") || lexical_token(source, next - 1)->in_directive;
        if (ends_item && (string_starts(gap, "\n\n") || string_starts(gap, "\r\n\r\n"))) {
            room = (uint32_t)(strchr(gap, '\n') + 1 - source->text);
        }
    }
    return room;
}

static Recipe with_assertions(const Recipe *original, bool forces_include) {
    Recipe recipe = recipe_copy(original);
    array_each (step, &recipe.steps) {
        if (forces_include && step_unit(step)) {
            array_push(&step->arguments,
                       argument_new(ARGUMENT_FORCED_INCLUDE, "-include", "assert.h", true, NULL));
        }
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
    uint32_t room = room_for_include(site);
    Recipe recipe = with_assertions(&program->recipe, !room);
    const Edit edits[] = {
        {.kind = EDIT_SET_RECIPE, .recipe = &recipe},
        insertion_edit(source, span.start,
                       (Piece){.source = source, .span = {span.start, span.start + 1}, .text = before},
                       &arena),
        insertion_edit(source, span.end,
                       (Piece){.source = source, .span = {span.end - 1, span.end}, .text = after}, &arena),
        insertion_edit(
            source, room,
            (Piece){.source = source, .span = {room, room + 1}, .text = room ? "#include <assert.h>" : ""},
            &arena)};
    const Program *asserting = program_apply(program, edits, COUNT_OF(edits));
    recipe_free(&recipe);
    arena_free(&arena);
    return asserting;
}
