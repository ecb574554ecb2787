/* Removes the code that never ran in the failing run. Tables of function pointers, virtual methods and
 * options keep most of a real project reachable, though one run uses little of it. */
#include "analysis/graph/definers.h"
#include "analysis/guard/policy.h"
#include "analysis/instrument/device_lines.h"
#include "passes/kit/linked_units.h"
#include "program/coverage.h"
#include "program/lexical.h"

static Covered covered(const CutContext *context, const Source *source, Span span) {
    Covered on_device = coverage_of(context->input->device_coverage, source, span);
    return on_device != COVERED_UNKNOWN ? on_device : coverage_of(context->input->coverage, source, span);
}

/* The host's run says nothing of what the device or the compiler evaluates. */
static bool runs_only_on_host(const Decl *function) {
    static const char others[] = "constexpr consteval __device__";
    return decl_is_function(function) && function->body_code &&
           !decl_is(function, DECL_IS_KERNEL | DECL_IS_DEVICE) &&
           !lexical_has(function->source, (Span){function->whole.start, function->body.start}, others);
}

static bool is_watched(const CutContext *context, const Decl *function) {
    return runs_only_on_host(function) ||
           (device_lines_cover(function) && coverage_of(context->input->device_coverage, function->source,
                                                        function->body) != COVERED_UNKNOWN);
}

static bool may_go(const CutContext *context, const Source *source, Span span) {
    const PassInput *input = context->input;
    return !cut_context_call_in(context, source, span) &&
           policy_allows_removal(input->analysis, input->failure, source, span);
}

/* A block's first brace shares its line with the condition. */
static bool never_ran(const CutContext *context, const Code *code) {
    Span span = code->span;
    span.start += code->kind == CODE_BLOCK;
    span.end -= code->kind == CODE_BLOCK;
    return covered(context, code->source, span) == COVERED_NEVER_RAN &&
           may_go(context, code->source, code->span);
}

static bool has_effects(const CutContext *context, const Code *code) {
    static const char steps[] = "++ --";
    Codes parts = graph_codes_in(context->graph, code->source, code->span);
    array_each (part, &parts) {
        CodeKind kind = (*part)->kind;
        bool is_call =
            kind == CODE_CALL || (kind == CODE_MACRO && code->source->text[(*part)->span.end - 1] == ')');
        if (kind == CODE_ASSIGNMENT || kind == CODE_DECLARATION || (is_call && !(*part)->constant)) {
            return true;
        }
    }
    return lexical_has(code->source, code->span, steps);
}

/* Whether the code is an `if` that only asks, and of whose branches one at most ran. `taken` is that, or
 * NULL. */
static bool is_settled_test(const CutContext *context, const Code *code, const Code **taken) {
    size_t unrun = 0, others = 0;
    *taken = NULL;
    for (size_t i = 0; code->kind == CODE_IF && i < code->children.count; i++) {
        const Code *part = code->children.items[i];
        if (part->role != ROLE_BRANCH) {
            if (has_effects(context, part) || !may_go(context, part->source, part->span)) {
                return false;
            }
        } else if (never_ran(context, part)) {
            unrun++;
        } else {
            others++;
            *taken = part;
        }
    }
    return unrun > 0 && others <= 1;
}

/* What can go from a function that ran: a statement, or all of an `if` but for the branch that was taken. */
typedef struct Unrun {
    const Code *code, *taken;
} Unrun;

typedef Array(Unrun) Unruns;

/* The compiler wants the declarations and returns among statements that ran, and the cases of a switch. A
 * lambda may be for the device. */
static void find_statements(const CutContext *context, const Code *code, Unruns *out) {
    bool is_optional =
        code_is_statement(code) && code->kind != CODE_DECLARATION && code->kind != CODE_LABEL &&
        (code->role == ROLE_BRANCH ? code->parent->kind == CODE_LOOP : code->kind != CODE_RETURN) &&
        (code->kind != CODE_BLOCK || code->children.count);
    const Code *taken = NULL;
    if (is_optional && never_ran(context, code)) {
        array_push(out, {code, NULL});
    } else if (is_settled_test(context, code, &taken)) {
        array_push(out, {code, taken});
        if (taken) {
            find_statements(context, taken, out);
        }
    } else if (code->kind != CODE_LAMBDA && code->kind != CODE_SWITCH) {
        array_each (part, &code->children) {
            find_statements(context, *part, out);
        }
    }
}

static void cut_unrun_statement(Cut *cut, Unrun unrun) {
    const Code *code = unrun.code;
    if (!unrun.taken) {
        cut_statement(cut, code);
        return;
    }
    cut_delete(cut, code->source, (Span){code->span.start, unrun.taken->span.start});
    cut_delete(cut, code->source, (Span){unrun.taken->span.end, code->span.end});
}

