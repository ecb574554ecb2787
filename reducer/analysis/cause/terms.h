/* Takes an expression apart. Its terms are the values that it reads: variables, fields, elements and the
 * results of calls. What is left around them is its arithmetic. */
#pragma once

#include "analysis/graph/graph.h"

/* Without parentheses and casts. */
const Code *code_bare(const Code *code);
/* Without the semicolon that it has as a statement. */
Span code_expression_span(const Code *code);
/* The `x` of `&x`, seen through casts; else NULL. */
const Code *code_addressed(const Code *code);
/* The `x` of `cudaMemcpyToSymbol(symbol, &x, sizeof x)`, where both are numbers of one type; else NULL. */
const Code *use_uploaded_number(const Use *symbol);
/* The `a` of `a[i]` or `*a`; else NULL. */
const Code *code_container(const Code *code);
/* What a name, a member or a call means. In a template, that may be a guess. NULL if it is the system's. */
const Decl *code_meaning(const DeclGraph *graph, const Code *code);
/* The lambda that a local is initialised with; else NULL. The Decl may be NULL. */
const Code *decl_lambda(const DeclGraph *graph, const Decl *local);
/* Whether it is the `size` of `for (int size : sizes)`. It may be NULL. */
bool decl_walks_range(const Decl *local);
/* The last word of a name or a member, or of a call's callee. Empty if there is none. */
Span code_name_span(const Code *code);
/* The index of the token between its two operands; SIZE_MAX if there is none. */
size_t code_operator(const Code *code);
/* Whether that token has one of these spellings. The code may be NULL. */
bool code_has_operator(const Code *code, const char *spellings);
bool code_is_cuda_call(const Code *code);
/* Whether the token names a function of a library that hands its arguments on to a constructor. */
bool word_forwards(const Source *source, size_t at);
/* Whether it is a call of one. The code may be NULL. */
bool code_forwards(const Code *code);
/* Whether it takes references only to copy from them, as such a call, a pair or an insertion does. */
bool code_only_copies(const Code *call);
/* Its place among the arguments of its call. */
size_t code_argument_index(const Code *argument);
/* Whether it says which kernel's limit is set. That may be a variable, and is no value to trace. */
bool code_is_kernel_argument(const Code *code);
/* Whether it is assigned to, stepped, or has its address taken. In a template, `is_place` says so of any
 * name. */
bool code_is_written(const Code *code);
/* Whether it is the left side of a statement such as `a.b += 1;`, and can be read once more before that. */
bool code_is_updated(const Code *code);
/* Whether it adds to a pointer, as `base + n`, `&base[n]` and `(void *)(address + n)` do, and is not just a
 * part of such a sum. */
bool code_offsets_pointer(const Code *code);
/* The function's local that a statement declares last, or assigns to in whole or in part; else NULL. */
const Decl *code_local_set_by(const Decl *function, const Code *leaf);
/* Where a kernel's store faults, it does not matter what it would have stored. Gives that value if the
 * statement which fails is such a store and holds no other, else NULL. */
const Code *code_idly_stored(const Code *failing, const Failure *failure);
/* As `decode(cells[i])`, outside any address: the read may fault, and what the call makes of it cannot
 * matter. */
bool code_only_takes_what_is_read(const DeclGraph *graph, const Code *call);
bool code_runs_on_device(const Code *code);
/* Whether it is in the body of a lambda that is written for the device, or for both sides. */
bool code_is_in_device_lambda(const Code *code);
/* Whether it is in a function for the device, or for both sides, that may call any other. */
bool code_may_be_watched_on_device(const Code *code);

/* A number, an enumeration or a pointer. */
bool type_is_scalar(const Type *type);
/* A class or an array, which is set in parts and has no one value to record. */
bool type_is_object(const Type *type);

/* Whether the argument of a CUDA call says where a number, pointer or handle is to be stored. */
bool term_is_output(const Code *argument);

/* Adds the terms of the expressions within the span, in the order of the text. With `crashed`, an access of
 * memory or a call of the system may be what failed, so it is no term, and what it is given are. */
void terms_add(const DeclGraph *graph, const Source *source, Span span, bool crashed, Codes *terms);
/* The variables and fields that the host reads numbers from there, also within arguments and lambdas. */
void terms_add_numbers(const DeclGraph *graph, const Source *source, Span span, Codes *terms);
/* The object whose method the term calls or whose field it reads; else the term itself. */
const Code *term_receiver(const Code *term);
/* The pointer that is read through this one, as `a->b.next` or `rows[i]`; else NULL. */
const Code *term_next_pointer(const Code *term);
/* Whether the span has arithmetic on its terms. */
bool terms_are_computed_with(const Source *source, Span span, const Codes *terms);
bool terms_hold(const Codes *terms, Span span);
