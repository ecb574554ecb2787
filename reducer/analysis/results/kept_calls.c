#include "analysis/results/kept_calls.h"

#include "analysis/cause/marks.h"
#include "analysis/cause/terms.h"
#include "analysis/graph/call_path.h"

enum { STREAM_OF_LAUNCH = 3 };

static bool is_stream_or_event(const Code *argument) {
    const char *type = argument->converted->canonical;
    return type && (strstr(type, "CUstream_st") || strstr(type, "CUevent_st"));
}

static void mark_handles(const Code *call, Regions *links) {
    array_each (argument, &call->arguments) {
        if (call->kind == CODE_CALL && is_stream_or_event(*argument)) {
            regions_add(links, call->source, (*argument)->span);
        }
    }
    if (call->configuration.count > STREAM_OF_LAUNCH) {
        regions_add(links, call->source, call->configuration.items[STREAM_OF_LAUNCH]->span);
    }
}

const Program *kept_calls_mark(const DeclGraph *graph, const Precursors *calls) {
    Regions names = {0}, links = {0};
    array_each (call, calls) {
        CallPath path = call_path_to_origin(
            graph, &(Failure){.call = call->call, .kernel = call->call, .stack = call->stack});
        array_each (site, &path) {
            const Code *code = site->code;
            if (code && (code->kind == CODE_CALL || code->kind == CODE_LAUNCH)) {
                regions_add(code->target ? &links : &names, code->source, code_name_span(code));
                mark_handles(code, &links);
            }
        }
        array_free(&path);
    }
    const Program *marked = marks_apply_to(graph->program, &names, &links);
    array_free(&names);
    array_free(&links);
    return marked;
}
