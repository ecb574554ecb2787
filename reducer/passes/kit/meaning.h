/* What a rewrite asks before it moves code: what that does, what it names, and whether its new place sees
 * those names. The answers lean towards trying, since the gate has the last word.
 * Lists lie in the arena and are not to be freed or grown. */
#pragma once

#include "analysis/graph/graph.h"

/* Without the semicolon that it has as a statement. */
Span meaning_span(const Code *code);
/* Whether it calls, launches, assigns, allocates or throws: the code itself, or any within the span. */
bool meaning_acts(const Code *code);
bool meaning_has_effects(const DeclGraph *graph, const Source *source, Span span);
/* Whether the expression would fall apart in the place of `target`. */
bool meaning_needs_parentheses(const Source *source, Span span, const Source *target, Span place);
/* The lambda that holds the code and lies within `outer`, or NULL. */
const Code *meaning_lambda_around(const Code *code, Span outer);
/* The arguments between the last brackets of a call, launch or construction. */
Codes meaning_arguments(const Code *call, Arena *arena);
/* What a call of the function passes, be it a default argument; or NULL. */
const Code *meaning_argument(const DeclGraph *graph, const Code *call, const Decl *function, size_t index,
                             Arena *arena);
/* The one expression in `= 1`, `(1)` or `{1}`, or NULL. */
const Code *meaning_value_of(const DeclGraph *graph, const Decl *variable);
/* Whether it is a name, or a field of one: `a.b.c`. */
bool meaning_is_path(const Source *source, Span span);
/* What goes with a variable. Those of `int a, b;` share the type, which stays. */
Span meaning_declarator_span(const Decl *variable);
/* What stands between the < at token `open` and its >, which may be part of a >>. Empty if there is none. */
Spans meaning_angle_items(const Source *source, size_t open, Span *whole, Arena *arena);

/* Of a function or a template. */
bool meaning_is_pack(const Decl *parameter);
/* Whether an item of a list stands for any number of them. */
bool meaning_is_expansion(const Source *source, Span item);

/* The uses that spell its name and can mean nothing else. */
Uses meaning_written_uses(const DeclGraph *graph, const Decl *entity, Arena *arena);
/* As decl_is_written_to, but a call that only an instance resolves is taken to leave its operands alone. */
bool meaning_is_written(const Decl *variable);
/* Whether it has a use that cannot be edited, such as one within a macro. */
bool meaning_has_hidden_use(const Decl *entity);
/* The index of the name's token. */
size_t meaning_token(const Use *use);
/* The name with the qualifiers before it. */
Span meaning_qualified_span(const Use *use);
/* The `a.` or `p->` before a member's name; empty if there is none. */
Span meaning_object_span(const Use *use);
/* Whether the use names a member with neither an object nor a qualifier before it. */
bool meaning_is_bare_member(const Use *use);

/* Whether another file includes it. */
bool meaning_is_header(const DeclGraph *graph, const Source *source);
/* Whether a declaration of it comes before that place, in the same file or in a header of that unit. */
bool meaning_is_declared_at(const DeclGraph *graph, const Decl *entity, const Source *source,
                            uint32_t offset);
/* Whether the namespaces and access rights of that place allow the name as the use spells it. */
bool meaning_may_name(const DeclGraph *graph, const Use *use, const Source *source, uint32_t offset);
/* Whether a local or member at that place would capture a name that the span uses. */
bool meaning_is_hidden_at(const DeclGraph *graph, const Source *source, Span span, const Source *target,
                          uint32_t offset);
/* Whether making, copying and ending an object of the type runs no code. */
bool meaning_is_plain_data(const DeclGraph *graph, const Type *type);
/* The declaration at file or namespace level that is or holds this one. */
const Decl *meaning_outermost(const Decl *decl);
/* A class that is defined by a declaration of its own, and is neither a template nor a union. */
bool meaning_is_plain_class(const Decl *decl);
/* Whether it is a template, or lies within one. */
bool meaning_is_generic(const Decl *decl);
/* The declarations of a function and of all that override it. The caller frees the array. */
Decls meaning_family(const Decl *function);
