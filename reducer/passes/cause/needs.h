/* What copied text needs in a file of its own: headers of the system, and the project's declarations. */
#pragma once

#include "analysis/cause/cause.h"
#include "passes/kit/changes.h"

/* What a parameter of a template stands for. Where it stands for several things, each has its own name. */
typedef struct BoundParameter {
    const Decl *parameter;
    const char *argument, *name;
} BoundParameter;

typedef struct TextNeeds {
    const DeclGraph *graph;
    const Cause *cause;
    size_t instance; /* of a template's, the one whose arguments its parameters get if the run did not tell */
    const char *ran_in; /* the instance, as in a Sample, of the text that is being added; may be NULL */
    size_t most_tokens; /* of all declarations */
    Strings headers;
    Decls items; /* each after those that it needs */
    Array(BoundParameter) parameters;
    Decls aliases; /* that are members of templates */
    Decls named;   /* what the text asks for, where that may be only a member of an item */
    Decls visited;
    size_t depth; /* within how many items the text lies that is being read */
    size_t tokens;
    Arena arena;
    bool has_rival_instances; /* so another `instance` would give other text */
    bool is_unmet;            /* something cannot be copied, or it is too much */
} TextNeeds;

void needs_add_text(TextNeeds *needs, const Source *source, Span span);
/* The same for a name of a type that cured writes. */
void needs_add_type(TextNeeds *needs, const Type *type, const char *spelling, const Decl *variable);
void needs_add_decl(TextNeeds *needs, const Decl *decl);
/* What stands for the word in that text: another name for a parameter, or the word itself. */
const char *needs_name_for(TextNeeds *needs, const char *word);
/* The instance that an evaluation ran in; may be NULL. */
const char *evaluation_instance(const Cause *cause, const Evaluation *evaluation);
/* The #include lines, and then what `needs_write_items` and, within a function, `needs_write_parameters`
 * give. */
void needs_write_headers(const TextNeeds *needs, Pieces *out, Arena *arena);
void needs_write_items(const TextNeeds *needs, Pieces *out, Arena *arena);
void needs_write_parameters(const TextNeeds *needs, Pieces *out, Arena *arena);
void needs_free(TextNeeds *needs);
