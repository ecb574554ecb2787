/* Where parameters alone lead to the fault, its statements are marked whole. Where a bad value comes through
 * memory, only that value's way is: the store that writes it, the variables that hold it, and the tests that
 * let it pass. The arithmetic by which a thread finds its element is left to the search. */
#include "intake/snapshot/source/source_cause.h"
#include "program/lexical.h"

enum { STEPS_OF_WRITER = 2 };

typedef struct CauseMarker {
    UnitExcerpt *excerpt;
    const Source *text;
    const Statements *statements;
    bool is_writer;
    Array(size_t) loaded; /* tokens that name variables with a value from memory */
} CauseMarker;

static void mark(CauseMarker *marker, size_t first, size_t end) {
    memset(marker->excerpt->marks + first, MARK_CAUSE, end - first);
}

/* A subscript that is a number says which part of an element is meant, and not which element. */
static void mark_but_subscripts(CauseMarker *marker, size_t first, size_t end) {
    const Source *text = marker->text;
    for (size_t at = first; at < end; at = lexical_is(text, at, "[") ? lexical_skip(text, at) : at + 1) {
        bool is_part = lexical_is_kind(text, at + 1, TOKEN_NUMBER) && lexical_is(text, at + 2, "]");
        mark(marker, at, !lexical_is(text, at, "[") ? at + 1 : is_part ? at + 3 : at);
    }
}

static bool is_loaded(const CauseMarker *marker, size_t at) {
    array_each (name, &marker->loaded) {
        if (tokens_are_alike(marker->text, *name, at) && token_is_bare_name(marker->text, at)) {
            return true;
        }
    }
    return false;
}

static bool is_load(const Source *text, size_t at) {
    return lexical_is_word(text, at) &&
           (lexical_is(text, at + 1, "[ ->") ||
            (lexical_is(text, at - 1, "*") && lexical_is(text, at - 2, "= ( , + -")));
}

static bool has_value_from_memory(const CauseMarker *marker, size_t first, size_t end) {
    for (size_t at = first; at < end; at++) {
        if (is_loaded(marker, at) || is_load(marker->text, at)) {
            return true;
        }
    }
    return false;
}

static void mark_all_loaded(CauseMarker *marker, size_t first, size_t end) {
    for (size_t at = first; at < end; at++) {
        mark(marker, at, at + has_value_from_memory(marker, at, at + 1));
    }
}

/* Marks the accesses whose place comes from memory. */
static void mark_indirect(CauseMarker *marker, size_t first, size_t end) {
    const Source *text = marker->text;
    for (size_t at = first; at < end; at++) {
        size_t after = at + 1;
        while (is_load(text, at) && lexical_is(text, after, "[")) {
            after = lexical_skip(text, after);
        }
        if (is_load(text, at) && (is_loaded(marker, at) || has_value_from_memory(marker, at + 1, after))) {
            mark_all_loaded(marker, at, after);
        }
    }
}

/* The name that a simple statement declares last or assigns to; else 0. */
static size_t target_of(const Source *text, const Statement *statement) {
    size_t first = statement->start + lexical_is(text, statement->start, "*");
    return statement->kind != STATEMENT_SIMPLE ? 0
           : statement->declared.count         ? *array_last(&statement->declared)
           : name_assigned_by(text, first)     ? first
                                               : 0;
}

static bool is_store(const Source *text, const Statement *statement, size_t target) {
    return !statement->declared.count &&
           (name_assigned_by(text, target) > target + 1 || target > statement->start);
}

static bool is_in_address(const Source *text, const Statement *statement, size_t name) {
    int depth = 0;
    for (size_t at = statement->start; at < statement->own_end; at++) {
        depth += lexical_is(text, at, "[") - lexical_is(text, at, "]");
        if (tokens_are_alike(text, at, name) && (depth || is_load(text, at))) {
            return true;
        }
    }
    return false;
}

/* Whether the variable's value goes on to an address, a test, a call, or the store of a writer. */
static bool matters(const CauseMarker *marker, const Statement *by, size_t name) {
    for (const Statement *later = by + 1; later <= array_last(marker->statements); later++) {
        if (later->is_cause && statement_mentions(marker->text, later, name)) {
            size_t target = target_of(marker->text, later);
            if (!target || is_in_address(marker->text, later, name) ||
                (is_store(marker->text, later, target)
                     ? marker->is_writer
                     : !tokens_are_alike(marker->text, target, name) && matters(marker, later, target))) {
                return true;
            }
        }
    }
    return false;
}

