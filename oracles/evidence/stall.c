#include "oracles/evidence/stall.h"

#include "analysis/text/loops.h"
#include "oracles/evidence/anchors.h"
#include "oracles/evidence/sanitizer_run.h"

#define MARK "cured: "
#define WAIT_LINE MARK "threads "

/* A dump of a full GPU has the registers of a quarter of a million threads. */
static const double dump_seconds = 40;

/* A script, since it must run where the GPU is. Its arguments are the seconds, a folder that may hold
 * cuda-gdb, and the command. The dump goes through a pipe, whose end tells that it is whole.
 *
 * For each instruction that has threads, it prints their number and a backtrace. That names only one level of
 * inlined calls, so it also prints the line of each branch that leads back over the instruction. And a thread
 * runs on past a barrier, up to its next branch or access of memory, so it prints the line of such a barrier.
 */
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
    "\"$@\" -ex 'info cuda threads' -ex disassemble | awk '\n"
    "function bare(address) { sub(/^0x0*/, \"\", address); return \"x\" address }\n"
    "function tell(what, k) { printf \"echo " MARK "\" what \"\\\\n\\ninfo line *0%s\\n\", code[k] }\n"
    "{ sub(/^(\\*|=>)/, \"\") }\n"
    "$1 ~ /^\\(/ {\n"
    "  if (!(bare($6) in count)) { pc[n++] = bare($6); first[bare($6)] = \"block \" $1 \" thread \" $2 }\n"
    "  count[bare($6)] += $5 }\n"
    "$1 ~ /^0x/ && $2 ~ /^</ {\n"
    "  code[++m] = bare($1); at[code[m]] = m; operation[m] = $3 ~ /^@/ ? $4 : $3\n"
    "  if (operation[m] ~ /^BRA/ && match($0, /0x[0-9a-f]+[^x]*$/)) {\n"
    "    to = substr($0, RSTART); sub(/[^0-9a-fx].*/, \"\", to); back[m] = at[bare(to)] } }\n"
    "END { for (i = 0; i < n && i < 32; i++) {\n"
    "  printf \"echo " MARK "threads %d\\\\n\\ncuda %s\\nbacktrace\\n\", count[pc[i]], first[pc[i]]\n"
    "  own = at[pc[i]] + 0\n"
    "  for (k = own - 1; k > 0 && operation[k] !~ "
    "/^(BAR|BRA|BRX|CALL|RET|EXIT|(LD|ST|ATOM|RED)[GSL]?)($|\\.)/; k--) {}\n"
    "  if (k > 0 && operation[k] ~ /^BAR/) tell(\"barrier\", k)\n"
    "  for (k = own; own && k <= m; k++) if (back[k] && back[k] <= own) tell(\"loop\", k) } }' >commands\n"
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
    bool runs_in_loop = wait_is_in_loop(wait);
    if (runs_in_loop || !wait->place) {
        string_set(&wait->place,
                   place_of(source, runs_in_loop ? *array_last(&loops) : statement_around(source, line)));
        frame_free(&wait->frame);
        wait->frame = (Frame){.file = string_copy(source->path), .line = line};
    }
    array_free(&loops);
}

/* Takes the line that follows the mark, which is at the start of the text or NULL. */
static void read_marked_line(const Program *program, const char *text, Wait *wait) {
    Strings groups = {0};
    if (text && pattern_search("\\A.*\\nLine (\\d+) of \"(.+?)\"", text, &groups)) {
        take_line(program, groups.items[2], groups.items[1], wait);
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
    if (!wait.place) {
        return;
    }
    array_each (known, waits) {
        if (string_equal(known->place, wait.place) && wait_is_in_loop(known) == wait_is_in_loop(&wait)) {
            known->threads += wait.threads;
            known->spins |= wait.spins;
            known->is_at_barrier |= wait.is_at_barrier;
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
        const Program *program = run->request.program;
        const char *barrier = strstr(text, MARK "barrier");
        Wait wait = {.threads = strtoull(text, NULL, 10),
                     .is_at_barrier = barrier != NULL,
                     .spins = strstr(text, MARK "loop") != NULL};
        read_marked_line(program, barrier, &wait);
        read_backtrace(program, text, &wait);
        for (const char *loop = text; (loop = strstr(loop + 1, MARK "loop"));) {
            Wait around = {0};
            read_marked_line(program, loop, &around);
            read_marked_line(program, loop, &wait);
            add_wait(&waits, around);
        }
        add_wait(&waits, wait);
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
    request.probe = false; /* beside the probe, no dump came */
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
