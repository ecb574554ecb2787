#include "program/private.h"

#include <ctype.h>
#include <unistd.h>

#include "base/path.h"
#include "base/pattern.h"
#include "program/plain_assertion.h"

enum { MOST_SHORT_DIGITS = 6, SHORTEST_HIDDEN_WORD = 4, SAMPLED_BYTES = 4096 };

static const char *define_text(const Argument *argument) {
    bool is_for_host = argument->role == ARGUMENT_HOST_COMPILER && string_starts(argument->value, "-D");
    return is_for_host                         ? argument->value + strlen("-D")
           : argument->role == ARGUMENT_DEFINE ? argument->value
                                               : "";
}

const char *private_define_value(const Argument *argument) {
    const char *sign = strchr(define_text(argument), '=');
    return sign && !string_among(sign + 1, (const char *const[]){"", "0", "1", NULL}) ? sign + 1 : NULL;
}

char *private_define_name(const Argument *argument) {
    const char *text = define_text(argument);
    return string_format("-D%.*s", (int)strcspn(text, "=("), text);
}

static bool starts_word(char byte) {
    return isalnum((unsigned char)byte) || (byte & 0x80) || (byte && strchr("_./", byte));
}

Spans private_words(const char *text, Span within) {
    Spans words = {0};
    for (uint32_t at = within.start; at < within.end; at++) {
        if (text[at] == '\\' && at + 1 < within.end && strchr("nrt\\", text[at + 1])) {
            at++;
        } else if (starts_word(text[at])) {
            Span word = {at, at};
            while (word.end < within.end &&
                   (starts_word(text[word.end]) || (text[word.end] && strchr("-+@", text[word.end])))) {
                word.end++;
            }
            if (word.end - word.start > 1) {
                array_push(&words, word);
            }
            at = word.end - 1;
        }
    }
    return words;
}

bool private_word_is_number(const char *text, Span word) {
    char *end;
    (void)strtod(text + word.start, &end);
    return !isalpha((unsigned char)text[word.start]) && end == text + word.end;
}

bool private_word_is_short_number(const char *text, Span word) {
    return word.end - word.start <= MOST_SHORT_DIGITS && private_word_is_number(text, word);
}

static bool names_own_file(const Program *program, const char *text, Span word) {
    char *path = string_slice(text + word.start, word.end - word.start);
    string_set(&path, path_join(program->recipe.run_folder ? program->recipe.run_folder : ".", path));
    bool found = program_source(program, path) || recipe_step(&program->recipe, path);
    free(path);
    return found;
}

static bool is_of_the_shell(const char *text, Span word) {
    static const char *const own[] = {"cd", "exec", "export", "mkdir", "unset", "/dev/null", NULL};
    char *spelling = string_slice(text + word.start, word.end - word.start);
    bool found = string_among(spelling, own);
    free(spelling);
    return found;
}

static Spans all_command_words(const char *command) {
    Spans all = private_words(command, (Span){(uint32_t)strcspn(command, " \t="), (uint32_t)strlen(command)}),
          words = {0};
    array_each (word, &all) {
        bool is_option = word->start > 2 && string_starts(command + word->start - 3, " --");
        if (!is_option && !is_of_the_shell(command, *word)) {
            array_push(&words, *word);
        }
    }
    array_free(&all);
    return words;
}

Spans private_command_words(const char *command) {
    Spans all = all_command_words(command), words = {0};
    array_each (word, &all) {
        if (!private_word_is_short_number(command, *word)) {
            array_push(&words, *word);
        }
    }
    array_free(&all);
    return words;
}

Spans private_run_words(const Program *program) {
    const char *run = program->recipe.run ? program->recipe.run : "";
    Spans all = all_command_words(run), words = {0};
    array_each (word, &all) {
        if (!names_own_file(program, run, *word)) {
            array_push(&words, *word);
        }
    }
    array_free(&all);
    return words;
}

static HashName name_content(const char *text) {
    return hash_name(hash_add_string((Hash){0}, text));
}

static void add_define(PrivateItems *items, const Argument *argument) {
    PrivateItem item = {PRIVATE_DEFINE, private_define_name(argument),
                        name_content(private_define_value(argument)), NULL};
    array_each (known, items) {
        if (string_equal(known->name, item.name) && string_equal(known->content.text, item.content.text)) {
            free(item.name);
            return;
        }
    }
    array_push(items, item);
}

