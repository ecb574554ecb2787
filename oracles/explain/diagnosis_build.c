/* What the tool said, in the source's own names; where that is; and the usual fix, for errors that have one.
 */
#include "oracles/explain/diagnosis_build.h"

#include "analysis/graph/definers.h"
#include "base/demangle.h"
#include "oracles/evidence/anchors.h"
#include "oracles/evidence/unresolved.h"
#include "oracles/evidence/wording.h"
#include "oracles/kinds/kinds.h"
#include "program/includes.h"

enum { LONGEST_CHAIN_SHOWN = 8, LONGEST_ARGUMENTS_SHOWN = 300, NVCC_QUESTION_SECONDS = 20 };

#define MANGLED "\\b(?:__nv_static_\\w+_)?(_Z\\w+)"
/* Each match starts at the name. */
#define KERNEL_DEFINITION "\\b__global__\\b[^;{}]*?\\b\\K%s\\s*\\([^;{}]*\\)\\s*\\{"
#define KERNEL_LAUNCH "\\b%s\\s*(?:<[^;{}]*?>\\s*)?<<<"

static const struct {
    const char *pattern, *advice;
} advices[] = {
    {"too much shared data",
     "Make its __shared__ arrays smaller, or use dynamic shared memory: extern __shared__, with "
     "cudaFuncAttributeMaxDynamicSharedMemorySize set."},
    {"too much global constant data", "Move some of the __constant__ data to __device__ memory."},
    {"Unresolved extern function", "Define it in this unit, or compile and link with -rdc=true."},
};

static Strings known_architectures(const Machine *machine) {
    Strings words = {0}, environment = machine_environment(machine);
    strings_add(&words, machine->nvcc);
    strings_add(&words, "--list-gpu-arch");
    Outcome outcome = process_run(
        &(Command){.words = &words, .environment = &environment, .limits.seconds = NVCC_QUESTION_SECONDS});
    Strings known = strings_split(outcome_succeeded(&outcome) ? text_string(&outcome.output) : "", "\n");
    outcome_free(&outcome);
    strings_free(&environment);
    strings_free(&words);
    return known;
}

static long number_of(const char *architecture) {
    const char *underscore = strchr(architecture, '_');
    return underscore ? strtol(underscore + 1, NULL, 10) : 0;
}

bool diagnose_architecture(const Machine *machine, const char *architecture, Text *out) {
    Strings known = machine->nvcc ? known_architectures(machine) : (Strings){0};
    long wanted = number_of(architecture), oldest = 0, newest = 0;
    bool is_known = false;
    array_each (name, &known) {
        long number = number_of(*name);
        is_known |= number == wanted;
        oldest = number && (!oldest || number < oldest) ? number : oldest;
        newest = number > newest ? number : newest;
    }
    strings_free(&known);
    if (is_known || !wanted || !oldest) {
        return false;
    }
    text_format(out, " CUDA %s", machine->toolkit_version ? machine->toolkit_version : "here");
    if (wanted < oldest) {
        text_format(
            out,
            " has dropped sm_%ld: its oldest architecture is sm_%ld. Use an older toolkit for that GPU, "
            "or build only for newer ones.",
            wanted, oldest);
    } else {
        text_format(
            out,
            " has no sm_%ld: nvcc --list-gpu-arch lists what it has, from sm_%ld to sm_%ld. Use one of "
            "those, or %s toolkit.",
            wanted, oldest, newest, wanted > newest ? "a newer" : "another");
    }
    return true;
}

/* Says whether the pattern matches just once in the project's files. */
static bool find_only_match(const Sources *files, const char *pattern, Frame *place) {
    size_t count = 0;
    array_each (file, files) {
        const char *rest = (*file)->kind == SOURCE_LIBRARY ? NULL : (*file)->text;
        for (char *match = NULL; rest && count < 2 && (match = wording_extract(pattern, rest, 0)); count++) {
            const char *at = strstr(rest, match);
            string_set(&place->file, string_copy((*file)->path));
            place->line = source_line_at(*file, (uint32_t)(at - (*file)->text));
            rest = at + strlen(match);
            free(match);
        }
    }
    return count == 1;
}

/* Takes the pattern. */
static bool add_only_match(const Sources *files, char *pattern, const char *function, Failure *failure) {
    Frame place = {.function = string_copy(function)};
    bool found = find_only_match(files, pattern, &place);
    if (found) {
        array_push(&failure->stack, place);
    } else {
        frame_free(&place);
    }
    free(pattern);
    return found;
}

static void add_files(const Program *program, const Step *step, Sources *files) {
    Sources own = step_unit(step) ? includes_closure(program, step) : (Sources){0};
    array_each (file, &own) {
        sources_add_new(files, *file);
    }
    array_free(&own);
    array_each (argument, &step->arguments) {
        const Step *input = argument->reads ? recipe_step(&program->recipe, argument->reads) : NULL;
        if (input) {
            add_files(program, input, files);
        }
    }
}

/* ptxas and nvlink know no lines of the source: they name a kernel, or an instruction of some asm. */
static void find_places(const Program *program, const Step *step, Failure *failure) {
    Sources files = {0};
    add_files(program, step, &files);
    const char *kernel = failure->kernel;
    char *instruction = wording_extract("^Instruction '([\\w.:]+)", failure->message, 1);
    if (kernel && !kernel[wording_word_length(kernel)]) {
        if (add_only_match(&files, string_format(KERNEL_DEFINITION, kernel), failure->instance, failure)) {
            add_only_match(&files, string_format(KERNEL_LAUNCH, kernel), NULL, failure);
        }
    } else if (instruction) {
        add_only_match(&files, string_format("\"[^\"\\n]*\\b\\Q%s\\E\\b.*", instruction), NULL, failure);
    }
    free(instruction);
    array_free(&files);
}

