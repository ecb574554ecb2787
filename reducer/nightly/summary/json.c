/* summary.json. Members are only ever added; any other change raises the schema. */
#include <math.h>

#include "nightly/summary/summary.h"

enum { SUMMARY_SCHEMA = 1, SECONDS_DIGITS = 9 };

static json_t *seconds_json(double seconds) {
    return json_real(round(seconds * 100) / 100);
}

static json_t *size_json(Size size) {
    return json_pack("{sI sI sI}", "files", (json_int_t)size.files, "lines", (json_int_t)size.lines, "tokens",
                     (json_int_t)size.tokens);
}

static json_t *blame_json(const Blame *blame) {
    json_t *suspects = json_array();
    array_each (commit, &blame->suspects) {
        json_array_append_new(suspects,
                              json_pack("{so so so so}", "commit", json_text(commit->id), "subject",
                                        json_text(commit->subject), "author", json_text(commit->author),
                                        "date", json_text(commit->date)));
    }
    return json_pack("{ss so so}", "outcome", blame_kind_names[blame->kind], "suspects", suspects, "note",
                     json_text(blame->note));
}

static json_t *reproducer_json(const Reproducer *reproducer) {
    if (!reproducer->files) {
        return json_null();
    }
    return json_pack("{ss so so so}", "status", reproducer->minimal ? "minimal" : "stopped", "before",
                     size_json(reproducer->before), "after", size_json(reproducer->after), "seconds",
                     seconds_json(reproducer->seconds));
}

static json_t *origin_json(const Identity *identity) {
    return json_pack("{so so so so so}", "call", json_text(identity->call), "kernel",
                     json_text(identity->kernel), "function", json_text(identity->function), "file",
                     json_text(identity->file), "line",
                     identity->line ? json_integer(identity->line) : json_null());
}

static json_t *bug_json(const Night *night, const Bug *bug) {
    json_t *tests = json_array(), *history = json_array();
    array_each (test, &bug->tests) {
        json_array_append_new(tests, json_text(night_label(night, *test)));
    }
    array_each (record, &bug->records) {
        json_array_append_new(history, json_pack("{sI ss}", "night", (json_int_t)record->night, "status",
                                                 bug_status_names[record->status]));
    }
    const Commit *culprit = bug->blame.kind == BLAME_COMMIT ? bug->blame.suspects.items : NULL;
    return json_pack("{ss ss so so so so so so so so so so sb so so}", "id", bug->id, "status",
                     bug_status_names[bug_status(bug)], "title", json_text(bug->title), "error",
                     json_text(bug->identity.error), "reason", json_text(bug->identity.reason), "origin",
                     origin_json(&bug->identity), "cause", json_text(bug->cause), "tests", tests,
                     "first_bad_commit", json_text(culprit ? culprit->id : NULL), "bisection",
                     blame_json(&bug->blame), "folder", json_sprintf(SUMMARY_BUGS "/%s", bug->id),
                     "reproducer", reproducer_json(&bug->reproducer), "reduced_tonight", bug->reduced, "note",
                     json_text(bug->note), "history", history);
}

static json_t *test_json(const Night *night, const TestRun *test) {
    return json_pack("{so so ss so so so}", "name", json_text(night_label(night, test->name)), "command",
                     json_text(test->command), "result", test_result_names[test->result], "bug",
                     json_text(test->bug ? test->bug->id : NULL), "detail", json_text(test->detail),
                     "seconds", seconds_json(test->seconds));
}

char *summary_json(const Night *night) {
    json_t *counts = json_object(), *bugs = json_array(), *tests = json_array();
    for (BugStatus status = 0; status < BUG_STATUSES; status++) {
        json_object_set_new(counts, bug_status_names[status],
                            json_integer((json_int_t)night_count_bugs(night, status)));
    }
    array_each (bug, &night->bugs) {
        if (night_shows(night, *bug)) {
            json_array_append_new(bugs, bug_json(night, *bug));
        }
    }
    array_each (test, &night->tests) {
        json_array_append_new(tests, test_json(night, test));
    }
    const Stamp *stamp = &night->stamp;
    json_t *json = json_pack(
        "{si so sI so so so sb s{so so} so so so so so}", "schema", SUMMARY_SCHEMA, "project",
        json_text(night->project), "night", (json_int_t)stamp->number, "started", json_text(stamp->started),
        "seconds", seconds_json(night->seconds), "commit", json_text(stamp->commit), "dirty", stamp->dirty,
        "gpu", "kind", json_text(stamp->gpu_kind ? stamp->gpu_kind : "none"), "arch",
        json_text(stamp->gpu_architecture), "toolkit", json_text(stamp->toolkit), "trouble",
        json_text(night->trouble), "counts", counts, "bugs", bugs, "tests", tests);
    char *text = json_dumps(json, JSON_INDENT(2) | JSON_REAL_PRECISION(SECONDS_DIGITS));
    string_set(&text, string_format("%s\n", text));
    json_decref(json);
    return text;
}
