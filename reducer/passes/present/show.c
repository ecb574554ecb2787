/* Writes the few lines that print the error and exit non-zero, for a program whose own check is gone or never
 * was. The rivals, the most natural first: check at the end of main, or at the failing call and leave at
 * once. */
#include "base/path.h"
#include "passes/kit/units.h"
#include "passes/kit/visit.h"

/* In the texts, $E is the variable with the error, $N the error's name and $A the failing call's first
 * argument. */
typedef struct ShownApi {
    Traits result;
    const char *call_prefix;
    const char *type, *success;
    const char *last_error, *synchronize; /* calls that give an error which another call caused */
    const char *print;
    const char *header;
} ShownApi;

/* Not every library can name its statuses, and the call has brought its header along. */
#define LIBRARY(prefix, type, success) \
    { TRAIT_LIBRARY_RESULT, prefix, type, success, NULL, NULL, "if ($E == $N)\nputs(\"$N\");\n", NULL }

static const ShownApi apis[] = {
    {TRAIT_RUNTIME_RESULT, "cuda", "cudaError_t", "cudaSuccess", "cudaGetLastError()",
     "cudaDeviceSynchronize()", "puts(cudaGetErrorString($E));\n", "cuda_runtime.h"},
    {TRAIT_DRIVER_RESULT, "cu", "CUresult", "CUDA_SUCCESS", NULL, "cuCtxSynchronize()",
     "const char *$E_name;\ncuGetErrorName($E, &$E_name);\nputs($E_name);\n", "cuda.h"},
    {TRAIT_NVRTC_RESULT, "nvrtc", "nvrtcResult", "NVRTC_SUCCESS", NULL, NULL,
     "puts(nvrtcGetErrorString($E));\nsize_t log_size;\nnvrtcGetProgramLogSize($A, &log_size);\n"
     "char *log_text = (char *)malloc(log_size);\nnvrtcGetProgramLog($A, log_text);\nputs(log_text);\n",
     "nvrtc.h"},
    {TRAIT_NVJITLINK_RESULT, "nvJitLink", "nvJitLinkResult", "NVJITLINK_SUCCESS", NULL, NULL,
     "size_t log_size = 0;\nnvJitLinkGetErrorLogSize($A, &log_size);\n"
     "char *log_text = (char *)malloc(log_size + 1);\n*log_text = 0;\nnvJitLinkGetErrorLog($A, log_text);\n"
     "puts(log_text);\n",
     "nvJitLink.h"},
    LIBRARY("cublas", "cublasStatus_t", "CUBLAS_STATUS_SUCCESS"),
    LIBRARY("cufft", "cufftResult", "CUFFT_SUCCESS"),
    LIBRARY("cusparse", "cusparseStatus_t", "CUSPARSE_STATUS_SUCCESS"),
    LIBRARY("cusolver", "cusolverStatus_t", "CUSOLVER_STATUS_SUCCESS"),
    LIBRARY("curand", "curandStatus_t", "CURAND_STATUS_SUCCESS"),
    LIBRARY("cudnn", "cudnnStatus_t", "CUDNN_STATUS_SUCCESS"),
    LIBRARY("nccl", "ncclResult_t", "ncclSuccess"),
};

typedef struct ErrorPrinter {
    const PassInput *input;
    const ShownApi *api;
    const char *query; /* the call that fetches the error afterwards, or NULL */
    Proposals *out;
} ErrorPrinter;

static const char *unused_name(const Source *source) {
    static const char *const names[] = {"error", "status", "result", "first_error"};
    size_t i = 0;
    while (i + 1 < COUNT_OF(names) && lexical_has(source, span_of_file(source), names[i])) {
        i++;
    }
    return names[i];
}

static bool is_compiled_as_cuda(const Program *program, const Source *source) {
    UnitTexts units = units_of(program);
    bool is_cuda = false;
    array_each (unit, &units) {
        is_cuda = is_cuda || (unit->source == source && step_is_cuda(unit->step));
    }
    array_free(&units);
    return is_cuda;
}

/* `names` are the spellings of one header, of which the first is written. */
static void need_header(const Source *source, const char *names, Proposals *out) {
    array_each (include, includes_of(source)) {
        if (spelling_among(source->text + include->name.start, include->name.end - include->name.start,
                           names)) {
            return;
        }
    }
    proposals_replace(out, source, (Span){0},
                      arena_format(&out->arena, "#include <%.*s>\n", (int)strcspn(names, " "), names));
}

