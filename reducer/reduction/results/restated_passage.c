#include "reduction/results/restated_passage.h"

#include "analysis/cause/terms.h"
#include "analysis/passage/watch.h"
#include "passes/cause/restated_program.h"
#include "program/lexical.h"

enum { MOST_NEEDED_TOKENS = 200 };

bool restated_passage_record(const Subject *subject, PassageInstance *instance, const Cancel *cancel) {
    const Program *watching = passage_watch(instance);
    char *output = watching ? judge_variant_output(subject->judge, watching, false, cancel) : NULL;
    bool is_recorded = output && passage_watch_read(instance, output);
    free(output);
    program_release(watching);
    return is_recorded;
}

/* Besides its terms and its own locals, it names types, constants, macros and functions. */
static void add_needs(const Passage *passage, const Code *part, TextNeeds *needs) {
    const Source *source = part->source;
    for (size_t at = lexical_index(source, part->span.start); at < lexical_index(source, part->span.end);
         at++) {
        Span token = lexical_span(source, at, at + 1);
        Uses uses = graph_uses_in(passage->graph, source, token);
        const Decl *named = uses.count ? uses.items[0]->target : NULL;
        bool is_own = named && named->source == source && passage_holds(passage, named->name_span);
        if (!is_own && !terms_hold(&passage->terms, token) && !lexical_is(source, at, "assert isnan")) {
            needs_add_text(needs, source, token);
        }
    }
}

/* Where results are compared, the search may make the operands plain. An assertion would fail for any NaN. */
static void add_kernel(const TextNeeds *needs, PassageProgram wanted, const char *declarations,
                       Pieces *pieces, Arena *arena) {
    const char *kernel = wanted.failure->kernel;
    array_push(pieces, {.text = arena_format(arena, "__global__ void %s() {\n", kernel)});
    needs_write_parameters(needs, pieces, arena);
    array_each (piece, pieces) {
        piece->mark = piece->text && *piece->text == '#' ? MARK_NONE : MARK_CAUSE;
    }
    array_push(pieces,
               {.text = declarations, .mark = wanted.prints && !*wanted.qualifier ? MARK_NONE : MARK_CAUSE});
    array_push(pieces,
               {.text = arena_format(arena, "\n%s\n}\nint main() {\n%s<<<1, 1>>>();\n", wanted.body, kernel),
                .mark = MARK_CAUSE});
    array_push(pieces,
               {.text = "cudaDeviceSynchronize();\n}\n", .mark = wanted.prints ? MARK_CAUSE : MARK_NONE});
}

const Program *restated_passage_write(PassageInstance *instance, PassageProgram wanted) {
    const Passage *passage = instance->versions.items;
    const DeclGraph *graph = passage->graph;
    const Step *step = restated_program_step_of(graph, passage_source(passage));
    Arena *arena = &instance->arena;
    TextNeeds needs = {
        .graph = graph, .cause = &(Cause){.failure = wanted.failure}, .most_tokens = MOST_NEEDED_TOKENS};
    const char *declarations = instance_declarations(instance, wanted.qualifier);
    strings_add(&needs.headers, wanted.prints ? "cstdio" : "cassert");
    needs_add_type(&needs, NULL, declarations, NULL);
    array_each (statement, &passage->statements) {
        add_needs(passage, *statement, &needs);
    }
    if (passage->value) {
        add_needs(passage, passage->value, &needs);
    }
    Pieces pieces = {0};
    needs_write_headers(&needs, &pieces, arena);
    needs_write_items(&needs, &pieces, arena);
    add_kernel(&needs, wanted, declarations, &pieces, arena);
    Proposals proposals = {0};
    const Program *program = NULL;
    if (step && wanted.failure->kernel && !needs.is_unmet) {
        restated_program_propose(graph->program, step, &pieces, &(TextNeeds){0}, true, &proposals);
        const Edits *edits = &proposals.list.items->edits;
        const Program *written = program_apply(graph->program, edits->items, edits->count);
        program = written ? subject_program_alone(written) : NULL;
        program_release(written);
    }
    proposals_free(&proposals);
    array_free(&pieces);
    needs_free(&needs);
    return program;
}
