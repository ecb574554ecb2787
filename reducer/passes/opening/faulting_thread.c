/* Cuts the device code down to what the thread that faults depends on, as its emulation has shown, or to a
 * race. The line tables of optimised code miss the statements that made no instruction of their own, so the
 * forms differ in what they keep beside those lines. They are rivals, the boldest first. */
#include "analysis/cause/terms.h"
#include "analysis/guard/loops.h"
#include "analysis/guard/policy.h"
#include "passes/kit/meaning.h"
#include "passes/kit/sink.h"
#include "passes/opening/trim.h"
#include "program/lexical.h"

typedef struct ThreadForm {
    Need need;
    bool keeps_readers; /* of what is loaded; else that goes to the sink */
    bool cuts_others;   /* kernels and overloads that the thread did not come to */
    bool trims_helpers; /* functions without a line of the slice keep only what gives their last result */
} ThreadForm;

/* A function of the device, or a lambda that the host's function hands to a kernel. */
typedef struct Routine {
    const Decl *function;
    const Code *body;
    bool is_aside; /* it holds no line of the slice */
} Routine;

typedef Array(Routine) Routines;

typedef struct ThreadCut {
    const CutContext *context;
    Slice *slice;
    Routines routines;
} ThreadCut;

static bool holds_line(const Source *source, Span span, const Frame *line) {
    return line->file && source_came_from(source, span, line->file, line->line, line->line);
}

/* A race has no one thread: its way is its two statements, and the cause that makes their places meet. */
static bool is_on_way(const Failure *failure, const Source *source, Span span) {
    if (failure->traits & TRAIT_RACES) {
        return holds_line(source, span, &failure->fault) || holds_line(source, span, &failure->partner) ||
               source_has_mark(source, span);
    }
    array_each (line, &failure->slice) {
        if (holds_line(source, span, line)) {
            return true;
        }
    }
    return false;
}

static bool is_device_function(const Decl *decl) {
    return decl_is_function(decl) && decl->body_code && decl_is(decl, DECL_IS_KERNEL | DECL_IS_DEVICE);
}

static bool is_leaf(const ThreadCut *thread, const Code *code) {
    return !code_is_compound(code) && code->parent && slice_leaf_in(thread->slice, code) == code;
}

static Codes codes_of(const ThreadCut *thread, const Code *code) {
    return graph_codes_in(thread->context->graph, code->source, code->span);
}

static bool add_new(ThreadCut *thread, const Code *leaf) {
    bool is_new = is_leaf(thread, leaf) && !slice_keeps(thread->slice, leaf);
    if (is_new) {
        slice_add(thread->slice, leaf, NULL);
    }
    return is_new;
}

static bool may_remove(const ThreadCut *thread, const Code *code) {
    const PassInput *input = thread->context->input;
    return policy_allows_removal(input->analysis, input->failure, code->source, code->span);
}

/* As the `return` of `if (i >= n) return;`, whose test is kept. */
static bool is_way_out_of_test(const ThreadCut *thread, const Code *code) {
    const Code *branch = code->parent->kind == CODE_BLOCK ? code->parent : code;
    return (code->kind == CODE_JUMP || code->kind == CODE_RETURN) && branch->parent &&
           branch->parent->kind == CODE_IF && slice_keeps(thread->slice, branch->parent);
}

/* Adds what the policy, or a kept test, cannot do without. Says whether there was any. */
static bool add_indispensable(ThreadCut *thread, const Code *code) {
    Keeping keeping = slice_keeps(thread->slice, code);
    bool may_go = !keeping && may_remove(thread, code);
    if (is_leaf(thread, code)) {
        return (!may_go || is_way_out_of_test(thread, code)) && add_new(thread, code);
    }
    bool grew = false;
    for (size_t i = 0; (!may_go || code->role == ROLE_BRANCH) && i < code->children.count; i++) {
        grew |= add_indispensable(thread, code->children.items[i]);
    }
    return grew;
}

