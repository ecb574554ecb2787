/* Programs and compilers print where they ran and who ran them. A path or a name is replaced only where it
 * stands whole, so that a user called "al" leaves "illegal" alone. */
#include "report/privacy.h"

#include <ctype.h>
#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/path.h"
#include "base/pattern.h"

static bool is_word_byte(char byte) {
    return isalnum((unsigned char)byte) || byte == '_';
}

char *privacy_home(void) {
    const char *home = getenv("HOME");
    char *path = home && home[0] == '/' ? path_normalize(home) : NULL;
    if (string_equal(path, "/")) {
        string_set(&path, NULL);
    }
    return path;
}

static int compare_folders(const void *left, const void *right) {
    size_t left_size = strlen(((const PrivateFolder *)left)->path);
    size_t right_size = strlen(((const PrivateFolder *)right)->path);
    return (left_size < right_size) - (left_size > right_size);
}

/* A program may print a folder as it was given, or with its links resolved. */
static void add_folder(Privacy *privacy, const char *path, const char *stand_in) {
    if (path && path[0] == '/' && path[1]) {
        array_push(&privacy->folders, (PrivateFolder){path_normalize(path), stand_in});
        array_push(&privacy->folders, (PrivateFolder){path_absolute(path), stand_in});
    }
}

Privacy privacy_of_folders(const char *project, const char *scratch) {
    Privacy privacy = {0};
    char *home = privacy_home();
    add_folder(&privacy, home, PRIVACY_HOME);
    if (!string_equal(project, home)) {
        add_folder(&privacy, project, PRIVACY_PROJECT);
    }
    add_folder(&privacy, scratch, "<scratch>");
    array_sort(&privacy.folders, compare_folders);
    free(home);
    return privacy;
}

static bool word_is_at(const char *text, size_t at, const char *word) {
    return (at == 0 || !is_word_byte(text[at - 1])) && string_starts(text + at, word) &&
           !is_word_byte(text[at + strlen(word)]);
}

static bool text_has_word(const char *text, const char *word) {
    for (const char *found = strstr(text, word); found; found = strstr(found + 1, word)) {
        if (word_is_at(text, (size_t)(found - text), word)) {
            return true;
        }
    }
    return false;
}

static void add_word(Privacy *privacy, const char *word) {
    if (!word || strlen(word) < 2) {
        return;
    }
    array_each (file, &privacy->files->sources) {
        /* A library spells thousands of words, and shows none of them to be the user's. */
        if ((*file)->kind != SOURCE_LIBRARY &&
            (text_has_word((*file)->path, word) || ((*file)->text && text_has_word((*file)->text, word)))) {
            return;
        }
    }
    strings_add_new(&privacy->words, word);
}

static void add_parts(Privacy *privacy, const char *name, const char *separators) {
    Strings parts = strings_split(name ? name : "", separators);
    array_each (part, &parts) {
        add_word(privacy, *part);
    }
    strings_free(&parts);
}

static void add_machine_names(Privacy *privacy) {
    const struct passwd *user = getpwuid(getuid());
    add_word(privacy, user ? user->pw_name : NULL);
    add_word(privacy, getenv("USER"));
    add_word(privacy, getenv("LOGNAME"));
    struct utsname system;
    if (uname(&system) == 0) {
        add_word(privacy, system.nodename);
        system.nodename[strcspn(system.nodename, ".")] = '\0';
        add_word(privacy, system.nodename);
    }
}

static void add_frame_names(Privacy *privacy, const Frame *frame) {
    if (frame->file) {
        add_word(privacy, frame->file);
        add_word(privacy, path_name(frame->file));
        add_word(privacy, frame->module);
        add_parts(privacy, frame->function, ":~ ");
    }
}

static void add_stack_names(Privacy *privacy, const Frames *stack) {
    array_each (frame, stack) {
        add_frame_names(privacy, frame);
    }
}

