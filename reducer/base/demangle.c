/* The C++ runtime demangles, and the name is then cut out of its answer. The runtime is loaded
 * on demand, since cured is C; every machine that runs CUDA programs has it. */
#include "base/demangle.h"

#include <ctype.h>
#include <dlfcn.h>

static char *demangle(const char *symbol) {
    void *runtime = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NODELETE);
    if (!runtime) {
        return NULL;
    }
    char *(*function)(const char *, char *, size_t *, int *) = NULL;
    *(void **)&function = dlsym(runtime, "__cxa_demangle");
    int status;
    char *text = function ? function(symbol, NULL, NULL, &status) : NULL;
    dlclose(runtime);
    return text;
}

/* Within round brackets, < and > may be operators. */
static const char *skip_brackets(const char *at) {
    int depth = 0, angles = 0;
    do {
        depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
        angles += depth == 0 ? (*at == '<') - (*at == '>') : 0;
        at++;
    } while (*at && (depth > 0 || angles > 0));
    return at;
}

static bool is_word_part(char character) {
    return isalnum((unsigned char)character) || character == '_';
}

static size_t operator_length(const char *at) {
    size_t length = strlen("operator");
    if (at[length] == ' ') { /* new, delete or a conversion */
        return strcspn(at, "(<");
    }
    bool paired = string_starts(at + length, "()") || string_starts(at + length, "[]");
    return length + (paired ? 2 : strspn(at + length, "+-*/%^&|~!=<>,"));
}

static char *name_in(const char *text, bool with_arguments) {
    Text name = {0};
    bool after_parameters = false;
    for (const char *at = text; *at;) {
        if (string_starts(at, "(anonymous namespace)::")) {
            at += strlen("(anonymous namespace)::");
        } else if (string_starts(at, "operator") && !is_word_part(at[strlen("operator")]) &&
                   (at == text || !is_word_part(at[-1]))) {
            text_append(&name, at, operator_length(at));
            at += operator_length(at);
            at += *at == ' ';
        } else if (strchr("(<[{", *at)) {
            text_add(&name, *at == '{' ? "{lambda}" : "");
            after_parameters = *at == '(';
            const char *end = skip_brackets(at);
            text_append(&name, at, with_arguments && *at == '<' ? (size_t)(end - at) : 0);
            at = end;
        } else if (*at == ' ' && after_parameters) {
            at += strcspn(at, ":"); /* const, & and the like */
        } else if (*at == ' ') {
            text_free(&name); /* that was the return type */
            at +=
                string_starts(at, " (") && !string_starts(at, " (anonymous") ? skip_brackets(at + 1) - at : 1;
        } else {
            after_parameters = false;
            text_char(&name, *at++);
        }
    }
    return text_take(&name);
}

/* The runtime refuses nvcc's mangling of extended lambdas, and very long symbols. Either lies in the template
 * arguments or the parameters, so it is asked about only the name before those. */
static char *demangle_start(const char *symbol) {
    const char *at = symbol + strlen("_Z");
    bool is_nested = *at == 'N';
    at += is_nested ? 1 + strspn(at + 1, "rVK") : 0;
    at += string_starts(at, "St") ? 2 : 0;
    for (bool more = true; more && isdigit((unsigned char)at[*at == 'L']); more = is_nested) {
        char *name = NULL;
        size_t length = strtoul(at + (*at == 'L'), &name, 10);
        at = name + strnlen(name, length);
    }
    char *start = string_format("%.*s%s", (int)(at - symbol), symbol, is_nested ? "E" : "");
    char *text = demangle(start);
    free(start);
    return text;
}

static char *name_of(const char *symbol, bool with_arguments) {
    /* What follows a dot marks a compiler's copy of the function, and an @ its version. */
    char *bare = string_slice(symbol, strcspn(symbol, string_starts(symbol, "_GLOBAL__") ? "@" : ".@"));
    char *text = NULL;
    if (string_starts(bare, "_Z")) {
        text = demangle(bare);
        text = text ? text : demangle_start(bare);
    }
    if (text) {
        string_set(&bare, name_in(text, with_arguments));
    }
    free(text);
    return bare;
}

char *demangle_name(const char *symbol) {
    return name_of(symbol, false);
}

char *demangle_instance(const char *symbol) {
    return name_of(symbol, true);
}

/* The items of the last list between such brackets. */
static Strings last_list(const char *text, char opening, char closing) {
    const char *list = NULL;
    for (const char *at = text; at && *at; at = skip_brackets(at)) {
        list = *at == opening ? at : list;
    }
    Strings items = {0};
    while (list && *list && *list != closing && list[1] != closing) {
        const char *start = list + 1 + (list[1] == ' ');
        for (list = start; *list && *list != ',' && *list != closing;) {
            list = skip_brackets(list);
        }
        strings_take(&items, string_slice(start, (size_t)(list - start)));
    }
    return items;
}

Strings demangle_parameters(const char *symbol) {
    char *text = string_starts(symbol, "_Z") ? demangle(symbol) : NULL;
    Strings types = last_list(text, '(', ')');
    free(text);
    return types;
}

Strings demangle_template_arguments(const char *instance) {
    return last_list(instance, '<', '>');
}

char *demangle_signature(const char *signature) {
    char *name = name_in(signature, false);
    string_set(&name, string_copy(name + strspn(name, "*&")));
    return name;
}
