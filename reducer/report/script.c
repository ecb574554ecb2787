/* The script has up to three paragraphs: the control, the build, and the check. A check runs the program once
 * and exits non-zero if it shows the failure. It goes by what is printed wherever it can, since a reduced
 * program's exit status often no longer depends on the failure. */
#include "report/script.h"

#include <math.h>

#include "base/path.h"
#include "base/pattern.h"
#include "base/shell.h"
#include "oracles/evidence/cuda_errors.h"
#include "oracles/evidence/exceptions.h"
#include "oracles/injected/probe/events.h"
#include "program/private.h"
#include "program/variables.h"
#include "report/commands.h"

#define PREAMBLE "set -e\ncd \"$(dirname \"$0\")\"\nexec </dev/null\n"

/* What `git bisect run` takes for "cannot tell". */
#define CANNOT_TELL "125"
/* In which a program says that it never came as far as a working GPU that its code fits. */
#define NO_GPU_MESSAGES                                                                                   \
    "driver version is insufficient|no CUDA-capable|stub library|unsupported display driver|"             \
    "initialization error|not yet initialized|busy or unavailable|no kernel image|unsupported toolchain|" \
    "loading shared libraries"
#define NO_GPU_NAMES                                                                                 \
    "Error(InsufficientDriver|NoDevice|StubLibrary|System|Initialization|DevicesUnav|NoKernelImage|" \
    "UnsupportedPtx)|"                                                                               \
    "ERROR_(NO_DEVICE|STUB_LIBRARY|SYSTEM|NOT_INITIALIZED|DEVICE_UNAV|NO_BINARY|UNSUPPORTED_PTX)"
/* The device files of a card, of a Jetson, and under WSL. */
#define HAS_NO_DRIVER "! ls /dev | grep -qE '^(nvidiactl|nvgpu|nvhost-gpu|dxg)$'"
#define CALLS_CUDA \
    "\\b(?:cuda|cu(?:blas|dnn|fft|rand|solver|sparse)?|nccl)[A-Z]\\w*\\s*\\(|<<<|\\bthrust::device"

typedef struct Script {
    const Program *program;
    const ReproducerOptions *options;
    const ScriptNames *names;
    TestRules rules; /* the failure's, as they may be shown */
    Text text;
    int depth;
} Script;

static bool name_is_taken(const Program *program, const char *name) {
    array_each (source, &program->sources) {
        if (path_below(name, (*source)->path)) {
            return true;
        }
    }
    array_each (step, &program->recipe.steps) {
        if (path_below(name, step->output)) {
            return true;
        }
    }
    return false;
}

static char *unused_name(const Program *program, const char *stem, const char *extension) {
    char *name = string_format("%s%s", stem, extension);
    for (unsigned number = 2; name_is_taken(program, name); number++) {
        string_set(&name, string_format("%s%u%s", stem, number, extension));
    }
    return name;
}

ScriptNames script_names(const Program *program, const Goal *goal) {
    const char *extension = goal->test ? path_extension(goal->test) : "";
    return (ScriptNames){
        .test = unused_name(program, "interesting",
                            pattern_search("\\A\\.\\w+\\z", extension, NULL) ? extension : ""),
        .patch = unused_name(program, "control", ".patch"),
        .log = unused_name(program, "repro", ".log"),
        .control_log = unused_name(program, "control", ".log"),
        .control_folder = unused_name(program, "control", ""),
    };
}

void script_names_free(ScriptNames *names) {
    free(names->test);
    free(names->patch);
    free(names->log);
    free(names->control_log);
    free(names->control_folder);
}

__attribute__((format(printf, 2, 3))) static void line(Script *script, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = string_vformat(format, arguments);
    va_end(arguments);
    text_format(&script->text, "%*s%s\n", 4 * script->depth, "", text);
    free(text);
}

static void add_build(Script *script, const Control *control) {
    Strings lines = {0};
    commands_add_build(&lines, script->program, control, script->options->folded);
    array_each (command, &lines) {
        line(script, "%s", *command);
    }
    strings_free(&lines);
}

static bool is_error(const Script *script, const char *error) {
    return string_equal(script->options->failure->error, error);
}

static bool is_sanitizer(const char *word) {
    return string_equal(path_name(word), "compute-sanitizer");
}

