#include "nightly/summary/phrases.h"

#include "base/pattern.h"

static const char *keep(Arena *arena, char *string) {
    const char *kept = arena_string(arena, string);
    free(string);
    return kept;
}

const char *phrase_printable(Arena *arena, const char *text) {
    static const char colours_and_returns[] = "\\x1b\\[[0-9;]*m|\\r(?=\\n)";
    /* C0, DEL, C1, the marks that reverse the direction of text, and two code points that XML forbids. */
    static const char controls[] =
        "[\\x01-\\x08\\x0b-\\x1f\\x7f]|\\xc2[\\x80-\\x9f]|\\xe2\\x80[\\xaa-\\xae]|\\xef\\xbf[\\xbe\\xbf]";
    char *clean = string_utf8(text ? text : "", text ? strlen(text) : 0);
    string_set(&clean, pattern_replace(colours_and_returns, clean, ""));
    string_set(&clean, pattern_replace(controls, clean, "\xef\xbf\xbd"));
    return keep(arena, clean);
}

const char *phrase_line(Arena *arena, const char *text) {
    return keep(arena, pattern_replace("[ \\t]*\\n[ \\t\\n]*", phrase_printable(arena, text), " "));
}

const char *phrase_markup(Arena *arena, const char *text) {
    Text out = {0};
    for (const char *at = phrase_printable(arena, text); *at; at++) {
        const char *entity = *at == '&'   ? "&amp;"
                             : *at == '<' ? "&lt;"
                             : *at == '>' ? "&gt;"
                             : *at == '"' ? "&quot;"
                                          : NULL;
        text_append(&out, entity ? entity : at, entity ? strlen(entity) : 1);
    }
    return keep(arena, text_take(&out));
}

static const char *counted(Arena *arena, size_t count, const char *noun) {
    return arena_format(arena, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

const char *phrase_bug_counts(Arena *arena, const Night *night) {
    Text text = {0};
    for (BugStatus status = 0; status < BUG_STATUSES; status++) {
        size_t count = night_count_bugs(night, status);
        if (count) {
            text_format(&text, "%s%zu %s", text.size ? ", " : "", count, bug_status_labels[status]);
        }
    }
    text_add(&text, text.size ? "" : "none");
    return keep(arena, text_take(&text));
}

const char *phrase_test_counts(Arena *arena, const Night *night) {
    Text text = {0};
    text_add(&text, counted(arena, night->tests.count, "test"));
    const char *separator = ": ";
    for (TestResult result = 0; result < TEST_RESULTS; result++) {
        size_t count = night_count_tests(night, result);
        if (count) {
            text_format(&text, "%s%zu %s", separator, count, test_result_names[result]);
            separator = ", ";
        }
    }
    return keep(arena, text_take(&text));
}

const char *phrase_stamp(Arena *arena, const Stamp *stamp) {
    Text text = {0};
    text_add(&text, keep(arena, pattern_replace("T(..:..):..Z", stamp->started, " $1 UTC")));
    if (stamp->commit) {
        text_format(&text, ", commit %.10s%s", stamp->commit, stamp->dirty ? " with changes" : "");
    }
    if (stamp->gpu_architecture) {
        text_format(&text, ", %s %s", string_equal(stamp->gpu_kind, "real") ? "real" : "modelled",
                    stamp->gpu_architecture);
    }
    if (stamp->toolkit) {
        text_format(&text, ", nvcc %s", stamp->toolkit);
    }
    return keep(arena, text_take(&text));
}

const char *phrase_commit(Arena *arena, const Commit *commit) {
    if (!commit->subject) {
        return arena_format(arena, "%.10s (%s)", commit->id, commit->date);
    }
    return arena_format(arena, "%.10s %s (%s, %s)", commit->id, commit->subject, commit->author,
                        commit->date);
}

const char *phrase_blame(Arena *arena, const Bug *bug) {
    const Blame *blame = &bug->blame;
    if (blame->kind == BLAME_COMMIT && blame->suspects.count) {
        return phrase_commit(arena, blame->suspects.items);
    }
    const char *note = blame->note ? blame->note : "it was not sought";
    bool has_none = blame->kind == BLAME_UNCOMMITTED || blame->kind == BLAME_OUTSIDE;
    return blame->kind == BLAME_RANGE ? note
                                      : arena_format(arena, "%s; %s", has_none ? "none" : "not known", note);
}

static const char *sized(Arena *arena, Size size) {
    return arena_format(arena, "%s (%s) in %s", counted(arena, size.lines, "line"),
                        counted(arena, size.tokens, "token"), counted(arena, size.files, "file"));
}

const char *phrase_reproducer(Arena *arena, const Bug *bug) {
    const Reproducer *reproducer = &bug->reproducer;
    if (!reproducer->files) {
        return "none";
    }
    return arena_format(arena, "%s, from %s%s%s", sized(arena, reproducer->after),
                        sized(arena, reproducer->before), reproducer->minimal ? "" : "; stopped early",
                        reproducer->incomplete ? "; incomplete, as unreduced data is left out" : "");
}

const char *phrase_history(Arena *arena, const Night *night, const Bug *bug) {
    static const char *const events[BUG_STATUSES] = {
        [BUG_NEW] = "first seen", [BUG_RETURNED] = "returned", [BUG_FIXED] = "fixed"};
    Text text = {0};
    array_each (record, &bug->records) {
        if (events[record->status]) {
            text_format(&text, "%s%s on night %ld (%.10s)", text.size ? ", " : "", events[record->status],
                        record->night, night_stamp(night, record->night)->started);
        }
    }
    return keep(arena, text_take(&text));
}
