#include "analysis/instrument/instrument.h"

#include "analysis/cause/terms.h"
#include "analysis/text/wraps.h"
#include "program/lexical.h"

/* It must compile as C, as C++ and for the device, in constant
 * expressions too. The function is the probe's: see oracles/injected/probe/values.c. */
static const char prelude[] =
    "#ifndef CURED_VALUE\n"
    "#ifdef __cplusplus\n"
    "extern \"C\"\n"
    "#endif\n"
    "void cured_note_value(int, const char *, const char *, long double) __attribute__((weak));\n"
    "#define CURED_TELL(site, in, type, value) (cured_note_value ? cured_note_value(site, in, type, value) : "
    "(void)0)\n"
    "#ifdef __cplusplus\n"
    "#ifdef __CUDACC__\n"
    "#define CURED_ANYWHERE __host__ __device__\n"
    "#else\n"
    "#define CURED_ANYWHERE\n"
    "#endif\n"
    "extern \"C++\" {\n"
    "template <bool> struct cured_is_class {};\n"
    "template <class T> const char *cured_type(const T *) { return \"\"; }\n"
    "#define CURED_TYPE(T) inline const char *cured_type(const T *) { return #T; }\n"
    "CURED_TYPE(bool) CURED_TYPE(int) CURED_TYPE(unsigned) CURED_TYPE(long) CURED_TYPE(unsigned long)\n"
    "CURED_TYPE(long long) CURED_TYPE(unsigned long long) CURED_TYPE(float) CURED_TYPE(double)\n"
    "template <class T> void cured_tell(int site, const char *in, T *const &value, cured_is_class<false>, "
    "int) {\n"
    "  CURED_TELL(site, in, \"*\", (unsigned long)value);\n"
    "}\n"
    "template <class T> auto cured_tell(int site, const char *in, const T &value, cured_is_class<false>, "
    "int)\n"
    "    -> decltype(void(static_cast<double>(value))) {\n"
    "  CURED_TELL(site, in, cured_type(&value), static_cast<long double>(value));\n"
    "}\n"
    "template <class T, class Kind> void cured_tell(int site, const char *in, const T &, Kind, long) {\n"
    "  CURED_TELL(site, in, 0, 0);\n"
    "}\n"
    "template <class T> CURED_ANYWHERE int cured_note(int site, const char *in, const T &value) {\n"
    "#ifndef __CUDA_ARCH__\n"
    "  cured_tell(site, in, value, cured_is_class<__is_class(T) || __is_union(T)>(), 0);\n"
    "#endif\n"
    "  return site + 0 * sizeof value;\n"
    "}\n"
    "#define CURED_NOTE(site, in, value) (void)::cured_note(site, in, value)\n"
    "template <class T> CURED_ANYWHERE constexpr T cured_copy(int site, const char *in, T value) {\n"
    "  return (void)(__builtin_is_constant_evaluated() || cured_note(site, in, value)), value;\n"
    "}\n"
    "template <class T> CURED_ANYWHERE constexpr T cured_pass(int site, const char *in, T &&value) {\n"
    "  return (void)(__builtin_is_constant_evaluated() || cured_note(site, in, value)),\n"
    "         static_cast<T &&>(value);\n"
    "}\n"
    "}\n"
    "#define CURED_VALUE(site, in, ...) (::cured_copy(site, in, (__VA_ARGS__)))\n"
    "#define CURED_ANY(site, in, ...) (::cured_pass(site, in, (__VA_ARGS__)))\n"
    "#define CURED_AUTO auto\n"
    "#else\n"
    "#define CURED_NOTE(site, in, value) __builtin_choose_expr(__builtin_classify_type(value) == 5, \\\n"
    "  CURED_TELL(site, in, \"*\", (unsigned long)CURED_IF(value, ==)), \\\n"
    "  CURED_TELL(site, in, \"\", CURED_IF(value, !=)))\n"
    "#define CURED_IF(value, is) __builtin_choose_expr(__builtin_classify_type(value) is 5, value, 0)\n"
    "#define CURED_VALUE(site, in, ...) __extension__({ \\\n"
    "  __auto_type cured_value = ((void)0, __VA_ARGS__); CURED_NOTE(site, in, cured_value); cured_value; })\n"
    "#define CURED_ANY(site, in, ...) (*__extension__({ \\\n"
    "  __auto_type cured_place = &(__VA_ARGS__); CURED_NOTE(site, in, *cured_place); cured_place; }))\n"
    "#define CURED_AUTO __auto_type\n"
    "#endif\n"
    "#endif\n";

static void wrap(Wraps *wraps, const Code *code, const char *before, const char *after) {
    wraps_add(wraps, code->source, code_expression_span(code), before, after);
}

/* The first two arguments of the prelude's macros. A negative number asks for the stack, and the name of a
 * function tells which instance of a template ran. */
static const char *label_of(const WatchedSites *sites, const WatchedSite *site, Arena *arena) {
    long number = site - sites->items + 1;
    return arena_format(arena, "%ld, %s", site->wants_stack ? -number : number,
                        decl_is_in_template(decl_function(site->code->owner)) ? "__PRETTY_FUNCTION__" : "0");
}