static bool needs_sanitizer(const Failure *failure) {
    array_each (word, &failure->wrapper) {
        if (is_sanitizer(*word)) {
            return true;
        }
    }
    return false;
}

static char *run_command(const Script *script, const Control *control) {
    const Failure *failure = script->options->failure;
    Text wrapper = {0};
    if (is_error(script, "hang")) {
        text_format(&wrapper, "timeout -k 5 %.0f", fmax(1, ceil(failure->time_limit)));
    }
    array_each (word, &failure->wrapper) {
        text_add(&wrapper, wrapper.size > 0 ? " " : "");
        if (is_sanitizer(*word)) {
            text_add(&wrapper, "\"${COMPUTE_SANITIZER:-compute-sanitizer}\"");
        } else {
            commands_quote(&wrapper, *word);
        }
    }
    char *command = commands_run(script->program, control, text_string(&wrapper));
    text_free(&wrapper);
    return command;
}

/* Plain expressions mean the same to every grep; the others need GNU's -P, on the log as a whole. */
static void add_match_test(Text *test, const char *match, const char *log) {
    bool plain = !pattern_search("\\\\[[:alnum:]]|\\[[^]]*\\\\|\\(\\?|[*+?}][?+]|\\n", match, NULL);
    char *expression = string_format("%s%s", plain ? "" : "(?m)", match);
    text_add(test, plain ? "grep -qE -e " : "grep -qPz -e ");
    commands_quote(test, expression);
    text_format(test, " %s", log);
    free(expression);
}

/* The ways in which a program prints this error; none if it is no error of CUDA or NVRTC. */
static Strings printed_forms(const char *error) {
    Strings forms = {0};
    bool is_cuda =
        string_starts(error, "cudaError") || string_starts(error, "CUDA_ERROR_") || cuda_error_code(error);
    if (string_starts(error, "NVJITLINK_ERROR")) { /* it has no function for an error's name, only a log */
        forms = strings_split("NVJITLINK_ERROR|error   : |fatal   : ", "|");
    } else if (is_cuda || string_starts(error, "NVRTC_ERROR")) {
        const CudaError *known = is_cuda ? cuda_error_find(error) : NULL;
        strings_add(&forms, error);
        /* A runtime call may be seen only as the driver call that it makes. */
        if (known && known->runtime) {
            strings_add_new(&forms, known->runtime);
        }
        if (known && known->message) {
            strings_add(&forms, known->message);
        }
        int twin = known ? error_code_twin(known->code) : 0;
        if (known && twin != known->code) {
            strings_take(&forms, cuda_error_name(twin, string_starts(error, "CUDA_ERROR_")));
            strings_add(&forms, cuda_error_message(twin));
        }
        if (!is_cuda) {
            strings_add(&forms, "error: ");
        }
    }
    return forms;
}

static void add_error_test(Text *test, const char *error, const char *log) {
    Strings forms = printed_forms(error);
    if (forms.count > 0) {
        text_add(test, "grep -qF");
        array_each (form, &forms) {
            text_add(test, " -e ");
            shell_quote(test, *form);
        }
        text_format(test, " %s", log);
    }
    strings_free(&forms);
}

/* A command that succeeds if the log shows the failure; "" if only the exit status can. */
static char *log_test(const Script *script, const char *log) {
    const Failure *failure = script->options->failure;
    Text test = {0};
    if (needs_sanitizer(failure)) {
        text_format(&test, "grep -q 'SUMMARY: [1-9]' %s", log);
    } else {
        add_error_test(&test, failure->error, log);
    }
    if (script->options->goal->match) {
        text_add(&test, test.size > 0 ? " && " : "");
        add_match_test(&test, script->options->goal->match, log);
    }
    return text_take(&test);
}

/* A way in which a run ends: a test of $status, and what to say and to exit with then. */
typedef struct StatusCheck {
    const char *error, *test, *message, *status;
} StatusCheck;

static const StatusCheck status_checks[] = {
    {"hang", "[ $status -eq 124 ] || [ $status -eq 137 ]", "hang", "124"},
    {"signal", "[ $status -gt 128 ] && [ $status -lt 160 ]", "\"signal SIG$(kill -l $status)\"", "$status"},
};

