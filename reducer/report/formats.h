/* The three files beside repro/. The caller frees or releases what each function returns. */
#pragma once

#include "report/report.h"

#define RESULT_SCHEMA 1

/* report.md. */
char *bug_report_write(const Result *result);

/* result.json. */
json_t *result_to_json(const Result *result);
/* What was given as Result.judge, with this machine's home folder where the writer's stood. */
json_t *result_judge(const json_t *json);
/* The kind of a file of repro/. */
SourceKind result_file_kind(const json_t *json, const char *path);

/* Writes a .tar.gz of repro/ and report.md. The same files give the same bytes, whoever writes them and when.
 */
bool bundle_write(const char *path, const Program *reproducer, const char *report, Error *error);