/* The first later leaf that reads what this one sets; NULL if one that is kept already does. */
static const Code *missing_reader(const ThreadCut *thread, const Decl *function, const Code *leaf) {
    const Decl *local =
        is_leaf(thread, leaf) && slice_keeps(thread->slice, leaf) ? code_local_set_by(function, leaf) : NULL;
    const Code *reader = NULL;
    for (size_t i = 0; local && i < local->uses.count; i++) {
        const Use *use = local->uses.items[i];
        const Code *later =
            use->code && use->span.start >= leaf->span.end ? slice_leaf_in(thread->slice, use->code) : NULL;
        if (later && code_local_set_by(function, later) != local) {
            if (slice_keeps(thread->slice, later)) {
                return NULL;
            }
            reader = reader ? reader : later;
        }
    }
    return reader;
}

static bool holds_fault(const ThreadCut *thread, const Code *code) {
    const Failure *failure = thread->context->input->failure;
    return !failure->fault.file || holds_line(code->source, code->span, &failure->fault) ||
           holds_line(code->source, code->span, &failure->partner);
}

/* What the other statements of the slice load, the one that faults goes on to use. */
static bool may_load_for_fault(const ThreadCut *thread, const Code *code) {
    const Failure *failure = thread->context->input->failure;
    bool may = holds_fault(thread, code);
    Uses uses = graph_uses_in(thread->context->graph, code->source, code->span);
    array_each (use, &uses) {
        may |= decl_is_function((*use)->target);
    }
    bool reads = (failure->traits & TRAIT_RACES) || !strstr(failure_access(failure), "write");
    return may && reads && is_on_way(failure, code->source, code->span) &&
           lexical_has(code->source, code->span, "[ * -> (");
}

/* The branch of an `if` whose test loads, if nothing of it is kept. A test that decides nothing is dropped.
 */
static const Code *emptied_branch(const ThreadCut *thread, const Code *code) {
    const Code *branch = NULL;
    if (code->role != ROLE_HEADER || code->parent->kind != CODE_IF ||
        !thread->context->input->failure->fault.file || !holds_fault(thread, code) ||
        !slice_keeps(thread->slice, code) || !may_load_for_fault(thread, code)) {
        return NULL;
    }
    array_each (child, &code->parent->children) {
        if ((*child)->role == ROLE_BRANCH && slice_keeps(thread->slice, *child)) {
            return NULL;
        }
        branch = !branch && (*child)->role == ROLE_BRANCH ? *child : branch;
    }
    return branch;
}

/* Says whether any was needed. */
static bool add_sinks(const ThreadCut *thread, Routine routine, Cut *cut) {
    const Decl *function = routine.function;
    Codes codes = codes_of(thread, routine.body);
    bool has_any = false;
    array_each (slot, &codes) {
        const Code *code = *slot;
        const Decl *local = missing_reader(thread, function, code) ? code_local_set_by(function, code) : NULL;
        const Code *branch = emptied_branch(thread, code);
        if (branch) {
            cut_replace(cut, branch->source, branch->span, SINK_OF_BRANCH);
            has_any = true;
        }
        if (!local || !may_load_for_fault(thread, code) || decl_is(local, DECL_IS_SHARED)) {
            continue;
        }
        while (code->role != ROLE_STATEMENT && code->parent &&
               !span_contains(code->parent->span, local->whole)) {
            code = code->parent;
        }
        if (code->role == ROLE_STATEMENT) {
            cut_replace(cut, code->source, (Span){code->span.end, code->span.end},
                        sink_statement(local, &cut->arena));
            has_any = true;
        }
    }
    return has_any;
}

static void declare_sink(const Decl *function, Cut *cut) {
    const Decl *outermost = function;
    while (outermost->parent) {
        outermost = outermost->parent;
    }
    uint32_t start = lexical_start_with_pragmas(outermost->source, outermost->whole.start);
    cut_replace(cut, outermost->source, (Span){start, start}, SINK_DECLARATION);
}

static void add_readers(ThreadCut *thread, Routine routine) {
    Codes codes = codes_of(thread, routine.body);
    array_each (code, &codes) {
        const Code *branch = emptied_branch(thread, *code);
        const Code *reader = branch ? branch : missing_reader(thread, routine.function, *code);
        Codes parts =
            reader ? codes_of(thread, reader->role == ROLE_HEADER ? reader->parent : reader) : (Codes){0};
        array_each (part, &parts) {
            add_new(thread, *part);
        }
    }
}