static void add_failure_names(Privacy *privacy, const Failure *failure) {
    add_stack_names(privacy, &failure->stack);
    add_stack_names(privacy, &failure->reported);
    add_stack_names(privacy, &failure->python);
    add_stack_names(privacy, &failure->python_reported);
    array_each (precursor, &failure->precursors) {
        add_stack_names(privacy, &precursor->python);
    }
    add_frame_names(privacy, &failure->fault);
    add_word(privacy, failure->kernel);
    const char *const outputs[] = {failure->holder, failure->step};
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        add_word(privacy, outputs[i]);
        add_word(privacy, outputs[i] ? path_name(outputs[i]) : NULL);
    }
}

Privacy privacy_of_result(const Result *result) {
    Privacy privacy = privacy_of_folders(result->project, result->scratch);
    privacy.files = result->archive.files;
    add_machine_names(&privacy);
    if (result->anonymized) {
        add_failure_names(&privacy, result->failure);
        if (result->final_failure) {
            add_failure_names(&privacy, result->final_failure);
        }
        add_word(&privacy, result->project ? path_name(result->project) : NULL);
    }
    return privacy;
}

void privacy_free(Privacy *privacy) {
    array_each (folder, &privacy->folders) {
        free(folder->path);
    }
    array_free(&privacy->folders);
    strings_free(&privacy->words);
}

/* A letter before the path continues another path, unless it is that of a flag, as in -I/home. */
static bool starts_path(const char *text, size_t at) {
    bool after_flag = at >= 2 && text[at - 2] == '-' && isupper((unsigned char)text[at - 1]);
    return at == 0 || after_flag || !(is_word_byte(text[at - 1]) || text[at - 1] == '.');
}

const PrivateFolder *privacy_folder_at(const Privacy *privacy, const char *text, size_t at) {
    if (text[at] != '/' || !starts_path(text, at)) {
        return NULL;
    }
    array_each (folder, &privacy->folders) {
        if (string_starts(text + at, folder->path) && !is_word_byte(text[at + strlen(folder->path)])) {
            return folder;
        }
    }
    return NULL;
}

char *privacy_hide_folders(const Privacy *privacy, const char *text) {
    Text out = {0};
    for (size_t at = 0; text[at];) {
        const PrivateFolder *folder = privacy_folder_at(privacy, text, at);
        if (folder) {
            text_add(&out, folder->stand_in);
            at += strlen(folder->path);
        } else {
            text_char(&out, text[at++]);
        }
    }
    return text_take(&out);
}

static const char *private_word_at(const Privacy *privacy, const char *text, size_t at) {
    array_each (word, &privacy->words) {
        if (word_is_at(text, at, *word)) {
            return *word;
        }
    }
    return NULL;
}

static char *hide_words(const Privacy *privacy, const char *text) {
    Text out = {0};
    for (size_t at = 0; text[at];) {
        const char *word = private_word_at(privacy, text, at);
        if (word) {
            text_add(&out, "<name>");
            at += strlen(word);
        } else {
            text_char(&out, text[at++]);
        }
    }
    return text_take(&out);
}

/* The folders between the scratch folder and a file differ from run to run, and mean nothing to a reader. */
static char *shorten_scratch_paths(const Privacy *privacy, const char *text) {
    char *result = string_copy(text);
    array_each (file, &privacy->files->sources) {
        char *literal = pattern_replace("(\\W)", (*file)->path, "\\$1");
        char *expression = string_format("<scratch>/(?:[^\\s/]+/)*?(%s)(?![\\w/])", literal);
        string_set(&result, pattern_replace(expression, result, "$1"));
        free(expression);
        free(literal);
    }
    string_set(&result, pattern_replace("<scratch>/(?:[^\\s/]+/)*", result, ""));
    return result;
}

char *privacy_clean(const Privacy *privacy, const char *text) {
    char *result = pattern_replace("\\x1b\\[[0-9;?]*[A-Za-z]|[\\x01-\\x08\\x0b-\\x1f]", text, "");
    string_set(&result, privacy_hide_folders(privacy, result));
    if (privacy->files && strstr(result, "<scratch>/")) {
        string_set(&result, shorten_scratch_paths(privacy, result));
    }
    string_set(&result, string_replace(result, PRIVACY_PROJECT "/", ""));
    string_set(&result, hide_words(privacy, result));
    string_set(&result, string_utf8(result, strlen(result)));
    return result;
}
