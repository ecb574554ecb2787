#include "nightly/history.h"

#include <math.h>
#include <sqlite3.h>

#include "base/file.h"
#include "base/pattern.h"

#define VERSION "1"
#define APPLICATION "1668641380" /* "curd" */

/* How long to wait for someone who is reading the file. */
enum { BUSY_MILLISECONDS = 30000 };

static const char schema[] =
    "PRAGMA application_id = " APPLICATION "; PRAGMA user_version = " VERSION ";"
    "CREATE TABLE nights (number INTEGER PRIMARY KEY, started TEXT NOT NULL, commit_id TEXT,\n"
    "  dirty INTEGER NOT NULL, gpu_kind TEXT NOT NULL, gpu_arch TEXT, toolkit TEXT);"
    "CREATE TABLE bugs (id TEXT PRIMARY KEY, error TEXT NOT NULL, call TEXT, kernel TEXT, reason TEXT,\n"
    "  function TEXT, file TEXT, statement TEXT, line INTEGER NOT NULL, title TEXT NOT NULL, cause TEXT,\n"
    "  repeats INTEGER NOT NULL, blame TEXT NOT NULL, blame_note TEXT);"
    "CREATE TABLE suspects (bug TEXT NOT NULL REFERENCES bugs, commit_id TEXT NOT NULL, subject TEXT NOT "
    "NULL,\n"
    "  author TEXT NOT NULL, date TEXT NOT NULL);"
    "CREATE TABLE curves (bug TEXT NOT NULL REFERENCES bugs, milliseconds INTEGER NOT NULL,\n"
    "  tokens INTEGER NOT NULL);"
    "CREATE TABLE records (bug TEXT NOT NULL REFERENCES bugs, night INTEGER NOT NULL REFERENCES nights,\n"
    "  status TEXT NOT NULL, program_tokens INTEGER NOT NULL, reproducer_tokens INTEGER NOT NULL,\n"
    "  PRIMARY KEY (bug, night));"
    "CREATE TABLE results (night INTEGER NOT NULL REFERENCES nights, test TEXT NOT NULL, result TEXT NOT "
    "NULL,\n"
    "  bug TEXT REFERENCES bugs);"
    "CREATE INDEX results_by_bug ON results (bug, night);"
    "CREATE INDEX results_by_test ON results (test, night);";

struct History {
    char *path;
    sqlite3 *database; /* NULL while there is no file */
    bool has_tables;
    char *failure; /* the first; nothing is done after it */
};

static bool check(History *history, int status) {
    if (!history->failure && status != SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE) {
        history->failure = string_copy(sqlite3_errmsg(history->database));
    }
    return !history->failure;
}

static void execute(History *history, const char *sql) {
    if (!history->failure) {
        check(history, sqlite3_exec(history->database, sql, NULL, NULL, NULL));
    }
}

/* `types` has a letter for each value: s for a string, n for a long. NULL after a failure. */
static sqlite3_stmt *query(History *history, const char *sql, const char *types, ...) {
    sqlite3_stmt *statement = NULL;
    if (history->failure ||
        !check(history, sqlite3_prepare_v2(history->database, sql, -1, &statement, NULL))) {
        return NULL;
    }
    va_list values;
    va_start(values, types);
    for (int i = 0; types[i]; i++) {
        check(history, types[i] == 's' ? sqlite3_bind_text(statement, i + 1, va_arg(values, const char *), -1,
                                                           SQLITE_STATIC)
                                       : sqlite3_bind_int64(statement, i + 1, va_arg(values, long)));
    }
    va_end(values);
    return statement;
}

/* After the last row, the statement is gone. */
static bool next_row(History *history, sqlite3_stmt *statement) {
    int status = history->failure ? SQLITE_DONE : sqlite3_step(statement);
    if (status != SQLITE_ROW) {
        check(history, status);
        sqlite3_finalize(statement);
    }
    return status == SQLITE_ROW;
}

static long number_at(sqlite3_stmt *row, int column) {
    return (long)sqlite3_column_int64(row, column);
}

static const char *text_at(Night *night, sqlite3_stmt *row, int column) {
    return arena_string(&night->arena, (const char *)sqlite3_column_text(row, column));
}