static void add_arguments(PrivateItems *items, const Program *program) {
    Spans words = private_run_words(program);
    Text text = {0};
    array_each (word, &words) {
        text_format(&text, " %.*s", (int)(word->end - word->start), program->recipe.run + word->start);
    }
    if (words.count) {
        array_push(items,
                   {PRIVATE_ARGUMENTS, string_copy(PRIVATE_ARGUMENTS_NAME), name_content(text.bytes), NULL});
    }
    text_free(&text);
    array_free(&words);
}

PrivateItems private_items(const Program *program) {
    PrivateItems items = {0};
    array_each (step, &program->recipe.steps) {
        array_each (argument, &step->arguments) {
            if (private_define_value(argument)) {
                add_define(&items, argument);
            }
        }
    }
    add_arguments(&items, program);
    array_each (source, &program->sources) {
        if ((*source)->kind == SOURCE_DATA) {
            /* All that an empty file tells is its name. */
            HashName content = (*source)->size ? hash_name((*source)->hash) : name_content((*source)->path);
            array_push(&items, {PRIVATE_FILE, string_copy((*source)->path), content, *source});
        }
    }
    return items;
}

void private_items_free(PrivateItems *items) {
    array_each (item, items) {
        free(item->name);
    }
    array_free(items);
}

static bool holds_settings(const Source *file) {
    char *sample = string_slice(file->text, file->size < SAMPLED_BYTES ? file->size : SAMPLED_BYTES);
    Strings lines = strings_split(sample, "\r\n");
    size_t settings = 0;
    array_each (line, &lines) {
        settings += pattern_search(
            "^\\s*(?:[#;]|\\[[A-Za-z]|[{}]|(?:export )?\"?[A-Za-z_][\\w.-]*\"?\\s*[=:])", *line, NULL);
    }
    bool holds = 2 * settings > lines.count;
    strings_free(&lines);
    free(sample);
    return holds;
}

DataForm private_data_form(const Source *file) {
    if (pattern_search("\\.(?:o|a|cubin|fatbin|so(?:\\.\\d+)*)\\z", file->path, NULL) ||
        (file->text ? string_starts(file->text, "\177ELF") : file->executable)) {
        return DATA_PRODUCT;
    }
    if (!file->text || strlen(file->text) != file->size) {
        return file->text ? DATA_BINARY : DATA_LARGE;
    }
    if (pattern_search("(?:\\.(?:sh|bash|mk)|[Mm]akefile)\\z", file->path, NULL) ||
        pattern_search("\\A#!.*sh\\b", file->text, NULL)) {
        return DATA_SHELL;
    }
    if (pattern_search("\\.(?:py|pl|rb|lua|jl|cmake)\\z", file->path, NULL) ||
        string_starts(file->text, "#!")) {
        return DATA_SCRIPT;
    }
    return holds_settings(file) ? DATA_SETTINGS : DATA_TABLE;
}

bool private_stays_whole(const Source *file, const Failure *failure) {
    bool guards_kernel =
        failure->guard == GUARD_KERNEL || (failure->guard != GUARD_NONE && failure->phase == PHASE_KERNEL);
    DataForm form = private_data_form(file);
    return form == DATA_PRODUCT || (guards_kernel && form > DATA_SETTINGS);
}

static bool is_among(const PrivateItems *items, PrivateKind kind, const char *name) {
    array_each (item, items) {
        if (item->kind == kind && string_equal(item->name, name)) {
            return true;
        }
    }
    return false;
}

static void withhold_define(Argument *argument, const PrivateItems *items) {
    const char *value = private_define_value(argument);
    char *name = private_define_name(argument);
    if (value && is_among(items, PRIVATE_DEFINE, name)) {
        string_set(&argument->value,
                   string_format("%.*s" PRIVATE_WITHHELD, (int)(value - argument->value), argument->value));
    }
    free(name);
}

char *private_withhold_words(const char *text, const Spans *words) {
    Text out = {0};
    uint32_t done = 0;
    array_each (word, words) {
        text_format(&out, "%.*s" PRIVATE_WITHHELD, (int)(word->start - done), text + done);
        done = word->end;
    }
    text_add(&out, text + done);
    return text_take(&out);
}

