/* A download often stays only because it waits for the failing kernel. A plain wait does that without a
 * buffer on the host, a stream or an event. */
#include "passes/kit/visit.h"

static const struct {
    const char *calls, *wait;
} waits[] = {
    {"cudaMemcpy cudaMemcpy2D cudaMemcpyFromSymbol cudaStreamSynchronize cudaEventSynchronize cudaFree",
     "cudaDeviceSynchronize()"},
    {"cuMemcpyDtoH cuStreamSynchronize cuEventSynchronize cuMemFree", "cuCtxSynchronize()"},
};

static void visit(const PassInput *input, const Node *node, Proposals *out) {
    const Node *name = node_is(node, "call_expression") && !node->broken ? node_called_name(node) : NULL;
    if (!name || input->failure->phase != PHASE_KERNEL ||
        lexical_has(node->source, node->span, "cudaMemcpyHostToDevice")) {
        return;
    }
    for (size_t i = 0; i < COUNT_OF(waits); i++) {
        if (lexical_is_only(name->source, name->span, waits[i].calls)) {
            proposals_begin(out);
            proposals_replace(out, node->source, node->span, waits[i].wait);
        }
    }
}

static void propose(const PassInput *input, Proposals *out) {
    visit_nodes(input, out, visit);
}

const Pass pass_waits = {.name = "waits", .propose = propose};
