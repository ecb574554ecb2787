#include "analysis/cause/roots.h"

#include "analysis/cause/forwarding.h"
#include "analysis/cause/terms.h"
#include "analysis/graph/call_path.h"
#include "base/pattern.h"
#include "program/lexical.h"

/* In the order of a launch's configuration. */
static const Operands launch_operands[] = {OPERAND_GRID, OPERAND_BLOCK, OPERAND_SHARED, OPERAND_STREAM};

static const char ways_out[] = "throw abort exit _exit quick_exit terminate raise __trap __builtin_trap";

void roots_add_files(const Program *program, const Failure *failure, Sources *files) {
    Frame fault = failure->fault;
    call_path_add_files(program, &(Frames){&fault, 1, 1}, files);
    call_path_add_files(program, &failure->skipped, files);
    call_path_add_files(program, &failure->stack, files);
    call_path_add_files(program, &failure->reported, files);
    array_each (precursor, &failure->precursors) {
        call_path_add_files(program, &precursor->stack, files);
    }
}

static CallPath path_of(const DeclGraph *graph, const Frames *stack, char *call, char *kernel) {
    return call_path_to_origin(graph, &(Failure){.stack = *stack, .call = call, .kernel = kernel});
}

static Codes codes_from(const CallPath *path, size_t first) {
    Codes codes = {0};
    for (size_t i = first; i < path->count; i++) {
        const CallSite *site = &path->items[i];
        /* The optimiser may split a function in two, of which one calls the other. */
        if (!i || site->owner != site[-1].owner ||
            (site->code && site->code->target == site->owner->entity)) {
            array_push(&codes, site->code);
        }
    }
    return codes;
}

Codes roots_callers(const DeclGraph *graph, const Frames *stack) {
    CallPath path = path_of(graph, stack, NULL, NULL);
    Codes callers = codes_from(&path, 1);
    array_free(&path);
    return callers;
}

/* `depth` is that of the code's caller in the path. */
static CauseRoot *add(CauseRoots *roots, RootRole role, const Code *code, const CallPath *path,
                      size_t depth) {
    array_push(roots, {.role = role, .code = code, .callers = codes_from(path, depth)});
    return array_last(roots);
}

static void add_configuration(CauseRoots *roots, const Code *launch, unsigned operands,
                              const CallPath *path) {
    for (size_t i = 0; i < launch->configuration.count && i < COUNT_OF(launch_operands); i++) {
        if (operands & launch_operands[i]) {
            add(roots, ROOT_CONFIGURATION, launch->configuration.items[i], path, 1);
        }
    }
}

bool roots_takes_any_kernel(const Code *setting) {
    const Decl *given = code_bare(setting->arguments.items[0])->target;
    return given && given->kind == DECL_PARAMETER;
}

/* The kernel's own limit for shared memory is what these say, if they run in time. One in a helper may be for
 * any kernel. */
static void add_settings(CauseRoots *roots, const DeclGraph *graph, const Failure *failure) {
    array_each (slot, &graph->codes) {
        const Code *call = *slot;
        if (call->kind == CODE_CALL && call->arguments.count &&
            code_is_kernel_argument(call->arguments.items[0]) &&
            (lexical_has(call->source, call->arguments.items[0]->span, failure->kernel) ||
             roots_takes_any_kernel(call))) {
            add(roots, ROOT_SETTING, call, &(CallPath){0}, 0);
        }
    }
}

/* A call that is given nothing but handles can only fail by their state: by what other calls have done to
 * them, or do too late. */
static void add_other_uses(CauseRoots *roots, const Code *failing) {
    enum { MOST_USES = 8 };
    bool has_number = false;
    array_each (argument, &failing->arguments) {
        has_number |= (*argument)->type->kind != TYPE_POINTER && !(*argument)->constant;
    }
    array_each (argument, &failing->arguments) {
        const Decl *handle = string_starts((*argument)->type->canonical, "CU") ? (*argument)->target : NULL;
        for (size_t i = 0; !has_number && handle && handle->uses.count <= MOST_USES && i < handle->uses.count;
             i++) {
            const Code *given = handle->uses.items[i]->code, *call = given ? given->parent : NULL;
            if (call && call != failing && code_is_cuda_call(call) && call->name &&
                !pattern_search("Destroy|Synchronize|Query", call->name, NULL)) {
                add(roots, ROOT_SETTING, call, &(CallPath){0}, 0)->handle = *argument;
                array_last(roots)->given = given;
            }
        }
    }
}

const Code *roots_condition_of(const Code *branch) {
    const Code *condition = NULL;
    array_each (child, &branch->children) {
        condition = (*child)->role == ROLE_HEADER && code_is_expression(*child) ? *child : condition;
    }
    return condition;
}

