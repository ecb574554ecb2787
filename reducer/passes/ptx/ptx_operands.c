/* In PTX that executes: frees an instruction of those that feed it, by giving it other operands. Its
 * addresses stay as they are. */
#include "analysis/guard/policy.h"
#include "analysis/ptx/addresses.h"
#include "analysis/ptx/registers.h"
#include "base/pattern.h"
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

static size_t count_setters(const Ptx *ptx, const char *name) {
    size_t count = 0;
    array_each (index, (const Indexes *)map_get(&ptx->mentions, name)) {
        const PtxItem *item = &ptx->items.items[ptx->tokens.items[*index].item];
        PtxParts parts = item->kind == PTX_INSTRUCTION ? ptx_parts_of(ptx, item) : (PtxParts){0};
        count += parts.opcode < *index && *index < parts.first_read;
    }
    return count;
}

static bool opcode_matches(const PtxModule *module, PtxParts parts, const char *pattern) {
    char *opcode = source_slice(module->source, module->ptx.tokens.items[parts.opcode].span);
    bool matches = pattern_search(pattern, opcode, NULL);
    free(opcode);
    return matches;
}

/* Drops an instruction whose result is still read, by reading one of its sources in that result's place. */
static void propose_copy(const PtxModule *module, const Map *addresses, const PtxItem *item, Proposals *out) {
    const Ptx *ptx = &module->ptx;
    PtxParts parts = ptx_parts_of(ptx, item);
    const char *result =
        parts.first_read == parts.opcode + 2 ? register_at(module, parts.opcode + 1, out) : NULL;
    bool is_address = ptx_sets_any(ptx, addresses, item);
    if (!result || (is_address && !opcode_matches(module, parts, "^(mov|cvta\\.to\\.global)\\."))) {
        return;
    }
    for (size_t at = parts.first_read; at < item->end_token; at++) {
        const char *source = register_at(module, at, out);
        /* Other setters of the result would set the source, and whoever reads that. */
        bool spoils_address = source && map_has(addresses, source) && count_setters(ptx, result) > 1 &&
                              ((const Indexes *)map_get(&ptx->mentions, source))->count > 2;
        if (source && !spoils_address && !string_equal(source, result) &&
            stem_size(source) == stem_size(result) && strncmp(source, result, stem_size(result)) == 0) {
            propose_renaming(module, item, result, source, out);
        }
    }
}

/* Puts 0 or 1 in the place of an integer that is read, but not of a counter in its own step. */
static void propose_constant(const PtxModule *module, const Map *addresses, const PtxItem *item,
                             Proposals *out) {
    const Ptx *ptx = &module->ptx;
    PtxParts parts = ptx_parts_of(ptx, item);
    if (ptx_sets_any(ptx, addresses, item) || parts.first_read == parts.opcode + 1 ||
        !opcode_matches(module, parts, "^(?!ld|atom|cvt|shfl).*\\.[bsu](16|32|64)$")) {
        return;
    }
    size_t end = item->end_token - (opcode_matches(module, parts, "^selp") ? 2 : 0);
    for (size_t at = parts.first_read; at < end; at++) {
        const char *source = register_at(module, at, out);
        if (source && !map_has(addresses, source) &&
            !string_equal(source, register_at(module, parts.opcode + 1, out))) {
            for (const char *const *number = (const char *const[]){"0", "1", NULL}; *number; number++) {
                proposals_begin(out);
                proposals_replace(out, module->source, ptx->tokens.items[at].span, *number);
            }
        }
    }
}

/* Puts 0 or 1 in the place of a whole result, which ptx-copies cannot drop where its register is set again.
 */
static void propose_move(const PtxModule *module, const Map *addresses, const PtxItem *item, Proposals *out) {
    const Ptx *ptx = &module->ptx;
    PtxParts parts = ptx_parts_of(ptx, item);
    const char *result =
        parts.first_read == parts.opcode + 2 ? register_at(module, parts.opcode + 1, out) : NULL;
    if (!result || map_has(addresses, result) ||
        !opcode_matches(module, parts, "^(?!mov|atom|cvt|shfl|set|slct|.*wide|.*\\.cc\\b).*\\.[bsu]32$")) {
        return;
    }
    Span text = {ptx->tokens.items[parts.opcode].span.start,
                 ptx->tokens.items[item->end_token - 1].span.start};
    for (int number = 0; number < 2; number++) {
        proposals_begin(out);
        proposals_replace(out, module->source, text,
                          arena_format(&out->arena, "mov.u32 %s, %d", result, number));
    }
}

/* mul.wide.u32 %rd2, %r1, 4; add.s64 %rd3, %rd1, %rd2; becomes one mad.wide. That keeps the address. */
static void propose_product_sum(const PtxModule *module, const Map *addresses, const PtxItem *item,
                                Proposals *out) {
    (void)addresses;
    const Ptx *ptx = &module->ptx;
    const PtxItem *next = item + 1;
    if (next == ptx->items.items + ptx->items.count) {
        return;
    }
    Span both = {ptx->tokens.items[item->first_token].span.start,
                 ptx->tokens.items[next->end_token - 1].span.end};
    char *text = source_slice(module->source, both);
    Strings groups = {0};
    if (pattern_search("\\Amul(\\.wide\\.[su]32)\\s+(%?\\w+),\\s*([^;]+);\\s*add\\.[su]64\\s+(%?\\w+),\\s*(%?"
                       "\\w+),\\s*\\2;\\z",
                       text, &groups)) {
        proposals_begin(out);
        proposals_replace(out, module->source, both,
                          arena_format(&out->arena, "mad%s %s, %s, %s;", groups.items[1], groups.items[4],
                                       groups.items[3], groups.items[5]));
    }
    strings_free(&groups);
    free(text);
}

static void propose_by(const PassInput *input,
                       void (*propose)(const PtxModule *, const Map *, const PtxItem *, Proposals *),
                       Proposals *out) {
    PtxModules modules =
        policy_cuts_running_ptx(input->failure) ? ptx_modules_find(input->program) : (PtxModules){0};
    array_each (module, &modules) {
        Map addresses = ptx_address_registers(&module->ptx);
        array_each (item, &module->ptx.items) {
            if (item->kind == PTX_INSTRUCTION) {
                propose(module, &addresses, item, out);
            }
        }
        map_free(&addresses, NULL);
    }
    ptx_modules_free(&modules);
}

static void propose_copies(const PassInput *input, Proposals *out) {
    propose_by(input, propose_copy, out);
}

static void propose_constants(const PassInput *input, Proposals *out) {
    propose_by(input, propose_move, out);
    propose_by(input, propose_constant, out);
    propose_by(input, propose_product_sum, out);
}

const Pass pass_ptx_copies = {.name = "ptx-copies", .propose = propose_copies};
const Pass pass_ptx_constants = {.name = "ptx-constants", .may_grow = true, .propose = propose_constants};
