/* report.md: what the person who answers a bug report will ask for, in the order that they read it.
 * All text that comes from the project or its run passes through privacy_clean. */
#include "base/path.h"
#include "program/private.h"
#include "program/token.h"
#include "report/formats.h"
#include "report/library_summary.h"
#include "report/markdown.h"
#include "report/privacy.h"
#include "report/script.h"
#include "report/warnings.h"

enum {
    OPEN_LINES = 60,    /* a longer file is folded away */
    QUOTED_LINES = 400, /* a longer one is only in the archive */
    QUOTED_BYTES = 24 << 10,
    OUTPUT_LINES = 24,
    OUTPUT_LINE_BYTES = 400,
};

typedef struct Report {
    const Result *result;
    const Failure *shown; /* the failure in the names that the reader may see */
    Privacy privacy;
    Text text;
} Report;

static void add_cleaned(Report *report, void (*add)(Text *, const char *), const char *string) {
    char *clean = privacy_clean(&report->privacy, string);
    add(&report->text, clean);
    free(clean);
}

static void prose(Report *report, const char *before, const char *string) {
    if (string) {
        text_add(&report->text, before);
        add_cleaned(report, markdown_prose, string);
    }
}

static void code(Report *report, const char *before, const char *string) {
    if (string) {
        text_add(&report->text, before);
        add_cleaned(report, markdown_code, string);
    }
}

/* The result itself may need no CUDA, though the project does. */
static bool needs_gpu(const Result *result) {
    const Gpu *gpu = &result->machine->gpu;
    bool is_unused = gpu->kind == GPU_MODEL && result->final_failure && result->final_failure->without_cuda;
    return gpu->kind != GPU_NONE && result->failure->phase != PHASE_BUILD && !is_unused;
}

/* Whether the files that are sent have all of this code's words, numbers and strings. */
static bool is_sent(const Report *report, const char *code_text) {
    Tokens tokens = tokens_split(code_text, strlen(code_text), false);
    bool has_all = true;
    array_each (token, &tokens) {
        char *word = string_slice(code_text + token->span.start, token->span.end - token->span.start);
        bool has = token->kind == TOKEN_PUNCTUATION;
        array_each (source, &report->result->archive.files->sources) {
            if ((*source)->kind == SOURCE_CODE) {
                array_each (other, tokens_of(*source)) {
                    has = has || token_is(*source, other, word);
                }
            }
        }
        has_all = has_all && has;
        free(word);
    }
    array_free(&tokens);
    return has_all;
}

static void add_title(Report *report) {
    const Failure *failure = report->shown;
    const Gpu *gpu = &report->result->machine->gpu;
    if (report->result->goal->test) {
        text_add(&report->text, "# A failure found by a test script");
    } else if (string_equal(failure->error, "signal") && failure->call) {
        prose(report, "# ", failure->call);
        text_add(&report->text, " in host code");
    } else {
        prose(report, "# ", failure->error);
        const char *call = failure_differs_from_control(failure) ? NULL : failure->call;
        code(report, " from ", call);
        code(report, call && failure->phase != PHASE_BUILD ? " of " : " in ", failure->kernel);
    }
    if (needs_gpu(report->result)) {
        prose(report, gpu->kind == GPU_MODEL ? " on a modelled " : " on ", gpu->architecture);
    }
    text_add(&report->text, "\n\n");
}

static void add_caveats(Report *report) {
    const Result *result = report->result;
    if (result->machine->gpu.kind == GPU_MODEL && needs_gpu(result)) {
        text_add(&report->text,
                 "> **The GPU was modelled, not real.** This failure does not depend on what a kernel "
                 "computes, and a stand-in for the driver answered the CUDA calls. To confirm it on the real "
                 "device, run `cured verify` on the output folder there, or `sh repro.sh`.\n\n");
    }
    if (result->archive.missing.count) {
        text_add(&report->text,
                 "> **This report and its archive are incomplete.** They lack what the reduction has "
                 "not cut to what the failure needs, as it may be private:");
        array_each (name, &result->archive.missing) {
            code(report, name == result->archive.missing.items ? " " : ", ", *name);
        }
        text_add(&report->text, result->archive.can_grow ? ". `cured resume` goes on with it.\n\n" : ".\n\n");
    } else if (!result->minimal) {
        text_add(&report->text,
                 "> The reduction was stopped early. This reproducer fails in the same way, but "
                 "may not be minimal.\n\n");
    }
}