static void add_jumps(const DeclGraph *graph, const Code *loop, Codes *tests) {
    Codes codes = graph_codes_in(graph, loop->source, loop->span);
    array_each (code, &codes) {
        if ((*code)->kind == CODE_IF && roots_condition_of(*code) &&
            lexical_has(loop->source, (*code)->span, "break continue")) {
            array_push(tests, roots_condition_of(*code));
        }
    }
}

Codes roots_tests_around(const DeclGraph *graph, const Code *code) {
    Codes tests = {0};
    for (; code; code = code->parent) {
        array_each (child, &code->children) {
            if ((code->kind == CODE_IF || code->kind == CODE_LOOP) && (*child)->role == ROLE_HEADER) {
                array_push(&tests, *child);
            }
        }
        if (code->kind == CODE_LOOP) {
            add_jumps(graph, code, &tests);
        }
    }
    return tests;
}

bool roots_leaves_quietly(const Code *code) {
    return lexical_has(code->source, code->span, "return continue");
}

bool roots_follows_other_instance(const DeclGraph *graph, const Code *branch) {
    const Code *test = branch->parent->kind == CODE_IF ? roots_condition_of(branch->parent) : NULL;
    Uses uses = test ? graph_uses_in(graph, test->source, test->span) : (Uses){0};
    size_t words = 0;
    for (size_t i = 0; test && i < lexical_count(test->source, test->span); i++) {
        size_t at = lexical_index(test->source, test->span.start) + i;
        words += lexical_is_word(test->source, at) && !lexical_is(test->source, at, "sizeof");
    }
    array_each (use, &uses) {
        words -= (*use)->target->kind == DECL_TEMPLATE_PARAMETER;
    }
    return test && !words &&
           lexical_is(branch->source, lexical_index(branch->source, branch->span.start) - 1, "else");
}

static bool breaks_out(const Code *test) {
    return lexical_has(test->source, test->span, "break") &&
           !lexical_has(test->source, test->span, "for while switch");
}

Codes roots_conditions_of(const Code *code) {
    Codes conditions = {0};
    for (const Code *around; (around = code->parent); code = around) {
        if (around->kind == CODE_IF && code->role == ROLE_BRANCH && roots_condition_of(around)) {
            array_push(&conditions, roots_condition_of(around));
        }
        for (size_t i = 0; around->kind == CODE_BLOCK && around->children.items[i] != code; i++) {
            const Code *earlier = around->children.items[i];
            if (earlier->kind == CODE_IF && roots_condition_of(earlier) &&
                (roots_leaves_quietly(earlier) || breaks_out(earlier) ||
                 lexical_has(earlier->source, earlier->span, ways_out))) {
                array_push(&conditions, roots_condition_of(earlier));
            }
        }
    }
    return conditions;
}

/* The `if` that holds the statement, or else the one before it that would have left. */
static bool add_condition(CauseRoots *roots, const Code *code, const CallPath *path, size_t depth) {
    for (const Code *around; (around = code->parent); code = around) {
        const Code *test = around->kind == CODE_IF && code->role == ROLE_BRANCH ? around : NULL;
        bool is_negated =
            test && lexical_is(code->source, lexical_index(code->source, code->span.start) - 1, "else");
        for (size_t i = 0;
             around->kind == CODE_BLOCK && around->role != ROLE_BRANCH && around->children.items[i] != code;
             i++) {
            const Code *earlier = around->children.items[i];
            test = earlier->kind == CODE_IF && roots_leaves_quietly(earlier) ? earlier : test;
            is_negated = true;
        }
        if (test && roots_condition_of(test)) {
            add(roots, ROOT_CONDITION, roots_condition_of(test), path, depth)->is_negated = is_negated;
            return true;
        }
    }
    return false;
}

static bool is_checking_macro(const Code *code) {
    char *name = source_slice(code->source, code->span);
    bool checks = code->kind == CODE_MACRO &&
                  pattern_search(
                      "(?i)\\A\\w*(assert|check|require|verify|ensure|expect|enforce|throw|fail|fatal|abort)",
                      name, NULL);
    free(name);
    return checks;
}

static bool has_own_condition(const Code *code) {
    char *text = source_slice(code->source, code->span);
    bool always_fails = pattern_search("(?i)\\A(?!\\w*_(if|unless))\\w*(throw|fail|fatal|abort)", text, NULL);
    free(text);
    return code->kind == CODE_MACRO && code->children.count &&
           code->children.items[0]->kind != CODE_LITERAL && !always_fails;
}

static bool gives_up(const Code *code) {
    size_t first = lexical_index(code->source, code->span.start);
    return is_checking_macro(code) ||
           lexical_is(code->source, first + (lexical_is(code->source, first, "std") ? 2 : 0), ways_out);
}

