#include "nightly/git.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process/process.h"

enum { GIT_SECONDS = 1800, MOST_SUBMODULE_DEPTH = 8 };

/* No hook or monitor runs, `git status` refreshes no index, and a caller that is itself a hook does not
 * redirect it. */
static const char git_command[] =
    "git -c core.hooksPath=/dev/null -c core.fsmonitor=false -c log.showSignature=false";
static const char git_environment[] =
    "LC_ALL=C GIT_OPTIONAL_LOCKS=0 GIT_TERMINAL_PROMPT=0 GIT_DIR GIT_WORK_TREE "
    "GIT_INDEX_FILE GIT_COMMON_DIR GIT_OBJECT_DIRECTORY";

/* Runs git with the words of `fixed` and then `more`, which may be NULL. Appends its output to `out`. */
static bool run_git(const Repository *repository, const char *folder, const char *fixed, const Strings *more,
                    Text *out, Error *error) {
    char *line = string_format("%s %s", git_command, fixed);
    Strings words = strings_split(line, " "), environment = strings_split(git_environment, " ");
    if (more) {
        strings_extend(&words, more);
    }
    if (repository->fetching) {
        strings_extend(&environment, repository->fetching);
    } else {
        strings_add(&environment, "GIT_NO_LAZY_FETCH=1");
    }
    Outcome outcome = process_run(&(Command){.words = &words,
                                             .folder = folder,
                                             .environment = &environment,
                                             .separate_errors = true,
                                             .limits = {.seconds = GIT_SECONDS},
                                             .cancel = repository->cancel});
    bool succeeded = outcome_succeeded(&outcome);
    if (!succeeded) {
        const char *words_of_git = text_string(outcome.errors.size ? &outcome.errors : &outcome.output);
        error_set(error, "git: %.*s", (int)strcspn(words_of_git, "\n"), words_of_git);
    } else if (out) {
        text_append(out, text_string(&outcome.output), outcome.output.size);
    }
    outcome_free(&outcome);
    strings_free(&environment);
    strings_free(&words);
    free(line);
    return succeeded;
}

/* The lines that git prints at the root; none if it fails. No word of the format may hold a space. */
__attribute__((format(printf, 2, 3))) static Strings ask(const Repository *repository, const char *format,
                                                         ...) {
    va_list arguments;
    va_start(arguments, format);
    char *fixed = string_vformat(format, arguments);
    va_end(arguments);
    Text output = {0};
    run_git(repository, repository->root, fixed, NULL, &output, NULL);
    Strings lines = strings_split(text_string(&output), "\n");
    text_free(&output);
    free(fixed);
    return lines;
}

static bool is_dirty(const Repository *repository, const Strings *own) {
    Strings paths = {0};
    strings_add(&paths, ".");
    array_each (folder, own) {
        char *real = path_absolute(*folder);
        const char *below = path_below(repository->root, real);
        if (below && *below) {
            strings_take(&paths, string_format(":(exclude,literal)%s", below));
        }
        free(real);
    }
    Text changes = {0};
    bool dirty = !run_git(repository, repository->root, "status --porcelain --untracked-files=normal --",
                          &paths, &changes, NULL) ||
                 changes.size;
    text_free(&changes);
    strings_free(&paths);
    return dirty;
}

/* A project may lie in a repository that does not track it, such as a home folder's. */
static bool is_tracked(const Repository *repository) {
    Strings path = {0};
    strings_take(&path, string_format(":(literal)%s", repository->inner));
    Text entry = {0};
    bool tracked =
        !*repository->inner ||
        (run_git(repository, repository->root, "ls-tree HEAD --", &path, &entry, NULL) && entry.size);
    text_free(&entry);
    strings_free(&path);
    return tracked;
}

bool git_open(Repository *repository, const char *project, const Strings *own, const Cancel *cancel,
              Error *why) {
    *repository = (Repository){.cancel = cancel};
    char *folder = file_is_folder(project) ? string_copy(project) : path_folder(project);
    Text output = {0};
    bool found = run_git(repository, folder, "rev-parse --show-toplevel --is-shallow-repository HEAD", NULL,
                         &output, why);
    Strings lines = strings_split(text_string(&output), "\n");
    if (found && lines.count == 3 && path_below(lines.items[0], project)) {
        repository->root = string_copy(lines.items[0]);
        repository->inner = string_copy(path_below(repository->root, project));
        repository->shallow = string_equal(lines.items[1], "true");
        repository->head = is_tracked(repository) ? string_copy(lines.items[2]) : NULL;
        repository->dirty = repository->head && is_dirty(repository, own);
    }
    if (found ? !repository->head : why && strstr(why->message, "not a git repository")) {
        error_set(why, "git does not track the project");
    }
    strings_free(&lines);
    text_free(&output);
    free(folder);
    return repository->head != NULL;
}

void git_free(Repository *repository) {
    free(repository->root);
    free(repository->inner);
    free(repository->head);
    *repository = (Repository){0};
}

Strings git_first_parents(const Repository *repository, const char *commit, size_t most) {
    return ask(repository, "rev-list --first-parent --max-count=%zu %s --", most, commit);
}

