/* A host command becomes the words of an nvcc command that runs the same one, and nvcc_parse reads those.
 * nvcc regroups a link: inputs, linker flags, then -l libraries, all within one --start-group. So flags
 * whose effect depends on their place are settled here. */
#include "intake/project/steps/translate.h"

#include "base/path.h"
#include "base/pattern.h"
#include "base/process/process.h"
#include "base/shell.h"
#include "intake/project/files/file_kinds.h"
#include "program/nvcc/ptxas_flags.h"
#include "program/variables.h"

/* Flags that nvcc has too, with the value joined or apart. */
static const struct {
    const char *host, *nvcc;
    ArgumentRole role;
} shared_flags[] = {
    {"-D", "-D", ARGUMENT_DEFINE},
    {"-U", "-U", ARGUMENT_DEFINE},
    {"-L", "-L", ARGUMENT_LIBRARY_FOLDER},
    {"-o", "-o", ARGUMENT_INPUT},
};
typedef enum Language { LANGUAGE_ANY, LANGUAGE_C, LANGUAGE_CPP } Language;
static const struct {
    const char *variable, *flag;
    Language language;
} search_paths[] = {{"CPATH", "-I", LANGUAGE_ANY},
                    {"C_INCLUDE_PATH", "-isystem", LANGUAGE_C},
                    {"CPLUS_INCLUDE_PATH", "-isystem", LANGUAGE_CPP},
                    {"LIBRARY_PATH", "-L", LANGUAGE_ANY}};
/* Of the host's flags that start so, the last counts. nvcc would put those that it knows in another order. */
static const char *const last_counts[] = {"-O", "-std="};
static const char *const same_flags[] = {"-c", "-shared", "-g", "-O0", "-O1", "-O2", "-O3", "-w", NULL};
static const char *const no_build_flags[] = {"-E", "-S", "-M", "-MM", "-r", "-fsyntax-only", "-###", NULL};
static const char *const dropped_flags[] = {"-MD", "-MMD",          "-MP",  "-pipe",
                                            "-v",  "-Winvalid-pch", "-m64", NULL};
static const char *const dropped_with_value[] = {"-MF", "-MT", "-MQ", "-MJ", "-include-pch", NULL};
static const char *const linker_flags_with_value[] = {"-z", "-u", "-T", "-e", NULL};
static const char *const group_flags[] = {"--start-group", "--end-group", "-(", "-)", "--push-state", NULL};
static const char *const static_flags[] = {"-Bstatic", "-dn", "-non_shared", NULL};
static const char *const dynamic_flags[] = {"-Bdynamic", "-dy", "-call_shared", NULL};

typedef struct Translation {
    Strings words;
    bool whole_archive, static_only, keeps_unneeded;
    bool past_whole_archive; /* later inputs also go through -Xlinker, to stay behind it */
    bool has_language;
} Translation;

static void add_flag(Translation *out, const char *flag, ArgumentRole role, const char *value) {
    strings_add(&out->words, flag);
    strings_take(&out->words, nvcc_escape(role, value));
}

static void add_library(Translation *out, const char *name) {
    char *library = string_format(out->static_only && name[0] != ':' ? "-l:lib%s.a" : "-l%s", name);
    if (out->whole_archive) {
        add_flag(out, "-Xlinker", ARGUMENT_LINKER, library);
    } else {
        add_flag(out, "-l", ARGUMENT_LIBRARY, library + strlen("-l"));
    }
    free(library);
}

static void add_input(Translation *out, const char *path) {
    if (string_ends(path, ".a") && out->whole_archive) {
        add_flag(out, "-Xlinker", ARGUMENT_LINKER, path);
        out->past_whole_archive = true;
    } else if (string_ends(path, ".o") && out->past_whole_archive) {
        add_flag(out, "-Xlinker", ARGUMENT_LINKER, path);
    } else {
        strings_add(&out->words, path);
    }
}

static void set_whole_archive(Translation *out, bool whole) {
    out->whole_archive = whole;
    add_flag(out, "-Xlinker", ARGUMENT_LINKER, whole ? "--whole-archive" : "--no-whole-archive");
}

