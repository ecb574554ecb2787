/* The declaration graph: what libclang knows about a Program, as plain data. It is united over all units
 * and over the host and device views, so text that several of them read appears once. Only text of the
 * Program is in it. Where clang cannot follow the code, parts are missing; no span is ever out of range.
 *
 * Spans are those of the text as written: code that comes out of a macro has the span of the macro's use.
 * A span that does not apply is empty. All lists are in the order of the text. All of it lives as long as
 * the Analysis. */
#pragma once

#include "program/failure.h"
#include "program/program.h"

typedef struct Decl Decl;
typedef struct Code Code;
typedef struct Use Use;
typedef Array(const Decl *) Decls;
typedef Array(const Code *) Codes;
typedef Array(const Use *) Uses;

/* Where a declaration's name stands. `path` is NULL for none. */
typedef struct Anchor {
    const char *path, *name;
    uint32_t offset;
} Anchor;

typedef enum TypeKind {
    TYPE_OTHER, /* functions, lambdas, and what clang could not tell */
    TYPE_VOID,
    TYPE_BOOL,
    TYPE_INTEGER,
    TYPE_FLOAT,
    TYPE_ENUM,
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_CLASS,
    TYPE_DEPENDENT, /* on a template parameter */
} TypeKind;

/* All but `spelling` describe what a reference refers to. */
typedef struct Type {
    TypeKind kind;
    const char *spelling;  /* as declared, with aliases: "const Point &" */
    const char *canonical; /* valid in any scope, without const or reference: "vt::Vec2<float>" */
    const char *zero;      /* a value of just this type: "0", "0.f", "(int *)0", "vt::Region{}"; or NULL */
    bool is_reference, is_const;
    bool points_to_const;
    Anchor declared; /* the class or enum that it is or points to; see graph_declared */
} Type;

typedef enum DeclKind {
    DECL_NAMESPACE,
    DECL_LINKAGE, /* extern "C" { ... } */
    DECL_CLASS,   /* struct and union too */
    DECL_ENUM,
    DECL_ENUMERATOR,
    DECL_ALIAS,    /* typedef, using X = ..., namespace X = ... */
    DECL_FUNCTION, /* kernels too */
    DECL_METHOD,
    DECL_CONSTRUCTOR,
    DECL_DESTRUCTOR,
    DECL_GLOBAL, /* static members too */
    DECL_FIELD,
    DECL_LOCAL,
    DECL_PARAMETER,
    DECL_TEMPLATE_PARAMETER,
    DECL_MACRO,
    DECL_OTHER, /* using namespace, using X::y, static_assert, friend */
} DeclKind;

typedef enum DeclFlag {
    DECL_IS_DEFINITION = 1 << 0,
    DECL_IS_KERNEL = 1 << 1,
    DECL_IS_DEVICE = 1 << 2, /* __device__, __constant__, __managed__ */
    DECL_IS_HOST = 1 << 3,   /* says __host__ */
    DECL_IS_SHARED = 1 << 4,
    DECL_IS_TEMPLATE = 1 << 5,
    DECL_IS_SPECIALIZATION = 1 << 6, /* explicit or partial; `primary` is its template */
    DECL_IS_VIRTUAL = 1 << 7,
    DECL_IS_PURE = 1 << 8,
    DECL_IS_STATIC = 1 << 9,
    DECL_IS_CONST = 1 << 10,    /* a const method */
    DECL_IS_EXTERNAL = 1 << 11, /* other units can name it */
    DECL_IS_OPERATOR = 1 << 12, /* conversions too */
    DECL_IS_VARIADIC = 1 << 13,
    DECL_IS_PUBLIC = 1 << 14,        /* or no member at all */
    DECL_FROM_MACRO = 1 << 15,       /* a macro writes it, so only `whole` can be edited */
    DECL_OVERRIDES_SYSTEM = 1 << 16, /* a method of a class outside the Program */
    DECL_RUNS_BEFORE_MAIN = 1 << 17, /* a global whose initialiser calls something; a constructor attribute */
} DeclFlag;

/* The arguments of one instantiation, as text that is valid in any scope; NULL for one that is not. */
typedef struct Instance {
    const char *const *arguments;
    size_t count;
} Instance;

/* A class may seem to hold itself, where clang could not follow the code. */
enum { MOST_LINKS = 256 };
/* Of a field in a template. */
#define OFFSET_UNKNOWN UINT32_MAX

struct Decl {
    size_t index; /* in DeclGraph.decls */
    DeclKind kind;
    unsigned flags;
    const char *name;      /* "" if it has none */
    const char *qualified; /* "vt::Pool::acquire": no template arguments, no anonymous namespaces */
    const Type *type;      /* of a variable, or what a function returns or an alias means; never NULL */

