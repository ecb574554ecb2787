/* The probe's events, from the file to a verdict. The input is the file; its first byte also chooses how the
 * run ended and on what GPU. No module exists to be looked up, so an event may bring the "frames" that its
 * stack resolves to. */
#include "fuzz.h"

#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "oracles/judge/judge.h"
#include "runner/stacks.h"

enum { RUN_FAILS = 1, RUN_CRASHES = 2, RUN_HANGS = 4, GPU_IS_MODELLED = 8 };

static const char main_cu[] = "__global__ void pool(int *p) {\n"
                              "    p[threadIdx.x] = 1;\n"
                              "}\n"
                              "int main() {\n"
                              "    int *p; cudaMalloc(&p, 4);\n"
                              "    pool<<<1, 1025>>>(p);\n"
                              "    return cudaGetLastError();\n"
                              "}\n";

typedef struct Run {
    uint8_t choices;
    json_t *events;
} Run;

/* A frame's "path" names a file that the diagnosis opens, and only the resolver may set it. */
static void adopt_frames(json_t *event) {
    json_t *frames = json_object_get(event, "frames");
    for (size_t index = 0; index < json_array_size(frames); index++) {
        json_object_del(json_array_get(frames, index), "path");
    }
    if (json_is_array(frames)) {
        json_object_set(event, "stack", frames);
    }
}

static json_t *read_events(const uint8_t *data, size_t size, const Program *program) {
    int file = memfd_create("events", 0);
    require(file >= 0 && write(file, data, size) == (ssize_t)size);
    char nowhere[] = "/dev/null";
    CandidateFolder candidate = {.scratch = &(Scratch){.parts = nowhere},
                                 .request = &(Request){.program = program},
                                 .folder = nowhere,
                                 .events = string_format("/proc/self/fd/%d", file)};
    Resolver *resolver = resolver_new();
    json_t *events = resolver_read_events(resolver, &candidate, &(Elsewhere){"/candidate", "/parts"});
    for (size_t index = 0; index < json_array_size(events); index++) {
        require(json_is_object(json_array_get(events, index)));
        adopt_frames(json_array_get(events, index));
    }
    resolver_delete(resolver);
    free(candidate.events);
    close(file);
    return events;
}

static Observation observe(void *context, const Request *request) {
    const Run *run = context;
    Outcome outcome = {.status = run->choices & RUN_FAILS};
    if (run->choices & RUN_CRASHES) {
        outcome = (Outcome){.ending = ENDED_BY_SIGNAL, .status = SIGSEGV};
    } else if (run->choices & RUN_HANGS) {
        outcome = (Outcome){.ending = ENDED_BY_TIME_LIMIT, .seconds = request->time_limit};
    }
    return (Observation){.reach = REACHED_RUN,
                         .run = outcome,
                         .probed = request->probe,
                         .events = request->probe ? json_incref(run->events) : NULL};
}

static Ruling rule(Judge *judge, const Program *program) {
    Verdict verdict = judge_candidate(judge, program, NULL);
    Ruling ruling = verdict.ruling;
    verdict_free(&verdict);
    return ruling;
}

/* A resumed search must rule as the first one did. */
static void hold_trial(const Program *program, const Machine *machine, Observer observer) {
    Goal goal = {0};
    Failure failure = {0};
    Error error = {0};
    Judge *judge = judge_new(&goal, machine, observer), *resumed = judge_new(&goal, machine, observer);
    if (judge_examine(judge, program, NULL, &failure, &error) == FOUND_GOAL &&
        judge_adopt(judge, program, NULL, &failure, &error)) {
        json_t *saved = judge_save(judge);
        require(judge_restore(resumed, saved, &error));
        require(rule(resumed, program) == rule(judge, program));
        json_decref(saved);
    }
    judge_delete(resumed);
    judge_delete(judge);
    error_free(&error);
    failure_free(&failure);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Sources sources = {0};
    array_push(&sources, source_new("main.cu", SOURCE_CODE, main_cu, strlen(main_cu)));
    const Program *program = program_new(sources, (Recipe){.run = string_copy("./app")});
    Run run = {size ? data[0] : 0, read_events(data, size, program)};
    char architecture[] = "sm_90";
    Machine machine = {
        .gpu = {.kind = run.choices & GPU_IS_MODELLED ? GPU_MODEL : GPU_REAL, .architecture = architecture}};
    hold_trial(program, &machine, (Observer){observe, .context = &run});
    json_decref(run.events);
    program_release(program);
    return 0;
}
