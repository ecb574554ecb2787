/* Has libclang parse units, as seldom and as briefly as it can: results are kept by content, and the headers
 * of the system and of libraries are precompiled. Threads may share a Parser. */
#pragma once

#include "analysis/clang/dialect.h"
#include "analysis/clang/listener.h"
#include "analysis/clang/workers.h"
#include "base/stats.h"

typedef struct Parser Parser;

/* NULL, with the reason, where there is no libclang. */
Parser *parser_new(Workers *workers, const Listener *listener, const Machine *machine, const char *scratch,
                   Stats *stats, Error *error);
void parser_delete(Parser *parser);

/* Of all that a parse depends on, but for its depth. */
Hash parser_key(const Parser *parser, const Unit *unit, View view);
/* Never NULL. The caller releases the result. One that was cancelled, or never began, is not kept. */
const Parse *parser_parse(Parser *parser, const Unit *unit, View view, Depth depth);

typedef enum Recall { RECALL_NONE, RECALL_LIGHT, RECALL_HEAVY } Recall;

/* Whether libclang's answer is at hand, and what it cost. */
Recall parser_recall(Parser *parser, const Unit *unit, View view, Depth depth);