static void need_headers(const ErrorPrinter *printer, const Source *source, const char *text) {
    bool is_c = string_equal(path_extension(source->path), ".c");
    bool is_cuda = is_compiled_as_cuda(printer->input->program, source);
    need_header(source, is_c ? "stdio.h" : "cstdio stdio.h", printer->out);
    /* nvcc includes the runtime's header into CUDA files by itself, and that declares these two. */
    if (!is_cuda && (strstr(text, "exit(") || strstr(text, "malloc("))) {
        need_header(source, is_c ? "stdlib.h" : "cstdlib stdlib.h", printer->out);
    }
    if (printer->api->header && (!is_cuda || !printer->api->last_error)) {
        need_header(source, printer->api->header, printer->out);
    }
}

/* Ends the current edit with the lines that follow the variable's declaration, and adds their headers. */
static void write_check(const ErrorPrinter *printer, const Source *source, const char *argument,
                        bool ends_main, const char *rest) {
    const ShownApi *api = printer->api;
    char *pattern = ends_main
                        ? string_format(";\n%sreturn $E != %s;\n", api->print, api->success)
                        : string_format(";\nif ($E != %s) {\n%sexit(1);\n}\n", api->success, api->print);
    char *named = string_replace(pattern, "$E", unused_name(source));
    string_set(&named, string_replace(named, "$N", printer->input->failure->error));
    char *text = string_replace(named, "$A", argument);
    proposals_write(printer->out, text);
    proposals_write(printer->out, rest);
    need_headers(printer, source, text);
    free(text);
    free(named);
    free(pattern);
}

static void write_declaration(const ErrorPrinter *printer, const Source *source) {
    proposals_write(printer->out, arena_format(&printer->out->arena, "\n%s %s = ", printer->api->type,
                                               unused_name(source)));
}

static const Node *main_body(const Node *node) {
    bool is_main = node_is(node, "function_definition") && node_spells(node_declared_name(node), "main");
    return is_main ? node_function_body(node) : NULL;
}

static void propose_at_end_of_main(const ErrorPrinter *printer, const Node *body) {
    const Node *last = body->last->previous;
    Span place = {body->last->span.start, body->last->span.start};
    proposals_begin(printer->out);
    proposals_rewrite(printer->out, body->source, node_is(last, "return_statement") ? last->span : place);
    if (node_is(last, "return_statement") && node_find(last, "call_expression")) {
        proposals_copy(printer->out, body->source, (Span){last->first->span.end, last->span.end});
    }
    write_declaration(printer, body->source);
    proposals_write(printer->out, printer->query);
    write_check(printer, body->source, "", true, "");
}

static bool ends_main(const Node *statement) {
    const Node *body = main_body(node_around(statement, "function_definition"));
    return body && statement->next == body->last && node_is(statement, "expression_statement");
}

/* The innermost statement, also where it is the bare body of a branch or a loop. */
static const Node *statement_of(const Node *call) {
    const Node *node = call;
    while (node && !node_is_statement(node) && !node_is(node, "expression_statement return_statement")) {
        node = node->parent;
    }
    return node;
}

/* Keeps the call's own result. What else the statement did with it, it then does with the variable. */
static void propose_capture(const ErrorPrinter *printer, const Node *statement, const Node *call) {
    const Source *source = call->source;
    Proposals *out = printer->out;
    bool is_bare = !node_is_statement(statement), is_last = ends_main(statement);
    const char *rest = "";
    if (call->parent != statement || !node_is(statement, "expression_statement")) {
        const char *before =
            lexical_spelling(source, (Span){statement->span.start, call->span.start}, &out->arena);
        char *after = source_slice(source, (Span){call->span.end, statement->span.end});
        rest = arena_format(&out->arena, "%s %s%s", before, unused_name(source), after);
        free(after);
    }
    proposals_begin(out);
    proposals_rewrite(out, source, statement->span);
    proposals_write(out, is_bare ? "{" : "");
    write_declaration(printer, source);
    proposals_copy(out, source, call->span);
    write_check(printer, source, visit_text(out, node_named(node_field(call, "arguments"), 0)), is_last,
                arena_format(&out->arena, "%s%s", is_last ? "" : rest, is_bare ? "}" : ""));
}

