#include "oracles/evidence/stall.h"

#include "analysis/text/loops.h"
#include "oracles/evidence/anchors.h"
#include "oracles/evidence/wording.h"
#include "oracles/injected/probe/events.h"

#define HEADLINE "cured: a launch does not return"
#define WAIT_LINE "cured: threads "

/* A script, since it must run where the GPU is. Its arguments are the patience in seconds, a folder that may
 * hold cuda-gdb, and the command. The probe's "latest" line stands still while a launch does. */
static const char script[] =
    "patience=$1 debugger=$(PATH=$PATH:$2 command -v cuda-gdb) folder=$(mktemp -d) before=\n"
    "shift 2\n"
    "trap 'rm -rf \"$folder\"' EXIT\n"
    "[ -n \"$debugger\" ] && mkfifo \"$folder/stream\" || exit 0\n"
    "exec 3<&0\n"
    "CUDA_ENABLE_USER_TRIGGERED_COREDUMP=1 CUDA_COREDUMP_PIPE=$folder/ask.%p "
    "CUDA_COREDUMP_FILE=$folder/stream "
    "CUDA_COREDUMP_GENERATION_FLAGS=skip_abort,skip_global_memory,skip_shared_memory,skip_local_memory,"
    "skip_constbank_memory \"$@\" <&3 3<&- &\n"
    "program=$!\n"
    "unset LD_PRELOAD CUDA_INJECTION64_PATH\n"
    "while sleep \"$patience\"; do\n"
    "  kill -0 $program 2>/dev/null || { wait $program; exit; }\n"
    "  now=$(grep -a '\"event\":\"latest\".*\"returned\":0' \"$" EVENTS_FILE_VARIABLE "\" 2>/dev/null)\n"
    "  [ -z \"$now\" ] || [ \"$now\" != \"$before\" ] || break\n"
    "  before=$now\n"
    "done\n"
    "echo 1 >\"$folder/ask.$(echo \"$now\" | sed 's/.*\"pid\":\\([0-9]*\\).*/\\1/; q')\"\n"
    "cat \"$folder/stream\" >\"$folder/core\"\n"
    "kill -9 $program\n"
    "cd \"$folder\" || exit\n"
    "cat >each.awk <<'END'\n"
    "{ sub(/^\\*/, \"\") }\n"
    "$1 ~ /^\\(/ { if (!($6 in count)) { pc[n++] = $6; first[$6] = \"block \" $1 \" thread \" $2 } count[$6] "
    "+= $5 }\n"
    "END { for (i = 0; i < n && i < 64; i++)\n"
    "  printf \"echo " WAIT_LINE "%d\\\\n\\ncuda %s\\nbacktrace\\n\", count[pc[i]], first[pc[i]] }\n"
    "END\n"
    "echo; echo '" HEADLINE "'\n"
    "\"$debugger\" -nx -batch -ex 'set width 0' -ex 'target cudacore core' "
    "-ex 'pipe info cuda threads | awk -f each.awk >each' -ex 'source each' 2>/dev/null\n"
    "exit 1\n";

Strings stall_wrapper(const Machine *machine, unsigned patience) {
    Strings words = strings_split("sh -c", " ");
    strings_add(&words, script);
    strings_add(&words, "sh");
    strings_take(&words, string_format("%u.%03u", patience / 1000, patience % 1000));
    strings_take(&words, string_format("%s/bin", machine->toolkit ? machine->toolkit : "/usr/local/cuda"));
    return words;
}

static const char *report_of(const Evidence *evidence) {
    return evidence->request.wrapper ? strstr(evidence_output(evidence), "\n" HEADLINE "\n") : NULL;
}

bool stall_ended(const Evidence *evidence) {
    return report_of(evidence) != NULL;
}

static char *place_of(const Source *source, Span span) {
    Place origin = source_origin(source, span);
    return string_format("%s:%u", origin.path ? origin.path : "", origin.line);
}

/* A backtrace names its frames from the innermost on, also those that were inlined. The first in the project
 * is the statement, unless only a later one stands in a loop. */
static Wait read_backtrace(const Program *program, const char *text) {
    Wait wait = {0};
    Strings words = strings_split(text, " \n");
    array_each (word, &words) {
        Strings groups = {0};
        const Source *source = pattern_search("\\A(.+):(\\d+)\\z", *word, &groups)
                                   ? source_named(program, groups.items[1])
                                   : NULL;
        uint32_t line = source ? (uint32_t)strtoul(groups.items[2], NULL, 10) : 0;
        if (line && line <= source_line_count(source) && !source_is_dependency(source) && !wait.loops.count) {
            Spans loops = loops_around(source, source_line(source, line));
            array_each (loop, &loops) {
                strings_take(&wait.loops, place_of(source, *loop));
            }
            if (loops.count || !wait.place) {
                string_set(&wait.place, place_of(source, loops.count ? *array_last(&loops)
                                                                     : statement_around(source, line)));
                frame_free(&wait.frame);
                wait.frame = (Frame){.file = string_copy(source->path), .line = line};
            }
            array_free(&loops);
        }
        strings_free(&groups);
    }
    strings_free(&words);
    return wait;
}

static void wait_free(Wait *wait) {
    frame_free(&wait->frame);
    strings_free(&wait->loops);
    free(wait->place);
}

/* The threads in a loop are at any of its lines. */
static void add_wait(Waits *waits, Wait wait) {
    array_each (known, waits) {
        if (string_equal(known->place, wait.place)) {
            known->threads += wait.threads;
            wait_free(&wait);
            return;
        }
    }
    array_push(waits, wait);
}

Waits stall_waits(const Evidence *evidence) {
    Waits waits = {0};
    const char *report = report_of(evidence);
    for (const char *at = report ? strstr(report, WAIT_LINE) : NULL, *next; at; at = next) {
        at += strlen(WAIT_LINE);
        next = strstr(at, WAIT_LINE);
        char *text = string_slice(at, next ? (size_t)(next - at) : strlen(at));
        const char *frames = strstr(text, "\n#0");
        Wait wait = read_backtrace(evidence->request.program, frames ? frames : "");
        wait.threads = strtoull(text, NULL, 10);
        if (wait.place) {
            add_wait(&waits, wait);
        }
        free(text);
    }
    return waits;
}

void waits_free(Waits *waits) {
    array_each (wait, waits) {
        wait_free(wait);
    }
    array_free(waits);
}