/* A test framework reports an exception that escapes a test, and exits without a signal. */
static bool framework_catches(const Script *script) {
    const char *message = script->options->failure->message;
    bool has_framework = false;
    array_each (source, &script->program->sources) {
        has_framework |= (*source)->kind == SOURCE_CODE &&
                         pattern_search("^\\s*#\\s*include.*\\b(gtest|gmock|catch\\w*|doctest)[./]",
                                        (*source)->text, NULL);
    }
    return has_framework && message && string_starts(message, EXCEPTION_UNCAUGHT);
}

static const StatusCheck *find_status_check(const Script *script) {
    for (size_t i = 0; !framework_catches(script) && i < COUNT_OF(status_checks); i++) {
        if (is_error(script, status_checks[i].error)) {
            return &status_checks[i];
        }
    }
    return NULL;
}

static void add_verdict(Script *script, const char *test, const char *message, const char *status) {
    line(script, "if %s; then", test);
    line(script, "    echo %s", message);
    line(script, "    exit %s", status);
    line(script, "fi");
}

static void add_cannot_tell(Script *script) {
    line(script, "    echo 'cannot tell: it needs a GPU that it can run on, with a working driver%s'",
         needs_sanitizer(script->options->failure) ? " and compute-sanitizer" : "");
    line(script, "    exit " CANNOT_TELL);
    line(script, "fi");
}

/* Without a driver, a program that calls CUDA may crash or compute nonsense, or do neither, for that alone.
 */
static bool needs_driver_first(const Script *script) {
    bool calls_cuda = false;
    array_each (source, &script->program->sources) {
        calls_cuda = calls_cuda ||
                     ((*source)->kind == SOURCE_CODE && pattern_search(CALLS_CUDA, (*source)->text, NULL));
    }
    return code_is_of_library(cuda_error_code(script->options->failure->error)) ||
           (calls_cuda && (is_error(script, "signal") || is_error(script, "wrong-result")));
}

/* nvidia-smi makes the device files where nothing has yet. */
static void add_driver_check(Script *script) {
    line(script,
         "if [ -z \"$" MODEL_GPU_VARIABLE "\" ] && ! nvidia-smi >/dev/null 2>&1 && " HAS_NO_DRIVER "; then");
    add_cannot_tell(script);
}

/* For when the failure did not show: it is gone only if the run could have had it. */
static void add_doubt(Script *script) {
    const Failure *failure = script->options->failure;
    const char *log = script->names->log;
    if (needs_sanitizer(failure)) {
        line(script, "if ! grep -q 'SUMMARY: 0' %s; then", log);
    } else if (cuda_error_code(failure->error)) {
        line(script, "if grep -qE -e '" NO_GPU_MESSAGES "' \\");
        line(script, "    -e '" NO_GPU_NAMES "' %s; then", log);
    } else if (failure->phase == PHASE_KERNEL && !needs_driver_first(script)) {
        line(script, "if " HAS_NO_DRIVER "; then");
    } else {
        return;
    }
    add_cannot_tell(script);
}

/* A test that fails by its patterns or by WILL_FAIL. */
static void add_rules_check(Script *script, const char *run) {
    const char *log = script->names->log;
    char *test = test_rules_condition(&script->rules, log);
    line(script, "status=0");
    line(script, "%s >%s 2>&1 || status=$?", run, log);
    line(script, "cat %s && echo", log);
    add_verdict(script, test, "'wrong-result: the test fails by its CTest properties'", "1");
    free(test);
}

/* The right result is written down, since the control's patch fits no longer once the code is fixed. */
static void add_comparison_with_repair(Script *script, const char *run) {
    const char *log = script->names->log;
    char *lines = pattern_replace("^\\n|\\s+\\z", script->options->repaired_lines, "");
    Text test = {0};
    text_format(&test, "[ \"$(grep -o '" COMPARED_LINES "' %s)\" != ", log);
    shell_quote(&test, lines);
    text_add(&test, " ]");
    line(script, "%s 2>&1 | tee %s", run, log);
    line(script, "if ! grep -q '" COMPARED_LINES "' %s; then", log);
    add_cannot_tell(script);
    add_verdict(script, text_string(&test), "'wrong-result: the output differs from that of the control'",
                "1");
    text_free(&test);
    free(lines);
}

