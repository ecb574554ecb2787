/* Every option, and the help text that is made from them. */
#include <stddef.h>

#include "options/options.h"

enum {
    REDUCING = VERB_REDUCE | VERB_NIGHTLY,
    EXAMINING = REDUCING | VERB_CHECK,
    SEARCHING = REDUCING | VERB_RESUME,
    EVERY = EXAMINING | VERB_VERIFY | VERB_RESUME,
};

#define AT(member) offsetof(Options, member)

const Option option_table[] = {
    {"error", 0, OPTION_TEXT, AT(goal.error), EXAMINING, true, "E",
     "the failure to keep: a CUDA error by any spelling, or compiler-crash,\n"
     "build-error, hang, signal, wrong-result, nan, race (default: what it fails with)"},
    {"build", 0, OPTION_TEXT, AT(build), EXAMINING, true, "CMD",
     "builds the project, at the root of a copy (default: detected)"},
    {"run", 0, OPTION_TEXT, AT(run), EXAMINING, true, "CMD",
     "shows the failure (default: the failing test, or the only executable)"},
    {"match", 0, OPTION_TEXT, AT(goal.match), EXAMINING, true, "REGEX", "the failing output must also match"},
    {"test", 0, OPTION_SCRIPT, AT(goal.test), VERB_REDUCE | VERB_CHECK, true, "SCRIPT",
     "your own test, as for C-Vise: exit 0 means interesting"},
    {"gpu", 0, OPTION_TEXT, AT(gpu), EVERY, true, "G",
     "auto, a device index, or a model such as sm_87 or orin (default: auto)"},
    {"output", 'o', OPTION_PATH, AT(output), REDUCING, false, "DIR",
     "the output folder (default: cured-out)"},
    {"jobs", 'j', OPTION_COUNT, AT(jobs), EVERY, true, "N",
     "parallel candidates (default: the usable cores)"},
    {"max-time", 0, OPTION_DURATION, AT(max_time), SEARCHING | VERB_CHECK, false, "T",
     "stop after T (90s, 10m, 2h) and write the best so far; check gives up"},
    {"good-flags", 0, OPTION_WORDS, AT(goal.control.flags), EXAMINING, true, "FLAGS",
     "control: with these nvcc flags, every candidate must pass"},
    {"good-nvcc", 0, OPTION_PROGRAM, AT(goal.control.nvcc), EXAMINING, true, "NVCC",
     "control: built by this nvcc"},
    {"good-env", 0, OPTION_VARIABLE, AT(goal.control.environment), EXAMINING, true, "NAME=VALUE",
     "control: run with this variable"},
    {"good-patch", 0, OPTION_FILE_TEXT, AT(goal.control.patch), EXAMINING, true, "FILE",
     "control: with this patch applied"},
    {"valid-under", 0, OPTION_TEXT, AT(goal.valid_under), EXAMINING, true, "COMPILER",
     "must keep accepting what nvcc rejects, or none (default: clang)"},
    {"library", 0, OPTION_FOLDERS, AT(libraries), EXAMINING, true, "DIR",
     "a dependency that stays an #include and is sent as it is; well-known\n"
     "public libraries are recognised without it"},
    {"deep", 0, OPTION_FLAG, AT(deep), REDUCING, true, NULL, "reduce into libraries and system headers too"},
    {"anonymize", 0, OPTION_FLAG, AT(anonymize), SEARCHING, true, NULL,
     "rename the project's identifiers, strings and files"},
    {"remote", 0, OPTION_TEXT, AT(remote), EVERY, true, "[USER@]HOST",
     "build here, and run there through ssh"},
    {"slurm", 0, OPTION_OPTIONAL_TEXT, AT(slurm), EVERY, true, "OPTIONS",
     "build and run across a Slurm allocation"},
    {"timeout", 0, OPTION_DURATION, AT(goal.time_limit), EVERY, true, "T",
     "time limit of one run (default: drawn from the first run)"},
    {"build-timeout", 0, OPTION_DURATION, AT(limits.seconds), EVERY, true, "T",
     "time limit of one compiler call (default: 30m)"},
    {"max-memory", 0, OPTION_BYTES, AT(limits.memory_bytes), EVERY, true, "SIZE",
     "memory of one compiler call or run (default: 3/4 of the machine's)"},
    {"max-output", 0, OPTION_BYTES, AT(limits.output_bytes), EVERY, true, "SIZE",
     "output of one compiler call or run (default: 64M)"},
    {"max-cache", 0, OPTION_BYTES, AT(cache_bytes), EVERY, true, "SIZE", "scratch space for built objects"},
    {"no-confine", 0, OPTION_FLAG, AT(unconfined), EVERY, true, NULL,
     "let candidates write outside their own folder"},
    {"state", 0, OPTION_PATH, AT(state), VERB_NIGHTLY, false, "DIR",
     "where nightly keeps its history (default: cured-state)"},
    {"config", 0, OPTION_PATH, AT(config), EXAMINING, false, "FILE",
     "options and tests (default: PROJECT/cured.toml, if there is one)"},
    {"json", 0, OPTION_FLAG, AT(json), VERB_CHECK, false, NULL, "print the finding of check as JSON"},
    {"stats", 0, OPTION_FLAG, AT(stats), EVERY, false, NULL, "say where the time went, by stage and by pass"},
    {"trace", 0, OPTION_PATH, AT(trace), VERB_REDUCE | VERB_RESUME, false, "FILE",
     "write a line of JSON for each built candidate"},
    {"quiet", 'q', OPTION_FLAG, AT(quiet), EVERY, false, NULL, "show no progress"},
    {"help", 'h', OPTION_FLAG, AT(help), EVERY, false, NULL, "show this text"},
    {"version", 0, OPTION_FLAG, AT(version), EVERY, false, NULL, "show the version"},
    {0},
};