    const Source *source;
    Span whole;           /* with template header, attributes and the final semicolon */
    Span name_span;       /* "acquire", "~Pool", "operator()" */
    Span qualifier;       /* "Pool<T>::" before the name */
    Span template_header; /* "template <...>"; all of them, if there are several */
    Span type_span;       /* the type or return type before the name, without static, __device__...; of
                             `using X = T`, T */
    Span parameter_list;  /* with the parentheses */
    Span body;            /* with the braces; of a function-try-block, from `try` to the last handler's end;
                             a macro's replacement */
    Span initializer;     /* "= 1", "(1, 2)" or "{}", of a variable, field, parameter or enumerator */
    Spans bases;          /* "public Base", each */
    Spans member_initializers; /* "size_(size)", each */
    /* In `int *a, *b;` the wholes are "int *a" and "*b", and each has the entire text as its `group`. */
    Span group;

    uint32_t offset, size; /* in bytes, of a class or of a field in it; the size is 0 if it is not known */

    const Decl *parent; /* the declaration whose text holds it, or NULL */
    const Decl *scope;  /* the class of a member, also one defined outside; else `parent`; no circles */
    Decls children, parameters, template_parameters;
    const Code *body_code; /* of a function */

    /* A thing may be declared many times. `entity` is the same for all: the definition if there is one.
     * The lists below are filled in the entity alone. */
    const Decl *entity;
    const Decl *primary;
    Decls redeclarations; /* with itself */
    Decls overrides, overriders, base_classes;
    Uses uses;
    Array(Instance) instances; /* of a template: the distinct ones that the Program's own code asks for */
};

typedef enum CodeKind {
    CODE_BLOCK,
    CODE_DECLARATION, /* of locals; its children are their initialisers */
    CODE_IF,
    CODE_LOOP, /* for, while, do */
    CODE_SWITCH,
    CODE_LABEL, /* case, default or a name, with the statement that follows */
    CODE_TRY,
    CODE_CATCH,
    CODE_RETURN,
    CODE_JUMP, /* break, continue, goto */
    CODE_OTHER_STATEMENT,
    CODE_MACRO, /* a macro's use, as statement or expression; its children are in its arguments */
    CODE_CALL,  /* of a function, method or overloaded operator */
    CODE_LAUNCH,
    CODE_CONSTRUCTION, /* "T(1)", or "x(1, 2)" in a declaration */
    CODE_NAME,
    CODE_MEMBER, /* "a.b", "p->b", or "b" in a method */
    CODE_LITERAL,
    CODE_ASSIGNMENT, /* built in: =, +=... */
    CODE_LIST,       /* {1, 2} */
    CODE_LAMBDA,
    CODE_OTHER_EXPRESSION,
} CodeKind;

/* What a Code is to its parent. */
typedef enum CodeRole {
    ROLE_OPERAND,
    ROLE_STATEMENT, /* in a block */
    ROLE_BRANCH,    /* the statement under if, else, a loop or a label: something must stand there */
    ROLE_HEADER,    /* in the parentheses of if, switch or a loop */
    ROLE_BODY,      /* the block of a function, lambda, try or catch */
    ROLE_CALLEE,
    ROLE_ARGUMENT,
    ROLE_CONFIGURATION, /* between <<< and >>> */
    ROLE_INITIALIZER,
} CodeRole;

/* A statement or an expression. What the compiler adds unseen, such as conversions, has no Code. */
struct Code {
    size_t index; /* in DeclGraph.codes */
    CodeKind kind;
    CodeRole role;
    const Source *source;
    Span span;             /* as ROLE_STATEMENT or ROLE_BRANCH, with its semicolon */
    const Type *type;      /* never NULL; TYPE_VOID for what is no expression */
    const Type *converted; /* the type that its context turns it into */
    bool is_place;         /* its context may write to it or take its address, so a value cannot stand in */
    const char *constant;  /* its value as a literal, where the compiler knows it; else NULL */
    const char *name;      /* of what is called or named, also outside the Program; else NULL */
    const Decl *target;    /* the entity that is called or named, if it is the Program's */
    const Decl *owner;     /* the innermost declaration whose text holds it */
    const Code *parent;
    Codes children;
    Codes arguments, configuration; /* of a call, launch or construction, as far as they are written */
};

struct Use {
    const Source *source;
    Span span;          /* the name; or the use of the macro that holds it */
    const Decl *target; /* an entity */
    const Decl *owner;  /* the innermost declaration whose text holds it, or NULL */
    const Code *code;   /* the innermost Code that holds it, or NULL */
    bool may_write;     /* it does more than read a variable's value */
    bool is_implicit;   /* the name is not written there: a constructor, a conversion, a macro's inside */
    bool is_guess;      /* a word that clang did not resolve, taken to mean all that have that name */
};

/* A use of something that a header of the system, or of a library, declares. */
typedef struct SystemUse {
    const Source *source;
    Span span;
    const char *name;     /* "printf" */
    const char *file;     /* "/usr/include/stdio.h"; for a library, its path in the Program */
    const char *provider; /* the #include that brought it: "cstdio"; NULL if the compiler does so unasked */
    const char *door;     /* a header of another package than the provider's, which brings it too; or NULL */
} SystemUse;