static void add_check(Script *script) {
    const ScriptNames *names = script->names;
    const StatusCheck *by_status = find_status_check(script);
    char *run = run_command(script, NULL);
    char *test = log_test(script, names->log);
    if (!test_rules_are_plain(&script->rules)) {
        add_rules_check(script, run);
    } else if (by_status) {
        line(script, "status=0");
        line(script, "%s || status=$?", run);
        add_verdict(script, by_status->test, by_status->message, by_status->status);
    } else if (test[0]) {
        line(script, "%s 2>&1 | tee %s", run, names->log);
        line(script, "if %s; then exit 1; fi", test);
    } else if (script->options->repaired_lines) {
        add_comparison_with_repair(script, run);
    } else if (failure_differs_from_control(script->options->failure)) {
        line(script, "%s 2>&1 | tee %s", run, names->log);
        string_set(&test, script->options->goal->control.is_compared
                              ? string_format("[ \"$(grep -o '" COMPARED_LINES
                                              "' %s)\" != \"$(grep -o '" COMPARED_LINES "' %s)\" ]",
                                              names->control_log, names->log)
                              : string_format("! diff %s %s", names->control_log, names->log));
        add_verdict(script, test, "'wrong-result: the output differs from that of the control'", "1");
    } else {
        Text message = {0};
        shell_quote(&message, script->options->failure->error);
        string_set(&test, string_format("! %s", run));
        add_verdict(script, test, text_string(&message), "1");
        text_free(&message);
    }
    free(test);
    free(run);
}

static void add_test_check(Script *script) {
    char *test = commands_test(script->program, script->names->test);
    add_verdict(script, test, "'interesting: the test script finds the failure'", "1");
    free(test);
}

static void add_repeated(Script *script, void (*add)(Script *)) {
    unsigned repeats = script->options->failure->repeats;
    if (repeats <= 1) {
        add(script);
        return;
    }
    line(script, "# It does not fail every time.");
    line(script, "for _ in $(seq %u); do", repeats);
    script->depth++;
    add(script);
    script->depth--;
    line(script, "done");
}

static bool only_builds(const Script *script) {
    return script->options->failure->phase == PHASE_BUILD || !script->program->recipe.run;
}

/* The control is shown, not judged: whatever it does, the exit status is about the failure itself. */
static void add_control_run(Script *script, const char *log) {
    char *run = run_command(script, &script->options->goal->control);
    char *test = find_status_check(script) ? string_copy("") : log_test(script, log);
    const TestRules *rules = &script->rules;
    if (!test_rules_are_plain(rules)) {
        string_set(&test, test_rules_condition(rules, log));
        line(script, "status=0");
        line(script, "%s >%s 2>&1 || status=$?", run, log);
        line(script, "if %s; then echo 'the control fails too'; else echo 'the control passes'; fi", test);
    } else if (test[0]) {
        line(script, "%s 2>&1 | tee %s", run, log);
        line(script, "if %s; then echo 'the control fails too'; else echo 'the control passes'; fi", test);
    } else if (failure_differs_from_control(script->options->failure)) {
        line(script, "%s 2>&1 | tee %s", run, log);
        line(script, "echo 'that was the output of the control'");
    } else {
        line(script, "if %s; then echo 'the control passes'; else echo 'the control fails too'; fi", run);
    }
    free(test);
    free(run);
}

static void add_patched_copy(Script *script) {
    const char *folder = script->names->control_folder;
    Strings entries = {0};
    array_each (source, &script->program->sources) {
        char *entry = string_format("./%.*s", (int)strcspn((*source)->path, "/"), (*source)->path);
        strings_add_new(&entries, entry);
        free(entry);
    }
    char *words = shell_join(&entries);
    line(script, "mkdir -p %s", folder);
    line(script, "cp -R %s %s", words, folder);
    line(script, "cd %s", folder);
    if (script->options->goal->control.is_found) {
        line(script, "if patch -sf -p1 <../%s >/dev/null; then", script->names->patch);
        script->depth++;
    } else {
        line(script, "patch -s -p1 <../%s", script->names->patch);
    }
    free(words);
    strings_free(&entries);
}

