#include "reduction/cause.h"

#include <sys/param.h>

#include "analysis/cause/marks.h"
#include "analysis/cause/terms.h"
#include "analysis/guard/instantiations.h"
#include "analysis/instrument/instrument.h"
#include "analysis/instrument/unfolding.h"
#include "base/clock.h"
#include "base/parallel.h"
#include "base/path.h"
#include "passes/cause/spelling.h"
#include "program/lexical.h"

enum { MOST_PARSES = 48, SAFEST_SITES = 32 };

typedef struct ValueWatch {
    const Subject *subject;
    Analysis *analysis;
    const Cancel *cancel;
    WatchedSites sites;
    Sources files;
    Strings wanted; /* see judge_record */
    bool ran;
} ValueWatch;

static json_t *record_sites(ValueWatch *watch) {
    const WatchedSites *sites = &watch->sites;
    const Program *instrumented =
        sites->count ? instrument_program(analysis_program(watch->analysis), sites) : NULL;
    json_t *events = instrumented ? judge_record(watch->subject->judge, instrumented, &watch->wanted,
                                                 watch->cancel, &watch->ran)
                                  : NULL;
    json_t *recorded = events || !sites->count ? instrument_read(sites, &watch->files, events) : NULL;
    json_decref(events);
    program_release(instrumented);
    return recorded;
}

typedef struct SiteTrial {
    WatchedSites sites; /* borrowed */
    bool is_valid;
} SiteTrial;

typedef Array(SiteTrial) SiteTrials;

typedef struct SiteLevel {
    Analysis *analysis;
    SiteTrials trials;
} SiteLevel;

static void try_sites(void *context, size_t index) {
    const SiteLevel *level = context;
    SiteTrial *trial = &level->trials.items[index];
    const Program *instrumented = instrument_program(analysis_program(level->analysis), &trial->sites);
    trial->is_valid = instrumented && analysis_admits(level->analysis, instrumented);
    program_release(instrumented);
}

static void add_parts(WatchedSites sites, size_t parts, SiteTrials *out) {
    parts = MIN(parts, sites.count);
    for (size_t i = 0; i < parts; i++) {
        size_t first = sites.count * i / parts, end = sites.count * (i + 1) / parts;
        array_push(out, {.sites = {sites.items + first, end - first, 0}});
    }
}

/* Those of the sites with which libclang accepts the Program, as far as the parses last. The nearest come
 * first. */
static WatchedSites valid_sites(Analysis *analysis, WatchedSites sites, size_t jobs) {
    bool *is_valid = memory_new(sites.count + 1);
    SiteTrials waiting = {0};
    add_parts(sites, MAX(jobs, 2), &waiting);
    for (size_t parses = 0; waiting.count && parses < MOST_PARSES;) {
        SiteLevel level = {analysis, {waiting.items, MIN(waiting.count, jobs), 0}};
        parallel_for(level.trials.count, jobs, try_sites, &level);
        parses += level.trials.count;
        size_t failures = 0;
        array_each (trial, &level.trials) {
            failures += !trial->is_valid;
            memset(is_valid + (trial->sites.items - sites.items), trial->is_valid, trial->sites.count);
        }
        SiteTrials next = {0};
        for (size_t i = 0; i < waiting.count; i++) {
            const SiteTrial *trial = &waiting.items[i];
            if (i >= level.trials.count) {
                array_push(&next, *trial);
            } else if (!trial->is_valid && trial->sites.count > 1) {
                add_parts(trial->sites, MAX(jobs / failures, 2), &next);
            }
        }
        array_free(&waiting);
        waiting = next;
    }
    WatchedSites valid = {0};
    for (size_t i = 0; i < sites.count; i++) {
        if (is_valid[i]) {
            array_push(&valid, sites.items[i]);
        }
    }
    array_free(&waiting);
    free(is_valid);
    return valid;
}

/* One site that does not compile spoils the run. */
static bool keep_valid(Analysis *analysis, WatchedSites *sites, size_t jobs) {
    WatchedSites valid = valid_sites(analysis, *sites, jobs);
    bool has_changed = valid.count && valid.count < sites->count;
    if (has_changed) {
        array_free(sites);
        *sites = valid;
    } else {
        array_free(&valid);
    }
    return has_changed;
}

