/* What is needed although no use leads to it. Private to liveness.c, whose state it reads. */
#pragma once

#include "analysis/graph/graph.h"
#include "analysis/text/regions.h"

typedef enum LiveMark { UNMARKED, PRESUMED, NAMED } LiveMark;

typedef struct Liveness {
    const DeclGraph *graph;
    const Regions *holes;
    unsigned char *marks;
    Guesses guesses;
    bool *guessed;      /* what a word may mean, should the classes that it belongs to be needed */
    Uses guessed_calls; /* those of such words that may mean a function outside a class */
    Decls open;
    Decls macros; /* those that are needed */
} Liveness;

static inline bool is_block(const Decl *decl) {
    return decl->kind == DECL_NAMESPACE || decl->kind == DECL_LINKAGE;
}

static inline bool is_present(const Liveness *liveness, const Use *use) {
    return !regions_hold(liveness->holes, use->source, use->span);
}

/* The named class of which it is a member, also through an enum or a union without a name; or NULL. */
static inline const Decl *class_of(const Decl *decl) {
    const Decl *scope = decl->scope;
    while (scope && (scope->kind == DECL_ENUM || (scope->kind == DECL_CLASS && !*scope->name))) {
        scope = scope->scope;
    }
    return scope && scope->kind == DECL_CLASS ? scope : NULL;
}

/* For an item that is not marked yet. */
LiveMark implicit_use_mark(const Liveness *liveness, const Decl *decl);
