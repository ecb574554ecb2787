/* Reads the words of an nvcc command one by one, by the table of flags. */
#include "program/nvcc/nvcc_flags.h"

#include "base/pattern.h"
#include "program/nvcc/nvcc_quoting.h"
#include "program/nvcc/nvcc_table.h"
#include "program/nvcc/ptxas_flags.h"

static const char input_pattern[] = "(?i)\\.(cuh?|c|cc|[ch](pp|xx|\\+\\+)|hh?|inl|ii?|s|ptx|cubin|fatbin|"
                                    "ltoir|o|obj|lo|a|lib|res|so[.\\d]*)\\z";

static const char *const host_flags_with_value[] = {
    "-D", "-U", "--param", "-Xclang", "-target", "-Xassembler", "-Xpreprocessor", "-mllvm", NULL};

/* They only change how diagnostics look, or speak to a build system's scan for modules. */
static const char *const dropped_host_prefixes[] = {
    "-fdiagnostics-color", "-fcolor-diagnostics", "-fdiagnostics-urls", "-fdiagnostics-format", "-fdeps-",
    "-fmodule-mapper="};

typedef enum PathUse {
    PATH_FOLDER,
    PATH_FORCED,
    PATH_PREFIX,      /* for the next */
    PATH_WITH_PREFIX, /* a folder */
    PATH_OF_MACHINE,  /* stays a host flag, in one word */
} PathUse;

/* The flags of gcc and clang that say where headers are. Each comes before any that its name starts with. */
typedef struct PathFlag {
    const char *name, *same_as;
    PathUse use;
} PathFlag;

static const PathFlag path_flags[] = {
    {"-I", "-I", PATH_FOLDER},
    {"-iquote", "-iquote", PATH_FOLDER},
    {"-isystem", "-isystem", PATH_FOLDER},
    {"-cxx-isystem", "-isystem", PATH_FOLDER},
    {"-idirafter", "-idirafter", PATH_FOLDER},
    {"--include-directory-after", "-idirafter", PATH_FOLDER},
    {"--include-directory", "-I", PATH_FOLDER},
    {"-include", "-include", PATH_FORCED},
    {"--include", "-include", PATH_FORCED},
    {"-imacros", "-imacros", PATH_FORCED},
    {"--imacros", "-imacros", PATH_FORCED},
    {"-iprefix", NULL, PATH_PREFIX},
    {"--include-prefix", NULL, PATH_PREFIX},
    {"-iwithprefixbefore", "-I", PATH_WITH_PREFIX},
    {"--include-with-prefix-before", "-I", PATH_WITH_PREFIX},
    {"-iwithprefix", "-idirafter", PATH_WITH_PREFIX},
    {"--include-with-prefix-after", "-idirafter", PATH_WITH_PREFIX},
    {"--include-with-prefix", "-idirafter", PATH_WITH_PREFIX},
    {"--sysroot", "--sysroot=", PATH_OF_MACHINE},
    {"-isysroot", "-isysroot", PATH_OF_MACHINE},
    {"-B", "-B", PATH_OF_MACHINE},
};
static const char *const linker_flags_with_value[] = {"-rpath",
                                                      "--rpath",
                                                      "-rpath-link",
                                                      "-soname",
                                                      "--soname",
                                                      "-Map",
                                                      "--defsym",
                                                      "--wrap",
                                                      "--script",
                                                      "--version-script",
                                                      "--dynamic-list",
                                                      "--exclude-libs",
                                                      "--undefined",
                                                      "-z",
                                                      "-T",
                                                      "-u",
                                                      "-e",
                                                      "-h",
                                                      "-R",
                                                      "-L",
                                                      "-l",
                                                      "-m",
                                                      NULL};

typedef struct FlagParser {
    NvccLine line;
    const NvccFlag *forwarding; /* the flag that asks for it; may be NULL */
    bool whole_archive;
    char *host_flag, *linker_flag; /* still waiting for its value */
    const PathFlag *path_flag;     /* the same */
    char *prefix;
    size_t host_paths; /* how many of the first arguments were given as host flags */
} FlagParser;

