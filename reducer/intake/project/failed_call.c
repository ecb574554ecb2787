/* make and ninja start their jobs in a fixed order and let those end that have begun, so the first to be
 * started among those that fail is always the same. The shim's clock would not show that order, as shells and
 * sub-makes lie between; the lineage does. */
#include "intake/project/failed_call.h"

#include "base/path.h"

/* ptxas crashes without a word, and no build tries it out. */
static bool is_named_in(const BuildNode *node, const char *output) {
    bool named = node->invocation->tool == TOOL_PTXAS || strstr(output, path_name(node->file));
    array_each (operand, &node->operands) {
        named |= operand->file && strstr(output, path_name(operand->file));
    }
    return named;
}

const Invocation *failed_call_find(const BuildGraph *graph, const char *output) {
    const BuildNode *first = NULL;
    array_each (item, &graph->nodes) {
        const BuildNode *node = *item, *latest = map_get(&graph->latest, node->file);
        /* A second try may have mended it. */
        bool failed = !node->invocation->succeeded && !latest->invocation->succeeded;
        if (failed && (!output || is_named_in(node, output)) &&
            (!first || strcmp(node->invocation->lineage, first->invocation->lineage) < 0)) {
            first = node;
        }
    }
    return first ? first->invocation : NULL;
}
