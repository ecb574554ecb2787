/* A finding is a headline and the indented lines under it, each after the sanitizer's row of equals signs.
 * The sanitizer and the probe cannot watch one process together. */
#include "oracles/evidence/sanitizer_run.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/path.h"
#include "oracles/evidence/anchors.h"
#include "oracles/evidence/wording.h"
#include "program/lexical.h"

#define CANNOT_CHECK "compute-sanitizer cannot check this program here\n  "

/* A program runs this much slower under the sanitizer, at worst. */
static const double slowdown = 50, start_seconds = 120, hurried_seconds = 5;

enum { AFTER_TOOL = 3 }; /* among the words of its command */

/* It prints 100 findings, and then may count further ones for minutes while it holds the GPU. The last few
 * can stay in its buffer. Each ends with an empty line. */
static const Enough enough_findings = {"========= \n", 80};

static const char program_name[] = "compute-sanitizer";
/* Whatever has a place in device code is a finding. These are findings even without one. */
static const char placeless_pattern[] =
    "^(Invalid |Uninitialized |Race reported |Barrier error|Malloc/Free |Out-of-range |Misaligned |Illegal |"
    "Hardware exception|Stack overflow|Host API |Potential |Deadlock |Trace/breakpoint )";
static const char severity_pattern[] = "(?i)^(error|warn|warning|fatal): ?";
static const char refusal_pattern[] =
    "(?i)^=+ .*(not supported|failed to initialize|unable to find|internal sanitizer error|"
    "terminated before first instrumented).*|^.*compute-sanitizer.*(not found|No such file).*";

/* Device frames as CUDA 12.2 and later print them, then as earlier ones do. The groups are the function,
 * and the file and the line where known. */
static const char *const frame_forms[] = {
    "(?:\\bat|Device Frame:) ?(?!0x)(.+?)\\+0x[0-9a-f]+(?: in (.+?):(\\d+))?",
    "(?:\\bat 0x[0-9a-f]+ in|Device Frame:) ?(?=(?:[^:]+:\\d+:)?([^[]+))(?:([^:]+):(\\d+):)?",
};

static const struct {
    const char *pattern, *words;
} address_kinds[] = {
    {"is misaligned", "misaligned"},
    {"(?s)__global__.* 0x[0-9a-f]{1,4} is out of bounds", "null pointer"},
    {"is out of bounds", "out of bounds"},
    {"after it is freed|use-after-free", "freed memory"},
};

Strings sanitizer_words(const char *tool, const Program *program) {
    /* Before 2024.1 it checks no child unless asked to. A failed call, which it counts as an error, may be
     * one that the program handles. */
    char *command = string_format(
        "%s --tool %s --error-exitcode 1 --target-processes all --report-api-errors no", program_name, tool);
    Strings words = strings_split(command, " ");
    if (string_equal(tool, "memcheck") && command_runs_python(program->recipe.run)) {
        strings_add(&words, "env");
        strings_add(&words, PYTORCH_WITHOUT_CACHE);
    }
    free(command);
    return words;
}

char *sanitizer_path(const Machine *machine) {
    char *found = path_find_program(program_name);
    char *own =
        !found && machine->toolkit ? string_format("%s/bin/%s", machine->toolkit, program_name) : NULL;
    if (own && !file_exists(own)) {
        string_set(&own, NULL);
    }
    free(found);
    return own;
}

static Frames device_frames(const Program *program, const Strings *finding) {
    Frames frames = {0};
    array_each (line, finding) {
        Strings groups = {0};
        for (size_t form = 0; !groups.count && form < COUNT_OF(frame_forms); form++) {
            pattern_search(frame_forms[form], *line, &groups);
        }
        const Source *source =
            groups.count > 3 && *groups.items[2] ? source_named(program, groups.items[2]) : NULL;
        if (groups.count > 1) {
            array_push(&frames, (Frame){.function = wording_bare_name(groups.items[1]),
                                        .file = source ? string_copy(source->path) : NULL,
                                        .line = source ? (uint32_t)strtoul(groups.items[3], NULL, 10) : 0});
        }
        strings_free(&groups);
    }
    return frames;
}

static char *finding_reason(const char *headline, const char *text) {
    char *reason = pattern_replace(" of size.*| at .*| on access.*|\\.$", headline, "");
    string_set(&reason, pattern_replace("\\b(0x[0-9a-f]+|\\d+)\\b", reason, "N"));
    char *other = wording_extract("^\\s*and (\\w+ access)", text, 1);
    if (other) {
        string_set(&reason, string_format("%s and %s", reason, other));
    }
    for (size_t index = 0; index < COUNT_OF(address_kinds); index++) {
        if (pattern_search(address_kinds[index].pattern, text, NULL)) {
            string_set(&reason, string_format("%s, %s", reason, address_kinds[index].words));
            break;
        }
    }
    free(other);
    return reason;
}

static bool same_place(const Frame *left, const Frame *right) {
    return string_equal(left->file, right->file) && left->line == right->line;
}