static const Code *caller_in(const ThreadCut *thread, const Use *use) {
    array_each (routine, &thread->routines) {
        if (use->code && !routine->is_aside && routine->body->source == use->source &&
            span_contains(routine->body->span, use->span)) {
            return slice_leaf_in(thread->slice, use->code);
        }
    }
    return NULL;
}

/* A statement has no line of its own if all that it does is in functions, such as an implicit assignment. */
static void add_lost_callers(ThreadCut *thread, const Decl *function) {
    bool is_called = false;
    array_each (use, &function->entity->uses) {
        const Code *caller = caller_in(thread, *use);
        is_called |= caller && slice_keeps(thread->slice, caller);
    }
    for (size_t i = 0; !is_called && i < function->entity->uses.count; i++) {
        const Code *caller = caller_in(thread, function->entity->uses.items[i]);
        if (caller) {
            add_new(thread, caller);
        }
    }
}

static void find_slice(ThreadCut *thread, ThreadForm form) {
    array_each (routine, &thread->routines) {
        Codes codes = codes_of(thread, routine->body);
        array_each (code, &codes) {
            bool gives_result = (*code)->kind == CODE_RETURN && (*code)->parent == routine->body;
            if (is_leaf(thread, *code) && (gives_result || is_on_way(thread->context->input->failure,
                                                                     (*code)->source, (*code)->span))) {
                add_new(thread, *code);
            }
        }
        if (form.keeps_readers) {
            add_readers(thread, *routine);
        }
    }
    for (int has_one_use = 1; has_one_use >= 0; has_one_use--) { /* that caller may serve others too */
        array_each (routine, &thread->routines) {
            if (!routine->is_aside && (routine->function->entity->uses.count == 1) == has_one_use) {
                add_lost_callers(thread, routine->function);
            }
        }
    }
    for (bool grew = true; grew;) {
        grew = false;
        slice_close(thread->slice);
        array_each (routine, &thread->routines) {
            grew |= add_indispensable(thread, routine->body);
        }
    }
}

static bool loses_statements(const ThreadCut *thread, const Code *loop) {
    Codes codes = codes_of(thread, loop);
    array_each (code, &codes) {
        if (is_leaf(thread, *code) && !slice_keeps(thread->slice, *code)) {
            return true;
        }
    }
    return false;
}

/* What ended a loop without a counter may be gone, and it must end once the fault is mended. */
static void end_open_loops(const ThreadCut *thread, const Code *body, Cut *cut) {
    Codes codes = codes_of(thread, body);
    array_each (slot, &codes) {
        const Code *block = *slot, *loop = block->parent;
        if (block->kind == CODE_BLOCK && loop && loop->kind == CODE_LOOP &&
            slice_keeps(thread->slice, block) &&
            loops_is_open(loop->source, lexical_index(loop->source, loop->span.start)) &&
            loses_statements(thread, loop)) {
            cut_replace(cut, block->source, (Span){block->span.end - 1, block->span.end - 1}, "break;\n");
        }
    }
}

/* In a template, a call may mean any function of its name. The thread has shown which it does. */
static bool is_untaken_overload(const ThreadCut *thread, const Decl *function) {
    bool has_rival = false;
    array_each (taken, &thread->routines) {
        has_rival |= !taken->is_aside && taken->function->entity->scope == function->entity->scope &&
                     string_equal(taken->function->name, function->name);
    }
    array_each (use, &function->entity->uses) {
        has_rival &= (*use)->is_guess;
    }
    return has_rival && meaning_is_generic(function);
}

static void cut_others(const ThreadCut *thread, Cut *cut) {
    const PassInput *input = thread->context->input;
    array_each (slot, &thread->context->graph->decls) {
        const Decl *decl = *slot;
        if (!is_device_function(decl) || is_on_way(input->failure, decl->source, decl->body) ||
            policy_keeps_text(input->analysis, input->failure, decl->source, decl->whole)) {
            continue;
        }
        if (is_untaken_overload(thread, decl)) {
            array_each (declaration, &decl->entity->redeclarations) {
                cut_delete_decl(cut, *declaration);
            }
        } else if (decl_is(decl, DECL_IS_KERNEL) && decl->body_code->children.count) {
            cut_body(cut, decl);
        }
    }
}

/* A short function often has no line of its own although it is needed, and a constructor's work has no
 * result.
 */
