/* Finds the conditionals that every unit decides in the same way, by the text that clang skipped. Their other
 * branches are no part of the program, and must not keep anything alive. */
#include "analysis/link/link.h"
#include "base/pattern.h"
#include "program/lexical.h"

/* Prefixes of the macros on which clang, with its one target, may differ from nvcc. */
static const char *const unreliable_macros[] = {
    "__NVCC",       "__clang",         "__GNUC", "__CUDA_ARCH", "__CUDACC_", "__OPTIMIZE", "__has_",
    "CUDA_VERSION", "__cuda_cuda_h__", "__SSE",  "__AVX",       "__ARM",     "_OPENMP"};

typedef struct Readings {
    size_t count; /* of the Parses that read the file */
    Spans skipped;
} Readings;

/* The lines of one #if, its #elif and #else, and its #endif. */
typedef struct Conditional {
    Spans lines;
    bool is_unreliable, is_guard;
} Conditional;

static Readings readings_of(const LinkedGraph *linked, const Source *source) {
    Readings readings = {0};
    array_each (parse, &linked->parses) {
        array_each (file, &(*parse)->readings) {
            if (string_equal(file->path, source->path)) {
                readings.count++;
                for (size_t i = 0; i < file->skipped_count; i++) {
                    array_push(&readings.skipped, file->skipped[i]);
                }
            }
        }
    }
    return readings;
}

static size_t times_skipped(const Readings *readings, uint32_t offset) {
    size_t times = 0;
    array_each (span, &readings->skipped) {
        times += span->start <= offset && offset < span->end;
    }
    return times;
}

static void settle(DeclGraph *graph, const Source *source, const Readings *readings,
                   const Conditional *conditional) {
    Settled settled = {source, {0}, {0}};
    const Span *lines = conditional->lines.items;
    bool is_constant = !conditional->is_guard;
    for (size_t i = 0; i + 1 < conditional->lines.count; i++) {
        Span branch = {lines[i].end, lines[i + 1].start};
        size_t skips = times_skipped(readings, branch.end - 1);
        /* Only a file's first inclusion is known; a later one may take the branch. */
        if (skips >= readings->count && !graph_decl_starts_in(graph, source, branch) &&
            !graph_codes_in(graph, source, branch).count) {
            array_push(&settled.untaken, branch);
        } else {
            is_constant &= skips == 0;
        }
    }
    for (size_t i = 0; is_constant && i < conditional->lines.count; i++) {
        array_push(&settled.directives, lines[i]);
    }
    if (settled.untaken.count || settled.directives.count) {
        array_push(&graph->settled, settled);
    }
}

/* Then the two views are all that nvcc sees. */
static bool has_one_target(const DeclGraph *graph) {
    array_each (unit, &graph->units) {
        size_t targets = 0;
        for (size_t i = 0; unit->step && i < unit->step->arguments.count; i++) {
            const Argument *argument = &unit->step->arguments.items[i];
            if (argument->role == ARGUMENT_ARCHITECTURE) {
                targets += pattern_search("_\\d", argument->value, NULL) ? 1 : 2;
            }
        }
        if (unit->is_cuda && targets != 1) {
            return false;
        }
    }
    return true;
}

static bool is_unreliable(const DeclGraph *graph, const Source *source, size_t first, size_t end) {
    for (size_t at = first; at < end; at++) {
        for (size_t i = 0; i < COUNT_OF(unreliable_macros); i++) {
            if (string_starts(source->text + lexical_token(source, at)->span.start, unreliable_macros[i]) &&
                !lexical_is(source, at, "__CUDACC__") &&
                !(lexical_is(source, at, "__CUDA_ARCH__") && has_one_target(graph))) {
                return true;
            }
        }
    }
    return false;
}

static void settle_file(DeclGraph *graph, const Source *source, const Readings *readings) {
    static const char openers[] = "if ifdef ifndef";
    static const char followers[] = "elif else endif elifdef elifndef";
    Array(Conditional) open = {0};
    for (size_t at = 0, end; at < tokens_of(source)->count; at = end) {
        end = lexical_directive_end(source, at);
        bool is_directive = lexical_token(source, at)->in_directive;
        if (is_directive && lexical_is(source, at + 1, openers)) {
            array_push(&open, {.is_guard = lexical_is(source, end + 1, "define") &&
                                           !lexical_is(source, at + 1, "ifdef")});
        } else if (!is_directive || !open.count || !lexical_is(source, at + 1, followers)) {
            continue;
        }
        Conditional *conditional = array_last(&open);
        array_push(&conditional->lines, lexical_span(source, at, end));
        conditional->is_unreliable |= is_unreliable(graph, source, at, end);
        if (lexical_is(source, at + 1, "endif")) {
            if (!conditional->is_unreliable) {
                settle(graph, source, readings, conditional);
            }
            array_free(&conditional->lines);
            open.count--;
        }
    }
    array_each (conditional, &open) {
        array_free(&conditional->lines);
    }
    array_free(&open);
}

void graph_settle_conditionals(LinkedGraph *linked) {
    array_each (file, &linked->graph.files) {
        /* A library that was taken in has no origin, and its #ifs ask which compiler reads it. */
        bool understood = source_origin(*file, (Span){0, (uint32_t)(*file)->size}).path != NULL;
        array_each (unit, &linked->graph.units) {
            understood &= unit->understood || !unit_reads(unit, *file);
        }
        Readings readings =
            understood && strstr((*file)->text, "endif") ? readings_of(linked, *file) : (Readings){0};
        if (readings.count) {
            settle_file(&linked->graph, *file, &readings);
        }
        array_free(&readings.skipped);
    }
}
