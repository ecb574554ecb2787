/* The gate refuses a candidate that cannot build, has new undefined behaviour or no longer runs its cause,
 * before nvcc starts. clang is not nvcc, so only a complaint that the base Program does not draw counts. The
 * base is parsed only when there is a complaint, and the candidate's parses stay in the cache for when it is
 * accepted. */
#include <ctype.h>

#include "analysis/analysis_private.h"
#include "analysis/gate/field_buffers.h"
#include "analysis/gate/layouts.h"
#include "analysis/gate/sliced_deletions.h"
#include "analysis/gate/stranded_causes.h"
#include "analysis/gate/unset_fields.h"
#include "analysis/gate/unset_uploads.h"
#include "analysis/gate/wrapper_files.h"
#include "analysis/graph/definers.h"
#include "base/path.h"
#include "program/includes.h"
#include "program/lexical.h"

/* With more errors than this, clang has lost the thread, and cuts change them at random. */
enum { ERRORS_WORTH_COMPARING = 20 };

static bool step_mentions(const Step *step, const char *part) {
    array_each (argument, &step->arguments) {
        if (strstr(argument->option, part)) {
            return true;
        }
    }
    return false;
}

static bool has_device_lambda(const Source *source) {
    for (size_t at = 2; at < tokens_of(source)->count; at++) {
        if (lexical_is(source, at - 1, "]") && !lexical_is(source, at - 2, "]") &&
            (lexical_is(source, at, "__device__") || lexical_is(source, at, "__host__"))) {
            return true;
        }
    }
    return false;
}

/* What clang accepts and nvcc does not. */
static void add_nvcc_complaints(const Program *program, const Unit *unit, const Parse *parse,
                                Strings *complaints) {
    wrapper_files_add_missing(program, unit, parse, complaints);
    if (unit->step->compiler || step_mentions(unit->step, "extended-lambda")) {
        return;
    }
    array_each (file, &unit->closure) {
        if (has_device_lambda(*file)) {
            strings_add_new(complaints, "a device lambda without --extended-lambda");
        }
    }
}

typedef struct GateFindings {
    Strings complaints;
    Strings error_lines; /* the origins of the errors in the Program's own files */
    size_t error_count;
    bool gave_up;
    Place first; /* the origin of the first finding */
} GateFindings;

static void check_unit(Analysis *analysis, const Unit *unit, GateFindings *findings) {
    Parses parses = analysis_parse_unit(analysis, unit);
    array_each (parse, &parses) {
        findings->error_count += (*parse)->error_count;
        findings->gave_up |= (*parse)->gave_up;
        array_each (finding, &(*parse)->findings) {
            strings_add(&findings->complaints, finding->message);
            const Source *source = finding->path ? program_source(analysis->program, finding->path) : NULL;
            Place place = source && finding->offset < source->size
                              ? source_origin(source, (Span){finding->offset, finding->offset + 1})
                              : (Place){0};
            findings->first = findings->first.path ? findings->first : place;
            if (place.path && finding->is_error) {
                strings_take(&findings->error_lines, string_format("%s:%u", place.path, place.line));
            }
        }
        if (unit->is_cuda) {
            add_nvcc_complaints(analysis->program, unit, *parse, &findings->complaints);
        }
    }
    parses_free(&parses);
}

/* Whether `unit` of the candidate has text of `old` of the base, which units that are merged or renamed do.
 */
static bool descends_from(const Unit *unit, const Unit *old, Place complaint) {
    Span all = {0, (uint32_t)old->source->size};
    Place start = source_origin(old->source, all);
    return string_equal(unit->step->output, old->step->output) ||
           string_equal(unit->source->path, old->source->path) ||
           (complaint.path && source_came_from(old->source, all, complaint.path, 1, UINT32_MAX)) ||
           (start.path && source_came_from(unit->source, (Span){0, (uint32_t)unit->source->size}, start.path,
                                           1, UINT32_MAX));
}

/* Complaints quote names, so after a renaming only their number can be compared. */
static bool may_be_renaming(const Analysis *base, const Analysis *candidate) {
    return program_size(base->program).tokens == program_size(candidate->program).tokens;
}