static const char *language_of(const Source *source) {
    static const struct {
        const char *extension, *language;
    } languages[] = {{".sh", "sh"}, {".py", "python"}, {".patch", "diff"}};
    for (size_t i = 0; i < COUNT_OF(languages); i++) {
        if (string_equal(path_extension(source->path), languages[i].extension)) {
            return languages[i].language;
        }
    }
    return source->kind == SOURCE_CODE || source->kind == SOURCE_RUNTIME_CODE ? "cpp" : "text";
}

static void add_quoted(Report *report, const char *language, const char *text) {
    char *hidden = privacy_hide_folders(&report->privacy, text);
    char *readable = string_utf8(hidden, strlen(hidden));
    markdown_block(&report->text, language, readable);
    free(readable);
    free(hidden);
}

static void add_file(Report *report, const Source *source) {
    code(report, "", source->path);
    bool is_text = source->text && !memchr(source->text, '\0', source->size);
    uint32_t lines = is_text ? source_line_count(source) : 0;
    bool is_uncut = source->kind == SOURCE_DATA && private_stays_whole(source, report->result->failure);
    if (source->size == 0) {
        text_add(&report->text, " is empty.\n\n");
    } else if (!is_text || is_uncut || lines > QUOTED_LINES || source->size > QUOTED_BYTES) {
        text_format(&report->text, " (%zu bytes) is in `repro.tar.gz`.\n\n", source->size);
    } else if (lines > OPEN_LINES) {
        text_format(&report->text, "\n\n<details><summary>%u lines</summary>\n\n", lines);
        add_quoted(report, language_of(source), source->text);
        text_add(&report->text, "</details>\n\n");
    } else {
        text_add(&report->text, "\n");
        add_quoted(report, language_of(source), source->text);
    }
}

static void add_libraries(Report *report) {
    LibrarySummaries libraries = library_summaries(report->result->reproducer);
    array_each (library, &libraries) {
        char *title = library_summary_title(library);
        prose(report, "It uses **", title);
        free(title);
        text_format(&report->text, "**. The %zu file%s that it needs %s in `repro.tar.gz`, unreduced, under",
                    library->files, library->files == 1 ? "" : "s", library->files == 1 ? "is" : "are");
        code(report, " ", library->folder);
        text_add(&report->text, ".\n\n");
    }
    library_summaries_free(&libraries);
}

static void add_reproducer(Report *report) {
    const Program *files = report->result->archive.files;
    array_each (source, &files->sources) {
        if (!string_equal((*source)->path, SCRIPT_NAME) && (*source)->kind != SOURCE_LIBRARY) {
            add_file(report, *source);
        }
    }
    add_libraries(report);
    const Source *script = program_source(files, SCRIPT_NAME);
    char *commands = script_commands(script ? script->text : "");
    text_add(&report->text, "**To reproduce** (or `sh repro.sh`):\n");
    add_quoted(report, "sh", commands);
    free(commands);
}

/* The start and the end of a long output: compilers tell the cause first, and programs last. */
static char *abridge(const char *output) {
    Strings lines = strings_split(output, "\n");
    Text text = {0};
    for (size_t i = 0; i < lines.count; i++) {
        if (i < OUTPUT_LINES / 2 || i + OUTPUT_LINES / 2 >= lines.count) {
            bool cut = strlen(lines.items[i]) > OUTPUT_LINE_BYTES;
            text_format(&text, "%.*s%s\n", OUTPUT_LINE_BYTES, lines.items[i], cut ? " ..." : "");
        } else if (i == OUTPUT_LINES / 2) {
            text_format(&text, "... %zu more lines ...\n", lines.count - OUTPUT_LINES);
        }
    }
    strings_free(&lines);
    return text_take(&text);
}

