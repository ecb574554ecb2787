/* One kernel of a PTX module and all that it uses, decoded for the interpreter. Once read it never changes.
 */
#pragma once

#include "analysis/emulation/ptx/tokens.h"
#include "base/map.h"
#include "snapshot/snapshot.h"

typedef enum PtxSpace { PTX_GENERIC, PTX_GLOBAL, PTX_CONST, PTX_SHARED, PTX_LOCAL, PTX_PARAM } PtxSpace;

typedef enum PtxTypeKind { PTX_UNSIGNED, PTX_SIGNED, PTX_FLOAT, PTX_BFLOAT, PTX_OPAQUE } PtxTypeKind;

/* A predicate is unsigned, of one bit. */
typedef struct PtxType {
    uint8_t kind, bits;
} PtxType;

// clang-format off
typedef enum PtxOperation {
    OP_UNKNOWN, /* its destinations become unknown */
    /* Functions of their sources. */
    OP_MOV, OP_ADD, OP_SUB, OP_MUL, OP_MAD, OP_MUL24, OP_MAD24, OP_DIV, OP_REM, OP_ABS, OP_NEG, OP_MIN, OP_MAX,
    OP_AND, OP_OR, OP_XOR, OP_NOT, OP_CNOT, OP_LOP3, OP_SHL, OP_SHR, OP_SHF, OP_POPC, OP_CLZ, OP_BFIND,
    OP_BREV, OP_BFE, OP_BFI, OP_PRMT, OP_SAD, OP_DP4A, OP_SETP, OP_SET, OP_SLCT, OP_TESTP, OP_COPYSIGN, OP_RCP, OP_SQRT,
    OP_RSQRT, OP_SIN, OP_COS, OP_LG2, OP_EX2, OP_TANH, OP_CVT, OP_CVTA, OP_ISSPACEP, OP_PACK,
    OP_BMSK, OP_SZEXT,
    /* These choose or split a value. */
    OP_SELP, OP_UNPACK,
    OP_TEX, /* its `condition` is its number of axes */
    OP_LD, OP_ST, OP_ATOM, OP_COPY,
    OP_BRA, OP_BRX, OP_CALL, OP_RET, OP_EXIT, OP_TRAP,
    /* These wait for other threads. */
    OP_BAR, OP_SYNCWARP, OP_SHFL, OP_VOTE, OP_MATCH, OP_ACTIVEMASK, OP_REDUX, OP_ELECT,
    /* Only as what an atomic does. */
    OP_EXCH, OP_CAS, OP_INC, OP_DEC,
} PtxOperation;

typedef enum PtxModifier {
    MOD_HI = 1 << 0, MOD_WIDE = 1 << 1, MOD_SAT = 1 << 2, MOD_FTZ = 1 << 3, MOD_CARRY_OUT = 1 << 4,
    MOD_CARRY_IN = 1 << 5, MOD_TO = 1 << 6, MOD_LEFT = 1 << 7, MOD_CLAMP = 1 << 8, MOD_SHIFTAMT = 1 << 9,
    MOD_INTEGRAL = 1 << 10, MOD_TO_ZERO = 1 << 11, MOD_DOWNWARD = 1 << 12, MOD_UPWARD = 1 << 13,
    MOD_NAN = 1 << 14, MOD_UP = 1 << 15, MOD_DOWN = 1 << 16, MOD_BFLY = 1 << 17, MOD_ALL = 1 << 18,
    MOD_ANY = 1 << 19, MOD_BALLOT = 1 << 20, MOD_ARRIVE = 1 << 21, MOD_RELU = 1 << 22, MOD_PAIR = 1 << 23,
    MOD_UNSEEN_ACCESS = 1 << 24, /* an unknown instruction that may reach global memory */
} PtxModifier;

/* A comparison is the set of relations for which it holds, and a test the set of classes. */
enum { PTX_LESS = 1, PTX_EQUAL = 2, PTX_GREATER = 4, PTX_UNORDERED = 8 };
enum { PTX_NORMAL = 1, PTX_SUBNORMAL = 2, PTX_INFINITE = 4, PTX_NOT_A_NUMBER = 8 };

/* Every function has these registers. */
enum { REGISTER_ZERO, REGISTER_FRAME, REGISTER_SINK, REGISTER_UNKNOWN, REGISTER_CARRY, REGISTER_FIRST_FREE };

typedef enum PtxSpecial {
    SPECIAL_TID = 0, SPECIAL_NTID = 3, SPECIAL_CTAID = 6, SPECIAL_NCTAID = 9, SPECIAL_LANE = 12, SPECIAL_WARP,
    SPECIAL_LANES_EQ, SPECIAL_LANES_LT, SPECIAL_LANES_LE, SPECIAL_LANES_GT, SPECIAL_LANES_GE,
    SPECIAL_DYNAMIC_SIZE, SPECIAL_COUNT, SPECIAL_ADDRESS = SPECIAL_COUNT,
} PtxSpecial;
// clang-format on

#define PTX_MOST_SOURCES 10
/* Of an operation that the interpreter knows. */
#define PTX_MOST_DESTINATIONS 8
/* Where a block's own shared memory begins. */
#define PTX_SHARED_START 1024
/* The generic addresses of shared, local and parameter memory. */
#define PTX_WINDOW(space) ((0x7a5aULL << 48) + ((uint64_t)(space) << 32))

