/* Where a program takes numbers from its command line or its settings. With the recorded ones in their place,
 * the parsers can go at once. The caller frees these arrays. */
#pragma once

#include "analysis/graph/graph.h"

/* The outermost loops and `if`s over the count of arguments. */
Codes inputs_parsers(const DeclGraph *graph);
/* Whether the code stands in such a loop. */
bool inputs_is_in_parser(const DeclGraph *graph, const Code *code);
/* The statements of a parser that assign a number to a variable outside it. */
Codes inputs_settings_of(const DeclGraph *graph, const Code *parser);
/* Outside parsers, the expressions that look a number up, or make one out of text, and do nothing else. */
Codes inputs_fetches(const DeclGraph *graph);
/* Whether the call is given a string, and no number but a default or the count of arguments; and the program
 * does not work that setting out itself. */
bool inputs_is_lookup(const Code *call);
/* Whether it is a call such as `atoi(text)`. */
bool inputs_parses_number(const Code *code);
