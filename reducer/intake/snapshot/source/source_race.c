/* With any other subscript, threads could meet for another reason. So a race's statements are marked with all
 * that their places in shared memory are worked out from. What they read from the kernel's buffers is free.
 */
#include "intake/snapshot/source/source_cause.h"
#include "program/lexical.h"

/* Of functions and constants that name each other. */
enum { MOST_DEPTH = 2 };

typedef struct RaceMarker {
    UnitExcerpt *excerpt;
    const Source *text;
    const Statements *statements;
    const Item *function;
    Spans parameters;
    bool *is_followed; /* for each statement */
} RaceMarker;

/* The token that declares it; 0 if the name is of none. */
static size_t parameter_named(const RaceMarker *marker, size_t at) {
    array_each (parameter, &marker->parameters) {
        size_t name = outline_parameter_name(marker->excerpt->outline, *parameter);
        if (name && tokens_are_alike(marker->text, name, at)) {
            return name;
        }
    }
    return 0;
}

static bool is_in_buffer(const RaceMarker *marker, size_t at) {
    return marker->function->is_kernel && parameter_named(marker, at) &&
           lexical_is(marker->text, at + 1, "[");
}

/* The project's constants and short functions that a place is worked out with, and the subscript of its
 * classes. */
static void mark_items(UnitExcerpt *excerpt, size_t name, unsigned depth) {
    enum { MOST_TOKENS = 80 };
    const UnitOutline *outline = excerpt->outline;
    Arena arena = {0};
    array_each (slot, outline_named(outline, lexical_text(outline->text, name, &arena))) {
        for (size_t i = (*slot)->index; (*slot)->is_own && i < (*slot)->after; i++) {
            const Item *item = outline->items.items[i];
            bool is_function = item->kind == ITEM_FUNCTION && !item->is_kernel && !item->is_host;
            bool counts =
                item != *slot ? is_function && lexical_is(outline->text, item->name + 1, "[")
                : is_function
                    ? lexical_is(outline->text, name + 1, "( <")
                    : !item->owner &&
                          lexical_has(outline->text, lexical_span(outline->text, item->start, item->name),
                                      "const constexpr");
            for (size_t at = is_function ? item->open : item->name + 1;
                 counts && item->end - item->start <= MOST_TOKENS && at < item->end; at++) {
                excerpt->marks[at] = MARK_CAUSE;
                if (depth && token_is_bare_name(outline->text, at)) {
                    mark_items(excerpt, at, depth - 1);
                }
            }
        }
    }
    arena_free(&arena);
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
        } else if (lexical_is(marker->text, at - 1, ". ->") && lexical_is(marker->text, at + 1, "( <")) {
            mark_items(marker->excerpt, at, MOST_DEPTH);
        }
    }
}

/* Those that can run before the access, with their own tests and the loop in which the place moves on. A
 * place that is loaded from an array needs what is stored there. */
