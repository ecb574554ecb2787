/* PTX: its header, and the tree of statements whose spans the passes delete. */
#include "fuzz.h"

#include "analysis/ptx/ptx.h"
#include "oracles/injected/facts/ptx_header.h"

static void check_item(const Ptx *ptx, size_t index, Span part) {
    const PtxItem *item = &ptx->items.items[index];
    require(item->first_token < item->end_token && item->end_token <= ptx->tokens.count);
    require(!span_is_empty(item->span));
    require(item->parent == PTX_TOP || item->parent < index);
    require(span_contains(item->parent == PTX_TOP ? part : ptx->items.items[item->parent].span, item->span));
    require(span_is_empty(item->name) || span_contains(item->span, item->name));
    Indexes users = ptx_users(ptx, index);
    array_each (user, &users) {
        require(*user < ptx->items.count && *user != index);
    }
    array_free(&users);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *text = (const char *)data;
    ptx_header_read((Bytes){text, size}, &(PtxHeader){0});
    Span part = {0, (uint32_t)size};
    Ptx ptx = ptx_parse(text, part);
    for (size_t index = 0; index < ptx.items.count; index++) {
        check_item(&ptx, index, part);
    }
    array_each (token, &ptx.tokens) {
        require(token->item < ptx.items.count);
        require(span_contains(ptx.items.items[token->item].span, token->span));
    }
    array_each (comment, &ptx.comments) {
        require(span_contains(part, *comment));
    }
    ptx_free(&ptx);
    return 0;
}
