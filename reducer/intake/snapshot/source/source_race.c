/* With any other subscript, threads could meet for another reason. So a race's statements are marked with all
 * that their places in shared memory are worked out from. What they read from the kernel's buffers is free.
 */
#include "intake/snapshot/source/source_cause.h"
#include "program/lexical.h"

typedef struct RaceMarker {
    UnitExcerpt *excerpt;
    const Source *text;
    const Statements *statements;
    bool is_in_kernel;
    bool *is_followed; /* for each statement */
    Spans buffers;     /* the parameters, if the function is a kernel */
} RaceMarker;

static bool is_in_buffer(const RaceMarker *marker, size_t at) {
    array_each (parameter, &marker->buffers) {
        size_t name = outline_parameter_name(marker->excerpt->outline, *parameter);
        if (name && tokens_are_alike(marker->text, name, at) && lexical_is(marker->text, at + 1, "[")) {
            return true;
        }
    }
    return false;
}

static bool sets(const Source *text, const Statement *statement, size_t name) {
    size_t target = statement->start + lexical_is(text, statement->start, "++ --");
    return statement_declares(text, statement, name) ||
           (statement->kind == STATEMENT_LOOP && statement_may_write(text, statement, name)) ||
           (statement->kind == STATEMENT_SIMPLE && tokens_are_alike(text, target, name) &&
            (target > statement->start || token_assigns(text, target + 1)));
}

static bool stores_into(const Source *text, const Statement *statement, size_t name) {
    return statement->kind == STATEMENT_SIMPLE && tokens_are_alike(text, statement->start, name) &&
           name_assigned_by(text, statement->start);
}

/* The innermost statement that holds both. */
static const Statement *around_both(const RaceMarker *marker, const Statement *one, const Statement *other) {
    const Statement *all = marker->statements->items;
    while (one > other || other >= all + one->after) {
        one = all + one->parent;
    }
    return one;
}

/* The innermost loop that is or holds the statement, or NULL. */
static const Statement *loop_around(const RaceMarker *marker, const Statement *statement) {
    const Statement *all = marker->statements->items;
    while (statement > all && statement->kind != STATEMENT_LOOP) {
        statement = all + statement->parent;
    }
    return statement > all ? statement : NULL;
}

/* The one that the name means in that statement; NULL for a parameter or a global. */
static const Statement *declaration_of(const RaceMarker *marker, const Statement *user, size_t name) {
    const Statement *all = marker->statements->items;
    for (const Statement *statement = user; statement > all; statement--) {
        const Statement *scope = statement->kind == STATEMENT_SIMPLE ? all + statement->parent : statement;
        if (user < all + scope->after && statement_declares(marker->text, statement, name)) {
            return statement;
        }
    }
    return NULL;
}

static void mark_setters(RaceMarker *marker, const Statement *access, const Statement *user, size_t name,
                         bool is_loaded);

static void mark_whole(RaceMarker *marker, const Statement *access, const Statement *statement) {
    if (marker->is_followed[statement - marker->statements->items]) {
        return;
    }
    marker->is_followed[statement - marker->statements->items] = true;
    memset(marker->excerpt->marks + statement->start, MARK_CAUSE, statement->own_end - statement->start);
    for (size_t at = statement->start; at < statement->own_end; at++) {
        if (token_is_bare_name(marker->text, at)) {
            mark_setters(marker, access, statement, at,
                         lexical_is(marker->text, at + 1, "[") && !lexical_is(marker->text, at - 1, "&") &&
                             !statement_declares(marker->text, statement, at));
        }
    }
}

/* Those that can run before the access, with their own tests and the loop in which the place moves on. A
 * place that is loaded from an array needs what is stored there. */
static void mark_setters(RaceMarker *marker, const Statement *access, const Statement *user, size_t name,
                         bool is_loaded) {
    const Statement *declaration = declaration_of(marker, user, name);
    array_each (statement, marker->statements) {
        bool stores = is_loaded && stores_into(marker->text, statement, name);
        if (!(stores || sets(marker->text, statement, name)) ||
            declaration_of(marker, statement, name) != declaration) {
            continue;
        }
        const Statement *around = around_both(marker, statement, access), *loop = loop_around(marker, around);
        if (loop || (statement < access && around->kind != STATEMENT_IF)) {
            mark_whole(marker, access, statement);
            for (const Statement *outer = statement; outer->parent;) {
                outer = marker->statements->items + outer->parent;
                if (outer->kind != STATEMENT_BLOCK && around_both(marker, outer, access) != outer) {
                    mark_whole(marker, access, outer);
                }
            }
        }
        if (loop && !statement->declared.count) {
            mark_whole(marker, access, loop);
        }
    }
}

static void mark_access(RaceMarker *marker, const Statement *statement) {
    const Source *text = marker->text;
    size_t subscript_end = 0;
    Span own = lexical_span(text, statement->start, statement->own_end);
    /* The subscript is in the function then, and any argument may go into it. */
    bool only_calls = marker->is_in_kernel && !lexical_has(text, own, "[");
    for (size_t at = statement->start; at < statement->own_end; at++) {
        if (at >= subscript_end && is_in_buffer(marker, at)) {
            at = lexical_skip(text, at + 1) - 1;
            continue;
        }
        marker->excerpt->marks[at] = MARK_CAUSE;
        subscript_end =
            at >= subscript_end && lexical_is(text, at, "[") ? lexical_skip(text, at) : subscript_end;
        if (token_is_bare_name(text, at) &&
            (at < subscript_end || lexical_is(text, at + 1, "[") || only_calls)) {
            mark_setters(marker, statement, statement, at,
                         at < subscript_end && lexical_is(text, at + 1, "["));
        }
    }
}

void excerpt_mark_race(UnitExcerpt *excerpt, const Item *function, const Statements *statements) {
    RaceMarker marker = {excerpt,
                         excerpt->outline->text,
                         statements,
                         function->is_kernel,
                         memory_new((statements->count + 1) * sizeof(bool)),
                         function->is_kernel ? outline_parameters(excerpt->outline, function) : (Spans){0}};
    array_each (statement, statements) {
        if (statement->is_cause && statement->kind != STATEMENT_LOOP) {
            mark_access(&marker, statement);
        }
    }
    array_free(&marker.buffers);
    free(marker.is_followed);
}
