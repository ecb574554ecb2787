/* Each frame is looked up by its origin, and the frame within it tells which call of its line is meant. */
#include "analysis/graph/trail.h"

#include "analysis/graph/definers.h"

void trail_add_files(const Program *program, const Frames *frames, Sources *files) {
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

static const Decl *holder_of(const Decl *decl) {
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

static Lead lead_of(const DeclGraph *graph, const Frame *frame, const char *callee, const char *kernel) {
    const Code *code = graph_code_of(graph, frame, kernel);
    if (!code || code->kind != CODE_LAUNCH) {
        code = graph_code_of(graph, frame, callee);
    }
    return (Lead){code ? holder_of(code->owner) : function_on_line(graph, frame), code};
}

static Trail follow(const DeclGraph *graph, const Frames *frames, const char *call, const char *kernel) {
    Trail trail = {0};
    const char *callee = call;
    array_each (frame, frames) {
        Lead lead = frame->file ? lead_of(graph, frame, callee, trail.count ? NULL : kernel) : (Lead){0};
        bool repeats =
            trail.count && lead.code == array_last(&trail)->code && lead.holder == array_last(&trail)->holder;
        /* A kernel's frame is the stub that nvcc writes for launching it. */
        if (lead.holder && !decl_is(lead.holder, DECL_IS_KERNEL) && !repeats) {
            array_push(&trail, lead);
        }
        callee = frame->file || trail.count ? unqualified(frame->function) : call;
    }
    return trail;
}

Trail trail_to_origin(const DeclGraph *graph, const Failure *failure) {
    return follow(graph, &failure->stack, failure->call, failure->kernel);
}

Trail trail_to_report(const DeclGraph *graph, const Failure *failure) {
    return follow(graph, &failure->reported, NULL, NULL);
}
