/* Which declarations are still needed, once some text is gone. It answers for items: declarations outside
 * functions, and macros. What a function declares goes with it. */
#pragma once

#include "analysis/graph/graph.h"
#include "analysis/text/regions.h"

typedef struct Liveness Liveness;

/* `holes` is the text that counts as gone; it is borrowed. */
Liveness *liveness_new(const DeclGraph *graph, const Regions *holes, Guesses guesses);
void liveness_delete(Liveness *liveness);

void liveness_add(Liveness *liveness, const Decl *decl);
/* Adds what that text uses, even if it is in a hole. */
void liveness_add_uses(Liveness *liveness, const Source *source, Span span);
/* Adds main, what the failure names, and what is used outside every item. With `silent_ones`, also what acts
 * without being named: globals with constructors, and whatever a library exports. */
void liveness_add_roots(Liveness *liveness, const Failure *failure, bool silent_ones);
/* Follows uses, and what the compiler or a system template calls unseen. */
void liveness_close(Liveness *liveness);

bool liveness_has(const Liveness *liveness, const Decl *item);
/* Whether it is kept only because it might be called unseen. */
bool liveness_presumes(const Liveness *liveness, const Decl *item);
