/* Cuts a module that does not load down to what the JIT's log points at: its header alone, the statement on
 * the line that the log names, or the function that it names. */
#include "base/pattern.h"
#include "passes/kit/ptx_cut.h"
#include "passes/pass.h"

/* Keeps each declaration that something kept uses; says whether that kept anything more. */
static bool keep_needed(const Ptx *ptx, bool *kept) {
    bool changed = false;
    for (size_t item = ptx->items.count; item-- > 0;) {
        Indexes users = kept[item] ? (Indexes){0} : ptx_users(ptx, item);
        array_each (user, &users) {
            kept[item] |= kept[*user];
            changed |= kept[*user];
        }
        array_free(&users);
    }
    return changed;
}

static void propose_only(const PtxModule *module, Span wanted, Proposals *out) {
    const Ptx *ptx = &module->ptx;
    bool *kept = memory_new(ptx->items.count + 1);
    for (size_t index = 0; index < ptx->items.count; index++) {
        const PtxItem *item = &ptx->items.items[index];
        kept[index] = item->kind == PTX_HEADER || span_overlaps(item->span, wanted);
    }
    while (keep_needed(ptx, kept)) {
    }
    proposals_begin(out);
    for (size_t index = 0; index < ptx->items.count; index++) {
        const PtxItem *item = &ptx->items.items[index];
        if (!kept[index] && item->kind != PTX_PARAMETER && (item->parent == PTX_TOP || kept[item->parent])) {
            ptx_module_delete(module, item->span, out);
        }
    }
    free(kept);
}

/* Empty if the log names no line. */
static Span blamed_line(const PtxModule *module, const char *log) {
    Strings groups = {0};
    Span line = {0};
    if (pattern_search("line (\\d{1,9})", log, &groups)) {
        uint32_t first = source_line_at(module->source, module->span.start);
        line = source_line(module->source, first + (uint32_t)strtoul(groups.items[1], NULL, 10) - 1);
    }
    strings_free(&groups);
    return line;
}

static void propose_for(const Failure *failure, const PtxModule *module, Proposals *out) {
    const char *log = failure->message ? failure->message : "", *text = module->source->text;
    if (!memmem(failure->payload, strlen(failure->payload), text + module->span.start,
                module->span.end - module->span.start)) {
        return;
    }
    propose_only(module, (Span){0}, out);
    Span line = blamed_line(module, log);
    if (!span_is_empty(line)) {
        propose_only(module, line, out);
    }
    array_each (item, &module->ptx.items) {
        int size = (int)(item->name.end - item->name.start);
        if (item->kind == PTX_FUNCTION &&
            strstr(log, arena_format(&out->arena, "'%.*s'", size, text + item->name.start))) {
            propose_only(module, item->span, out);
        }
    }
}

static void propose(const PassInput *input, Proposals *out) {
    PtxModules modules = input->failure->payload ? ptx_modules_find(input->program) : (PtxModules){0};
    array_each (module, &modules) {
        propose_for(input->failure, module, out);
    }
    ptx_modules_free(&modules);
}

const Pass pass_ptx_opening = {.name = "ptx-opening", .style = PASS_CHOOSE, .propose = propose};
