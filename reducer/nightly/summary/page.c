/* index.html: the verdict, the bugs at a glance, a card for each, and the tests. */
#include <math.h>

#include "nightly/summary/page_style.h"
#include "nightly/summary/phrases.h"
#include "nightly/summary/plot.h"
#include "nightly/summary/summary.h"
#include "report/library_summary.h"

enum {
    STRIP_NIGHTS = 21,
    PLOTTED_NIGHTS = 365,
    MOST_SHOWN_BYTES = 32 << 10,
    MOST_SHOWN_FILES = 12,
    MOST_OPEN_LINES = 80
};

typedef struct Page {
    Text out;
    Arena *arena;
    const Night *night;
} Page;

static const char *safe(Page *page, const char *text) {
    return phrase_markup(page->arena, text);
}

static const char *badge(Page *page, const char *class, const char *label) {
    return arena_format(page->arena, "<span class=\"badge %s\">%s</span>", class, label);
}

static const char *bug_badge(Page *page, const Bug *bug) {
    return badge(page, bug_status_names[bug_status(bug)], bug_status_labels[bug_status(bug)]);
}

static void add_head(Page *page) {
    const Night *night = page->night;
    const char *project = safe(page, night->project);
    text_format(&page->out,
                "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
                "'unsafe-inline'\">\n"
                "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                "<title>%s, night %ld</title>\n<style>\n%s</style>\n</head>\n<body>\n"
                "<h1>%s <span class=\"soft\">night %ld</span></h1>\n<p class=\"soft\">%s</p>\n",
                project, night->stamp.number, page_style, project, night->stamp.number,
                safe(page, phrase_stamp(page->arena, &night->stamp)));
}

static void add_verdict(Page *page) {
    const Night *night = page->night;
    size_t news = night_count_bugs(night, BUG_NEW) + night_count_bugs(night, BUG_RETURNED);
    const char *verdict =
        night->trouble ? "This night could not be completed, and is not in the history"
        : news         ? arena_format(page->arena, "%zu new or returned bug%s", news, news == 1 ? "" : "s")
                       : "No new or returned bug";
    text_format(&page->out, "<div class=\"card toned %s\"><p class=\"verdict\">%s</p>\n",
                night->trouble || news ? "failed" : "passed", verdict);
    if (night->trouble) {
        text_format(&page->out, "<pre>%s</pre>", safe(page, night->trouble));
    } else {
        text_format(&page->out, "<p>Bugs: %s</p><p>%s</p>", phrase_bug_counts(page->arena, night),
                    phrase_test_counts(page->arena, night));
    }
    if (string_equal(night->stamp.gpu_kind, "model")) {
        text_add(&page->out, "<p class=\"soft\">The GPU was modelled, so no kernel was executed.</p>");
    }
    text_add(&page->out, "</div>\n");
}

static const Record *record_of(const Bug *bug, long night) {
    array_each (record, &bug->records) {
        if (record->night == night) {
            return record;
        }
    }
    return NULL;
}

static void add_strip(Page *page, const Bug *bug) {
    long tonight = page->night->stamp.number;
    for (long number = tonight > STRIP_NIGHTS ? tonight - STRIP_NIGHTS + 1 : 1; number <= tonight; number++) {
        const Record *record = record_of(bug, number);
        const Stamp *stamp = night_stamp(page->night, number);
        text_format(&page->out, "<i class=\"%s\" title=\"night %ld: %s (%s)\"></i>",
                    record ? bug_status_names[record->status] : "absent", number,
                    record ? bug_status_labels[record->status] : "not seen",
                    stamp ? safe(page, phrase_stamp(page->arena, stamp)) : "");
    }
}

static void add_overview_row(Page *page, const Bug *bug) {
    const Commit *culprit = bug->blame.kind == BLAME_COMMIT ? bug->blame.suspects.items : NULL;
    text_format(
        &page->out,
        "<tr><td class=\"tight\">%s</td><td><a href=\"#%s\">%s</a></td><td class=\"tight wide\">%zu</td>"
        "<td class=\"tight wide\"><code>%s</code></td><td class=\"tight nights wide\">",
        bug_badge(page, bug), bug->id, safe(page, bug->title), bug->tests.count,
        culprit ? safe(page, arena_format(page->arena, "%.10s", culprit->id)) : "&ndash;");
    add_strip(page, bug);
    text_add(&page->out, "</td></tr>\n");
}

