/* Deletes from PTX what does not execute: comments, debug data, and the blank lines that cuts leave. */
#include <ctype.h>

#include "analysis/guard/policy.h"
#include "passes/kit/ptx_cut.h"
#include "passes/pass.h"

/* Line breaks beyond the first, and all of the space in an empty list of parameters. */
static void delete_gap(const PtxModule *module, Span gap, Proposals *out) {
    const char *text = module->source->text, *start = text + gap.start;
    size_t size = gap.end - gap.start;
    for (size_t index = 0; index < size; index++) {
        if (!isspace((unsigned char)start[index])) {
            return; /* a comment, which goes first */
        }
    }
    const char *first = memchr(start, '\n', size), *last = memrchr(start, '\n', size);
    if (gap.start > module->span.start && start[-1] == '(' && text[gap.end] == ')') {
        proposals_delete(out, module->source, gap);
    } else if (first && gap.start == 0) {
        proposals_delete(out, module->source, (Span){0, (uint32_t)(last - text) + 1});
    } else if (first) {
        proposals_delete(out, module->source, (Span){(uint32_t)(first - text), (uint32_t)(last - text)});
    }
}

static void propose_for(const PassInput *input, const PtxModule *module, Proposals *out) {
    const Ptx *ptx = &module->ptx;
    proposals_begin(out);
    array_each (comment, &ptx->comments) {
        ptx_module_delete(module, *comment, out);
    }
    uint32_t done = module->span.start;
    array_each (token, &ptx->tokens) {
        delete_gap(module, (Span){done, token->span.start}, out);
        done = token->span.end;
    }
    delete_gap(module, (Span){done, module->span.end}, out);

    /* A fault in a kernel is told by its line. */
    proposals_begin(out);
    array_each (item, &ptx->items) {
        if (item->kind == PTX_DEBUG && !policy_keeps_embedded_kernels(input->failure)) {
            ptx_module_delete(module, item->span, out);
        }
    }
}

static void propose(const PassInput *input, Proposals *out) {
    PtxModules modules = ptx_modules_find(input->program);
    array_each (module, &modules) {
        propose_for(input, module, out);
    }
    ptx_modules_free(&modules);
}

const Pass pass_ptx_layout = {.name = "ptx-layout",
                              .style = PASS_TIDY,
                              .prunes = true,
                              .preserves = PRESERVES_MEANING,
                              .propose = propose};
