#include "analysis/cause/holders.h"

#include "analysis/cause/terms.h"
#include "base/pattern.h"
#include "program/lexical.h"

enum { MOST_WRAPPINGS = 8 };

bool type_is_holder(const Type *type) {
    return type->kind == TYPE_ARRAY ||
           (!type_is_scalar(type) &&
            pattern_search(
                "\\A(std|thrust)::(\\w+::)*(vector|host_vector|array|deque|list|queue|stack|priority_queue|"
                "(unordered_)?(multi)?(map|set)|basic_string|initializer_list|valarray)<.*>\\z",
                type->canonical, NULL));
}

/* Of a method or a member that is not the project's, such as `back()` or `second`; else NULL. */
static const Code *foreign_receiver(const DeclGraph *graph, const Code *code) {
    const Code *first = code->children.count ? code->children.items[0] : NULL;
    if (!first || (code->kind != CODE_CALL && code->kind != CODE_MEMBER) || code_meaning(graph, code)) {
        return NULL;
    }
    if (code->kind == CODE_MEMBER || string_equal(code->name, "operator->")) {
        return first;
    }
    return first->kind == CODE_MEMBER && first->children.count ? first->children.items[0] : NULL;
}

const Code *holders_asked_by(const DeclGraph *graph, const Code *call) {
    const Code *receiver = call->kind == CODE_CALL ? foreign_receiver(graph, call) : NULL;
    return receiver && type_is_holder(receiver->type) ? receiver : NULL;
}

/* Of an algorithm such as `std::accumulate(list.begin(), list.end(), 0)`; else NULL. */
static const Code *summed_up_by(const DeclGraph *graph, const Code *call) {
    const Code *first =
        call->kind == CODE_CALL && !call->target && call->arguments.count ? call->arguments.items[0] : NULL;
    return first && lexical_is_only(first->source, code_name_span(first), "begin cbegin")
               ? holders_asked_by(graph, first)
               : NULL;
}

/* What a loop such as `for (int size : sizes)` walks through; NULL for another variable. */
static const Code *range_of(const DeclGraph *graph, const Decl *variable) {
    if (!decl_walks_range(variable)) {
        return NULL;
    }
    const Source *source = variable->source;
    size_t colon = lexical_index(source, variable->whole.end);
    Codes codes = graph_codes_in(graph, source, lexical_span(source, colon + 1, colon + 2));
    return codes.count ? codes.items[0] : NULL;
}

/* What an iterator, or a reference to an element, was set to; else NULL. */
static const Code *place_behind(const DeclGraph *graph, const Decl *variable) {
    bool stands_for_element =
        variable->kind == DECL_LOCAL && !type_is_holder(variable->type) &&
        (variable->type->is_reference || strcasestr(variable->type->canonical, "iterator"));
    Codes codes =
        stands_for_element ? graph_codes_in(graph, variable->source, variable->initializer) : (Codes){0};
    return codes.count ? codes.items[0] : NULL;
}

Taking holders_taking(const DeclGraph *graph, const Code *term) {
    Taking taking = {0};
    if (code_runs_on_device(term) || type_is_object(term->type)) {
        return taking;
    }
    const Code *code = code_bare(term);
    Span name = code->kind == CODE_CALL ? code_name_span(code) : (Span){0};
    if (lexical_is_only(code->source, name, "data c_str get")) {
        return taking;
    }
    if (summed_up_by(graph, code)) {
        return (Taking){.holder = summed_up_by(graph, code), .is_summary = true};
    }
    taking.is_count = lexical_is_only(code->source, name, "size length count empty");
    for (unsigned i = 0; code && i < MOST_WRAPPINGS; i++) {
        const Decl *named = code->kind == CODE_NAME ? code->target : NULL;
        const Code *range = named ? range_of(graph, named) : NULL, *container = code_container(code);
        const Code *outer = range       ? range
                            : named     ? place_behind(graph, named)
                            : container ? container
                                        : foreign_receiver(graph, code);
        taking.is_walk |= range != NULL;
        bool is_list = container && container->type->kind == TYPE_POINTER && code->children.count == 2;
        code = outer ? code_bare(outer) : NULL;
        taking.holder = code && (range || is_list || type_is_holder(code->type)) ? code : taking.holder;
    }
    return taking;
}