typedef struct Unit {
    const Step *step; /* NULL in a Program without steps */
    const Source *source;
    Sources closure; /* itself and the Program's files that it includes, but for those of libraries */
    bool is_cuda;
    bool understood;   /* clang read it to the end, and found no error unless the build is meant to fail */
    Sources libraries; /* the files of libraries that it includes */
} Unit;

/* An #if with branches that no unit takes, or that all units decide alike. */
typedef struct Settled {
    const Source *source;
    Spans untaken;
    Spans directives; /* all of its lines, if they can go too */
} Settled;

/* How much is needed for a word that clang did not resolve, such as the `type` of `T::type`. */
typedef enum Guesses {
    GUESSES_ALL,    /* all that has that name */
    GUESSES_LIKELY, /* of that, no member of a class that is not needed, and no function that takes one */
} Guesses;

typedef struct DeclGraph {
    const Program *program;
    Array(Unit) units;
    Sources files; /* that the units read */
    /* By file, then by start, the outer before the inner. */
    Decls decls;
    Codes codes;
    Uses uses;
    Array(SystemUse) system_uses;
    Array(Settled) settled; /* the inner before the outer */
    Decls by_name;          /* by file, then by where the name stands */
    const Decl *main;       /* its definition, or NULL */
} DeclGraph;

static inline bool decl_is(const Decl *decl, unsigned flags) {
    return (decl->flags & flags) != 0;
}
static inline bool decl_is_function(const Decl *decl) {
    return decl->kind >= DECL_FUNCTION && decl->kind <= DECL_DESTRUCTOR;
}
static inline bool decl_is_variable(const Decl *decl) {
    return decl->kind >= DECL_GLOBAL && decl->kind <= DECL_PARAMETER;
}
static inline bool decl_outlasts_call(const Decl *decl) {
    return decl->kind == DECL_FIELD || decl->kind == DECL_GLOBAL ||
           (decl->kind == DECL_LOCAL && decl_is(decl, DECL_IS_STATIC));
}
static inline bool code_is_statement(const Code *code) {
    return code->role == ROLE_STATEMENT || code->role == ROLE_BRANCH;
}
static inline bool code_is_expression(const Code *code) {
    return code->kind >= CODE_MACRO;
}

bool decls_have(const Decls *decls, const Decl *decl);
bool decl_is_written_to(const Decl *variable);
bool unit_reads(const Unit *unit, const Source *file);

/* These return NULL where there is none. */
const Decl *graph_declared(const DeclGraph *graph, Anchor anchor);
const Decl *graph_decl_at(const DeclGraph *graph, const Source *source,
                          Span span); /* the innermost around it */
const Code *graph_code_at(const DeclGraph *graph, const Source *source, Span span);
/* The function that is or holds the declaration. */
const Decl *decl_function(const Decl *decl);
/* Whether it is a template, or a member of one. It may be NULL. */
bool decl_is_in_template(const Decl *decl);
/* The innermost item that is or holds the declaration; see liveness.h. */
const Decl *decl_item(const Decl *decl);
/* The innermost statement that is or holds the Code. */
const Code *code_statement(const Code *code);
/* The call, launch or construction of which the use names the callee. */
const Code *use_call(const Use *use);
/* The code that a frame of the original project points at: the call of `callee` (a name without qualifiers,
 * or NULL) on that line, else the innermost statement there. */
const Code *graph_code_of(const DeclGraph *graph, const Frame *frame, const char *callee);
/* Whether it holds other statements: a block, a branch, a loop... */
bool code_is_compound(const Code *code);
/* The innermost; may be NULL. The code runs when that is called, and not where it stands. */
const Code *code_lambda_around(const Code *code);

bool graph_decl_starts_in(const DeclGraph *graph, const Source *source, Span span);
/* The uses and the code that start within the span, as views into the graph's lists: not to be freed. */
Uses graph_uses_in(const DeclGraph *graph, const Source *source, Span span);
Codes graph_codes_in(const DeclGraph *graph, const Source *source, Span span);

/* A bool, an integer, a floating-point number or an enumeration. */
bool type_is_number(const Type *type);
/* Of a texture or a surface. It is an integer, but only the driver can make one. */
bool type_is_handle(const Type *type);
/* Whether the text starts as the functions of CUDA and of NVIDIA's libraries are named. */
bool name_is_of_cuda(const char *name);

/* The shortest plain value that can stand where the expression does: "0", "1" in a launch's geometry or as a
 * divisor, "{}". NULL if there is none, or if it would be a null pointer that is dereferenced there. */
const char *code_default(const Code *code);
/* The same for where only the type is known and says what is meant: an argument, a return value. */
const char *type_default(const Type *type);
