/* Writes the kept instructions as a module, with the declarations that they need, in few tokens. */
#include "analysis/emulation/ptx/subset.h"

typedef struct PtxPrinter {
    const DecodedModule *module;
    PtxExcerpt excerpt;
    bool keeps_percent; /* of registers, since another name would clash */
    bool *is_needed;    /* by symbol */
    bool *is_announced; /* a function that is named before the kernel */
    bool *is_set;       /* by symbol, where the unset are zeroed: a register that has a value */
    const char *zero;   /* stands for any other in the instruction that is being written; or NULL */
    PtxSymbols needed;
    const PtxFunction *function; /* being written */
    bool *is_target;             /* by instruction of it */
} PtxPrinter;

static void need(PtxPrinter *printer, PtxSymbol *symbol) {
    symbol = symbol->family ? symbol->family : symbol;
    printer->is_announced[symbol->id] |= printer->function != printer->module->kernel;
    if (!printer->is_needed[symbol->id]) {
        printer->is_needed[symbol->id] = true;
        array_push(&printer->needed, symbol);
    }
}

static void print_label(PtxPrinter *printer, Text *out, uint64_t target) {
    size_t last = printer->function->code.count - 1;
    uint32_t at =
        ptx_next_kept(printer->function, printer->excerpt.kept, (uint32_t)(target < last ? target : last));
    printer->is_target[at] = true;
    text_format(out, "L_%u", at);
}

/* All scopes of a function become one, so a name from an inner one gets that scope's number. */
static void print_name(PtxPrinter *printer, Text *out, PtxSymbol *symbol) {
    if (symbol->kind == SYMBOL_LABEL && printer->function) {
        print_label(printer, out, symbol->address);
        return;
    }
    while (printer->excerpt.aliases && printer->excerpt.aliases[symbol->id]) {
        symbol = printer->excerpt.aliases[symbol->id];
    }
    if (printer->zero && symbol->kind == SYMBOL_REGISTER && !symbol->is_parameter && symbol->type.bits > 8 &&
        !printer->is_set[symbol->id]) {
        text_add(out, printer->zero);
        return;
    }
    need(printer, symbol);
    bool is_inner = symbol->scope && symbol->scope > symbol->function->scope + 1;
    if (is_inner) {
        text_format(out, "s%u_", symbol->scope);
    }
    bool is_bare =
        symbol->name[0] == '%' && (is_inner || (symbol->kind <= SYMBOL_FAMILY && !printer->keeps_percent));
    text_add(out, symbol->name + is_bare);
}

static bool is_word(const PtxLexeme *token) {
    return ptx_is_name(token) || ptx_is_number(token) || token->text[0] == '.';
}

static void print_tokens(PtxPrinter *printer, Text *out, PtxRange range) {
    for (const PtxLexeme *token = range.first; token < range.end; token++) {
        bool has_two_more = range.end - token > 2;
        if (has_two_more && ptx_is(token, "+") && ptx_is(token + 1, "0") && ptx_is(token + 2, "]")) {
            token++;
            continue;
        }
        bool is_single = printer->function && has_two_more && ptx_is(token, "{") && ptx_is(token + 2, "}");
        token += is_single;
        if (token - is_single > range.first &&
            (ptx_is(token - 1 - is_single, ",") || (is_word(token - 1 - is_single) && is_word(token)))) {
            text_char(out, ' ');
        }
        if (token->symbol) {
            print_name(printer, out, token->symbol);
        } else {
            text_append(out, token->text, token->size);
        }
        token += is_single;
    }
}

static bool is_touched(const PtxPrinter *printer, uint32_t slot, bool as_destination) {
    array_each (instruction, &printer->function->code) {
        const PtxOperand *operands = as_destination ? instruction->destinations : instruction->sources;
        size_t count = as_destination ? instruction->destination_count : instruction->source_count;
        for (size_t i = 0; i < count && printer->excerpt.kept[instruction->id]; i++) {
            if (operands[i].slot == slot) {
                return true;
            }
        }
    }
    return false;
}

/* Whether nothing kept uses what it loads, or sets what it stores. */
static bool has_idle_values(const PtxPrinter *printer, const PtxInstruction *access) {
    bool is_load = access->operation == OP_LD,
         is_idle = is_load || access->type.bits >= 32 || access->type.kind < PTX_FLOAT;
    for (size_t i = 0; is_load && i < access->destination_count; i++) {
        is_idle &=
            access->destinations[i].symbol && !is_touched(printer, access->destinations[i].slot, false);
    }
    for (size_t i = 1; !is_load && i < access->source_count; i++) {
        is_idle &= access->sources[i].symbol && !is_touched(printer, access->sources[i].slot, true);
    }
    return is_idle && access->type.kind != PTX_OPAQUE;
}

