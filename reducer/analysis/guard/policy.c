#include "analysis/guard/policy.h"

#include "analysis/guard/build_cause.h"
#include "analysis/guard/loops.h"
#include "analysis/guard/marked_text.h"
#include "analysis/guard/status_checks.h"
#include "analysis/text/allocations.h"
#include "program/lexical.h"

static const char warp_calls[] = "__shfl_sync __shfl_up_sync __shfl_down_sync __shfl_xor_sync __ballot_sync";

static const Source *code_of(const Program *program, const Edit *edit) {
    const Source *source = edit->kind <= EDIT_REMOVE_FILE ? program_source(program, edit->path) : NULL;
    return source && source->kind == SOURCE_CODE ? source : NULL;
}

/* Nearly any change to what these guard would hang, or give a wrong result, too. */
static bool guards_computation(const Failure *failure) {
    return failure->guard == GUARD_KERNEL || failure->guard == GUARD_WAITS;
}

/* As in `unused = f();`, which becomes `f();`. */
static bool only_drops_free_start(Analysis *analysis, const Failure *failure, const Source *source,
                                  const Edit *edit) {
    const Piece *rest = edit->pieces;
    return edit->piece_count == 2 && !rest->text && rest->source == source &&
           string_equal(rest[1].text, ";") && span_contains(edit->span, rest->span) &&
           lexical_is_only(source, (Span){rest->span.end, edit->span.end}, ";") &&
           !analysis_is_guarded(analysis, failure, source, (Span){edit->span.start, rest->span.start});
}

static bool uses_whole_warps(const Program *program) {
    array_each (source, &program->sources) {
        if ((*source)->kind == SOURCE_CODE && lexical_has(*source, span_of_file(*source), warp_calls)) {
            return true;
        }
    }
    return false;
}

/* In a smaller block, a shuffle may read from lanes that do not exist. */
static bool changes_block_of_warps(const Program *program, const Source *source, Span span) {
    size_t open = lexical_index(source, span.start);
    while (open && !lexical_is(source, open, "<<< >>> ; {")) {
        open--;
    }
    Spans sizes = lexical_is(source, open, "<<<") ? lexical_items(source, open, false) : (Spans){0};
    bool changes = sizes.count > 1 && span_contains(sizes.items[1], span) && uses_whole_warps(program);
    array_free(&sizes);
    return changes;
}

/* Lanes that it leaves out would still take part. */
static bool changes_mask_of_lanes(const Source *source, Span span) {
    size_t first = lexical_index(source, span.start);
    return first > 1 && lexical_is(source, first - 1, "(") && lexical_is(source, first - 2, warp_calls);
}

static bool allows_edit(Analysis *analysis, const Failure *failure, const Source *source, const Edit *edit,
                        Preserves preserves) {
    Span span = edit->kind == EDIT_REPLACE ? edit->span : (Span){0, (uint32_t)source->size};
    bool runs = failure->phase == PHASE_HOST || failure->phase == PHASE_KERNEL;
    if (runs && preserves == PRESERVES_NOTHING &&
        (allocations_size_holds(source, span) || loops_may_not_end_without(source, span))) {
        return false;
    }
    if (failure->phase == PHASE_KERNEL && preserves == PRESERVES_NOTHING &&
        (changes_block_of_warps(analysis_program(analysis), source, span) ||
         changes_mask_of_lanes(source, span))) {
        return false;
    }
    /* What keeps effects puts values in the place of names, and the names are a build error's cause. */
    bool is_harmless =
        failure->guard == GUARD_CAUSE
            ? preserves == PRESERVES_NOTHING && !cause_is_altered(analysis, failure, source, edit)
            : preserves == PRESERVES_EFFECTS && !guards_computation(failure);
    return is_harmless || !analysis_is_guarded(analysis, failure, source, span) ||
           (guards_computation(failure) && (edit_only_drops_status_check(analysis, source, edit) ||
                                            only_drops_free_start(analysis, failure, source, edit)));
}

