#include "options/config.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/formats/toml.h"
#include "base/path.h"

enum { MOST_CONFIG_BYTES = 1 << 20, CONFIGURED = VERB_REDUCE | VERB_CHECK | VERB_NIGHTLY };

static const struct {
    const char *name;
    Verb verb;
} sections[] = {{"reduce", VERB_REDUCE}, {"check", VERB_CHECK}, {"nightly", VERB_NIGHTLY}};

static const char *const typed_only[] = {"config", "help", "version", NULL};
static const char *const test_keys[] = {"name", "run", "folder", "env", NULL};

/* Options that exclude each other: one that is typed sets the other aside. */
static const char *const rivals[][2] = {
    {"remote", "slurm"}, {"test", "build"}, {"test", "run"}, {"test", "error"}, {"test", "good-flags"}};

typedef struct Config {
    const char *name, *folder;
    Options *options;
    Strings settled; /* the options that have their value */
    Error *error;
} Config;

__attribute__((format(printf, 3, 4))) static bool refuse(const Config *config, const Toml *at,
                                                         const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *problem = string_vformat(format, arguments);
    va_end(arguments);
    error_set(config->error, "%s:%u: %s", config->name, at->line, problem);
    free(problem);
    return false;
}

static bool refuse_key(const Config *config, const Toml *member, const char *const *known) {
    const char *nearest = *known;
    for (; *known; known++) {
        nearest =
            string_distance(member->key, *known) < string_distance(member->key, nearest) ? *known : nearest;
    }
    return refuse(config, member, "unknown key '%s'\n  the nearest known key is '%s'", member->key, nearest);
}

static bool refuse_option_key(const Config *config, const Toml *member, bool at_top) {
    Strings known = {0};
    for (const Option *option = option_table; option->name; option++) {
        if (!string_among(option->name, typed_only)) {
            strings_add(&known, option->name);
        }
    }
    for (size_t i = 0; at_top && i <= COUNT_OF(sections); i++) {
        strings_add(&known, i < COUNT_OF(sections) ? sections[i].name : "tests");
    }
    refuse_key(config, member, (const char *const *)known.items);
    strings_free(&known);
    return false;
}

static bool is_overruled(const Config *config, const char *name) {
    bool overruled = strings_have(&config->settled, name);
    for (size_t i = 0; i < 2 * COUNT_OF(rivals); i++) {
        overruled |= string_equal(name, rivals[i / 2][i % 2]) &&
                     strings_have(&config->options->typed, rivals[i / 2][1 - i % 2]);
    }
    return overruled;
}

/* `options` is NULL for a value that is only checked for its type. */
static bool set_scalar(const Config *config, Options *options, const Option *option, const Toml *value) {
    bool is_boolean = value->kind == TOML_BOOLEAN;
    if (option->type == OPTION_FLAG && !is_boolean) {
        return refuse(config, value, "%s is true or false, without quotes", option->name);
    }
    if (!value->text || (is_boolean && option->type != OPTION_FLAG && option->type != OPTION_OPTIONAL_TEXT)) {
        return refuse(config, value, "%s takes one value: %s = \"%s\"%s", option->name, option->name,
                      option->placeholder,
                      string_equal(option->name, "test") ? "\n  the list of tests is called [[tests]]" : "");
    }
    if (!options || (is_boolean && string_equal(value->text, "false"))) {
        return true;
    }
    return options_set(options, option, is_boolean ? NULL : value->text, config->folder, config->error) ||
           refuse(config, value, "%s", config->error->message + strspn(config->error->message, "-"));
}

static bool read_option(Config *config, const Toml *member, unsigned verbs) {
    const Option *option = option_find(member->key, "", NULL);
    if (!option) {
        return refuse_option_key(config, member, verbs == CONFIGURED);
    }
    if (string_among(option->name, typed_only) || !(option->verbs & verbs)) {
        return refuse(config, member, "%s %s", option->name,
                      option->verbs & verbs ? "belongs on the command line"
                                            : "is no option of this section's command");
    }
    bool applies = option->verbs & verbs & config->options->verb && !is_overruled(config, option->name);
    Options *options = applies ? config->options : NULL;
    if (applies) {
        strings_add(&config->settled, option->name);
    }
    bool adds_up =
        option->type == OPTION_WORDS || option->type == OPTION_VARIABLE || option->type == OPTION_FOLDERS;
    if (member->kind != TOML_ARRAY || !adds_up) {
        return set_scalar(config, options, option, member);
    }
    bool sound = true;
    for (const Toml *item = member->first; sound && item; item = item->next) {
        sound = set_scalar(config, options, option, item);
    }
    return sound;
}

/* env = ["A=1"] or env = {A = "1"}. */
static bool read_environment(const Config *config, const Toml *member, Strings *environment) {
    bool sound = !member->text;
    for (const Toml *item = member->first; sound && item; item = item->next) {
        sound = item->text && (item->key ? *item->key : *item->text != '=' && strchr(item->text, '='));
        if (sound) {
            strings_take(environment,
                         item->key ? string_format("%s=%s", item->key, item->text) : string_copy(item->text));
        }
    }
    return sound || refuse(config, member, "env is a list of variables: env = [\"NAME=value\"]");
}