static void add_flag(FlagParser *parser, const NvccFlag *flag, const char *value) {
    char *option = string_format("%s%s", flag->name, flag->form == FORM_EQUALS ? "=" : "");
    array_push(&parser->line.arguments,
               argument_new(flag->role, option, value, flag->form == FORM_SEPARATE, NULL));
    free(option);
}

static void add_named(FlagParser *parser, const char *name, const char *value) {
    const char *unused;
    add_flag(parser, nvcc_flag_find(name, &unused), value);
}

/* nvcc moves linker flags behind all inputs, so --whole-archive has an effect only on what is also given
 * through -Xlinker. Each such archive gets a pair of its own, and can then be dropped alone. */
static void add_linker_word(FlagParser *parser, const char *word) {
    char *value = NULL;
    if (parser->linker_flag) {
        value = string_format("%s%c%s", parser->linker_flag, parser->linker_flag[2] ? '=' : ',', word);
        string_set(&parser->linker_flag, NULL);
    } else if (string_among(word, linker_flags_with_value)) {
        parser->linker_flag = string_copy(word);
    } else if (string_ends(word, "-whole-archive")) {
        parser->whole_archive = !string_ends(word, "-no-whole-archive");
    } else if (parser->whole_archive && (word[0] != '-' || string_starts(word, "-l"))) {
        value = string_format("--whole-archive,%s,--no-whole-archive", word);
    } else {
        value = string_copy(word);
    }
    if (value) {
        add_named(parser, "-Xlinker", value);
    }
    free(value);
}

static void add_host_linker_list(FlagParser *parser, const char *list) {
    Strings words = strings_split(list, ",");
    array_each (word, &words) {
        string_set(word, nvcc_escape(ARGUMENT_LINKER, *word));
        add_linker_word(parser, *word);
    }
    strings_free(&words);
}

/* `value` is set to what follows the name in the word, or NULL. */
static const PathFlag *find_path_flag(const char *word, const char **value) {
    for (const PathFlag *flag = path_flags; flag < path_flags + COUNT_OF(path_flags); flag++) {
        const char *rest = string_starts(word, flag->name) ? word + strlen(flag->name) : NULL;
        bool is_long = flag->name[1] == '-';
        if (rest && (!*rest || (is_long ? *rest == '=' : *rest != '-'))) {
            *value = *rest ? rest + is_long : NULL;
            return flag;
        }
    }
    return NULL;
}

bool host_flag_takes_value(const char *word) {
    const char *value = NULL;
    return string_among(word, host_flags_with_value) || (find_path_flag(word, &value) && !value);
}

static void add_joined_host_flag(FlagParser *parser, const char *name, const char *value) {
    char *word = string_format("%s%s", name, value);
    string_set(&word, nvcc_escape(ARGUMENT_HOST_COMPILER, word));
    add_named(parser, "-Xcompiler", word);
    free(word);
}

/* nvcc passes host flags on before its own, so their folders are searched first. */
static void add_host_path(FlagParser *parser, const PathFlag *flag, const char *value) {
    bool is_in_sysroot = value[0] == '=' || string_starts(value, "$SYSROOT");
    if (flag->use == PATH_PREFIX) {
        string_set(&parser->prefix, string_copy(value));
    } else if (flag->use == PATH_OF_MACHINE || is_in_sysroot) {
        add_joined_host_flag(parser, flag->same_as, value);
    } else if (flag->use == PATH_WITH_PREFIX && !parser->prefix) {
        add_joined_host_flag(
            parser, string_equal(flag->same_as, "-I") ? "-iwithprefixbefore" : "-iwithprefix", value);
    } else {
        char *path = string_format("%s%s", flag->use == PATH_WITH_PREFIX ? parser->prefix : "", value);
        ArgumentRole role = flag->use == PATH_FORCED ? ARGUMENT_FORCED_INCLUDE : ARGUMENT_INCLUDE_FOLDER;
        array_insert(&parser->line.arguments, parser->host_paths++,
                     nvcc_path_argument(role, flag->same_as, path, NULL));
        free(path);
    }
}