static void add_fact(Page *page, const char *label, const char *text) {
    if (text) {
        text_format(&page->out, "<dt>%s</dt><dd>%s</dd>\n", label, safe(page, text));
    }
}

static void add_facts(Page *page, const Bug *bug) {
    text_add(&page->out, "<dl>");
    add_fact(page, "Cause", bug->cause);
    text_add(&page->out, "<dt>Tests</dt><dd>");
    array_each (test, &bug->tests) {
        text_format(&page->out, "<code>%s</code> ", safe(page, night_label(page->night, *test)));
    }
    text_format(&page->out, "</dd>\n<dt>First bad commit</dt><dd>%s<ul>",
                safe(page, phrase_blame(page->arena, bug)));
    for (size_t i = 0; bug->blame.kind != BLAME_COMMIT && i < bug->blame.suspects.count; i++) {
        text_format(&page->out, "<li>%s</li>",
                    safe(page, phrase_commit(page->arena, &bug->blame.suspects.items[i])));
    }
    text_add(&page->out, "</ul></dd>\n");
    add_fact(page, "History", phrase_history(page->arena, page->night, bug));
    add_fact(page, "Reproducer", phrase_reproducer(page->arena, bug));
    add_fact(page, "Note", bug->note);
    text_format(&page->out,
                "<dt>Folder</dt><dd><a href=\"" SUMMARY_BUGS "/%s/report.md\">" SUMMARY_BUGS
                "/%s</a></dd></dl>\n",
                bug->id, bug->id);
}

static void add_file(Page *page, const Source *source, bool open) {
    bool is_text = source->text && !memchr(source->text, '\0', source->size) &&
                   (source->kind != SOURCE_DATA || string_equal(source->path, "repro.sh"));
    const char *text =
        !is_text ? "(data, in the folder)"
        : source->size > MOST_SHOWN_BYTES
            ? arena_format(page->arena, "%.*s\n(the rest is in the folder)", MOST_SHOWN_BYTES, source->text)
            : source->text;
    text_format(&page->out, "<details%s><summary><code>%s</code></summary><pre>\n%s</pre></details>\n",
                open ? " open" : "", safe(page, source->path), safe(page, text));
}

/* The code first; repro.sh and data are folded. */
static void add_files(Page *page, const Bug *bug) {
    const Sources *sources = &bug->reproducer.files->sources;
    bool open = bug_status(bug) <= BUG_STILL_FAILING && bug->reproducer.after.lines <= MOST_OPEN_LINES;
    size_t shown = 0;
    for (int wants_code = 1; wants_code >= 0; wants_code--) {
        array_each (source, sources) {
            bool is_script = string_equal((*source)->path, "repro.sh");
            if ((*source)->kind != SOURCE_LIBRARY && ((*source)->kind != SOURCE_DATA) == wants_code &&
                (shown < MOST_SHOWN_FILES || is_script)) {
                add_file(page, *source, open && wants_code);
                shown++;
            }
        }
    }
    LibrarySummaries libraries = library_summaries(bug->reproducer.files);
    array_each (library, &libraries) {
        char *title = library_summary_title(library);
        text_format(&page->out, "<p>It uses %s.</p>\n", safe(page, title));
        free(title);
    }
    library_summaries_free(&libraries);
    if (shown < sources->count) {
        text_format(&page->out, "<p class=\"soft\">The folder has %zu more.</p>\n", sources->count - shown);
    }
}

static void add_reduction_plot(Page *page, const Bug *bug) {
    const Reproducer *reproducer = &bug->reproducer;
    double unit = reproducer->seconds > 600 ? 60 : 1;
    Series series = {.name = "reproducer"};
    array_push(&series.points, (Point){0, (double)reproducer->before.tokens});
    array_each (point, &bug->curve) {
        array_push(&series.points, (Point){fmin(point->x, reproducer->seconds) / unit, point->y});
    }
    array_push(&series.points, (Point){reproducer->seconds / unit, (double)reproducer->after.tokens});
    bool grows = bug->curve.count && array_last(&bug->curve)->y < (double)reproducer->after.tokens;
    text_format(&page->out, "<figure><figcaption>Size during the reduction%s</figcaption>",
                grows ? "; the last step prints the error" : "");
    plot_sizes(&page->out, &series, 1, 0, reproducer->seconds / unit, unit > 1 ? "minutes" : "seconds");
    text_add(&page->out, "</figure>\n");
    array_free(&series.points);
}

