/* Sound kernels make NaNs and drop them. So the one that counts is the earliest whose healing takes a NaN out
 * of the output. */
#include "reduction/results/nan_birth.h"

#include <sys/param.h>

#include "analysis/analysis.h"
#include "analysis/cause/marks.h"
#include "analysis/graph/slice.h"
#include "analysis/nan/assertion.h"
#include "analysis/nan/sites.h"
#include "base/clock.h"
#include "oracles/kinds/nan.h"
#include "reduction/replaying.h"
#include "reduction/results/restated_birth.h"
#include "terminal/interrupt.h"

static const double run_seconds = 600;

typedef struct BirthSearch {
    Setup *setup;
    const Program *program;
    Cancel cancel;
    Analyzer *analyzer;
    Analysis *analysis;
    Codes sites;
    SiteNumbers order; /* of those that give a NaN */
    size_t printed;    /* NaNs, with no site healed */
} BirthSearch;

/* The output with the sites of the order from `first` up to `end` healed; NULL if it did not build, or run to
 * an end. */
static char *run_healed(const BirthSearch *search, size_t first, size_t end) {
    const Program *program =
        nan_sites_watch(search->program, &search->sites,
                        &(SiteNumbers){end ? search->order.items + first : NULL, end - first, 0});
    if (!program) {
        return NULL;
    }
    Observer observer = runner_observer(search->setup->runner);
    double limit = search->setup->options->goal.time_limit;
    Observation seen =
        observer.observe(observer.context, &(Request){.program = program,
                                                      .time_limit = limit > 0 ? limit : run_seconds,
                                                      .cancel = &search->cancel});
    bool has_ended =
        seen.reach == REACHED_RUN && (seen.run.ending == ENDED_BY_EXIT || seen.run.ending == ENDED_BY_SIGNAL);
    char *output = has_ended ? string_copy(text_string(&seen.run.output)) : NULL;
    observation_free(&seen);
    program_release(program);
    return output;
}

static bool heals(const BirthSearch *search, size_t first, size_t end) {
    char *output = run_healed(search, first, end);
    bool has_fewer = output && nan_count(output) < search->printed;
    free(output);
    return has_fewer;
}

static bool watch(BirthSearch *search, bool in_templates) {
    array_free(&search->sites);
    search->sites = nan_sites_find(analysis_graph(search->analysis), in_templates);
    /* nvcc may take minutes over a template that a watch has broken. */
    const Program *watching = nan_sites_watch(search->program, &search->sites, &(SiteNumbers){0});
    bool may_build = watching && (!in_templates || analysis_admits(search->analysis, watching));
    program_release(watching);
    char *output = search->sites.count && may_build ? run_healed(search, 0, 0) : NULL;
    if (output) {
        search->order = nan_sites_read(output, &search->sites);
        search->printed = nan_count(output);
    }
    free(output);
    return output != NULL;
}

static const Code *site_at(const BirthSearch *search, size_t rank) {
    return search->sites.items[search->order.items[rank]];
}

static bool is_shared(const Code *site) {
    const Decl *function = decl_function(site->owner)->entity;
    return !decl_is(function, DECL_IS_KERNEL) && function->uses.count > 1;
}

/* One caller of a function may drop its NaN, and another keep it. Then the statement of that one counts. */
static const Code *for_one_caller(const BirthSearch *search, size_t rank) {
    enum { MOST_TRIES = 4 };
    bool is_unclear = is_shared(site_at(search, rank)) && !nan_site_is_input(site_at(search, rank));
    for (size_t later = rank + 1, tries = 0; is_unclear && later < search->order.count && tries < MOST_TRIES;
         later++) {
        const Code *site = site_at(search, later);
        if (!is_shared(site) && !nan_site_is_input(site)) {
            tries++;
            if (heals(search, later, later + 1)) {
                return site;
            }
        }
    }
    return site_at(search, rank);
}

static Answer first_ones_heal(void *search, uint64_t count) {
    return heals(search, 0, count) ? ANSWER_YES : ANSWER_NO;
}

static const Code *first_that_matters(BirthSearch *search) {
    enum { MOST_AT_ONCE = 3 }; /* it is mostly one of the first */
    uint64_t enough = parallel_threshold(
        (Threshold){first_ones_heal, search, .high = search->order.count, .is_near_low = true},
        MIN(search->setup->options->jobs, MOST_AT_ONCE));
    return enough ? for_one_caller(search, enough - 1) : NULL;
}

/* "at main.cu:4, in scale". */
static char *place_of(const Code *site) {
    return string_format("at %s:%u, in %s", site->source->path,
                         source_line_at(site->source, site->span.start), decl_function(site->owner)->name);
}

