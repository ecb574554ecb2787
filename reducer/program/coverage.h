/* Which lines of the original project ran, on the host or on the device. It is JSON, as it is stored: by a
 * file's path, a string with a character for each line. That is '+' if it ran, '-' if it has code that did
 * not, and else a space. */
#pragma once

#include "base/formats/json.h"
#include "base/map.h"
#include "program/source.h"

/* Ordered: what holds of some text is the greatest of what holds of its lines. */
typedef enum Covered { COVERED_UNKNOWN, COVERED_NEVER_RAN, COVERED_RAN } Covered;

/* By the origins of the text, so it holds for any later Program. NULL knows nothing. */
Covered coverage_of(const json_t *coverage, const Source *source, Span span);

/* Collects into `files`, which starts zeroed. The source is a file of the original. */
void coverage_add(Map *files, const Source *source, uint32_t line, bool ran);
/* Empties `files`. NULL if there was nothing. */
json_t *coverage_take(Map *files);