/* A function that does nothing but give up has its condition in its caller. */
static void add_giving_up(CauseRoots *roots, const Code *code, const CallPath *path, size_t depth) {
    for (; code; code = depth < path->count ? path->items[depth].code : NULL, depth++) {
        if (has_own_condition(code) || add_condition(roots, code, path, depth)) {
            add(roots, ROOT_FAILING, code, path, depth)->is_bystander = !has_own_condition(code);
            return;
        }
    }
}

/* The call of the system in which the program dies, where the line has one of that name. */
static const Code *dying_call(const DeclGraph *graph, const Failure *failure) {
    const Frame *site = failure_site(failure);
    const char *function = site && site > failure->stack.items ? site[-1].function : NULL;
    const char *name = function && strrchr(function, ':') ? strrchr(function, ':') + 1 : function;
    const Code *call = name ? graph_code_of(graph, site, name) : NULL;
    return call && call->kind == CODE_CALL && string_equal(call->name, name) ? call : NULL;
}

/* The inside of a function that launches any kernel it is given says nothing about this one. */
static size_t depth_of_launch(const CallPath *path, const Failure *failure) {
    for (size_t depth = 0; depth < path->count; depth++) {
        const Decl *kernel = launched_kernel(path->items[depth].code);
        if (kernel && string_equal(kernel->name, failure->kernel)) {
            return depth;
        }
    }
    return 0;
}

/* Such a statement can only fault at the address of its method's object. */
static bool touches_only_own_fields(const DeclGraph *graph, const Code *code, const Decl *method) {
    Uses uses = graph_uses_in(graph, code->source, code->span);
    bool has_field = false;
    array_each (use, &uses) {
        has_field |= (*use)->target->kind == DECL_FIELD && (*use)->target->scope == method->scope;
    }
    return has_field && !lexical_has(code->source, code->span, "[ * -> (");
}

/* The last; NULL if there is none. */
static const Code *call_on_lines(const Decl *function, const Frames *lines) {
    for (size_t i = lines->count; i-- > 0;) {
        const Frame *line = &lines->items[i];
        array_each (use, &function->entity->uses) {
            const Code *call = use_call(*use);
            if (call && source_came_from(call->source, call->span, line->file, line->line, line->line)) {
                return call;
            }
        }
    }
    return NULL;
}

/* The faulting statement, or else the call that names the object. */
static const Code *addressing_code(const DeclGraph *graph, const Code *code, const Frames *slice) {
    const Decl *method = code ? decl_function(code->owner) : NULL;
    const Code *call =
        method && touches_only_own_fields(graph, code, method) ? call_on_lines(method, slice) : NULL;
    return call ? call : code;
}

/* A method that dies at a null pointer, and names none, may have been called through one. That pointer; else
 * NULL. */
static const Code *suspect_object(const DeclGraph *graph, const Failure *failure, const CallPath *path) {
    const Code *code = path->items[0].code, *call = path->count > 1 ? path->items[1].code : NULL;
    const Decl *method = decl_function(code->owner);
    Codes terms = {0};
    terms_add(graph, code->source, code_expression_span(code), true, &terms);
    bool is_suspect = call && method && method->kind == DECL_METHOD && failure_meets_null(failure);
    array_each (term, &terms) {
        is_suspect &= (*term)->type->kind != TYPE_POINTER;
    }
    terms.count = 0;
    size_t name = is_suspect ? lexical_index(call->source, code_name_span(call).start) : 0;
    if (name && lexical_is(call->source, name - 1, "->")) {
        terms_add(graph, call->source,
                  (Span){call->span.start, lexical_span(call->source, name - 1, name).start}, true, &terms);
    }
    const Code *object = terms.count ? terms.items[0] : NULL;
    array_free(&terms);
    return object;
}

static void add_statement(CauseRoots *roots, const DeclGraph *graph, const Failure *failure,
                          const CallPath *path) {
    bool on_device = failure->phase == PHASE_KERNEL;
    const Code *code = on_device ? graph_code_of(graph, &failure->fault, NULL) : path->items[0].code;
    size_t depth = on_device ? depth_of_launch(path, failure) : 1;
    if (code && gives_up(code)) {
        add_giving_up(roots, code, path, depth);
    } else if (code) {
        const Code *call =
            on_device ? addressing_code(graph, code, &failure->slice) : dying_call(graph, failure);
        add(roots, ROOT_CRASHING, call ? call : code, path, depth);
        const Code *object = on_device ? NULL : suspect_object(graph, failure, path);
        if (object) {
            add(roots, ROOT_HISTORY, object, path, depth + 1);
        }
    }
}

