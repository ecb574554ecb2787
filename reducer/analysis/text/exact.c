/* `a * b` becomes `a * CuredTag() * b`, so the operands need not be parsed. */
#include "analysis/text/exact.h"

#include "analysis/text/wraps.h"
#include "program/lexical.h"

static const char prelude[] =
    "#ifdef __CUDA_ARCH__\n"
    "struct CuredTag {};\n"
    "template <class T> struct CuredHeld { T x; };\n"
    "#define CURED_OPERATOR(o, oe, Name, narrow, wide) \\\n"
    "  template <class R> struct Name { template <class A, class B> static __device__ R of(A a, B b) { "
    "return a o b; } }; \\\n"
    "  template <> struct Name<float> { template <class A, class B> static __device__ float of(A a, B b) { "
    "return narrow(a, b); } }; \\\n"
    "  template <> struct Name<double> { template <class A, class B> static __device__ double of(A a, B b) { "
    "return wide(a, b); } }; \\\n"
    "  template <class A> __device__ CuredHeld<A> operator o(A a, CuredTag) { return {a}; } \\\n"
    "  template <class B> __device__ CuredHeld<B> operator oe(CuredTag, B b) { return {b}; } \\\n"
    "  template <class A, class B> __device__ auto operator o(CuredHeld<A> a, B b) -> decltype(a.x o b) { "
    "return Name<decltype(a.x o b)>::of(a.x, b); } \\\n"
    "  template <class A, class B> __device__ auto operator oe(A &a, CuredHeld<B> b) -> decltype(a o b.x) { "
    "auto r = a o CuredTag() o b.x; a = r; return r; }\n"
    "CURED_OPERATOR(*, *=, CuredProduct, __fmul_rn, __dmul_rn)\n"
    "CURED_OPERATOR(/, /=, CuredQuotient, __fdiv_rn, __ddiv_rn)\n"
    "#define CURED_EXACT(o) ::CuredTag() o\n"
    "#else\n"
    "#define CURED_EXACT(o)\n"
    "#endif\n";

char *exact_place_of(const Source *source, Span token) {
    Place origin = source_origin(source, token);
    return string_format("%s:%u", origin.path ? origin.path : "", origin.line);
}

static bool is_chosen(const Source *source, size_t at, const Strings *places) {
    Span span = lexical_span(source, at, at + 1);
    char *place = lexical_is(source, at, EXACT_OPERATORS) && source_mark_at(source, span.start) == MARK_CAUSE
                      ? exact_place_of(source, span)
                      : NULL;
    bool is = place && strings_have(places, place);
    free(place);
    return is;
}

const Program *exact_where_marked(const Program *program, const Strings *places) {
    Arena arena = {0};
    Wraps wraps = {0};
    array_each (slot, &program->sources) {
        const Source *source = *slot;
        bool has_marks = source->kind == SOURCE_CODE && source_has_mark(source, span_of_file(source));
        for (size_t at = 0; has_marks && lexical_token(source, at); at++) {
            if (is_chosen(source, at, places)) {
                wraps_add(&wraps, source, lexical_span(source, at, at + 1), " ",
                          arena_format(&arena, " CURED_EXACT(%s) ", lexical_text(source, at, &arena)));
            }
        }
    }
    const Program *exact = wraps_apply(program, &wraps, prelude);
    array_free(&wraps);
    arena_free(&arena);
    return exact;
}
