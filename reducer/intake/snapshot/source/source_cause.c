/* The line tables of optimised code miss every statement that made no instruction of its own, so the cause is
 * closed over the names that it reads. */
#include "intake/snapshot/source/source_cause.h"

#include "analysis/text/bodies.h"
#include "base/path.h"
#include "program/lexical.h"

static const char barriers[] = "__syncthreads __syncwarp __threadfence __threadfence_block sync";

typedef struct CauseCut {
    UnitExcerpt *excerpt;
    const Source *text;
    const Replay *replay;
    KernelForm form;
    Map functions; /* the names of those that hold a line of the cause, but whose call has none */
    Statements statements;
    Arena arena;
} CauseCut;

/* The compiler gives the file's path from the root. */
static bool is_same_file(const char *in_ptx, const char *in_marker) {
    char *whole = path_normalize(in_ptx), *file = path_normalize(in_marker);
    bool is_same = string_equal(whole, file) ||
                   (string_ends(whole, file) && whole[strlen(whole) - strlen(file) - 1] == '/');
    free(whole);
    free(file);
    return is_same;
}

/* Of the launch's cause; one that reaches memory, if there is one. NULL if the tokens hold none. */
static const KernelLine *line_of(const CauseCut *cut, const ReplayLaunch *launch, size_t first, size_t end) {
    const OutlineLine *last = NULL;
    const KernelLine *found = NULL;
    for (size_t at = first; at < end; at++) {
        const OutlineLine *line = outline_line(cut->excerpt->outline, at);
        for (size_t i = 0; line != last && i < launch->cause.count; i++) {
            const KernelLine *cause = &launch->cause.items[i];
            if (cause->line == line->number && is_same_file(cause->file, line->file) &&
                (!found || found->only_computes)) {
                found = cause;
            }
        }
        last = line;
    }
    return found;
}

static bool is_call(const CauseCut *cut, size_t name) {
    return lexical_is(cut->text, name + 1, "( < {") || lexical_is_word(cut->text, name + 1);
}

/* Of any launch's cause. */
static bool has_line(const CauseCut *cut, size_t first, size_t end, bool must_reach_memory) {
    array_each (launch, &cut->replay->launches) {
        const KernelLine *line = line_of(cut, launch, first, end);
        if (line && !(must_reach_memory && line->only_computes)) {
            return true;
        }
    }
    return false;
}

static bool holds_cause(CauseCut *cut, size_t first, size_t end, bool must_reach_memory) {
    if (has_line(cut, first, end, must_reach_memory)) {
        return true;
    }
    for (size_t at = first; at < end; at++) {
        if (is_call(cut, at) && map_has(&cut->functions, lexical_text(cut->text, at, &cut->arena))) {
            return true;
        }
    }
    return false;
}

static bool is_simple_with_semicolon(const CauseCut *cut, const Statement *statement) {
    return statement->kind == STATEMENT_SIMPLE && lexical_is(cut->text, statement->end - 1, ";");
}

static bool is_within(const CauseCut *cut, size_t inner, size_t outer) {
    return outer <= inner && inner < cut->statements.items[outer].after;
}

static void keep(CauseCut *cut, size_t index);

static void keep_writers(CauseCut *cut, size_t name, size_t scope) {
    for (size_t i = scope; i < cut->statements.items[scope].after; i++) {
        const Statement *statement = &cut->statements.items[i];
        if (!statement_declares(cut->text, statement, name) &&
            statement_may_write(cut->text, statement, name)) {
            keep(cut, i);
        }
    }
}

static void keep_sources_of(CauseCut *cut, size_t user, size_t name) {
    for (size_t i = user + 1; i--;) {
        const Statement *statement = &cut->statements.items[i];
        size_t scope = statement->kind == STATEMENT_SIMPLE ? statement->parent : i;
        if (statement_declares(cut->text, statement, name) && is_within(cut, user, scope)) {
            keep(cut, i);
            bool has_value =
                lexical_has(cut->text, lexical_span(cut->text, statement->start, statement->own_end),
                            "= ( { : __shared__");
            if (cut->form == KERNEL_FORM_WRITERS || !has_value) {
                keep_writers(cut, name, scope);
            }
            return;
        }
    }
    if (cut->form == KERNEL_FORM_WRITERS && !lexical_is(cut->text, name + 1, "( <")) {
        keep_writers(cut, name, 0);
    }
}