static void add_linker_word(Translation *out, const char *word) {
    out->keeps_unneeded |= string_equal(word, "--no-as-needed");
    if (string_ends(word, "-whole-archive")) {
        set_whole_archive(out, !string_ends(word, "-no-whole-archive"));
    } else if (string_equal(word, "--pop-state")) {
        set_whole_archive(out, false);
        out->static_only = false;
    } else if (string_among(word, static_flags) || string_among(word, dynamic_flags)) {
        out->static_only = string_among(word, static_flags);
    } else if (string_starts(word, "-l") && word[2]) {
        add_library(out, word + 2);
    } else if (string_starts(word, "-L") && word[2]) {
        add_flag(out, "-L", ARGUMENT_LIBRARY_FOLDER, word + 2);
    } else if (word[0] != '-' && string_ends(word, ".a")) {
        add_input(out, word);
    } else if (!string_among(word, group_flags) && !string_starts(word, "--dependency-file=") &&
               !(out->keeps_unneeded && string_equal(word, "--as-needed"))) {
        add_flag(out, "-Xlinker", ARGUMENT_LINKER, word);
    }
}

static void add_linker_list(Translation *out, const char *list) {
    Strings words = strings_split(list, ",");
    array_each (word, &words) {
        add_linker_word(out, *word);
    }
    strings_free(&words);
}

/* nvcc knows only the strict dialects. The host compiler heeds the last -std, which is the one passed on. */
static void add_standard(Translation *out, const char *word) {
    Strings groups = {0};
    bool known = pattern_search("^-std=(c|gnu)\\+\\+(03|11|14|17|20)$", word, &groups);
    if (known) {
        strings_take(&out->words, string_format("-std=c++%s", groups.items[2]));
    }
    if (!known || string_equal(groups.items[1], "gnu")) {
        add_flag(out, "-Xcompiler", ARGUMENT_HOST_COMPILER, word);
    }
    strings_free(&groups);
}

static void add_language(Translation *out, const char *language) {
    static const char *const known[] = {"c", "c++", "cuda", NO_LANGUAGE, NULL};
    if (string_among(language, known)) {
        add_flag(out, "-x", ARGUMENT_LANGUAGE, string_equal(language, "cuda") ? "cu" : language);
        out->has_language = !string_equal(language, NO_LANGUAGE);
    } else {
        strings_add(&out->words, "-E"); /* assembly or a precompiled header, which no Step makes */
    }
}

/* The value of the flag `name` at `*at`, or NULL if the word is another flag. Moves past a separate value. */
static const char *take_value(const Strings *words, size_t *at, const char *name) {
    const char *word = words->items[*at];
    if (!string_starts(word, name)) {
        return NULL;
    }
    return word[strlen(name)] ? word + strlen(name) : *at + 1 < words->count ? words->items[++*at] : "";
}

static bool add_flag_with_value(Translation *out, const Strings *words, size_t *at) {
    const char *word = words->items[*at], *value = NULL;
    for (size_t i = 0; i < COUNT_OF(shared_flags); i++) {
        if ((value = take_value(words, at, shared_flags[i].host))) {
            add_flag(out, shared_flags[i].nvcc, shared_flags[i].role, value);
            return true;
        }
    }
    if ((value = take_value(words, at, "-l"))) {
        add_library(out, value);
    } else if ((value = take_value(words, at, "-x"))) {
        add_language(out, value);
    } else if ((value = take_value(words, at, "-Xlinker"))) {
        add_linker_word(out, value);
    } else if (string_among(word, linker_flags_with_value) && (value = take_value(words, at, word))) {
        add_flag(out, "-Xlinker", ARGUMENT_LINKER, word);
        add_flag(out, "-Xlinker", ARGUMENT_LINKER, value);
    } else if (host_flag_takes_value(word) && (value = take_value(words, at, word))) {
        add_flag(out, "-Xcompiler", ARGUMENT_HOST_COMPILER, word);
        add_flag(out, "-Xcompiler", ARGUMENT_HOST_COMPILER, value);
    }
    for (const char *const *name = dropped_with_value; !value && *name; name++) {
        value = take_value(words, at, *name);
    }
    return value != NULL;
}

/* CMake gives clang a precompiled header as `-Xclang -include-pch -Xclang FILE -Xclang -include -Xclang
 * FILE`. Only the header's text is of use. */
static bool skips_precompiled_header(Translation *out, const Strings *words, size_t *at) {
    const char *flag =
        *at + 3 < words->count && string_equal(words->items[*at], "-Xclang") ? words->items[*at + 1] : "";
    if (!string_starts(flag, "-include")) {
        return false;
    }
    *at += 3;
    if (string_equal(flag, "-include")) {
        add_flag(out, "-Xcompiler", ARGUMENT_HOST_COMPILER, flag);
        add_flag(out, "-Xcompiler", ARGUMENT_HOST_COMPILER, words->items[*at]);
    }
    return true;
}

