/* PTX as a tree of statements, with the names that each declares and uses. It knows no instruction and no
 * type, so it reads any version, and broken PTX too. Any bytes can be parsed, in linear time. */
#pragma once

#include "analysis/ptx/ptx_tokens.h"
#include "base/map.h"

typedef enum PtxKind {
    PTX_HEADER,    /* .version, .target, .address_size */
    PTX_DEBUG,     /* .file, .loc, .section */
    PTX_DIRECTIVE, /* .maxntid, .pragma, .alias */
    PTX_FUNCTION,  /* .entry or .func, with or without a body */
    PTX_PARAMETER,
    PTX_VARIABLE, /* registers too */
    PTX_BLOCK,
    PTX_LABEL,
    PTX_INSTRUCTION,
} PtxKind;

#define PTX_TOP SIZE_MAX

typedef struct PtxItem {
    PtxKind kind;
    Span span;                     /* with all that it holds */
    Span name;                     /* the first that it declares; else empty */
    size_t parent;                 /* the index of the function or block around it, or PTX_TOP */
    size_t first_token, end_token; /* of the span */
} PtxItem;

typedef struct Ptx {
    const char *text;
    PtxTokens tokens;
    Spans comments;
    Array(PtxItem) items; /* in reading order, so each before what it holds */
    Map mentions;         /* a name, to the tokens that spell it */
} Ptx;

typedef Array(size_t) Indexes;

/* Reads that part of the text, which outlives the result. Spans count from the start of `text`. */
Ptx ptx_parse(const char *text, Span part);
void ptx_free(Ptx *ptx);

/* The other items in the item's scope that name what it declares; one may be listed twice.
 * The caller frees the array. */
Indexes ptx_users(const Ptx *ptx, size_t item);
