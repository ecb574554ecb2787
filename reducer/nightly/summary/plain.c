/* What a night leaves on standard output, and so in cron's mail. */
#include "nightly/summary/phrases.h"
#include "nightly/summary/summary.h"

static void add_row(Text *out, Arena *arena, const char *label, const char *value) {
    if (value) {
        text_format(out, "  %-18s%s\n", label, phrase_line(arena, value));
    }
}

static void add_bug(Text *out, Arena *arena, const Night *night, const Bug *bug) {
    Text tests = {0};
    array_each (test, &bug->tests) {
        text_format(&tests, "%s%s", tests.size ? ", " : "", night_label(night, *test));
    }
    text_format(out, "%s: %s\n", bug_status_labels[bug_status(bug)], phrase_line(arena, bug->title));
    add_row(out, arena, "tests", text_string(&tests));
    if (bug_status(bug) <= BUG_STILL_FAILING) {
        add_row(out, arena, "first bad commit", phrase_blame(arena, bug));
        for (size_t i = 0; bug->blame.kind != BLAME_COMMIT && i < bug->blame.suspects.count; i++) {
            add_row(out, arena, "", phrase_commit(arena, &bug->blame.suspects.items[i]));
        }
        add_row(out, arena, "reproducer", phrase_reproducer(arena, bug));
        add_row(out, arena, "folder", arena_format(arena, SUMMARY_BUGS "/%s", bug->id));
    }
    add_row(out, arena, "note", bug->note);
    text_free(&tests);
}

char *summary_plain(const Night *night) {
    Arena arena = {0};
    Text out = {0};
    array_each (bug, &night->bugs) {
        if (array_last(&(*bug)->records)->night == night->stamp.number) {
            add_bug(&out, &arena, night, *bug);
        }
    }
    text_format(&out, "night %ld (%s)\n  %s\n  bugs: %s\n", night->stamp.number,
                phrase_stamp(&arena, &night->stamp), phrase_test_counts(&arena, night),
                phrase_bug_counts(&arena, night));
    arena_free(&arena);
    return text_take(&out);
}
