#include "analysis/repair/scope.h"

#include "analysis/cause/terms.h"
#include "analysis/graph/call_path.h"
#include "analysis/graph/slice.h"
#include "analysis/repair/slips.h"
#include "analysis/text/regions.h"
#include "base/pattern.h"
#include "program/coverage.h"
#include "program/lexical.h"

/* A change to a reference, or to what makes the input, would pass by spoiling the test. */
static const char judging_names[] = "(?:\\A|_|(?=[A-Z]))(?i:ref|reference|gold|golden|naive|cpu|check|verify|"
                                    "compare|validate|expected|test|rand|random|generate)(?![a-z])";

typedef struct Scoping {
    const DeclGraph *graph;
    RepairScope scope;
    Decls judges;    /* the functions that lead to the check */
    Decls functions; /* that may be changed anywhere */
    Regions regions; /* those, and the parts of others that may */
} Scoping;

static void add_judges(Scoping *scoping) {
    CallPath path = call_path_to_report(scoping->graph, &(Failure){.reported = *scoping->scope.check});
    Decls *judges = &scoping->judges;
    array_each (site, &path) {
        array_push(judges, site->owner->entity);
    }
    for (size_t i = 0; i < judges->count; i++) {
        array_each (use, &judges->items[i]->uses) {
            const Decl *caller = decl_function((*use)->owner);
            if (caller && !decls_have(judges, caller->entity)) {
                array_push(judges, caller->entity);
            }
        }
    }
    array_free(&path);
}

static bool may_change(const Scoping *scoping, const Decl *function) {
    return function->body_code && function->source->kind == SOURCE_CODE && function != scoping->graph->main &&
           !pattern_search(judging_names, function->name, NULL) && !decls_have(&scoping->judges, function) &&
           coverage_of(scoping->scope.coverage, function->source, function->body) != COVERED_NEVER_RAN;
}

static void add_function(Scoping *scoping, const Decl *function) {
    if (!decls_have(&scoping->functions, function)) {
        array_push(&scoping->functions, function);
        regions_add(&scoping->regions, function->source, function->whole);
    }
}

static bool is_used_only_within(const Scoping *scoping, const Decl *decl) {
    size_t within = 0;
    array_each (use, &decl->uses) {
        const Code *leaf = (*use)->code ? slice_leaf((*use)->code) : NULL;
        bool is_within = regions_hold(&scoping->regions, (*use)->source, (*use)->span);
        if (!is_within &&
            !(leaf && decl->kind == DECL_LOCAL && code_local_set_by(decl_function(decl), leaf) == decl)) {
            return false;
        }
        within += is_within;
    }
    return within > 0;
}

static void add_local(Scoping *scoping, const Decl *local) {
    regions_add(&scoping->regions, local->source, local->whole);
    array_each (use, &local->uses) {
        if ((*use)->code && !regions_hold(&scoping->regions, (*use)->source, (*use)->span)) {
            regions_add(&scoping->regions, (*use)->source, slice_leaf((*use)->code)->span);
        }
    }
}

/* The device's functions that this text calls; the host's, and locals, that nothing else needs. */
static void add_named(Scoping *scoping, Region region) {
    Uses uses = graph_uses_in(scoping->graph, region.source, region.span);
    array_each (use, &uses) {
        const Decl *named = (*use)->target;
        if (regions_hold(&scoping->regions, named->source, named->whole)) {
            continue;
        }
        if (named->kind == DECL_LOCAL && is_used_only_within(scoping, named)) {
            add_local(scoping, named);
        }
        bool is_class = named->kind == DECL_CLASS;
        for (size_t i = 0; i < (is_class ? named->children.count : 1); i++) {
            const Decl *function = is_class ? named->children.items[i]->entity : named;
            if (decl_is_function(function) && !decl_is(function, DECL_IS_KERNEL) &&
                may_change(scoping, function) &&
                (is_class ? decl_is(function, DECL_IS_DEVICE) && decl_is(function, DECL_IS_OPERATOR)
                          : decl_is(function, DECL_IS_DEVICE) || is_used_only_within(scoping, function))) {
                add_function(scoping, function);
            }
        }
    }
}

