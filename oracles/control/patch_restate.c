/* `patch` knows every form of a diff, so it is run on a copy of the original, and `diff` says what it did.
 * Captured code has lost its carriage returns and its byte-order mark, and ends with a line break. So the
 * patch and the data files are made so too. */
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/pattern.h"
#include "base/process/process.h"
#include "oracles/control/diff.h"
#include "oracles/control/hunks.h"
#include "oracles/control/patch.h"
#include "program/nvcc/chevrons.h"
#include "program/token.h"

enum { MOST_STRIPPED = 16, PATCH_IN_TROUBLE = 2 };
static const double most_seconds = 60;

typedef struct PatchAttempt {
    Sources sources; /* the original's text files, made plain */
    const char *patch;
    char *scratch, *folder;
    Outcome outcome; /* of `patch` */
} PatchAttempt;

/* From the worst to the best. */
typedef enum Fit { FIT_NO_FILE, FIT_REJECTED, FIT_APPLIED } Fit;

static char *made_plain(const char *text) {
    char *plain = pattern_replace("\r$|\\A\xEF\xBB\xBF", text, "");
    string_set(&plain, string_format("%s%s", plain, !*plain || string_ends(plain, "\n") ? "" : "\n"));
    chevrons_join(&(Text){.bytes = plain, .size = strlen(plain)});
    return plain;
}

/* `diff -r` names the files of a normal diff only in lines that `patch` does not read. */
static char *plain_patch(const char *patch) {
    char *plain = made_plain(patch);
    string_set(&plain, pattern_replace("^\\h*\\\\ No newline at end of file\\n|^\\\\ .*\\n", plain, ""));
    string_set(&plain, pattern_replace("^([-+ ]|[-+!<> ] )\xEF\xBB\xBF", plain, "$1"));
    string_set(&plain, pattern_replace("^diff .* (\\S+)\\n(?=\\d[\\d,]*[acd]\\d)", plain, "Index: $1\n"));
    return plain;
}

static Sources plain_sources(const Program *original) {
    Sources sources = {0};
    array_each (source, &original->sources) {
        if ((*source)->text && strlen((*source)->text) == (*source)->size) {
            char *plain = made_plain((*source)->text);
            array_push(&sources, source_new((*source)->path, SOURCE_DATA, plain, strlen(plain)));
            free(plain);
        }
    }
    return sources;
}

/* `options` are separated by spaces; `last` may be NULL. */
static Outcome run(const PatchAttempt *attempt, const char *options, const char *last, const char *input) {
    Strings words = strings_split(options, " "), writable = {0};
    Strings environment = strings_split("LC_ALL=C POSIXLY_CORRECT", " ");
    if (last) {
        strings_take(&words, string_format("./%s", last));
    }
    strings_add(&writable, attempt->scratch);
    strings_take(&environment, string_format("TMPDIR=%s", attempt->scratch));
    Outcome outcome = process_run(&(Command){.words = &words,
                                             .folder = attempt->folder,
                                             .environment = &environment,
                                             .input = input,
                                             .writable = &writable,
                                             .limits.seconds = most_seconds});
    strings_free(&environment);
    strings_free(&writable);
    strings_free(&words);
    return outcome;
}

static void run_patch(PatchAttempt *attempt, const char *option, const char *file) {
    char *options =
        string_format("patch --force --get=0 --no-backup-if-mismatch --quoting-style=literal %s", option);
    outcome_free(&attempt->outcome);
    attempt->outcome = run(attempt, options, file, attempt->patch);
    free(options);
}

static bool is_in_trouble(const PatchAttempt *attempt) {
    return attempt->outcome.ending != ENDED_BY_EXIT || attempt->outcome.status >= PATCH_IN_TROUBLE;
}

static bool lay_out(const PatchAttempt *attempt, Error *error) {
    folder_remove(attempt->folder);
    bool written = folder_make(attempt->folder, error);
    array_each (source, &attempt->sources) {
        written = written && source_write(*source, attempt->folder, false, error);
    }
    return written;
}

