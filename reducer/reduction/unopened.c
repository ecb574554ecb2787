/* A program may ask whether a file exists, or list its folder, and never open it. Then the file stays, but
 * empty. Where that loses the failure too, or no run could be watched, as on another machine, all files stay,
 * and the search removes them before it cuts any code. */
#include "reduction/unopened.h"

#include <pthread.h>

#include "intake/project/files/file_kinds.h"
#include "passes/kit/steps.h"
#include "program/deferred.h"

typedef enum Fate { FATE_GONE, FATE_EMPTY_IF_NAMED, FATE_EMPTY, FATE_WHOLE } Fate;

typedef struct Watcher {
    Observer observer;
    Opened opened;
    size_t runs;
    pthread_mutex_t lock;
} Watcher;

static Observation observe(void *context, const Request *request) {
    Watcher *watcher = context;
    Request watched = *request;
    watched.opened = &watcher->opened;
    pthread_mutex_lock(&watcher->lock);
    Observation observation = watcher->observer.observe(watcher->observer.context, &watched);
    watcher->runs += observation.reach == REACHED_RUN;
    pthread_mutex_unlock(&watcher->lock);
    return observation;
}

static bool fails_alike(Judge *judge, const Program *program, const Cancel *cancel) {
    Verdict verdict = judge_glance(judge, program, cancel);
    bool same = verdict.ruling == RULED_SAME;
    verdict_free(&verdict);
    return same;
}

/* A second Judge makes whatever runs this failure needs, with their limits and repeats. */
static bool watch_runs(Setup *setup, const Subject *subject, Map *opened) {
    Watcher watcher = {.observer = runner_observer(setup->runner), .lock = PTHREAD_MUTEX_INITIALIZER};
    Judge *judge =
        judge_new(&setup->options->goal, &setup->machine, (Observer){observe, .context = &watcher});
    json_t *saved = judge_save(subject->judge);
    Error why = {0};
    if (judge_restore(judge, saved, &why)) {
        fails_alike(judge, subject->program, setup->cancel);
    }
    error_free(&why);
    json_decref(saved);
    judge_delete(judge);
    *opened = watcher.opened.paths;
    return watcher.runs && watcher.opened.watched_runs >= watcher.runs;
}

/* Steps come from the cache, so no watch sees what they read. Nor does the preprocessor list a linker script,
 * or what the assembler embeds. */
static Strings texts_of_build(const Program *program) {
    Strings texts = {0};
    Map seen = {0};
    array_each (step, &program->recipe.steps) {
        array_each (argument, &step->arguments) {
            map_put(&seen, argument->reads ? argument->reads : "", NULL);
            map_put(&seen, argument->role == ARGUMENT_DEFINE ? "" : argument->value, NULL);
        }
    }
    array_each (entry, &seen.entries) {
        strings_add(&texts, entry->key);
    }
    array_each (source, &program->sources) {
        if (program->recipe.steps.count && (*source)->kind == SOURCE_CODE &&
            strstr((*source)->text, ".incbin")) {
            strings_add(&texts, (*source)->text);
        }
    }
    map_free(&seen, NULL);
    return texts;
}

static bool is_for_the_build(const Program *program, const Source *source, const Strings *texts) {
    if (source->library.is_licence || (program->recipe.steps.count && source_is_compiled(source))) {
        return true;
    }
    size_t size = strlen(source->path);
    array_each (text, texts) {
        for (const char *at = strstr(*text, source->path); at; at = strstr(at + 1, source->path)) {
            if ((at == *text || strchr("=,\" T", at[-1])) && strchr(",\"\\ ", at[size])) {
                return true;
            }
        }
    }
    return false;
}

static const Source *read_in(const Source *source, bool is_opened, Error *error) {
    bool is_code = is_opened && source->kind == SOURCE_DATA && name_is_code(source->path);
    bool is_ptx = is_opened && string_ends(source->path, ".ptx");
    if (!source_is_deferred(source)) {
        return source_retain(source);
    }
    return source_read(source->path,
                       is_code  ? SOURCE_RUNTIME_CODE
                       : is_ptx ? SOURCE_PTX
                                : SOURCE_DATA,
                       source->backing, error);
}

static const Program *with_unopened(const Program *program, const Map *needed, Fate fate) {
    Sources sources = {0};
    Error unreadable = {0}; /* then no run can need it either */
    array_each (item, &program->sources) {
        bool is_needed = map_has(needed, (*item)->path);
        bool is_empty = !is_needed && (fate == FATE_EMPTY || (fate == FATE_EMPTY_IF_NAMED &&
                                                              file_is_mentioned(program, (*item)->path)));
        const Source *source = is_needed || fate == FATE_WHOLE ? read_in(*item, is_needed, &unreadable)
                               : is_empty                      ? source_new((*item)->path, SOURCE_DATA, "", 0)
                                                               : NULL;
        if (source) {
            array_push(&sources, source);
        }
    }
    error_free(&unreadable);
    return program_new(sources, recipe_copy(&program->recipe));
}

/* Says whether any other file is left. */
static bool add_files_of_build(const Program *program, Map *needed) {
    Strings texts = texts_of_build(program);
    bool has_others = false;
    array_each (source, &program->sources) {
        if (is_for_the_build(program, *source, &texts)) {
            map_put(needed, (*source)->path, NULL);
        }
        has_others |= !map_has(needed, (*source)->path);
    }
    strings_free(&texts);
    return has_others;
}

bool unopened_drop(Setup *setup, Subject *subject, Error *error) {
    const Program *whole = subject->program, *kept = NULL;
    Map needed = {0};
    bool has_others = add_files_of_build(whole, &needed) && !subject->code_is_fixed;
    if (has_others) {
        console_status(setup->console, "running it again, to learn which files it opens");
        map_free(&needed, NULL);
        bool is_known = watch_runs(setup, subject, &needed);
        has_others = add_files_of_build(whole, &needed);
        for (Fate fate = FATE_GONE; has_others && !kept && fate <= (is_known ? FATE_EMPTY : FATE_GONE);
             fate++) {
            kept = with_unopened(whole, &needed, fate);
            if (!fails_alike(subject->judge, kept, setup->cancel)) {
                program_release(kept);
                kept = NULL;
            }
        }
    }
    bool is_cancelled = has_others && !kept && cancel_is_raised(setup->cancel);
    if (!is_cancelled) {
        subject->program = kept ? kept : with_unopened(whole, &needed, FATE_WHOLE);
        program_release(whole);
    }
    map_free(&needed, NULL);
    return !is_cancelled || error_set(error, "interrupted");
}
