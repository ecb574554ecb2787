/* Finds integer literals by tokens, and leaves out those whose change could only make another bug. */
#include "passes/kit/numerals.h"
#include "analysis/guard/policy.h"

#include <ctype.h>
#include <errno.h>

#include "analysis/ptx/embedded.h"
#include "analysis/text/allocations.h"
#include "program/lexical.h"

bool numeral_read(const Source *source, Span token, Numeral *numeral) {
    const char *start = source->text + token.start;
    if (!isdigit((unsigned char)*start)) {
        return false;
    }
    char *suffix = NULL;
    errno = 0;
    uint64_t value = strtoull(start, &suffix, 0);
    *numeral = (Numeral){source, {token.start, (uint32_t)(suffix - source->text)}, value, {0}, false, NULL};
    return errno == 0 && numeral->digits.end + strspn(suffix, "uUlL") == token.end;
}

/* Only where it is a whole item between <<< and >>>. */
static const char *role_in_launch(const Source *source, size_t index) {
    enum { MOST_TOKENS = 64 };
    static const char *const roles[] = {"the grid size", "the block size", "the dynamic shared memory"};
    size_t open = index;
    while (index - open < MOST_TOKENS && !lexical_is(source, open, "<<< >>> ;")) {
        open--;
    }
    Spans items = lexical_is(source, open, "<<<") ? lexical_items(source, open, false) : (Spans){0};
    const char *role = NULL;
    for (size_t i = 0; i < items.count && i < COUNT_OF(roles); i++) {
        role = span_contains(lexical_span(source, index, index + 1), items.items[i]) ? roles[i] : role;
    }
    array_free(&items);
    return role;
}

static void name_numeral(Numeral *numeral, size_t index) {
    const Source *source = numeral->source;
    const Token *tokens = tokens_of(source)->items;
    if (index < 3) {
        return;
    }
    /* A type stands before the name of an array that is declared, and not before one that is indexed. */
    numeral->is_size = lexical_is(source, index - 1, "[") && tokens[index - 3].kind == TOKEN_WORD &&
                       !lexical_is(source, index - 3, "return");
    if (lexical_is(source, index - 2, "define")) {
        numeral->name = tokens[index - 1].span;
    } else if (tokens[index - 2].kind == TOKEN_WORD &&
               (numeral->is_size ||
                (lexical_is(source, index - 1, "=") && lexical_is(source, index + 1, ";")))) {
        numeral->name = tokens[index - 2].span;
    }
}

static bool starts_declaration(const Source *source, size_t index) {
    return lexical_is_word(source, index) && lexical_is_word(source, index + 1) &&
           !lexical_is(source, index, "return else do");
}

/* As in `float scores[16]`, `float sum, tile[4][8]` and `float (*rows)[8]`. */
static bool opens_array_size(const Source *source, size_t index) {
    if (!lexical_is(source, index, "[")) {
        return false;
    }
    if (lexical_is(source, index - 1, "]")) {
        size_t outer = lexical_opening(source, index - 1);
        return outer < index - 1 && opens_array_size(source, outer);
    }
    if (lexical_is(source, index - 1, ")")) {
        return lexical_is(source, index - 3, "* &") && lexical_is(source, index - 4, "(") &&
               lexical_is_word(source, index - 5);
    }
    size_t first = index - 2;
    while (lexical_is(source, index - 2, ",") && lexical_token(source, first - 1) &&
           !lexical_is(source, first - 1, "; { (")) {
        bool closes = lexical_is(source, first - 1, ") ]") ||
                      (lexical_is(source, first - 1, "}") && lexical_is(source, first, ","));
        if (!closes && lexical_is(source, first - 1, "}")) {
            break;
        }
        first = closes ? lexical_opening(source, first - 1) : first - 1;
    }
    return starts_declaration(source, first);
}

static void find_in_code(const Source *source, const Failure *failure, Numerals *found) {
    const Tokens *tokens = tokens_of(source);
    bool in_define = false;
    for (size_t index = 0; index < tokens->count; index++) {
        const Token *token = &tokens->items[index];
        in_define = token->starts_line ? lexical_is(source, index + 1, "define") : in_define;
        Numeral numeral;
        if (policy_keeps_allocation_sizes(failure) &&
            (allocations_opened_at(source, index) != ALLOCATOR_NONE ||
             (policy_keeps_array_sizes(failure) && opens_array_size(source, index)))) {
            index = lexical_closing(source, index);
        } else if ((!token->in_directive || in_define) && numeral_read(source, token->span, &numeral) &&
                   numeral.value > 1) {
            name_numeral(&numeral, index);
            numeral.role = role_in_launch(source, index);
            array_push(found, numeral);
        }
    }
}

/* The sizes of arrays and the values of directives: what the JIT holds against a limit. */
static void find_in_ptx(const PtxModule *module, Numerals *found) {
    const PtxToken *tokens = module->ptx.tokens.items;
    for (size_t index = 1; index < module->ptx.tokens.count; index++) {
        const PtxItem *item = &module->ptx.items.items[tokens[index].item];
        bool is_size = (item->kind == PTX_VARIABLE || item->kind == PTX_PARAMETER) &&
                       module->source->text[tokens[index - 1].span.start] == '[';
        Numeral numeral;
        if ((is_size || item->kind == PTX_DIRECTIVE) &&
            numeral_read(module->source, tokens[index].span, &numeral) && numeral.value > 1) {
            numeral.name = item->name;
            numeral.is_size = is_size;
            array_push(found, numeral);
        }
    }
}

Numerals numerals_find(const PassInput *input) {
    Numerals found = {0};
    const Failure *failure = input->failure;
    if (policy_keeps_numbers(failure)) {
        return found;
    }
    array_each (source, &input->program->sources) {
        if ((*source)->kind == SOURCE_CODE ||
            (!policy_keeps_embedded_kernels(failure) && (*source)->kind == SOURCE_RUNTIME_CODE)) {
            find_in_code(*source, failure, &found);
        }
    }
    PtxModules modules =
        !policy_keeps_embedded_kernels(failure) ? ptx_modules_find(input->program) : (PtxModules){0};
    array_each (module, &modules) {
        find_in_ptx(module, &found);
    }
    ptx_modules_free(&modules);
    return found;
}