/* Uses up `known`. */
static bool all_known(const Strings *complaints, Strings *known) {
    array_each (complaint, complaints) {
        size_t at = 0;
        while (at < known->count && !string_equal(known->items[at], *complaint)) {
            at++;
        }
        if (at == known->count) {
            return false;
        }
        strings_remove(known, at);
    }
    return true;
}

static bool unit_compiles(Analysis *base, Analysis *candidate, const Unit *unit) {
    GateFindings now = {0}, before = {0};
    check_unit(candidate, unit, &now);
    array_each (old, &base->units) {
        if ((now.complaints.count || candidate->lost_a_parse) && descends_from(unit, old, now.first)) {
            check_unit(base, old, &before);
        }
    }
    /* Where the build is meant to fail, errors on the same lines as before may be the failure in other words.
     */
    bool cannot_tell = before.gave_up || before.error_count > ERRORS_WORTH_COMPARING ||
                       (before.error_count && now.error_count <= before.error_count &&
                        !base->program->recipe.run && all_known(&now.error_lines, &before.error_lines));
    bool is_renamed = may_be_renaming(base, candidate) && now.error_count == before.error_count &&
                      now.complaints.count == before.complaints.count;
    bool compiles = cannot_tell || is_renamed || all_known(&now.complaints, &before.complaints);
    strings_free(&now.complaints);
    strings_free(&before.complaints);
    strings_free(&now.error_lines);
    strings_free(&before.error_lines);
    return compiles;
}

/* Copies of system headers draw the warnings that clang spares the originals. */
static bool takes_in_headers(const Program *base, const Program *candidate) {
    enum { LEAST_GROWTH = 1000 };
    return program_size(candidate).tokens > 2 * program_size(base).tokens + LEAST_GROWTH;
}

static bool is_unchanged(const Analysis *base, const Unit *unit) {
    const Parser *parser = base->analyzer->parser;
    array_each (old, &base->units) {
        if (string_equal(old->step->output, unit->step->output)) {
            return old->step->arguments.count == unit->step->arguments.count &&
                   hash_equal(parser_key(parser, old, VIEW_DEVICE), parser_key(parser, unit, VIEW_DEVICE));
        }
    }
    return false;
}

static bool is_constructed(const Decl *class) {
    array_each (member, &class->children) {
        const Decl *entity = (*member)->entity;
        if (entity->kind == DECL_CONSTRUCTOR && entity->uses.count) {
            return true;
        }
    }
    array_each (use, &class->uses) {
        if ((*use)->code && (*use)->code->kind == CODE_CONSTRUCTION) {
            return true;
        }
    }
    return false;
}

static bool lacks_definition(const Decl *decl) {
    bool needs_one =
        decl_is_function(decl) || (decl->kind == DECL_GLOBAL && span_is_empty(decl->initializer));
    if (decl->entity != decl || !needs_one ||
        decl_is(decl, DECL_IS_DEFINITION | DECL_IS_PURE | DECL_IS_SHARED)) {
        return false;
    }
    array_each (use, &decl->uses) {
        if (!(*use)->is_guess) {
            return true;
        }
    }
    return (decl->kind == DECL_DESTRUCTOR || decl_is(decl, DECL_IS_VIRTUAL)) && decl->scope &&
           is_constructed(decl->scope);
}

static bool defines(const DeclGraph *graph, const Decl *wanted) {
    const char *symbol = ((const ParsedDecl *)wanted)->symbol;
    array_each (decl, &graph->decls) {
        if (decl_is(*decl, DECL_IS_DEFINITION) && string_equal((*decl)->qualified, wanted->qualified) &&
            (!decl_is(wanted, DECL_IS_EXTERNAL) ||
             string_equal(((const ParsedDecl *)*decl)->symbol, symbol))) {
            return true;
        }
    }
    return false;
}

static bool may_hide(const DeclGraph *graph, const char *name) {
    array_each (unit, &graph->units) {
        if (!unit->understood && strstr(unit->source->text, name)) {
            return true;
        }
    }
    return false;
}

static bool has_step(const Program *program, StepKind first, StepKind last) {
    array_each (step, &program->recipe.steps) {
        if (step->kind >= first && step->kind <= last) {
            return true;
        }
    }
    return false;
}