/* NULL unless it is a plain file: a patch can make links too. */
static const Source *read_result(const PatchAttempt *attempt, const char *path) {
    char *file = path_join(attempt->folder, path);
    struct stat status;
    Text text = {0};
    bool found = lstat(file, &status) == 0 && S_ISREG(status.st_mode) && file_read(file, &text, NULL);
    const Source *source = found ? source_new(path, SOURCE_DATA, text_string(&text), text.size) : NULL;
    text_free(&text);
    free(file);
    return source;
}

/* What the patch has called the file; the caller frees it. */
static char *new_path(const PatchAttempt *attempt, const char *path) {
    const char *output = text_string(&attempt->outcome.output), *start = "patching file ";
    char *end = string_format(" (renamed from %s)\n", path);
    const char *found = strstr(output, end), *line = found;
    free(end);
    while (line && line > output && line[-1] != '\n') {
        line--;
    }
    return line && string_starts(line, start)
               ? string_slice(line + strlen(start), (size_t)(found - line) - strlen(start))
               : string_copy(path);
}

/* Hunks for files that the failing program does not use are of no account. */
static Fit fit_of(const PatchAttempt *attempt) {
    Fit fit = FIT_NO_FILE;
    array_each (source, &attempt->sources) {
        char *path = new_path(attempt, (*source)->path);
        char *rejects = string_format("%s/%s.rej", attempt->folder, path);
        const Source *result = read_result(attempt, (*source)->path);
        if (fit == FIT_REJECTED || file_exists(rejects)) {
            fit = FIT_REJECTED;
        } else if (!result || !hash_equal(result->hash, (*source)->hash)) {
            fit = FIT_APPLIED;
        }
        if (result) {
            source_release(result);
        }
        free(rejects);
        free(path);
    }
    return fit;
}

static bool apply_stripped(PatchAttempt *attempt, unsigned count, Error *error) {
    char *option = string_format("-p%u", count);
    bool laid_out = lay_out(attempt, error);
    if (laid_out) {
        run_patch(attempt, option, NULL);
    }
    free(option);
    return laid_out;
}

/* As `patch FILE`, for a diff that names none of the files: the only one that it fits. NULL if there is none.
 */
static const char *file_by_content(PatchAttempt *attempt) {
    const char *found = NULL;
    size_t count = 0;
    bool may_fit = !pattern_search("^(--- |\\*\\*\\* )" DIFF_NO_FILE "|^@@ -0,0 ", attempt->patch, NULL);
    array_each (source, &attempt->sources) {
        if (may_fit && count < 2) {
            run_patch(attempt, "--dry-run --fuzz=0", (*source)->path);
            found = outcome_succeeded(&attempt->outcome) ? (*source)->path : found;
            count += outcome_succeeded(&attempt->outcome);
        }
    }
    return count == 1 ? found : NULL;
}

static bool complain(const PatchAttempt *attempt, Error *error) {
    char *output = string_trim(text_string(&attempt->outcome.output));
    string_set(&output, pattern_replace(" -- saving rejects.*", output, ""));
    string_set(&output, string_replace(output, "\n", "\n  "));
    if (attempt->outcome.ending == ENDED_UNSTARTED) {
        error_set(error, "--good-patch needs the program `patch`: %s\n  install it", output);
    } else {
        error_set(error, "the control's patch does not fit the project\n  %s" PATCH_ADVICE, output);
    }
    free(output);
    return false;
}