static const char usage[] =
    "Reduces a failing CUDA project to a small reproducer that fails in the same way.\n"
    "\n"
    "usage: cured [options] PROJECT           reduce; PROJECT is a folder or one source file\n"
    "       cured [options] -- COMMAND...     reduce the launch, PTX or NVRTC source that COMMAND fails on\n"
    "       cured check [options] PROJECT     say what fails, where and why, without reducing\n"
    "       cured check -- COMMAND...         the same for a program without sources\n"
    "       cured verify OUT                  does this reproducer still fail the same way here?\n"
    "       cured resume OUT                  continue an interrupted reduction\n"
    "       cured nightly [options] PROJECT   reduce every failing test, with one report for each bug\n"
    "\n"
    "options:\n";

static const char statuses[] =
    "\n"
    "exit status:\n"
    "  cured, resume  0 reproducer written, 1 no such failure, 2 usage or trouble, 130 interrupted\n"
    "  verify         0 fails the same way, 1 does not, 2 usage, trouble or undecided\n"
    "  check          0 no failure, 1 failure found, 2 usage, 125 cannot tell (fits git bisect run)\n"
    "  nightly        0 no new or returned bug, 1 at least one, 2 could not build or run\n"
    "\n"
    "example: cured --error=no-kernel-image project/\n";

static void print_option(FILE *out, const Option *option) {
    enum { HELP_COLUMN = 26 };
    int width = option->letter ? fprintf(out, "  -%c, ", option->letter) : fprintf(out, "  ");
    width += fprintf(out, "--%s", option->name);
    if (option->placeholder) {
        width += fprintf(out, option->type == OPTION_OPTIONAL_TEXT ? "[=%s]" : "=%s", option->placeholder);
    }
    Strings lines = strings_split(option->help, "\n");
    array_each (line, &lines) {
        fprintf(out, "%*s%s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 1, "", *line);
        width = 0;
    }
    strings_free(&lines);
}

void options_print_help(FILE *out) {
    fputs(usage, out);
    for (const Option *option = option_table; option->name; option++) {
        print_option(out, option);
    }
    fputs(statuses, out);
}