static void wrap_output(Wraps *wraps, const Code *argument, const char *label, Arena *arena) {
    const Code *place = code_addressed(argument);
    const char *spelling = lexical_spelling(argument->source, (place ? place : argument)->span, arena);
    if (!lexical_has(argument->source, (place ? place : code_bare(argument))->span, "++ -- (")) {
        wrap(wraps, argument->parent, "__extension__({ CURED_AUTO cured_status = ",
             arena_format(arena, "; CURED_NOTE(%s, (%s(%s))); cured_status; })", label, place ? "" : "*",
                          spelling));
    }
}

/* A copy would be another object. One that is possible is safer: no reference binds to a bit-field. */
static bool needs_reference(const Code *code) {
    const Decl *owner = code->parent && code->parent->kind == CODE_RETURN ? decl_function(code->owner)
                        : code->role == ROLE_INITIALIZER                  ? code->owner
                                                                          : NULL;
    /* A macro may read its argument here and write it there. */
    const Code *named = code_container(code) ? code_container(code) : code;
    if (code->parent && code->parent->kind == CODE_MACRO && named->target &&
        decl_is_variable(named->target)) {
        return true;
    }
    if (owner && !owner->type->is_reference && type_is_scalar(owner->type)) {
        return false;
    }
    return code->type->kind == TYPE_DEPENDENT || code->is_place || (owner && owner->type->is_reference);
}

bool instrument_tests_object(const Code *code) {
    return code->type->kind == TYPE_CLASS && code->role == ROLE_HEADER && code->parent->kind == CODE_IF &&
           lexical_is(code->source, lexical_index(code->source, code->span.start) - 2, "if");
}

static Wraps find_wraps(const WatchedSites *sites, Arena *arena) {
    Wraps wraps = {0};
    array_each (site, sites) {
        if (term_is_output(site->code)) {
            wrap_output(&wraps, site->code, label_of(sites, site, arena), arena);
        }
    }
    array_each (site, sites) {
        const Code *code = site->code;
        const char *label = label_of(sites, site, arena);
        if (code_is_statement(code) && !type_is_scalar(code->type) &&
            !(code->kind == CODE_ASSIGNMENT && code->type->kind == TYPE_DEPENDENT)) {
            wrap(&wraps, code, "(void)(", arena_format(arena, "), CURED_NOTE(%s, 0)", label));
        } else if (instrument_tests_object(code)) {
            wrap(&wraps, code, arena_format(arena, " CURED_VALUE(%s, static_cast<bool>(", label), "))");
        } else if (code_is_updated(code)) {
            const char *place = lexical_spelling(code->source, code->span, arena);
            wrap(&wraps, code->parent, arena_format(arena, "((void)CURED_VALUE(%s, %s), ", label, place),
                 ")");
        } else if (!term_is_output(code)) {
            const char *macro = needs_reference(code) ? "CURED_ANY" : "CURED_VALUE";
            wrap(&wraps, code, arena_format(arena, " %s(%s, ", macro, label), ")");
        }
    }
    return wraps;
}

const Program *instrument_program(const Program *program, const WatchedSites *sites) {
    Arena arena = {0};
    Wraps wraps = find_wraps(sites, &arena);
    const Program *instrumented = wraps_apply(program, &wraps, prelude);
    array_free(&wraps);
    arena_free(&arena);
    return instrumented;
}

static void add_site(json_t *recording, const Source *source, Span span) {
    json_array_append_new(recording, json_pack("{so ss sI sI s[]}", "path", json_exact(source->path), "hash",
                                               hash_name(source->hash).text, "start", (json_int_t)span.start,
                                               "end", (json_int_t)span.end, "samples"));
}

json_t *instrument_read(const WatchedSites *sites, const Sources *files, const json_t *events) {
    json_t *recording = json_array();
    array_each (site, sites) {
        add_site(recording, site->code->source, site->code->span);
    }
    size_t count = 0;
    long long process = json_get_integer(json_array_get(events, json_array_size(events) - 1), "pid");
    for (size_t i = 0; i < json_array_size(events); i++) {
        json_t *event = json_array_get(events, i);
        json_t *site = json_array_get(recording, (size_t)json_get_integer(event, "site") - 1);
        if (site && string_equal(json_get_string(event, "event"), "value") &&
            json_get_integer(event, "pid") == process) {
            count++;
            json_array_append_new(
                json_object_get(site, "samples"),
                json_pack("{sO* sO* sO* sO* sO*}", "time", json_object_get(event, "time"), "value",
                          json_object_get(event, "value"), "type", json_object_get(event, "type"), "stack",
                          json_object_get(event, "stack"), "instance", json_object_get(event, "instance")));
        }
    }
    array_each (file, files) {
        add_site(recording, *file, (Span){0});
    }
    if (sites->count && !count) { /* the probe was not there: it is not that nothing ran */
        json_decref(recording);
        return NULL;
    }
    return recording;
}
