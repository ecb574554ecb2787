#include "analysis/nan/sites.h"

#include "analysis/cause/terms.h"
#include "analysis/text/wraps.h"
#include "program/lexical.h"

#define TOLD "cured-site "

/* Each site tells of its first NaN. A thread takes its time before it claims the site, so no thread that
 * finds it claimed can be earlier at the next. The ticket orders what the timer cannot. */
static const char prelude_form[] =
    "#ifdef __CUDACC__\n"
    "#include <stdio.h>\n"
    "static __device__ unsigned cured_ticket, cured_told[%zu];\n"
    "static __device__ __noinline__ bool cured_heals(int site) {\n"
    "  unsigned long long time;\n"
    "  asm volatile(\"mov.u64 %%0, %%%%globaltimer;\" : \"=l\"(time));\n"
    "  if (!((volatile unsigned *)cured_told)[site]) {\n"
    "    unsigned ticket = atomicAdd(&cured_ticket, 1);\n"
    "    if (!atomicExch(&cured_told[site], 1)) printf(\"" TOLD "%%d %%llu %%u\\n\", site, time, ticket);\n"
    "  }\n"
    "  return false%s;\n"
    "}\n"
    "static __device__ float cured_value(int site, float x) { return x != x && cured_heals(site) ? 1 : x; }\n"
    "static __device__ double cured_value(int site, double x) { return x != x && cured_heals(site) ? 1 : x; "
    "}\n"
    "template <class T> __device__ constexpr T cured_value(int, T &&x) { return static_cast<T &&>(x); }\n"
    "static __device__ void cured_place(int site, float &x) { if (x != x && cured_heals(site)) x = 1; }\n"
    "static __device__ void cured_place(int site, double &x) { if (x != x && cured_heals(site)) x = 1; }\n"
    "template <class T> __device__ void cured_place(int, T &&) {}\n"
    "#endif\n"
    "#ifdef __CUDA_ARCH__\n"
    "#define CURED_VALUE(site, ...) (::cured_value(site, (__VA_ARGS__)))\n"
    "#define CURED_PLACE(site, ...) (::cured_place(site, (__VA_ARGS__)))\n"
    "#else\n"
    "#define CURED_VALUE(site, ...) (__VA_ARGS__)\n"
    "#define CURED_PLACE(site, ...) (__VA_ARGS__)\n"
    "#endif\n";

static bool is_update(const Code *code) {
    return code->kind == CODE_ASSIGNMENT && code_is_statement(code) && code->children.count == 2 &&
           lexical_is(code->source, lexical_index(code->source, code->children.items[0]->span.end),
                      "+= -= *= /=");
}

bool nan_site_is_input(const Code *site) {
    const Code *bare = code_bare(site);
    return bare->kind == CODE_NAME || bare->kind == CODE_MEMBER || code_container(bare);
}

/* Whether its value leaves the expression: for a variable, for memory, for a caller or for a callee. */
static bool is_result(const Code *code) {
    const Code *parent = code->parent;
    if (code->role == ROLE_INITIALIZER) {
        return code->owner->kind == DECL_LOCAL && !code->owner->type->is_reference &&
               (code->type->kind == TYPE_FLOAT || code->owner->type->kind != TYPE_INTEGER) &&
               !decl_is(code->owner, DECL_IS_STATIC) &&
               !lexical_has(code->source, code->owner->whole, "constexpr");
    }
    if (parent->kind == CODE_RETURN) {
        return !decl_function(code->owner)->type->is_reference;
    }
    if (parent->kind == CODE_ASSIGNMENT) {
        return parent->children.items[0] != code && !is_update(parent);
    }
    /* The function of a formula, as in expf(a / b), only hands a NaN on to the statement's own result. */
    return code->role == ROLE_ARGUMENT && code->type->kind == TYPE_FLOAT &&
           (parent->target || parent->type->kind != TYPE_FLOAT || code_is_statement(parent));
}

/* A constant is no place, but may have its address taken all the same. */
static bool needs_address(const Code *code) {
    const Code *user = code->parent;
    while (user->parent && code_is_expression(user) && code_bare(user) == code) {
        user = user->parent;
    }
    return code_addressed(user) == code ||
           (user->kind == CODE_RETURN && decl_function(code->owner)->type->is_reference);
}

static bool is_read_from_outside(const Code *code) {
    bool is_kernels_parameter = code->target && code->target->kind == DECL_PARAMETER &&
                                decl_is(decl_function(code->owner), DECL_IS_KERNEL);
    return code->type->kind == TYPE_FLOAT && !code->is_place && !needs_address(code) &&
           code == code_bare(code) &&
           (code->kind != CODE_NAME || is_kernels_parameter ||
            (code->target && code->target->kind == DECL_GLOBAL));
}

static bool is_site(const Code *code, bool in_templates) {
    bool may_be_float =
        code->type->kind == TYPE_FLOAT || (in_templates && code->type->kind == TYPE_DEPENDENT);
    if (!may_be_float || !code->parent || code->constant || !code_is_expression(code) ||
        code->kind == CODE_LITERAL || code->kind == CODE_LIST || code->kind == CODE_LAMBDA ||
        code->kind == CODE_CONSTRUCTION || !code_may_be_watched_on_device(code)) {
        return false;
    }
    return is_update(code) || (!code_is_statement(code) &&
                               (nan_site_is_input(code) ? is_read_from_outside(code) : is_result(code)));
}

Codes nan_sites_find(const DeclGraph *graph, bool in_templates) {
    Codes sites = {0};
    array_each (code, &graph->codes) {
        if ((*code)->source->kind == SOURCE_CODE && is_site(*code, in_templates)) {
            array_push(&sites, *code);
        }
    }
    return sites;
}

const Program *nan_sites_watch(const Program *program, const Codes *sites, const SiteNumbers *healed) {
    Arena arena = {0};
    Wraps wraps = {0};
    Text tests = {0};
    for (size_t i = sites->count; i-- > 0;) {
        const Code *site = sites->items[i];
        wraps_add(&wraps, site->source, code_expression_span(site),
                  arena_format(&arena, " CURED_%s(%zu, ", is_update(site) ? "PLACE" : "VALUE", i), ")");
    }
    array_each (number, healed) {
        text_format(&tests, " || site == %zu", *number);
    }
    const Program *watching = wraps_apply(
        program, &wraps, arena_format(&arena, prelude_form, sites->count + 1, text_string(&tests)));
    text_free(&tests);
    array_free(&wraps);
    arena_free(&arena);
    return watching;
}

typedef struct Sighting {
    unsigned long long site, time, ticket;
} Sighting;

static int compare_sightings(const void *left_slot, const void *right_slot) {
    const Sighting *left = left_slot, *right = right_slot;
    if (left->time != right->time) {
        return left->time < right->time ? -1 : 1;
    }
    return (left->ticket > right->ticket) - (left->ticket < right->ticket);
}

SiteNumbers nan_sites_read(const char *output, const Codes *sites) {
    Array(Sighting) sightings = {0};
    for (char *at = strstr(output, TOLD); at; at = strstr(at, TOLD)) {
        Sighting sighting = {.site = strtoull(at + strlen(TOLD), &at, 10)};
        sighting.time = strtoull(at, &at, 10);
        sighting.ticket = strtoull(at, &at, 10);
        if (sighting.site < sites->count) {
            array_push(&sightings, sighting);
        }
    }
    array_sort(&sightings, compare_sightings);
    SiteNumbers numbers = {0};
    array_each (sighting, &sightings) {
        array_push(&numbers, (size_t)sighting->site);
    }
    array_free(&sightings);
    return numbers;
}
