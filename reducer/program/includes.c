#include <stdatomic.h>

#include "base/map.h"
#include "base/path.h"
#include "program/source_map.h"

/* The directive whose # is the token at `index`, which is followed by "include" and at least one more. */
static Include read_include(const Source *source, const Tokens *tokens, size_t index) {
    const Token *hash = &tokens->items[index], *name = hash + 2, *last = name;
    while (last + 1 < tokens->items + tokens->count && !last[1].starts_line) {
        last++;
    }
    Include include = {.line = hash->span, .name = {name->span.start, last->span.end}, .computed = true};
    while (include.line.start && strchr(" \t", source->text[include.line.start - 1])) {
        include.line.start--;
    }
    include.line.end = source_line(source, source_line_at(source, last->span.end - 1)).end;
    /* A comment that opens on this line and goes on must stay whole. */
    const char *rest = source->text + last->span.end;
    size_t rest_size = include.line.end - last->span.end;
    if (memmem(rest, rest_size, "/*", 2) && !memmem(rest, rest_size, "*/", 2)) {
        include.line.end = last->span.end;
    }
    if (name->kind == TOKEN_HEADER && name->span.end - name->span.start >= 2) {
        include.name = (Span){name->span.start + 1, name->span.end - 1};
        include.angled = source->text[name->span.start] == '<';
        include.computed = false;
    }
    return include;
}

const Includes *includes_of(const Source *source) {
    Includes *known = source->map->includes;
    if (known) {
        return known;
    }
    Includes *includes = memory_new(sizeof *includes);
    const Tokens *tokens = tokens_of(source);
    for (size_t i = 0; i + 2 < tokens->count; i++) {
        const Token *token = &tokens->items[i];
        if (token->starts_line && token->in_directive && !token[1].starts_line && !token[2].starts_line &&
            (token_is(source, token + 1, "include") || token_is(source, token + 1, "include_next"))) {
            array_push(includes, read_include(source, tokens, i));
        }
    }
    if (atomic_compare_exchange_strong(&source->map->includes, &known, includes)) {
        return includes;
    }
    array_free(includes);
    free(includes);
    return known;
}

static const Source *find_in(const Program *program, const char *folder, const char *name) {
    char *path = path_join(folder, name);
    const Source *found = program_source(program, path);
    free(path);
    return found;
}

/* The compiler searches all -I folders before the -isystem ones. A file never finds itself: that is
 * #include_next. */
static const Source *search_folders(const Program *program, const Step *step, const char *name,
                                    const Source *from) {
    for (int system = 0; system < 2; system++) {
        array_each (argument, &step->arguments) {
            if (argument->role != ARGUMENT_INCLUDE_FOLDER ||
                string_starts(argument->option, "-isystem") != system) {
                continue;
            }
            const Source *found = find_in(program, argument->value, name);
            if (found && found != from) {
                return found;
            }
        }
    }
    return NULL;
}

const Source *includes_resolve(const Program *program, const Step *step, const Source *from,
                               const Include *include) {
    if (include->computed) {
        return NULL;
    }
    char *name = source_slice(from, include->name), *folder = path_folder(from->path);
    const Source *found = include->angled ? NULL : find_in(program, folder, name);
    if (!found && step) {
        found = search_folders(program, step, name, from);
    }
    free(name);
    free(folder);
    return found;
}

typedef struct Closure {
    Sources files;
    Map seen;
} Closure;

static void reach(Closure *closure, const Source *source) {
    if (source && !map_has(&closure->seen, source->path)) {
        map_put(&closure->seen, source->path, NULL);
        array_push(&closure->files, source);
    }
}

static void reach_every_header(Closure *closure, const Program *program) {
    Map units = {0};
    array_each (step, &program->recipe.steps) {
        map_put(&units, step_unit(step) ? step_unit(step) : "", NULL);
    }
    array_each (source, &program->sources) {
        if ((*source)->kind == SOURCE_CODE && !map_has(&units, (*source)->path)) {
            reach(closure, *source);
        }
    }
    map_free(&units, NULL);
}

Sources includes_closure(const Program *program, const Step *step) {
    Closure closure = {0};
    if (step_unit(step)) {
        reach(&closure, program_source(program, step_unit(step)));
    }
    array_each (argument, &step->arguments) {
        if (argument->role == ARGUMENT_FORCED_INCLUDE) {
            const Source *found = find_in(program, ".", argument->value);
            reach(&closure, found ? found : search_folders(program, step, argument->value, NULL));
        }
    }
    bool has_every_header = false;
    for (size_t i = 0; i < closure.files.count; i++) {
        const Source *source = closure.files.items[i];
        array_each (include, includes_of(source)) {
            reach(&closure, includes_resolve(program, step, source, include));
            if (include->computed && !has_every_header) {
                has_every_header = true;
                reach_every_header(&closure, program);
            }
        }
    }
    map_free(&closure.seen, NULL);
    return closure.files;
}