static void print_volatile_opcode(Text *out, const PtxInstruction *access, size_t width) {
    const char *end = access->opcode->text + access->opcode->size;
    const char *type = memrchr(access->opcode->text, '.', access->opcode->size);
    text_format(out, "%s.volatile%s", access->operation == OP_LD ? "ld" : "st",
                access->space == PTX_GLOBAL   ? ".global"
                : access->space == PTX_SHARED ? ".shared"
                                              : "");
    if (width > 1) {
        text_format(out, ".v%zu", width);
    }
    text_format(out, "%.*s ", (int)(end - type), type);
}

/* ptxas drops a load whose result is not used, and a store to shared memory that is not read. */
static void print_fault(PtxPrinter *printer, Text *out, const PtxInstruction *access, PtxRange operands) {
    bool is_load = access->operation == OP_LD, is_idle = has_idle_values(printer, access);
    size_t width = is_load ? access->destination_count : access->source_count - 1U;
    PtxLexeme *open = ptx_find(operands, "["), *close = ptx_closing((PtxRange){open, operands.end});
    PtxLexeme *after = close < operands.end ? close + 1 : close;
    if (access->operation == OP_ATOM) {
        text_format(out, "%.*s ", (int)access->opcode->size, access->opcode->text);
        is_idle &= width == 1 && ptx_find((PtxRange){after + 1, operands.end}, ",") == operands.end;
    } else {
        width = is_idle && !printer->excerpt.keeps_width ? 1 : width;
        print_volatile_opcode(out, access, width);
        operands.end =
            after < operands.end && !is_load ? ptx_find((PtxRange){after + 1, operands.end}, ",") : after;
    }
    if (is_idle && is_load && width == 1) {
        print_name(printer, out, printer->module->symbols.items[access->destinations[0].symbol->id]);
        text_add(out, ", ");
        operands.first = open;
    }
    print_tokens(printer, out, (PtxRange){operands.first, is_idle && !is_load ? after : operands.end});
    for (size_t i = 0; is_idle && !is_load && i < width; i++) {
        text_format(out, ", %s%s%s", width > 1 && !i ? "{" : "", access->type.kind == PTX_FLOAT ? "0.0" : "0",
                    width > 1 && i + 1 == width ? "}" : "");
    }
}

/* NULL if the instruction takes no literal. */
static const char *zero_for(const PtxInstruction *instruction) {
    PtxType type = instruction->source_type;
    return instruction->operation && instruction->operation <= OP_SELP && type.kind == PTX_FLOAT &&
                   type.bits >= 32
               ? "0.0"
               : NULL;
}

static void print_instruction(PtxPrinter *printer, Text *out, const PtxInstruction *instruction) {
    PtxRange operands = {instruction->opcode + 1, instruction->text.end};
    /* ptxas may drop a loop that has no effect. */
    text_add(out,
             instruction == printer->excerpt.fault && ptx_is_fork(instruction) ? "  membar.cta;\n  " : "  ");
    if (instruction->opcode > instruction->text.first) {
        print_tokens(printer, out, (PtxRange){instruction->text.first, instruction->opcode});
        text_char(out, ' ');
    }
    bool may_be_volatile = instruction->space == PTX_GENERIC || instruction->space == PTX_GLOBAL ||
                           instruction->space == PTX_SHARED;
    if (instruction == printer->excerpt.fault && instruction->operation >= OP_LD &&
        instruction->operation <= OP_ATOM && may_be_volatile) {
        print_fault(printer, out, instruction, operands);
    } else {
        text_format(out, "%.*s%s", instruction->operation == OP_BRA ? 3 : (int)instruction->opcode->size,
                    instruction->opcode->text, operands.first < operands.end ? " " : "");
        printer->zero = printer->excerpt.zeroes_unset ? zero_for(instruction) : NULL;
        print_tokens(printer, out, operands);
        printer->zero = NULL;
    }
    text_add(out, ";\n");
}