static void add_check(CauseRoots *roots, const DeclGraph *graph, const Failure *failure) {
    CallPath report = call_path_to_report(graph, failure);
    if (report.count) {
        add_giving_up(roots, report.items[0].code, &report, 1);
    }
    array_free(&report);
}

/* Takes the tests. */
static void add_skipping_tests(CauseRoots *roots, Codes tests, const CallPath *path) {
    array_each (test, &tests) {
        add(roots, ROOT_SKIPPING, *test, path, 0);
    }
    array_free(&tests);
}

/* The mistake may lie in its launch, its index or any of its tests, but not in what it stores. */
static void add_skipping(CauseRoots *roots, const DeclGraph *graph, const Frames *lines,
                         const CallPath *path) {
    enum { MOST_CALLS = 4 };
    const Code *launch = path->items[0].code, *code = graph_code_of(graph, lines->items, NULL);
    add_configuration(roots, launch, OPERAND_GRID | OPERAND_BLOCK, path);
    if (code) {
        add(roots, ROOT_SKIPPING, code->kind == CODE_ASSIGNMENT ? code->children.items[0] : code, path, 0);
    }
    for (size_t depth = 0; code && depth < MOST_CALLS; depth++) {
        const Decl *function = decl_function(code->owner);
        add_skipping_tests(roots, roots_conditions_of(code), path);
        add_skipping_tests(roots, roots_tests_around(graph, code), path);
        code = function && !decl_is(function, DECL_IS_KERNEL) ? call_on_lines(function, lines) : NULL;
    }
}

static void add_precursor(CauseRoots *roots, const DeclGraph *graph, const Failure *failure,
                          const Precursor *precursor) {
    CallPath path = path_of(graph, &precursor->stack, precursor->call, NULL);
    const Code *code = path.count ? path.items[0].code : NULL;
    if (code && code->kind == CODE_LAUNCH && precursor->kind == PRECURSOR_ERROR) {
        add_configuration(roots, code, precursor->operands, &path);
    } else if (code && code_launches(code) && failure->skipped.count) {
        add_skipping(roots, graph, &failure->skipped, &path);
    } else if (code) {
        bool allocates = precursor->kind == PRECURSOR_ALLOCATION ||
                         (precursor->kind == PRECURSOR_ERROR && code->arguments.count &&
                          term_is_output(code->arguments.items[0]));
        add(roots, allocates ? ROOT_ALLOCATION : ROOT_HISTORY, code, &path, 1)->bytes = precursor->size;
    }
    /* A write that is missing shows in the tests around those that were made. */
    Codes tests = precursor->kind == PRECURSOR_WRITE ? roots_tests_around(graph, code) : (Codes){0};
    array_each (test, &tests) {
        add(roots, ROOT_HISTORY, *test, &path, 1);
    }
    array_free(&tests);
    array_free(&path);
}

/* The size that the launch gave it may be the mistake. */
static bool overruns_shared_memory(const Failure *failure) {
    return failure->launch.shared_bytes &&
           pattern_search("__shared__.*out of bounds", failure_access(failure), NULL);
}

CauseRoots roots_find(const DeclGraph *graph, const Failure *failure) {
    CauseRoots roots = {0};
    CallPath path = call_path_to_origin(graph, failure);
    const Code *code = path.count ? path.items[0].code : NULL;
    bool is_check =
        failure->reported.count && !failure->fault.file && !(failure->phase == PHASE_HOST && code);
    if (failure->operands & OPERANDS_OF_STATEMENT) {
        if (is_check) {
            add_check(&roots, graph, failure);
        } else if (code || failure->phase == PHASE_KERNEL) {
            add_statement(&roots, graph, failure, &path);
        }
    } else if (code && code->kind == CODE_LAUNCH) {
        add_configuration(&roots, code, failure->operands, &path);
    } else if (code && failure->operands) {
        add(&roots, ROOT_FAILING, code, &path, 1);
        if (!pattern_search("null|destroyed", failure->reason ? failure->reason : "", NULL)) {
            add_other_uses(&roots, code);
        }
    }
    if (roots.count && code && code->kind == CODE_LAUNCH && overruns_shared_memory(failure)) {
        add_configuration(&roots, code, OPERAND_SHARED, &path);
    }
    if (roots.count && (failure->operands & OPERAND_SHARED) && failure->kernel) {
        add_settings(&roots, graph, failure);
    }
    for (size_t i = 0; roots.count && i < failure->precursors.count; i++) {
        add_precursor(&roots, graph, failure, &failure->precursors.items[i]);
    }
    array_free(&path);
    return roots;
}

void roots_free(CauseRoots *roots) {
    array_each (root, roots) {
        array_free(&root->callers);
    }
    array_free(roots);
}
