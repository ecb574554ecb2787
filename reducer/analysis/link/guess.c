/* Uses that libclang does not show: macros, attribute arguments, explicit instantiations, templates that are
 * never instantiated, branches of an #if that only nvcc takes, and names that are looked up at run time.
 * Each word that it left unresolved is taken to mean everything of that name. */
#include <ctype.h>

#include "analysis/graph/signature.h"
#include "analysis/link/link.h"
#include "analysis/text/regions.h"
#include "base/map.h"
#include "program/lexical.h"

typedef struct Guesser {
    LinkedGraph *linked;
    Map named;    /* name -> Decls */
    Map resolved; /* path -> a flag for each token */
    Regions untaken;
    const Source *reader; /* the file that `companions` is about */
    Map companions;       /* the paths that some unit reads together with it */
    Text word;
} Guesser;

static void delete_decls(void *decls) {
    array_free((Decls *)decls);
    free(decls);
}

static void index_names(Guesser *guesser) {
    array_each (slot, &guesser->linked->graph.decls) {
        const Decl *decl = *slot;
        bool is_nameable = decl->kind == DECL_MACRO || signature_is_using(decl) ||
                           (decl->kind <= DECL_FIELD && decl->kind != DECL_CONSTRUCTOR);
        if (decl->entity != decl || !is_nameable || !*decl->name) {
            continue;
        }
        Decls *namesakes = map_get(&guesser->named, decl->name);
        if (!namesakes) {
            namesakes = memory_new(sizeof *namesakes);
            map_put(&guesser->named, decl->name, namesakes);
        }
        array_push(namesakes, decl);
    }
}

static void mark_resolved(Guesser *guesser, const Source *source, Span span) {
    bool *resolved = map_get(&guesser->resolved, source->path);
    for (size_t at = lexical_index(source, span.start), end = lexical_index(source, span.end);
         resolved && at < end; at++) {
        resolved[at] = true;
    }
}

static void find_resolved(Guesser *guesser) {
    const DeclGraph *graph = &guesser->linked->graph;
    array_each (file, &guesser->linked->graph.files) {
        map_put(&guesser->resolved, (*file)->path, memory_new(tokens_of(*file)->count + 1));
    }
    array_each (decl, &graph->decls) {
        if (!signature_is_using(*decl)) {
            mark_resolved(guesser, (*decl)->source, (*decl)->name_span);
        }
    }
    array_each (use, &graph->uses) {
        if (!(*use)->is_implicit) {
            mark_resolved(guesser, (*use)->source, (*use)->span);
        }
    }
    array_each (use, &graph->system_uses) {
        mark_resolved(guesser, use->source, (Span){use->span.start, use->span.start + 1});
    }
}

static bool follows_define(const Source *source, const Token *token) {
    return token->in_directive && !token->starts_line && token_is(source, token - 1, "define");
}

static bool follows_object(const Source *source, const Token *token) {
    size_t before = lexical_index(source, token->span.start) - 1;
    before -= lexical_is(source, before, "template");
    return lexical_is(source, before, ".") || lexical_is(source, before, "->");
}

/* A macro reaches only the units that read its file. */
static bool is_read_with(Guesser *guesser, const Source *source, const Source *other) {
    if (guesser->reader != source) {
        guesser->reader = source;
        map_free(&guesser->companions, NULL);
        array_each (unit, &guesser->linked->graph.units) {
            size_t count = unit_reads(unit, source) ? unit->closure.count : 0;
            for (size_t i = 0; i < count; i++) {
                map_put(&guesser->companions, unit->closure.items[i]->path, NULL);
            }
        }
    }
    return !guesser->companions.entries.count || map_has(&guesser->companions, other->path);
}

/* Code from a macro stands where its name does, so that word is resolved and a use of the macro too.
 * Likewise, a word resolves to what a using-declaration names, and not to that declaration. */
