/* Removes the items of files, namespaces and classes by syntax alone, so that code which libclang cannot
 * follow reduces too: first all that declare a name which nothing else mentions, in the end each one by
 * itself. */
#include "passes/kit/visit.h"

typedef struct NamesakeItems {
    Array(const Node *) items;
    size_t mentions; /* of the name, within the items */
} NamesakeItems;

static void namesakes_delete(void *namesakes) {
    array_free(&((NamesakeItems *)namesakes)->items);
    free(namesakes);
}

static bool is_removable(const PassInput *input, const Node *node) {
    return node_is_declaration(node) && !node_spells(node_declared_name(node), "main") &&
           !visit_is_pinned(input->failure, node);
}

static size_t count_mentions(const Node *item, const char *name) {
    size_t mentions = 0, end = lexical_index(item->source, item->span.end);
    for (size_t i = lexical_index(item->source, item->span.start); i < end; i++) {
        mentions += lexical_is(item->source, i, name);
    }
    return mentions;
}

static void add_namesake(Map *by_name, const Node *item, const char *name) {
    if (!map_has(by_name, name)) {
        map_put(by_name, name, memory_new(sizeof(NamesakeItems)));
    }
    NamesakeItems *namesakes = map_get(by_name, name);
    const Node *last = namesakes->items.count > 0 ? *array_last(&namesakes->items) : NULL;
    if (!last || last->source != item->source || !span_contains(last->span, item->span)) {
        array_push(&namesakes->items, item);
        namesakes->mentions += count_mentions(item, name);
    }
}

static void propose_unmentioned(const PassInput *input, Proposals *out) {
    ProgramSyntax trees = program_syntax_new(input->program);
    Map by_name = {0}, words = visit_count_words(input->program);
    array_each (node, &trees.nodes) {
        const Node *name = node_declared_name(*node);
        if (node_is(name, "identifier field_identifier type_identifier") && is_removable(input, *node)) {
            add_namesake(&by_name, *node, visit_text(out, name));
        }
    }
    array_each (entry, &by_name.entries) {
        const NamesakeItems *namesakes = entry->value;
        if (namesakes->mentions == lexical_word_count(&words, entry->key)) {
            proposals_begin(out);
            array_each (item, &namesakes->items) {
                visit_cut(out, (*item)->source, node_whole_span(*item));
            }
        }
    }
    map_free(&words, NULL);
    map_free(&by_name, namesakes_delete);
    program_syntax_free(&trees);
}

static void visit(const PassInput *input, const Node *node, Proposals *out) {
    if (is_removable(input, node)) {
        visit_propose_cut(out, node->source, node_whole_span(node));
    }
}

static void propose_each(const PassInput *input, Proposals *out) {
    visit_nodes(input, out, visit);
}

const Pass pass_unmentioned_items = {.name = "unmentioned-items", .propose = propose_unmentioned};
const Pass pass_items = {.name = "items", .propose = propose_each};