/* Where libclang sees no fault: those near the failure whose type is known hardly ever have one. */
static bool keep_safest(WatchedSites *sites) {
    size_t count = 0, before = sites->count;
    array_each (site, sites) {
        CodeKind kind = site->code->kind;
        if (count < SAFEST_SITES && site->code->type->kind != TYPE_DEPENDENT &&
            !code_is_statement(site->code) &&
            (kind == CODE_NAME || kind == CODE_MEMBER || kind == CODE_CALL)) {
            sites->items[count++] = *site;
        }
    }
    sites->count = count;
    return count < before;
}

static size_t count_loops_around(const Code *code) {
    size_t count = 0;
    for (; code; code = code->parent) {
        count += code->kind == CODE_LOOP;
    }
    return count;
}

/* Watching a reference computation may take longer than a run is given. */
static bool keep_outside_nested_loops(WatchedSites *sites) {
    size_t count = 0, before = sites->count;
    array_each (site, sites) {
        if (count_loops_around(site->code) < 2) {
            sites->items[count++] = *site;
        }
    }
    sites->count = count;
    return count < before;
}

/* Only the tracing tells which of a large container's elements matter. Takes the recording. */
static json_t *record_forgotten(ValueWatch *watch, json_t *recorded) {
    size_t known = watch->wanted.count;
    Cause cause = cause_trace(watch->analysis, &watch->subject->failure, recorded);
    cause_add_forgotten(&cause, &watch->wanted);
    cause_free(&cause);
    json_t *fuller = watch->wanted.count > known ? record_sites(watch) : NULL;
    json_decref(fuller ? recorded : NULL);
    return fuller ? fuller : recorded;
}

static json_t *record(const Subject *subject, Analysis *analysis, size_t jobs, const Cancel *cancel) {
    ValueWatch watch = {subject, analysis, .cancel = cancel};
    watch.sites =
        instrument_find_sites(analysis, &subject->failure, judge_coverage(subject->judge), &watch.files);
    uploads_add_numbers(&subject->failure, &watch.wanted);
    /* A kernel's result is explained by no number of its reference. */
    if (subject->failure.phase == PHASE_KERNEL && string_equal(subject->failure.oracle, "wrong-result")) {
        keep_outside_nested_loops(&watch.sites);
    }
    json_t *recorded = record_sites(&watch);
    if (!recorded && !watch.ran && keep_valid(analysis, &watch.sites, jobs)) {
        recorded = record_sites(&watch);
    }
    if (!recorded && watch.ran && keep_outside_nested_loops(&watch.sites)) {
        recorded = record_sites(&watch);
    }
    if (!recorded && keep_safest(&watch.sites)) {
        recorded = record_sites(&watch);
    }
    recorded = recorded ? record_forgotten(&watch, recorded) : json_array();
    strings_free(&watch.wanted);
    array_free(&watch.files);
    array_free(&watch.sites);
    return recorded;
}

static bool has_samples_of(const json_t *recorded, const Program *program, const Program *other) {
    Recording recording = recording_new(recorded, program);
    bool has = false;
    array_each (file, &recording.files) {
        has |= recording.has_samples && program_source(other, (*file)->path) != *file;
    }
    recording_free(&recording);
    return has;
}

/* Gives the Analysis of the Program that was recorded. Macros are written out only if the failure was seen
 * so. */
static Analysis *recall_or_record(const Subject *subject, Analyzer *analyzer, size_t jobs, const char *state,
                                  const Cancel *cancel, json_t **recorded) {
    char *path = path_join(state, "values.json");
    const Program *unfolded = unfolding_of(subject->program, &subject->failure);
    json_t *stored = json_read_file(path, NULL);
    Analysis *analysis = unfolded ? analysis_new(analyzer, unfolded) : NULL;
    *recorded = stored ? stored : analysis ? record(subject, analysis, jobs, cancel) : NULL;
    if (!analysis || !has_samples_of(*recorded, unfolded, subject->program)) {
        analysis_delete(analysis);
        analysis = analysis_new(analyzer, subject->program);
        if (!stored) {
            json_decref(*recorded);
            *recorded = record(subject, analysis, jobs, cancel);
        }
    }
    if (!stored && !cancel_is_raised(cancel)) {
        json_write_file(path, *recorded, NULL);
    }
    program_release(unfolded);
    free(path);
    return analysis;
}

