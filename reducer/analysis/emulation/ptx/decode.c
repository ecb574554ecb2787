/* Turns the tokens of one instruction into what the interpreter runs. What does not fit is OP_UNKNOWN. */
#include <ctype.h>

#include "analysis/emulation/ptx/module.h"

typedef struct Word {
    const char *name;
    uint32_t value;
    uint8_t sources; /* of an operation: the least that it takes */
} Word;

// clang-format off
static const Word operations[] = {
    {"mov", OP_MOV, 1}, {"add", OP_ADD, 2}, {"addc", OP_ADD, 2}, {"sub", OP_SUB, 2}, {"subc", OP_SUB, 2},
    {"mul", OP_MUL, 2}, {"mad", OP_MAD, 3}, {"madc", OP_MAD, 3}, {"fma", OP_MAD, 3}, {"mul24", OP_MUL24, 2},
    {"mad24", OP_MAD24, 3}, {"div", OP_DIV, 2}, {"rem", OP_REM, 2}, {"abs", OP_ABS, 1}, {"neg", OP_NEG, 1},
    {"min", OP_MIN, 2}, {"max", OP_MAX, 2}, {"and", OP_AND, 2}, {"or", OP_OR, 2}, {"xor", OP_XOR, 2},
    {"not", OP_NOT, 1}, {"cnot", OP_CNOT, 1}, {"lop3", OP_LOP3, 4}, {"shl", OP_SHL, 2}, {"shr", OP_SHR, 2},
    {"shf", OP_SHF, 3}, {"popc", OP_POPC, 1}, {"clz", OP_CLZ, 1}, {"bfind", OP_BFIND, 1}, {"brev", OP_BREV, 1},
    {"bfe", OP_BFE, 3}, {"bfi", OP_BFI, 4}, {"prmt", OP_PRMT, 3}, {"sad", OP_SAD, 3}, {"dp4a", OP_DP4A, 3},
    {"setp", OP_SETP, 2},
    {"set", OP_SET, 2}, {"slct", OP_SLCT, 3}, {"testp", OP_TESTP, 1}, {"copysign", OP_COPYSIGN, 2},
    {"rcp", OP_RCP, 1}, {"sqrt", OP_SQRT, 1}, {"rsqrt", OP_RSQRT, 1}, {"sin", OP_SIN, 1}, {"cos", OP_COS, 1},
    {"lg2", OP_LG2, 1}, {"ex2", OP_EX2, 1}, {"tanh", OP_TANH, 1}, {"cvt", OP_CVT, 1}, {"cvta", OP_CVTA, 1},
    {"isspacep", OP_ISSPACEP, 1}, {"selp", OP_SELP, 3}, {"ld", OP_LD, 1}, {"ldu", OP_LD, 1}, {"st", OP_ST, 2},
    {"atom", OP_ATOM, 2}, {"red", OP_ATOM, 2}, {"cp", OP_COPY, 3}, {"bra", OP_BRA, 1}, {"brx", OP_BRX, 2},
    {"call", OP_CALL, 1}, {"ret", OP_RET, 0}, {"exit", OP_EXIT, 0}, {"trap", OP_TRAP, 0}, {"brkpt", OP_TRAP, 0},
    {"bar", OP_BAR, 1}, {"barrier", OP_BAR, 1}, {"shfl", OP_SHFL, 4}, {"vote", OP_VOTE, 2},
    {"match", OP_MATCH, 2}, {"activemask", OP_ACTIVEMASK, 0}, {"redux", OP_REDUX, 2}, {"elect", OP_ELECT, 1},
    {"bmsk", OP_BMSK, 2}, {"szext", OP_SZEXT, 2}, {"tex", OP_TEX, 2}, {0},
};
static const Word combinations[] = {
    {"add", OP_ADD, 0}, {"min", OP_MIN, 0}, {"max", OP_MAX, 0}, {"and", OP_AND, 0}, {"or", OP_OR, 0},
    {"xor", OP_XOR, 0}, {"exch", OP_EXCH, 0}, {"cas", OP_CAS, 0}, {"inc", OP_INC, 0}, {"dec", OP_DEC, 0},
    {"popc", OP_POPC, 0}, {0},
};
static const Word conditions[] = {
    {"lt", 1, 0}, {"eq", 2, 0}, {"le", 3, 0}, {"gt", 4, 0}, {"ne", 5, 0}, {"ge", 6, 0}, {"num", 7, 0},
    {"nan", 8, 0}, {"ltu", 9, 0}, {"equ", 10, 0}, {"leu", 11, 0}, {"gtu", 12, 0}, {"neu", 13, 0}, {"geu", 14, 0},
    {"lo", 1, 0}, {"ls", 3, 0}, {"hi", 4, 0}, {"hs", 6, 0}, {"normal", 1, 0}, {"subnormal", 2, 0},
    {"finite", 3, 0}, {"infinite", 4, 0}, {"number", 7, 0}, {"notanumber", 8, 0},
    {"1d", 1, 0}, {"2d", 2, 0}, {"3d", 3, 0}, {0},
};
static const Word modifiers[] = {
    {"hi", MOD_HI, 0}, {"wide", MOD_WIDE, 0}, {"sat", MOD_SAT, 0}, {"ftz", MOD_FTZ, 0}, {"cc", MOD_CARRY_OUT, 0},
    {"to", MOD_TO, 0}, {"l", MOD_LEFT, 0}, {"clamp", MOD_CLAMP, 0}, {"shiftamt", MOD_SHIFTAMT, 0},
    {"rz", MOD_TO_ZERO, 0}, {"rm", MOD_DOWNWARD, 0}, {"rp", MOD_UPWARD, 0}, {"rni", MOD_INTEGRAL, 0},
    {"rzi", MOD_INTEGRAL | MOD_TO_ZERO, 0}, {"rmi", MOD_INTEGRAL | MOD_DOWNWARD, 0},
    {"rpi", MOD_INTEGRAL | MOD_UPWARD, 0}, {"NaN", MOD_NAN, 0}, {"up", MOD_UP, 0}, {"down", MOD_DOWN, 0},
    {"bfly", MOD_BFLY, 0}, {"all", MOD_ALL, 0}, {"any", MOD_ANY, 0}, {"ballot", MOD_BALLOT, 0},
    {"arrive", MOD_ARRIVE, 0}, {"relu", MOD_RELU, 0}, {"f16x2", MOD_PAIR, 0}, {"bf16x2", MOD_PAIR, 0}, {0},
};
static const Word spaces[] = {
    {"global", PTX_GLOBAL, 0}, {"const", PTX_CONST, 0}, {"shared", PTX_SHARED, 0}, {"shared::cta", PTX_SHARED, 0},
    {"local", PTX_LOCAL, 0}, {"param", PTX_PARAM, 0}, {"param::entry", PTX_PARAM, 0},
    {"param::func", PTX_PARAM, 0}, {0},
};
/* They change the meaning in a way that is not modelled. */
static const char *const foreign[] = {
    "bulk", "cluster", "shared::cluster", "mbarrier", "pack", "satfinite", "xorsign", "f4e", "b4e", "rc8", "ecl",
    "ecr", "rc16", "rna", "rs", NULL,
};
static const char *const specials[SPECIAL_COUNT] = {
    "%tid.x", "%tid.y", "%tid.z", "%ntid.x", "%ntid.y", "%ntid.z", "%ctaid.x", "%ctaid.y", "%ctaid.z",
    "%nctaid.x", "%nctaid.y", "%nctaid.z", "%laneid", "%warpid", "%lanemask_eq", "%lanemask_lt", "%lanemask_le",
    "%lanemask_gt", "%lanemask_ge", "%dynamic_smem_size",
};
// clang-format on