/* -I- leaves the folders before it to quoted includes. */
static void split_search_path(FlagParser *parser) {
    for (size_t i = 0; i < parser->host_paths; i++) {
        Argument *argument = &parser->line.arguments.items[i];
        if (string_equal(argument->option, "-I")) {
            char *folder = argument_meaning(argument);
            argument_free(argument);
            *argument = nvcc_path_argument(ARGUMENT_INCLUDE_FOLDER, "-iquote", folder, NULL);
            free(folder);
        }
    }
}

/* Says whether the word was a part of a flag for a path. */
static bool take_path_word(FlagParser *parser, const char *meaning) {
    const PathFlag *flag = parser->path_flag;
    const char *value = meaning;
    if (flag && string_equal(meaning, "-Xpreprocessor")) {
        return true;
    }
    flag = flag ? flag : find_path_flag(meaning, &value);
    parser->path_flag = value ? NULL : flag;
    if (flag && value) {
        add_host_path(parser, flag, value);
    }
    return flag != NULL;
}

static bool is_dropped(const char *host_word) {
    for (size_t i = 0; i < COUNT_OF(dropped_host_prefixes); i++) {
        if (string_starts(host_word, dropped_host_prefixes[i])) {
            return true;
        }
    }
    return false;
}

static void add_host_word(FlagParser *parser, const char *word);

static void add_preprocessor_list(FlagParser *parser, const char *list) {
    Strings words = strings_split(list, ",");
    array_each (word, &words) {
        string_set(word, nvcc_escape(ARGUMENT_HOST_COMPILER, *word));
        add_host_word(parser, *word);
    }
    strings_free(&words);
}

static void add_host_word(FlagParser *parser, const char *word) {
    char *meaning = nvcc_meaning(ARGUMENT_HOST_COMPILER, word);
    char *waiting = parser->host_flag;
    parser->host_flag = NULL;
    if ((!waiting || string_equal(waiting, "-Xpreprocessor")) && take_path_word(parser, meaning)) {
        /* That is all there is to it. */
    } else if (waiting) {
        string_set(&waiting, string_format("%s,%s", waiting, word));
        add_named(parser, "-Xcompiler", waiting);
    } else if (string_among(word, host_flags_with_value)) {
        parser->host_flag = string_copy(word);
    } else if (string_starts(meaning, "-Wl,")) {
        add_host_linker_list(parser, meaning + strlen("-Wl,"));
    } else if (string_starts(meaning, "-Wp,-I") || string_starts(meaning, "-Wp,-i")) {
        add_preprocessor_list(parser, meaning + strlen("-Wp,"));
    } else if (string_equal(meaning, "-I-")) {
        split_search_path(parser);
    } else if (!is_dropped(meaning)) {
        add_named(parser, "-Xcompiler", word);
    }
    free(waiting);
    free(meaning);
}

static void add_host_item(FlagParser *parser, const char *item) {
    Strings words = nvcc_host_words(item);
    array_each (word, &words) {
        add_host_word(parser, *word);
    }
    strings_free(&words);
}

static void add_list(FlagParser *parser, const NvccFlag *flag, const char *list) {
    Strings items = nvcc_split(list, flag->role == ARGUMENT_LINKER ? ", \t" : ",", "\"");
    array_each (item, &items) {
        if (flag->role == ARGUMENT_HOST_COMPILER) {
            add_host_item(parser, *item);
        } else if (flag->role == ARGUMENT_LINKER) {
            add_linker_word(parser, *item);
        } else {
            add_flag(parser, flag, *item);
        }
    }
    strings_free(&items);
}

