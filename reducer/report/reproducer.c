/* Gathers the files of repro/: the Program's own, repro.sh, the control's patch and the user's test. */
#include "base/file.h"
#include "base/pattern.h"
#include "program/variables.h"
#include "report/privacy.h"
#include "report/script.h"

static const Source *source_from_text(const char *path, const char *text, size_t size, bool executable) {
    SourceBuilder *builder = source_builder_new();
    source_builder_write(builder, text, size, (Place){0});
    return source_builder_finish(builder, path, SOURCE_DATA, executable);
}

/* The file without the private folders in its text; the same Source if it names none. */
static const Source *scrub(const Source *source, const Privacy *privacy) {
    if (!source->text || memchr(source->text, '\0', source->size)) {
        return source_retain(source);
    }
    SourceBuilder *builder = NULL;
    uint32_t copied = 0;
    for (uint32_t at = 0; at < source->size; at++) {
        const PrivateFolder *folder = at >= copied ? privacy_folder_at(privacy, source->text, at) : NULL;
        if (folder) {
            Span path = {at, at + (uint32_t)strlen(folder->path)};
            const char *stand_in = string_equal(folder->stand_in, PRIVACY_HOME) ? "$HOME" : ".";
            builder = builder ? builder : source_builder_new();
            source_builder_copy(builder, source, (Span){copied, at});
            source_builder_write(builder, stand_in, strlen(stand_in), source_origin(source, path));
            copied = path.end;
        }
    }
    if (!builder) {
        return source_retain(source);
    }
    source_builder_copy(builder, source, (Span){copied, (uint32_t)source->size});
    const Source *scrubbed = source_builder_finish(builder, source->path, source->kind, source->executable);
    if (source->kind != SOURCE_LIBRARY) {
        return scrubbed;
    }
    const Source *marked = source_in_library(scrubbed, source->path, &source->library);
    source_release(scrubbed);
    return marked;
}

static void scrub_all(Sources *files, const ReproducerOptions *options) {
    Privacy privacy = privacy_of_folders(options->project, options->scratch);
    array_each (file, files) {
        const Source *scrubbed = scrub(*file, &privacy);
        source_release(*file);
        *file = scrubbed;
    }
    privacy_free(&privacy);
}

static bool add_test(Sources *files, const char *test, const char *name, bool scrubbed, Error *error) {
    Text text = {0};
    bool read = file_read(test, &text, error);
    if (read && scrubbed && strlen(text_string(&text)) == text.size) {
        char *bare = pattern_replace("^[ \\t]*#(?!!).*\\n", text_string(&text), "");
        array_push(files, source_from_text(name, bare, strlen(bare), true));
        free(bare);
    } else if (read) {
        array_push(files, source_from_text(name, text_string(&text), text.size, true));
    }
    text_free(&text);
    return read;
}

/* What the script is checked with: only the variables that it asks for. */
static Recipe recipe_of_check(const Program *program) {
    Recipe recipe = {.is_sealed = true, .inherited = strings_copy(&program->recipe.inherited)};
    array_each (variable, &program->recipe.environment) {
        if (!variable_is_public(program, *variable)) {
            strings_add(&recipe.environment, *variable);
        }
    }
    return recipe;
}

const Program *reproducer_new(const Program *program, const ReproducerOptions *options, Error *error) {
    if (program_source(program, SCRIPT_NAME)) {
        error_set(error,
                  "the failure needs the project's own " SCRIPT_NAME ", and the reproducer needs that name\n"
                  "  rename that file, and run cured again");
        return NULL;
    }
    ScriptNames names = script_names(program, options->goal);
    Sources files = {0};
    if (options->goal->test && !add_test(&files, options->goal->test, names.test, options->scrubbed, error)) {
        script_names_free(&names);
        return NULL;
    }
    array_each (source, &program->sources) {
        array_push(&files, source_retain(*source));
    }
    if (options->control_patch) {
        const char *patch = options->control_patch;
        array_push(&files, source_from_text(names.patch, patch, strlen(patch), false));
    }
    if (options->scrubbed) {
        scrub_all(&files, options);
    }
    char *script = script_write(program, options, &names);
    array_push(&files, source_from_text(SCRIPT_NAME, script, strlen(script), true));
    free(script);
    script_names_free(&names);
    return program_new(files, recipe_of_check(program));
}