static void propose_after(const ErrorPrinter *printer, const Node *statement) {
    bool is_bare = !node_is_statement(statement);
    proposals_begin(printer->out);
    proposals_rewrite(printer->out, statement->source, statement->span);
    proposals_write(printer->out, is_bare ? "{" : "");
    proposals_copy(printer->out, statement->source, statement->span);
    write_declaration(printer, statement->source);
    proposals_write(printer->out, printer->query);
    write_check(printer, statement->source, "", false, is_bare ? "}" : "");
}

/* The probe may know a call by its versioned name, as cuMemAlloc_v2, and so may the source. */
static bool is_failing_call(const ErrorPrinter *printer, const Node *call) {
    const char *name = visit_text(printer->out, node_called_name(call)),
               *failing = printer->input->failure->call;
    if (!failing || !*name || !string_starts(name, printer->api->call_prefix)) {
        return false;
    }
    bool is_longer = strlen(name) > strlen(failing);
    const char *whole = is_longer ? name : failing, *start = is_longer ? failing : name;
    return string_starts(whole, start) && (!whole[strlen(start)] || whole[strlen(start)] == '_');
}

/* The call at the failure's site: the failing one, else a launch, else the first. NULL if none is left. */
static const Node *find_origin(const ErrorPrinter *printer, const ProgramSyntax *trees) {
    const Frame *site = failure_site(printer->input->failure);
    const Node *origin = NULL;
    int best = 0;
    for (size_t i = 0; site && i < trees->nodes.count; i++) {
        const Node *call = trees->nodes.items[i];
        if (!node_is(call, "call_expression") || !statement_of(call)) {
            continue;
        }
        bool is_there =
            source_came_from(call->source, statement_of(call)->span, site->file, site->line, site->line);
        int rank = is_failing_call(printer, call) ? 3 : node_child(call, "kernel_call_syntax") ? 2 : 1;
        rank += source_came_from(call->source, call->span, site->file, site->line, site->line) ? 3 : 0;
        if (is_there && rank > best) {
            best = rank;
            origin = call;
        }
    }
    return origin;
}

static void propose_rivals(const ErrorPrinter *printer, const ProgramSyntax *trees) {
    const Node *call = find_origin(printer, trees), *statement = statement_of(call);
    bool returns_error =
        call && is_failing_call(printer, call) && printer->input->failure->phase != PHASE_KERNEL;
    if (returns_error && ends_main(statement)) {
        propose_capture(printer, statement, call);
    }
    array_each (node, &trees->nodes) {
        if (printer->query && main_body(*node)) {
            propose_at_end_of_main(printer, main_body(*node));
        }
    }
    if (returns_error && !ends_main(statement)) {
        propose_capture(printer, statement, call);
    }
    if (statement && printer->query) {
        propose_after(printer, statement);
    }
}

/* Candidates run with blocking launches, so the program's own wait for a hanging kernel may be gone. */
static void propose_wait(const PassInput *input, Proposals *out) {
    ProgramSyntax trees = program_syntax_new(input->program);
    const Node *call = find_origin(&(ErrorPrinter){input, apis, NULL, out}, &trees),
               *statement = statement_of(call);
    if (statement) {
        bool is_bare = !node_is_statement(statement);
        bool is_driver = string_starts(visit_text(out, node_called_name(call)), "cuLaunch");
        proposals_begin(out);
        proposals_rewrite(out, statement->source, statement->span);
        proposals_write(out, is_bare ? "{" : "");
        proposals_copy(out, statement->source, statement->span);
        proposals_write(
            out, arena_format(&out->arena, "\n%s;%s", apis[is_driver].synchronize, is_bare ? "}" : ""));
    }
    program_syntax_free(&trees);
}

static void propose(const PassInput *input, Proposals *out) {
    if ((input->failure->traits & TRAIT_NEVER_ENDS) && input->failure->phase == PHASE_KERNEL) {
        propose_wait(input, out);
    }
    for (const ShownApi *api = apis; api < apis + COUNT_OF(apis); api++) {
        if (input->failure->traits & api->result) {
            const char *query = input->failure->phase == PHASE_KERNEL ? api->synchronize : api->last_error;
            ProgramSyntax trees = program_syntax_new(input->program);
            propose_rivals(&(ErrorPrinter){input, api, query, out}, &trees);
            program_syntax_free(&trees);
        }
    }
}

const Pass pass_show = {.name = "show",
                        .style = PASS_CHOOSE,
                        .preserves = PRESERVES_MEANING,
                        .may_grow = true,
                        .propose = propose};