/* The ways out that a kept test or loop cannot do without. */
static void keep_jumps(CauseCut *cut, size_t index) {
    const Statement *statement = &cut->statements.items[index];
    bool needs_all = statement->kind == STATEMENT_LOOP &&
                     (cut->form == KERNEL_FORM_WRITERS || statement->own_end - statement->start <= 4 ||
                      (lexical_is(cut->text, statement->start + 2, ";") &&
                       lexical_is(cut->text, statement->start + 3, ";")));
    for (size_t i = index + 1; i < statement->after; i++) {
        const Statement *inner = &cut->statements.items[i];
        const Statement *around = &cut->statements.items[inner->parent];
        bool is_direct =
            inner->parent == index || (around->kind == STATEMENT_BLOCK && around->parent == index);
        if (lexical_is(cut->text, inner->start, "return break continue") &&
            (needs_all || (statement->kind == STATEMENT_IF && is_direct))) {
            keep(cut, i);
        }
    }
}

static void keep(CauseCut *cut, size_t index) {
    Statement *statement = &cut->statements.items[index];
    if (statement->is_kept) {
        return;
    }
    statement->is_kept = true;
    keep(cut, statement->parent);
    for (size_t at = statement->start; at < statement->own_end; at++) {
        if (token_is_bare_name(cut->text, at)) {
            keep_sources_of(cut, index, at);
        }
    }
    if (statement->kind == STATEMENT_IF || statement->kind == STATEMENT_LOOP) {
        keep_jumps(cut, index);
        if (!is_simple_with_semicolon(cut, statement + 1)) {
            keep(cut, index + 1);
        }
    }
}

/* As in `sum = ` or `sum.x += `. */
static bool sets_variable(const Source *text, size_t name) {
    size_t assignment = name_assigned_by(text, name);
    return assignment && !lexical_has(text, lexical_span(text, name, assignment), "[ ->");
}

/* A load whose value nobody uses is not compiled, and so cannot fault. */
static void keep_use_of_result(CauseCut *cut, size_t index) {
    const Statement *statement = &cut->statements.items[index];
    size_t name = statement->declared.count ? *array_last(&statement->declared) : statement->start;
    if (statement->kind != STATEMENT_SIMPLE ||
        !(statement->declared.count || sets_variable(cut->text, name))) {
        return;
    }
    size_t reader = 0, end = cut->statements.items[statement->declared.count ? statement->parent : 0].after;
    for (size_t i = index + 1; i < end; i++) {
        const Statement *later = &cut->statements.items[i];
        bool updates =
            tokens_are_alike(cut->text, later->start, name) && sets_variable(cut->text, later->start);
        if (statement_mentions(cut->text, later, name) && !updates) {
            if (later->is_kept) {
                return;
            }
            reader = i;
        }
    }
    for (size_t i = reader; reader && i < cut->statements.items[reader].after; i++) {
        keep(cut, i);
        keep_use_of_result(cut, i);
    }
}

static bool may_order_threads(const CauseCut *cut, const Statement *statement) {
    bool may = false;
    for (size_t at = statement->start; cut->replay->is_race && at < statement->own_end; at++) {
        may |= token_may_be_barrier(cut->text, at);
    }
    return may;
}

static bool is_always_kept(const CauseCut *cut, const Statement *statement) {
    Span own = lexical_span(cut->text, statement->start, statement->own_end);
    bool is_labelled =
        lexical_is(cut->text, statement->start + 1, ":") && statement->kind == STATEMENT_SIMPLE;
    return lexical_is(cut->text, statement->start, "struct union enum class goto") || is_labelled ||
           (lexical_is(cut->text, statement->start, "using") && !lexical_has(cut->text, own, "=")) ||
           (cut->form == KERNEL_FORM_WRITERS && statement->kind != STATEMENT_BLOCK &&
            (lexical_has(cut->text, own, barriers) || may_order_threads(cut, statement) ||
             lexical_is(cut->text, statement->start, "return")));
}

