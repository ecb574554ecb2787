#include "program/program.h"

#include "base/file.h"
#include "base/path.h"
#include "program/token.h"

static int compare_sources(const void *left, const void *right) {
    return strcmp((*(const Source *const *)left)->path, (*(const Source *const *)right)->path);
}

const Program *program_new(Sources sources, Recipe recipe) {
    Program *program = memory_new(sizeof *program);
    array_sort(&sources, compare_sources);
    program->sources = sources;
    program->recipe = recipe;
    program->references = 1;
    program->hash = recipe_hash(&recipe);
    array_each (source, &sources) {
        program->hash = hash_add(hash_add_string(program->hash, (*source)->path), (*source)->hash);
        /* Taking a library in is a step of the search, though no byte changes. */
        if ((*source)->kind == SOURCE_LIBRARY) {
            program->hash = hash_add_number(program->hash, SOURCE_LIBRARY);
        }
    }
    return program;
}

const Program *program_retain(const Program *program) {
    ((Program *)program)->references++;
    return program;
}

void program_release(const Program *program) {
    Program *owned = (Program *)program;
    if (!owned || --owned->references > 0) {
        return;
    }
    array_each (source, &owned->sources) {
        source_release(*source);
    }
    array_free(&owned->sources);
    recipe_free(&owned->recipe);
    free(owned->index);
    free(owned);
}

const Source *program_source(const Program *program, const char *path) {
    if (!path || !program->sources.count) {
        return NULL;
    }
    const Source *key = &(Source){.path = (char *)path};
    const Source *const *found =
        bsearch(&key, program->sources.items, program->sources.count, sizeof key, compare_sources);
    return found ? *found : NULL;
}

bool program_is_bare(const Program *program) {
    return program->recipe.steps.count == 0 &&
           program->sources.count == (program_source(program, RECIPE_INPUT) != NULL);
}

Sources program_libraries(const Program *program) {
    Sources libraries = {0};
    array_each (source, &program->sources) {
        bool is_new = (*source)->kind == SOURCE_LIBRARY;
        for (size_t i = libraries.count; is_new && i-- > 0;) {
            is_new = !source_shares_library(libraries.items[i], *source);
        }
        if (is_new) {
            array_push(&libraries, *source);
        }
    }
    return libraries;
}

static Strings program_folders(const Program *program) {
    Strings folders = {0};
    array_each (step, &program->recipe.steps) {
        char *folder = path_folder(step->output);
        strings_add_new(&folders, folder);
        free(folder);
    }
    strings_add_new(&folders, program->recipe.run_folder ? program->recipe.run_folder : ".");
    return folders;
}

static bool make_folders(const Program *program, const char *folder, Error *error) {
    Strings needed = program_folders(program);
    bool done = true;
    array_each (name, &needed) {
        char *path = path_join(folder, *name);
        done = done && folder_make(path, error);
        free(path);
    }
    strings_free(&needed);
    return done;
}

bool program_write(const Program *program, const char *folder, bool may_link, Error *error) {
    bool done = make_folders(program, folder, error);
    array_each (source, &program->sources) {
        done = done && source_write(*source, folder, may_link, error);
    }
    return done;
}

/* A user's script may write to any file, and so gets copies. */
bool program_write_linked(const Program *program, const char *folder, const char *shelf, bool may_link,
                          Error *error) {
    bool done = make_folders(program, folder, error);
    array_each (source, &program->sources) {
        bool is_shelved = (*source)->kind == SOURCE_LIBRARY && program->recipe.steps.count > 0;
        done = done && ((is_shelved && source_link(*source, folder, shelf)) ||
                        source_write(*source, folder, may_link, error));
    }
    return done;
}

static size_t count_code_lines(const Source *source) {
    size_t lines = 0;
    uint32_t counted_until = 0;
    array_each (token, tokens_of(source)) {
        if (token->span.end > counted_until) {
            uint32_t first =
                source_line_at(source, token->span.start < counted_until ? counted_until : token->span.start);
            uint32_t last = source_line_at(source, token->span.end - 1);
            lines += last - first + 1;
            counted_until = source_line(source, last).end;
        }
    }
    return lines;
}

static size_t recipe_size(const Recipe *recipe) {
    Strings words = strings_split(recipe->run ? recipe->run : "", " ");
    size_t size =
        words.count + recipe->environment.count + recipe->inherited.count + (recipe->run_folder != NULL);
    strings_free(&words);
    array_each (step, &recipe->steps) {
        size += 1 + step->arguments.count;
    }
    return size;
}

void size_add_code(Size *size, const Source *source) {
    size->files++;
    size->lines += count_code_lines(source);
    size->tokens += tokens_of(source)->count;
}

Size program_size(const Program *program) {
    Size size = {.recipe = recipe_size(&program->recipe)};
    array_each (item, &program->sources) {
        const Source *source = *item;
        size.bytes += source->size;
        if (source->kind == SOURCE_LIBRARY) {
            continue;
        }
        if (source->kind == SOURCE_DATA) {
            size.recipe++;
            continue;
        }
        size_add_code(&size, source);
    }
    return size;
}
