/* Deletes PTX item by item, each with the statements that use it: functions and globals, then a function's
 * parameters, registers and arrays, then its blocks, labels and instructions. */
#include "analysis/guard/policy.h"
#include "analysis/ptx/addresses.h"
#include "analysis/ptx/registers.h"
#include "passes/kit/ptx_cut.h"
#include "passes/pass.h"

enum { MOST_CHECKED_ITEMS = 1000 };

static const PtxItem *item_at(const PtxModule *module, size_t index) {
    return &module->ptx.items.items[index];
}

static void delete_parameter(const PtxModule *module, const PtxItem *item, Proposals *out) {
    const PtxTokens *tokens = &module->ptx.tokens;
    const char *text = module->source->text;
    Span before = tokens->items[item->first_token - 1].span, span = item->span;
    if (text[before.start] == ',') {
        span.start = before.start;
    } else if (item->end_token < tokens->count && text[tokens->items[item->end_token].span.start] == ',') {
        span.end = tokens->items[item->end_token].span.end;
    }
    ptx_module_delete(module, span, out);
}

/* Compilers put a call in a block of its own, with the parameters that only it needs. */
static size_t with_call_sequence(const PtxModule *module, size_t user) {
    const PtxItem *item = item_at(module, user);
    bool in_block = item->parent != PTX_TOP && item_at(module, item->parent)->kind == PTX_BLOCK;
    return in_block && string_starts(module->source->text + item->span.start, "call") ? item->parent : user;
}

/* `reached_from` notes for each item the last start, plus one, from which it was reached. */
static Indexes with_uses(const PtxModule *module, size_t start, size_t *reached_from) {
    Indexes doomed = {0};
    array_push(&doomed, start);
    reached_from[start] = start + 1;
    for (size_t next = 0; next < doomed.count; next++) {
        Indexes users = ptx_users(&module->ptx, doomed.items[next]);
        array_each (user, &users) {
            size_t index = with_call_sequence(module, *user);
            if (reached_from[index] != start + 1) {
                reached_from[index] = start + 1;
                array_push(&doomed, index);
            }
        }
        array_free(&users);
    }
    return doomed;
}

static size_t count_unset(const PtxModule *module, const Indexes *doomed) {
    bool *is_gone = memory_new(module->ptx.items.count + 1);
    array_each (index, doomed) {
        is_gone[*index] = true;
    }
    for (size_t index = 0; index < module->ptx.items.count; index++) {
        size_t parent = item_at(module, index)->parent;
        is_gone[index] |= parent != PTX_TOP && is_gone[parent];
    }
    Strings names = {0};
    ptx_add_unset(&module->ptx, is_gone, &names);
    size_t count = names.count;
    strings_free(&names);
    free(is_gone);
    return count;
}

static void propose_items(const PassInput *input, const PtxModule *module, bool (*wanted)(const PtxItem *),
                          Proposals *out) {
    size_t count = module->ptx.items.count, *reached_from = memory_new((count + 1) * sizeof(size_t));
    /* The judge refuses a read of a register that is not set. Most of those are seen here, and cost no build.
     */
    bool is_checked = policy_cuts_running_ptx(input->failure) && count <= MOST_CHECKED_ITEMS;
    size_t unset = is_checked ? count_unset(module, &(Indexes){0}) : 0;
    Map addresses = is_checked ? ptx_address_registers(&module->ptx) : (Map){0};
    for (size_t start = 0; start < count; start++) {
        if (!wanted(item_at(module, start)) ||
            ptx_sets_any(&module->ptx, &addresses, item_at(module, start))) {
            continue;
        }
        Indexes doomed = with_uses(module, start, reached_from);
        if (is_checked && count_unset(module, &doomed) > unset) {
            doomed.count = 0;
        }
        if (doomed.count) {
            proposals_begin(out);
        }
        array_each (index, &doomed) {
            const PtxItem *item = item_at(module, *index);
            if (policy_keeps_embedded_kernels(input->failure) &&
                (item->parent != PTX_TOP || module->is_assembly)) {
                proposals_abandon(out);
                break;
            }
            if (item->kind == PTX_PARAMETER) {
                delete_parameter(module, item, out);
            } else {
                ptx_module_delete(module, item->span, out);
            }
        }
        array_free(&doomed);
    }
    map_free(&addresses, NULL);
    free(reached_from);
}

static bool is_global(const PtxItem *item) {
    return item->parent == PTX_TOP && item->kind != PTX_HEADER && item->kind != PTX_DEBUG;
}

static bool is_declaration(const PtxItem *item) {
    return item->parent != PTX_TOP && (item->kind == PTX_VARIABLE || item->kind == PTX_PARAMETER);
}

static bool is_statement(const PtxItem *item) {
    return item->parent != PTX_TOP && !is_declaration(item);
}

static void propose_where(const PassInput *input, bool (*wanted)(const PtxItem *), Proposals *out) {
    PtxModules modules = ptx_modules_find(input->program);
    array_each (module, &modules) {
        propose_items(input, module, wanted, out);
    }
    ptx_modules_free(&modules);
}

static void propose_globals(const PassInput *input, Proposals *out) {
    propose_where(input, is_global, out);
}

static void propose_declarations(const PassInput *input, Proposals *out) {
    propose_where(input, is_declaration, out);
}

static void propose_statements(const PassInput *input, Proposals *out) {
    propose_where(input, is_statement, out);
}

const Pass pass_ptx_globals = {.name = "ptx-globals", .style = PASS_COMBINE, .propose = propose_globals};
const Pass pass_ptx_declarations = {
    .name = "ptx-declarations", .style = PASS_COMBINE, .propose = propose_declarations};
const Pass pass_ptx_statements = {
    .name = "ptx-statements", .style = PASS_COMBINE, .propose = propose_statements};
