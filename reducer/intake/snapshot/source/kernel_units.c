#include "intake/snapshot/source/kernel_units.h"

#include "base/demangle.h"
#include "base/file.h"
#include "base/path.h"
#include "base/pattern.h"
#include "base/process/process.h"
#include "program/includes.h"
#include "program/lexical.h"
#include "program/nvcc/nvcc_flags.h"

/* A kernel in a header is in every unit that includes it, and any of them will do. */
enum { MOST_UNITS_OF_KERNEL = 4, NVCC_SECONDS = 300 };

/* NVRTC's options that nvcc has too, without their dashes. The others concern only NVRTC's own work. */
static const char shared_options[] =
    "std ftz fmad prec-div prec-sqrt use_fast_math maxrregcount device-debug G restrict define-macro "
    "undefine-macro include-path pre-include include extra-device-vectorization Xptxas ptxas-options";

static void add_runtime_option(const char *option, Strings *words) {
    const char *name = option + strspn(option, "-");
    size_t length = strcspn(name, "= ");
    if (name == option + 1 && *name && strchr("DUI", *name)) {
        const char *value = name + 1 + strspn(name + 1, " =");
        char *escaped = nvcc_escape(*name == 'I' ? ARGUMENT_INCLUDE_FOLDER : ARGUMENT_DEFINE, value);
        strings_take(words, string_format("-%c%s", *name, escaped));
        free(escaped);
    } else if (spelling_among(name, length, shared_options)) {
        strings_take(words, name[length] ? string_format("%.*s=%s", (int)(name + length - option), option,
                                                         name + length + 1)
                                         : string_copy(option));
    }
}

static KernelUnit runtime_unit(const SnapshotCode *code) {
    static const char path[] = "kernel.cu";
    KernelUnit unit = {.step = {.kind = STEP_COMPILE, .output = string_copy("kernel.o")}};
    Strings words = {0};
    strings_add(&words, "-I.");
    array_each (option, &code->options) {
        const char *name = *option + strspn(*option, "-");
        unit.defaults_to_device |=
            spelling_among(name, strlen(name), "default-device device-as-default-execution-space");
        add_runtime_option(*option, &words);
    }
    unit.step.arguments = nvcc_arguments(&words);
    array_push(&unit.step.arguments, argument_input(path));
    Sources sources = {0};
    array_push(&sources, source_new(path, SOURCE_CODE, code->source, strlen(code->source)));
    Strings paths = {0};
    strings_add(&paths, path);
    for (size_t i = 0; i + 1 < code->headers.count; i += 2) {
        char *name = path_normalize(code->headers.items[i]);
        const char *text = code->headers.items[i + 1];
        if (path_stays_inside(name) && strings_add_new(&paths, name)) {
            array_push(&sources, source_new(name, SOURCE_CODE, text, strlen(text)));
        }
        free(name);
    }
    unit.program = program_new(sources, (Recipe){0});
    strings_free(&paths);
    strings_free(&words);
    return unit;
}

typedef struct UnitSearch {
    const KernelSourceRequest *request;
    KernelUnits units;
    Array(const void *) keys; /* for each unit, its Step in the project or its SnapshotCode */
    char *project_folder;
} UnitSearch;

static char *written(const UnitSearch *search, const Program *program) {
    char *prefix = path_join(search->request->scratch, "unit-");
    char *folder = folder_make_unique(prefix, NULL);
    if (folder) {
        program_write(program, folder, true, NULL);
    }
    free(prefix);
    return folder ? folder : string_copy(search->request->scratch);
}

/* Of one of the two. */
static UnitSet unit_for(UnitSearch *search, const Step *step, const SnapshotCode *code) {
    const void *key = step ? (const void *)step : code;
    for (size_t i = 0; i < search->keys.count; i++) {
        if (search->keys.items[i] == key) {
            return (UnitSet)1 << i;
        }
    }
    if (search->keys.count == MOST_KERNEL_UNITS) {
        return 0;
    }
    KernelUnit unit;
    if (step) {
        const Program *project = search->request->project;
        search->project_folder = search->project_folder ? search->project_folder : written(search, project);
        unit = (KernelUnit){program_retain(project), step_copy(step), string_copy(search->project_folder),
                            false};
    } else {
        unit = runtime_unit(code);
        unit.folder = written(search, unit.program);
    }
    array_push(&search->units.all, unit);
    array_push(&search->keys, key);
    return (UnitSet)1 << (search->keys.count - 1);
}

typedef enum NameEvidence { EVIDENCE_NONE, EVIDENCE_MENTION, EVIDENCE_DEFINITION } NameEvidence;

static NameEvidence evidence_in(const Source *source, const char *name) {
    NameEvidence best = EVIDENCE_NONE;
    size_t count = source_is_compiled(source) && strstr(source->text, name) ? tokens_of(source)->count : 0;
    for (size_t at = 0; at < count; at++) {
        if (lexical_equals(source, at, name)) {
            if (lexical_is(source, at + 1, "(") && lexical_is(source, lexical_skip(source, at + 1), "{")) {
                return EVIDENCE_DEFINITION;
            }
            best = EVIDENCE_MENTION;
        }
    }
    return best;
}

static NameEvidence evidence_of(const Program *project, const Step *step, const char *name) {
    Sources closure = includes_closure(project, step);
    NameEvidence best = EVIDENCE_NONE;
    array_each (source, &closure) {
        NameEvidence found = evidence_in(*source, name);
        best = found > best ? found : best;
    }
    array_free(&closure);
    return best;
}

