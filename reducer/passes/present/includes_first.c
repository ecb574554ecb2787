/* Gathers at the top of a file the system includes that merging and inlining left between its definitions. */
#include "analysis/text/directives.h"
#include "passes/kit/visit.h"

static bool is_system_include(const Source *source, const Directive *directive) {
    Span name = lexical_span(source, directive->first + 2, directive->first + 3);
    return directive_is(source, directive, "include") && source->text[name.start] == '<';
}

/* Any other directive may steer what a later include means, so the gathering ends there. */
static void visit(const PassInput *input, const Source *source, Proposals *out) {
    (void)input;
    Directives directives = directives_of(source);
    Spans late = {0};
    size_t code = 0;
    array_each (directive, &directives) {
        if (directive->first == code && !directive_is(source, directive, "if ifdef ifndef")) {
            code = directive->end;
        } else if (is_system_include(source, directive)) {
            array_push(&late, directive->line);
        } else if (!directive_is(source, directive, "pragma")) {
            break;
        }
    }
    if (late.count > 0) {
        uint32_t top = lexical_span(source, code, code + 1).start;
        proposals_begin(out);
        proposals_rewrite(out, source, (Span){top, top});
        array_each (line, &late) {
            proposals_copy(out, source, *line);
            proposals_write(out, "\n");
        }
        array_each (line, &late) {
            proposals_delete(out, source, *line);
        }
    }
    array_free(&late);
    array_free(&directives);
}

static void propose(const PassInput *input, Proposals *out) {
    visit_files(input, out, visit);
}

const Pass pass_includes_first = {
    .name = "includes-first", .preserves = PRESERVES_MEANING, .may_grow = true, .propose = propose};
