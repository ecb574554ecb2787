/* Follows names back from the rejected text, breadth first, for a few steps. */
#include "analysis/guard/build_cause.h"

#include "analysis/graph/call_path.h"
#include "analysis/graph/definers.h"
#include "base/demangle.h"
#include "base/pattern.h"
#include "program/lexical.h"

enum { MOST_STEPS = 4 };

typedef struct Clue {
    const Source *source;
    Span span;
    unsigned steps;
} Clue;

typedef struct CauseInquiry {
    const DeclGraph *graph;
    Regions *cause;
    Array(Clue) clues;
    bool *seen; /* for each Decl */
} CauseInquiry;

static void keep(CauseInquiry *inquiry, const Source *source, Span span, unsigned steps) {
    regions_add(inquiry->cause, source, span);
    array_push(&inquiry->clues, {source, span, steps});
}

static bool is_constant(const DeclGraph *graph, const Decl *variable) {
    if (!variable->type->is_const || span_is_empty(variable->initializer) ||
        variable->kind == DECL_PARAMETER) {
        return false;
    }
    Uses uses = graph_uses_in(graph, variable->source, variable->initializer);
    bool is_plain =
        variable->type->kind != TYPE_POINTER && !lexical_has(variable->source, variable->initializer, ". ->");
    array_each (use, &uses) {
        const Decl *named = (*use)->target;
        is_plain &= !decl_is_variable(named) || (named->type->is_const && named->kind != DECL_PARAMETER);
    }
    return is_plain || lexical_has(variable->source, variable->whole, "constexpr");
}

/* Empty unless the use has that many written arguments. */
static Span template_argument(const Use *use, size_t index) {
    const Source *source = use->source;
    size_t open = lexical_index(source, use->span.end), first = open + 1;
    size_t close = lexical_is(source, open, "<") ? lexical_skip_angles(source, open) - 1 : open;
    for (size_t at = first; at <= close;) {
        bool ends_item = at == close || lexical_is(source, at, ",");
        if (ends_item && index-- == 0) {
            return lexical_span(source, first, at);
        }
        first = ends_item ? at + 1 : first;
        size_t next =
            lexical_is(source, at, "<") ? lexical_skip_angles(source, at) : lexical_skip(source, at);
        at = at < close && next > close ? close : next > at ? next : at + 1;
    }
    return (Span){0};
}

/* Handing an argument on is no step. */
static void keep_arguments(CauseInquiry *inquiry, const Decl *parameter, unsigned steps) {
    const Decl *template = parameter->parent;
    for (size_t index = 0; template && index < template->template_parameters.count; index++) {
        for (size_t i = 0;
             template->template_parameters.items[index] == parameter && i < template->entity->uses.count;
             i++) {
            const Use *use = template->entity->uses.items[i];
            keep(inquiry, use->source, template_argument(use, index), steps);
        }
    }
}

static void follow(CauseInquiry *inquiry, const Decl *decl, unsigned steps) {
    if (inquiry->seen[decl->index]) {
        return;
    }
    inquiry->seen[decl->index] = true;
    if (decl->kind == DECL_TEMPLATE_PARAMETER) {
        regions_add(inquiry->cause, decl->source, decl->whole);
        keep_arguments(inquiry, decl, steps);
    } else if (steps == MOST_STEPS) {
        return;
    } else if (decl->kind == DECL_MACRO && span_is_empty(decl->parameter_list)) {
        keep(inquiry, decl->source, decl->body, steps + 1);
    } else if (decl->kind == DECL_ALIAS || decl->kind == DECL_ENUMERATOR ||
               (decl_is_variable(decl) && is_constant(inquiry->graph, decl))) {
        keep(inquiry, decl->source, decl->whole, steps + 1);
    } else if (decl_is_variable(decl)) {
        array_push(&inquiry->clues, {decl->source, decl->type_span, steps + 1});
    }
}

static void follow_clues(CauseInquiry *inquiry) {
    for (size_t index = 0; index < inquiry->clues.count; index++) {
        Clue clue = inquiry->clues.items[index];
        Uses uses = graph_uses_in(inquiry->graph, clue.source, clue.span);
        array_each (slot, &uses) {
            const Use *use = *slot;
            follow(inquiry, use->target, clue.steps);
            /* Without its parameter, an argument that is written in the cause would go. */
            const Decls *parameters = &use->target->template_parameters;
            for (size_t i = 0; i < parameters->count && regions_hold(inquiry->cause, use->source, use->span);
                 i++) {
                if (!span_is_empty(template_argument(use, i))) {
                    regions_add(inquiry->cause, use->target->source, parameters->items[i]->whole);
                }
            }
        }
    }
}

/* The statements of a lambda are others. */
static Spans without_blocks(const DeclGraph *graph, const Code *statement) {
    Spans parts = {0};
    uint32_t done = statement->span.start;
    Codes codes = graph_codes_in(graph, statement->source, statement->span);
    array_each (code, &codes) {
        if ((*code)->kind == CODE_BLOCK && (*code)->span.start >= done) {
            array_push(&parts, {done, (*code)->span.start});
            done = (*code)->span.end;
        }
    }
    array_push(&parts, {done, statement->span.end});
    return parts;
}

static bool keep_statement(CauseInquiry *inquiry, const Frame *site) {
    const Code *code = graph_code_of(inquiry->graph, site, NULL);
    Spans parts = code ? without_blocks(inquiry->graph, code) : (Spans){0};
    bool is_there = false;
    array_each (part, &parts) {
        is_there |= source_came_from(code->source, *part, site->file, site->line, site->line);
    }
    for (size_t i = 0; is_there && i < parts.count; i++) {
        keep(inquiry, code->source, parts.items[i], 0);
    }
    array_free(&parts);
    return is_there;
}