static void add_host_word(Translation *out, const Strings *words, size_t *at) {
    const char *word = words->items[*at];
    if (word[0] != '-') {
        add_input(out, word);
    } else if (string_among(word, same_flags)) {
        strings_add(&out->words, word);
    } else if (string_among(word, no_build_flags) || !word[1]) {
        strings_add(&out->words, "-E");
    } else if (string_starts(word, "-std=")) {
        add_standard(out, word);
    } else if (string_starts(word, "-Wl,")) {
        add_linker_list(out, word + strlen("-Wl,"));
    } else if (!skips_precompiled_header(out, words, at) && !add_flag_with_value(out, words, at) &&
               !string_among(word, dropped_flags) && !string_starts(word, "-Wp,-M")) {
        add_flag(out, "-Xcompiler", ARGUMENT_HOST_COMPILER, word);
    }
}

static bool finds_program(const char *name, const char *program) {
    char *found = path_find_program(name), *real = found ? path_absolute(found) : NULL;
    bool same = string_equal(real, program);
    free(real);
    free(found);
    return same;
}

bool translate_is_default_ptxas(const char *file) {
    char *own = process_output(file, "--version", NULL), *found = process_output("ptxas", "--version", NULL);
    bool same = own && string_equal(own, found);
    free(found);
    free(own);
    return same;
}

char *translate_compiler_name(const Invocation *invocation) {
    if (invocation->tool == TOOL_PTXAS && translate_is_default_ptxas(invocation->program)) {
        return string_copy("ptxas");
    }
    if (finds_program(path_name(invocation->name), invocation->program)) {
        return string_copy(path_name(invocation->name));
    }
    return strchr(invocation->name, '/') ? path_join(invocation->folder, invocation->name)
                                         : string_copy(invocation->program);
}

/* g++ reads a .c file as C++, and gcc knows more extensions than nvcc. */
static bool needs_language(const Invocation *invocation, const char *word) {
    static const char *const plain[] = {".cpp", ".cc", ".cxx", ".cu", NULL};
    if (word[0] == '-' || !name_is_unit(word) || string_among(path_extension(word), plain)) {
        return false;
    }
    return !string_ends(word, ".c") || strstr(path_name(invocation->name), "++");
}

static void drop_overridden(Strings *words, const char *prefix) {
    bool is_overridden = false;
    for (size_t i = words->count; i-- > 0;) {
        bool is_value = i && string_starts(words->items[i - 1], "-X");
        if (string_starts(words->items[i], prefix) && !is_value) {
            if (is_overridden) {
                strings_remove(words, i);
            }
            is_overridden = true;
        }
    }
}

static void translate_host(Translation *out, const Invocation *invocation) {
    if (!finds_program("gcc", invocation->program) && !finds_program("g++", invocation->program)) {
        char *name = translate_compiler_name(invocation);
        add_flag(out, "-ccbin", ARGUMENT_OTHER, name);
        free(name);
    }
    Strings words = nvcc_expand_files(&invocation->words, &invocation->files);
    for (size_t i = 0; i < COUNT_OF(last_counts); i++) {
        drop_overridden(&words, last_counts[i]);
    }
    for (size_t i = 0; i < words.count; i++) {
        bool is_implied = !out->has_language && needs_language(invocation, words.items[i]);
        if (is_implied) {
            add_language(out, "c++");
        }
        add_host_word(out, &words, &i);
        if (is_implied) {
            add_language(out, NO_LANGUAGE);
        }
    }
    strings_add(&out->words, "-nodlink");
    strings_free(&words);
}

/* `ar [--plugin FILE] [-]KEYS ARCHIVE MEMBER...`, where only the keys q and r add members. */
static void translate_archiver(Translation *out, const Invocation *invocation) {
    Strings words = nvcc_expand_files(&invocation->words, &invocation->files);
    bool adds = false, has_keys = false, has_archive = false;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (string_starts(word, "--")) {
            i += string_equal(word, "--plugin") || string_equal(word, "--target");
        } else if (!has_keys || word[0] == '-') {
            adds |= strpbrk(word, "qr") != NULL;
            has_keys = true;
        } else if (!has_archive) {
            add_flag(out, "-o", ARGUMENT_INPUT, word);
            has_archive = true;
        } else {
            strings_add(&out->words, word);
        }
    }
    strings_add(&out->words, adds ? "-lib" : "-E");
    strings_free(&words);
}

