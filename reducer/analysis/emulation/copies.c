#include "analysis/emulation/copies.h"

#include "analysis/emulation/machine/arithmetic.h"

typedef struct RegisterFacts {
    uint32_t setters, readers; /* that are kept */
    bool is_known;             /* from the thread's index and constants */
    bool is_settled;           /* its only setter has been passed */
    uint64_t bits;
} RegisterFacts;

static void count_uses(const PtxFunction *kernel, const bool *kept, RegisterFacts *facts) {
    array_each (instruction, &kernel->code) {
        if (!kept[instruction->id]) {
            continue;
        }
        facts[instruction->guard].readers++;
        for (size_t i = 0; i < instruction->source_count; i++) {
            facts[instruction->sources[i].slot].readers++;
        }
        for (size_t i = 0; i < instruction->destination_count; i++) {
            facts[instruction->destinations[i].slot].setters++;
        }
    }
}

static bool is_known(const RegisterFacts *facts, const PtxOperand *operand) {
    return facts[operand->slot].is_known && (!operand->symbol || operand->symbol->kind == SYMBOL_REGISTER);
}

static bool is_zero(const RegisterFacts *facts, const PtxOperand *operand) {
    return is_known(facts, operand) && facts[operand->slot].bits + operand->number == 0;
}

static void evaluate(const PtxInstruction *instruction, RegisterFacts *facts) {
    RegisterFacts *result = &facts[instruction->destinations[0].slot];
    uint64_t sources[PTX_MOST_SOURCES] = {0}, unused;
    for (size_t i = 0; i < instruction->source_count; i++) {
        if (!is_known(facts, &instruction->sources[i])) {
            return;
        }
        sources[i] = facts[instruction->sources[i].slot].bits + instruction->sources[i].number;
    }
    result->bits = arithmetic_compute(instruction, sources, &unused);
    result->is_known = true;
}

/* The operand that it copies, or NULL. */
static const PtxOperand *copied(const PtxInstruction *instruction, const RegisterFacts *facts) {
    const PtxOperand *sources = instruction->sources;
    switch (instruction->type.kind < PTX_FLOAT ? instruction->operation : OP_UNKNOWN) {
    case OP_MOV:
        return sources;
    case OP_CVTA:
        return instruction->space == PTX_GLOBAL && instruction->modifiers & MOD_TO ? sources : NULL;
    case OP_ADD:
    case OP_OR:
        return is_zero(facts, sources + 1) ? sources : is_zero(facts, sources) ? sources + 1 : NULL;
    case OP_MAD:
        return is_zero(facts, sources) && is_known(facts, sources + 1) ? sources + 2 : NULL;
    default:
        return NULL;
    }
}

static bool is_plain(const PtxInstruction *instruction, const RegisterFacts *facts) {
    return instruction->operation > OP_UNKNOWN && instruction->operation < OP_SELP &&
           !ptx_is_guarded(instruction) && instruction->destination_count == 1 &&
           instruction->destinations[0].slot >= REGISTER_FIRST_FREE &&
           facts[instruction->destinations[0].slot].setters == 1;
}

static void drop(const PtxInstruction *instruction, bool *kept, RegisterFacts *facts) {
    kept[instruction->id] = false;
    for (size_t i = 0; i < instruction->source_count; i++) {
        facts[instruction->sources[i].slot].readers--;
    }
}

PtxSymbol **copies_fold(const DecodedModule *module, bool *kept, const uint32_t thread[3]) {
    const PtxFunction *kernel = module->kernel;
    PtxSymbol **aliases = memory_new(module->symbols.count * sizeof *aliases);
    RegisterFacts *facts = memory_new(kernel->register_count * sizeof *facts);
    count_uses(kernel, kept, facts);
    facts[REGISTER_ZERO].is_known = true;
    array_each (preset, &kernel->presets) {
        if (preset->special < SPECIAL_NTID) {
            facts[preset->slot] = (RegisterFacts){.is_known = true, .bits = thread[preset->special]};
        }
    }
    array_each (instruction, &kernel->code) {
        if (!kept[instruction->id] || !instruction->destination_count) {
            continue;
        }
        const PtxOperand *target = instruction->destinations;
        if (is_plain(instruction, facts)) {
            const PtxOperand *source = copied(instruction, facts);
            evaluate(instruction, facts);
            if (source && source->symbol && !source->number && facts[source->slot].is_settled &&
                source->symbol->type.kind == target->symbol->type.kind &&
                source->symbol->type.bits == target->symbol->type.bits) {
                aliases[target->symbol->id] = module->symbols.items[source->symbol->id];
                facts[source->slot].readers++;
                drop(instruction, kept, facts);
            }
        }
        facts[target->slot].is_settled =
            target->slot >= REGISTER_FIRST_FREE && facts[target->slot].setters == 1;
    }
    for (size_t at = kernel->code.count - 1; at-- > 0;) {
        const PtxInstruction *instruction = &kernel->code.items[at];
        if (kept[instruction->id] && is_plain(instruction, facts) &&
            !facts[instruction->destinations[0].slot].readers) {
            drop(instruction, kept, facts);
        }
    }
    free(facts);
    return aliases;
}
