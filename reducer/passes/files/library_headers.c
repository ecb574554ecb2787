/* With --deep, puts the preprocessed text of Thrust, CUB or any other library in the place of a unit's
 * #include lines. That is far easier to cut than their files; system_headers.c is for code that needs their
 * macros. */
#include "analysis/clang/expanded.h"
#include "base/file.h"
#include "base/path.h"
#include "passes/kit/units.h"

/* A copy of the step that finds the Program's files below `folder`. */
static Step step_in_folder(const Step *step, const char *folder) {
    Step copy = step_copy(step);
    array_each (argument, &copy.arguments) {
        if (folder && argument->role == ARGUMENT_INCLUDE_FOLDER) {
            string_set(&argument->value, path_join(folder, argument->value));
        }
    }
    return copy;
}

/* `folder` holds the Program's files, unless it is NULL. */
static void propose_in(const PassInput *input, UnitText unit, const char *folder, Proposals *out) {
    Text lines = {0};
    Array(Span) places = {0};
    array_each (include, includes_of(unit.source)) {
        const Source *header = includes_resolve(input->program, unit.step, unit.source, include);
        if (folder && header && source_is_dependency(header)) {
            text_format(&lines, "#include \"%s/%s\"\n", folder, header->path);
            array_push(&places, include->line);
        } else if (!include->computed && !header) {
            text_format(&lines, "#include <%.*s>\n", (int)(include->name.end - include->name.start),
                        unit.source->text + include->name.start);
            array_push(&places, include->line);
        }
    }
    Step step = step_in_folder(unit.step, folder);
    Strings forms =
        places.count ? expanded_headers(input->machine, &step, text_string(&lines)) : (Strings){0};
    step_free(&step);
    array_each (form, &forms) {
        proposals_begin(out);
        proposals_rewrite(out, unit.source, places.items[0]);
        proposals_write(out, *form);
        for (size_t i = 1; i < places.count; i++) {
            proposals_delete(out, unit.source, places.items[i]);
        }
    }
    strings_free(&forms);
    array_free(&places);
    text_free(&lines);
}

/* Returns the new folder; NULL if there is no library. */
static char *write_libraries(const Program *program) {
    Sources libraries = program_libraries(program);
    char *prefix = path_join(getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp", "cured-libraries-");
    char *folder = libraries.count ? folder_make_unique(prefix, NULL) : NULL;
    array_each (source, &program->sources) {
        if (folder && source_is_compiled(*source)) {
            source_write(*source, folder, false, NULL);
        }
    }
    free(prefix);
    array_free(&libraries);
    return folder;
}

static void propose(const PassInput *input, Proposals *out) {
    UnitTexts units = input->deep ? units_of(input->program) : (UnitTexts){0};
    char *folder = units.count ? write_libraries(input->program) : NULL;
    array_each (unit, &units) {
        propose_in(input, *unit, folder, out);
    }
    if (folder) {
        folder_remove(folder);
    }
    free(folder);
    array_free(&units);
}

const Pass pass_library_headers = {.name = "library-headers",
                                   .style = PASS_CHOOSE,
                                   .preserves = PRESERVES_MEANING,
                                   .may_grow = true,
                                   .propose = propose};
