/* Turns an option's text into its value. */
#include <math.h>
#include <pwd.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/shell.h"
#include "options/options.h"

enum { MOST_JOBS = 65536 };

typedef struct Suffix {
    const char *suffix;
    double factor;
} Suffix;

static const Suffix plain_units[] = {{"", 1}, {0}};
static const Suffix time_units[] = {{"", 1},     {"s", 1},    {"ms", 1e-3}, {"m", 60},
                                    {"min", 60}, {"h", 3600}, {"d", 86400}, {0}};
static const Suffix byte_units[] = {{"", 1},
                                    {"K", 0x1p10},
                                    {"KB", 0x1p10},
                                    {"KiB", 0x1p10},
                                    {"M", 0x1p20},
                                    {"MB", 0x1p20},
                                    {"MiB", 0x1p20},
                                    {"G", 0x1p30},
                                    {"GB", 0x1p30},
                                    {"GiB", 0x1p30},
                                    {0}};

/* A number and a unit, or with `sums` several, as in 1h30m. 0 if the text is anything else. */
static double read_quantity(const char *text, const Suffix *units, bool sums) {
    double total = 0;
    for (bool first = true; *text; first = false) {
        size_t digits = strspn(text, "0123456789."), letters = strcspn(text + digits, "0123456789.");
        char *number = string_slice(text, digits), *suffix = string_slice(text + digits, letters),
             *end = NULL;
        const Suffix *unit = units;
        while (unit->suffix && strcasecmp(unit->suffix, suffix) != 0) {
            unit++;
        }
        total += strtod(number, &end) * unit->factor;
        bool sound = digits && !*end && unit->suffix && (first || (sums && letters));
        free(number);
        free(suffix);
        if (!sound) {
            return 0;
        }
        text += digits + letters;
    }
    return total < 0x1p62 ? total : 0;
}

static bool set_quantity(void *slot, const Option *option, const char *value, Error *error) {
    if (option->type == OPTION_DURATION) {
        return (*(double *)slot = read_quantity(value, time_units, true)) > 0 ||
               error_set(error, "--%s cannot be '%s'\n  give a time such as 90s, 10m or 1h30m", option->name,
                         value);
    }
    bool is_count = option->type == OPTION_COUNT;
    double number = read_quantity(value, is_count ? plain_units : byte_units, false);
    *(size_t *)slot = (size_t)number;
    if (is_count && (number < 1 || number > MOST_JOBS || number != floor(number))) {
        return error_set(error, "--%s cannot be '%s'\n  give a whole number from 1 to %d", option->name,
                         value, MOST_JOBS);
    }
    return number >= 1 ||
           error_set(error, "--%s cannot be '%s'\n  give a size such as 512M or 8G", option->name, value);
}

static bool set_file(char **slot, const Option *option, const char *path, Error *error) {
    string_set(slot, string_copy(path));
    if (option->type == OPTION_FILE_TEXT) {
        Text text = {0};
        bool read = file_read(path, &text, error);
        string_set(slot, text_take(&text));
        return read;
    }
    if (option->type != OPTION_PATH && !file_is_regular(path)) {
        return error_set(error, "--%s: there is no file %s", option->name, path);
    }
    return option->type == OPTION_PATH || access(path, X_OK) == 0 ||
           error_set(error, "--%s: %s is not executable\n  chmod +x it", option->name, path);
}

static bool set_value(void *slot, const Option *option, const char *value, Error *error) {
    switch (option->type) {
    case OPTION_FLAG:
        *(bool *)slot = string_equal(value, "true");
        return *(bool *)slot || string_equal(value, "false") ||
               error_set(error, "--%s takes no value", option->name);
    case OPTION_TEXT:
    case OPTION_OPTIONAL_TEXT:
        string_set(slot, string_copy(value));
        return true;
    case OPTION_WORDS:
        return shell_split(value, slot) ||
               error_set(error, "--%s takes plain words, not '%s'", option->name, value);
    case OPTION_VARIABLE:
        strings_add(slot, value);
        return (*value != '=' && strchr(value, '=')) ||
               error_set(error, "--%s takes NAME=VALUE, not '%s'", option->name, value);
    case OPTION_FOLDERS:
        strings_add(slot, value);
        return file_is_folder(value) || error_set(error, "--%s: there is no folder %s", option->name, value);
    case OPTION_COUNT:
    case OPTION_DURATION:
    case OPTION_BYTES:
        return set_quantity(slot, option, value, error);
    default:
        return set_file(slot, option, value, error);
    }
}

/* No shell reads a configuration file, and none expands the ~ of --output=~/out. */
static char *settle_path(const char *path, const char *folder) {
    if (path[0] != '~') {
        return path_join(folder, path);
    }
    size_t size = strcspn(path, "/");
    char *user = string_slice(path + 1, size - 1);
    const char *home = *user ? NULL : getenv("HOME");
    if (!home || !*home) {
        const struct passwd *account = *user ? getpwnam(user) : getpwuid(getuid());
        home = account ? account->pw_dir : NULL;
    }
    char *expanded = home ? string_format("%s%s", home, path + size) : string_copy(path);
    string_set(&expanded, path_join(folder, expanded));
    free(user);
    return expanded;
}

/* The value as it means the same from any folder. */
static char *settle(const Option *option, const char *value, const char *folder) {
    if (!value) {
        return string_copy(option->type == OPTION_FLAG ? "true" : "");
    }
    char *found = option->type == OPTION_PROGRAM && !strchr(value, '/') ? path_find_program(value) : NULL;
    bool is_path = option->type >= OPTION_PATH && option->type <= OPTION_FILE_TEXT && *value;
    return found ? found : is_path ? settle_path(value, folder) : string_copy(value);
}

bool options_set(Options *options, const Option *option, const char *value, const char *folder,
                 Error *error) {
    char *settled = settle(option, value, folder);
    bool done = *settled || option->type == OPTION_OPTIONAL_TEXT
                    ? set_value((char *)options + option->offset, option, settled, error)
                    : error_set(error, "--%s needs a value: --%s=%s", option->name, option->name,
                                option->placeholder ? option->placeholder : "true");
    if (done && option->lasting) {
        strings_take(&options->settings, string_format("%s=%s", option->name, settled));
    }
    free(settled);
    return done;
}
