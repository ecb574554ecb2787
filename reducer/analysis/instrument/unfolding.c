#include "analysis/instrument/unfolding.h"

#include "analysis/instrument/packed_launch.h"
#include "analysis/text/macros.h"
#include "program/edit.h"
#include "program/lexical.h"

enum { MOST_LEVELS = 3 };

static size_t count_in_expansion(Macros *macros, const Lexemes *use, const Source *source, Span span,
                                 const char *word) {
    Lexemes expanded = {0};
    bool is_sound = macros_expand(macros, use, source, span.start, &expanded);
    size_t count = 0;
    array_each (lexeme, &expanded) {
        count += is_sound && string_equal(lexeme->text, word);
    }
    array_free(&expanded);
    return count;
}

/* The other macros keep their names, as a fix may change them. */
static const char *expand_one_level(Macros *macros, const Lexemes *use, const Source *source, Span span) {
    Map all = macros->by_name;
    macros->by_name = (Map){0};
    map_put(&macros->by_name, use->items[0].text, map_get(&all, use->items[0].text));
    Lexemes expanded = {0};
    const char *text =
        macros_expand(macros, use, source, span.start, &expanded) ? macros_spell(macros, &expanded) : NULL;
    array_free(&expanded);
    map_free(&macros->by_name, NULL);
    macros->by_name = all;
    return text;
}

/* With two such calls in one expansion, the line could not tell which is meant. */
static const Program *unfold_use(const Program *program, Macros *macros, const Source *source, size_t at,
                                 const char *word) {
    const Token *name = lexical_token(source, at);
    const Macro *macro =
        name->kind == TOKEN_WORD && !name->in_directive
            ? macros_find(macros, lexical_text(source, at, &macros->arena), source, name->span.start)
            : NULL;
    if (!macro || macro->undefines || !macro->has_parameters || !lexical_is(source, at + 1, "(")) {
        return NULL;
    }
    size_t end = lexical_closing(source, at + 1) + 1;
    Span span = lexical_span(source, at, end);
    Lexemes use = macros_read(macros, source, at, end);
    bool hides = !lexical_has(source, span, word) && !lexical_has(source, span, "#") &&
                 count_in_expansion(macros, &use, source, span, word) == 1;
    Piece piece = {
        .source = source, .span = span, .text = hides ? expand_one_level(macros, &use, source, span) : NULL};
    array_free(&use);
    Edit edit = {
        .kind = EDIT_REPLACE, .path = source->path, .span = span, .pieces = &piece, .piece_count = 1};
    return piece.text ? program_apply(program, &edit, 1) : NULL;
}

static const Program *unfold_line(const Program *program, const Frame *frame, const char *word) {
    const Source *source = program_source(program, frame->file);
    if (!source || source->kind != SOURCE_CODE) {
        return NULL;
    }
    Macros macros = macros_of(program);
    Spans lines = source_find_origin(source, (Place){frame->file, frame->line});
    const Program *unfolded = NULL;
    array_each (line, &lines) {
        /* The innermost use first: the one around it may only check the result. */
        for (size_t at = lexical_index(source, line->end);
             !unfolded && at-- > lexical_index(source, line->start);) {
            unfolded = unfold_use(program, &macros, source, at, word);
        }
    }
    array_free(&lines);
    macros_free(&macros);
    return unfolded;
}

static void unfold_call(const Program **program, const Frames *stack, const char *call) {
    const Frame *frame = failure_site(&(Failure){.stack = *stack});
    for (unsigned level = 0; frame && call && level < MOST_LEVELS; level++) {
        const Program *unfolded =
            unfold_line(*program, frame, string_ends(call, "LaunchKernel") ? "<<<" : call);
        if (!unfolded) {
            return;
        }
        program_release(*program);
        *program = unfolded;
    }
}

const Program *unfolding_of(const Program *program, const Failure *failure) {
    const Program *unfolded =
        failure->phase == PHASE_KERNEL ? packed_launch_respell(program, failure_site(failure)) : NULL;
    unfolded = unfolded ? unfolded : program_retain(program);
    unfold_call(&unfolded, &failure->stack,
                failure->phase == PHASE_KERNEL ? "cudaLaunchKernel" : failure->call);
    array_each (precursor, &failure->precursors) {
        unfold_call(&unfolded, &precursor->stack, precursor->call);
    }
    if (unfolded == program) {
        program_release(unfolded);
        return NULL;
    }
    return unfolded;
}
