/* The project as it lies, without a build. */
#include "base/file.h"
#include "base/path.h"
#include "intake/project/capture.h"
#include "intake/project/files/bounds.h"
#include "intake/project/files/file_kinds.h"
#include "intake/project/files/library_marks.h"
#include "intake/project/files/survey.h"

/* Of a single file, the neighbours do not count: a test script gets the file alone. */
static bool is_own_file(const Workspace *workspace, const SurveyEntry *entry) {
    return workspace->single_file ? string_equal(entry->path, workspace->single_file)
                                  : S_ISREG(entry->status.st_mode) && entry->kind != ENTRY_SHARED &&
                                        entry->kind != ENTRY_CMAKE_CACHE;
}

static bool add_file(const Workspace *workspace, const SurveyEntry *entry, Sources *sources, Error *error) {
    char *file = path_join(workspace->project, entry->path);
    const Source *source;
    if (string_ends(file, ".ptx")) {
        source = source_read(entry->path, SOURCE_PTX, file, error);
    } else if (workspace->single_file || name_is_code(file)) {
        source = read_code(entry->path, SOURCE_CODE, file, error);
    } else {
        source = source_read(entry->path, SOURCE_DATA, file, error);
    }
    if (source) {
        array_push(sources, source);
    }
    free(file);
    return source != NULL;
}

const Program *capture_files(const char *project, const char *ignore, const Strings *libraries,
                             Error *error) {
    Workspace workspace;
    Entries entries = {0};
    Sources sources = {0};
    bool sound = workspace_open(&workspace, project, ignore, NULL, error) &&
                 survey_project(&workspace, &entries, error);
    array_each (entry, &entries) {
        sound = sound && (!is_own_file(&workspace, entry) || add_file(&workspace, entry, &sources, error));
    }
    entries_free(&entries);
    const Program *program = program_new(sources, (Recipe){0});
    program = sound ? libraries_mark(&workspace, libraries, program) : program;
    workspace_free(&workspace);
    if (!sound) {
        program_release(program);
    }
    return sound ? program : NULL;
}

/* Products and logs do not count, so that building or reducing the project is no change.
 * Large data counts by its size. */
static Hash add_content(Hash hash, const Workspace *workspace, const SurveyEntry *entry) {
    char *file = path_join(workspace->project, entry->path);
    Text text = {0};
    if (string_equal(entry->path, workspace->single_file) ||
        (!file_is_product(file) && !string_ends(file, ".log") && !string_ends(file, ".out"))) {
        if (entry->status.st_size <= MOST_COPIED_FILE_BYTES || name_is_code(file)) {
            file_read(file, &text, NULL);
        }
        hash = hash_add_number(hash_add_string(hash, entry->path), (uint64_t)entry->status.st_size);
        hash = hash_add(hash, hash_bytes(text_string(&text), text.size));
    }
    text_free(&text);
    free(file);
    return hash;
}

Hash capture_project_hash(const char *project, const char *ignore) {
    Workspace workspace;
    Entries entries = {0};
    Hash hash = {0};
    if (workspace_open(&workspace, project, ignore, NULL, NULL) &&
        survey_project(&workspace, &entries, NULL)) {
        array_each (entry, &entries) {
            bool is_header = entry->kind == ENTRY_FILE && !name_is_unit(entry->path);
            if (is_own_file(&workspace, entry) || is_header) {
                hash = add_content(hash, &workspace, entry);
            }
        }
    }
    entries_free(&entries);
    workspace_free(&workspace);
    return hash;
}