static void print_declaration(PtxPrinter *printer, Text *out, PtxSymbol *symbol) {
    static const char *const spaces[] = {".reg", ".global", ".const", ".shared", ".local", ".param"};
    PtxRange rest = {symbol->declarator.first + 1, symbol->declarator.end};
    bool is_variable = symbol->kind == SYMBOL_VARIABLE;
    if (symbol->kind != SYMBOL_LIST) {
        text_format(out, "%s%s ", symbol->is_extern && symbol->space == PTX_SHARED ? ".extern " : "",
                    spaces[symbol->is_parameter ? PTX_PARAM : symbol->space]);
        if (is_variable && symbol->alignment * 8 > symbol->type.bits) {
            text_format(out, ".align %u ", (unsigned)symbol->alignment);
        }
        text_format(out, "%.*s ", (int)symbol->type_token->size, symbol->type_token->text);
    }
    print_name(printer, out, symbol);
    if (is_variable && !symbol->is_pristine && ptx_find(rest, "=") < rest.end && symbol->type.bits) {
        if (!ptx_is(rest.first, "=")) {
            text_format(out, "[%llu]", (unsigned long long)(symbol->size * 8 / symbol->type.bits));
        }
        return;
    }
    print_tokens(printer, out, rest);
}

static void print_parameters(PtxPrinter *printer, Text *out, const PtxSymbols *parameters) {
    text_char(out, '(');
    array_each (parameter, parameters) {
        text_add(out, parameter > parameters->items ? ",\n  " : parameters->count > 1 ? "\n  " : "");
        print_declaration(printer, out, *parameter);
    }
    text_char(out, ')');
}

static void print_header(PtxPrinter *printer, Text *out, const PtxFunction *function) {
    text_add(out, function->is_kernel ? ".entry " : function->body.first ? ".func " : ".extern .func ");
    if (function->results.count) {
        print_parameters(printer, out, &function->results);
        text_char(out, ' ');
    }
    text_add(out, function->symbol->name);
    print_parameters(printer, out, &function->parameters);
    for (PtxLexeme *token = function->attributes.first; token < function->attributes.end; token++) {
        if (ptx_is(token, ".reqnctapercluster") || ptx_is(token, ".explicitcluster")) {
            text_char(out, ' ');
            print_tokens(printer, out, function->attributes);
            break;
        }
    }
}

/* Each kept instruction, with the jump that must follow it, by its index. */
static Text *print_code(PtxPrinter *printer, Text *start) {
    const PtxFunction *function = printer->function;
    uint32_t last = (uint32_t)function->code.count - 1,
             wanted = ptx_next_kept(function, printer->excerpt.kept, 0);
    Text *lines = memory_new(function->code.count * sizeof *lines), *previous = start;
    for (uint32_t at = 0; at <= last; at++) {
        const PtxInstruction *instruction = &function->code.items[at];
        if (at < last && (!printer->excerpt.kept[instruction->id] ||
                          ptx_next_kept(function, printer->excerpt.kept, at) != at)) {
            continue;
        }
        if (wanted == last && at < last) {
            text_add(previous, "  ret;\n");
        } else if (wanted != at) {
            text_add(previous, "  bra ");
            print_label(printer, previous, wanted);
            text_add(previous, ";\n");
        }
        if (at < last) {
            print_instruction(printer, previous = &lines[at], instruction);
            wanted = ptx_next_kept(function, printer->excerpt.kept, at + 1);
        }
    }
    return lines;
}

static const PtxSymbol *register_behind(const PtxPrinter *printer, const PtxOperand *operand) {
    const PtxSymbol *symbol = operand->symbol;
    while (symbol && printer->excerpt.aliases && printer->excerpt.aliases[symbol->id]) {
        symbol = printer->excerpt.aliases[symbol->id];
    }
    return symbol && symbol->kind == SYMBOL_REGISTER && !symbol->is_parameter ? symbol : NULL;
}

/* Finds the registers that nothing kept sets, but for a sum that adds to itself. Those that cannot be written
 * as a literal zero are set at the start. */
static void print_zeroing(PtxPrinter *printer, Text *out) {
    const bool *kept = printer->excerpt.kept;
    bool *has_start = memory_new(printer->module->symbols.count);
    array_each (instruction, &printer->function->code) {
        for (size_t i = 0; kept[instruction->id] && i < instruction->destination_count; i++) {
            const PtxSymbol *set = instruction->destinations[i].symbol;
            bool updates = false;
            for (size_t j = 0; j < instruction->source_count; j++) {
                updates |= register_behind(printer, &instruction->sources[j]) == set;
            }
            if (set) {
                printer->is_set[set->id] = true;
                has_start[set->id] |= !updates;
            }
        }
    }
    array_each (instruction, &printer->function->code) {
        for (size_t i = 0; kept[instruction->id] && i < instruction->source_count; i++) {
            const PtxSymbol *read = register_behind(printer, &instruction->sources[i]);
            if (read && read->type.bits > 8 && !has_start[read->id] &&
                (printer->is_set[read->id] || !zero_for(instruction))) {
                has_start[read->id] = printer->is_set[read->id] = true;
                text_format(out, "  mov.b%u ", read->type.bits);
                print_name(printer, out, printer->module->symbols.items[read->id]);
                text_add(out, ", 0;\n");
            }
        }
    }
    free(has_start);
}