/* The variable itself or a field of it, and no element. */
static bool sets_local(const Source *text, const Statement *statement, size_t name) {
    size_t target = target_of(text, statement);
    return statement_declares(text, statement, name) ||
           (target == statement->start && tokens_are_alike(text, target, name) &&
            !lexical_has(text, lexical_span(text, target, name_assigned_by(text, target)), "[ ->"));
}

/* A function brings its own text along, and a shuffle a whole warp. */
static bool is_worth_marking(const Source *text, const Statement *statement, unsigned steps) {
    bool is = true;
    for (size_t at = statement->start; at < statement->own_end; at++) {
        bool calls = lexical_is_word(text, at) && lexical_is(text, at + 1, "(");
        is &= !calls ||
              (steps == STEPS_OF_WRITER &&
               (statement->declared.count ||
                !lexical_is(text, at, "__shfl_sync __shfl_up_sync __shfl_down_sync __shfl_xor_sync")));
    }
    return is;
}

/* How a writer works out what it stores. A cut there could give the same value without the mistake. */
static void mark_operands(CauseMarker *marker, const Statement *store, size_t value, unsigned steps) {
    const Source *text = marker->text;
    for (size_t at = value; steps && at < store->own_end;
         at = lexical_is(text, at, "[") ? lexical_skip(text, at) : at + 1) {
        for (const Statement *before = marker->statements->items;
             token_is_bare_name(text, at) && before < store; before++) {
            if ((before->is_kept || before->is_cause) && before->kind == STATEMENT_SIMPLE &&
                sets_local(text, before, at) && is_worth_marking(text, before, steps)) {
                mark_but_subscripts(marker, before->start, before->own_end);
                mark_operands(marker, before, before->start, steps - 1);
            }
        }
    }
}

static void mark_assignment(CauseMarker *marker, const Statement *statement, size_t name, size_t end) {
    mark_indirect(marker, statement->declared.count ? name + 1 : name, end);
    if (is_store(marker->text, statement, name)) {
        size_t value = marker->is_writer ? name_assigned_by(marker->text, name) : statement->own_end;
        mark(marker, name, name + marker->is_writer);
        mark_but_subscripts(marker, value, end);
        mark_operands(marker, statement, value, STEPS_OF_WRITER);
    } else if (has_value_from_memory(marker, name + 1, end) && matters(marker, statement, name)) {
        array_push(&marker->loaded, name);
        mark_all_loaded(marker, name, end);
    }
}

static void mark_way_of_value(CauseMarker *marker, const Statement *statement) {
    const Source *text = marker->text;
    size_t start = statement->start, end = statement->own_end;
    bool stores_by_call = marker->is_writer && statement->kind == STATEMENT_SIMPLE &&
                          !target_of(text, statement) &&
                          !lexical_is(text, start, "break continue return"); /* as to an atomic */
    if (stores_by_call || lexical_is(text, start, "assert") ||
        (statement->kind == STATEMENT_IF && has_value_from_memory(marker, start, end))) {
        mark_but_subscripts(marker, start, end);
        mark_indirect(marker, start, end);
    } else if (statement->kind == STATEMENT_SIMPLE && statement->declared.count) {
        array_each (name, &statement->declared) {
            mark_assignment(marker, statement, *name,
                            name == array_last(&statement->declared) ? end : name[1]);
        }
    } else if (target_of(text, statement)) {
        mark_assignment(marker, statement, target_of(text, statement), end);
    } else if (lexical_is(text, start, "break continue") ||
               (lexical_is(text, start, "return") && end == start + 2)) {
        const Statement *test = &marker->statements->items[statement->parent];
        test = test->kind == STATEMENT_BLOCK ? &marker->statements->items[test->parent] : test;
        mark(marker, start, start + (test->kind == STATEMENT_LOOP || marker->excerpt->marks[test->start]));
    } else {
        mark_all_loaded(marker, start, end);
    }
}

static bool indexes_unmarked(const CauseMarker *marker, const Statement *statement, size_t token) {
    size_t open = token;
    while (open > statement->start &&
           !(lexical_is(marker->text, open, "[") && lexical_closing(marker->text, open) > token)) {
        open--;
    }
    return open > statement->start && lexical_is_word(marker->text, open - 1) &&
           !marker->excerpt->marks[open - 1];
}

/* Each use of the name by the part of the cause that a statement holds. */
static void mark_all_alike(CauseMarker *marker, const Statement *outer, size_t name) {
    for (const Statement *inner = outer; inner < marker->statements->items + outer->after; inner++) {
        for (size_t at = inner->start; inner->is_cause && at < inner->own_end; at++) {
            mark(marker, at,
                 at + (tokens_are_alike(marker->text, at, name) && !indexes_unmarked(marker, inner, at)));
        }
    }
}