/* Its host stub has the symbol. The name of an unnamed namespace differs from build to build. */
static bool has_compiled(const KernelSourceRequest *request, const Step *step, const SnapshotLaunch *launch) {
    if (!request->built || !step_unit(step) || !step_is_cuda(step)) {
        return false;
    }
    char *path = path_join(request->built, step->output);
    char *symbol = pattern_replace("\\d+_(GLOBAL__N|INTERNAL)_.*", launch->kernel, "");
    Text object = {0};
    bool has = strlen(symbol) > strlen("_ZN") && file_read(path, &object, NULL) &&
               memmem(text_string(&object), object.size, symbol, strlen(symbol));
    text_free(&object);
    free(symbol);
    free(path);
    return has;
}

static char *bare_name_of(const SnapshotLaunch *launch) {
    char *name = demangle_name(launch->kernel);
    string_set(&name, string_copy(strrchr(name, ':') ? strrchr(name, ':') + 1 : name));
    return name;
}

bool kernel_is_of_project(const KernelSourceRequest *request, const SnapshotLaunch *launch) {
    if (!request->project) {
        return false;
    }
    char *name = bare_name_of(launch);
    bool is = false;
    array_each (source, &request->project->sources) {
        is = is || ((*source)->kind == SOURCE_CODE && strstr((*source)->text, name));
    }
    array_each (step, &request->project->recipe.steps) {
        is = is || has_compiled(request, step, launch);
    }
    free(name);
    return is;
}

/* Without any evidence a macro may have pasted the name together, which is worth a look for the last launch.
 */
static UnitSet project_units(UnitSearch *search, const SnapshotLaunch *launch, NameEvidence least) {
    const Program *project = search->request->project;
    char *name = bare_name_of(launch);
    UnitSet units = 0;
    /* Several units may have kernels of one name, so first only those count whose object has the symbol. */
    for (int round = 2 * EVIDENCE_DEFINITION + 1; !units && round >= 2 * (int)least; round--) {
        int wanted = round / 2;
        bool needs_symbol = round % 2 || (wanted == EVIDENCE_NONE && search->request->built);
        array_each (step, &project->recipe.steps) {
            if (step_unit(step) && step_is_cuda(step) && !step->compiler &&
                __builtin_popcountll(units) < MOST_UNITS_OF_KERNEL &&
                (int)evidence_of(project, step, name) == wanted &&
                (!needs_symbol || has_compiled(search->request, step, launch))) {
                units |= unit_for(search, step, NULL);
            }
        }
    }
    free(name);
    return units;
}

bool step_is_relocatable(const Step *step) {
    array_each (argument, &step->arguments) {
        if (argument->role == ARGUMENT_RELOCATABLE && !string_equal(argument->value, "false")) {
            return true;
        }
    }
    return false;
}

static void add_relocatable(UnitSearch *search) {
    bool is_needed = false;
    array_each (unit, &search->units.all) {
        is_needed |= step_is_relocatable(&unit->step);
    }
    for (size_t i = 0; is_needed && i < search->request->project->recipe.steps.count; i++) {
        const Step *step = &search->request->project->recipe.steps.items[i];
        if (step_unit(step) && step_is_cuda(step) && !step->compiler && step_is_relocatable(step)) {
            search->units.relocatable |= unit_for(search, step, NULL);
        }
    }
}

KernelUnits kernel_units_find(const KernelSourceRequest *request) {
    UnitSearch search = {.request = request};
    array_each (launch, &request->snapshot->launches) {
        NameEvidence least =
            launch == array_last(&request->snapshot->launches) ? EVIDENCE_NONE : EVIDENCE_MENTION;
        array_push(&search.units.of_launch, launch->code && launch->code->source
                                                ? unit_for(&search, NULL, launch->code)
                                            : request->project ? project_units(&search, launch, least)
                                                               : 0);
    }
    add_relocatable(&search);
    array_free(&search.keys);
    free(search.project_folder);
    return search.units;
}

void kernel_units_free(KernelUnits *units) {
    array_each (unit, &units->all) {
        program_release(unit->program);
        step_free(&unit->step);
        free(unit->folder);
    }
    array_free(&units->all);
    array_free(&units->of_launch);
}

char *kernel_nvcc(const KernelSourceRequest *request, const char *folder, const Strings *words, Error *why) {
    char *prefix = path_join(request->scratch, "nvcc-");
    char *own = folder_make_unique(prefix, why);
    free(prefix);
    if (!own) {
        return NULL;
    }
    char *output = path_join(own, "output");
    Strings command = {0}, environment = {0};
    strings_add(&command, request->machine->nvcc);
    strings_extend(&command, words);
    strings_add(&command, "-o");
    strings_add(&command, output);
    strings_take(&environment, string_format("TMPDIR=%s", own));
    Outcome outcome = process_run(&(Command){.words = &command,
                                             .folder = folder,
                                             .environment = &environment,
                                             .limits = {.seconds = NVCC_SECONDS},
                                             .cancel = request->cancel});
    Text made = {0};
    bool succeeded = outcome_succeeded(&outcome) && file_read(output, &made, NULL);
    if (!succeeded) {
        const char *said = text_string(&outcome.output);
        const char *error = strstr(said, "error") ? strstr(said, "error") : said;
        error_set(why, "nvcc does not compile its source apart from the rest (%.*s)",
                  (int)strcspn(error, "\n"), error);
    }
    outcome_free(&outcome);
    strings_free(&command);
    strings_free(&environment);
    folder_remove(own);
    free(own);
    free(output);
    return succeeded ? text_take(&made) : NULL;
}
