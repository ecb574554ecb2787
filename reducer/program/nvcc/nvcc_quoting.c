/* nvcc splits a value at commas outside double quotes, drops one level of backslashes, and pastes the rest
 * into a shell command. The functions here mirror that, in both directions. */
#include "program/nvcc/nvcc_quoting.h"

Strings nvcc_split(const char *list, const char *separators, const char *quotes) {
    Strings items = {0};
    Text item = {0};
    char quote = 0;
    for (const char *at = list; *at; at++) {
        if (*at == '\\' && at[1]) {
            text_append(&item, at++, 2);
        } else if (!quote && strchr(separators, *at)) {
            if (item.size) {
                strings_take(&items, text_take(&item));
            }
        } else {
            if (quote ? *at == quote : strchr(quotes, *at) != NULL) {
                quote = (char)(quote ? 0 : *at);
            }
            text_char(&item, *at);
        }
    }
    if (item.size) {
        strings_take(&items, text_take(&item));
    }
    return items;
}

/* Drops a backslash before one of `escaped`, or before anything if that is NULL. */
static char *drop_backslashes(const char *value, const char *escaped) {
    Text out = {0};
    for (const char *at = value; *at; at++) {
        at += *at == '\\' && at[1] && (!escaped || strchr(escaped, at[1]));
        text_char(&out, *at);
    }
    return text_take(&out);
}

static char *add_backslashes(const char *value, const char *escaped) {
    Text out = {0};
    for (const char *at = value; *at; at++) {
        if (strchr(escaped, *at)) {
            text_char(&out, '\\');
        }
        text_char(&out, *at);
    }
    return text_take(&out);
}

/* In a response file a backslash escapes within single quotes too, unlike in the shell. */
static char *drop_quotes(const char *word, bool in_file) {
    Text out = {0};
    char quote = 0;
    for (const char *at = word; *at; at++) {
        if (*at == '\\' && at[1] && (in_file || quote != '\'')) {
            text_char(&out, *++at);
        } else if (quote ? *at == quote : *at == '"' || *at == '\'') {
            quote = (char)(quote ? 0 : *at);
        } else {
            text_char(&out, *at);
        }
    }
    return text_take(&out);
}

char *nvcc_meaning(ArgumentRole role, const char *value) {
    if (role == ARGUMENT_INPUT) {
        return string_copy(value);
    }
    char *pasted = drop_backslashes(value, NULL);
    if (role == ARGUMENT_HOST_COMPILER) {
        string_set(&pasted, drop_quotes(pasted, false));
    } else if (role == ARGUMENT_DEFINE) {
        string_set(&pasted, drop_backslashes(pasted, "\\$`"));
    } else {
        string_set(&pasted, string_replace(pasted, "\"", ""));
        string_set(&pasted, drop_backslashes(pasted, "\\$`"));
    }
    return pasted;
}

/* The host's flags for paths that nvcc lacks. With the flag in the option, the value is the path alone. */
static const struct {
    const char *host, *option;
} passed_on[] = {{"-iquote", "-Xcompiler=-iquote,"},
                 {"-idirafter", "-Xcompiler=-idirafter,"},
                 {"-imacros", "-Xcompiler=-imacros,"}};

const char *argument_host_option(const Argument *argument) {
    for (size_t i = 0; i < COUNT_OF(passed_on); i++) {
        if (string_equal(argument->option, passed_on[i].option)) {
            return passed_on[i].host;
        }
    }
    return argument->option;
}

Argument nvcc_path_argument(ArgumentRole role, const char *host_option, const char *path, const char *reads) {
    const char *option = host_option;
    for (size_t i = 0; i < COUNT_OF(passed_on); i++) {
        option = string_equal(host_option, passed_on[i].host) ? passed_on[i].option : option;
    }
    bool is_own = option == host_option;
    char *value = nvcc_escape(is_own ? role : ARGUMENT_HOST_COMPILER, path);
    Argument argument = argument_new(role, option, value, is_own && !string_equal(option, "-I"), reads);
    free(value);
    return argument;
}

char *argument_meaning(const Argument *argument) {
    bool is_own = argument_host_option(argument) == argument->option;
    return nvcc_meaning(is_own ? argument->role : ARGUMENT_HOST_COMPILER, argument->value);
}

static bool quotes_pair_up(const char *value) {
    bool paired = true;
    for (const char *at = strchr(value, '"'); at; at = strchr(at + 1, '"')) {
        paired = !paired;
    }
    return paired;
}

char *nvcc_escape(ArgumentRole role, const char *meaning) {
    if (role == ARGUMENT_INPUT) {
        return string_copy(meaning);
    }
    /* In a path, only double quotes protect a comma. */
    if (role != ARGUMENT_HOST_COMPILER && role != ARGUMENT_DEFINE) {
        bool quoted = strpbrk(meaning, role == ARGUMENT_LINKER ? ", \t';&|<>()" : ",") != NULL;
        return string_format(quoted ? "\"%s\"" : "%s", meaning);
    }
    /* nvcc puts a define in double quotes, and a host flag in none. */
    const char *special = role == ARGUMENT_DEFINE ? "\\$`" : "\\$`\"' \t;&|<>()*?[]#~";
    char *pasted = add_backslashes(meaning, special);
    bool plain_quotes = !strchr(special, '"') && quotes_pair_up(pasted);
    string_set(&pasted, add_backslashes(pasted, plain_quotes ? "\\," : "\\,\""));
    return pasted;
}

Strings nvcc_file_words(const char *text, bool is_options_file) {
    Strings words = nvcc_split(text, " \t\r\n", is_options_file ? "\"" : "\"'");
    array_each (word, &words) {
        if (is_options_file) {
            string_set(word, string_replace(*word, "'", "\\'"));
        }
        string_set(word, drop_quotes(*word, true));
    }
    return words;
}

Strings nvcc_host_words(const char *item) {
    char *pasted = drop_backslashes(item, NULL);
    Strings words = nvcc_split(pasted, " \t", "\"'");
    array_each (word, &words) {
        bool plain_quotes = quotes_pair_up(*word) && !strchr(*word, '\\');
        string_set(word, add_backslashes(*word, plain_quotes ? "," : "\\,\""));
    }
    free(pasted);
    return words;
}
