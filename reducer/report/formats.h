/* The three files beside repro/. The caller frees or releases what each function returns. */
#pragma once

#include "report/report.h"

#define RESULT_SCHEMA 1

/* report.md. */
char *bug_report_write(const Result *result);

/* Whether values decide the failure, and nothing kept the code that computes them. */
bool result_only_restates(const Result *result);

/* result.json. */
json_t *result_to_json(const Result *result);
/* What was given as Result.judge, with this machine's home folder where the writer's stood. */
json_t *result_judge(const json_t *json);
/* Reads the file that is `path` in repro/, as the kind that it is listed with. */
const Source *result_read_file(const json_t *json, const char *path, const char *file, Error *error);

/* Writes a .tar.gz of repro/ and report.md. The same files give the same bytes, whoever writes them and when.
 */
bool bundle_write(const char *path, const Program *reproducer, const char *report, Error *error);
/* Adds the paths within repro/ that such an archive has, and the text of the one that is `wanted`. */
bool bundle_list(const char *path, const char *wanted, Strings *paths, Text *text);