/* Runs the statement to its end, and gives the first value of its last row. */
static long run(History *history, sqlite3_stmt *statement) {
    long value = 0;
    while (next_row(history, statement)) {
        value = number_at(statement, 0);
    }
    return value;
}

static void require(History *history, bool condition, const char *failure) {
    if (!condition && !history->failure) {
        history->failure = string_copy(failure);
    }
}

static unsigned number_named(History *history, const char *const *names, unsigned count, const char *name) {
    unsigned number = 0;
    while (number + 1 < count && !string_equal(names[number], name)) {
        number++;
    }
    require(history, string_equal(names[number], name), "it holds an unknown status");
    return number;
}

static void load_details(History *history, Night *night, Bug *bug) {
    sqlite3_stmt *row = query(
        history,
        "SELECT night, status, program_tokens, reproducer_tokens FROM records WHERE bug = ? ORDER BY night",
        "s", bug->id);
    while (next_row(history, row)) {
        array_push(&bug->records,
                   (Record){number_at(row, 0),
                            number_named(history, bug_status_names, BUG_STATUSES, text_at(night, row, 1)),
                            (size_t)number_at(row, 2), (size_t)number_at(row, 3)});
        require(history, night_stamp(night, number_at(row, 0)), "a bug was seen on a night that is missing");
    }
    require(history, bug_last_seen(bug) > 0, "it holds a bug that was never seen");
    row = query(history, "SELECT test FROM results WHERE bug = ? AND night = ? ORDER BY rowid", "sn", bug->id,
                bug_last_seen(bug));
    while (next_row(history, row)) {
        strings_add(&bug->tests, text_at(night, row, 0));
    }
    row =
        query(history, "SELECT milliseconds, tokens FROM curves WHERE bug = ? ORDER BY rowid", "s", bug->id);
    while (next_row(history, row)) {
        array_push(&bug->curve, (Point){(double)number_at(row, 0) / 1000, (double)number_at(row, 1)});
    }
    row = query(history, "SELECT commit_id, subject, author, date FROM suspects WHERE bug = ? ORDER BY rowid",
                "s", bug->id);
    while (next_row(history, row)) {
        array_push(&bug->blame.suspects, (Commit){text_at(night, row, 0), text_at(night, row, 1),
                                                  text_at(night, row, 2), text_at(night, row, 3)});
    }
}

static void load_bug(History *history, Night *night, sqlite3_stmt *row) {
    Bug *bug = night_add_bug(night, text_at(night, row, 0));
    require(history, bug->id && pattern_search("\\A[A-Za-z0-9-]+\\z", bug->id, NULL),
            "a bug's id is no name for a folder");
    bug->identity = (Identity){text_at(night, row, 1), text_at(night, row, 2),     text_at(night, row, 3),
                               text_at(night, row, 4), text_at(night, row, 5),     text_at(night, row, 6),
                               text_at(night, row, 7), (uint32_t)number_at(row, 8)};
    bug->title = text_at(night, row, 9);
    bug->cause = text_at(night, row, 10);
    bug->repeats = (unsigned)number_at(row, 11);
    bug->blame.kind = number_named(history, blame_kind_names, BLAME_KINDS, text_at(night, row, 12));
    bug->blame.note = text_at(night, row, 13);
    load_details(history, night, bug);
}

static void load(History *history, Night *night) {
    sqlite3_stmt *row = query(history, "SELECT * FROM nights ORDER BY number", "");
    while (next_row(history, row)) {
        array_push(&night->earlier, (Stamp){number_at(row, 0), text_at(night, row, 1), text_at(night, row, 2),
                                            number_at(row, 3) != 0, text_at(night, row, 4),
                                            text_at(night, row, 5), text_at(night, row, 6)});
        night->stamp.number = number_at(row, 0) + 1;
    }
    row = query(history, "SELECT * FROM bugs ORDER BY id", "");
    while (next_row(history, row)) {
        load_bug(history, night, row);
    }
}

static void connect_to_file(History *history) {
    if (check(history, sqlite3_open(history->path, &history->database))) {
        sqlite3_busy_timeout(history->database, BUSY_MILLISECONDS);
    }
}

