/* Drops flags that the Program's own text shows to do nothing: folders in which nothing is found, macros that
 * nothing names, warnings, and what only a shared library needs. */
#include "base/path.h"
#include "base/pattern.h"
#include "passes/kit/steps.h"
#include "passes/pass.h"
#include "program/includes.h"

/* Matched against a flag as it stands on the command line. */
static const char warning_flags[] =
    "^(-Xcompiler )?(-w$|-W(?![lap],)|-pedantic|-pipe$|-fdiagnostics-)|^-diag-|^-Xcudafe .*(diag_|display_)";
static const char shared_library_flags[] = "^-Xcompiler -f(PIC|pic|visibility)|^-Xlinker '?-rpath[=,][^/]";
/* System headers read these, though the Program may never name them. */
static const char system_macros[] = "^(_|NDEBUG|CU|CCCL|THRUST|LIBCUDACXX)";

static bool folder_has(const Program *program, const char *folder, const char *name) {
    char *path = path_join(folder, name);
    bool found = program_source(program, path) != NULL;
    free(path);
    return found;
}

static bool includes_from(const Program *program, const Source *source, const char *folder) {
    char *beside = path_folder(source->path);
    bool found = false;
    for (size_t i = 0; !found && i < includes_of(source)->count; i++) {
        const Include *include = &includes_of(source)->items[i];
        char *name = source_slice(source, include->name);
        found =
            (include->computed && source->kind == SOURCE_CODE) ||
            (folder_has(program, folder, name) && (include->angled || !folder_has(program, beside, name)));
        free(name);
    }
    free(beside);
    return found;
}

static bool names_macro(const Program *program, const Source *source, const char *name) {
    (void)program;
    return memmem(source->text, source->size, name, strlen(name)) != NULL;
}

static bool any_code(const Program *program, bool (*test)(const Program *, const Source *, const char *),
                     const char *subject) {
    array_each (source, &program->sources) {
        if (source_is_compiled(*source) && test(program, *source, subject)) {
            return true;
        }
    }
    return false;
}

static bool has_library_in(const ArgumentList *arguments, const char *folder) {
    bool found = false;
    array_each (argument, arguments) {
        if ((*argument)->role == ARGUMENT_LIBRARY && (*argument)->reads) {
            char *own = path_folder((*argument)->reads), *wanted = path_normalize(folder);
            found |= string_equal(own, wanted);
            free(own);
            free(wanted);
        }
    }
    return found;
}

static bool has_shared_library(const Program *program) {
    bool found = steps_count_kind(&program->recipe, STEP_SHARED) > 0;
    array_each (source, &program->sources) {
        found |= (*source)->kind == SOURCE_DATA && strstr(path_name((*source)->path), ".so") != NULL;
    }
    return found;
}

static bool is_idle(const PassInput *input, const ArgumentList *all, const Argument *flag, Arena *arena) {
    const Program *program = input->program;
    switch (flag->role) {
    case ARGUMENT_INCLUDE_FOLDER:
        return flag->value[0] != '/' && !any_code(program, includes_from, flag->value);
    case ARGUMENT_LIBRARY_FOLDER:
        return flag->value[0] != '/' && !has_library_in(all, flag->value);
    case ARGUMENT_DEFINE: {
        const char *name = arena_copy(arena, flag->value, strcspn(flag->value, "=("));
        return !pattern_search(system_macros, name, NULL) && !any_code(program, names_macro, name);
    }
    default: {
        const char *spelling = argument_spelling(arena, flag);
        return (input->failure->phase != PHASE_BUILD && pattern_search(warning_flags, spelling, NULL)) ||
               (pattern_search(shared_library_flags, spelling, NULL) && !has_shared_library(program));
    }
    }
}

static void propose(const PassInput *input, Proposals *out) {
    ArgumentList arguments = steps_arguments(&input->program->recipe);
    array_each (argument, &arguments) {
        if (!argument_is_input(*argument) && is_idle(input, &arguments, *argument, &out->arena)) {
            proposals_begin(out);
            proposals_remove_argument(out, NULL, *argument);
        }
    }
    array_free(&arguments);
}

const Pass pass_idle_flags = {.name = "idle-flags", .style = PASS_TIDY, .prunes = true, .propose = propose};
