/* Removes #include lines, pragmas and other directives that stand alone. */
#include "analysis/text/directives.h"
#include "passes/kit/units.h"
#include "passes/kit/visit.h"

static void visit(const PassInput *input, const Source *source, Proposals *out) {
    Directives directives = directives_of(source);
    const Directive *once = units_has(input->program, source) ? NULL : directives_once(source, &directives);
    array_each (directive, &directives) {
        if (directive != once &&
            directive_is(source, directive, "include include_next pragma undef line error warning")) {
            visit_propose_cut(out, source, directive->line);
        }
    }
    array_free(&directives);
}

static void propose(const PassInput *input, Proposals *out) {
    visit_files(input, out, visit);
}

const Pass pass_directive_lines = {.name = "directive-lines", .style = PASS_TIDY, .propose = propose};
