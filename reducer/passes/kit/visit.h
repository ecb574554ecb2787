/* What the passes that work on syntax share: going through a Program's code, and cutting round a part of it.
 */
#pragma once

#include "analysis/syntax/syntax.h"
#include "passes/pass.h"
#include "program/lexical.h"

/* Code that the build reads, or that the program compiles as it runs. */
bool visit_is_code(const Source *source);

/* These call `visit` for each file of code, or for each named node in them, parents first. */
void visit_files(const PassInput *input, Proposals *out,
                 void (*visit)(const PassInput *input, const Source *source, Proposals *out));
void visit_nodes(const PassInput *input, Proposals *out,
                 void (*visit)(const PassInput *input, const Node *node, Proposals *out));

/* For a pass that looks across files: the named nodes of all code, in reading order. */
typedef struct ProgramSyntax {
    Array(const Node *) nodes;
    Array(Syntax *) trees;
} ProgramSyntax;

ProgramSyntax program_syntax_new(const Program *program);
void program_syntax_free(ProgramSyntax *trees);

/* How often each word stands in the Program's code, for lexical_word_count. */
Map visit_count_words(const Program *program);
/* The node's text, in the arena of the proposals; "" for NULL. */
const char *visit_text(Proposals *out, const Node *node);
/* Whether the span of the name's file has that word. */
bool visit_mentions(Span span, const Node *name);

/* Whether the node is, or holds, the failing call or one of the calls that lead to it.
 * A candidate without it is not worth building. */
bool visit_is_pinned(const Failure *failure, const Node *node);

/* Deletes the span, with its line if that is left blank, and without joining the tokens beside it. */
void visit_cut(Proposals *out, const Source *source, Span span);
/* A whole proposal of that one cut. */
void visit_propose_cut(Proposals *out, const Source *source, Span span);
/* A whole proposal that leaves only `part` of the node. Cuts within the part combine with it. */
void visit_propose_part(Proposals *out, const Node *node, Span part);
/* The same for one of several parts, of which only one may stay: such proposals conflict. `after` follows it.
 */
void visit_propose_rival(Proposals *out, const Node *node, Span part, const char *after);
