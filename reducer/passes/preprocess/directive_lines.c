/* Removes #include lines, pragmas and other directives that stand alone. */
#include "analysis/gate/wrapper_files.h"
#include "analysis/text/directives.h"
#include "passes/kit/units.h"
#include "passes/kit/visit.h"
#include "program/includes.h"

/* Another include may bring the same. But such a trial is parsed without precompiled headers, and waits until
 * the program is small. */
static bool is_seen_to_provide(const PassInput *input, const Source *source, Span line) {
    enum { MOST_TOKENS_FOR_A_TRIAL = 500 };
    if (!input->analysis || program_size(input->program).tokens <= MOST_TOKENS_FOR_A_TRIAL) {
        return false;
    }
    bool provides = false;
    array_each (include, includes_of(source)) {
        char *header = span_overlaps(line, include->name) ? source_slice(source, include->name) : NULL;
        const DeclGraph *graph = header ? analysis_graph(input->analysis) : NULL;
        for (size_t i = 0; graph && !provides && i < graph->system_uses.count; i++) {
            const SystemUse *use = &graph->system_uses.items[i];
            provides = string_equal(use->provider, header) || wrapper_files_need(use, header);
        }
        free(header);
    }
    return provides;
}

static void visit(const PassInput *input, const Source *source, Proposals *out) {
    Directives directives = directives_of(source);
    const Directive *once = units_has(input->program, source) ? NULL : directives_once(source, &directives);
    array_each (directive, &directives) {
        if (directive != once &&
            directive_is(source, directive, "include include_next pragma undef line error warning") &&
            !is_seen_to_provide(input, source, directive->line)) {
            visit_propose_cut(out, source, directive->line);
        }
    }
    array_free(&directives);
}

static void propose(const PassInput *input, Proposals *out) {
    visit_files(input, out, visit);
}

const Pass pass_directive_lines = {.name = "directive-lines", .style = PASS_TIDY, .propose = propose};