static const char *expectation(const Result *result) {
    static const struct {
        const char *error, *expected;
    } expectations[] = {
        {"compiler-crash", "it compiles, or the compiler says what is wrong"},
        {"build-error", "it builds"},
        {"hang", "it ends"},
        {"signal", "it ends without a crash"},
        {"wrong-result", "it computes the right result"},
    };
    if (result->goal->test) {
        return "the test script does not find the failure";
    }
    for (size_t i = 0; i < COUNT_OF(expectations); i++) {
        if (string_equal(result->failure->error, expectations[i].error)) {
            return expectations[i].expected;
        }
    }
    return "no error";
}

/* A warning may be the cause, so it is told, but once and apart from what the program prints. */
static void move_warnings(Report *report, char **output) {
    Strings headlines = {0};
    string_set(output, warnings_take_out(*output, &headlines));
    if (headlines.count) {
        char *text = strings_join(&headlines, "\n");
        string_set(&text, abridge(text));
        text_add(&report->text, "**The compiler warns:**\n");
        add_quoted(report, "text", text);
        free(text);
    }
    strings_free(&headlines);
}

static void add_output(Report *report) {
    const Result *result = report->result;
    char *output = privacy_clean(&report->privacy, result->output ? result->output : "");
    /* Where a compiler's output is the failure, its warnings belong to that. */
    if (result->failure->phase != PHASE_BUILD && !result->goal->test &&
        !string_starts(result->failure->error, "NVRTC")) {
        move_warnings(report, &output);
    }
    string_set(&output, abridge(output));
    text_add(&report->text, "**Actual output:**\n");
    add_quoted(report, "text", output);
    free(output);
}

static void add_outcome(Report *report) {
    const Result *result = report->result;
    if (result->archive.missing.count) {
        text_add(&report->text, "**Actual output:** left out, as it may quote what is missing.\n\n");
    } else {
        add_output(report);
    }
    text_format(&report->text, "**Expected:** %s", expectation(result));
    if (control_is_set(&result->goal->control)) {
        text_add(&report->text, ", as with the control");
    }
    const char *other_compiler = result->failure->valid_under;
    code(report, ". The code is accepted by ", other_compiler ? path_name(other_compiler) : NULL);
    text_add(&report->text, ".\n\n");
}

/* `text` without the last clauses that `said` ends with too, so that advice is given once. */
static char *without_repeated_end(const char *text, const char *said) {
    const char *clause = strpbrk(text, ";.");
    while (clause && !(clause[1] == ' ' && string_ends(said, clause))) {
        clause = strpbrk(clause + 1, ";.");
    }
    return clause ? string_format("%.*s.", (int)(clause - text), text) : string_copy(text);
}

/* Of the reproducer first, as that is what the reader has; then of the project, where that says something
 * else. */
static void add_diagnosis(Report *report) {
    const Failure *own = report->result->final_failure;
    bool has_own = own && own->cause;
    const char *original = report->shown->cause, *cause = has_own ? own->cause : original;
    const char *statement = (has_own ? own : report->shown)->statement;
    if (statement && is_sent(report, statement)) {
        code(report, "**It fails at:** ", statement);
        text_add(&report->text, "\n\n");
    }
    if (cause) {
        prose(report,
              has_own || report->shown->is_replay ? "**Diagnosis:** "
                                                  : "**Diagnosis, in the original project:** ",
              cause);
        char *other =
            original && !string_equal(cause, original) ? without_repeated_end(original, cause) : NULL;
        prose(report, " In the original project: ", other);
        free(other);
        text_add(&report->text, "\n\n");
    }
}

