#include "analysis/ptx/registers.h"

#include <ctype.h>

#include "analysis/ptx/embedded.h"
#include "program/lexical.h"

static bool is_spelt(const Ptx *ptx, size_t token, const char *spellings) {
    Span span = token < ptx->tokens.count ? ptx->tokens.items[token].span : (Span){0};
    return spelling_among(ptx->text + span.start, span.end - span.start, spellings);
}

static bool opcode_is(const Ptx *ptx, size_t token, const char *names) {
    const char *text = token < ptx->tokens.count ? ptx->text + ptx->tokens.items[token].span.start : "";
    return spelling_among(text, strcspn(text, ". \t\r\n;"), names);
}

char *ptx_spelling_of(const Ptx *ptx, size_t token) {
    Span span = ptx->tokens.items[token].span;
    return string_slice(ptx->text + span.start, span.end - span.start);
}

PtxParts ptx_parts_of(const Ptx *ptx, const PtxItem *instruction) {
    size_t at = instruction->first_token;
    PtxParts parts = {.is_guarded = is_spelt(ptx, at, "@")};
    parts.opcode = parts.is_guarded ? at + 2 + is_spelt(ptx, at + 1, "!") : at;
    parts.first_read = at = parts.opcode + 1;
    if (opcode_is(ptx, parts.opcode, "bra brx nanosleep") || is_spelt(ptx, at, "[") ||
        (opcode_is(ptx, parts.opcode, "bar barrier") &&
         !memmem(ptx->text + instruction->span.start, instruction->span.end - instruction->span.start, ".red",
                 4))) {
        return parts;
    }
    for (int depth = 0; at < instruction->end_token && (depth || !is_spelt(ptx, at, ", ;")); at++) {
        depth += is_spelt(ptx, at, "{ (") - is_spelt(ptx, at, "} )");
    }
    parts.first_read = at;
    return parts;
}

static bool is_declared_as_register(const Ptx *ptx, const char *name, bool is_family) {
    const Indexes *mentions = map_get(&ptx->mentions, name);
    for (size_t i = 0; mentions && i < mentions->count; i++) {
        const PtxToken *token = &ptx->tokens.items[mentions->items[i]];
        const PtxItem *item = &ptx->items.items[token->item];
        if (token->declares && item->kind == PTX_VARIABLE &&
            string_starts(ptx->text + item->span.start, ".reg") &&
            is_spelt(ptx, mentions->items[i] + 1, "<") == is_family) {
            return true;
        }
    }
    return false;
}

bool ptx_is_register(const Ptx *ptx, size_t token) {
    char *name = ptx_spelling_of(ptx, token);
    bool is_one = is_declared_as_register(ptx, name, false);
    size_t size = strlen(name), stem = size;
    while (stem && isdigit((unsigned char)name[stem - 1])) {
        name[--stem] = '\0';
    }
    is_one = is_one || (stem < size && is_declared_as_register(ptx, name, true));
    free(name);
    return is_one;
}

/* A state has a byte for each register: whether every path so far has set it. */
typedef struct RegisterFlow {
    const Ptx *ptx;
    size_t *numbers; /* for each token, that of its register, from 1; else 0 */
    size_t count;
    Map labels; /* to their states */
    char *state;
    bool has_changed;
} RegisterFlow;

static void number_registers(RegisterFlow *flow) {
    Map numbers = {0};
    for (size_t token = 0; token < flow->ptx->tokens.count; token++) {
        char *name = ptx_spelling_of(flow->ptx, token);
        if (!map_has(&numbers, name)) {
            map_put(&numbers, name, (void *)(ptx_is_register(flow->ptx, token) ? ++flow->count : 0));
        }
        flow->numbers[token] = (size_t)map_get(&numbers, name);
        free(name);
    }
    map_free(&numbers, NULL);
}

/* Returns the label's state. */
static const char *arrive_at(RegisterFlow *flow, size_t label) {
    char *name = ptx_spelling_of(flow->ptx, label), *state = map_get(&flow->labels, name);
    if (!state) {
        state = memset(memory_new(flow->count + 1), true, flow->count + 1);
        map_put(&flow->labels, name, state);
    }
    for (size_t i = 1; i <= flow->count; i++) {
        flow->has_changed |= state[i] && !flow->state[i];
        state[i] = (char)(state[i] && flow->state[i]);
    }
    free(name);
    return state;
}

static void execute(RegisterFlow *flow, const PtxItem *instruction, Strings *unset) {
    const Ptx *ptx = flow->ptx;
    PtxParts parts = ptx_parts_of(ptx, instruction);
    for (size_t at = instruction->first_token; at < instruction->end_token; at++) {
        if ((at < parts.opcode || at >= parts.first_read) && flow->numbers[at] &&
            !flow->state[flow->numbers[at]]) {
            char *name = ptx_spelling_of(ptx, at);
            strings_add_new(unset, name);
            free(name);
        }
    }
    for (size_t at = parts.opcode + 1;
         !parts.is_guarded && at < parts.first_read && at < instruction->end_token; at++) {
        flow->state[flow->numbers[at]] = true;
    }
    if (opcode_is(ptx, parts.opcode, "bra") && parts.opcode + 1 < instruction->end_token) {
        arrive_at(flow, parts.opcode + 1);
    }
    if (!parts.is_guarded && opcode_is(ptx, parts.opcode, "bra ret exit trap")) {
        memset(flow->state, true, flow->count + 1);
    }
}

void ptx_add_unset(const Ptx *ptx, const bool *is_gone, Strings *names) {
    RegisterFlow flow = {.ptx = ptx, .numbers = memory_new((ptx->tokens.count + 1) * sizeof(size_t))};
    number_registers(&flow);
    flow.state = memory_new(flow.count + 1);
    do {
        flow.has_changed = false;
        for (size_t index = 0; index < ptx->items.count; index++) {
            const PtxItem *item = &ptx->items.items[index];
            if (index == 0 || item->kind == PTX_FUNCTION) {
                memset(flow.state, false, flow.count + 1);
            }
            if (is_gone && is_gone[index]) {
                continue;
            }
            if (item->kind == PTX_LABEL) {
                memcpy(flow.state, arrive_at(&flow, item->first_token), flow.count + 1);
            } else if (item->kind == PTX_INSTRUCTION) {
                execute(&flow, item, names);
            }
        }
    } while (flow.has_changed);
    map_free(&flow.labels, free);
    free(flow.state);
    free(flow.numbers);
}

Strings ptx_unset_in(const Program *program) {
    Strings names = {0};
    PtxModules modules = ptx_modules_find(program);
    array_each (module, &modules) {
        ptx_add_unset(&module->ptx, NULL, &names);
    }
    ptx_modules_free(&modules);
    Literals literals = literals_find_ptx(program);
    array_each (literal, &literals) {
        if (span_is_empty(literal->raw)) {
            Ptx ptx = ptx_parse(literal->value, (Span){0, (uint32_t)strlen(literal->value)});
            ptx_add_unset(&ptx, NULL, &names);
            ptx_free(&ptx);
        }
    }
    literals_free(&literals);
    return names;
}