bool policy_allows(Analysis *analysis, const Failure *failure, EditGroup group) {
    if (group.preserves < PRESERVES_MEANING &&
        !marked_text_survives(analysis_program(analysis), group.edits, group.count,
                              group.preserves == PRESERVES_EFFECTS)) {
        return false;
    }
    for (size_t i = 0; group.preserves < PRESERVES_MEANING && i < group.count; i++) {
        const Source *source = code_of(analysis_program(analysis), &group.edits[i]);
        if (source && !allows_edit(analysis, failure, source, &group.edits[i], group.preserves)) {
            return false;
        }
    }
    return true;
}

bool policy_keeps_name(Analysis *analysis, const Failure *failure, const Decl *decl) {
    return failure && failure->guard == GUARD_CAUSE && !decl_is_function(decl) &&
           analysis_is_guarded(analysis, failure, decl->source,
                               span_is_empty(decl->name_span) ? decl->whole : decl->name_span);
}

bool policy_keeps_spelling(Analysis *analysis, const Failure *failure, const Source *source, Span name) {
    return analysis && failure && failure->guard == GUARD_CAUSE &&
           analysis_is_guarded(analysis, failure, source, name);
}

bool policy_touches_code(const Program *program, EditGroup group) {
    for (size_t i = 0; i < group.count; i++) {
        if (code_of(program, &group.edits[i])) {
            return true;
        }
    }
    return false;
}

bool policy_needs_whole_check(const Program *program, const Failure *failure, const Edit *edits,
                              size_t count) {
    bool needs = false;
    for (size_t i = 0; failure && failure->phase == PHASE_KERNEL && i < count; i++) {
        const Source *source = edits[i].kind == EDIT_REPLACE ? code_of(program, &edits[i]) : NULL;
        needs |=
            source &&
            lexical_has(
                source, edits[i].span,
                "cudaMemset cudaMemsetAsync cudaMemcpy cudaMemcpyAsync cuMemsetD8 cuMemsetD32 cuMemcpyHtoD");
    }
    return needs;
}

bool policy_keeps_text(Analysis *analysis, const Failure *failure, const Source *source, Span span) {
    return source_has_mark(source, span) || analysis_is_guarded(analysis, failure, source, span);
}

bool policy_allows_removal(Analysis *analysis, const Failure *failure, const Source *source, Span span) {
    Edit removal = {.kind = EDIT_REPLACE, .path = source->path, .span = span};
    return policy_allows(analysis, failure, (EditGroup){&removal, 1, PRESERVES_NOTHING});
}

bool policy_cuts_unrun_kernels(const Failure *failure) {
    return !guards_computation(failure);
}

bool policy_keeps_uploads_written(const Failure *failure) {
    return failure->phase == PHASE_KERNEL && string_equal(failure->oracle, "wrong-result");
}

bool policy_keeps_numbers(const Failure *failure) {
    return guards_computation(failure);
}

bool policy_keeps_allocation_sizes(const Failure *failure) {
    return failure->guard != GUARD_NONE || failure->phase == PHASE_KERNEL;
}

bool policy_keeps_array_sizes(const Failure *failure) {
    return failure->phase == PHASE_KERNEL;
}

bool policy_seeks_thresholds(const Failure *failure) {
    return failure->phase != PHASE_KERNEL;
}

bool policy_keeps_input_sizes(const Failure *failure) {
    return failure->guard == GUARD_KERNEL || failure->phase == PHASE_KERNEL;
}

bool policy_keeps_embedded_kernels(const Failure *failure) {
    return failure->guard != GUARD_NONE;
}

bool policy_cuts_running_ptx(const Failure *failure) {
    return failure->phase == PHASE_KERNEL && !policy_keeps_embedded_kernels(failure);
}

bool policy_keeps_alive(Analysis *analysis, const Failure *failure, const Decl *decl) {
    bool is_cause =
        decl_is_function(decl) && source_mark_at(decl->source, decl->name_span.start) == MARK_CAUSE;
    return is_cause || (failure->guard != GUARD_CAUSE &&
                        analysis_is_guarded(analysis, failure, decl->source, decl->whole));
}
