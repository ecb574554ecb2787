/* Each frame is looked up by its origin, and the frame within it tells which call of its line is meant. */
#include "analysis/graph/call_path.h"

#include "analysis/graph/definers.h"

void call_path_add_files(const Program *program, const Frames *frames, Sources *files) {
    array_each (frame, frames) {
        array_each (source, &program->sources) {
            if (frame->file && (*source)->kind == SOURCE_CODE &&
                source_came_from(*source, (Span){0, (uint32_t)(*source)->size}, frame->file, frame->line,
                                 frame->line)) {
                sources_add_new(files, *source);
            }
        }
    }
}

static const char *unqualified(const char *function) {
    const char *colon = function ? strrchr(function, ':') : NULL;
    return colon ? colon + 1 : function;
}

static const Decl *owner_of(const Decl *decl) {
    const Decl *function = decl_function(decl);
    while (!function && decl && decl->kind != DECL_GLOBAL) {
        decl = decl->parent;
    }
    return function ? function : decl;
}

static const Decl *function_on_line(const DeclGraph *graph, const Frame *frame) {
    array_each (decl, &graph->decls) {
        if (decl_is_function(*decl) && string_equal((*decl)->name, unqualified(frame->function)) &&
            source_came_from((*decl)->source, (*decl)->whole, frame->file, frame->line, frame->line)) {
            return *decl;
        }
    }
    return NULL;
}

static CallSite lead_of(const DeclGraph *graph, const Frame *frame, const char *callee, const char *kernel) {
    const Code *code = graph_code_of(graph, frame, kernel);
    if (!code || code->kind != CODE_LAUNCH) {
        code = graph_code_of(graph, frame, callee);
    }
    return (CallSite){code ? owner_of(code->owner) : function_on_line(graph, frame), code};
}

/* The project may call a wrapper of CUDA's headers, as the cudaMallocHost that calls cudaHostAlloc. */
static const char *written_callee(const DeclGraph *graph, const Frames *frames, const Frame *frame,
                                  const char *callee) {
    const char *wrapper = frame > frames->items && !frame[-1].file ? unqualified(frame[-1].function) : NULL;
    const Code *code =
        wrapper && string_starts(wrapper, "cuda") ? graph_code_of(graph, frame, wrapper) : NULL;
    return code && string_equal(code->name, wrapper) ? wrapper : callee;
}

static CallPath follow(const DeclGraph *graph, const Frames *frames, const char *call, const char *kernel) {
    CallPath call_path = {0};
    const char *callee = call;
    array_each (frame, frames) {
        CallSite site = frame->file ? lead_of(graph, frame, written_callee(graph, frames, frame, callee),
                                              call_path.count ? NULL : kernel)
                                    : (CallSite){0};
        bool repeats = call_path.count && site.code == array_last(&call_path)->code &&
                       site.owner == array_last(&call_path)->owner;
        /* A kernel's frame is the stub that nvcc writes for launching it. */
        if (site.owner && !decl_is(site.owner, DECL_IS_KERNEL) && !repeats) {
            array_push(&call_path, site);
        }
        callee = frame->file || call_path.count ? unqualified(frame->function) : call;
    }
    return call_path;
}

CallPath call_path_to_origin(const DeclGraph *graph, const Failure *failure) {
    return follow(graph, &failure->stack, failure->call, failure->kernel);
}

CallPath call_path_to_report(const DeclGraph *graph, const Failure *failure) {
    return follow(graph, &failure->reported, NULL, NULL);
}

void decl_add_kernels(const Decl *decl, Strings *kernels) {
    Decls functions = {0};
    array_push(&functions, decl_function(decl)->entity);
    for (size_t i = 0; i < functions.count; i++) {
        const Decl *function = functions.items[i];
        if (decl_is(function, DECL_IS_KERNEL)) {
            strings_add_new(kernels, function->name);
            continue;
        }
        array_each (use, &function->uses) {
            const Decl *caller = decl_function((*use)->owner);
            if (caller && !decls_have(&functions, caller->entity)) {
                array_push(&functions, caller->entity);
            }
        }
    }
    array_free(&functions);
}
