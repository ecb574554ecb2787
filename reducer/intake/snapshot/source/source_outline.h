/* The declarations in the expanded text of some units, told apart by their tokens alone. That takes a moment
 * where a parse of a framework's headers takes many seconds, and it reaches into those headers. */
#pragma once

#include "base/map.h"
#include "intake/snapshot/source/source_expansion.h"

typedef enum ItemKind {
    ITEM_NAMESPACE, /* extern "C" { ... } too */
    ITEM_CLASS,
    ITEM_FUNCTION,
    ITEM_VARIABLE,
    ITEM_NAME,      /* an alias, an enum, or `using a::b` */
    ITEM_DIRECTIVE, /* using namespace */
    ITEM_FIXTURE,   /* it goes with what holds it: a field, an access label, a friend class, #pragma pack */
} ItemKind;

typedef struct Item {
    ItemKind kind;
    size_t first, end;  /* its tokens */
    size_t start;       /* the first after its template heads */
    size_t open, close; /* the braces of its body; both are `end` if it has none */
    size_t name;        /* the token of its first name, or 0 */
    size_t parameters;  /* of a function, the opening parenthesis */
    const char *scope;  /* the named namespaces around it: "a::b::" */
    const char *owner;  /* the name of the class that it is a member of, also if defined outside; or NULL */
    struct Item *parent;
    size_t index, after; /* in UnitOutline.items: its own place, and the one after all that it holds */
    UnitSet units;       /* that have it; none if an earlier unit has the same */
    bool is_own, is_kernel;
    bool is_host;          /* device code cannot use it */
    bool is_only_constant; /* a function that device code can use only as it is constexpr */
    bool lacks_space;      /* it is device code only by NVRTC's default */
    bool is_specialization;
} Item;

typedef Array(Item *) Items;

typedef struct OutlineLine {
    const char *file; /* as the markers name it */
    uint32_t number;
    const Source *own; /* see kernel_unit_file */
} OutlineLine;

typedef struct UnitOutline {
    const Source *text;
    Array(OutlineLine) lines;
    Items items; /* in the order of the text, the outer before the inner */
    Map by_name; /* to Items. An operator goes by "operator". */
    Arena arena;
} UnitOutline;

/* There is a UnitExpansion for each unit. The units outlive the result. */
UnitOutline *unit_outline_new(const KernelUnits *units, const UnitExpansion *expansions);
void unit_outline_delete(UnitOutline *outline);

const OutlineLine *outline_line(const UnitOutline *outline, size_t token);
/* Never NULL. */
const Items *outline_named(const UnitOutline *outline, const char *name);
/* The token of the name that a parameter declares, or 0. */
size_t outline_parameter_name(const UnitOutline *outline, Span parameter);
/* Of a function; none for `(void)`. The caller frees the array. */
Spans outline_parameters(const UnitOutline *outline, const Item *function);