static void add_control(Script *script) {
    const Control *control = &script->options->goal->control;
    bool patched = script->options->control_patch && script->options->control_patch[0];
    bool optional = control->nvcc && !failure_differs_from_control(script->options->failure);
    line(script, "# First the control, which passes.");
    if (optional) {
        line(script, "if [ -z \"$GOOD_NVCC\" ]; then");
        line(script, "    echo 'to see the control too, set GOOD_NVCC to the compiler that is not affected'");
        line(script, "else");
        script->depth++;
    } else if (control->nvcc) {
        line(script, ": \"${GOOD_NVCC:?must name the compiler that is not affected}\"");
    }
    if (patched) {
        add_patched_copy(script);
    }
    add_build(script, control);
    if (only_builds(script)) {
        line(script, "echo 'the control passes'");
    } else {
        char *log = string_format("%s%s", patched ? "../" : "", script->names->control_log);
        add_control_run(script, log);
        free(log);
    }
    if (patched && control->is_found) {
        script->depth--;
        line(script, "fi");
    }
    if (patched) {
        line(script, "cd ..");
    }
    if (optional) {
        script->depth--;
        line(script, "fi");
    }
    line(script, "%s", "");
}

/* Before all else: in a pipeline, a missing one would end only a subshell. */
static void add_required_variables(Script *script) {
    Strings variables = variables_private(script->program), names = {0};
    strings_extend(&variables, &script->program->recipe.inherited);
    array_each (variable, &variables) {
        char *name = variable_name(*variable);
        if (variable_is_valid(name) && strings_add_new(&names, name)) {
            line(script, "export %s=\"${%s:?}\"", name, name);
        }
        free(name);
    }
    strings_free(&names);
    strings_free(&variables);
}

Strings script_required_variables(const char *script) {
    Strings lines = strings_split(script, "\n"), names = {0};
    array_each (text, &lines) {
        Strings groups = {0};
        if (pattern_search("^export (\\w+)=\"\\$\\{\\1:\\?\\}\"$", *text, &groups)) {
            strings_add(&names, groups.items[1]);
        }
        strings_free(&groups);
    }
    strings_free(&lines);
    return names;
}

static void add_paragraphs(Script *script) {
    if (control_is_set(&script->options->goal->control)) {
        add_control(script);
    }
    add_build(script, NULL);
    if (only_builds(script)) {
        return;
    }
    if (needs_driver_first(script)) {
        add_driver_check(script);
    }
    add_repeated(script, add_check);
    add_doubt(script);
}

static void withhold_in_patterns(Strings *patterns, const Program *program) {
    array_each (pattern, patterns) {
        string_set(pattern, private_withhold_in_pattern(*pattern, program));
    }
}

char *script_write(const Program *program, const ReproducerOptions *options, const ScriptNames *names) {
    Script script = {.program = program,
                     .options = options,
                     .names = names,
                     .rules = test_rules_copy(&options->failure->rules)};
    if (options->anonymized && options->scrubbed) {
        withhold_in_patterns(&script.rules.pass_patterns, program);
        withhold_in_patterns(&script.rules.fail_patterns, program);
    }
    line(&script,
         "#!/bin/sh\n# Exits non-zero while the failure is there, and 0 once it is gone.\n" PREAMBLE);
    add_required_variables(&script);
    if (options->goal->test) {
        add_repeated(&script, add_test_check);
    } else {
        add_paragraphs(&script);
    }
    test_rules_free(&script.rules);
    return text_take(&script.text);
}

char *script_commands(const char *script) {
    const char *preamble = strstr(script, PREAMBLE "\n");
    char *commands =
        string_replace(preamble ? preamble + strlen(PREAMBLE "\n") : script, COMMANDS_NVCC, "nvcc");
    string_set(&commands, pattern_replace("^if .*\\n(    -e .*\\n)?    echo 'cannot tell: .*\\n.*\\nfi\\n",
                                          commands, ""));
    if (!pattern_search("^(for|# First|cat) ", commands, NULL)) {
        string_set(&commands,
                   pattern_replace(" 2>&1 \\| tee \\S+\\nif grep .*; then exit 1; fi$", commands, ""));
        string_set(&commands,
                   pattern_replace("^status=0\\n(.*) \\|\\| status=\\$\\?\\n(?s:.*)", commands, "$1\n"));
    }
    return commands;
}