static bool add_helpers(ThreadCut *thread) {
    enum { SHORT_BODY = 60 };
    size_t count = thread->routines.count;
    array_each (slot, &thread->context->graph->decls) {
        const Decl *decl = *slot;
        if (is_device_function(decl) && decl->kind < DECL_CONSTRUCTOR &&
            !decl_is(decl, DECL_IS_KERNEL | DECL_IS_HOST) &&
            lexical_count(decl->source, decl->body) > SHORT_BODY &&
            !is_on_way(thread->context->input->failure, decl->source, decl->body)) {
            array_push(&thread->routines, {decl, decl->body_code, true});
        }
    }
    return thread->routines.count > count;
}

static void propose_form(const CutContext *context, const Routines *on_way, ThreadForm form, Proposals *out) {
    ThreadCut thread = {.context = context};
    const Routines *routines = &thread.routines;
    array_each (routine, on_way) {
        array_push(&thread.routines, *routine);
    }
    if (form.trims_helpers && !add_helpers(&thread)) {
        array_free(&thread.routines);
        return;
    }
    thread.slice = slice_new(context->graph, form.need);
    Cut cut = {.context = context};
    array_each (routine, routines) {
        if (routine->body != routine->function->body_code) {
            slice_open_lambda(thread.slice, routine->body);
        }
    }
    find_slice(&thread, form);
    bool has_sink = false;
    array_each (routine, routines) {
        if (!form.keeps_readers && !has_sink && add_sinks(&thread, *routine, &cut)) {
            declare_sink(routine->function, &cut);
            has_sink = true;
        }
        if (routine->body == routine->function->body_code) {
            trim_prune(&cut, thread.slice, routine->function);
        } else {
            trim_prune_block(&cut, thread.slice, routine->body);
        }
        if (form.need != NEED_WRITERS) {
            end_open_loops(&thread, routine->body, &cut);
        }
    }
    if (form.cuts_others) {
        cut_others(&thread, &cut);
    }
    cut_propose(&cut, out);
    slice_delete(thread.slice);
    array_free(&thread.routines);
}

static void add_lambdas(const CutContext *context, const Decl *function, Routines *routines) {
    Codes codes = graph_codes_in(context->graph, function->source, function->body);
    uint32_t done = 0;
    array_each (slot, &codes) {
        const Code *body = *slot;
        if (body->role == ROLE_BODY && body->parent && body->parent->kind == CODE_LAMBDA &&
            body->span.start >= done && is_on_way(context->input->failure, body->source, body->span)) {
            array_push(routines, {function, body, false});
            done = body->span.end;
        }
    }
}

static Routines routines_on_way(const CutContext *context) {
    Routines routines = {0};
    array_each (slot, &context->graph->decls) {
        const Decl *decl = *slot;
        if (!decl_is_function(decl) || !decl->body_code ||
            !is_on_way(context->input->failure, decl->source, decl->body)) {
            continue;
        }
        if (is_device_function(decl)) {
            array_push(&routines, {decl, decl->body_code, false});
        } else {
            add_lambdas(context, decl, &routines);
        }
    }
    return routines;
}

static void propose(const PassInput *input, Proposals *out) {
    static const ThreadForm forms[] = {{NEED_TESTS, false, true, true},
                                       {NEED_TESTS, false, true, false},
                                       {NEED_TESTS, true, true, false},
                                       {NEED_TESTS, true, false, false},
                                       {NEED_WRITERS, true, false, false}};
    Sources files = {0};
    array_each (source, &input->program->sources) {
        if ((*source)->kind == SOURCE_CODE && is_on_way(input->failure, *source, span_of_file(*source))) {
            array_push(&files, *source);
        }
    }
    if (!files.count) {
        return;
    }
    CutContext context = cut_context_new(input, analysis_graph_of(input->analysis, &files));
    Routines routines = routines_on_way(&context);
    for (size_t i = 0; routines.count && i < COUNT_OF(forms); i++) {
        propose_form(&context, &routines, forms[i], out);
    }
    array_free(&routines);
    cut_context_free(&context);
    array_free(&files);
}

const Pass pass_faulting_thread = {
    .name = "faulting-thread", .style = PASS_CHOOSE, .removes_dead_code = true, .propose = propose};
