/* A candidate has no memory error or undefined behaviour on the host that the original lacks, and keeps the
 * one that is the original's bug. */
#include "oracles/same_bug/host_findings.h"

#include "oracles/evidence/cuda_errors.h"
#include "oracles/evidence/trace.h"
#include "oracles/evidence/wording.h"
#include "oracles/injected/probe/events.h"
#include "oracles/same_bug/invariant.h"

/* The check of virtual tables needs type information that a project may not link. */
static const char *const host_flags[] = {
    "-fsanitize=address",
    "-fsanitize=undefined",
    "-fsanitize-recover=address",
    "-fno-sanitize=vptr",
};

/* The run goes on past a finding, and ends as it would without ASan. CUDA maps memory into ASan's gap. */
static const char address_options[] =
    "halt_on_error=0:detect_leaks=0:detect_odr_violation=0:allocator_may_return_null=1:protect_shadow_gap=0:"
    "handle_segv=0:handle_sigbus=0:handle_sigfpe=0:verify_asan_link_order=0:print_legend=0:"
    "max_malloc_fill_size=16777216";

void host_findings_request(Strings *flags, Strings *environment) {
    for (size_t index = 0; index < COUNT_OF(host_flags); index++) {
        strings_take(flags, string_format("-Xcompiler=%s", host_flags[index]));
    }
    strings_take(environment,
                 string_format("ASAN_OPTIONS=%s:malloc_fill_byte=" EVENTS_PATTERN_BYTE, address_options));
    strings_add(environment, "UBSAN_OPTIONS=print_stacktrace=1");
    strings_add(environment, EVENTS_CHECK_COPIES_VARIABLE "=1");
}

/* A cut may move an array from the heap to the stack, and its end from one side to the other. */
static const struct {
    const char *pattern, *replacement;
} respellings[] = {
    {"^[\\w-]*-buffer-(?:over|under)flow$|^unknown-crash$", "buffer overflow"},
    {"^(?:heap|stack)-use-after-(\\w+)$", "use after $1"},
    {":.*| (?:of|for|in|to) type .*|\\s*'[^']*'", ""},
    {"-?\\b\\d[\\w.+]*", "N"},
};

static char *kind_of(const char *words) {
    char *kind = string_copy(words);
    for (size_t index = 0; index < COUNT_OF(respellings); index++) {
        string_set(&kind, pattern_replace(respellings[index].pattern, kind, respellings[index].replacement));
    }
    return kind;
}

/* A system header may have the name of one of the project's, so a path must end in the whole of the other. */
static void add_frame(const Program *program, const char *function, const char *file, const char *line,
                      Frames *stack) {
    const Source *source =
        string_starts(file, "/usr/") || strstr(file, "/libsanitizer/") ? NULL : source_named(program, file);
    if (source && !source_is_dependency(source)) {
        array_push(stack, (Frame){.function = wording_bare_name(function),
                                  .file = string_copy(source->path),
                                  .line = (uint32_t)strtoul(line, NULL, 10)});
    }
}

/* The first stack after the headline; later ones tell where the memory was allocated and freed. */
static Frames stack_after(const Program *program, const Strings *lines, size_t headline) {
    enum { MOST_LINES_BETWEEN = 6 };
    Frames stack = {0};
    bool has_begun = false;
    for (size_t index = headline + 1; index < lines->count; index++) {
        bool is_frame = pattern_search("^ +#\\d+ 0x", lines->items[index], NULL);
        if (!is_frame && (has_begun || index > headline + MOST_LINES_BETWEEN)) {
            break;
        }
        has_begun |= is_frame;
        Strings groups = {0};
        if (is_frame && pattern_search(" in (.+?) ((?:/.*|\\S+)\\.\\w+):(\\d+)(?::\\d+)?$",
                                       lines->items[index], &groups)) {
            add_frame(program, groups.items[1], groups.items[2], groups.items[3], &stack);
        }
        strings_free(&groups);
    }
    return stack;
}

static void read_run(const Program *program, const char *output, SanitizerFindings *findings) {
    Strings lines = strings_split(output, "\r\n");
    for (size_t index = 0; index < lines.count; index++) {
        const char *line = lines.items[index];
        char *access = wording_extract("==ERROR: AddressSanitizer: (?:attempting )?([\\w-]+)", line, 1);
        char *undefined = wording_extract(":\\d+:\\d+: runtime error: (.*)", line, 1);
        if (access || undefined) {
            array_push(&findings->list,
                       (SanitizerFinding){kind_of(access ? access : undefined),
                                          stack_after(program, &lines, index), access != NULL});
        }
        free(undefined);
        free(access);
    }
    strings_free(&lines);
}

/* The tool did not start, or the run was stopped before it could show all. */
static bool is_incomplete(const Evidence *run) {
    Ending ending = evidence_outcome(run)->ending;
    bool must_end = !(run->kept->failure.traits & TRAIT_NEVER_ENDS);
    return run->observation.reach != REACHED_RUN ||
           (must_end && ending != ENDED_BY_EXIT && ending != ENDED_BY_SIGNAL) ||
           pattern_search(
               "error while loading shared libraries|ASan cannot proceed|ReserveShadowMemoryRange failed|"
               "Sanitizer:? CHECK failed|undefined symbol: __(?:a|ub)san",
               evidence_output(run), NULL);
}

/* A driver that cannot start beside ASan says that it lacks memory or a device. */
static bool lacks_the_gpu(const Evidence *run) {
    for (size_t index = 0; index < trace_count(run); index++) {
        const json_t *event = trace_at(run, index);
        int code = event_is(event, "error") ? event_code(event) : 0;
        if (code && code != cuda_error_code(run->kept->failure.error) &&
            (code == CODE_OUT_OF_MEMORY || cuda_error_class(code) == ERROR_OF_MACHINE)) {
            return true;
        }
    }
    return false;
}

SanitizerFindings host_findings_read(const Evidence *run) {
    SanitizerFindings findings = {.known = !is_incomplete(run)};
    if (findings.known) {
        read_run(run->request.program, evidence_output(run), &findings);
        findings.known = findings.list.count || !lacks_the_gpu(run);
    }
    return findings;
}

static char *audit_reason(const Comparison *comparison) {
    const Profile *original = comparison->original, *candidate = comparison->candidate;
    return findings_difference(&comparison->kept->failure, original->program, &original->host,
                               candidate->program, &candidate->host);
}

static void claim(const Comparison *comparison, Strings *claims) {
    findings_claim(&comparison->kept->failure, "the host's sanitizers (ASan, UBSan)",
                   &comparison->original->host, &comparison->candidate->host, claims);
}

const Invariant invariant_host_findings = {.audit_reason = audit_reason, .claim = claim};