/* Every thread that meets a bug reports it. Two lines may race both between warps and within one, and then
 * the error counts. */
static void drop_if_repeated(ObservedFailures *failures) {
    ObservedFailure *last = array_last(failures);
    for (ObservedFailure *other = failures->items; other < last; other++) {
        if (other->oracle == last->oracle && string_equal(other->failure.reason, last->failure.reason) &&
            string_equal(other->failure.kernel, last->failure.kernel) &&
            same_place(&other->failure.fault, &last->failure.fault) &&
            same_place(&other->failure.partner, &last->failure.partner)) {
            if (string_starts(last->failure.message, "Error") &&
                !string_starts(other->failure.message, "Error")) {
                string_set(&other->failure.message, string_copy(last->failure.message));
            }
            failure_free(&last->failure);
            failures->count--;
            return;
        }
    }
}

/* The sanitizer gives the line of the instruction after a trap. */
static void move_to_trap(const Program *program, Frame *fault) {
    const Source *source = program_source(program, fault->file);
    size_t at = source->text ? lexical_index(source, source_line(source, fault->line).end) : 0;
    while (at-- > 0 && !lexical_is(source, at, "__global__ __device__")) {
        if (lexical_is(source, at, "__trap __builtin_trap \"trap;\"")) {
            fault->line = source_line_at(source, lexical_span(source, at, at + 1).start);
            return;
        }
    }
}

static void add_finding(const Evidence *evidence, const Strings *finding, const Oracle *oracle,
                        ObservedFailures *out) {
    char *headline = pattern_replace(severity_pattern, finding->count ? finding->items[0] : "", "");
    Frames frames = device_frames(evidence->request.program, finding);
    if (!frames.count && !pattern_search(placeless_pattern, headline, NULL)) {
        free(headline);
        return;
    }
    ObservedFailure *observed = observed_failures_add(out, oracle, oracle->name, PHASE_KERNEL);
    Failure *failure = &observed->failure;
    bool is_race = strstr(headline, "Race reported") != NULL;
    failure->message = strings_join(finding, "\n");
    failure->reason = finding_reason(headline, failure->message);
    array_each (frame, &frames) {
        if (!failure->fault.file && (frame->file || frame == frames.items) &&
            (!is_race || frame == frames.items)) {
            frame_free(&failure->fault);
            failure->fault = frame_copy(frame);
        }
    }
    if (failure->fault.file && strstr(headline, "trap")) {
        move_to_trap(evidence->request.program, &failure->fault);
    }
    if (frames.count) {
        failure->kernel = string_copy((is_race ? frames.items : array_last(&frames))->function);
    }
    if (is_race && frames.count > 1) {
        observed->failure.partner = frame_copy(&frames.items[1]);
    }
    drop_if_repeated(out);
    frames_free(&frames);
    free(headline);
}

/* racecheck lists each access with all that it races with, and groups them otherwise in each run. So each
 * pair is a finding, with its write first. */
static void add_pairs(const Evidence *evidence, const Strings *finding, const Oracle *oracle,
                      ObservedFailures *out) {
    Strings head = {0};
    bool is_race = finding->count > 1 && pattern_search("^(.*Race reported between )((\\w+) access at .*)",
                                                        finding->items[0], &head);
    size_t pairs = 0;
    for (size_t i = 1; is_race && i < finding->count; i++) {
        Strings other = {0}, pair = {0};
        if (pattern_search("^(\\s*and )(\\w+ access at .*?)( \\[\\d+ hazards?\\]|)$", finding->items[i],
                           &other)) {
            bool swaps = string_equal(head.items[3], "Read");
            strings_take(&pair, string_format("%s%s", head.items[1], (swaps ? other : head).items[2]));
            strings_take(&pair, string_format("%s%s%s", other.items[1], (swaps ? head : other).items[2],
                                              other.items[3]));
            add_finding(evidence, &pair, oracle, out);
            pairs++;
        }
        strings_free(&pair);
        strings_free(&other);
    }
    if (!pairs) {
        add_finding(evidence, finding, oracle, out);
    }
    strings_free(&head);
}

static void add_findings(const Evidence *evidence, const char *report, const Oracle *oracle,
                         ObservedFailures *out) {
    static const char margin[] = "========= ";
    Strings lines = strings_split(report, "\r\n"), finding = {0};
    array_each (line, &lines) {
        const char *text = strstr(*line, margin);
        if (!text || strstr(text, "Host Frame") || strstr(text, "Saved host backtrace")) {
            continue;
        }
        text += strlen(margin);
        if (*text != ' ') {
            add_pairs(evidence, &finding, oracle, out);
            strings_free(&finding);
        }
        strings_add(&finding, text);
    }
    add_pairs(evidence, &finding, oracle, out);
    strings_free(&finding);
    strings_free(&lines);
}

