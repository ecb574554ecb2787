/* summary.md. It has no table, where a | would end even a code span, and no line starts with users' text. */
#include "report/markdown.h"
#include "nightly/summary/phrases.h"
#include "nightly/summary/summary.h"
#include "report/library_summary.h"

enum { MOST_NAMED_TESTS = 20, MOST_SHOWN_LINES = 60 };

static void add_code(Text *out, Arena *arena, const char *code) {
    markdown_code(out, *code ? phrase_line(arena, code) : " ");
}

static void add_item(Text *out, Arena *arena, const char *label, const char *prose) {
    if (prose) {
        text_format(out, "- **%s:** ", label);
        markdown_prose(out, phrase_line(arena, prose));
        text_char(out, '\n');
    }
}

static void add_tests(Text *out, Arena *arena, const Night *night, const Strings *tests) {
    text_add(out, "- **Tests:** ");
    for (size_t i = 0; i < tests->count && i < MOST_NAMED_TESTS; i++) {
        text_add(out, i ? ", " : "");
        add_code(out, arena, night_label(night, tests->items[i]));
    }
    if (tests->count > MOST_NAMED_TESTS) {
        text_format(out, " and %zu more", tests->count - MOST_NAMED_TESTS);
    }
    text_char(out, '\n');
}

static void add_facts(Text *out, Arena *arena, const Night *night, const Bug *bug) {
    add_tests(out, arena, night, &bug->tests);
    add_item(out, arena, "Cause", bug->cause);
    add_item(out, arena, "First bad commit", phrase_blame(arena, bug));
    for (size_t i = 0; bug->blame.kind != BLAME_COMMIT && i < bug->blame.suspects.count; i++) {
        text_add(out, "  - ");
        add_code(out, arena, phrase_commit(arena, &bug->blame.suspects.items[i]));
        text_char(out, '\n');
    }
    add_item(out, arena, "History", phrase_history(arena, night, bug));
    add_item(out, arena, "Reproducer", phrase_reproducer(arena, bug));
    add_item(out, arena, "Note", bug->note);
}

static void add_sources(Text *out, Arena *arena, const Program *files) {
    array_each (source, &files->sources) {
        if ((*source)->kind != SOURCE_DATA && (*source)->kind != SOURCE_LIBRARY && (*source)->text) {
            add_code(out, arena, (*source)->path);
            text_add(out, "\n\n");
            markdown_block(out, (*source)->kind == SOURCE_PTX ? "" : "cpp",
                           phrase_printable(arena, (*source)->text));
        }
    }
    LibrarySummaries libraries = library_summaries(files);
    array_each (library, &libraries) {
        char *title = library_summary_title(library);
        text_add(out, "It uses ");
        add_code(out, arena, title);
        text_add(out, ", which is in the folder.\n\n");
        free(title);
    }
    library_summaries_free(&libraries);
}

static void add_heading(Text *out, Arena *arena, const char *level, const Bug *bug) {
    text_format(out, "%s %s: ", level, bug_status_labels[bug_status(bug)]);
    markdown_prose(out, phrase_line(arena, bug->title));
    text_add(out, "\n\n");
}

static void add_bug(Text *out, Arena *arena, const Night *night, const Bug *bug) {
    add_heading(out, arena, "##", bug);
    add_facts(out, arena, night, bug);
    text_format(out, "- **Report:** [%s](" SUMMARY_BUGS "/%s/report.md)\n\n", bug->id, bug->id);
    if (bug_status(bug) <= BUG_RETURNED && bug->reproducer.files &&
        bug->reproducer.after.lines <= MOST_SHOWN_LINES) {
        add_sources(out, arena, bug->reproducer.files);
    }
}

static void add_other_tests(Text *out, Arena *arena, const Night *night) {
    const char *heading = "## Other tests that did not pass\n\n";
    array_each (test, &night->tests) {
        if (test->result != TEST_PASSED && !test->bug) {
            text_format(out, "%s- %s: ", heading, test_result_names[test->result]);
            add_code(out, arena, night_label(night, test->name));
            text_add(out, test->detail ? ": " : "");
            markdown_prose(out, phrase_line(arena, test->detail));
            text_char(out, '\n');
            heading = "";
        }
    }
}

char *summary_markdown(const Night *night) {
    Arena arena = {0};
    Text out = {0};
    text_format(&out, "# Night %ld of ", night->stamp.number);
    add_code(&out, &arena, night->project);
    text_add(&out, "\n\n");
    if (night->trouble) {
        text_add(&out, "**This night could not be completed, and is not in the history.**\n\n");
        markdown_block(&out, "", phrase_printable(&arena, night->trouble));
    }
    add_item(&out, &arena, "Bugs", phrase_bug_counts(&arena, night));
    add_item(&out, &arena, "Ran", phrase_test_counts(&arena, night));
    add_item(&out, &arena, "On", phrase_stamp(&arena, &night->stamp));
    text_char(&out, '\n');
    array_each (bug, &night->bugs) {
        if (night_shows(night, *bug)) {
            add_bug(&out, &arena, night, *bug);
        }
    }
    add_other_tests(&out, &arena, night);
    arena_free(&arena);
    return text_take(&out);
}

char *summary_markdown_of_bug(const Night *night, const Bug *bug) {
    Arena arena = {0};
    Text out = {0};
    add_heading(&out, &arena, "#", bug);
    add_facts(&out, &arena, night, bug);
    arena_free(&arena);
    return text_take(&out);
}
