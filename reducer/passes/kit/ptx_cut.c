#include "passes/kit/ptx_cut.h"

void ptx_module_delete(const PtxModule *module, Span span, Proposals *out) {
    const char *text = module->source->text;
    Span line = span;
    while (line.start > module->span.start && (text[line.start - 1] == ' ' || text[line.start - 1] == '\t')) {
        line.start--;
    }
    line.end += (uint32_t)strspn(text + line.end, " \t\r");
    if (string_starts(text + line.end, "//")) {
        line.end += (uint32_t)strcspn(text + line.end, "\n");
    }
    bool alone = (line.start == module->span.start || text[line.start - 1] == '\n') &&
                 line.end < module->span.end && text[line.end] == '\n';
    proposals_delete(out, module->source, (Span){line.start, alone ? line.end + 1 : span.end});
}