static void print_function(PtxPrinter *printer, Text *out, const PtxFunction *function) {
    Text start = {0}, lists = {0};
    printer->function = function;
    printer->is_target = memory_new(function->code.count);
    if (printer->excerpt.zeroes_unset) {
        print_zeroing(printer, &start);
    }
    Text *lines = print_code(printer, &start);
    print_header(printer, out, function);
    text_add(out, " {\n");
    for (size_t i = 0; i < printer->needed.count; i++) {
        PtxSymbol *symbol = printer->needed.items[i];
        if (symbol->function == function && symbol->scope > function->scope) {
            Text *place = symbol->kind == SYMBOL_LIST ? &lists : out;
            text_add(place, "  ");
            print_declaration(printer, place, symbol);
            text_add(place, ";\n");
        }
    }
    text_format(out, "%s%s", text_string(&lists), text_string(&start));
    for (size_t at = 0; at < function->code.count; at++) {
        if (printer->is_target[at]) {
            text_format(out, "L_%zu:\n", at);
        }
        text_add(out, text_string(&lines[at]));
        text_free(&lines[at]);
    }
    text_add(out, function->is_kernel ? "}\n" : "  ret;\n}\n");
    free(lines);
    free(printer->is_target);
    text_free(&start);
    text_free(&lists);
    printer->function = NULL;
}

static bool has_clashing_names(const DecodedModule *module) {
    Map plain = {0};
    bool clashes = false;
    array_each (each, &module->symbols) {
        const PtxSymbol *symbol = *each;
        if (symbol->scope ? symbol->scope <= symbol->function->scope + 1 : symbol->is_used) {
            map_put(&plain, symbol->name, NULL);
        }
    }
    array_each (entry, &plain.entries) {
        clashes |= entry->key[0] == '%' &&
                   (map_has(&plain, entry->key + 1) || !entry->key[1] || entry->key[1] < 'A');
    }
    map_free(&plain, NULL);
    return clashes;
}

char *ptx_print(const DecodedModule *module, const PtxExcerpt *excerpt) {
    size_t count = module->symbols.count;
    PtxPrinter printer = {.module = module,
                          .excerpt = *excerpt,
                          .keeps_percent = has_clashing_names(module),
                          .is_needed = memory_new(count),
                          .is_announced = memory_new(count),
                          .is_set = memory_new(count)};
    Text *texts = memory_new(count * sizeof *texts), out = {0}, kernel = {0};
    print_function(&printer, &kernel, module->kernel);
    array_each (variable, &module->variables) {
        array_each (buffer, &excerpt->replay->buffers) {
            if (string_equal(buffer->variable, (*variable)->name)) {
                need(&printer, *variable);
            }
        }
    }
    for (size_t i = 0; i < printer.needed.count; i++) {
        PtxSymbol *symbol = printer.needed.items[i];
        if (symbol->kind == SYMBOL_FUNCTION && symbol->function != module->kernel &&
            symbol->function->body.first) {
            print_function(&printer, &texts[symbol->id], symbol->function);
        } else if (symbol->kind == SYMBOL_VARIABLE && !symbol->scope) {
            print_declaration(&printer, &texts[symbol->id], symbol);
            text_add(&texts[symbol->id], ";\n");
        }
    }
    text_format(&out, ".version %.*s\n.target %.*s\n.address_size 64\n", (int)module->version->size,
                module->version->text, (int)module->target->size, module->target->text);
    array_each (function, &module->functions) {
        uint32_t id = (*function)->symbol->id;
        if (printer.is_needed[id] && (printer.is_announced[id] || !(*function)->body.first)) {
            print_header(&printer, &out, *function);
            text_add(&out, ";\n");
        }
    }
    for (PtxSymbolKind kind = SYMBOL_VARIABLE; kind <= SYMBOL_FUNCTION; kind++) {
        for (size_t id = 0; id < count; id++) {
            if (module->symbols.items[id]->kind == kind) {
                text_add(&out, text_string(&texts[id]));
                text_free(&texts[id]);
            }
        }
    }
    text_add(&out, text_string(&kernel));
    text_free(&kernel);
    free(texts);
    free(printer.is_needed);
    free(printer.is_announced);
    free(printer.is_set);
    array_free(&printer.needed);
    return text_take(&out);
}