static void drop_the_rest(CauseCut *cut) {
    array_each (statement, &cut->statements) {
        const Statement *parent = &cut->statements.items[statement->parent];
        if (statement->is_kept || !parent->is_kept) {
            continue;
        }
        bool is_else = parent->kind == STATEMENT_IF && statement != parent + 1;
        bool leaves_semicolon = parent->kind != STATEMENT_BLOCK && !is_else;
        for (size_t at = statement->first - is_else; at < statement->end - leaves_semicolon; at++) {
            cut->excerpt->is_dropped[at] = true;
        }
    }
}

/* A jump that no test guards has no instruction of its own. */
static bool ends_round_of_cause(const CauseCut *cut, const Statement *jump) {
    const Statement *block = &cut->statements.items[jump->parent];
    bool follows_cause = false;
    for (const Statement *before = block + 1; block->kind == STATEMENT_BLOCK && before < jump; before++) {
        follows_cause |= before->is_cause;
    }
    return follows_cause && lexical_is(cut->text, jump->start, "break continue");
}

/* A store through a kernel's parameter, with no other effect. The compiler lends its line to arithmetic that
 * it shares with other statements. */
static bool only_stores(const CauseCut *cut, const Statement *statement) {
    const Source *text = cut->text;
    size_t name = statement->start, assignment = name_assigned_by(text, name);
    bool only = statement->kind == STATEMENT_SIMPLE && !statement->declared.count && assignment &&
                lexical_has(text, lexical_span(text, name, assignment), "[ ->");
    array_each (other, &cut->statements) {
        only &= !statement_declares(text, other, name);
    }
    for (size_t at = name; only && at < statement->own_end; at++) {
        only = at == assignment || !token_assigns(text, at);
    }
    return only;
}

static bool is_idle_call(const CauseCut *cut, const Statement *statement) {
    bool is = is_simple_with_semicolon(cut, statement) && !statement->declared.count &&
              lexical_is(cut->text, statement->end - 2, ")") &&
              !lexical_is(cut->text, statement->start, "return");
    for (size_t at = statement->start; is && at < statement->end; at++) {
        is = !token_assigns(cut->text, at);
    }
    return is && !has_line(cut, statement->start, statement->end, true);
}

/* A plain copy makes no instruction, and so has no line. */
static bool may_hand_on(const CauseCut *cut, const Statement *statement) {
    return statement->is_cause || (!statement->leads_nowhere &&
                                   (statement->declared.count || sets_variable(cut->text, statement->start)));
}

/* The compiler lends a line to arithmetic that it shares, and a test that the thread passed may decide
 * nothing. Later statements must have been judged. */
static bool leads_nowhere(const CauseCut *cut, size_t index) {
    const Statement *statement = &cut->statements.items[index];
    bool is_test = statement->kind == STATEMENT_IF || statement->kind == STATEMENT_LOOP;
    bool is = is_test || (statement->kind == STATEMENT_SIMPLE && statement->declared.count);
    size_t end = is_test ? statement->after : cut->statements.items[statement->parent].after;
    for (const Statement *later = statement + 1; is && later < cut->statements.items + end; later++) {
        is = !is_test ||
             !(later->is_cause || lexical_is(cut->text, later->start, "return break continue goto"));
        array_each (name, &statement->declared) {
            is &= is_test || !may_hand_on(cut, later) || !statement_mentions(cut->text, later, *name);
        }
    }
    return is && !has_line(cut, statement->start, statement->own_end, true);
}

