#include "analysis/cause/forwarding.h"

#include "analysis/cause/terms.h"
#include "base/pattern.h"
#include "program/lexical.h"

/* The container of a method, or else what the function returns. */
static const Code *holder_of(const Code *call) {
    const Code *callee = call->children.items[0];
    return callee->kind == CODE_MEMBER && callee->children.count ? callee->children.items[0] : call;
}

/* In a template, only the text tells: that of the call, or of the container's declaration. */
static bool makes_object_of(const DeclGraph *graph, const Code *call, const Decl *class) {
    const Code *holder = holder_of(call);
    const Decl *variable = code_meaning(graph, holder);
    char *word = string_format("\\b%s\\b(?!::| ?\\*)", class->name);
    bool makes = pattern_search(word, holder->type->canonical, NULL) ||
                 (holder == call && call->type->kind == TYPE_POINTER &&
                  graph_declared(graph, call->type->declared) == class) ||
                 lexical_has(call->source, call->children.items[0]->span, class->name) ||
                 (variable && holder->type->kind == TYPE_DEPENDENT &&
                  lexical_has(variable->source, variable->type_span, class->name));
    free(word);
    return makes;
}

/* A position, a key or an allocator comes before what is handed on. */
static size_t first_forwarded(const Code *call) {
    Span name = code_name_span(call);
    return lexical_is_only(call->source, name,
                           "allocate_shared construct_at construct try_emplace emplace_after") ||
           (lexical_is_only(call->source, name, "emplace") &&
            pattern_search("^[\\w:]*(vector|deque|list|map)<", holder_of(call)->type->canonical, NULL));
}

static bool fits(const Code *call, size_t first, const Decl *constructor) {
    bool fit = call->arguments.count <= first + constructor->parameters.count;
    for (size_t i = 0; fit && i < constructor->parameters.count; i++) {
        const Decl *parameter = constructor->parameters.items[i];
        if (first + i < call->arguments.count) {
            fit = !type_is_number(parameter->type) || !type_is_object(call->arguments.items[first + i]->type);
            continue;
        }
        fit = false;
        array_each (declared, &constructor->redeclarations) {
            fit |= i < (*declared)->parameters.count &&
                   !span_is_empty((*declared)->parameters.items[i]->initializer);
        }
    }
    return fit;
}

const Code *forwarding_argument(const DeclGraph *graph, const Code *call, const Decl *constructor,
                                size_t index) {
    if (!code_forwards(call) || !constructor->scope || !makes_object_of(graph, call, constructor->scope)) {
        return NULL;
    }
    size_t first = first_forwarded(call);
    return first + index < call->arguments.count && fits(call, first, constructor)
               ? call->arguments.items[first + index]
               : NULL;
}

const Decl *launched_kernel(const Code *code) {
    if (!code || code->kind != CODE_CALL) {
        return code && code->kind == CODE_LAUNCH && code->target && !decl_is_variable(code->target)
                   ? code->target
                   : NULL;
    }
    const Decl *callee = code->target;
    bool takes_pack = callee ? lexical_has(callee->source, callee->parameter_list, "...")
                             : string_equal(code->name, "cudaLaunchKernelEx");
    for (size_t i = 0; takes_pack && i < code->arguments.count; i++) {
        const Code *argument = code->arguments.items[i];
        const Code *name = code_addressed(argument) ? code_addressed(argument) : code_bare(argument);
        if (name->kind == CODE_NAME && name->target && decl_is(name->target, DECL_IS_KERNEL)) {
            return i + name->target->parameters.count < code->arguments.count ? name->target : NULL;
        }
    }
    return NULL;
}

bool launch_may_point_to(const Code *code, const Decl *kernel) {
    bool may = code && code->kind == CODE_LAUNCH && code->target && decl_is_variable(code->target) &&
               code->arguments.count == kernel->parameters.count;
    for (size_t i = 0; may && i < kernel->uses.count; i++) {
        if (!use_call(kernel->uses.items[i])) {
            return true;
        }
    }
    return false;
}

bool code_launches(const Code *code) {
    return code && (code->kind == CODE_LAUNCH || launched_kernel(code));
}

Codes launch_arguments(const Code *launch) {
    const Decl *kernel = launch->kind == CODE_CALL ? launched_kernel(launch) : NULL;
    size_t count = kernel ? kernel->parameters.count : launch->arguments.count;
    return (Codes){count ? launch->arguments.items + launch->arguments.count - count : NULL, count, 0};
}