static bool links(Analysis *base, Analysis *candidate) {
    const DeclGraph *graph = analysis_graph(candidate);
    Sources files = {0};
    bool sound = graph->main || may_hide(graph, "main") ||
                 !has_step(candidate->program, STEP_LINK, STEP_LINK) ||
                 !definers_add(base->program, "main", NULL, true, &files);
    for (size_t i = 0; sound && i < graph->decls.count; i++) {
        const Decl *decl = graph->decls.items[i];
        files.count = 0;
        sound = !lacks_definition(decl) || may_hide(graph, decl->name) ||
                !definers_add_for(base->program, decl, &files) ||
                !defines(analysis_graph_of(base, &files), decl);
    }
    array_free(&files);
    return sound;
}

/* Whether all that `find` names in the candidate was in the base too. */
static bool finds_nothing_new(Analysis *base, Analysis *candidate, Strings (*find)(const DeclGraph *)) {
    Strings now = find(analysis_graph(candidate));
    Strings before = now.count ? find(analysis_graph(base)) : (Strings){0};
    bool is_old = (may_be_renaming(base, candidate) && now.count == before.count) || all_known(&now, &before);
    strings_free(&before);
    strings_free(&now);
    return is_old;
}

/* A template that gives way to its instance spells the same buffer anew, so only a change of digits counts.
 */
static bool keeps_buffers(Analysis *base, Analysis *candidate) {
    Strings now = field_buffers(analysis_graph(candidate));
    Strings before = now.count ? field_buffers(analysis_graph(base)) : (Strings){0};
    bool keeps = true;
    array_each (type, &now) {
        size_t element = strcspn(*type, "[");
        for (size_t i = 0; !strings_have(&before, *type) && i < before.count; i++) {
            keeps &=
                strncmp(*type, before.items[i], element + 1) != 0 || !isdigit(before.items[i][element + 1]);
        }
    }
    strings_free(&before);
    strings_free(&now);
    return keeps;
}

typedef enum GatedChange { CHANGE_ANY, CHANGE_PRUNES, CHANGE_COPIES } GatedChange;

static bool admits(Analysis *analysis, const Program *program, GatedChange change) {
    if (!analysis->analyzer->parser || takes_in_headers(analysis->program, program)) {
        return true;
    }
    Analysis *candidate = analysis_new(analysis->analyzer, program);
    candidate->base = analysis;
    /* A candidate that passes needs its graph, whose units are parsed side by side. One that is refused may
     * need only its first unit, so this waits unless cores are idle. */
    if (2 * ++analysis->analyzer->gates <= analysis->analyzer->jobs &&
        has_step(program, STEP_DEVICE_LINK, STEP_LINK)) {
        analysis_graph(candidate);
    }
    bool admitted = true;
    array_each (unit, &candidate->units) {
        admitted = admitted && (is_unchanged(analysis, unit) || unit_compiles(analysis, candidate, unit));
    }
    admitted = admitted &&
               (!has_step(program, STEP_DEVICE_LINK, STEP_LINK) ||
                (links(analysis, candidate) && finds_nothing_new(analysis, candidate, layouts_disputed)));
    admitted = admitted && (!program->recipe.run || change == CHANGE_PRUNES ||
                            finds_nothing_new(analysis, candidate, unset_fields));
    admitted =
        admitted && (!program->recipe.run || (keeps_buffers(analysis, candidate) &&
                                              finds_nothing_new(analysis, candidate, sliced_deletions)));
    admitted = admitted && (!program->recipe.run || change == CHANGE_COPIES ||
                            finds_nothing_new(analysis, candidate, stranded_causes));
    admitted = admitted &&
               (!analysis->analyzer->minds_uploads || finds_nothing_new(analysis, candidate, unset_uploads));
    admitted = admitted || candidate->lost_a_parse || cancel_is_raised(analysis->analyzer->cancel);
    analysis->analyzer->gates--;
    analysis_delete(candidate);
    return admitted;
}

bool analysis_admits(Analysis *analysis, const Program *candidate) {
    return admits(analysis, candidate, CHANGE_ANY);
}

bool analysis_admits_copied(Analysis *analysis, const Program *candidate) {
    return admits(analysis, candidate, CHANGE_COPIES);
}

bool analysis_admits_pruned(Analysis *analysis, const Program *candidate) {
    return admits(analysis, candidate, CHANGE_PRUNES);
}