/* Its value is the register's plus the number: so a constant, `[%rd1+8]` and `!%p1` are all alike. */
typedef struct PtxOperand {
    uint64_t number;
    uint32_t slot;
    const struct PtxSymbol *symbol; /* or NULL */
} PtxOperand;

typedef struct PtxInstruction {
    uint8_t operation;
    uint8_t combine;   /* the operation of an atomic, a reduction, or setp's last step */
    uint8_t condition; /* a set of relations or classes */
    uint8_t space;
    PtxType type, source_type;
    uint16_t destination_count, source_count;
    uint32_t modifiers;
    uint32_t guard;  /* REGISTER_ZERO, negated, if it has none */
    bool is_negated; /* the guard */
    uint32_t target; /* of a branch, in its function */
    uint32_t join;   /* the nearest instruction that every path from a branch reaches */
    /* An address is the first source. A call's are the callee and the arguments; brx's, the index and
     * targets. */
    PtxOperand *destinations, *sources;
    uint32_t id;       /* among all of the module */
    uint32_t location; /* from 1; 0 if none */
    uint32_t scope;
    PtxLexeme *opcode;
    PtxRange text; /* with the guard, without the semicolon */
} PtxInstruction;

typedef enum PtxSymbolKind {
    SYMBOL_REGISTER,
    SYMBOL_FAMILY, /* %r<9> */
    SYMBOL_VARIABLE,
    SYMBOL_FUNCTION,
    SYMBOL_LABEL,
    SYMBOL_LIST, /* a label of a prototype or of targets */
} PtxSymbolKind;

typedef struct PtxSymbol {
    PtxSymbolKind kind;
    const char *name;
    uint32_t id, scope; /* scope 0 is the module */
    PtxSpace space;     /* the parameters of a device function or a call are local */
    bool is_parameter, is_extern, is_used;
    bool is_pristine; /* a module's variable that still holds what it was initialised with */
    PtxType type;
    uint64_t size, alignment;
    uint64_t address; /* or a register's slot, or a label's instruction */
    const uint8_t *bytes;
    PtxLexeme *type_token;
    PtxRange declarator; /* from its name on */
    struct PtxSymbol *family;
    struct PtxFunction *function; /* that it is, or that declares it */
} PtxSymbol;

typedef Array(PtxSymbol *) PtxSymbols;

/* A register that is set when its function is entered. */
typedef struct PtxPreset {
    uint32_t slot;
    PtxSpecial special;
    const PtxSymbol *variable;
} PtxPreset;

typedef struct PtxFunction {
    PtxSymbol *symbol;
    bool is_kernel;
    uint32_t scope;
    PtxRange result_text, parameter_text, attributes, body; /* body.first is NULL if it is only declared */
    PtxSymbols results, parameters;
    Array(PtxInstruction) code; /* the last is an added `ret` */
    Array(PtxPreset) presets;
    uint32_t register_count;
    uint64_t frame_size;
} PtxFunction;

typedef struct PtxLocation {
    uint32_t file, line, column;
    uint32_t caller; /* an earlier location, or 0 */
} PtxLocation;

typedef struct PtxEntryPoint {
    uint64_t address;
    const PtxFunction *function;
} PtxEntryPoint;

typedef struct DecodedModule {
    Arena arena;
    PtxLexemes tokens;
    const PtxLexeme *version, *target;
    PtxSymbols symbols; /* by id */
    Map names, files;
    Array(uint32_t) scopes; /* the parent of each */
    Array(PtxLocation) locations;
    Array(PtxFunction *) functions; /* those in use; the kernel is the first */
    PtxSymbols variables;           /* the global and constant ones in use */
    Array(PtxEntryPoint) entry_points;
    const PtxFunction *kernel;
    const SnapshotLaunch *launch;
    uint32_t instruction_count;
    uint64_t shared_size; /* where the dynamic part begins */
    uint64_t parameter_size;
    bool uses_heap, uses_atomics, uses_warps, has_fixed_block;
    bool has_unseen_access; /* an instruction that is not modelled reaches memory of some space */
} DecodedModule;

/* The launch names the kernel and places the variables. NULL if the text lacks the kernel, or that does not
 * take the launch's parameters. The text and the launch must outlive the result. */
DecodedModule *decoded_module_read(const char *text, const SnapshotLaunch *launch, Error *why);
void decoded_module_delete(DecodedModule *module);

static inline bool ptx_is_guarded(const PtxInstruction *instruction) {
    return instruction->guard != REGISTER_ZERO;
}

/* Whether the path may fork here. */
static inline bool ptx_is_fork(const PtxInstruction *instruction) {
    uint8_t operation = instruction->operation;
    return operation == OP_BRX || (ptx_is_guarded(instruction) &&
                                   (operation == OP_BRA || operation == OP_RET || operation == OP_EXIT));
}

/* Among the files of this folder. */

/* Also notes it in the token. NULL if it is not declared. */
PtxSymbol *ptx_look_up(DecodedModule *module, uint32_t scope, PtxLexeme *name);
/* Of a word such as "u32". Its bits are 0 if that is no type. */
PtxType ptx_type(const char *word, size_t size);
/* A number with an optional minus, as a value of the type. */
uint64_t ptx_literal(PtxRange range, PtxType type);
void ptx_decode(DecodedModule *module, PtxFunction *function, PtxInstruction *instruction);
void ptx_find_joins(PtxFunction *function);