static const Word *find_word(const Word *table, const char *name) {
    while (table->name && strcmp(table->name, name) != 0) {
        table++;
    }
    return table;
}

PtxType ptx_type(const char *word, size_t size) {
    if (size == 4 && strncmp(word, "pred", 4) == 0) {
        return (PtxType){PTX_UNSIGNED, 1};
    }
    if (size >= 4 && strncmp(word, "bf16", 4) == 0) {
        return (PtxType){PTX_BFLOAT, 16};
    }
    if (size >= 4 && (strncmp(word, "tf32", 4) == 0 || (word[0] == 'e' && word[2] == 'm'))) {
        return (PtxType){PTX_OPAQUE, 32};
    }
    if (size < 2 || !strchr("busf", word[0]) || !isdigit((unsigned char)word[1])) {
        return (PtxType){0};
    }
    char *end = NULL;
    unsigned long bits = strtoul(word + 1, &end, 10);
    bool is_plain = end == word + size || (word[0] == 'f' && bits == 16);
    if (!is_plain || (bits != 16 && bits != 32 && bits != 64 && (bits != 8 || word[0] == 'f'))) {
        return (PtxType){PTX_OPAQUE, bits == 128 ? 128 : 32};
    }
    return (PtxType){word[0] == 'f' ? PTX_FLOAT : word[0] == 's' ? PTX_SIGNED : PTX_UNSIGNED, (uint8_t)bits};
}