static void guess(Guesser *guesser, const Source *source, const Token *token, Span name, bool is_resolved) {
    guesser->word.size = 0;
    text_append(&guesser->word, source->text + name.start, name.end - name.start);
    const Decls *namesakes = map_get(&guesser->named, text_string(&guesser->word));
    for (size_t i = 0; namesakes && i < namesakes->count; i++) {
        const Decl *decl = namesakes->items[i];
        bool is_symbol = decl->kind == DECL_FUNCTION || decl->kind == DECL_GLOBAL;
        bool is_unlikely =
            token->kind == TOKEN_STRING ? !is_symbol : token->in_directive && decl->kind == DECL_FIELD;
        is_unlikely |=
            is_symbol && !(decl->scope && decl->scope->kind == DECL_CLASS) && follows_object(source, token);
        is_unlikely |= decl->kind == DECL_MACRO && !is_read_with(guesser, source, decl->source);
        bool is_hidden =
            decl->kind == DECL_MACRO
                ? !follows_define(source, token)
                : decl->kind == DECL_OTHER && !(decl->source == source && span_contains(decl->whole, name));
        if (is_unlikely || (is_resolved && !is_hidden)) {
            continue;
        }
        Use *use = arena_new(&guesser->linked->arena, sizeof *use);
        *use = (Use){source,
                     token->span,
                     decl,
                     .may_write = true,
                     .is_implicit = token->kind == TOKEN_STRING,
                     .is_guess = decl->kind != DECL_MACRO};
        array_push(&guesser->linked->graph.uses, use);
    }
}

/* "kernel" or "_Z6kernelPf", as given to cuModuleGetFunction or dlsym. */
static void guess_symbol(Guesser *guesser, const Source *source, const Token *token) {
    Span inside = {token->span.start + 1, token->span.end - 1};
    if (span_is_empty(inside)) {
        return;
    }
    if (!string_starts(source->text + inside.start, "_Z")) {
        guess(guesser, source, token, inside, false);
        return;
    }
    for (uint32_t at = inside.start; at < inside.end; at++) {
        if (isdigit((unsigned char)source->text[at])) {
            char *name;
            unsigned long size = strtoul(source->text + at, &name, 10);
            at = (uint32_t)(name - source->text);
            if (size > inside.end - at) {
                return;
            }
            guess(guesser, source, token, (Span){at, at + (uint32_t)size}, false);
            at += (uint32_t)size - 1;
        }
    }
}

/* The name of a directive, or the M in `#undef M` or in a lone `#ifndef M`, `#define M ...`, `#endif`. */
static bool is_no_use(const Source *source, size_t index) {
    const Token *before = lexical_token(source, index - 1);
    if (!before || !before->in_directive) {
        return false;
    }
    return (before->starts_line && !lexical_token(source, index)->starts_line) ||
           lexical_is(source, index - 1, "undef") ||
           (lexical_is(source, index - 1, "ifndef") && lexical_is(source, index + 2, "define") &&
            lexical_is(source, lexical_directive_end(source, index + 1) + 1, "endif"));
}

static void guess_in(Guesser *guesser, const Source *source) {
    const bool *resolved = map_get(&guesser->resolved, source->path);
    for (size_t at = 0; at < tokens_of(source)->count; at++) {
        const Token *token = lexical_token(source, at);
        if (regions_hold(&guesser->untaken, source, token->span)) {
            continue;
        }
        if (token->kind == TOKEN_WORD && !is_no_use(source, at)) {
            guess(guesser, source, token, token->span, resolved[at]);
        } else if (token->kind == TOKEN_STRING) {
            guess_symbol(guesser, source, token);
        }
    }
}

void graph_guess_uses(LinkedGraph *linked) {
    Guesser guesser = {.linked = linked};
    index_names(&guesser);
    find_resolved(&guesser);
    array_each (settled, &linked->graph.settled) {
        array_each (branch, &settled->untaken) {
            regions_add(&guesser.untaken, settled->source, *branch);
        }
    }
    array_each (file, &linked->graph.files) {
        guess_in(&guesser, *file);
    }
    array_free(&guesser.untaken);
    text_free(&guesser.word);
    map_free(&guesser.companions, NULL);
    map_free(&guesser.named, delete_decls);
    map_free(&guesser.resolved, free);
}