/* A wrong result that no kernel had a part in need not be kept whole once its cause is known. The check of a
 * test framework is written anew later, and has no marks then. */
static bool is_explained(const Cause *cause, const json_t *recorded) {
    return cause->failure->phase == PHASE_HOST && cause->roots.count &&
           cause->roots.items[0].role == ROOT_CONDITION && !cause->is_unexplained &&
           json_array_size(recorded);
}

static bool ends_at_run_value(const Cause *cause) {
    array_each (value, &cause->values) {
        if ((*value)->is_beyond && !(*value)->is_bystander && !(*value)->term->constant) {
            return true;
        }
    }
    return false;
}

/* Whether it has anything to show but the failing statement and the numbers that this was given. */
static bool has_steps(const Cause *cause) {
    bool has = cause->has_history;
    array_each (value, &cause->values) {
        has |= !(*value)->is_bystander &&
               ((*value)->updates.count || ((*value)->definition && !marks_plain_copy(*value)));
    }
    array_each (slot, &cause->starts) {
        const Definition *root = &(*slot)->definition;
        has |= terms_are_computed_with(root->source, root->text, &(*slot)->terms);
    }
    return has;
}

KeptCause kept_cause_find(Setup *setup, const Subject *subject, Analyzer *analyzer, const char *state,
                          const Cancel *cancel) {
    if (subject->failure.guard == GUARD_CAUSE) {
        Regions kept = instantiations_nearest(subject->program, &subject->failure);
        const Program *marked =
            kept.count ? marks_apply_to(subject->program, &kept, NULL) : program_retain(subject->program);
        array_free(&kept);
        return (KeptCause){.program = marked, .guard = GUARD_CAUSE};
    }
    if (!subject->failure.operands || subject->code_is_fixed || subject->failure.is_marked ||
        !subject->program->recipe.steps.count) {
        return (KeptCause){.program = program_retain(subject->program), .guard = subject->failure.guard};
    }
    console_status(setup->console, "tracing the cause, and recording the values behind it");
    double start = clock_now();
    analyzer_watch(analyzer, cancel);
    KeptCause kept = {0};
    Analysis *analysis =
        recall_or_record(subject, analyzer, setup->options->jobs, state, cancel, &kept.recorded);
    Cause cause = cause_trace(analysis, &subject->failure, kept.recorded);
    kept.program = marks_apply(&cause);
    kept.guard = subject->failure.guard == GUARD_KERNEL && is_explained(&cause, kept.recorded)
                     ? GUARD_NONE
                     : subject->failure.guard;
    kept.is_partial = ends_at_run_value(&cause);
    kept.is_bare = kept.is_partial && !has_steps(&cause);
    array_each (value, &cause.values) {
        bool varies = cause.has_history && recording_varies(&cause.recording, (*value)->term);
        if ((*value)->is_beyond && !varies && !(*value)->term->constant &&
            value_literal(cause.graph, *value, &cause.arena)) {
            strings_add_new(&kept.constants, value_name(*value, &cause.arena));
        }
    }
    cause_free(&cause);
    analysis_delete(analysis);
    stats_add(setup->stats, "tracing the cause", clock_now() - start);
    return kept;
}

void kept_cause_free(KeptCause *cause) {
    program_release(cause->program);
    json_decref(cause->recorded);
    strings_free(&cause->constants);
}

bool kept_cause_is_in(const KeptCause *cause, const Program *program) {
    array_each (source, &program->sources) {
        if (!cause->is_bare && source_has_mark(*source, span_of_file(*source))) {
            return true;
        }
    }
    return false;
}

static bool sets_to_number(const Source *source, const char *name) {
    for (size_t at = 0; source->kind == SOURCE_CODE && at < tokens_of(source)->count; at++) {
        if (lexical_equals(source, at, name) && lexical_is(source, at + 1, "=") &&
            lexical_is_kind(source, at + 2 + lexical_is(source, at + 2, "-"), TOKEN_NUMBER)) {
            return true;
        }
    }
    return false;
}

Strings kept_cause_constants_in(const KeptCause *cause, const Program *program) {
    Strings names = {0};
    array_each (name, &cause->constants) {
        array_each (source, &program->sources) {
            if (sets_to_number(*source, *name)) {
                strings_add_new(&names, *name);
            }
        }
    }
    return names;
}
