/* Turns liveness into deletions. */
#include "passes/kit/dead_code.h"
#include "analysis/guard/policy.h"

#include "base/map.h"
#include "program/lexical.h"

Liveness *dead_code_start(const Cut *cut, bool silent_ones) {
    const PassInput *input = cut->context->input;
    const DeclGraph *graph = cut->context->graph;
    Liveness *liveness = liveness_new(graph, &cut->holes, GUESSES_LIKELY);
    liveness_add_roots(liveness, input->failure, silent_ones);
    for (size_t i = 0; i < graph->decls.count; i++) {
        const Decl *decl = graph->decls.items[i];
        if (decl_item(decl) == decl && policy_keeps_alive(input->analysis, input->failure, decl)) {
            liveness_add(liveness, decl);
        }
    }
    return liveness;
}

void dead_code_keep_marked(const Cut *cut, Liveness *liveness) {
    array_each (decl, &cut->context->graph->decls) {
        if (decl_is_function(*decl) && source_has_mark((*decl)->source, (*decl)->whole)) {
            liveness_add(liveness, *decl);
        }
    }
}

/* Not the `b` of `namespace a::b`, nor one that a macro opens or that an #include fills. */
static bool is_plain_block(const Decl *block) {
    static const char openers[] = "namespace inline extern";
    const Source *source = block->source;
    size_t first = lexical_index(source, block->whole.start), end = lexical_index(source, block->whole.end);
    for (size_t at = first; at < end; at++) {
        if (lexical_token(source, at)->in_directive && lexical_is(source, at, "include")) {
            return false;
        }
    }
    return lexical_is(source, first, openers);
}

bool dead_code_can_delete(const Liveness *liveness, const Decl *item) {
    return decl_item(item) == item && !liveness_has(liveness, item) &&
           !(item->parent && span_equal(item->parent->whole, item->whole)) &&
           (item->kind >= DECL_CLASS || is_plain_block(item));
}

void dead_code_remove_conditional(Cut *cut, const Settled *settled) {
    const Source *source = settled->source;
    array_each (branch, &settled->untaken) {
        cut_replace(
            cut, settled->source,
            lexical_span(source, lexical_index(source, branch->start), lexical_index(source, branch->end)),
            NULL);
    }
    array_each (line, &settled->directives) {
        cut_replace(cut, settled->source, *line, NULL);
    }
}

void dead_code_items(Cut *cut, const Liveness *liveness) {
    array_each (decl, &cut->context->graph->decls) {
        if (dead_code_can_delete(liveness, *decl)) {
            cut_delete_decl(cut, *decl);
        }
    }
}

void dead_code_remove_items(Cut *cut, const Liveness *liveness) {
    const PassInput *input = cut->context->input;
    array_each (settled, &cut->context->graph->settled) {
        bool may_go = true; /* the policy reads tokens, and does not know that no unit compiles these */
        array_each (branch, &settled->untaken) {
            may_go =
                may_go && (cut_has_removed(cut, settled->source, *branch) ||
                           policy_allows_removal(input->analysis, input->failure, settled->source, *branch));
        }
        if (may_go) {
            dead_code_remove_conditional(cut, settled);
        }
    }
    dead_code_items(cut, liveness);
}

bool dead_code_has_link_boundaries(const Program *program) {
    array_each (step, &program->recipe.steps) {
        if (step->kind == STEP_SHARED || step->kind == STEP_DEVICE_LINK) {
            return true;
        }
    }
    return false;
}

/* The files that give the linker something: a live definition, or an explicit instantiation. */
static Map productive_files(const Cut *cut, const Liveness *liveness) {
    const DeclGraph *graph = cut->context->graph;
    Map files = {0};
    array_each (slot, &graph->decls) {
        const Decl *decl = *slot;
        bool is_emitted =
            decl_is_function(decl) || decl->kind == DECL_GLOBAL || decl_is(decl, DECL_IS_SPECIALIZATION);
        if (is_emitted && decl_is(decl, DECL_IS_DEFINITION) && liveness_has(liveness, decl)) {
            map_put(&files, decl->source->path, NULL);
        }
    }
    array_each (slot, &graph->uses) {
        const Use *use = *slot;
        bool in_directive =
            lexical_token(use->source, lexical_index(use->source, use->span.start))->in_directive;
        if ((!use->owner || use->owner->kind < DECL_CLASS) && use->target->kind != DECL_NAMESPACE &&
            !in_directive && !cut_has_removed(cut, use->source, use->span)) {
            map_put(&files, use->source->path, NULL);
        }
    }
    return files;
}

bool *dead_code_live_units(const Cut *cut, const Liveness *liveness) {
    const DeclGraph *graph = cut->context->graph;
    Map productive = productive_files(cut, liveness), covered = {0};
    bool *live = memory_new(graph->units.count + 1);
    for (int headers_count = 0; headers_count <= 1; headers_count++) {
        for (size_t i = 0; i < graph->units.count; i++) {
            const Unit *unit = &graph->units.items[i];
            live[i] |=
                map_has(&productive, unit->source->path) || (unit->step && unit->step->kind != STEP_COMPILE);
            array_each (file, &unit->closure) {
                live[i] |=
                    headers_count && map_has(&productive, (*file)->path) && !map_has(&covered, (*file)->path);
            }
            for (size_t j = 0; live[i] && j < unit->closure.count; j++) {
                map_put(&covered, unit->closure.items[j]->path, NULL);
            }
        }
    }
    map_free(&productive, NULL);
    map_free(&covered, NULL);
    return live;
}