/* The head of a loop that holds a part of the cause, and its counter. */
static void mark_turns(CauseMarker *marker, const Statement *loop) {
    bool holds_cause = false;
    for (const Statement *inner = loop + 1; inner < marker->statements->items + loop->after; inner++) {
        holds_cause |= inner->is_cause;
    }
    if (holds_cause) {
        mark(marker, loop->start, loop->own_end);
        array_each (counter, &loop->declared) {
            mark_all_alike(marker, loop, *counter);
        }
    }
}

/* What a marked part of the statement is subscripted with, and how the locals in that are worked out. */
static void mark_place(CauseMarker *marker, const Statement *statement) {
    const Source *text = marker->text;
    const unsigned char *marks = marker->excerpt->marks;
    for (size_t at = statement->start; at < statement->own_end; at++) {
        if (lexical_is(text, at, "[") && marks[at - 1]) {
            mark(marker, at, lexical_skip(text, at));
        }
        for (const Statement *before = marker->statements->items;
             marks[at] && token_is_bare_name(text, at) && before < statement; before++) {
            if (before->kind == STATEMENT_SIMPLE && statement_declares(text, before, at)) {
                mark(marker, before->start, before->own_end);
                mark_place(marker, before);
            }
        }
    }
}

/* Arithmetic that has no line in a whole slice did not run, or was overwritten. A plain copy has no line
 * either way, and the slice of a NaN that is stored leaves out what ran too. */
static bool is_off_slice(const CauseMarker *marker, const Statement *statement, const Replay *replay) {
    const Statement *all = marker->statements->items;
    bool is_off = !replay->result.size && statement->kind != STATEMENT_BLOCK;
    for (const Statement *part = statement; is_off && part < all + statement->after; part++) {
        bool computes =
            lexical_has(marker->text, lexical_span(marker->text, part->start, part->own_end), "+ - * /");
        is_off =
            part->kind != STATEMENT_SIMPLE || (computes && !part->is_cause && !statement->declared.count);
    }
    return is_off;
}

void excerpt_mark(UnitExcerpt *excerpt, const Statements *statements, const Replay *replay,
                  FunctionRole role) {
    CauseMarker marker = {excerpt, excerpt->outline->text, statements, role.is_writer, {0}};
    bool is_through_memory = replay->elements.count || replay->launches.count > 1;
    array_each (statement, statements) {
        size_t target =
            role.needs_turns && role.is_writer && statement->is_cause ? target_of(marker.text, statement) : 0;
        if (target && !statement->declared.count) {
            mark_but_subscripts(&marker, statement->start, statement->own_end);
            mark_all_alike(&marker, statements->items, target);
        }
        if (statement->decides_default) {
            mark_but_subscripts(&marker, statement->start, statement->own_end);
        }
        if (replay->is_exact) {
            bool is_left = (statement->is_kept || !statements->items[0].is_kept) &&
                           !is_off_slice(&marker, statement, replay);
            mark(&marker, statement->start, is_left ? statement->own_end : statement->start);
        } else if (statement->is_doubtful) {
            continue;
        } else if (statement->is_cause && is_through_memory) {
            mark_way_of_value(&marker, statement);
        } else if (statement->is_cause && statement->kind != STATEMENT_LOOP) {
            mark(&marker, statement->start, statement->own_end);
        }
    }
    array_each (statement, statements) {
        if (role.has_exact_place && statement->is_cause && !statement->is_doubtful) {
            mark(&marker, statement->start,
                 statement->kind == STATEMENT_IF ? statement->own_end : statement->start);
            mark_place(&marker, statement);
        }
        if (role.needs_turns && statement->kind == STATEMENT_LOOP) {
            mark_turns(&marker, statement);
        }
    }
    array_free(&marker.loaded);
}

/* In its name or its arguments. */
static bool is_marked_call(const UnitExcerpt *excerpt, size_t name) {
    const Source *text = excerpt->outline->text;
    size_t open = lexical_is(text, name + 1, "<") ? lexical_skip_angles(text, name + 1) : name + 1;
    size_t end = lexical_is(text, open, "(") ? lexical_skip(text, open) : name;
    bool is = false;
    for (size_t at = name; at < end; at++) {
        is |= excerpt->marks[at] != MARK_NONE;
    }
    return is;
}

static bool has_marked_call(const UnitExcerpt *excerpt, const Item *function) {
    array_each (slot, &excerpt->outline->items) {
        const Item *caller = *slot;
        if (!caller->is_own || caller->kind != ITEM_FUNCTION || caller == function) {
            continue;
        }
        for (size_t at = caller->open; at < caller->end; at++) {
            if (tokens_are_alike(excerpt->outline->text, at, function->name) && is_marked_call(excerpt, at)) {
                return true;
            }
        }
    }
    return false;
}

