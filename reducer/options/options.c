/* Reads the command line. */
#include "options/options.h"

#include <unistd.h>

#include "base/file.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/shell.h"
#include "intake/project/choices.h"
#include "oracles/judge/judge.h"

static const struct {
    const char *word, *command, *target;
    Verb verb;
} verbs[] = {
    {"", "cured", "PROJECT", VERB_REDUCE},
    {"check", "cured check", "PROJECT", VERB_CHECK},
    {"verify", "cured verify", "OUT", VERB_VERIFY},
    {"resume", "cured resume", "OUT", VERB_RESUME},
    {"nightly", "cured nightly", "PROJECT", VERB_NIGHTLY},
};

static size_t verb_index(Verb verb) {
    size_t index = COUNT_OF(verbs) - 1;
    while (index && verbs[index].verb != verb) {
        index--;
    }
    return index;
}

const Option *option_find(const char *name, const char *prefix, Error *error) {
    const Option *nearest = option_table;
    for (const Option *option = option_table; option->name; option++) {
        if (string_distance(name, option->name) < string_distance(name, nearest->name)) {
            nearest = option;
        }
    }
    size_t distance = string_distance(name, nearest->name);
    if (distance > 0 && distance <= 1 + strlen(name) / 3) {
        error_set(error, "unknown option %s%s\n  did you mean %s%s?", prefix, name, prefix, nearest->name);
    } else if (distance > 0) {
        error_set(error, "unknown option %s%s\n  cured --help lists them", prefix, name);
    }
    return distance ? NULL : nearest;
}

/* Sets `value` to the text that is joined to the option, if there is any. */
static const Option *find_spelled(const char *word, const char **value, Error *error) {
    if (word[1] == '-') {
        size_t size = strcspn(word, "=");
        char *name = string_slice(word + 2, size - 2);
        const Option *option = option_find(name, "--", error);
        free(name);
        *value = word[size] ? word + size + 1 : NULL;
        return option;
    }
    *value = word[2] ? word + 2 : NULL;
    for (const Option *option = option_table; option->name; option++) {
        if (option->letter == word[1]) {
            return option;
        }
    }
    error_set(error, "unknown option %s\n  cured --help lists them", word);
    return NULL;
}

typedef struct Given {
    const Option *option;
    const char *value;
} Given;

typedef Array(Given) Givens;

static bool take_operand(Options *options, const char *word, Error *error) {
    for (size_t i = 1; i < COUNT_OF(verbs) && !options->verb && !options->target; i++) {
        if (string_equal(word, verbs[i].word)) {
            options->verb = verbs[i].verb;
            return true;
        }
    }
    if (options->target) {
        return error_set(
            error,
            "'%s' is one argument too many, after '%s'\n  quote a command with spaces: --run='./app input'",
            word, options->target);
    }
    options->target = string_copy(word);
    return true;
}

static bool split_arguments(Options *options, int count, char **arguments, Givens *givens, Error *error) {
    for (int i = 0; i < count; i++) {
        const char *word = arguments[i];
        if (string_equal(word, "--")) {
            while (++i < count) {
                strings_add(&options->command, arguments[i]);
            }
        } else if (word[0] != '-' || !word[1]) {
            if (!take_operand(options, word, error)) {
                return false;
            }
        } else {
            Given given = {0};
            given.option = find_spelled(word, &given.value, error);
            if (!given.option) {
                return false;
            }
            bool needs_value =
                given.option->type != OPTION_FLAG && given.option->type != OPTION_OPTIONAL_TEXT;
            given.value = !given.value && needs_value && i + 1 < count ? arguments[++i] : given.value;
            array_push(givens, given);
        }
    }
    return true;
}

bool options_parse(Options *options, int count, char **arguments, Error *error) {
    Givens givens = {0};
    bool sound = split_arguments(options, count, arguments, &givens, error);
    options->verb = options->verb ? options->verb : VERB_REDUCE;
    char *here = path_absolute(".");
    array_each (given, &givens) {
        sound = sound &&
                (given->option->verbs & options->verb ||
                 error_set(error, "`%s` does not take --%s", verbs[verb_index(options->verb)].command,
                           given->option->name)) &&
                options_set(options, given->option, given->value, here, error);
        strings_add_new(&options->typed, given->option->name);
    }
    if (options->command.count) {
        strings_add_new(&options->typed, "run");
    }
    free(here);
    array_free(&givens);
    return sound;
}

static bool check_libraries(const Options *options, Error *error) {
    char *project = options->target ? path_absolute(options->target) : NULL;
    bool sound = true;
    array_each (library, &options->libraries) {
        char *folder = path_absolute(*library);
        sound = sound && (!project || !file_is_folder(project) || !path_below(folder, project) ||
                          error_set(error,
                                    "--library=%s holds the whole project, so nothing would be reduced\n"
                                    "  name the folder of the dependency itself",
                                    *library));
        free(folder);
    }
    free(project);
    return sound;
}

static bool check_combinations(const Options *options, Error *error) {
    size_t verb = verb_index(options->verb);
    bool takes_command = options->verb & (VERB_REDUCE | VERB_CHECK);
    if (options->command.count && !takes_command) {
        return error_set(error, "`%s` takes no command after --", verbs[verb].command);
    }
    if (!options->target && !options->command.count) {
        return error_set(error, "%s is missing\n  usage: %s [options] %s; cured --help says more",
                         verbs[verb].target, verbs[verb].command, verbs[verb].target);
    }
    if (options->goal.test && (options->build || options->run || options->command.count)) {
        return error_set(
            error,
            "the script of --test owns the build and the run\n  leave out --build, --run and -- COMMAND");
    }
    if (options->remote && options->slurm) {
        return error_set(error, "--remote and --slurm cannot be used together");
    }
    return check_libraries(options, error) && judge_accepts_goal(&options->goal, error);
}

bool options_complete(Options *options, Error *error) {
    if (options->target && options->command.count && options->verb & (VERB_REDUCE | VERB_CHECK)) {
        char *run = shell_join(&options->command);
        options_set(options, option_find("run", "", NULL), run, ".", NULL);
        strings_free(&options->command);
        free(run);
    }
    if (!options->jobs) {
        char *cores = string_format("%zu", parallel_usable_cores());
        options_set(options, option_find("jobs", "", NULL), cores, ".", NULL);
        free(cores);
    }
    options->output = options->output ? options->output : path_absolute("cured-out");
    options->state = options->state ? options->state : path_absolute("cured-state");
    Limits *limits = &options->limits;
    size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    limits->seconds = limits->seconds > 0 ? limits->seconds : 30 * 60;
    limits->memory_bytes = limits->memory_bytes ? limits->memory_bytes : memory / 4 * 3;
    limits->output_bytes = limits->output_bytes ? limits->output_bytes : (size_t)64 << 20;
    return check_combinations(options, error);
}

void options_free(Options *options) {
    char *strings[] = {options->target, options->build, options->run,   options->gpu,   options->output,
                       options->remote, options->slurm, options->trace, options->state, options->config};
    for (size_t i = 0; i < COUNT_OF(strings); i++) {
        free(strings[i]);
    }
    strings_free(&options->command);
    strings_free(&options->libraries);
    strings_free(&options->settings);
    strings_free(&options->typed);
    choices_free(&options->tests);
    goal_free(&options->goal);
    *options = (Options){0};
}
