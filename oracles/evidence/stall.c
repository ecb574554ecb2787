#include "oracles/evidence/stall.h"

#include "analysis/text/loops.h"
#include "oracles/evidence/anchors.h"
#include "oracles/evidence/sanitizer_run.h"

#define WAIT_LINE "cured: threads "

/* A dump of a full GPU has the registers of a quarter of a million threads. */
static const double dump_seconds = 40;

/* A script, since it must run where the GPU is. Its arguments are the seconds, a folder that may hold
 * cuda-gdb, and the command. The dump goes through a pipe, whose end tells that it is whole. For each
 * instruction that has threads, it prints their number, a backtrace, and the six instructions before. */
static const char script[] =
    "seconds=$1 debugger=$(PATH=$PATH:$2 command -v cuda-gdb) folder=$(mktemp -d)\n"
    "shift 2\n"
    "trap 'rm -rf \"$folder\"' EXIT\n"
    "[ -n \"$debugger\" ] && mkfifo \"$folder/stream\" || exit\n"
    "exec 3<&0\n"
    "CUDA_ENABLE_USER_TRIGGERED_COREDUMP=1 CUDA_COREDUMP_PIPE=$folder/ask.%p "
    "CUDA_COREDUMP_FILE=$folder/stream "
    "CUDA_COREDUMP_GENERATION_FLAGS=skip_abort,skip_global_memory,skip_shared_memory,skip_local_memory,"
    "skip_constbank_memory \"$@\" <&3 3<&- >/dev/null 2>&1 &\n"
    "program=$!\n"
    "sleep \"$seconds\"\n"
    "cd \"$folder\" && kill -0 $program || exit\n"
    "ask=$(ls -t ask.* | head -n 1)\n"
    "[ -n \"$ask\" ] && echo 1 >\"$ask\" && cat stream >core\n"
    "kill -9 $program\n"
    "set -- \"$debugger\" -nx -batch -ex 'set width 0' -ex 'target cudacore core'\n"
    "\"$@\" -ex 'info cuda threads' | awk '\n"
    "{ sub(/^\\*/, \"\") }\n"
    "$1 ~ /^\\(/ { if (!($6 in count)) { pc[n++] = $6; first[$6] = \"block \" $1 \" thread \" $2 } count[$6] "
    "+= $5 }\n"
    "END { for (i = 0; i < n && i < 32; i++) {\n"
    "  printf \"echo " WAIT_LINE "%d\\\\n\\ncuda %s\\nbacktrace\\n\", count[pc[i]], first[pc[i]]\n"
    "  for (k = 16; k <= 96; k += 16) printf \"x/i $pc-%d\\ninfo line *($pc-%d)\\n\", k, k } }' >commands\n"
    "while read -r command; do set -- \"$@\" -ex \"$command\"; done <commands\n"
    "\"$@\"\n";

static char *place_of(const Source *source, Span span) {
    Place origin = source_origin(source, span);
    return string_format("%s:%u", origin.path ? origin.path : "", origin.line);
}

/* Sets the Wait by a line, if that is the project's and either the first or the first in a loop. */
static void take_line(const Program *program, const char *path, const char *number, Wait *wait) {
    const Source *source = source_named(program, path);
    uint32_t line = (uint32_t)strtoul(number, NULL, 10);
    if (!source || source_is_dependency(source) || !line || line > source_line_count(source) ||
        wait->loops.count || (wait->is_at_barrier && wait->place)) {
        return;
    }
    Spans loops = loops_around(source, source_line(source, line));
    array_each (loop, &loops) {
        strings_take(&wait->loops, place_of(source, *loop));
    }
    bool runs_in_loop = loops.count && !wait->is_at_barrier;
    if (runs_in_loop || !wait->place) {
        string_set(&wait->place,
                   place_of(source, runs_in_loop ? *array_last(&loops) : statement_around(source, line)));
        frame_free(&wait->frame);
        wait->frame = (Frame){.file = string_copy(source->path), .line = line};
    }
    array_free(&loops);
}

/* A thread runs on past a barrier, and blocks at its next branch or access of memory. */
static void read_barrier(const Program *program, const char *text, Wait *wait) {
    Strings groups = {0};
    if (pattern_search(
            ">:\\s+(?:@\\S+ )?(BAR|BRA|BRX|CALL|RET|EXIT|LD[GSL]?|ST[GSL]?|ATOM[GS]?|REDG?)\\b.*\\n"
            "(?:Line (\\d+) of \"(.+?)\")?",
            text, &groups) &&
        string_equal(groups.items[1], "BAR")) {
        wait->is_at_barrier = true;
        if (groups.count > 3 && *groups.items[3]) {
            take_line(program, groups.items[3], groups.items[2], wait);
        }
    }
    strings_free(&groups);
}

/* It names the frames from the innermost on, those that were inlined too. */
static void read_backtrace(const Program *program, const char *text, Wait *wait) {
    Strings lines = strings_split(text, "\n");
    array_each (line, &lines) {
        Strings groups = {0};
        for (const char *rest = *line;
             **line == '#' && pattern_search("(?: at |inlined from )(.+?):(\\d+)", rest, &groups);
             strings_free(&groups)) {
            take_line(program, groups.items[1], groups.items[2], wait);
            rest = strstr(rest, groups.items[0]) + strlen(groups.items[0]);
        }
    }
    strings_free(&lines);
}

static void wait_free(Wait *wait) {
    frame_free(&wait->frame);
    strings_free(&wait->loops);
    free(wait->place);
}

/* The threads in a loop are at any of its lines. */
static void add_wait(Waits *waits, Wait wait) {
    array_each (known, waits) {
        if (string_equal(known->place, wait.place) && known->is_at_barrier == wait.is_at_barrier) {
            known->threads += wait.threads;
            wait_free(&wait);
            return;
        }
    }
    array_push(waits, wait);
}

static Waits read_waits(const Evidence *run) {
    Waits waits = {0};
    for (const char *at = strstr(evidence_output(run), WAIT_LINE), *next; at; at = next) {
        at += strlen(WAIT_LINE);
        next = strstr(at, WAIT_LINE);
        char *text = string_slice(at, next ? (size_t)(next - at) : strlen(at));
        Wait wait = {.threads = strtoull(text, NULL, 10)};
        read_barrier(run->request.program, text, &wait);
        read_backtrace(run->request.program, text, &wait);
        if (wait.place) {
            add_wait(&waits, wait);
        }
        free(text);
    }
    return waits;
}

Waits stall_observe(Evidence *evidence, double seconds) {
    const char *toolkit = evidence->context->machine->toolkit;
    Strings wrapper = strings_split("sh -c", " "), flags = strings_copy(evidence->request.flags);
    strings_add(&wrapper, script);
    strings_add(&wrapper, "sh");
    strings_take(&wrapper, string_format("%.1f", seconds));
    strings_take(&wrapper, string_format("%s/bin", toolkit ? toolkit : "/usr/local/cuda"));
    strings_add_new(&flags, SANITIZER_BUILD_FLAG);
    Request request = evidence->request;
    request.wrapper = &wrapper;
    request.flags = &flags;
    request.probe = false; /* the driver makes no dump beside CUPTI */
    request.exclusive = true;
    request.time_limit = seconds + dump_seconds;
    Evidence run = evidence_further(evidence, evidence->input, request);
    Waits waits = read_waits(&run);
    evidence_free(&run);
    strings_free(&flags);
    strings_free(&wrapper);
    return waits;
}

void waits_free(Waits *waits) {
    array_each (wait, waits) {
        wait_free(wait);
    }
    array_free(waits);
}