static bool moves_data(const Code *code) {
    return code->kind == CODE_CALL && code->name &&
           (string_starts(code->name, "cudaMemcpy") || string_starts(code->name, "cudaMemset"));
}

/* Beside the check, a number may be the reference's too. There, only the calls themselves are changed. */
static void add_launcher(Scoping *scoping, const Code *launch) {
    const Decl *function = decl_function(launch->owner);
    if (!function) {
        return;
    }
    if (scoping->judges.count && may_change(scoping, function->entity)) {
        add_function(scoping, function->entity);
        return;
    }
    regions_add(&scoping->regions, launch->source, launch->span);
    Codes codes = graph_codes_in(scoping->graph, function->source, function->body);
    array_each (code, &codes) {
        if (moves_data(*code)) {
            regions_add(&scoping->regions, (*code)->source, (*code)->span);
        }
    }
}

static void add_kernel(Scoping *scoping, const Decl *kernel) {
    add_function(scoping, kernel);
    array_each (use, &kernel->uses) {
        const Code *launch = use_call(*use) ? use_call(*use) : (*use)->code;
        if (launch) {
            add_launcher(scoping, launch);
        }
    }
}

static void find_regions(Scoping *scoping) {
    const DeclGraph *graph = scoping->graph;
    add_judges(scoping);
    array_each (decl, &graph->decls) {
        if (*decl == (*decl)->entity && decl_is(*decl, DECL_IS_KERNEL) &&
            strings_have(scoping->scope.kernels, (*decl)->name) && may_change(scoping, *decl)) {
            add_kernel(scoping, *decl);
        }
    }
    array_each (code, &graph->codes) { /* a library's kernel may run any of these */
        if ((*code)->role == ROLE_BODY && (*code)->parent && code_is_in_device_lambda(*code)) {
            regions_add(&scoping->regions, (*code)->source, (*code)->span);
        }
    }
    for (size_t known = 0; known < scoping->regions.count;) {
        known = scoping->regions.count;
        for (size_t i = 0; i < scoping->regions.count; i++) {
            add_named(scoping, scoping->regions.items[i]);
        }
    }
}

/* What only tells, or what the compiler must know. */
static bool is_beside_result(const Code *code) {
    if (decl_is_variable(code->owner) && !span_contains(code->owner->initializer, code->span)) {
        return true;
    }
    for (; code; code = code->parent) {
        size_t first = lexical_index(code->source, code->span.start);
        if (lexical_is(
                code->source, first,
                "assert printf fprintf throw asm sizeof static_assert cudaMalloc cudaFree malloc new") ||
            (code->role == ROLE_HEADER && lexical_is(code->source, first - 2, "constexpr")) ||
            (code->role == ROLE_OPERAND && code->parent &&
             (code->parent->kind == CODE_LABEL || code->parent->kind == CODE_NAME))) {
            return true;
        }
    }
    return false;
}

static bool holds(const Scoping *scoping, const Source *source, Span span, const Decl *owner) {
    return source->kind == SOURCE_CODE && decl_function(owner) &&
           regions_hold(&scoping->regions, source, span) &&
           coverage_of(scoping->scope.coverage, source, span) != COVERED_NEVER_RAN;
}

Tweaks tweaks_in_scope(const DeclGraph *graph, RepairScope scope) {
    Scoping scoping = {.graph = graph, .scope = scope};
    Tweaks tweaks = {.graph = graph};
    find_regions(&scoping);
    array_each (slot, &graph->codes) {
        const Code *code = *slot;
        if ((code_is_expression(code) || code->kind == CODE_JUMP) && code->parent &&
            holds(&scoping, code->source, code->span, code->owner) && !is_beside_result(code)) {
            slips_of_arithmetic(&tweaks, code);
            slips_of_names(&tweaks, code);
            slips_of_order(&tweaks, code);
        }
    }
    array_each (decl, &graph->decls) {
        if (((*decl)->kind == DECL_LOCAL || (*decl)->kind == DECL_PARAMETER) &&
            holds(&scoping, (*decl)->source, (*decl)->whole, *decl)) {
            slips_of_declaration(&tweaks, *decl);
        }
    }
    array_sort(&tweaks.list, tweaks_compare);
    array_free(&scoping.judges);
    array_free(&scoping.functions);
    array_free(&scoping.regions);
    return tweaks;
}