uint64_t ptx_literal(PtxRange range, PtxType type) {
    bool is_negative = ptx_is(range.first, "-");
    const PtxLexeme *token = range.first + is_negative;
    int prefix = token->size > 2 && token->text[0] == '0' ? tolower((unsigned char)token->text[1]) : 0;
    uint64_t bits = ptx_integer(token);
    if (type.kind != PTX_FLOAT || (prefix == 'f' && type.bits == 32 && !is_negative)) {
        return is_negative ? -bits : bits;
    }
    float single;
    double value = strtod(token->text, NULL);
    memcpy(&single, &bits, sizeof single);
    if (prefix == 'd') {
        memcpy(&value, &bits, sizeof value);
    }
    value = (prefix == 'f' ? single : value) * (is_negative ? -1 : 1);
    single = (float)value;
    bits = 0;
    memcpy(&bits, type.bits == 64 ? (void *)&value : (void *)&single, type.bits == 64 ? 8 : 4);
    return bits;
}

typedef Array(PtxOperand) PtxOperands;

typedef struct Decoder {
    DecodedModule *module;
    PtxFunction *function;
    PtxInstruction *instruction;
    Strings words; /* of the opcode */
    PtxOperands destinations, sources;
} Decoder;

static uint32_t preset_slot(PtxFunction *function, PtxSpecial special, const PtxSymbol *variable) {
    array_each (preset, &function->presets) {
        if (preset->special == special && preset->variable == variable) {
            return preset->slot;
        }
    }
    array_push(&function->presets, (PtxPreset){function->register_count, special, variable});
    return function->register_count++;
}

static PtxOperand read_name(Decoder *decoder, PtxLexeme *name) {
    const PtxSymbol *symbol = ptx_look_up(decoder->module, decoder->instruction->scope, name);
    if (!symbol) {
        for (size_t i = 0; i < SPECIAL_COUNT; i++) {
            if (ptx_is(name, specials[i])) {
                return (PtxOperand){.slot = preset_slot(decoder->function, (PtxSpecial)i, NULL)};
            }
        }
        return ptx_is(name, "WARP_SZ") ? (PtxOperand){.number = 32} : (PtxOperand){.slot = REGISTER_UNKNOWN};
    }
    if (symbol->kind == SYMBOL_REGISTER) {
        return (PtxOperand){0, (uint32_t)symbol->address, symbol};
    }
    if (symbol->space == PTX_GLOBAL || symbol->space == PTX_CONST) {
        return (PtxOperand){0, preset_slot(decoder->function, SPECIAL_ADDRESS, symbol), symbol};
    }
    return (PtxOperand){symbol->address, symbol->space == PTX_LOCAL ? REGISTER_FRAME : REGISTER_ZERO, symbol};
}

/* Adds each value of an operand, which may be a list, a pair of results, or an address. */
static void read_operand(Decoder *decoder, PtxRange range, PtxOperands *list) {
    PtxOperand operand = {0};
    bool is_there = false, is_address = false;
    for (PtxLexeme *token = range.first; token <= range.end; token++) {
        if (token == range.end || ptx_is(token, ",") || ptx_is(token, "|")) {
            if (is_there) {
                array_push(list, operand);
            }
            operand = (PtxOperand){0};
            is_there = false;
        } else if (ptx_is_name(token)) {
            operand = read_name(decoder, token);
            operand.number += ptx_is(token - 1, "!");
            is_there = is_address = true;
        } else if (ptx_is_number(token)) {
            PtxType type = is_address && is_there ? (PtxType){0} : decoder->instruction->source_type;
            type = ptx_is(range.first, "[") ? (PtxType){0} : type;
            operand.number += ptx_literal((PtxRange){token - ptx_is(token - 1, "-"), token + 1}, type);
            is_there = true;
        }
    }
}