const Program *private_withhold(const Program *program, const PrivateItems *items) {
    Sources sources = {0};
    array_each (source, &program->sources) {
        if (!is_among(items, PRIVATE_FILE, (*source)->path)) {
            array_push(&sources, source_retain(*source));
        }
    }
    Recipe recipe = recipe_copy(&program->recipe);
    array_each (step, &recipe.steps) {
        array_each (argument, &step->arguments) {
            withhold_define(argument, items);
        }
    }
    if (recipe.run && is_among(items, PRIVATE_ARGUMENTS, PRIVATE_ARGUMENTS_NAME)) {
        Spans words = private_run_words(program);
        string_set(&recipe.run, private_withhold_words(program->recipe.run, &words));
        array_free(&words);
    }
    return program_new(sources, recipe);
}

static bool files_spell(const Program *program, bool in_data, const char *word) {
    array_each (item, &program->sources) {
        const Source *source = *item;
        /* What a large file spells is not known. */
        if ((source->kind == SOURCE_DATA) == in_data &&
            (!source->text || memmem(source->text, source->size, word, strlen(word)))) {
            return true;
        }
    }
    return false;
}

char *private_withhold_in_pattern(const char *pattern, const Program *program) {
    Spans words = {0};
    for (uint32_t at = 0, size; pattern[at]; at += size ? size : 1) {
        for (size = 0; isalnum((unsigned char)pattern[at + size]) || (pattern[at + size] & 0x80);) {
            size++;
        }
        char *word = string_slice(pattern + at, size);
        if (size >= SHORTEST_HIDDEN_WORD && !private_word_is_short_number(word, (Span){0, size}) &&
            !files_spell(program, false, word)) {
            array_push(&words, {at, at + size});
        }
        free(word);
        size = pattern[at] == '[' ? (uint32_t)strcspn(pattern + at, "]") : size;
    }
    char *withheld = private_withhold_words(pattern, &words);
    array_free(&words);
    return withheld;
}

static bool settings_spell(const Recipe *recipe, const char *word) {
    bool spells = recipe->run && strstr(recipe->run, word);
    array_each (variable, &recipe->environment) {
        spells |= strstr(*variable, word) != NULL;
    }
    for (char **variable = environ; *variable; variable++) {
        /* A shell's exported function is code, and like a list of folders it is full of common words. */
        spells |= strstr(*variable + strcspn(*variable, "="), word) &&
                  !pattern_search("\\A(BASH_FUNC_|(_|PWD|OLDPWD|\\w*PATH)=)", *variable, NULL);
    }
    array_each (step, &recipe->steps) {
        array_each (argument, &step->arguments) {
            spells |= private_define_value(argument) && strstr(argument->value, word);
        }
    }
    return spells;
}

static char *without_private_words(const Program *program, const char *text) {
    Text out = {0};
    while (*text) {
        size_t size = 0;
        while (isalnum((unsigned char)text[size]) || text[size] == '_' || (text[size] & 0x80)) {
            size++;
        }
        char *word = string_slice(text, size ? size : 1);
        bool is_private = size >= SHORTEST_HIDDEN_WORD && !strstr(ASSERTION_FAILED, word) &&
                          !files_spell(program, false, word) &&
                          (files_spell(program, true, word) || settings_spell(&program->recipe, word));
        text_add(&out, is_private ? "<private>" : word);
        text += strlen(word);
        free(word);
    }
    return text_take(&out);
}

/* A diagnosis quotes an exception's what() after these words. */
static void hide_in_exception(Failure *failure, const Program *program) {
    Strings quote = {0};
    if (failure->cause && pattern_search("what\\(\\) is \"(.+)\"", failure->cause, &quote)) {
        char *hidden = without_private_words(program, quote.items[1]);
        string_set(&failure->cause, string_replace(failure->cause, quote.items[1], hidden));
        free(hidden);
    }
    strings_free(&quote);
}

void private_hide_in_failure(Failure *failure, const Program *program) {
    hide_in_exception(failure, program);
    bool is_printed = string_equal(failure->error, "wrong-result") || failure->phase == PHASE_UNKNOWN;
    if (!is_printed || !failure->message || !failure->message[0]) {
        return;
    }
    char *message = without_private_words(program, failure->message);
    if (failure->cause) {
        string_set(&failure->cause, string_replace(failure->cause, failure->message, message));
    }
    if (failure->reason && !string_equal(message, failure->message)) {
        string_set(&failure->reason, without_private_words(program, failure->reason));
    }
    string_set(&failure->message, message);
}