/* For an error in a declaration, or in a statement that clang could not make sense of either. */
static void keep_line(CauseInquiry *inquiry, const Sources *files, const Frame *site) {
    array_each (file, files) {
        Spans lines = source_find_origin(*file, (Place){site->file, site->line});
        array_each (line, &lines) {
            const Decl *decl = graph_decl_at(inquiry->graph, *file, *line);
            bool is_small = decl && decl->kind >= DECL_ALIAS && !decl_is_function(decl);
            keep(inquiry, *file, is_small ? decl->whole : *line, 0);
        }
        array_free(&lines);
    }
}

static void keep_variables(CauseInquiry *inquiry, const char *memory_space) {
    array_each (slot, &inquiry->graph->decls) {
        const Decl *decl = *slot;
        if (decl_is_variable(decl) && lexical_has(decl->source, decl->whole, memory_space)) {
            keep(inquiry, decl->source, decl->whole, 0);
        }
    }
}

static const char *memory_space_of(const Failure *failure) {
    const char *message = failure->message ? failure->message : "";
    return strstr(message, "shared data")     ? "__shared__"
           : strstr(message, "constant data") ? "__constant__"
                                              : NULL;
}

char *cause_missing_name(const Failure *failure) {
    Strings groups = {0};
    char *name = NULL;
    if (failure->message &&
        pattern_search("(?:[Uu]ndefined reference to|Unresolved extern \\w+) [`']([^']+)'", failure->message,
                       &groups)) {
        const char *symbol = groups.items[1];
        name = string_starts(symbol, "_Z") ? demangle_name(symbol) : demangle_signature(symbol);
        const char *colon = strrchr(name, ':');
        string_set(&name, string_copy(colon ? colon + 1 : name));
    }
    strings_free(&groups);
    return name;
}

/* The mistake is in how they differ: in their linkage, specifiers or parameters. */
static void keep_heads(CauseInquiry *inquiry, const char *name) {
    array_each (slot, &inquiry->graph->decls) {
        const Decl *decl = *slot,
                   *linkage = decl->parent && decl->parent->kind == DECL_LINKAGE ? decl->parent : NULL;
        if (!decl_is_function(decl) || !string_equal(decl->name, name)) {
            continue;
        }
        keep(inquiry, decl->source, (Span){decl->whole.start, decl->parameter_list.end}, 0);
        if (linkage) { /* it reaches past `extern "C" {`, so that this cannot go as a whole part */
            size_t first = lexical_index(decl->source, linkage->whole.start);
            Span head = lexical_span(decl->source, first, first + 3);
            regions_add(inquiry->cause, decl->source, (Span){head.start, head.end + 1});
        }
    }
}

/* Once --deep has taken in the library that holds the error, the way there is what is being reduced. */
static bool lies_in_taken_text(const DeclGraph *graph, const Failure *failure) {
    bool is_outside = failure->stack.count && !failure->stack.items[0].file;
    for (size_t i = 0; is_outside && i < graph->decls.count; i++) {
        const Decl *decl = graph->decls.items[i];
        if (decl->kind == DECL_CLASS && !source_origin(decl->source, decl->whole).path) {
            return true;
        }
    }
    return false;
}

void cause_find(Analysis *analysis, const Failure *failure, Regions *out) {
    const Program *program = analysis_program(analysis);
    const Step *step = failure->step ? recipe_step(&program->recipe, failure->step) : NULL;
    const Source *unit = step && step_unit(step) ? program_source(program, step_unit(step)) : NULL;
    Sources files = {0};
    if (unit) {
        array_push(&files, unit);
    }
    call_path_add_files(program, &failure->stack, &files);
    char *missing = cause_missing_name(failure);
    array_each (source, &program->sources) {
        if (missing && (*source)->kind == SOURCE_CODE && lexical_mentions(*source, missing)) {
            sources_add_new(&files, *source);
        }
    }
    const DeclGraph *graph = files.count ? analysis_graph_of(analysis, &files) : analysis_graph(analysis);
    CauseInquiry inquiry = {.graph = graph, .cause = out, .seen = memory_new(graph->decls.count + 1)};
    const Frame *site = lies_in_taken_text(graph, failure) ? NULL : failure_site(failure);
    if (missing) {
        keep_heads(&inquiry, missing);
    } else if (memory_space_of(failure)) {
        keep_variables(&inquiry, memory_space_of(failure));
    } else if (site && !keep_statement(&inquiry, site)) {
        keep_line(&inquiry, &files, site);
    }
    follow_clues(&inquiry);
    free(missing);
    free(inquiry.seen);
    array_free(&inquiry.clues);
    array_free(&files);
}

bool cause_is_altered(Analysis *analysis, const Failure *failure, const Source *source, const Edit *edit) {
    Span span = edit->span;
    if (edit->kind != EDIT_REPLACE) {
        return false;
    }
    bool cuts_into = analysis_is_guarded(analysis, failure, source, (Span){span.start, span.start}) ||
                     analysis_is_guarded(analysis, failure, source, (Span){span.end, span.end});
    return cuts_into || (edit->piece_count && !span_is_empty(span) &&
                         analysis_is_guarded(analysis, failure, source, (Span){span.start, span.start + 1}) &&
                         analysis_is_guarded(analysis, failure, source, (Span){span.end - 1, span.end}));
}