static const Word *read_opcode(Decoder *decoder) {
    PtxInstruction *instruction = decoder->instruction;
    const char *name = decoder->words.items[0];
    const Word *operation = find_word(operations, name);
    bool is_foreign = false;
    instruction->operation = (uint8_t)operation->value;
    for (size_t i = 1; i < decoder->words.count; i++) {
        const char *word = decoder->words.items[i];
        PtxType type = ptx_type(word, strlen(word));
        if (type.bits) {
            instruction->type = instruction->type.bits ? instruction->type : type;
            instruction->source_type = type;
        }
        instruction->combine |= (uint8_t)find_word(combinations, word)->value;
        instruction->condition |= (uint8_t)find_word(conditions, word)->value;
        instruction->modifiers |= find_word(modifiers, word)->value;
        instruction->space =
            instruction->space ? instruction->space : (uint8_t)find_word(spaces, word)->value;
        bool is_scope =
            operation->value >= OP_LD && operation->value <= OP_ATOM && string_equal(word, "cluster");
        is_foreign |= type.kind == PTX_OPAQUE || (string_among(word, foreign) && !is_scope);
    }
    if (string_among(name, (const char *const[]){"addc", "subc", "madc", NULL})) {
        instruction->modifiers |= MOD_CARRY_IN;
    }
    if (instruction->modifiers & MOD_PAIR && operation->value == OP_ATOM) {
        instruction->type = (PtxType){PTX_OPAQUE, 32};
    } else if (is_foreign || (instruction->modifiers & MOD_PAIR &&
                              (operation->value == OP_SETP || operation->value == OP_SET))) {
        instruction->operation = OP_UNKNOWN;
    }
    if (instruction->operation == OP_BAR && strings_have(&decoder->words, "warp")) {
        instruction->operation = OP_SYNCWARP;
    }
    return operation;
}

static bool has_destination(const Decoder *decoder, const PtxLexeme *first) {
    static const char *const without[] = {"bra",        "brx",          "nanosleep", "cp",
                                          "setmaxnreg", "stackrestore", NULL};
    const char *name = decoder->words.items[0];
    if (string_equal(name, "call")) {
        return ptx_is(first, "(");
    }
    if (string_starts(name, "bar")) {
        return strings_have(&decoder->words, "red");
    }
    return !ptx_is(first, "[") && !ptx_is_number(first) && !string_among(name, without);
}

/* Replaces the name of a list of targets by its labels. */
static bool read_targets(Decoder *decoder) {
    const PtxSymbol *list = decoder->sources.items[1].symbol;
    if (list && list->kind == SYMBOL_LIST) {
        decoder->sources.count = 1;
        read_operand(decoder, (PtxRange){list->declarator.first + 2, list->declarator.end},
                     &decoder->sources);
    }
    for (size_t i = 1; i < decoder->sources.count; i++) {
        const PtxSymbol *label = decoder->sources.items[i].symbol;
        if (!label || label->kind != SYMBOL_LABEL) {
            return false;
        }
    }
    return decoder->sources.count > 1;
}

static void settle_space(Decoder *decoder) {
    PtxInstruction *instruction = decoder->instruction;
    PtxOperand *address = &decoder->sources.items[0];
    bool is_named = address->symbol && address->symbol->kind == SYMBOL_VARIABLE;
    if (instruction->space == PTX_PARAM) {
        instruction->space = is_named                       ? address->symbol->space
                             : decoder->function->is_kernel ? PTX_PARAM
                                                            : PTX_LOCAL;
    } else if (instruction->space == PTX_GENERIC && is_named) {
        instruction->space = address->symbol->space;
    }
}

/* Whether the operands suit the operation. */
static bool settle(Decoder *decoder, size_t least_sources) {
    PtxInstruction *instruction = decoder->instruction;
    size_t destinations = decoder->destinations.count, sources = decoder->sources.count;
    if (sources < least_sources) {
        return false;
    }
    if (!decoder->sources.items) {
        return instruction->operation != OP_ACTIVEMASK || destinations == 1;
    }
    switch (instruction->operation) {
    case OP_BRX:
        return read_targets(decoder);
    case OP_BRA:
        instruction->target = (uint32_t)decoder->sources.items[0].number;
        return decoder->sources.items[0].symbol && decoder->sources.items[0].symbol->kind == SYMBOL_LABEL &&
               instruction->target <= decoder->function->code.count;
    case OP_CALL:
    case OP_RET:
    case OP_EXIT:
    case OP_TRAP:
        return true;
    case OP_BAR:
    case OP_SYNCWARP:
    case OP_ELECT:
    case OP_COPY:
        return sources <= PTX_MOST_SOURCES;
    case OP_TEX: /* further operands are a level, a gradient or an offset */
        return instruction->condition &&
               sources == (instruction->condition == 3 ? 5U : instruction->condition + 1U) &&
               destinations == 4 && instruction->type.bits == 32;
    case OP_ISSPACEP:
        instruction->type = (PtxType){PTX_UNSIGNED, 1};
        instruction->source_type = (PtxType){PTX_UNSIGNED, 64};
        break;
    case OP_MOV:
        instruction->operation = destinations > 1 ? OP_UNPACK : sources > 1 ? OP_PACK : OP_MOV;
        break;
    case OP_LD:
    case OP_ST:
    case OP_ATOM:
        settle_space(decoder);
        decoder->module->uses_atomics |=
            instruction->operation == OP_ATOM && instruction->space != PTX_SHARED;
        return instruction->type.bits >= 8 && sources <= PTX_MOST_SOURCES &&
               destinations <= PTX_MOST_DESTINATIONS && (destinations || instruction->operation != OP_LD);
    default:
        break;
    }
    return instruction->type.bits && destinations && destinations <= PTX_MOST_DESTINATIONS &&
           sources <= PTX_MOST_SOURCES;
}