bool sanitizer_read(const Evidence *run, const Oracle *oracle, ObservedFailures *out, Error *why) {
    const char *report = evidence_output(run);
    size_t before = out->count;
    add_findings(run, report, oracle, out);
    char *counted =
        out->count > before ? NULL : wording_extract("={9} ((ERROR|RACECHECK) SUMMARY: [1-9].*)", report, 1);
    char *refusal = out->count > before ? NULL : wording_extract(refusal_pattern, report, 0);
    if (refusal) {
        error_set(why, CANNOT_CHECK "%s", refusal + strspn(refusal, "= "));
    } else if (counted) {
        error_set(why, "%s reports errors that cured cannot read\n  %s\n  run it by hand to see them",
                  program_name, counted);
    }
    bool read = !counted && !refusal;
    free(counted);
    free(refusal);
    return read;
}

/* Why a run without findings is no clean bill; else NULL. */
static const char *incompleteness(const Evidence *plain, const Evidence *run) {
    if (run->observation.reach != REACHED_RUN) {
        return "the build fails with " SANITIZER_BUILD_FLAG;
    }
    if (!pattern_search("={9} \\w+ SUMMARY", evidence_output(run), NULL)) {
        return "it gave no report";
    }
    bool dies =
        strstr(evidence_output(run), "process didn't terminate successfully") && !evidence_signal(plain);
    return dies || (outcome_succeeded(evidence_outcome(plain)) && !outcome_succeeded(evidence_outcome(run)))
               ? "the program fails under it, and only there"
               : NULL;
}

void sanitizer_limit_by_original(Evidence *evidence) {
    static const double slack_seconds = 5, slack_factor = 6;
    unsigned milliseconds = evidence->kept->notes.sanitized;
    evidence->sanitizer_seconds = milliseconds ? slack_seconds + slack_factor * milliseconds / 1000 : 0;
}

bool sanitizer_run(Evidence *evidence, const char *tool, const Oracle *oracle, ObservedFailures *out,
                   Error *why) {
    if (evidence->context->machine->gpu.kind != GPU_REAL) {
        return error_set(why, "%s needs a kernel to execute, and there is no GPU", tool);
    }
    Request request = evidence->request;
    Strings wrapper = sanitizer_words(tool, request.program),
            flags = request.flags ? strings_copy(request.flags) : (Strings){0};
    char *path = sanitizer_path(evidence->context->machine);
    if (path) {
        string_set(&wrapper.items[0], path);
    }
    /* Naming the host's frames takes most of the time of a run with many findings. */
    array_insert(&wrapper, AFTER_TOOL, string_copy("--show-backtrace"));
    array_insert(&wrapper, AFTER_TOOL + 1, string_copy("device"));
    if (evidence->sanitizer_launches) {
        array_insert(&wrapper, AFTER_TOOL, string_copy("--launch-count"));
        array_insert(&wrapper, AFTER_TOOL + 1, string_format("%" PRIu64, evidence->sanitizer_launches));
    }
    strings_add_new(&flags, SANITIZER_BUILD_FLAG);
    request.wrapper = &wrapper;
    request.flags = &flags;
    request.probe = false;
    request.busy_limit = 0;
    request.enough = enough_findings;
    bool is_optional = evidence->kept && !evidence->kept->failure.finding;
    request.time_limit = evidence->context->is_hurried && is_optional ? hurried_seconds
                         : evidence->sanitizer_seconds > 0
                             ? evidence->sanitizer_seconds
                             : start_seconds + slowdown * evidence_outcome(evidence)->seconds;
    Evidence run = evidence_further(evidence, evidence->input, request);
    size_t before = out->count;
    bool worked = sanitizer_read(&run, oracle, out, why);
    const char *flaw = worked && out->count == before ? incompleteness(evidence, &run) : NULL;
    if (flaw) {
        worked = error_set(why, CANNOT_CHECK "%s", flaw);
    }
    evidence_free(&run);
    strings_free(&wrapper);
    strings_free(&flags);
    return worked;
}

Answer sanitizer_finds(Evidence *evidence, const char *tool, const Oracle *oracle) {
    ObservedFailures findings = {0};
    bool has_run = sanitizer_run(evidence, tool, oracle, &findings, NULL);
    Answer answer = findings.count ? ANSWER_YES : has_run ? ANSWER_NO : ANSWER_UNKNOWN;
    observed_failures_free(&findings);
    return answer;
}

static int64_t number_in(const char *pattern, const char *finding) {
    char *digits = wording_extract(pattern, finding, 1);
    string_set(&digits, string_replace(digits ? digits : "", ",", ""));
    int64_t number = strtoll(digits, NULL, 10);
    free(digits);
    return number;
}

int64_t sanitizer_missed_size(const char *finding) {
    enum { FAR_BEFORE = 1 << 20, FAR_AFTER = 1 << 28 };
    int64_t size = number_in("allocation at \\S+ of size ([\\d,]+)", finding),
            after = number_in("([\\d,]+) bytes after the nearest", finding);
    return number_in("([\\d,]+) bytes before the nearest", finding) < FAR_BEFORE &&
                   (after < FAR_AFTER || after / 16 < size)
               ? size
               : 0;
}