static void cut_function(CauseCut *cut, const Item *function) {
    cut->statements = statements_of(cut->text, function);
    array_each (statement, &cut->statements) {
        statement->is_cause = holds_cause(cut, statement->start, statement->own_end,
                                          function->is_kernel && only_stores(cut, statement));
    }
    for (size_t i = cut->statements.count;
         function->is_kernel && !cut->replay->is_race && !cut->replay->is_exact && i-- > 1;) {
        Statement *statement = &cut->statements.items[i];
        statement->leads_nowhere = leads_nowhere(cut, i);
        statement->is_cause &= !statement->leads_nowhere;
    }
    array_each (statement, &cut->statements) {
        statement->is_cause |= ends_round_of_cause(cut, statement);
        statement->is_doubtful = function->is_kernel && is_idle_call(cut, statement);
    }
    bool faults = line_of(cut, array_last(&cut->replay->launches), function->open, function->end);
    if (!cut->replay->is_race) {
        cause_add_defaults(cut->text, &cut->statements, !faults);
    }
    /* What other functions give back, or leave in their object, has no line of its own. */
    bool may_cut = function->is_kernel && cut->form != KERNEL_FORM_WHOLE;
    for (size_t i = 0; may_cut && i < cut->statements.count; i++) {
        if (!i || cut->statements.items[i].is_cause || is_always_kept(cut, &cut->statements.items[i])) {
            keep(cut, i);
        }
    }
    for (size_t i = 0; may_cut && faults && !cut->replay->is_exact && i < cut->statements.count; i++) {
        if (cut->statements.items[i].is_cause) {
            keep_use_of_result(cut, i);
        }
    }
    if (may_cut) {
        drop_the_rest(cut);
    }
    FunctionRole role = {.is_writer = function->is_kernel && !faults};
    array_each (launch, &cut->replay->launches) {
        bool is_of_launch = line_of(cut, launch, function->open, function->end);
        role.needs_turns |= is_of_launch && launch->needs_turns;
        role.has_exact_place |= is_of_launch && launch->has_exact_place;
    }
    if (cut->replay->is_race) {
        excerpt_mark_race(cut->excerpt, function, &cut->statements);
    } else {
        excerpt_mark(cut->excerpt, &cut->statements, cut->replay, role);
        excerpt_mark_links(cut->excerpt, function);
    }
    statements_free(&cut->statements);
}

/* Then its other calls have no part in the cause. */
static bool has_call_on_line(const CauseCut *cut, const Item *function, const Items *callers) {
    array_each (caller, callers) {
        for (size_t at = (*caller)->open; *caller != function && at < (*caller)->end; at++) {
            if (tokens_are_alike(cut->text, at, function->name) && is_call(cut, at) &&
                has_line(cut, at, at + 1, false)) {
                return true;
            }
        }
    }
    return false;
}

void excerpt_cut_to_cause(UnitExcerpt *excerpt, const Replay *replay, KernelForm form) {
    CauseCut cut = {.excerpt = excerpt, .text = excerpt->outline->text, .replay = replay, .form = form};
    Items functions = {0};
    array_each (item, &excerpt->outline->items) {
        if ((*item)->kind == ITEM_FUNCTION && (*item)->is_own && !(*item)->is_host &&
            (*item)->units & excerpt->units && (*item)->open < (*item)->end) {
            array_push(&functions, *item);
        }
    }
    Items guilty = {0};
    bool *is_guilty = arena_new(&cut.arena, functions.count + 1);
    for (size_t i = 0; i < functions.count;) {
        Item *function = functions.items[i++];
        if (!is_guilty[i - 1] && holds_cause(&cut, function->open + 1, function->close, false)) {
            if (!has_call_on_line(&cut, function, &functions)) {
                map_put(&cut.functions, lexical_text(cut.text, function->name, &cut.arena), NULL);
            }
            array_push(&guilty, function);
            is_guilty[i - 1] = true;
            i = 0;
        }
    }
    array_each (function, &guilty) {
        cut_function(&cut, *function);
    }
    for (size_t i = replay->is_race || replay->is_exact ? 0 : functions.count;
         i-- > 0;) { /* callers come later */
        if (excerpt_mark_helper(excerpt, functions.items[i])) {
            excerpt_mark_links(excerpt, functions.items[i]);
        }
    }
    excerpt_mark_constants(excerpt);
    array_free(&guilty);
    array_free(&functions);
    map_free(&cut.functions, NULL);
    arena_free(&cut.arena);
}