static void read_operands(Decoder *decoder, PtxRange rest) {
    PtxInstruction *instruction = decoder->instruction;
    for (bool is_first = true; rest.first < rest.end; is_first = false) {
        PtxLexeme *end = ptx_find(rest, ",");
        bool is_destination = is_first && has_destination(decoder, rest.first);
        read_operand(decoder, (PtxRange){rest.first, end},
                     is_destination ? &decoder->destinations : &decoder->sources);
        rest.first = end + 1;
    }
    array_each (operand, &decoder->destinations) {
        operand->slot =
            operand->symbol && operand->symbol->kind == SYMBOL_REGISTER ? operand->slot : REGISTER_SINK;
    }
    if (strings_have(&decoder->words, "L2::cache_hint") && decoder->sources.count) {
        decoder->sources.count--;
    }
    if (instruction->modifiers & MOD_CARRY_IN) {
        array_push(&decoder->sources, (PtxOperand){.slot = REGISTER_CARRY});
    }
    if (instruction->modifiers & MOD_CARRY_OUT) {
        array_push(&decoder->destinations, (PtxOperand){.slot = REGISTER_CARRY});
    }
}

/* With zeros after them, so that the first few may be read without a look at the count. */
static PtxOperand *keep_operands(DecodedModule *module, PtxOperands *list, uint16_t *count) {
    *count = (uint16_t)(list->count < UINT16_MAX ? list->count : UINT16_MAX);
    PtxOperand *kept = arena_new(&module->arena, (*count < 3 ? 3 : *count) * sizeof *kept);
    for (size_t i = 0; i < *count; i++) {
        kept[i] = list->items[i];
    }
    array_free(list);
    return kept;
}

void ptx_decode(DecodedModule *module, PtxFunction *function, PtxInstruction *instruction) {
    Decoder decoder = {.module = module, .function = function, .instruction = instruction};
    PtxRange rest = instruction->text;
    instruction->is_negated = true;
    if (ptx_is(rest.first, "@") && rest.end - rest.first > 2 + ptx_is(rest.first + 1, "!")) {
        instruction->is_negated = ptx_is(rest.first + 1, "!");
        rest.first += 1 + instruction->is_negated;
        instruction->guard = read_name(&decoder, rest.first++).slot;
    }
    instruction->opcode = rest.first++;
    char *opcode = string_slice(instruction->opcode->text, instruction->opcode->size);
    decoder.words = strings_split(opcode, ".");
    if (decoder.words.count) {
        const Word *operation = read_opcode(&decoder);
        read_operands(&decoder, rest);
        if (string_starts(opcode, "mbarrier.") && strstr(opcode, "_wait") &&
            decoder.destinations.count == 1) {
            /* What it waits for is not modelled, so it has happened. */
            instruction->operation = OP_MOV;
            instruction->type = instruction->source_type = (PtxType){PTX_UNSIGNED, 1};
            decoder.sources.count = 0;
            array_push(&decoder.sources, (PtxOperand){.number = 1});
        } else if (instruction->operation != OP_UNKNOWN && !settle(&decoder, operation->sources)) {
            instruction->operation = OP_UNKNOWN;
        }
    }
    if (instruction->operation == OP_UNKNOWN && ptx_find(rest, "[") < rest.end &&
        (instruction->space < PTX_SHARED || strstr(opcode, ".global"))) {
        instruction->modifiers |= MOD_UNSEEN_ACCESS;
    }
    module->has_unseen_access |= instruction->operation == OP_UNKNOWN && ptx_find(rest, "[") < rest.end;
    module->uses_warps |= instruction->operation > OP_BAR || strstr(opcode, ".aligned");
    instruction->destinations = keep_operands(module, &decoder.destinations, &instruction->destination_count);
    instruction->sources = keep_operands(module, &decoder.sources, &instruction->source_count);
    strings_free(&decoder.words);
    free(opcode);
}