/* `code=[sm_90,compute_90]` and `code="sm_90,compute_90"` become one -gencode for each target. */
static void add_targets(FlagParser *parser, const NvccFlag *flag, const char *value) {
    Strings parts = strings_split(value, ",[]\"\\= ");
    if (parts.count >= 4 && string_equal(parts.items[0], "arch") && string_equal(parts.items[2], "code")) {
        for (size_t i = 3; i < parts.count; i++) {
            char *target = string_format("arch=%s,code=%s", parts.items[1], parts.items[i]);
            add_flag(parser, flag, target);
            free(target);
        }
    } else {
        add_flag(parser, flag, value);
    }
    strings_free(&parts);
}

/* -shared only qualifies the other modes, as in `-shared -dlink`. No Step has two of those. */
static void set_mode(FlagParser *parser, StepKind mode) {
    NvccLine *line = &parser->line;
    bool has_mode = line->kind != STEP_LINK && line->kind != STEP_SHARED;
    if (mode != STEP_SHARED || !has_mode) {
        line->builds &= !has_mode || line->kind == mode;
        line->kind = mode;
    }
}

static void apply(FlagParser *parser, const NvccFlag *flag, const char *value) {
    switch (flag->effect) {
    case EFFECT_KEEP:
    case EFFECT_ACCUMULATE:
        (string_equal(flag->name, "-gencode") ? add_targets : add_flag)(parser, flag, value);
        break;
    case EFFECT_LIST:
        add_list(parser, flag, value);
        break;
    case EFFECT_MODE_RELOCATABLE:
        add_named(parser, "-rdc", "true");
        set_mode(parser, flag->mode);
        break;
    case EFFECT_MODE:
        set_mode(parser, flag->mode);
        break;
    case EFFECT_NO_BUILD:
        parser->line.builds = false;
        break;
    case EFFECT_OUTPUT:
        string_set(&parser->line.output, string_copy(value));
        break;
    case EFFECT_OUTPUT_FOLDER:
        string_set(&parser->line.output_folder, string_copy(value));
        break;
    case EFFECT_FORWARD:
    case EFFECT_OPTIONS_FILE:
    case EFFECT_DROP:
        break;
    }
}

static bool is_host_flag(const char *word) {
    const char *value = NULL;
    return string_starts(word, "--param") || string_equal(word, "--coverage") ||
           host_flag_takes_value(word) || find_path_flag(word, &value);
}

/* nvcc refuses an input whose suffix it does not know, so such a word is the value of the flag before it.
 * Only -x lifts that rule, and build systems give it along with the host's flags. */
static bool is_value_of(const FlagParser *parser, const char *flag, const char *word) {
    if (!word || word[0] == '-' || strchr(flag, '=') || (parser->forwarding && is_host_flag(flag))) {
        return false;
    }
    return parser->forwarding && flag[1] != '-' ? !strpbrk(word, "./")
                                                : !pattern_search(input_pattern, word, NULL);
}

/* A long flag, or one with a value, may be that of a later nvcc. It stays as written, for nvcc to decide.
 * Says whether it took the `next` word, which may be NULL. */
static bool add_unknown(FlagParser *parser, const char *word, const char *next) {
    if (word[0] != '-') {
        array_push(&parser->line.arguments, argument_input(word));
        return false;
    }
    bool has_value = is_value_of(parser, word, next);
    if (parser->forwarding && !has_value && (word[1] != '-' || is_host_flag(word))) {
        char *escaped = nvcc_escape(ARGUMENT_HOST_COMPILER, word);
        add_host_word(parser, escaped);
        free(escaped);
        return false;
    }
    if (parser->forwarding) {
        add_flag(parser, parser->forwarding, "");
    }
    array_push(&parser->line.arguments,
               argument_new(ARGUMENT_OTHER, word, has_value ? next : "", has_value, NULL));
    return has_value;
}

static const NvccFlag *find_forwarding(const Strings *words) {
    array_each (word, words) {
        const char *value;
        const NvccFlag *flag = strstr(*word, "-forward-") ? nvcc_flag_find(*word, &value) : NULL;
        if (flag && flag->effect == EFFECT_FORWARD) {
            return flag;
        }
    }
    return NULL;
}