static bool read_file(History *history, Night *night, Error *error) {
    connect_to_file(history);
    history->has_tables = run(history, query(history, "SELECT count(*) FROM sqlite_master", "")) > 0;
    if (history->has_tables) {
        require(history,
                run(history,
                    query(history, "SELECT application_id = " APPLICATION " FROM pragma_application_id", "")),
                "it is another program's database");
        if (run(history, query(history, "SELECT user_version > " VERSION " FROM pragma_user_version", ""))) {
            return error_set(
                error,
                "%s was written by a later release of cured\n  upgrade cured, or choose another --state",
                history->path);
        }
        load(history, night);
    }
    require(history, sqlite3_db_readonly(history->database, "main") != 1, "it is read-only");
    return !history->failure ||
           error_set(error,
                     "cannot use the history %s: %s\n  restore it, or choose another --state to start afresh",
                     history->path, history->failure);
}

History *history_open(const char *path, Night *night, Error *error) {
    History *history = memory_new(sizeof *history);
    history->path = string_copy(path);
    night->stamp.number = 1;
    if (file_exists(path) && !read_file(history, night, error)) {
        night_forget(night);
        history_close(history);
        return NULL;
    }
    return history;
}

void history_close(History *history) {
    if (history) {
        sqlite3_close(history->database);
        free(history->failure);
        free(history->path);
        free(history);
    }
}

long history_last_good(History *history, const char *test, const char *bug) {
    static const char sql[] =
        "SELECT max(night) FROM results JOIN nights ON night = number WHERE test = ?1 AND result = 'passed' "
        "AND commit_id IS NOT NULL AND night NOT IN (SELECT night FROM results WHERE bug = ?2)";
    return history->has_tables ? run(history, query(history, sql, "ss", test, bug)) : 0;
}

static void record_bug(History *history, const Bug *bug) {
    const Identity *identity = &bug->identity;
    const Record *record = array_last(&bug->records);
    run(history,
        query(history, "INSERT OR REPLACE INTO bugs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
              "ssssssssnssnss", bug->id, identity->error, identity->call, identity->kernel, identity->reason,
              identity->function, identity->file, identity->statement, (long)identity->line, bug->title,
              bug->cause, (long)bug->repeats, blame_kind_names[bug->blame.kind], bug->blame.note));
    run(history, query(history, "INSERT INTO records VALUES (?, ?, ?, ?, ?)", "snsnn", bug->id, record->night,
                       bug_status_names[record->status], (long)record->program_tokens,
                       (long)record->reproducer_tokens));
    run(history, query(history, "DELETE FROM curves WHERE bug = ?", "s", bug->id));
    array_each (point, &bug->curve) {
        run(history, query(history, "INSERT INTO curves VALUES (?, ?, ?)", "snn", bug->id,
                           lround(point->x * 1000), lround(point->y)));
    }
    run(history, query(history, "DELETE FROM suspects WHERE bug = ?", "s", bug->id));
    array_each (commit, &bug->blame.suspects) {
        run(history, query(history, "INSERT INTO suspects VALUES (?, ?, ?, ?, ?)", "sssss", bug->id,
                           commit->id, commit->subject, commit->author, commit->date));
    }
}

bool history_record(History *history, const Night *night, Error *error) {
    const Stamp *stamp = &night->stamp;
    if (!history->database) {
        connect_to_file(history);
    }
    execute(history, "BEGIN IMMEDIATE");
    if (!history->has_tables) {
        execute(history, schema);
    }
    run(history, query(history, "INSERT INTO nights VALUES (?, ?, ?, ?, ?, ?, ?)", "nssnsss", stamp->number,
                       stamp->started, stamp->commit, (long)stamp->dirty, stamp->gpu_kind,
                       stamp->gpu_architecture, stamp->toolkit));
    array_each (bug, &night->bugs) {
        if (array_last(&(*bug)->records)->night == stamp->number) {
            record_bug(history, *bug);
        }
    }
    array_each (test, &night->tests) {
        run(history, query(history, "INSERT INTO results VALUES (?, ?, ?, ?)", "nsss", stamp->number,
                           test->name, test_result_names[test->result], test->bug ? test->bug->id : NULL));
    }
    execute(history, "COMMIT");
    if (history->failure) {
        sqlite3_exec(history->database, "ROLLBACK", NULL, NULL, NULL);
        return error_set(error, "cannot write the history %s: %s\n  check that its disk has room",
                         history->path, history->failure);
    }
    history->has_tables = true;
    return true;
}
