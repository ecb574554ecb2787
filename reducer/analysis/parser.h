/* Runs libclang, as seldom and as briefly as it can: results are kept by content, and system headers are
 * precompiled. Threads may share a Parser. */
#pragma once

#include "analysis/dialect.h"
#include "analysis/parse.h"

typedef struct Parser Parser;

/* NULL, with the reason, where there is no libclang. */
Parser *parser_new(const Machine *machine, const char *scratch, Stats *stats, Error *error);
void parser_delete(Parser *parser);

/* Of all that a parse depends on. `files` is the step's unit and all that it includes. */
Hash parser_key(const Parser *parser, const Step *step, const Sources *files, View view);
/* Never NULL. The caller releases the result. */
const Parse *parser_parse(Parser *parser, const Step *step, const Sources *files, View view);