/* NULL, with the reason as a phrase, if no statement of the project's kernels is the one. */
static const Code *find_birth(BirthSearch *search, Error *why) {
    if (!watch(search, true) && !watch(search, false)) {
        error_set(why, search->sites.count
                           ? "a build that watches the kernels' values does not work"
                           : "no kernel in the project's source computes with float or double");
        return NULL;
    }
    const Code *site = search->order.count && search->printed ? first_that_matters(search) : NULL;
    if (!search->printed) {
        error_set(why, "it is gone when the kernels' values are watched");
    } else if (!site && search->order.count) {
        char *place = place_of(site_at(search, 0));
        error_set(
            why, "the first shows %s, but with numbers in the place of all, the output says \"nan\" as often",
            place);
        free(place);
    } else if (!site) {
        error_set(why, "it passes through none of the project's kernels as a float or a double");
    } else if (nan_site_is_input(site)) {
        char *place = place_of(site);
        error_set(why,
                  "it is already in what is read %s, so it comes from the host, from a library, or from "
                  "memory that "
                  "nothing wrote",
                  place);
        free(place);
        site = NULL;
    }
    return site;
}

typedef const Program *BirthRewrite(const Program *program, const Code *site);

/* Sets `rewritten` too, unless that is NULL. */
static char *seek(Setup *setup, const Program *program, BirthRewrite *rewrite, const Program **rewritten,
                  Error *why) {
    const char *scratch = recipe_compiles_cuda(&program->recipe) ? setup_folder(setup, "nan", why) : NULL;
    if (!scratch) {
        return NULL;
    }
    console_status(setup->console, "watching the kernels' values, to see where the NaN is born");
    double start = clock_now();
    BirthSearch search = {.setup = setup,
                          .program = program,
                          .cancel = {.parent = interrupt_first(), .deadline = setup_deadline(setup)}};
    search.analyzer = setup_new_analyzer(setup, scratch, &search.cancel);
    search.analysis = analysis_new(search.analyzer, search.program);
    const Code *site = find_birth(&search, why);
    if (cancel_is_raised(&search.cancel)) {
        error_set(why, "the search for it was stopped");
        site = NULL;
    }
    char *sentence = site ? place_of(site) : NULL;
    if (site) {
        string_set(&sentence,
                   string_format("The NaN is born %s: with a number in its place there, the program "
                                 "prints fewer.",
                                 sentence));
    }
    if (site && rewritten) {
        *rewritten = rewrite(search.program, site);
    }
    array_free(&search.sites);
    array_free(&search.order);
    analysis_delete(search.analysis);
    analyzer_delete(search.analyzer);
    stats_add(setup->stats, "tracing the NaN", clock_now() - start);
    return sentence;
}

/* For a kernel that is not watched. It names the launch in the Subject's failure. */
static char *seek_launch(Setup *setup, Subject *subject, Error *why) {
    const char *folder = setup->options->slurm ? NULL : setup_folder(setup, "healing", why);
    Error reason = {0};
    double start = clock_now();
    Cancel cancel = {.parent = interrupt_first(), .deadline = setup_deadline(setup)};
    console_status(setup->console, "putting numbers in the place of NaNs, to see which launch makes it");
    subject->makes_nan =
        folder && judge_find_nan_launch(subject->judge, folder, &cancel, &subject->failure, &reason);
    stats_add(setup->stats, "tracing the NaN", clock_now() - start);
    if (reason.message && !recipe_compiles_cuda(&subject->program->recipe)) {
        error_set(why, "%s", cancel_is_raised(&cancel) ? "the search for it was stopped" : reason.message);
    }
    error_free(&reason);
    if (!subject->makes_nan) {
        return NULL;
    }
    const Frame *line = frames_users_python(&subject->failure.python);
    line = line ? line : failure_site(&subject->failure);
    char *place = line ? string_format(" at %s:%u", line->file, line->line) : string_copy("");
    string_set(&place, string_format("The NaN is made by the launch of %s%s: with numbers in the place of "
                                     "that kernel's NaNs, the program prints fewer.",
                                     subject->failure.kernel, place));
    return place;
}

/* In the statement, or in the head of a loop or a test around it. */
static bool has_mark_at(const Code *site) {
    bool has = source_has_mark(site->source, slice_leaf(site)->span);
    for (const Code *around = site->parent; around; around = around->parent) {
        array_each (part, &around->children) {
            has |= (*part)->role == ROLE_HEADER && source_has_mark(site->source, (*part)->span);
        }
    }
    return has;
}

static const Program *mark_birth(const Program *program, const Code *site) {
    if (!has_mark_at(site)) {
        return NULL;
    }
    Regions birth = {0};
    regions_add(&birth, site->source, slice_leaf(site)->span);
    const Program *marked = marks_apply_to(program, &birth, NULL);
    array_free(&birth);
    return marked;
}