bool excerpt_mark_helper(UnitExcerpt *excerpt, const Item *function) {
    enum { MOST_TOKENS = 80 };
    if (function->is_kernel || function->close - function->open > MOST_TOKENS ||
        !has_marked_call(excerpt, function)) {
        return false;
    }
    Statements statements = statements_of(excerpt->outline->text, function);
    CauseMarker marker = {excerpt, excerpt->outline->text, &statements, false, {0}};
    array_each (statement, &statements) {
        statement->is_kept = true;
        if (statement->kind == STATEMENT_SIMPLE && lexical_is(marker.text, statement->start, "return")) {
            mark_but_subscripts(&marker, statement->start, statement->own_end);
            mark_operands(&marker, statement, statement->start + 1, STEPS_OF_WRITER);
        }
    }
    statements_free(&statements);
    return true;
}

static bool is_named_by_cause(const UnitExcerpt *excerpt, size_t name) {
    const Source *text = excerpt->outline->text;
    for (size_t at = name + 1; at < tokens_of(text)->count; at++) {
        if (excerpt->marks[at] && tokens_are_alike(text, at, name)) {
            return true;
        }
    }
    return false;
}

void excerpt_mark_constants(UnitExcerpt *excerpt) {
    const Source *text = excerpt->outline->text;
    for (size_t i = excerpt->outline->items.count; i-- > 0;) { /* one may be made of earlier ones */
        const Item *item = excerpt->outline->items.items[i];
        bool is_constant =
            item->is_own && (item->kind == ITEM_VARIABLE || item->kind == ITEM_NAME) &&
            lexical_has(text, lexical_span(text, item->start, item->end), "const constexpr enum");
        for (size_t at = item->end; is_constant && at-- > item->start;) {
            if (lexical_is(text, at + 1, "=") && lexical_is_word(text, at) &&
                is_named_by_cause(excerpt, at)) {
                for (size_t end = at + 2; end < item->end && !lexical_is(text, end, ", ; }");
                     end = lexical_skip(text, end)) {
                    memset(excerpt->marks + end, MARK_CAUSE, lexical_skip(text, end) - end);
                }
            }
        }
    }
}

static void weaken(UnitExcerpt *excerpt, size_t first, size_t end) {
    for (size_t at = first; at < end; at++) {
        excerpt->marks[at] = excerpt->marks[at] ? MARK_LINK : MARK_NONE;
    }
}

static bool names_own_function(const UnitExcerpt *excerpt, size_t at, Arena *arena) {
    array_each (item, outline_named(excerpt->outline, lexical_text(excerpt->outline->text, at, arena))) {
        if ((*item)->kind == ITEM_FUNCTION && (*item)->is_own) {
            return true;
        }
    }
    return false;
}

/* The callee with its object, scopes and template arguments, and the arguments that are plain names. */
static void weaken_call(UnitExcerpt *excerpt, size_t name) {
    const Source *text = excerpt->outline->text;
    size_t first = name,
           open = lexical_is(text, name + 1, "<") ? lexical_skip_angles(text, name + 1) : name + 1;
    while (lexical_is(text, first - 1, ":: . ->") &&
           (lexical_is(text, first - 2, ">") || lexical_is_word(text, first - 2))) {
        first = lexical_is(text, first - 2, ">") ? lexical_opening(text, first - 2) - 1 : first - 2;
    }
    if (!lexical_is(text, open, "(") || first > name) {
        return;
    }
    weaken(excerpt, first, open);
    for (size_t at = open + 1; at < lexical_closing(text, open); at = lexical_skip(text, at)) {
        weaken(excerpt, at,
               at + (lexical_is_word(text, at) && lexical_is(text, at - 1, "( ,") &&
                     lexical_is(text, at + 1, ", )")));
    }
}

void excerpt_mark_links(UnitExcerpt *excerpt, const Item *function) {
    const Source *text = excerpt->outline->text;
    Arena arena = {0};
    Spans parameters = function->is_kernel ? (Spans){0} : outline_parameters(excerpt->outline, function);
    for (size_t at = function->open; at < function->end; at++) {
        if (excerpt->marks[at] && lexical_is_word(text, at) && names_own_function(excerpt, at, &arena)) {
            weaken_call(excerpt, at);
        }
        array_each (parameter, &parameters) {
            size_t name = outline_parameter_name(excerpt->outline, *parameter);
            weaken(excerpt, at, at + (name && tokens_are_alike(text, at, name)));
        }
        weaken(excerpt, at, at + (!function->is_kernel && lexical_is(text, at, "return")));
    }
    array_free(&parameters);
    arena_free(&arena);
}