static Unruns unrun_statements(const CutContext *context) {
    Unruns statements = {0};
    array_each (slot, &context->graph->decls) {
        const Decl *decl = *slot;
        if (is_watched(context, decl) && covered(context, decl->source, decl->whole) == COVERED_RAN) {
            find_statements(context, decl->body_code, &statements);
        }
    }
    return statements;
}

typedef struct UnrunForm {
    bool cuts_statements;
    bool keeps_silent_ones; /* see liveness_add_roots */
    bool keeps_units;       /* they are emptied, but stay in the link */
} UnrunForm;

static void cut_unrun(Cut *cut, UnrunForm form) {
    const CutContext *context = cut->context;
    array_each (slot, &context->graph->decls) {
        const Decl *decl = *slot;
        if (is_watched(context, decl) && decl->body_code->children.count &&
            covered(context, decl->source, decl->whole) == COVERED_NEVER_RAN &&
            may_go(context, decl->source, decl->body)) {
            cut_body(cut, decl);
        }
    }
    Unruns statements = form.cuts_statements ? unrun_statements(context) : (Unruns){0};
    array_each (statement, &statements) {
        cut_unrun_statement(cut, *statement);
    }
    array_free(&statements);
}

/* False if it must be tried again, with the files that it has added. */
static bool try_form(const PassInput *input, UnrunForm form, Sources *files, Proposals *out) {
    CutContext context = cut_context_new(input, analysis_graph_of(input->analysis, files));
    Cut cut = {.context = &context};
    cut_unrun(&cut, form);
    Liveness *liveness = dead_code_start(&cut, form.keeps_silent_ones);
    dead_code_keep_marked(&cut, liveness);
    array_each (slot, &context.graph->decls) {
        const Decl *decl = *slot;
        if (decl_is(decl, DECL_RUNS_BEFORE_MAIN) ||
            (decl_is_function(decl) && covered(&context, decl->source, decl->body) == COVERED_RAN)) {
            liveness_add(liveness, decl);
        }
    }
    liveness_close(liveness);
    bool complete = !linked_units_add_files(context.graph, liveness, files);
    if (complete) {
        linked_units_drop(&cut, liveness, NULL, form.keeps_units);
        dead_code_remove_items(&cut, liveness);
    }
    if (complete && cut_propose(&cut, out) && form.keeps_units) {
        linked_units_keep_libraries(input->program, out);
    }
    cut_free(&cut);
    liveness_delete(liveness);
    cut_context_free(&context);
    return complete;
}

/* Only the files in which something ran are parsed, and those that define what these still name. */
static void propose_all(const PassInput *input, Proposals *out) {
    static const UnrunForm forms[] = {{true, false, false}, {false, false, false}, {false, true, true}};
    const Program *program = input->program;
    Sources files = {0};
    array_each (source, &program->sources) {
        if ((*source)->kind == SOURCE_CODE &&
            (coverage_of(input->coverage, *source, span_of_file(*source)) == COVERED_RAN ||
             coverage_of(input->device_coverage, *source, span_of_file(*source)) == COVERED_RAN)) {
            array_push(&files, *source);
        }
    }
    bool is_known = files.count > 0;
    array_each (step, &program->recipe.steps) {
        if (step->kind != STEP_COMPILE && step_unit(step) && program_source(program, step_unit(step))) {
            sources_add_new(&files, program_source(program, step_unit(step)));
        }
    }
    for (size_t i = 0; is_known && i < COUNT_OF(forms); i++) {
        while (!try_form(input, forms[i], &files, out)) {
        }
    }
    array_free(&files);
}

static void propose_statements(const PassInput *input, Proposals *out) {
    if (!input->coverage && !input->device_coverage) {
        return;
    }
    CutContext context = cut_context_new(input, analysis_graph(input->analysis));
    Unruns statements = unrun_statements(&context);
    array_each (statement, &statements) {
        Cut cut = {.context = &context};
        cut_unrun_statement(&cut, *statement);
        cut_propose(&cut, out);
    }
    array_free(&statements);
    cut_context_free(&context);
}

const Pass pass_unrun_code = {
    .name = "unrun-code", .style = PASS_CHOOSE, .removes_dead_code = true, .propose = propose_all};
const Pass pass_unrun_statements = {.name = "unrun-statements",
                                    .style = PASS_TIDY,
                                    .prunes = true,
                                    .removes_dead_code = true,
                                    .propose = propose_statements};
