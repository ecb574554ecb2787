#include "intake/snapshot/source/source_expansion.h"

#include <ctype.h>

#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "program/nvcc/nvcc_flags.h"

char *line_marker_read(const char *line, uint32_t *number, const char **flags) {
    if (line[0] != '#' || line[1] != ' ' || !isdigit((unsigned char)line[2])) {
        return NULL;
    }
    char *after = NULL;
    *number = (uint32_t)strtoul(line + 2, &after, 10);
    if (!string_starts(after, " \"")) {
        return NULL;
    }
    size_t length = strcspn(after + 2, "\"\n");
    *flags = after + 2 + length + (after[2 + length] == '"');
    return string_slice(after + 2, length);
}

const Source *kernel_unit_file(const KernelUnit *unit, const char *file) {
    char *path = path_normalize(file);
    const Source *source = program_source(unit->program, path);
    free(path);
    return source && !source_is_dependency(source) ? source : NULL;
}

typedef struct Sifting {
    const KernelUnit *unit;
    char *toolkit;
    Strings folders;   /* that the step names, without the system's own */
    Map entered;       /* each ending of the path of a file whose text stays, to its Source if it is own */
    char *file;        /* the current one */
    unsigned skipping; /* how deep within standard headers */
    Text kept;
} Sifting;

static bool is_standard(const Sifting *sifting, const char *file, bool is_system) {
    char *path = path_absolute(file);
    bool is_named = false;
    array_each (folder, &sifting->folders) {
        is_named |= path_below(*folder, path) != NULL;
    }
    bool is_toolkit = path_below(sifting->toolkit, path) != NULL;
    string_set(&path, path_normalize(file)); /* a toolkit may be a tree of links into other packages */
    is_toolkit |= path_below(sifting->toolkit, path) != NULL;
    free(path);
    return file[0] == '/' && (is_toolkit || (is_system && !is_named));
}

static void note_entered(Sifting *sifting, const char *file) {
    char *path = path_normalize(file);
    const Source *own = kernel_unit_file(sifting->unit, path);
    for (const char *ending = path; ending; ending = strchr(ending, '/') ? strchr(ending, '/') + 1 : NULL) {
        if (!map_get(&sifting->entered, ending)) {
            map_put(&sifting->entered, ending, (void *)own);
        }
    }
    free(path);
}

static void follow_marker(Sifting *sifting, const char *file, uint32_t number, const char *flags) {
    bool enters = string_starts(flags, " 1");
    if (enters && (sifting->skipping || is_standard(sifting, file, string_starts(flags, " 1 3")))) {
        sifting->skipping++;
    } else if (enters) {
        note_entered(sifting, file);
    } else if (sifting->skipping && string_starts(flags, " 2")) {
        sifting->skipping--;
    }
    if (!sifting->skipping) {
        string_set(&sifting->file, string_copy(file));
        text_format(&sifting->kept, "# %u \"%s\"\n", number, file);
    }
}

/* The compiler's own macros stay unexpanded too. */
static bool is_predefined(const Sifting *sifting, const char *line) {
    return string_equal(sifting->file, "<built-in>") ||
           (string_equal(sifting->file, "<command-line>") && string_starts(line, "#define _"));
}

static void sift(Sifting *sifting, const char *text, UnitExpansion *expansion) {
    for (const char *line = text, *end; *line; line = end + (*end != 0)) {
        end = line + strcspn(line, "\n");
        uint32_t number = 0;
        const char *flags = NULL;
        char *file = line_marker_read(line, &number, &flags);
        if (file) {
            follow_marker(sifting, file, number, flags);
        } else if (!sifting->skipping && !is_predefined(sifting, line)) {
            bool includes = string_starts(line + strspn(line, " \t"), "#include") && strchr(">\"", end[-1]);
            if (includes) {
                const char *name = line + strcspn(line, "<\"");
                array_push(&expansion->includes,
                           (WrittenInclude){.name = string_slice(name, (size_t)(end - name)),
                                            .includer = string_copy(sifting->file)});
            }
            text_append(&sifting->kept, line, includes ? 0 : (size_t)(end - line));
            text_char(&sifting->kept, '\n');
        }
        free(file);
    }
}

/* No marker follows the directive for a header that was read before, so only its name tells. */
static void classify(const Sifting *sifting, WrittenInclude *include) {
    const char *name = include->name + 1;
    while (strstr(name, "./")) {
        name = strstr(name, "./") + 2;
    }
    char *ending = string_slice(name, strcspn(name, ">\""));
    include->is_standard = !map_has(&sifting->entered, ending);
    include->is_own = map_get(&sifting->entered, ending);
    free(ending);
}

static char *with_directives_done(const KernelSourceRequest *request, Sifting *sifting, Error *why) {
    Strings words = strings_split("-E -w -Xcompiler=-fdirectives-only,-dI", " ");
    strings_take(&words, string_format("-arch=%s", request->snapshot->architecture));
    array_each (argument, &sifting->unit->step.arguments) {
        if (argument->role != ARGUMENT_ARCHITECTURE && argument->role != ARGUMENT_RELOCATABLE) {
            argument_words(argument, &words);
        }
        if (argument->role == ARGUMENT_INCLUDE_FOLDER && argument->value[0] == '/') {
            char *folder = argument_meaning(argument);
            string_set(&folder, path_absolute(folder));
            if (!string_equal(folder, "/usr/include")) {
                strings_add(&sifting->folders, folder);
            }
            free(folder);
        }
    }
    char *text = kernel_nvcc(request, sifting->unit->folder, &words, why);
    strings_free(&words);
    return text;
}

static char *with_macros_expanded(const KernelSourceRequest *request, const Text *text, Error *why) {
    char *prefix = path_join(request->scratch, "expansion-");
    char *folder = folder_make_unique(prefix, why);
    char *path = folder ? path_join(folder, "unit.cpp") : NULL;
    Strings words = strings_split("-E -w -Xcompiler=-undef,-nostdinc unit.cpp", " ");
    char *expanded = path && file_write(path, text_string(text), text->size, why)
                         ? kernel_nvcc(request, folder, &words, why)
                         : NULL;
    if (folder) {
        folder_remove(folder);
    }
    strings_free(&words);
    free(path);
    free(folder);
    free(prefix);
    return expanded;
}

UnitExpansion expansion_of(const KernelSourceRequest *request, const KernelUnit *unit, Error *why) {
    UnitExpansion expansion = {0};
    const char *toolkit = request->machine->toolkit;
    bool has_own_folder = toolkit && !string_equal(toolkit, "/usr");
    Sifting sifting = {.unit = unit, .toolkit = path_absolute(has_own_folder ? toolkit : "/usr/lib/cuda")};
    char *whole = with_directives_done(request, &sifting, why);
    if (whole) {
        sift(&sifting, whole, &expansion);
        expansion.text = with_macros_expanded(request, &sifting.kept, why);
    }
    array_each (include, &expansion.includes) {
        classify(&sifting, include);
    }
    free(whole);
    free(sifting.toolkit);
    free(sifting.file);
    strings_free(&sifting.folders);
    map_free(&sifting.entered, NULL);
    text_free(&sifting.kept);
    return expansion;
}

void expansion_free(UnitExpansion *expansion) {
    array_each (include, &expansion->includes) {
        free(include->name);
        free(include->includer);
    }
    array_free(&expansion->includes);
    free(expansion->text);
}