static void add_story(Report *report) {
    const Failure *failure = report->shown;
    /* It quotes elements of the data, which a replay has in its code. */
    const Archive *archive = &report->result->archive;
    bool sends_code = false;
    array_each (file, &archive->files->sources) {
        sends_code |= (*file)->kind == SOURCE_CODE;
    }
    if (failure->story && (!archive->missing.count || (failure->is_replay && sends_code))) {
        prose(report, "**In the original run:** ", failure->story);
        text_add(&report->text, "\n\n");
    }
    if (failure->python_lines.count) {
        char *lines = strings_join(&failure->python_lines, "\n");
        text_add(&report->text, "**The PTX that remains comes from these lines:**\n");
        add_quoted(report, "text", lines);
        free(lines);
    }
}

static void add_experiments(Report *report) {
    const Failure *failure = report->shown;
    if (!failure->explanation) {
        return;
    }
    prose(report, "**Why the original project computes a wrong result:** ", failure->explanation);
    array_each (line, &failure->experiments) {
        prose(report, "\n- ", *line);
    }
    text_add(&report->text, "\n\n");
}

static void add_matters(Report *report) {
    const Strings *matters = report->result->matters;
    if (matters && matters->count > 0) {
        text_add(&report->text, "**What matters:**");
        array_each (matter, matters) {
            prose(report, "\n- ", *matter);
        }
        text_add(&report->text, "\n\n");
    }
}

static void add_notes(Report *report) {
    const Failure *failure = report->result->failure;
    if (failure->repeats > 1 || (failure->rate > 0 && failure->rate < 1)) {
        text_format(&report->text, "**It does not fail every time:** the project failed in %.0f%% of %u runs",
                    100 * failure->rate, failure->rate_runs);
        if (report->result->final_rate > 0) {
            text_format(&report->text, ", and this reproducer in %.0f%%", 100 * report->result->final_rate);
        }
        text_add(&report->text, ".\n\n");
    }
    static const struct {
        const char *how, *what;
    } kept[] = {
        [GUARD_KERNEL] =
            {"whole", "the kernel, its callees, its launch, its inputs and the check. A cut there could make "
                      "another bug that looks like this one"},
        [GUARD_WAITS] =
            {"whole", "the loops and barriers where the threads wait, and what decides whether they go on"},
        [GUARD_STATEMENT] = {"whole", "the statement that fails"},
        [GUARD_CAUSE] = {"as written", "what the compiler rejects, and the aliases and constants behind it"},
        [GUARD_ARGUMENTS] = {"whole", "the pointers that the failing call is given"},
    };
    if (failure->guard != GUARD_NONE && !failure->is_replay) {
        text_format(&report->text, "**Kept %s:** %s.\n\n", kept[failure->guard].how,
                    kept[failure->guard].what);
    }
}

/* Names that --anonymize has replaced are not in the reproducer, and stay out. */
static void add_recorded(Report *report) {
    const Strings *names = report->result->recorded;
    size_t count = 0;
    for (size_t i = 0; names && i < names->count; i++) {
        if (is_sent(report, names->items[i])) {
            code(report, count++ ? ", " : " ", names->items[i]);
        }
    }
    if (names && names->count) {
        text_add(&report->text, count == 0 ? " Some constants stand" : count == 1 ? " stands" : " stand");
        text_add(&report->text, " for what the project computes or reads.");
    }
    if (report->result->cause_is_partial) {
        text_add(&report->text, " A mistake in the code before those steps may have been cut away.");
    }
}

static void add_sameness(Report *report) {
    const Result *result = report->result;
    const Strings *checked = &result->failure->checked;
    if (result->failure->is_replay) {
        text_add(
            &report->text,
            "**This replays a part of the project's work on the GPU,** with only the data that it needs. "
            "The code that computed those values is not part of it.");
    } else if (result_only_restates(result)) {
        text_add(&report->text,
                 "**This may only restate the error.** cured did not trace where the bad values come from, "
                 "so a cut may have removed the project's mistake.");
    } else if (result->keeps_cause) {
        text_format(&report->text, "**Kept:** the failing statement, and %s.",
                    result->cause_is_partial ? "the last steps behind its bad values"
                                             : "the code that its bad values were traced to");
        add_recorded(report);
    } else {
        text_add(&report->text, "**The same failure:**");
    }
    text_add(&report->text, result->goal->test
                                ? " It was checked that the test script finds it"
                                : " It was checked that the reproducer fails with the same error");
    array_each (phrase, checked) {
        prose(report, phrase == array_last(checked) ? ", and that " : ", that ", *phrase);
    }
    bool may_lose_bug =
        result->failure->operands && (!result->goal->control.patch || result->goal->control.is_found);
    text_add(&report->text, may_lose_bug ? "; not that a fix of the project mends it.\n\n" : ".\n\n");
}