static bool read_test_member(const Config *config, const Toml *member, RunChoice *test) {
    if (!string_among(member->key, test_keys)) {
        return option_find(member->key, "", NULL)
                   ? refuse(config, member,
                            "%s is no key of a test, which has name, run, folder and env\n"
                            "  move it above the first [[tests]]",
                            member->key)
                   : refuse_key(config, member, test_keys);
    }
    if (string_equal(member->key, "env")) {
        return read_environment(config, member, &test->environment);
    }
    if (member->kind != TOML_STRING || !*member->text) {
        return refuse(config, member, "a test's %s is text in quotes, and not empty", member->key);
    }
    bool is_folder = string_equal(member->key, "folder");
    *(is_folder                          ? &test->folder
      : string_equal(member->key, "run") ? &test->command
                                         : &test->name) = string_copy(member->text);
    return !is_folder || path_stays_inside(member->text) ||
           refuse(config, member, "a test's folder is relative to the project, and lies within it");
}

static bool read_test(const Config *config, const Toml *item, RunChoices *tests) {
    array_push(tests, (RunChoice){.command = item->kind == TOML_STRING ? string_copy(item->text) : NULL,
                                  .is_test = true});
    RunChoice *test = array_last(tests);
    for (const Toml *member = item->kind == TOML_TABLE ? item->first : NULL; member; member = member->next) {
        if (!read_test_member(config, member, test)) {
            return false;
        }
    }
    if (!test->command || !*test->command) {
        return refuse(config, item, "this test has no command\n  add run = \"./program\"");
    }
    test->name = test->name ? test->name : string_copy(test->command);
    array_each (other, tests) {
        if (other != test && string_equal(other->name, test->name)) {
            return refuse(config, item, "two tests are called '%s'\n  give each its own name", test->name);
        }
    }
    return true;
}

static bool read_tests(const Config *config, const Toml *member) {
    bool sound =
        member->kind == TOML_ARRAY ||
        refuse(config, member,
               "tests is a list\n  start each test with [[tests]], or write tests = [\"./a\", \"./b\"]");
    for (const Toml *item = member->first; sound && item; item = item->next) {
        sound = read_test(config, item, &config->options->tests);
    }
    return sound;
}

/* 0 if the member is no section. */
static unsigned section_verb(const Toml *member) {
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        if (string_equal(member->key, sections[i].name)) {
            return sections[i].verb;
        }
    }
    return 0;
}

static bool read_section(Config *config, const Toml *section) {
    bool sound = section->kind == TOML_TABLE ||
                 refuse(config, section, "%s is a section: [%s]", section->key, section->key);
    for (const Toml *member = section->first; sound && member; member = member->next) {
        sound = read_option(config, member, section_verb(section));
    }
    return sound;
}

/* A command's own section comes before the rest. */
static bool read_root(Config *config, const Toml *root) {
    bool sound = true;
    for (const Toml *member = root->first; sound && member; member = member->next) {
        sound = !section_verb(member) || read_section(config, member);
    }
    for (const Toml *member = root->first; sound && member; member = member->next) {
        sound = section_verb(member) ||
                (string_equal(member->key, "tests") ? read_tests(config, member)
                                                    : read_option(config, member, CONFIGURED));
    }
    return sound;
}

static bool read_file(const char *path, Text *text, Error *error) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return error_set(error, "there is no file %s\n  --config names a file in the form of cured.toml",
                         path);
    }
    return status.st_size <= MOST_CONFIG_BYTES
               ? file_read(path, text, error)
               : error_set(error, "%s is larger than 1 MiB, which is cured's limit", path);
}

static bool apply_file(Options *options, const char *path, Error *error) {
    Arena arena = {0};
    Text text = {0};
    char *folder = path_folder(path);
    string_set(&folder, path_absolute(folder));
    Config config = {path, folder, options, strings_copy(&options->typed), error};
    const Toml *root =
        read_file(path, &text, error) ? toml_parse(&arena, path, text_string(&text), text.size, error) : NULL;
    bool sound = root && read_root(&config, root);
    strings_free(&config.settled);
    free(folder);
    text_free(&text);
    arena_free(&arena);
    return sound;
}

bool config_apply(Options *options, Error *error) {
    if (options->config) {
        return apply_file(options, options->config, error);
    }
    char *path =
        options->target && options->verb & CONFIGURED ? path_join(options->target, "cured.toml") : NULL;
    bool sound = !path || !file_exists(path) || apply_file(options, path, error);
    if (sound && options->tests.count) {
        options->config = path_absolute(path);
    }
    free(path);
    return sound;
}

bool config_read_tests(Options *options, const char *path, Error *error) {
    /* No option of the file applies to this command. */
    Options listing = {.verb = VERB_RESUME};
    bool sound = apply_file(&listing, path, error);
    options->tests = listing.tests;
    string_set(&options->config, string_copy(path));
    return sound;
}
