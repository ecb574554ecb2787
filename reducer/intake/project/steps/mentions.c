/* Any word may be a file's name, so this finds too many rather than too few. */
#include "intake/project/steps/mentions.h"

#include <limits.h>

#include "base/path.h"
#include "program/token.h"

#define QUOTES "\"'`\n\r"
#define SEPARATORS QUOTES " \t=:,;()[]{}<>|&\\"

static const char *const program_starters[] = {"system", "popen",  "execl",       "execlp",       "execv",
                                               "execvp", "execve", "posix_spawn", "posix_spawnp", NULL};
static const char *const library_loaders[] = {"dlopen", "dlmopen", NULL};
static const char *const module_loaders[] = {"cuModuleLoad", "cuLibraryLoad", "cudaLibraryLoad", "cuLinkAdd",
                                             "nvJitLinkAdd"};

/* Each part of `package.module` may be imported. */
static void add_command(Mentions *mentions, const char *name) {
    Strings parts = strings_split(name, ".");
    strings_add(&parts, name);
    array_each (part, &parts) {
        map_put(&mentions->commands, *part, NULL);
    }
    strings_free(&parts);
}

static void add_words(Mentions *mentions, const char *text, const char *separators, bool is_command) {
    Strings words = strings_split(text, separators);
    array_each (word, &words) {
        if (strlen(*word) >= PATH_MAX ||
            !strpbrk(*word, "./_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")) {
            continue;
        }
        char *path = path_join(mentions->folder, *word);
        if (path_below(".", path)) {
            map_put(&mentions->paths, path, NULL);
        }
        map_put(&mentions->names, path_name(path), NULL);
        if (is_command) {
            add_command(mentions, path_name(path));
        }
        free(path);
    }
    strings_free(&words);
}

void mentions_add_text(Mentions *mentions, const char *text, bool is_command) {
    add_words(mentions, text, SEPARATORS, is_command);
    add_words(mentions, text, QUOTES, is_command); /* for names with spaces */
}

static void add_identifier(Mentions *mentions, const char *word) {
    mentions->starts_programs |= string_among(word, program_starters);
    mentions->loads_libraries |= string_among(word, library_loaders);
    for (size_t i = 0; i < COUNT_OF(module_loaders); i++) {
        mentions->loads_modules |= string_starts(word, module_loaders[i]);
    }
}

void mentions_add_code(Mentions *mentions, const Source *source) {
    const Tokens *tokens = tokens_of(source);
    for (size_t i = 0; i < tokens->count; i++) {
        const Token *token = &tokens->items[i];
        bool is_called =
            token->kind == TOKEN_WORD && i + 1 < tokens->count && token_is(source, token + 1, "(");
        if (token->kind != TOKEN_STRING && !is_called) {
            continue;
        }
        char *spelling = source_slice(source, token->span);
        if (is_called) {
            add_identifier(mentions, spelling);
        } else {
            mentions_add_text(mentions, spelling, false);
        }
        free(spelling);
    }
}

void mentions_free(Mentions *mentions) {
    map_free(&mentions->paths, NULL);
    map_free(&mentions->names, NULL);
    map_free(&mentions->commands, NULL);
}