static void mark_setters(RaceMarker *marker, const Statement *access, const Statement *user, size_t name,
                         bool is_loaded) {
    const Statement *declaration = declaration_of(marker, user, name);
    size_t parameter = declaration ? 0 : parameter_named(marker, name);
    if (parameter && !marker->function->is_kernel) { /* this tells its callers which arguments matter */
        marker->excerpt->marks[parameter] = MARK_LINK;
    } else if (!declaration && !parameter) {
        mark_items(marker->excerpt, name, MOST_DEPTH);
    }
    /* What is put into shared memory does not move it. */
    bool is_fixed =
        declaration && !is_loaded &&
        lexical_has(marker->text, lexical_span(marker->text, declaration->start, declaration->own_end),
                    "__shared__");
    array_each (statement, marker->statements) {
        bool stores = is_loaded && stores_into(marker->text, statement, name);
        if (!(stores || sets(marker->text, statement, name)) || (is_fixed && statement != declaration) ||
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

static bool is_place_parameter(const RaceMarker *marker, size_t at) {
    size_t name = parameter_named(marker, at);
    return name && lexical_is(marker->text, name - 1, "& * __restrict__");
}

/* With `is_place`, any name in it may go into the address. */
static void mark_tokens(RaceMarker *marker, const Statement *statement, size_t first, size_t end,
                        bool is_place) {
    const Source *text = marker->text;
    size_t subscript_end = 0;
    for (size_t at = first; at < end; at++) {
        if (at >= subscript_end && !is_place && is_in_buffer(marker, at)) {
            at = lexical_skip(text, at + 1) - 1;
            continue;
        }
        marker->excerpt->marks[at] = MARK_CAUSE;
        subscript_end =
            at >= subscript_end && lexical_is(text, at, "[") ? lexical_skip(text, at) : subscript_end;
        if (token_is_bare_name(text, at) && (at < subscript_end || lexical_is(text, at + 1, "[") ||
                                             is_place || is_place_parameter(marker, at))) {
            mark_setters(marker, statement, statement, at,
                         at < subscript_end && lexical_is(text, at + 1, "["));
        }
    }
}

/* The one function of that name that has been marked before this one; may be NULL. */
static const Item *marked_callee(const RaceMarker *marker, size_t name) {
    Arena arena = {0};
    const Item *found = NULL;
    size_t count = 0;
    array_each (item, outline_named(marker->excerpt->outline, lexical_text(marker->text, name, &arena))) {
        if ((*item)->kind == ITEM_FUNCTION && (*item)->open < (*item)->end &&
            marker->excerpt->marks[(*item)->open] == MARK_LINK) {
            found = *item;
            count++;
        }
    }
    arena_free(&arena);
    return count == 1 && found != marker->function ? found : NULL;
}

/* Of a call of a function that races, only the object and the arguments that its places come from. False if
 * it has no such call. */
static bool mark_calls(RaceMarker *marker, const Statement *statement) {
    const Source *text = marker->text;
    bool has = false;
    for (size_t at = statement->start; at < statement->own_end; at++) {
        size_t open = lexical_is(text, at + 1, "<") ? lexical_skip_angles(text, at + 1) : at + 1;
        const Item *callee =
            lexical_is_word(text, at) && lexical_is(text, open, "(") ? marked_callee(marker, at) : NULL;
        if (!callee) {
            continue;
        }
        has = true;
        size_t first = at;
        while (lexical_is(text, first - 1, ". ->")) {
            first = (lexical_is(text, first - 2, "]") ? lexical_opening(text, first - 2) : first - 1) - 1;
        }
        mark_tokens(marker, statement, first, at, true);
        marker->excerpt->marks[at] = MARK_CAUSE;
        mark_tokens(marker, statement, at + 1, open, true);
        Spans arguments = lexical_items(text, open, false),
              parameters = outline_parameters(marker->excerpt->outline, callee);
        for (size_t i = 0; i < arguments.count && i < parameters.count; i++) {
            if (marker->excerpt
                    ->marks[outline_parameter_name(marker->excerpt->outline, parameters.items[i])]) {
                mark_tokens(marker, statement, lexical_index(text, arguments.items[i].start),
                            lexical_index(text, arguments.items[i].end), true);
            }
        }
        array_free(&parameters);
        array_free(&arguments);
    }
    return has;
}

/* The tests around it say which threads meet. */
static void mark_access(RaceMarker *marker, const Statement *statement) {
    if (!mark_calls(marker, statement)) {
        /* The subscript is in an operator or a library then, and any operand may go into it. */
        bool has_no_subscript =
            marker->function->is_kernel &&
            !lexical_has(marker->text, lexical_span(marker->text, statement->start, statement->own_end), "[");
        mark_tokens(marker, statement, statement->start, statement->own_end, has_no_subscript);
    }
    for (const Statement *outer = statement; outer->parent;) {
        outer = marker->statements->items + outer->parent;
        if (outer->kind == STATEMENT_IF) {
            mark_whole(marker, statement, outer);
        }
    }
}

void excerpt_mark_race(UnitExcerpt *excerpt, const Item *function, const Statements *statements) {
    RaceMarker marker = {.excerpt = excerpt,
                         .text = excerpt->outline->text,
                         .statements = statements,
                         .function = function,
                         .parameters = outline_parameters(excerpt->outline, function),
                         .is_followed = memory_new((statements->count + 1) * sizeof(bool))};
    array_each (statement, statements) {
        if (statement->is_cause && statement->kind != STATEMENT_LOOP) {
            mark_access(&marker, statement);
        }
    }
    excerpt->marks[function->open] = MARK_LINK;
    array_free(&marker.parameters);
    free(marker.is_followed);
}
