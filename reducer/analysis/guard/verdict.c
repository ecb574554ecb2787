#include "analysis/guard/verdict.h"

#include "analysis/cause/terms.h"
#include "analysis/graph/slice.h"
#include "program/lexical.h"

const Code *verdict_check_around(const Code *code) {
    const Code *check = slice_leaf(code);
    for (const Code *around = check->parent; around && check->kind != CODE_IF; around = around->parent) {
        check = around->kind == CODE_IF ? around : check;
    }
    return check;
}

/* Adds the numbers that the code sets, and says whether there are any. */
static bool add_carriers(const DeclGraph *graph, const Code *code, Decls *carriers) {
    size_t before = carriers->count;
    Codes parts = graph_codes_in(graph, code->source, code->span);
    array_each (slot, &parts) {
        const Code *part = *slot;
        const Decl *set = part->role == ROLE_INITIALIZER          ? part->owner
                          : part->target && code_is_written(part) ? part->target
                                                                  : NULL;
        if (set && type_is_number(set->type)) {
            array_push(carriers, set);
        }
    }
    return carriers->count > before;
}

static bool reads(const DeclGraph *graph, const Code *code, const Decls *carriers) {
    bool does = false;
    Uses uses = graph_uses_in(graph, code->source, code->span);
    array_each (use, &uses) {
        does |= decls_have(carriers, (*use)->target);
    }
    return does && !code_is_compound(code);
}

static bool ends_function(const Code *leaf) {
    return lexical_has(leaf->source, leaf->span, "return exit abort throw");
}

/* Says whether the statement passes the verdict on. */
static bool add_statement(const DeclGraph *graph, const Code *code, Decls *carriers, Regions *out) {
    bool passes_on = false;
    for (size_t i = 0; code_is_compound(code) && i < code->children.count; i++) {
        passes_on |= add_statement(graph, code->children.items[i], carriers, out);
    }
    if (!code_is_compound(code) && (add_carriers(graph, code, carriers) || ends_function(code))) {
        regions_add(out, code->source, code->span);
        passes_on = true;
    }
    return passes_on;
}

/* The `failures += run_next();` of another test only adds to it. */
static bool only_adds(const DeclGraph *graph, const Code *leaf, const Decls *carriers) {
    return leaf->kind == CODE_ASSIGNMENT && leaf->children.count == 2 &&
           !reads(graph, leaf->children.items[1], carriers);
}

void verdict_find(const DeclGraph *graph, const CallPath *report, Regions *out) {
    Decls carriers = {0};
    array_each (site, report) {
        const Code *check = site->code ? verdict_check_around(site->code) : NULL;
        if (!check) {
            continue;
        }
        add_carriers(graph, check, &carriers);
        Codes later = graph_codes_in(graph, check->source, (Span){check->span.end, site->owner->whole.end});
        array_each (slot, &later) {
            const Code *leaf = *slot;
            bool is_test = leaf->role == ROLE_HEADER && leaf->parent->kind == CODE_IF;
            if (slice_leaf(leaf) == leaf && reads(graph, leaf, &carriers) &&
                !only_adds(graph, leaf, &carriers) &&
                add_statement(graph, is_test ? leaf->parent : leaf, &carriers, out)) {
                regions_add(out, leaf->source, leaf->span);
            }
        }
    }
    array_free(&carriers);
}
