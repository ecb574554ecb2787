/* Recognises a statement or a name of the original project in a candidate, however it was moved, laid out
 * or renamed. */
#pragma once

#include "program/failure.h"
#include "program/program.h"

/* The statements that touch a line. A compiler may credit a call to any line of its statement, and
 * all the code in a macro's arguments to the line of the macro's name. */
Span statement_around(const Source *source, uint32_t line);
/* The file of the Program that a tool means by a path, which may be absolute or only a base name. */
const Source *source_named(const Program *program, const char *path);

/* Move a frame from the line of a macro's name to the line in its arguments that is meant: the first that has
 * the word (which may be NULL), or the one most like that column of the expanded line. */
void anchor_find_word(const Program *program, Frame *frame, const char *word);
void anchor_find_quote(const Program *program, Frame *frame, const char *quote, size_t column);

/* The lines of a statement in the original. One without a path holds nowhere. */
typedef struct StatementAnchor {
    char *path;
    uint32_t first, last;
} StatementAnchor;

/* Of the frame's statement; zeroed if the frame is NULL or not in the Program. The caller frees it. */
StatementAnchor anchor_new(const Program *original, const Frame *frame);
void anchor_free(StatementAnchor *anchor);
/* NULL for a zeroed one. */
json_t *anchor_to_json(const StatementAnchor *anchor);
StatementAnchor anchor_from_json(const json_t *json);
/* Whether the statement at a candidate's frame came from the anchor. */
bool anchor_holds(const StatementAnchor *anchor, const Program *candidate, const Frame *frame);
/* The same for a stack. It also holds where cured itself wrote the innermost statement. */
bool anchor_holds_stack(const StatementAnchor *anchor, const Program *candidate, const Frames *stack);

/* The calls on the stack, each with the name of the function that it calls. The caller releases the result.
 */
json_t *anchors_of_calls(const Program *original, const Frames *stack);
/* Whether the candidate's stack calls none of those functions from another statement of the project. */
bool anchors_hold_calls(const json_t *calls, const Program *candidate, const Frames *stack);

/* Adds to the object `names` where each word of the text stands in the original. */
void names_remember(json_t *names, const Program *original, const char *text);
/* Whether two texts are equal but for words that the candidate has renamed. */
bool names_agree(const json_t *names, const Program *candidate, const char *kept, const char *seen);