const Program *nan_birth_mark(Setup *setup, const Program *program, Failure *failure) {
    const Program *marked = NULL;
    Error why = {0};
    char *sentence = seek(setup, program, mark_birth, &marked, &why);
    if (marked) {
        string_set(&failure->explanation, string_format("%s %s", failure->explanation, sentence));
    }
    free(sentence);
    error_free(&why);
    return marked;
}

bool nan_birth_is_sought(const Subject *subject) {
    return string_equal(subject->failure.oracle, "nan");
}

/* Takes the Program, which may be NULL. */
static bool take_over(Setup *setup, Subject *subject, const Program *asserting, const char *explanation,
                      const char *addition) {
    Subject tried = {0};
    Error why = {0};
    bool is_done = asserting && subject_examine_like(setup, asserting, subject, &tried, &why) == FOUND_GOAL &&
                   !nan_birth_is_sought(&tried);
    if (is_done) {
        tried.failure.explanation =
            string_format("%s The reproducer asserts there%s.", explanation, addition);
        tried.failure.experiments = strings_copy(&subject->failure.experiments);
        subject_forget(subject);
        subject->program = tried.program;
        subject->judge = tried.judge;
        subject->failure = tried.failure;
        subject->asserts_nan = true;
    } else {
        subject_free(&tried);
    }
    error_free(&why);
    return is_done;
}

/* Takes the Program, which may be NULL. */
static bool become(Setup *setup, Subject *subject, const Program *asserting, const char *explanation) {
    if (!take_over(setup, subject, asserting, explanation, "")) {
        return false;
    }
    SubjectOrigin origin = subject_origin(subject);
    if (take_over(setup, subject, restated_birth_make(setup, subject), explanation,
                  ", and has only that passage, with the operands of one thread")) {
        subject->failure.is_marked = true;
        subject_stand_for(subject, origin);
    } else {
        frames_free(&origin.stack);
    }
    return true;
}

static const char *reason_of(const Error *why) {
    return why->message ? why->message : "no launch is looked into over --slurm";
}

static bool replay(Setup *setup, Subject *subject, char *sentence, Error *why) {
    Failure *failure = &subject->failure;
    string_set(&failure->explanation, sentence);
    error_free(why);
    return replaying_take_over(setup, subject, why) ||
           error_set(why, "%s\n  %s%s%s%s", why->message, sentence, failure->story ? " " : "",
                     failure->story ? failure->story : "",
                     "\n  `cured check --error=nan` shows the calls that lead to that launch");
}

bool nan_birth_take_over(Setup *setup, Subject *subject, Error *why) {
    const Program *asserting = NULL;
    char *sentence = seek(setup, subject->program, nan_assertion_add, &asserting, why);
    if (!sentence && (sentence = seek_launch(setup, subject, why))) {
        return replay(setup, subject, sentence, why);
    }
    bool is_done = become(setup, subject, asserting, sentence);
    if (!is_done) {
        if (sentence) {
            error_set(why, "%s\n  but an assertion there does not fail", sentence);
        } else {
            error_set(why, "cannot tell where the NaN is born: %s", reason_of(why));
        }
        error_set(why,
                  "%s\n  to reduce by the output, with the kernels whole: --error=wrong-result "
                  "--match='(?i)\\bnan\\b'",
                  why->message);
    }
    free(sentence);
    return is_done;
}

void nan_birth_explain(Setup *setup, Subject *subject, bool may_reduce) {
    if (!judge_saw_nan(subject->judge) || subject->failure.is_replay) {
        return;
    }
    Error why = {0};
    const Program *asserting = NULL;
    bool follows = may_reduce && judge_is_unexplained(subject->judge) && !setup->options->goal.match &&
                   judge_check_shows_nan(subject->judge);
    char *sentence = seek(setup, subject->program, nan_assertion_add, follows ? &asserting : NULL, &why),
         **explanation = &subject->failure.explanation;
    /* Its launch is named in the failure, which must then be replayed or only told. */
    if (!sentence && (!may_reduce || follows)) {
        sentence = seek_launch(setup, subject, &why);
    }
    if (!sentence) {
        sentence = string_format("Where the NaN is born is not known: %s.", reason_of(&why));
    }
    /* One that names repairs has it already, and still holds of the assertion. */
    bool is_told = *explanation && strstr(*explanation, sentence);
    if (is_told) {
        string_set(&sentence, string_copy(*explanation));
    }
    if (!become(setup, subject, asserting, sentence) && !is_told) {
        string_set(explanation, string_format("%s%s%s", *explanation ? *explanation : "",
                                              *explanation ? " " : "", sentence));
    }
    free(sentence);
    error_free(&why);
}
