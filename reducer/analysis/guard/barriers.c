#include "analysis/guard/barriers.h"

#include "analysis/cause/roots.h"
#include "analysis/text/bodies.h"
#include "analysis/text/loops.h"
#include "program/lexical.h"

/* The lines of the two statements. */
static Regions sides_of(const Program *program, const Failure *failure) {
    Regions sides = {0};
    const Frame *frames[] = {&failure->fault, &failure->partner};
    array_each (source, &program->sources) {
        for (size_t i = 0; i < COUNT_OF(frames); i++) {
            Spans lines = frames[i]->file
                              ? source_find_origin(*source, (Place){frames[i]->file, frames[i]->line})
                              : (Spans){0};
            array_each (line, &lines) {
                regions_add(&sides, *source, *line);
            }
            array_free(&lines);
        }
    }
    return sides;
}

/* From the first side, or call of a function on the way to one, to the last. Empty if the function has none.
 */
static Span stretch_of_race(const NamedBody *function, const Regions *sides, const Map *on_way,
                            Arena *arena) {
    const Source *source = function->source;
    Span stretch = {0};
    for (size_t at = lexical_index(source, function->body.start),
                end = lexical_index(source, function->body.end);
         at < end; at++) {
        Span token = lexical_span(source, at, at + 1);
        if (regions_touch(sides, source, token) ||
            (lexical_is(source, at + 1, "( <") && map_has(on_way, lexical_text(source, at, arena)))) {
            stretch = span_is_empty(stretch) ? token : span_union(stretch, token);
        }
    }
    return stretch;
}

static bool is_kernel(const NamedBody *function, const Failure *failure) {
    return failure->kernel && lexical_equals(function->source, function->name, failure->kernel);
}

/* The names of the functions that hold a side, and of those between them and the kernel. */
static Map functions_on_way(const NamedBodies *bodies, const Failure *failure, const Regions *sides,
                            Arena *arena) {
    Map on_way = {0};
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        array_each (each, bodies) {
            const char *name = lexical_text(each->source, each->name, arena);
            if (each->is_function && !map_has(&on_way, name) && !is_kernel(each, failure) &&
                !span_is_empty(stretch_of_race(each, sides, &on_way, arena)) &&
                (regions_touch(sides, each->source, each->body) ||
                 (failure->kernel &&
                  named_bodies_may_reach(bodies, failure->kernel, each->source, each->body)))) {
                map_put(&on_way, name, NULL);
                has_grown = true;
            }
        }
    }
    return on_way;
}

static bool is_in_loop(const Source *source, Span span) {
    Spans loops = loops_around(source, span);
    bool is = loops.count > 0;
    array_free(&loops);
    return is;
}

/* As where all that stood between two has gone. */
static bool repeats_barrier(const Source *source, size_t at) {
    return lexical_is(source, at, "__syncthreads") && lexical_is(source, at - 4, "__syncthreads") &&
           lexical_is(source, at - 5, "; { }");
}

/* A function on the way keeps its own barriers, and another may have none. */
static bool only_calls(const NamedBodies *bodies, const Map *on_way, const char *name) {
    bool is_known = false, may_wait = false;
    array_each (each, bodies) {
        if (each->is_function && lexical_equals(each->source, each->name, name)) {
            is_known = true;
            for (size_t at = lexical_index(each->source, each->body.start),
                        end = lexical_index(each->source, each->body.end);
                 at < end; at++) {
                may_wait |= token_may_be_barrier(each->source, at);
            }
        }
    }
    return map_has(on_way, name) || (is_known && !may_wait);
}

static void add_tests_around(Analysis *analysis, const Source *source, Span barrier, Regions *guarded) {
    const DeclGraph *graph = analysis_graph_of(analysis, &(Sources){&source, 1, 1});
    for (const Code *code = graph_code_at(graph, source, barrier); code && code->parent;
         code = code->parent) {
        const Code *test = code->parent->kind == CODE_IF && code->role == ROLE_BRANCH
                               ? roots_condition_of(code->parent)
                               : NULL;
        if (test && !test->constant) {
            regions_add(guarded, source, test->span);
        }
    }
}

void barriers_find(Analysis *analysis, const Failure *failure, Regions *guarded) {
    Arena arena = {0};
    NamedBodies bodies = named_bodies_of(analysis_program(analysis));
    Regions sides = sides_of(analysis_program(analysis), failure);
    Map on_way = functions_on_way(&bodies, failure, &sides, &arena);
    array_each (each, &bodies) {
        const Source *source = each->source;
        bool is_whole = each->is_function && map_has(&on_way, lexical_text(source, each->name, &arena));
        if (!is_whole && !(each->is_function && is_kernel(each, failure))) {
            continue;
        }
        Span stretch = stretch_of_race(each, &sides, &on_way, &arena);
        for (size_t at = each->name + 1, end = lexical_index(source, each->body.end); at < end; at++) {
            Span span = lexical_span(source, at, at + 1);
            if (token_may_be_barrier(source, at) && !repeats_barrier(source, at) &&
                !only_calls(&bodies, &on_way, lexical_text(source, at, &arena)) &&
                (is_whole || span_contains(stretch, span) || is_in_loop(source, span))) {
                regions_add(guarded, source, span);
                add_tests_around(analysis, source, span, guarded);
            }
        }
    }
    map_free(&on_way, NULL);
    array_free(&sides);
    array_free(&bodies);
    arena_free(&arena);
}