/* Leaves the patched files in the folder. A patch that only adds files does not show how much to strip. */
static bool apply(PatchAttempt *attempt, Error *error) {
    unsigned chosen = pattern_search("^(diff --git |\\+\\+\\+ \"?b/)", attempt->patch, NULL);
    Fit best = FIT_NO_FILE;
    for (unsigned count = 0; count <= MOST_STRIPPED; count++) {
        if (!apply_stripped(attempt, count, error)) {
            return false;
        }
        Fit fit = fit_of(attempt);
        if (fit == FIT_APPLIED || attempt->outcome.ending != ENDED_BY_EXIT) {
            return !is_in_trouble(attempt) || complain(attempt, error);
        }
        chosen = fit > best ? count : chosen;
        best = fit > best ? fit : best;
    }
    const char *file = best == FIT_NO_FILE ? file_by_content(attempt) : NULL;
    if (file) {
        run_patch(attempt, "", file);
    } else if (!apply_stripped(attempt, chosen, error)) {
        return false;
    }
    return (best == FIT_NO_FILE && !is_in_trouble(attempt)) || complain(attempt, error);
}

static void write_added(Text *out, const Source *source) {
    uint32_t count = source_line_count(source);
    text_format(out, "--- " DIFF_NO_FILE "\n+++ " DIFF_ROOT "%s\t\n@@ -0,0 +1,%u @@\n", source->path, count);
    diff_write_lines(out, '+', source, 1, count);
}

/* `after` is NULL for a deleted file. One without a token has no place for a change, and is replaced. */
static bool write_changed(const PatchAttempt *attempt, const Source *before, const Source *after, Text *out,
                          Error *error) {
    bool is_same = after && hash_equal(before->hash, after->hash);
    if (is_same && string_equal(before->path, after->path)) {
        return true;
    }
    if (!after || (!is_same && tokens_of(before)->count == 0)) {
        text_format(out, "--- " DIFF_ROOT "%s\t\n+++ " DIFF_NO_FILE "\n", before->path);
        if (after) {
            write_added(out, after);
        }
        return true;
    }
    Outcome ranges = run(attempt, "diff --text -U0 -", after->path, before->text);
    bool compared = ranges.ending == ENDED_BY_EXIT && ranges.status <= 1;
    if (compared) {
        text_format(out, "--- " DIFF_ROOT "%s\t\n+++ " DIFF_ROOT "%s\t\n", before->path, after->path);
        hunks_write(out, before, after, text_string(&ranges.output));
    } else {
        error_set(error, "--good-patch needs the program `diff`: %s", text_string(&ranges.output));
    }
    outcome_free(&ranges);
    return compared;
}

static bool write_diff(const PatchAttempt *attempt, Text *out, Error *error) {
    Strings known = {0}, results = folder_walk(attempt->folder);
    bool written = true;
    array_each (source, &attempt->sources) {
        strings_take(&known, new_path(attempt, (*source)->path));
        const Source *result = read_result(attempt, *array_last(&known));
        written = written && write_changed(attempt, *source, result, out, error);
        if (result) {
            source_release(result);
        }
    }
    array_each (path, &results) {
        bool is_new = !strings_have(&known, *path) && !string_ends(*path, ".rej");
        const Source *result = is_new ? read_result(attempt, *path) : NULL;
        if (result) {
            write_added(out, result);
            source_release(result);
        }
    }
    strings_free(&results);
    strings_free(&known);
    return written;
}

char *patch_restate(const char *patch, const Program *original, Error *error) {
    const char *temporary = getenv("TMPDIR");
    char *prefix = path_absolute(temporary && *temporary ? temporary : "/tmp"), *plain = plain_patch(patch);
    string_set(&prefix, path_join(prefix, "cured-patch-"));
    PatchAttempt attempt = {
        .sources = plain_sources(original), .patch = plain, .scratch = folder_make_unique(prefix, error)};
    Text diff = {0};
    bool restated = false;
    if (attempt.scratch) {
        attempt.folder = path_join(attempt.scratch, "project");
        restated = apply(&attempt, error) && write_diff(&attempt, &diff, error);
        folder_remove(attempt.scratch);
    }
    array_each (source, &attempt.sources) {
        source_release(*source);
    }
    array_free(&attempt.sources);
    outcome_free(&attempt.outcome);
    free(attempt.folder);
    free(attempt.scratch);
    free(plain);
    free(prefix);
    char *text = text_take(&diff);
    if (!restated) {
        string_set(&text, NULL);
    }
    return text;
}