static void add_variable_words(Translation *out, const Invocation *invocation, const char *variable) {
    const char *value = map_get(&invocation->variables, variable);
    Strings words = {0};
    if (value && !shell_split(value, &words)) {
        words = strings_split(value, " \t");
    }
    strings_extend(&out->words, &words);
    strings_free(&words);
}

static void translate_nvcc(Translation *out, const Invocation *invocation) {
    const char *host_compiler = map_get(&invocation->variables, "NVCC_CCBIN");
    if (host_compiler && *host_compiler) {
        add_flag(out, "-ccbin", ARGUMENT_OTHER, host_compiler);
    }
    add_variable_words(out, invocation, "NVCC_PREPEND_FLAGS");
    strings_extend(&out->words, &invocation->words);
    add_variable_words(out, invocation, "NVCC_APPEND_FLAGS");
}

Arguments translate_own_variables(void) {
    Invocation invocation = {.tool = TOOL_NVCC};
    for (const char *const *name = variables_restated; *name; name++) {
        map_put(&invocation.variables, *name, string_copy(getenv(*name)));
    }
    Translation out = {0};
    translate_nvcc(&out, &invocation);
    Arguments arguments = nvcc_arguments(&out.words);
    strings_free(&out.words);
    invocation_free(&invocation);
    return arguments;
}

static Language language_of(const Strings *words) {
    Language language = LANGUAGE_C;
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if (string_equal(word, "-x") && i + 1 < words->count) {
            return string_equal(words->items[i + 1], "c") ? LANGUAGE_C : LANGUAGE_CPP;
        }
        language = word[0] != '-' && name_is_unit(word) && !string_ends(word, ".c") ? LANGUAGE_CPP : language;
    }
    return language;
}

/* An empty part of such a list is the current folder. */
static void add_search_paths(Translation *out, const Invocation *invocation) {
    Language language = language_of(&out->words);
    for (size_t i = 0; i < COUNT_OF(search_paths); i++) {
        const char *value = map_get(&invocation->variables, search_paths[i].variable);
        bool applies = search_paths[i].language == LANGUAGE_ANY || search_paths[i].language == language;
        char *list = string_copy(value && *value && applies ? value : NULL), *rest = list;
        for (const char *folder; (folder = strsep(&rest, ":"));) {
            add_flag(out, search_paths[i].flag, ARGUMENT_INCLUDE_FOLDER, *folder ? folder : ".");
        }
        free(list);
    }
}

NvccLine translate_invocation(const Invocation *invocation) {
    if (invocation->tool == TOOL_PTXAS) {
        return ptxas_parse(&invocation->words, &invocation->files);
    }
    Translation out = {0};
    if (invocation->tool == TOOL_NVCC) {
        translate_nvcc(&out, invocation);
    } else if (invocation->tool == TOOL_AR) {
        translate_archiver(&out, invocation);
    } else {
        translate_host(&out, invocation);
    }
    add_search_paths(&out, invocation);
    NvccLine line = nvcc_parse(&out.words, &invocation->files);
    strings_free(&out.words);
    return line;
}

static Argument clang_host_flag(const char *flag) {
    size_t length = strcspn(flag, "=,") + 1;
    char *option = string_slice(flag, flag[length - 1] == '=' ? length : length - 1);
    Argument argument;
    if (string_equal(option, "--cuda-gpu-arch=") || string_equal(option, "--offload-arch=")) {
        argument = argument_new(ARGUMENT_ARCHITECTURE, option, flag + length, false, NULL);
    } else if (flag[length - 1] == ',' && host_flag_takes_value(option)) {
        argument = argument_new(ARGUMENT_OTHER, option, flag + length, true, NULL);
    } else {
        ArgumentRole role = string_equal(flag, "-fgpu-rdc") ? ARGUMENT_RELOCATABLE : ARGUMENT_OTHER;
        argument = argument_new(role, flag, "", false, NULL);
    }
    free(option);
    return argument;
}

void translate_for_clang(Arguments *arguments) {
    for (size_t i = arguments->count; i-- > 0;) {
        Argument *argument = &arguments->items[i];
        string_set(&argument->value, argument_meaning(argument));
        string_set(&argument->option, string_copy(argument_host_option(argument)));
        if (argument->role == ARGUMENT_HOST_COMPILER) {
            Argument own = clang_host_flag(argument->value);
            argument_free(argument);
            *argument = own;
        } else if (argument->role == ARGUMENT_LANGUAGE) {
            string_set(&argument->value, string_copy("cuda"));
        } else if (string_equal(argument->option, "-ccbin")) {
            argument_free(argument);
            array_remove(arguments, i);
        }
    }
}