static void quote_line(const Program *program, Failure *failure) {
    const Frame *place = failure->stack.count ? failure->stack.items : &(Frame){0};
    const char *path = place->file ? place->file : place->module;
    const Source *source = path && place->line ? program_source(program, path) : NULL;
    if (source && source->text) {
        char *line = source_slice(source, source_line(source, place->line));
        string_set(&failure->excerpt, string_trim(line));
        free(line);
    }
}

/* One word, which a report can set as code. */
static char *instance_of(const char *symbol) {
    char *name = demangle_instance(symbol);
    string_set(&name, string_replace(name, ", ", ","));
    return name;
}

static void add_demangled(Text *out, const char *message) {
    char *line = string_slice(message, strcspn(message, "\n"));
    const char *rest = line;
    Strings groups = {0};
    while (pattern_search(MANGLED, rest, &groups)) {
        const char *at = strstr(rest, groups.items[0]);
        char *name = instance_of(groups.items[1]);
        text_format(out, "%.*s%s", (int)(at - rest), rest, name);
        rest = at + strlen(groups.items[0]);
        free(name);
        strings_free(&groups);
    }
    text_add(out, rest);
    free(line);
}

static void add_frame(Text *out, const Frame *frame, const char *arguments) {
    const char *path = frame->file ? frame->file : frame->module;
    if (path) {
        text_format(out, "at %s:%u%s", path, frame->line, frame->function ? " " : "");
    }
    if (frame->function) {
        text_format(out, "in %s", frame->function);
    }
    if (arguments) {
        text_format(out, " [with %.*s%s]", LONGEST_ARGUMENTS_SHOWN, arguments,
                    strlen(arguments) > LONGEST_ARGUMENTS_SHOWN ? "..." : "");
    }
}

/* The error's own place, and then those of the project. */
static void add_chain(const Failure *failure, Text *out) {
    if (!failure->stack.count) {
        return;
    }
    text_add(out, " That is ");
    add_frame(out, failure->stack.items, failure->template_arguments);
    size_t shown = 0;
    for (size_t index = 1; index < failure->stack.count; index++) {
        const Frame *frame = &failure->stack.items[index];
        if (frame->file && (shown < LONGEST_CHAIN_SHOWN || frame == array_last(&failure->stack))) {
            text_add(out, shown++ ? ", and that " : failure->kernel ? ", launched " : ", instantiated ");
            add_frame(out, frame, NULL);
        }
    }
    text_char(out, '.');
}

static void add_advice(const Evidence *evidence, const Failure *failure, Text *out) {
    const char *message = failure->message ? failure->message : "";
    Strings sizes = {0};
    if (pattern_search("\\((0x[0-9a-f]+) bytes, (0x[0-9a-f]+) max\\)", message, &sizes)) {
        text_format(out, " It needs %llu bytes, and the limit is %llu.", strtoull(sizes.items[1], NULL, 16),
                    strtoull(sizes.items[2], NULL, 16));
    }
    strings_free(&sizes);
    for (size_t index = 0; index < COUNT_OF(advices); index++) {
        if (strstr(message, advices[index].pattern)) {
            text_format(out, " %s", advices[index].advice);
        }
    }
    char *architecture =
        wording_extract("(?:architecture|Value) '((?:sm|compute|lto)_\\d+)[a-z]?'", message, 1);
    if (architecture) {
        diagnose_architecture(evidence->context->machine, architecture, out);
    }
    free(architecture);
    if (unresolved_linkage(evidence->request.program, failure)) {
        text_add(
            out,
            " The sources define that name: compare its linkage (extern \"C\", static, inline) and signature "
            "with the declaration, and check the link order and that a template is instantiated.");
    }
}

static void complete(const Program *program, const Step *step, Failure *failure) {
    char *symbol = wording_extract("[Ee]ntry function '" MANGLED, failure->message, 1);
    string_set(&failure->instance, symbol ? instance_of(symbol) : string_copy(failure->kernel));
    free(symbol);
    if (step && !failure->stack.count) {
        find_places(program, step, failure);
    }
    quote_line(program, failure);
}

void diagnose_build(const Evidence *evidence, const Oracle *oracle, Failure *failure, Text *out) {
    const Program *program = evidence->request.program;
    const Step *step = failure->step ? recipe_step(&program->recipe, failure->step) : NULL;
    const char *input = step && step_unit(step) ? step_unit(step)
                        : failure->step         ? failure->step
                                                : "the project";
    const char *tool = failure->call ? failure->call : "The compiler";
    if (oracle == &oracle_compiler_crash) {
        text_format(out, "%s crashes (%s) on %s. That is a bug in the compiler, whatever the source.", tool,
                    failure->reason, input);
    } else {
        complete(program, step, failure);
        text_format(out, "%s rejects %s: ", tool, input);
        char *message = /* ld closes with an apostrophe what it opens with a backtick */
            pattern_replace("`([^`']*)'", failure->message ? failure->message : "it gives no message",
                            "`$1`");
        add_demangled(out, message);
        free(message);
        text_char(out, '.');
        add_chain(failure, out);
        add_advice(evidence, failure, out);
    }
    if (failure->valid_under) {
        text_format(out, " %s accepts the same code.", failure->valid_under);
    }
}
