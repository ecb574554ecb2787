/* A Cut is one proposal in the making, whose edits take their consequences with them: a declaration goes with
 * its uses, and a value that is still needed becomes a typed default.
 *
 *     CutContext context = cut_context_new(input, analysis_graph(input->analysis));
 *     Cut cut = {.context = &context};
 *     cut_declaration(&cut, decl);
 *     cut_propose(&cut, out);
 */
#pragma once

#include "analysis/graph/call_path.h"
#include "analysis/text/regions.h"
#include "passes/kit/changes.h"
#include "passes/pass.h"

/* What the cuts of one pass share. */
typedef struct CutContext {
    const PassInput *input;
    const DeclGraph *graph;
    CallPath call_path; /* to the failure; a cut that removes one of its calls cannot work */
} CutContext;

CutContext cut_context_new(const PassInput *input, const DeclGraph *graph);
void cut_context_free(CutContext *context);
/* The innermost call of the call path that lies within the span, or NULL. */
const Code *cut_context_call_in(const CutContext *context, const Source *source, Span span);

typedef struct Cut {
    const CutContext *context;
    bool reroutes; /* it makes another way to the failure, so it may remove calls of the call path */
    Changes changes;
    Regions holes; /* the text that is deleted or replaced */
    Array(const Unit *) removed_units;
    Strings removed_steps;
    Decls removing; /* the entities whose removal is under way */
    Uses orphans;   /* uses whose target is gone, not yet dealt with */
    Arena arena;
} Cut;

/* Plain edits, without consequences. The text is borrowed. Deleting keeps directives that others rely on. */
void cut_delete(Cut *cut, const Source *source, Span span);
void cut_replace(Cut *cut, const Source *source, Span span, const char *text);
/* With the comma or colon that separates it from the rest of its list. */
void cut_delete_item(Cut *cut, const Source *source, Span span);
/* The text of this one declaration. */
void cut_delete_decl(Cut *cut, const Decl *decl);
bool cut_has_removed(const Cut *cut, const Source *source, Span span);

/* Edits with consequences; consequences.c. */
void cut_declaration(Cut *cut, const Decl *decl);
void cut_statement(Cut *cut, const Code *statement);
/* The code that cannot do without the name there, which means something outside the project's code. */
void cut_use(Cut *cut, const Source *source, Span name);
/* False, with no change, if the function has no body or needs a result that cannot be made up. */
bool cut_body(Cut *cut, const Decl *function);
/* "return 0;" or the like; "" if the function needs none; NULL if none can be made up. */
const char *cut_default_return(Cut *cut, const Decl *function);

/* Makes it a proposal, to which the caller may add, unless it is empty or cannot work; says whether it did.
 * Either way, the Cut is freed. */
bool cut_propose(Cut *cut, Proposals *out);
void cut_free(Cut *cut);