NvccLine nvcc_parse(const Strings *words, const Map *files) {
    Strings all = nvcc_expand_files(words, files);
    FlagParser parser = {.line = {.builds = true, .kind = STEP_LINK}, .forwarding = find_forwarding(&all)};
    for (size_t i = 0; i < all.count; i++) {
        const char *value = NULL;
        const NvccFlag *flag = all.items[i][0] == '-' ? nvcc_flag_find(all.items[i], &value) : NULL;
        if (!flag || (flag->form == FORM_ALONE && value)) {
            i += add_unknown(&parser, all.items[i], all.items[i + 1]);
        } else if (flag->form == FORM_ALONE) {
            apply(&parser, flag, "");
        } else if (value || ++i < all.count) {
            apply(&parser, flag, value ? value : all.items[i]);
        }
    }
    free(parser.prefix);
    free(parser.host_flag);
    free(parser.linker_flag);
    strings_free(&all);
    return parser.line;
}

Arguments nvcc_arguments(const Strings *words) {
    NvccLine line = nvcc_parse(words, NULL);
    Arguments arguments = line.arguments;
    line.arguments = (Arguments){0};
    nvcc_line_free(&line);
    return arguments;
}

/* Whether two values set the same thing: NAME=1 and NAME=2, or -O0 and -O3. */
static bool same_setting(const char *left, const char *right) {
    if (string_starts(left, "-O") && string_starts(right, "-O")) {
        return true;
    }
    size_t length = strcspn(left, "=(");
    return length == strcspn(right, "=(") && strncmp(left, right, length) == 0;
}

static bool contradicts(const Argument *added, const Argument *old) {
    if (added->role != old->role || added->role == ARGUMENT_INPUT) {
        return argument_equal(added, old);
    }
    if (added->role == ARGUMENT_ARCHITECTURE) {
        return true;
    }
    if (added->role == ARGUMENT_DEFINE) {
        return same_setting(added->value, old->value);
    }
    const char *value;
    const NvccFlag *flag = nvcc_flag_find(added->option, &value);
    if (!flag || !string_equal(added->option, old->option)) {
        return argument_equal(added, old);
    }
    if (added->role == ARGUMENT_HOST_COMPILER || flag->effect == EFFECT_ACCUMULATE) {
        return same_setting(added->value, old->value);
    }
    return flag->effect == EFFECT_KEEP || string_equal(added->value, old->value);
}

void step_add_arguments(Step *step, const Arguments *more) {
    if (step_is_ptxas(step)) {
        ptxas_add_arguments(step, more);
        return;
    }
    array_each (added, more) {
        for (size_t i = step->arguments.count; i-- > 0;) {
            if (contradicts(added, &step->arguments.items[i])) {
                argument_free(&step->arguments.items[i]);
                array_remove(&step->arguments, i);
            }
        }
    }
    array_each (added, more) {
        array_push(&step->arguments, argument_copy(added));
    }
}

/* Of most of nvcc's own flags the last counts. A host's switch is only made void by its own repetition, as
 * cured does not know which others it undoes. Any other word may be the value of the one before it. */
static bool is_overridden(const Argument *old, const Argument *added) {
    const char *value;
    const NvccFlag *flag = nvcc_flag_find(added->option, &value);
    if (!flag || !string_equal(added->option, old->option) || flag->effect == EFFECT_ACCUMULATE) {
        return false;
    }
    if (flag->effect == EFFECT_KEEP && !string_equal(flag->name, "-gencode") &&
        !string_equal(flag->name, "-code")) {
        return true;
    }
    bool is_switch = added->value[0] == '-' && added->value[1] && strchr("fWmgOp-", added->value[1]);
    return argument_equal(added, old) && (added->role == ARGUMENT_ARCHITECTURE || is_switch);
}

void step_append_flag(Step *step, const Argument *added) {
    for (size_t i = step->arguments.count; i-- > 0;) {
        if (is_overridden(&step->arguments.items[i], added)) {
            argument_free(&step->arguments.items[i]);
            array_remove(&step->arguments, i);
        }
    }
    array_push(&step->arguments, argument_copy(added));
}