static void add_place(Report *report, const char *before, const Frame *frame) {
    if (frame && frame->file) {
        char *place =
            frame->line ? string_format("%s:%u", frame->file, frame->line) : string_copy(frame->file);
        code(report, before, place);
        code(report, " in ", frame->function);
        free(place);
    }
}

static const Frame *first_in_project(const Frames *frames) {
    array_each (frame, frames) {
        if (frame->file) {
            return frame;
        }
    }
    return NULL;
}

static void add_original_places(Report *report) {
    const Failure *failure = report->result->failure;
    add_place(report, "\n- In the original project: ", failure_original_site(failure));
    if (failure->is_replay) {
        return;
    }
    add_place(report, "\n- The statement at fault: ", &failure->fault);
    add_place(report, "\n- Reported at: ", first_in_project(&failure->reported));
}

static void add_python(Report *report, const char *title, const Frames *frames) {
    enum { MOST_FRAMES = 6 };
    for (size_t i = 0; i < frames->count && i < MOST_FRAMES; i++) {
        add_place(report, i ? ", from " : title, &frames->items[i]);
    }
}

static void add_machine(Report *report) {
    const Machine *machine = report->result->machine;
    const Gpu *gpu = &machine->gpu;
    if (!needs_gpu(report->result)) {
        text_add(&report->text, "- GPU: none is needed");
    } else {
        text_add(&report->text, gpu->kind == GPU_MODEL ? "- GPU: **modelled**" : "- GPU: real");
        prose(report, ", ", gpu->name);
        prose(report, ", ", string_equal(gpu->name, gpu->architecture) ? NULL : gpu->architecture);
        prose(report, ", driver ", gpu->driver);
    }
    prose(report, "\n- Toolkit: nvcc ", machine->toolkit_version);
    prose(report, "\n- Host compiler: ", machine->host_compiler);
    prose(report, "\n- OS: ", machine->system);
}

static void add_size(Report *report, const char *before, Size size) {
    text_format(&report->text, "%s%zu file%s, %zu line%s", before, size.files, size.files == 1 ? "" : "s",
                size.lines, size.lines == 1 ? "" : "s");
}

char *bug_report_write(const Result *result) {
    const Failure *failure = result->failure;
    Failure nameless = {.error = failure->error, .call = failure->call, .phase = failure->phase};
    const Failure *anonymous = result->final_failure ? result->final_failure : &nameless;
    Report report = {result, result->anonymized ? anonymous : failure, privacy_of_result(result), {0}};
    add_title(&report);
    add_caveats(&report);
    add_reproducer(&report);
    add_outcome(&report);
    add_diagnosis(&report);
    add_story(&report);
    add_experiments(&report);
    add_matters(&report);
    add_sameness(&report);
    add_notes(&report);
    text_add(&report.text, "**Environment:**\n");
    add_machine(&report);
    if (result->project && !result->anonymized) {
        add_original_places(&report);
    }
    if (!result->anonymized) {
        add_python(&report, "\n- In Python: ", &failure->python);
        add_python(&report, "\n- Reported in Python: ", &failure->python_reported);
    }
    add_size(&report, "\n- Reduced by cured " CURED_VERSION " from ", result->before);
    add_size(&report, " to ", result->after);
    text_add(&report.text, result->anonymized ? ", with its names replaced\n" : "\n");
    privacy_free(&report.privacy);
    return text_take(&report.text);
}
