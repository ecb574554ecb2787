#include "passes/present/relocate.h"

#include "base/path.h"
#include "base/shell.h"
#include "passes/kit/units.h"
#include "passes/kit/visit.h"
#include "passes/present/library_folders.h"

static const char *new_path(const Map *paths, const char *path) {
    return map_has(paths, path) ? map_get(paths, path) : path;
}

static bool has_computed_include(const Program *program) {
    array_each (source, &program->sources) {
        for (size_t i = 0; (*source)->kind == SOURCE_CODE && i < includes_of(*source)->count; i++) {
            if (includes_of(*source)->items[i].computed) {
                return true;
            }
        }
    }
    return false;
}

/* The words of the run command, if it is a simple one in the Program's folder. The caller frees the list. */
static Strings run_words(const Recipe *recipe) {
    Strings words = {0};
    if (recipe->run && !recipe->run_folder) {
        shell_split(recipe->run, &words);
    }
    return words;
}

static const char *without_dot(const char *word) {
    return string_starts(word, "./") ? word + 2 : word;
}

static bool is_named_in_code(const Program *program, const char *path) {
    char *plain = string_format("\"%s\"", path), *dotted = string_format("\"./%s\"", path);
    bool is_named = false;
    array_each (source, &program->sources) {
        is_named = is_named || ((*source)->kind == SOURCE_CODE &&
                                (strstr((*source)->text, plain) || strstr((*source)->text, dotted)));
    }
    free(dotted);
    free(plain);
    return is_named && !program->recipe.run_folder;
}

bool relocate_can_move(const Program *program, const Source *source) {
    if (source->kind == SOURCE_LIBRARY) {
        return false;
    }
    if (source->kind == SOURCE_CODE) {
        return program->recipe.steps.count > 0 && !has_computed_include(program);
    }
    Strings words = run_words(&program->recipe);
    bool is_argument = false;
    array_each (word, &words) {
        is_argument = is_argument || string_equal(without_dot(*word), source->path);
    }
    strings_free(&words);
    return (is_argument || is_named_in_code(program, source->path)) && source->text && !source->executable;
}

Map relocate_taken_paths(const Program *program) {
    Map taken = {0};
    map_put(&taken, "repro.sh", NULL);
    array_each (source, &program->sources) {
        map_put(&taken, (*source)->path, NULL);
    }
    array_each (step, &program->recipe.steps) {
        map_put(&taken, step->output, NULL);
    }
    return taken;
}

/* For each file, a step that reads it, by which its includes are resolved. */
static Map find_readers(const Program *program) {
    Map readers = {0};
    array_each (step, &program->recipe.steps) {
        Sources closure = includes_closure(program, step);
        array_each (source, &closure) {
            map_put(&readers, (*source)->path, step);
        }
        array_free(&closure);
    }
    return readers;
}

/* The token's new text, or NULL. An include comes to name its file directly, so that it needs no -I folder;
 * a string that is the path of a data file or an output follows it. */
static const char *redirect_token(const Program *program, const Source *source, const Step *reader,
                                  const Token *token, const LibraryFolders *layout, Arena *arena) {
    const Map *paths = &layout->paths;
    for (size_t i = 0; token->kind == TOKEN_HEADER && i < includes_of(source)->count; i++) {
        const Include *include = &includes_of(source)->items[i];
        const Source *header = span_contains(token->span, include->name)
                                   ? includes_resolve(program, reader, source, include)
                                   : NULL;
        if (header && header->kind == SOURCE_LIBRARY &&
            library_folders_find(layout,
                                 arena_copy(arena, source->text + include->name.start,
                                            include->name.end - include->name.start),
                                 new_path(paths, header->path))) {
            return NULL;
        }
        if (header) {
            return units_include_text(new_path(paths, source->path), new_path(paths, header->path), arena);
        }
    }
    uint32_t size = token->span.end - token->span.start;
    if (token->kind != TOKEN_STRING || size < 2) {
        return NULL;
    }
    const char *written = arena_copy(arena, source->text + token->span.start + 1, size - 2);
    const char *path = map_get(paths, without_dot(written));
    return path ? arena_format(arena, "\"%s%s\"", without_dot(written) == written ? "" : "./", path) : NULL;
}

