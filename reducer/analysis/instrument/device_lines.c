#include "analysis/instrument/device_lines.h"

#include "analysis/text/wraps.h"
#include "program/coverage.h"
#include "program/lexical.h"

#define TOLD "cured-entered "

static const char prelude_form[] =
    "#ifdef __CUDACC__\n"
    "#include <stdio.h>\n"
    "static __device__ unsigned cured_told[%zu];\n"
    "static __device__ __noinline__ void cured_enter(int site) {\n"
    "  if (!((volatile unsigned *)cured_told)[site] && !atomicExch(&cured_told[site], 1))\n"
    "    printf(\"" TOLD "%%d\\n\", site);\n"
    "}\n"
    "#endif\n"
    "#ifdef __CUDA_ARCH__\n"
    "#define CURED_ENTER(site) ::cured_enter(site);\n"
    "#else\n"
    "#define CURED_ENTER(site)\n"
    "#endif\n";

bool device_lines_cover(const Decl *function) {
    return decl_is_function(function) && function->body_code && function->source->kind == SOURCE_CODE &&
           decl_is(function, DECL_IS_KERNEL | DECL_IS_DEVICE) && !decl_is(function, DECL_IS_HOST) &&
           !lexical_has(function->source, (Span){function->whole.start, function->body.start},
                        "constexpr consteval");
}

/* A jump to a label would pass over what tells, and the compiler may evaluate a lambda. */
static bool has_label(const Code *code) {
    bool has = code->kind == CODE_LABEL;
    for (size_t i = 0; !has && code->kind != CODE_SWITCH && i < code->children.count; i++) {
        has = has_label(code->children.items[i]);
    }
    return has;
}

static void add_branches(const Code *code, Codes *sites) {
    for (size_t i = 0; code->kind != CODE_LAMBDA && code->kind != CODE_MACRO && i < code->children.count;
         i++) {
        const Code *part = code->children.items[i];
        if (part->role == ROLE_BRANCH && (code->kind == CODE_IF || code->kind == CODE_LOOP) &&
            !has_label(part)) {
            array_push(sites, part);
        }
        add_branches(part, sites);
    }
}

Codes device_lines_find_sites(const DeclGraph *graph) {
    Codes sites = {0};
    array_each (decl, &graph->decls) {
        if (device_lines_cover(*decl) && (*decl)->body_code->kind == CODE_BLOCK) {
            array_push(&sites, (*decl)->body_code);
            add_branches((*decl)->body_code, &sites);
        }
    }
    return sites;
}

const Program *device_lines_watch(const Program *program, const Codes *sites) {
    Arena arena = {0};
    Wraps wraps = {0};
    for (size_t i = sites->count; i-- > 0;) {
        const Code *site = sites->items[i];
        wraps_add(&wraps, site->source, site->span, arena_format(&arena, "{ CURED_ENTER(%zu) ", i), " }");
    }
    const Program *watching = wraps_apply(program, &wraps, arena_format(&arena, prelude_form, sites->count));
    array_free(&wraps);
    arena_free(&arena);
    return watching;
}

/* Marks the lines of the site at `index`, and returns the index after those inside it. */
static size_t add_lines(const Codes *sites, size_t index, const bool *has_run, Map *files) {
    const Code *site = sites->items[index];
    const Source *source = site->source;
    size_t next = index + 1;
    for (size_t at = lexical_index(source, site->span.start); at < lexical_index(source, site->span.end);) {
        Span token = lexical_span(source, at, at + 1);
        const Code *inner = next < sites->count ? sites->items[next] : NULL;
        if (inner && inner->source == source && span_contains(inner->span, token)) {
            next = add_lines(sites, next, has_run, files);
            at = lexical_index(source, inner->span.end);
        } else {
            coverage_add(files, source, source_line_at(source, token.start), has_run[index]);
            at++;
        }
    }
    return next;
}

json_t *device_lines_read(const char *output, const Codes *sites) {
    bool *has_run = memory_new(sites->count + 1), has_told = false;
    for (char *at = strstr(output, TOLD); at; at = strstr(at, TOLD)) {
        size_t site = strtoull(at + strlen(TOLD), &at, 10);
        has_run[site < sites->count ? site : sites->count] = has_told = true;
    }
    Map files = {0};
    for (size_t index = 0; has_told && index < sites->count;) {
        index = add_lines(sites, index, has_run, &files);
    }
    free(has_run);
    return coverage_take(&files);
}
