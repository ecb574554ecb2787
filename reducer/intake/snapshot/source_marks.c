/* Where parameters alone lead to the fault, its statements are marked whole. Where a bad value comes through
 * memory, only that value's way is: the store that writes it, the variables that hold it, and the tests that let
 * it pass. The arithmetic by which a thread finds its element is left to the search. */
#include "intake/snapshot/source_cause.h"
#include "program/lexical.h"

typedef struct Marker {
    Selection *selection;
    const Source *text;
    Array(size_t) loaded; /* tokens that name variables with a value from memory */
} Marker;

bool replay_passes_through_memory(const Replay *replay) {
    return replay->elements.count || replay->launches.count > 1;
}

static void mark(Marker *marker, size_t first, size_t end) {
    memset(marker->selection->marks + first, MARK_CAUSE, end - first);
}

static bool is_loaded(const Marker *marker, size_t at) {
    array_each (name, &marker->loaded) {
        if (tokens_are_alike(marker->text, *name, at) && token_is_bare_name(marker->text, at)) {
            return true;
        }
    }
    return false;
}

static bool is_load(const Source *text, size_t at) {
    return lexical_is_word(text, at) && (lexical_is(text, at + 1, "[ ->") ||
                                         (lexical_is(text, at - 1, "*") && lexical_is(text, at - 2, "= ( , + -")));
}

/* Says whether it marked any. */
static bool mark_loaded(Marker *marker, size_t first, size_t end) {
    bool has_any = false;
    for (size_t at = first; at < end; at++) {
        if (is_loaded(marker, at) || is_load(marker->text, at)) {
            mark(marker, at, at + 1);
            has_any = true;
        }
    }
    return has_any;
}

static bool is_read_by_cause(const Marker *marker, const Statements *statements, const Statement *by, size_t name) {
    array_each (statement, statements) {
        if (statement > by && statement->is_cause && statement_mentions(marker->text, statement, name)) {
            return true;
        }
    }
    return false;
}

static void mark_assignment(Marker *marker, const Statements *statements, const Statement *statement, size_t name,
                            size_t end, bool is_writer) {
    const Source *text = marker->text;
    size_t sign = name_assigned_by(text, name);
    bool stores = sign > name + 1 || (!statement->declared.count && lexical_is(text, name - 1, "*"));
    if (stores) {
        mark_loaded(marker, name, end);
        mark(marker, is_writer ? sign : end, end);
    } else if (mark_loaded(marker, name + 1, end) && is_read_by_cause(marker, statements, statement, name)) {
        mark(marker, name, name + 1);
        array_push(&marker->loaded, name);
    }
}

static void mark_way_of_value(Marker *marker, const Statements *statements, const Statement *statement,
                              bool is_writer) {
    const Source *text = marker->text;
    size_t start = statement->start, end = statement->own_end;
    size_t target = start + lexical_is(text, start, "*");
    if (statement->kind == STATEMENT_IF && mark_loaded(marker, start, end)) {
        mark(marker, start, start + 1);
        for (size_t at = start + 2; at < end; at = lexical_is(text, at, "[") ? lexical_skip(text, at) : at + 1) {
            mark(marker, at, at + !lexical_is(text, at, "["));
        }
    } else if (statement->kind == STATEMENT_SIMPLE && statement->declared.count) {
        array_each (name, &statement->declared) {
            mark_assignment(marker, statements, statement, *name, name == array_last(&statement->declared) ? end : name[1],
                            false);
        }
    } else if (statement->kind == STATEMENT_SIMPLE && name_assigned_by(text, target)) {
        mark_assignment(marker, statements, statement, target, end, is_writer);
    } else if (lexical_is(text, start, "break continue") || (lexical_is(text, start, "return") && end == start + 2)) {
        const Statement *test = &statements->items[statement->parent];
        test = test->kind == STATEMENT_BLOCK ? &statements->items[test->parent] : test;
        mark(marker, start, start + (marker->selection->marks[test->start] != MARK_NONE));
    } else {
        mark_loaded(marker, start, end);
    }
}

void selection_mark(Selection *selection, const Statements *statements, const Replay *replay, bool is_writer) {
    Marker marker = {.selection = selection, .text = selection->outline->text};
    array_each (statement, statements) {
        if (statement->is_cause && replay_passes_through_memory(replay)) {
            mark_way_of_value(&marker, statements, statement, is_writer);
        } else if (statement->is_cause && statement->kind != STATEMENT_LOOP) {
            mark(&marker, statement->start, statement->own_end);
        }
    }
    array_free(&marker.loaded);
}
