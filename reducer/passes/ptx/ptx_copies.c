/* Drops an instruction whose result is still read, by reading one of its sources in that result's place. */
#include "analysis/guard/policy.h"
#include "analysis/ptx/registers.h"
#include "passes/kit/ptx_cut.h"
#include "passes/pass.h"

/* Without its number: registers with one stem mostly have one type. */
static size_t stem_size(const char *name) {
    return strcspn(name, "0123456789");
}

static void propose_renaming(const PtxModule *module, const PtxItem *item, const char *result,
                             const char *source, Proposals *out) {
    proposals_begin(out);
    ptx_module_delete(module, item->span, out);
    array_each (index, (const Indexes *)map_get(&module->ptx.mentions, result)) {
        const PtxToken *token = &module->ptx.tokens.items[*index];
        if (!token->declares && !span_contains(item->span, token->span)) {
            proposals_replace(out, module->source, token->span, source);
        }
    }
}

static const char *register_at(const PtxModule *module, size_t token, Proposals *out) {
    Span span = module->ptx.tokens.items[token].span;
    return ptx_is_register(&module->ptx, token)
               ? arena_copy(&out->arena, module->source->text + span.start, span.end - span.start)
               : NULL;
}

static void propose_for(const PtxModule *module, const PtxItem *item, Proposals *out) {
    PtxParts parts = ptx_parts_of(&module->ptx, item);
    const char *result =
        parts.first_read == parts.opcode + 2 ? register_at(module, parts.opcode + 1, out) : NULL;
    for (size_t at = parts.first_read; result && at < item->end_token; at++) {
        const char *source = register_at(module, at, out);
        if (source && !string_equal(source, result) && stem_size(source) == stem_size(result) &&
            strncmp(source, result, stem_size(result)) == 0) {
            propose_renaming(module, item, result, source, out);
        }
    }
}

static void propose(const PassInput *input, Proposals *out) {
    PtxModules modules =
        policy_cuts_running_ptx(input->failure) ? ptx_modules_find(input->program) : (PtxModules){0};
    array_each (module, &modules) {
        array_each (item, &module->ptx.items) {
            if (item->kind == PTX_INSTRUCTION) {
                propose_for(module, item, out);
            }
        }
    }
    ptx_modules_free(&modules);
}

const Pass pass_ptx_copies = {.name = "ptx-copies", .propose = propose};
