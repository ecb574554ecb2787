#include "scenes.h"

#include <pthread.h>

#include "program/edit.h"

static json_t *events_of(const Scene *scene) {
    char *text = string_format("[%s]", scene->events ? scene->events : "");
    string_set(&text, string_replace(text, "'", "\""));
    string_set(&text, string_replace(text, "~", "'"));
    json_t *events = json_loads(text, 0, NULL);
    free(text);
    assert_non_null(events);
    return events;
}

static bool has(const Strings *list, const char *word) {
    return list && strings_have(list, word);
}

/* NULL unless the Request is an audit's. */
static const Scene *audit_scene(const Theatre *theatre, const Request *request) {
    static const Scene refusal = {1, .tool = "gcc", .output = "unrecognized option -ftrivial-auto-var-init"};
    if (theatre->cannot_fill_stack && (has(request->flags, "-Xcompiler=-ftrivial-auto-var-init=zero") ||
                                       has(request->flags, "-Xcompiler=-ftrivial-auto-var-init=pattern"))) {
        return &refusal;
    }
    bool is_original = request->program == theatre->program;
    const Scene *scene = has(request->flags, "-Xcompiler=-fsanitize=address")
                             ? (is_original ? &theatre->original_sanitized : &theatre->sanitized)
                         : has(request->environment, "CURED_FILL=0")
                             ? (is_original ? &theatre->original_zeroed : &theatre->zeroed)
                             : NULL;
    return scene && (scene->output || scene->events || scene->ending) ? scene : NULL;
}

static const Scene *scene_for(Theatre *theatre, const Request *request) {
    static const Scene passing = {.events = STARTED};
    const Strings *good_flags = &theatre->goal.control.flags;
    bool blocking = has(request->environment, "CUDA_LAUNCH_BLOCKING=1") && theatre->blocking.events;
    theatre->had_one_connection = has(request->environment, "CUDA_DEVICE_MAX_CONNECTIONS=1");
    if (theatre->had_one_connection && theatre->needs_connections) {
        return &passing;
    }
    if (request->wrapper) {
        theatre->sanitizer_runs++;
        const Scene *own = has(request->wrapper, "initcheck")  ? &theatre->initcheck
                           : has(request->wrapper, "memcheck") ? &theatre->memcheck
                                                               : &theatre->sanitizer;
        return own->output ? own : &theatre->sanitizer;
    }
    if (good_flags->count && has(request->flags, good_flags->items[0])) {
        bool is_zeroed = has(request->environment, "CURED_FILL=0") && request->program != theatre->program;
        return is_zeroed && theatre->zeroed_control.events ? &theatre->zeroed_control : &theatre->control;
    }
    if (audit_scene(theatre, request)) {
        return audit_scene(theatre, request);
    }
    if (blocking || request->trial == TRIAL_SCRIPT) {
        return blocking ? &theatre->blocking : &theatre->script;
    }
    theatre->runs++;
    return theatre->period && theatre->runs % theatre->period ? &passing : &theatre->plain;
}

static Observation observe(void *context, const Request *request) {
    Theatre *theatre = context;
    if (theatre->troubled) {
        return (Observation){.trouble = string_copy("the GPU is lost")};
    }
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    const Scene *scene = theatre->direct ? theatre->direct(request) : NULL;
    scene = scene ? scene : scene_for(theatre, request);
    theatre->was_exclusive = request->exclusive;
    theatre->time_limit = request->time_limit;
    pthread_mutex_unlock(&lock);
    Outcome outcome = {.ending = scene->ending, .status = scene->status, .seconds = scene->seconds};
    text_add(&outcome.output, scene->output ? scene->output : "");
    if (scene->tool) {
        return (Observation){.reach = REACHED_FAILED_BUILD,
                             .build = outcome,
                             .failed_step = string_copy(scene->step ? scene->step : "main.cu.o"),
                             .failed_tool = string_copy(scene->tool)};
    }
    if (request->trial == TRIAL_BUILD) {
        return (Observation){.reach = REACHED_BUILD, .build = outcome};
    }
    return (Observation){.reach = REACHED_RUN,
                         .run = outcome,
                         .probed = request->probe,
                         .events = request->probe ? events_of(scene) : NULL};
}

Finding theatre_examine(Theatre *theatre, const Program *program) {
    static char architecture[] = "sm_90";
    theatre_close(theatre);
    if (theatre->machine.gpu.kind == GPU_NONE) {
        theatre->machine.gpu.kind = GPU_REAL;
    }
    if (!theatre->machine.gpu.architecture) {
        theatre->machine.gpu.architecture = architecture;
    }
    theatre->program = program;
    theatre->judge = judge_new(&theatre->goal, &theatre->machine, (Observer){observe, .context = theatre});
    return judge_examine(theatre->judge, program, NULL, &theatre->failure, &theatre->why);
}

void theatre_adopt(Theatre *theatre, const char *main_cu) {
    if (theatre_examine(theatre, testing_program("main.cu", main_cu, NULL)) != FOUND_GOAL ||
        !judge_adopt(theatre->judge, theatre->program, NULL, &theatre->failure, &theatre->why)) {
        fail_msg("not adopted: %s", theatre->why.message ? theatre->why.message : "another failure");
    }
}

void theatre_close(Theatre *theatre) {
    if (theatre->judge) {
        judge_delete(theatre->judge);
        program_release(theatre->program);
    }
    theatre->judge = NULL;
    failure_free(&theatre->failure);
    error_free(&theatre->why);
}

const Program *theatre_edited(const Theatre *theatre, const char *old, const char *replacement) {
    const Source *source = program_source(theatre->program, "main.cu");
    const char *at = strstr(source->text, old);
    assert_non_null(at);
    Span span = {(uint32_t)(at - source->text), (uint32_t)(at - source->text + strlen(old))};
    Piece piece = {.source = source, .span = span, .text = replacement};
    Edit edit = {.kind = EDIT_REPLACE, .path = "main.cu", .span = span, .pieces = &piece, .piece_count = 1};
    return program_apply(theatre->program, &edit, 1);
}

void assert_contains(const char *text, const char *part) {
    if (!text || !strstr(text, part)) {
        fail_msg("\"%s\" lacks \"%s\"", text ? text : "(nothing)", part);
    }
}

void assert_ruling(Theatre *theatre, const char *old, const char *replacement, Ruling ruling,
                   const char *detail) {
    const Program *candidate = theatre_edited(theatre, old, replacement);
    Verdict verdict = judge_candidate(theatre->judge, candidate, NULL);
    if (verdict.ruling != ruling) {
        fail_msg("with \"%s\" for \"%s\", ruled %d, not %d: %s", replacement, old, verdict.ruling, ruling,
                 verdict.detail ? verdict.detail : "");
    }
    if (detail) {
        assert_contains(verdict.detail, detail);
    }
    verdict_free(&verdict);
    program_release(candidate);
}