bool git_is_ancestor(const Repository *repository, const char *ancestor, const char *commit) {
    Strings commits = {0};
    strings_add(&commits, ancestor);
    strings_add(&commits, commit);
    bool is_ancestor =
        run_git(repository, repository->root, "merge-base --is-ancestor --", &commits, NULL, NULL);
    strings_free(&commits);
    return is_ancestor;
}

Strings git_between(const Repository *repository, const char *bad, const Strings *good, bool halving) {
    char *excluded = strings_join(good, " ");
    Strings commits = ask(repository, "rev-list %s %s --not %s --", halving ? "--bisect-all" : "--topo-order",
                          bad, excluded);
    array_each (commit, &commits) {
        (*commit)[strcspn(*commit, " ")] = '\0';
    }
    free(excluded);
    return commits;
}

Commit git_describe(const Repository *repository, const char *commit, Arena *arena) {
    /* Each line starts with a colon, so that an empty subject is a line too. */
    Strings lines =
        ask(repository, "log -1 --encoding=UTF-8 --date=short --format=:%%s%%n:%%an%%n:%%cd %s --", commit);
    const char *parts[] = {"", "", ""};
    for (size_t i = 0; i < COUNT_OF(parts) && i < lines.count; i++) {
        parts[i] = arena_string(arena, lines.items[i] + 1);
    }
    strings_free(&lines);
    return (Commit){arena_string(arena, commit), parts[0], parts[1], parts[2]};
}

/* A partial clone lacks the files of old commits. With its remotes and their credentials, git fetches those
 * into cured's clone. They travel as variables, so that no token stands in a file or a command line. */
static Strings fetch_settings(const Repository *repository, const char *origin) {
    Text listing = {0};
    run_git(
        repository, origin,
        "config --local --includes --null --get-regexp ^(remote|http|credential|url)\\.|^core\\.sshcommand$",
        NULL, &listing, NULL);
    Strings settings = {0};
    const char *given = getenv("GIT_CONFIG_COUNT");
    size_t count = given ? strtoul(given, NULL, 10) : 0;
    for (size_t at = 0; at < listing.size; at += strlen(listing.bytes + at) + 1, count++) {
        const char *key = listing.bytes + at;
        int length = (int)strcspn(key, "\n");
        strings_take(&settings, string_format("GIT_CONFIG_KEY_%zu=%.*s", count, length, key));
        strings_take(&settings, string_format("GIT_CONFIG_VALUE_%zu=%s", count,
                                              key[length] ? key + length + 1 : "true"));
    }
    strings_take(&settings, string_format("GIT_CONFIG_COUNT=%zu", count));
    text_free(&listing);
    return settings;
}

/* git may succeed although it could not write every file. */
static bool switch_to(const Repository *repository, const char *origin, const char *commit,
                      const char *folder, Error *error) {
    Strings settings = fetch_settings(repository, origin);
    Repository clone = {.cancel = repository->cancel, .fetching = &settings};
    char *checkout = string_format("checkout --quiet --force --detach %s --", commit);
    Text missing = {0};
    bool done = run_git(&clone, folder, checkout, NULL, NULL, error) &&
                run_git(repository, folder, "ls-files --deleted", NULL, &missing, error) &&
                (!missing.size || error_set(error, "git: the repository lacks the commit's files"));
    text_free(&missing);
    free(checkout);
    strings_free(&settings);
    return done;
}

static bool check_out(const Repository *repository, const char *origin, const char *commit,
                      const char *folder, unsigned depth, Error *error);

/* `entry` is "160000 commit ID\tPATH". One that cannot be had stays empty, as the build may do without. */
static void check_out_submodule(const Repository *repository, const char *origin, const char *entry,
                                const char *folder, unsigned depth) {
    static const char prefix[] = "160000 commit ";
    const char *tab = strchr(entry, '\t');
    if (!string_starts(entry, prefix) || !tab || !path_stays_inside(tab + 1)) {
        return;
    }
    char *commit = string_slice(entry + strlen(prefix), (size_t)(tab - entry) - strlen(prefix));
    char *from = path_join(origin, tab + 1), *to = path_join(folder, tab + 1);
    check_out(repository, from, commit, to, depth + 1, NULL);
    free(commit);
    free(from);
    free(to);
}

static bool check_out(const Repository *repository, const char *origin, const char *commit,
                      const char *folder, unsigned depth, Error *error) {
    Strings places = {0};
    strings_add(&places, origin);
    strings_add(&places, folder);
    Text tree = {0};
    bool done =
        run_git(repository, NULL, "clone --quiet --shared --no-checkout --template= --origin=cured --",
                &places, NULL, error) &&
        switch_to(repository, origin, commit, folder, error) &&
        run_git(repository, folder, "ls-tree -r -z HEAD", NULL, &tree, error);
    for (size_t at = 0; depth < MOST_SUBMODULE_DEPTH && at < tree.size; at += strlen(tree.bytes + at) + 1) {
        check_out_submodule(repository, origin, tree.bytes + at, folder, depth);
    }
    text_free(&tree);
    strings_free(&places);
    return done;
}

bool git_check_out(const Repository *repository, const char *commit, const char *folder, Error *error) {
    return check_out(repository, repository->root, commit, folder, 0, error);
}