static void add_nights_plot(Page *page, const Bug *bug) {
    long last = array_last(&bug->records)->night, first = bug->records.items[0].night;
    first = last - first < PLOTTED_NIGHTS ? first : last - PLOTTED_NIGHTS + 1;
    Series series[] = {{.name = "program"}, {.name = "reproducer"}};
    array_each (record, &bug->records) {
        if (record->night >= first) {
            array_push(&series[0].points, (Point){(double)record->night, (double)record->program_tokens});
            array_push(&series[1].points, (Point){(double)record->night, (double)record->reproducer_tokens});
        }
    }
    text_add(&page->out, "<figure><figcaption>Size by night: <b class=\"program\">failing program</b> and <b "
                         "class=\"reproducer\">reproducer</b></figcaption>");
    plot_sizes(&page->out, series, COUNT_OF(series), (double)first - 0.5, (double)last + 0.5, "night");
    text_add(&page->out, "</figure>\n");
    array_free(&series[0].points);
    array_free(&series[1].points);
}

static void add_card(Page *page, const Bug *bug) {
    text_format(&page->out, "<section class=\"card toned %s\" id=\"%s\"><h3>%s%s</h3>\n",
                bug_status_names[bug_status(bug)], bug->id, bug_badge(page, bug), safe(page, bug->title));
    add_facts(page, bug);
    if (bug->reproducer.files) {
        add_files(page, bug);
        text_add(&page->out, "<div class=\"plots\">");
        add_reduction_plot(page, bug);
        add_nights_plot(page, bug);
        text_add(&page->out, "</div>");
    }
    text_add(&page->out, "</section>\n");
}

static void add_bugs(Page *page) {
    Array(const Bug *) shown = {0};
    array_each (bug, &page->night->bugs) {
        if (night_shows(page->night, *bug)) {
            array_push(&shown, *bug);
        }
    }
    if (shown.count) {
        text_add(&page->out, "<h2>Bugs</h2>\n<div class=\"card "
                             "scroll\"><table><tr><th>Status</th><th>Bug</th><th class=\"wide\">Tests</th>"
                             "<th class=\"wide\">First bad commit</th><th class=\"wide\">Nights</th></tr>\n");
        array_each (bug, &shown) {
            add_overview_row(page, *bug);
        }
        text_add(&page->out, "</table></div>\n");
    }
    array_each (bug, &shown) {
        add_card(page, *bug);
    }
    array_free(&shown);
}

static void add_test(Page *page, const TestRun *test) {
    const char *result = test_result_names[test->result];
    const char *finding = test->bug ? arena_format(page->arena, "<a href=\"#%s\">%s</a>", test->bug->id,
                                                   safe(page, test->bug->title))
                                    : safe(page, test->detail);
    text_format(&page->out,
                "<tr><td class=\"tight\">%s</td><td title=\"%s\"><code>%s</code></td><td>%s</td></tr>\n",
                badge(page, result, result), safe(page, test->command),
                safe(page, night_label(page->night, test->name)), finding);
}

static void add_tests(Page *page) {
    static const TestResult order[] = {TEST_FAILED, TEST_UNDECIDED, TEST_SKIPPED, TEST_PASSED};
    if (!page->night->tests.count) {
        return;
    }
    text_add(&page->out, "<h2>Tests</h2>\n<div class=\"card "
                         "scroll\"><table><tr><th>Result</th><th>Test</th><th>Finding</th></tr>\n");
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        array_each (test, &page->night->tests) {
            if (test->result == order[i]) {
                add_test(page, test);
            }
        }
    }
    text_add(&page->out, "</table></div>\n");
}

char *summary_page(const Night *night) {
    Arena arena = {0};
    Page page = {.arena = &arena, .night = night};
    add_head(&page);
    add_verdict(&page);
    add_bugs(&page);
    add_tests(&page);
    text_format(&page.out,
                "<p class=\"soft\">Written by cured " CURED_VERSION " after %.0f s.</p>\n</body>\n</html>\n",
                night->seconds);
    arena_free(&arena);
    return text_take(&page.out);
}
