/* The result that a program prints for comparison is printed where a kernel stores it. Its buffers can then
 * go. */
#include "analysis/cause/terms.h"
#include "analysis/results/printing.h"
#include "passes/kit/meaning.h"
#include "passes/kit/rewrite.h"
#include "program/goal.h"

static bool is_compared_print(const Code *code) {
    return code->kind == CODE_CALL && string_equal(code->name, "printf") && code->arguments.count == 2 &&
           code_is_statement(code) && !code_runs_on_device(code) &&
           string_starts(code->source->text + code->arguments.items[0]->span.start, "\"" COMPARED_START);
}

/* The last plain copy before the print, in its function. */
static const Code *download_before(const DeclGraph *graph, const Code *print) {
    Codes codes = graph_codes_in(graph, print->source,
                                 (Span){decl_function(print->owner)->body.start, print->span.start});
    for (size_t i = codes.count; i-- > 0;) {
        if (printing_is_download(codes.items[i])) {
            return string_equal(codes.items[i]->name, "cudaMemcpy") ? codes.items[i] : NULL;
        }
    }
    return NULL;
}

/* The assignment to an element, if the parameter has no other use. */
static const Code *only_store_through(const Decl *parameter) {
    const Code *name = parameter->uses.count == 1 ? parameter->uses.items[0]->code : NULL,
               *element = name ? name->parent : NULL, *store = element ? element->parent : NULL;
    return store && code_container(element) == name && code_has_operator(store, "=") &&
                   store->children.items[0] == element && code_is_statement(store)
               ? store
               : NULL;
}

/* That of the last launch which is given the buffer as it is. */
static const Code *store_into(const Decl *buffer) {
    for (size_t i = buffer->uses.count; i-- > 0;) {
        const Code *argument = buffer->uses.items[i]->code, *launch = argument ? argument->parent : NULL;
        if (launch && launch->kind == CODE_LAUNCH && launch->target && argument->role == ROLE_ARGUMENT &&
            code_argument_index(argument) < launch->target->parameters.count) {
            return only_store_through(launch->target->parameters.items[code_argument_index(argument)]);
        }
    }
    return NULL;
}

static void write_print(Rewrite *rewrite, const Code *print, const Code *store) {
    const Source *source = print->source;
    const Code *printed = print->arguments.items[1], *element = store->children.items[0],
               *value = store->children.items[1];
    rewrite_replace(rewrite, source, store->span, "{");
    if (element->children.count == 2) {
        rewrite_write(rewrite, "if (");
        rewrite_copy(rewrite, source, element->children.items[1]->span);
        rewrite_write(rewrite, "==");
        rewrite_write(rewrite, code_container(printed) ? (*array_last(&printed->children))->constant : "0");
        rewrite_write(rewrite, ")");
    }
    rewrite_copy(rewrite, source, (Span){print->span.start, printed->span.start});
    bool converts = !string_equal(value->type->canonical, element->type->canonical);
    rewrite_write(rewrite, converts ? arena_format(&rewrite->arena, "(%s)(", element->type->canonical) : "");
    rewrite_copy(rewrite, source, value->span);
    rewrite_write(rewrite, converts ? ")); }" : "); }");
}

static bool print_in_kernel(Rewrite *rewrite, const Code *print) {
    const Code *download = download_before(rewrite->graph, print), *printed = print->arguments.items[1];
    const Decl *buffer = download ? code_bare(download->arguments.items[1])->target : NULL;
    const Code *store = buffer && decl_is_variable(buffer) ? store_into(buffer) : NULL;
    if (!store || store->source != print->source || !type_is_number(store->children.items[0]->type) ||
        !string_equal(store->children.items[0]->type->canonical, printed->type->canonical) ||
        (code_container(printed) && !(*array_last(&printed->children))->constant)) {
        return false;
    }
    write_print(rewrite, print, store);
    rewrite_replace(rewrite, print->source, print->span, ";");
    rewrite_replace(rewrite, download->source, meaning_span(download), "cudaDeviceSynchronize()");
    /* Under the probe, the result would be printed without it too. */
    array_last(&array_last(&rewrite->changes)->pieces)->mark = MARK_CAUSE;
    return true;
}

static void propose(const PassInput *input, Proposals *out) {
    if (!failure_differs_from_control(input->failure)) {
        return;
    }
    const DeclGraph *graph = analysis_graph(input->analysis);
    array_each (code, &graph->codes) {
        if (is_compared_print(*code)) {
            Rewrite rewrite = {.graph = graph, .may_grow = true};
            rewrite_finish(&rewrite, print_in_kernel(&rewrite, *code), out);
        }
    }
}

const Pass pass_printed_result = {
    .name = "printed-result", .preserves = PRESERVES_EFFECTS, .may_grow = true, .propose = propose};
