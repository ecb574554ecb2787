#include "analysis/text/bodies.h"

#include "analysis/text/macros.h"
#include "program/lexical.h"

/* The index of the brace that opens the body of a head, which goes on at `at`; else 0. */
static size_t body_after(const Source *source, size_t at) {
    while (lexical_token(source, at) && !lexical_is(source, at, "{ } ; = ) ]")) {
        at = lexical_skip(source, at);
    }
    return lexical_is(source, at, "{") ? at : 0;
}

/* Returns the index at which the next may begin. */
static size_t add_body(NamedBodies *bodies, const Source *source, size_t at) {
    if (lexical_starts_directive(source, at)) {
        size_t end = lexical_directive_end(source, at);
        if (lexical_is(source, at + 1, "define") && at + 3 < end) {
            array_push(bodies, {source, at + 2, lexical_span(source, at + 3, end), false});
        }
        return end;
    }
    bool is_class =
        lexical_is(source, at - 1, "struct class union") && lexical_is(source, at + 1, "{ : < final");
    bool is_function =
        lexical_is(source, at + 1, "(") &&
        !lexical_is(
            source, at,
            "__launch_bounds__ __cluster_dims__ __maxnreg__ __attribute__ __align__ alignas decltype");
    size_t open = lexical_is_word(source, at) && (is_class || is_function) ? body_after(source, at + 1) : 0;
    if (!open) {
        return at + 1;
    }
    size_t end = lexical_skip(source, open);
    array_push(bodies, {source, at, lexical_span(source, at + 1, end), is_function});
    return is_function ? end : open;
}

NamedBodies named_bodies_of(const Program *program) {
    NamedBodies bodies = {0};
    array_each (source, &program->sources) {
        for (size_t at = 0; (*source)->kind == SOURCE_CODE && lexical_token(*source, at);) {
            at = add_body(&bodies, *source, at);
        }
    }
    return bodies;
}

/* A plain word, such as the `sum` of `sum += x`, is a variable. A class before a name calls a constructor. */
static void add_called(const NamedBody *body, Map *called, Arena *arena) {
    const Source *source = body->source;
    for (size_t at = lexical_index(source, body->body.start); at < lexical_index(source, body->body.end);
         at++) {
        if (lexical_is_word(source, at) &&
            (lexical_is(source, at + 1, "( < { <<<") || lexical_is_word(source, at + 1) ||
             lexical_is(source, at - 1, "& ::"))) {
            map_put(called, lexical_text(source, at, arena), NULL);
        }
    }
}

/* A macro in its head may say `__device__`. */
static bool may_run_on_device(const NamedBody *function) {
    const Source *source = function->source;
    for (size_t at = function->name; at-- > 0 && !lexical_is(source, at, "; { }");) {
        if (lexical_is(source, at, "__device__ __global__ constexpr") || macros_may_name(source, at)) {
            return true;
        }
    }
    return false;
}

bool named_bodies_may_reach(const NamedBodies *bodies, const char *name, const Source *source, Span span) {
    Map named = {0}, called = {0};
    Arena arena = {0};
    bool *is_reached = arena_new(&arena, bodies->count + 1), reaches = false, is_known = false;
    map_put(&called, name, NULL);
    for (bool has_grown = true; has_grown && !reaches;) {
        has_grown = false;
        for (size_t i = 0; i < bodies->count; i++) {
            const NamedBody *each = &bodies->items[i];
            if (!is_reached[i] &&
                map_has(each->is_function ? &called : &named,
                        lexical_text(each->source, each->name, &arena)) &&
                (!each->is_function || may_run_on_device(each))) {
                is_reached[i] = has_grown = is_known = true;
                reaches |=
                    each->source == source && each->body.start < span.end && span.start < each->body.end;
                lexical_count_words(each->source, each->body, &named);
                add_called(each, &called, &arena);
            }
        }
    }
    map_free(&named, NULL);
    map_free(&called, NULL);
    arena_free(&arena);
    return reaches || !is_known;
}

bool token_may_be_barrier(const Source *source, size_t at) {
    if (lexical_is(
            source, at,
            "__syncthreads __syncthreads_and __syncthreads_or __syncthreads_count __syncwarp asm __asm__")) {
        return true;
    }
    if (!lexical_is_word(source, at) || !lexical_is(source, at - 1, "; { } ) else")) {
        return false;
    }
    while (lexical_is(source, at + 1, ". -> ::")) {
        at += 2;
    }
    size_t open = lexical_is(source, at + 1, "<") ? lexical_skip_angles(source, at + 1) : at + 1;
    return !lexical_is(source, at, "if for while switch return assert printf") &&
           !string_starts(source->text + lexical_span(source, at, at + 1).start, "atomic") &&
           lexical_is(source, open, "(") && lexical_is(source, lexical_skip(source, open), ";");
}
