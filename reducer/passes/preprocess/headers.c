/* Puts the project's headers in the place of their #include lines, a unit at a time: early those that only
 * one unit reads, and late, when merging has done what it can, those that several do. */
#include "analysis/text/directives.h"
#include "passes/kit/units.h"
#include "passes/kit/visit.h"

/* A header without a guard is copied each time; this stops those that include themselves, or each other. */
enum { DEEPEST_INCLUDE = 64, MOST_COPIES = 64 };

typedef struct Inliner {
    const Program *program;
    UnitText unit;
    const Map *readers; /* how many units read each file */
    bool takes_shared;
    Map copies;  /* how often each header was copied */
    Map settled; /* headers that will be skipped from now on */
    size_t depth;
    bool failed;
    Proposals *out;
} Inliner;

static Map count_readers(const Program *program, const UnitTexts *units) {
    Map readers = {0};
    array_each (unit, units) {
        Sources closure = units_closure(program, *unit);
        array_each (source, &closure) {
            map_put(&readers, (*source)->path, (void *)((size_t)map_get(&readers, (*source)->path) + 1));
        }
        array_free(&closure);
    }
    return readers;
}

static bool is_inlined(const Inliner *inliner, const Source *header) {
    return header && visit_is_code(header) &&
           (inliner->takes_shared || (size_t)map_get(inliner->readers, header->path) == 1);
}

static const Include *include_at(const Source *source, const Directive *directive) {
    array_each (include, includes_of(source)) {
        if (span_contains(directive->line, include->name)) {
            return include;
        }
    }
    return NULL;
}

static void write_header(Inliner *inliner, const Source *header, bool conditional);

/* A header that stays must still be found from the unit's folder. */
static void write_include(Inliner *inliner, const Source *from, const Directive *directive,
                          bool conditional) {
    const Include *include = include_at(from, directive);
    const Source *header =
        include ? includes_resolve(inliner->program, inliner->unit.step, from, include) : NULL;
    Proposals *out = inliner->out;
    if (is_inlined(inliner, header)) {
        write_header(inliner, header, conditional);
    } else if (header && from != inliner->unit.source && !units_names_library(from, include, header)) {
        const char *name = units_include_text(inliner->unit.source->path, header->path, &out->arena);
        proposals_write_for(out, arena_format(&out->arena, "#include %s\n", name), from, directive->line);
    } else {
        proposals_copy(out, from, directive->line);
    }
}

/* Without the lines in `skipped`, which has three slots. */
static void write_file(Inliner *inliner, const Source *source, const Directives *directives,
                       const Directive *const *skipped, bool conditional) {
    unsigned outermost = skipped[1] ? 1 : 0;
    uint32_t done = 0;
    array_each (directive, directives) {
        bool is_include =
            directive_is(source, directive, "include") || directive_is(source, directive, "include_next");
        if (is_include || directive == skipped[0] || directive == skipped[1] || directive == skipped[2]) {
            proposals_copy(inliner->out, source, (Span){done, directive->line.start});
            done = directive->line.end;
        }
        if (is_include) {
            write_include(inliner, source, directive, conditional || directive->depth > outermost);
        }
    }
    proposals_copy(inliner->out, source, (Span){done, (uint32_t)source->size});
    proposals_write(inliner->out, "\n");
}

/* Within an #if it is not known whether this copy counts, so the guard stays, here and in later copies. */
static void write_header(Inliner *inliner, const Source *header, bool conditional) {
    size_t copies = (size_t)map_get(&inliner->copies, header->path);
    inliner->failed |= inliner->depth == DEEPEST_INCLUDE || copies == MOST_COPIES;
    if (inliner->failed || map_has(&inliner->settled, header->path)) {
        return;
    }
    map_put(&inliner->copies, header->path, (void *)(copies + 1));
    Directives directives = directives_of(header);
    const Directive *once = directives_once(header, &directives),
                    *guard = directives_guard(header, &directives);
    if ((once || guard) && !conditional) {
        map_put(&inliner->settled, header->path, NULL);
    }
    guard = conditional || copies > 0 ? NULL : guard;
    inliner->depth++;
    write_file(inliner, header, &directives,
               (const Directive *[]){once, guard, guard ? guard->next_branch : NULL}, conditional);
    inliner->depth--;
    array_free(&directives);
}

static void write_forced_includes(Inliner *inliner, Arguments *inlined) {
    array_each (argument, &inliner->unit.step->arguments) {
        const Source *header = argument->role == ARGUMENT_FORCED_INCLUDE
                                   ? program_source(inliner->program, argument->value)
                                   : NULL;
        if (is_inlined(inliner, header)) {
            write_header(inliner, header, false);
            array_push(inlined, *argument);
        }
    }
}

static void propose_unit(Inliner inliner) {
    const Source *source = inliner.unit.source;
    Proposals *out = inliner.out;
    Directives directives = directives_of(source);
    Arguments forced = {0};
    proposals_begin(out);
    proposals_rewrite(out, source, span_of_file(source));
    write_forced_includes(&inliner, &forced);
    write_file(&inliner, source, &directives, (const Directive *[]){NULL, NULL, NULL}, false);
    array_each (argument, &forced) {
        Argument *kept = arena_new(&out->arena, sizeof *kept);
        *kept = *argument;
        proposals_remove_argument(out, inliner.unit.step->output, kept);
    }
    if (inliner.failed || inliner.copies.entries.count == 0) {
        proposals_abandon(out);
    }
    array_free(&forced);
    array_free(&directives);
    map_free(&inliner.settled, NULL);
    map_free(&inliner.copies, NULL);
}

static void propose_units(const Program *program, bool takes_shared, Proposals *out) {
    UnitTexts units = units_of(program);
    Map readers = count_readers(program, &units);
    array_each (unit, &units) {
        propose_unit((Inliner){.program = program,
                               .unit = *unit,
                               .readers = &readers,
                               .takes_shared = takes_shared,
                               .out = out});
    }
    map_free(&readers, NULL);
    array_free(&units);
}

static void propose_own(const PassInput *input, Proposals *out) {
    propose_units(input->program, false, out);
}

static void propose_shared(const PassInput *input, Proposals *out) {
    propose_units(input->program, true, out);
}

const Pass pass_headers = {.name = "headers",
                           .style = PASS_TIDY,
                           .preserves = PRESERVES_MEANING,
                           .may_grow = true,
                           .propose = propose_own};
const Pass pass_shared_headers = {
    .name = "shared-headers", .preserves = PRESERVES_MEANING, .may_grow = true, .propose = propose_shared};