static void move_file(const Program *program, const Source *source, const Step *reader,
                      const LibraryFolders *layout, Proposals *out) {
    const char *path = new_path(&layout->paths, source->path);
    uint32_t done = 0;
    proposals_create_file(out, path, source->kind);
    for (size_t i = 0; source->kind == SOURCE_CODE && i < tokens_of(source)->count; i++) {
        const Token *token = &tokens_of(source)->items[i];
        const char *text = redirect_token(program, source, reader, token, layout, &out->arena);
        if (text) {
            proposals_copy(out, source, (Span){done, token->span.start});
            proposals_write_for(out, text, source, token->span);
            done = token->span.end;
        }
    }
    proposals_copy(out, source, (Span){done, (uint32_t)source->size});
    if (!string_equal(path, source->path)) {
        proposals_remove_file(out, source->path);
    }
}

/* "-lshapes" for "libshapes.so". The caller frees the result. */
static char *library_name(const char *path) {
    const char *name = path_name(path) + (string_starts(path_name(path), "lib") ? strlen("lib") : 0);
    return string_slice(name, strcspn(name, "."));
}

static void redirect_argument(Argument *argument, const Map *paths) {
    const char *path = map_get(paths, argument->reads ? argument->reads : argument->value);
    if (path) {
        string_set(&argument->value,
                   argument->role == ARGUMENT_LIBRARY ? library_name(path) : string_copy(path));
        string_set(&argument->reads, argument->reads ? string_copy(path) : NULL);
    }
    /* A soname repeats the library's name. */
    for (size_t i = 0; argument->role == ARGUMENT_LINKER && i < paths->entries.count; i++) {
        const MapEntry *entry = &paths->entries.items[i];
        if (strstr(argument->value, "soname") && string_ends(argument->value, path_name(entry->key))) {
            string_set(&argument->value,
                       string_replace(argument->value, path_name(entry->key), path_name(entry->value)));
        }
    }
}

static void redirect_run(Recipe *recipe, const Map *paths) {
    Strings words = run_words(recipe);
    bool changes = false;
    array_each (word, &words) {
        const char *path = map_get(paths, without_dot(*word));
        if (path) {
            string_set(word, string_format("%s%s", word == words.items ? "./" : "", path));
            changes = true;
        }
    }
    if (changes) {
        string_set(&recipe->run, shell_join(&words));
    }
    strings_free(&words);
}

static void redirect_step(Step *step, const LibraryFolders *layout, bool moves_code) {
    string_set(&step->output, string_copy(new_path(&layout->paths, step->output)));
    Arguments arguments = step->arguments;
    step->arguments = (Arguments){0};
    array_each (argument, &arguments) {
        if (moves_code && argument->role == ARGUMENT_INCLUDE_FOLDER && argument->value[0] != '/') {
            library_folders_follow(layout, argument, step);
            argument_free(argument);
        } else {
            redirect_argument(argument, &layout->paths);
            array_push(&step->arguments, *argument);
        }
    }
    array_free(&arguments);
}

void relocate(const Program *program, const Map *wanted, Proposals *out) {
    Map readers = find_readers(program);
    LibraryFolders layout = library_folders_new(program, &readers, wanted, &out->arena);
    bool changes = false, moves_code = false;
    array_each (entry, &layout.paths.entries) {
        const Source *source = program_source(program, entry->key);
        changes = changes || !string_equal(entry->key, entry->value);
        moves_code = moves_code || (source && source_is_compiled(source));
    }
    if (changes) {
        proposals_begin(out);
        array_each (source, &program->sources) {
            if (map_has(&layout.paths, (*source)->path) || (*source)->kind == SOURCE_CODE) {
                move_file(program, *source, map_get(&readers, (*source)->path), &layout, out);
            }
        }
        Recipe *recipe = proposals_change_recipe(out, &program->recipe);
        array_each (step, &recipe->steps) {
            redirect_step(step, &layout, moves_code);
        }
        redirect_run(recipe, &layout.paths);
    }
    library_folders_free(&layout);
    map_free(&readers, NULL);
}
