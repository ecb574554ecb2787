/* Reads a module's declarations, and the bodies and initialisers that its kernel can reach. */
#include "analysis/emulation/ptx/module.h"

#include <ctype.h>

#define MOST_VARIABLE_BYTES (1ULL << 32)
#define MOST_INITIALISED_BYTES (64ULL << 20)
#define MOST_NESTING 64
/* Where variables lie that the snapshot lacks, and functions. No GPU uses such addresses. */
#define OWN_VARIABLES (0x7bULL << 56)
#define OWN_FUNCTIONS (0x7cULL << 56)

static PtxLexeme *line_end(PtxRange range) {
    PtxLexeme *token = range.first + 1;
    while (token < range.end && !token->starts_line) {
        token++;
    }
    return token;
}

static uint32_t open_scope(DecodedModule *module, uint32_t parent) {
    array_push(&module->scopes, parent);
    return (uint32_t)module->scopes.count - 1;
}

static PtxSymbol *find(const DecodedModule *module, uint32_t scope, const char *name, size_t size,
                       bool is_family) {
    char *key = string_format("%u%c%.*s", scope, is_family ? '<' : ' ', (int)size, name);
    PtxSymbol *symbol = map_get(&module->names, key);
    free(key);
    return symbol;
}

static PtxSymbol *declare(DecodedModule *module, const PtxLexeme *name, PtxSymbol model) {
    PtxSymbol *symbol = arena_new(&module->arena, sizeof *symbol);
    *symbol = model;
    symbol->name = arena_copy(&module->arena, name->text, name->size);
    symbol->id = (uint32_t)module->symbols.count;
    array_push(&module->symbols, symbol);
    char *key = string_format("%u%c%s", model.scope, model.kind == SYMBOL_FAMILY ? '<' : ' ', symbol->name);
    map_put(&module->names, key, symbol);
    free(key);
    if (model.kind == SYMBOL_REGISTER) {
        symbol->address = model.function->register_count++;
    }
    return symbol;
}

static uint64_t place(uint64_t *end, const PtxSymbol *variable) {
    uint64_t address = (*end + variable->alignment - 1) / variable->alignment * variable->alignment;
    *end = address + variable->size;
    return address;
}

static void use(DecodedModule *module, PtxSymbol *symbol) {
    if (symbol->is_used) {
        return;
    }
    symbol->is_used = true;
    if (symbol->kind == SYMBOL_FUNCTION) {
        symbol->address = OWN_FUNCTIONS + 16ULL * symbol->id;
        array_push(&module->functions, symbol->function);
        array_push(&module->entry_points, (PtxEntryPoint){symbol->address, symbol->function});
        module->uses_heap |= string_equal(symbol->name, "malloc");
    } else if (symbol->kind == SYMBOL_VARIABLE &&
               (symbol->space == PTX_GLOBAL || symbol->space == PTX_CONST)) {
        array_push(&module->variables, symbol);
    } else if (symbol->kind == SYMBOL_VARIABLE && symbol->space == PTX_SHARED && !symbol->is_extern) {
        symbol->address = place(&module->shared_size, symbol);
    }
}

PtxSymbol *ptx_look_up(DecodedModule *module, uint32_t scope, PtxLexeme *name) {
    size_t stem = name->size;
    while (stem && isdigit((unsigned char)name->text[stem - 1])) {
        stem--;
    }
    for (;; scope = module->scopes.items[scope]) {
        PtxSymbol *symbol = find(module, scope, name->text, name->size, false);
        PtxSymbol *family = symbol || stem == name->size ? NULL : find(module, scope, name->text, stem, true);
        if (family && strtoull(name->text + stem, NULL, 10) < family->size) {
            PtxSymbol member = *family;
            member.kind = SYMBOL_REGISTER;
            member.family = family;
            symbol = declare(module, name, member);
        }
        if (symbol) {
            use(module, symbol);
        }
        if (symbol || !scope) {
            return name->symbol = symbol;
        }
    }
}

/* Reads what stands before the first name, and returns that. */
static PtxLexeme *read_specifiers(PtxRange range, PtxSymbol *model) {
    static const char *const spaces[] = {".reg", ".global", ".const", ".shared", ".local", ".param"};
    bool is_pointer = false;
    uint64_t lanes = 1;
    PtxLexeme *token = range.first;
    for (; token < range.end && !ptx_is_name(token); token++) {
        PtxType type = ptx_type(token->text + 1, token->size - 1);
        is_pointer |= ptx_is(token, ".ptr");
        model->is_extern |= ptx_is(token, ".extern");
        lanes = ptx_is(token, ".v2") ? 2 : ptx_is(token, ".v4") ? 4 : lanes;
        if (type.bits) {
            model->type = type;
            model->type_token = token;
        } else if (ptx_is(token, ".align") && !is_pointer) {
            model->alignment = ptx_integer(token + 1) & 0xffff;
        }
        for (size_t i = 0; i < COUNT_OF(spaces) && !is_pointer; i++) {
            if (ptx_is(token, spaces[i])) {
                model->space = (PtxSpace)i;
                model->kind = i == 0 && model->function ? SYMBOL_REGISTER : SYMBOL_VARIABLE;
            }
        }
    }
    model->size = model->type.bits < 8 ? 1 : lanes * model->type.bits / 8;
    model->alignment = model->alignment ? model->alignment : model->size;
    model->is_parameter = model->space == PTX_PARAM;
    return token;
}

static uint64_t array_size(PtxRange declarator, uint64_t size) {
    PtxLexeme *equals = ptx_find(declarator, "=");
    for (PtxLexeme *token = declarator.first; token < equals; token++) {
        if (ptx_is(token, "[")) {
            uint64_t count = ptx_integer(token + 1);
            for (PtxLexeme *item = equals; !ptx_is_number(token + 1) && item < declarator.end; item++) {
                count += ptx_is(item, ",") || item == equals;
            }
            size = count && size > MOST_VARIABLE_BYTES / count ? MOST_VARIABLE_BYTES : size * count;
        }
    }
    return size;
}

/* Returns the last that it declares, or NULL. */
static PtxSymbol *read_declaration(DecodedModule *module, PtxFunction *function, uint32_t scope,
                                   PtxRange range) {
    PtxSymbol model = {.kind = SYMBOL_VARIABLE, .scope = scope, .function = function}, *symbol = NULL;
    for (PtxLexeme *name = read_specifiers(range, &model); model.type_token && name < range.end;) {
        PtxSymbol one = model;
        one.declarator = (PtxRange){name, ptx_find((PtxRange){name, range.end}, ",")};
        if (one.kind == SYMBOL_REGISTER && name + 2 < range.end && ptx_is(name + 1, "<")) {
            one.kind = SYMBOL_FAMILY;
            one.size = ptx_integer(name + 2);
        } else {
            one.size = array_size(one.declarator, one.size);
        }
        if (function && one.is_parameter && function->is_kernel && scope == function->scope) {
            one.address = place(&module->parameter_size, &one);
        } else if (function && (one.is_parameter || one.space == PTX_LOCAL)) {
            one.space = PTX_LOCAL;
            one.address = place(&function->frame_size, &one);
        }
        symbol = name->symbol = declare(module, name, one);
        name = one.declarator.end < range.end ? one.declarator.end + 1 : range.end;
    }
    return symbol;
}

static void read_parameters(DecodedModule *module, PtxFunction *function, PtxRange range, PtxSymbols *list) {
    while (range.first && range.first < range.end) {
        PtxLexeme *end = ptx_find(range, ",");
        PtxSymbol *parameter =
            read_declaration(module, function, function->scope, (PtxRange){range.first, end});
        if (parameter) {
            array_push(list, parameter);
        }
        range.first = end < range.end ? end + 1 : end;
    }
}

static PtxLocation read_place(const PtxLexeme *first, const PtxLexeme *end) {
    if (end - first < 3) {
        return (PtxLocation){0};
    }
    return (PtxLocation){(uint32_t)ptx_integer(first), (uint32_t)ptx_integer(first + 1),
                         (uint32_t)ptx_integer(first + 2), 0};
}

static uint32_t read_location(DecodedModule *module, PtxRange range, Map *latest) {
    PtxLocation location = read_place(range.first + 1, range.end);
    PtxLexeme *inlined = ptx_find(range, "inlined_at");
    if (inlined < range.end) {
        PtxLocation caller = read_place(inlined + 1, range.end);
        char *key = string_format("%u %u %u", caller.file, caller.line, caller.column);
        location.caller = (uint32_t)(uintptr_t)map_get(latest, key);
        free(key);
        if (!location.caller) {
            array_push(&module->locations, caller);
            location.caller = (uint32_t)module->locations.count;
        }
    }
    array_push(&module->locations, location);
    char *key = string_format("%u %u %u", location.file, location.line, location.column);
    map_put(latest, key, (void *)(uintptr_t)module->locations.count);
    free(key);
    return (uint32_t)module->locations.count;
}

static void read_body(DecodedModule *module, PtxFunction *function) {
    uint32_t outermost = open_scope(module, function->scope), scope = outermost, location = 0;
    size_t depth = 0;
    Map latest = {0};
    for (PtxRange rest = function->body; rest.first && rest.first < rest.end;) {
        PtxLexeme *first = rest.first++;
        if (ptx_is(first, "{")) {
            scope = ++depth < MOST_NESTING ? open_scope(module, scope) : scope;
        } else if (ptx_is(first, "}")) {
            scope = depth && depth-- < MOST_NESTING ? module->scopes.items[scope] : scope;
        } else if (ptx_is(first, ".loc")) {
            rest.first = line_end((PtxRange){first, rest.end});
            location = read_location(module, (PtxRange){first, rest.first}, &latest);
        } else if (rest.first < rest.end && ptx_is(rest.first, ":")) {
            PtxSymbol label = {
                .kind = SYMBOL_LABEL, .scope = scope, .address = function->code.count, .function = function};
            const PtxLexeme *next = ++rest.first;
            if (ptx_is(next, ".callprototype") || ptx_is(next, ".branchtargets") ||
                ptx_is(next, ".calltargets")) {
                label.kind = SYMBOL_LIST;
                label.declarator = (PtxRange){first, ptx_find(rest, ";")};
                rest.first = label.declarator.end;
            }
            first->symbol = declare(module, first, label);
        } else if (!ptx_is(first, ";")) {
            PtxRange text = {first, rest.first = ptx_find(rest, ";")};
            if (first->text[0] == '.') {
                read_declaration(module, function, scope, text);
            } else {
                array_push(&function->code,
                           (PtxInstruction){.text = text, .scope = scope, .location = location});
            }
        }
    }
    map_free(&latest, NULL);
}

static void read_function(DecodedModule *module, PtxFunction *function) {
    function->scope = open_scope(module, 0);
    function->register_count = REGISTER_FIRST_FREE;
    read_parameters(module, function, function->result_text, &function->results);
    read_parameters(module, function, function->parameter_text, &function->parameters);
    read_body(module, function);
    array_each (instruction, &function->code) {
        ptx_decode(module, function, instruction);
    }
    array_push(&function->code, (PtxInstruction){.operation = OP_RET, .is_negated = true});
    array_each (instruction, &function->code) {
        instruction->id = module->instruction_count++;
    }
    ptx_find_joins(function);
}

/* The inside of the brackets that the range starts with, if it does; they are taken from it. */
static PtxRange take_list(PtxRange *range) {
    if (range->first >= range->end || !ptx_is(range->first, "(")) {
        return (PtxRange){0};
    }
    PtxRange inside = {range->first + 1, ptx_closing(*range)};
    range->first = inside.end < range->end ? inside.end + 1 : range->end;
    return inside;
}

static void declare_function(DecodedModule *module, PtxRange header, PtxRange body) {
    PtxFunction function = {.is_kernel = ptx_is(header.first++, ".entry"), .body = body};
    if (header.first < header.end && ptx_is(header.first, ".attribute")) {
        header.first++;
        take_list(&header);
    }
    function.result_text = take_list(&header);
    if (header.first >= header.end) {
        return;
    }
    PtxLexeme *name = header.first++;
    function.parameter_text = take_list(&header);
    function.attributes = header;
    function.symbol = find(module, 0, name->text, name->size, false);
    if (!function.symbol || function.symbol->kind != SYMBOL_FUNCTION) {
        PtxFunction *room = arena_new(&module->arena, sizeof *room);
        function.symbol = declare(module, name, (PtxSymbol){.kind = SYMBOL_FUNCTION, .function = room});
    } else if (!body.first) {
        return;
    }
    *function.symbol->function = function;
}

/* Returns where the next one starts. */
static PtxLexeme *read_item(DecodedModule *module, PtxRange rest) {
    PtxLexeme *first = rest.first, *keyword = rest.end, *token = first;
    if (ptx_is(first, ".version") || ptx_is(first, ".target") || ptx_is(first, ".address_size")) {
        module->version = ptx_is(first, ".version") ? first + 1 : module->version;
        module->target = ptx_is(first, ".target") ? first + 1 : module->target;
        for (token += 2; token < rest.end && ptx_is(token, ",");) {
            token += 2;
        }
        return token;
    }
    if (ptx_is(first, ".file")) {
        if (rest.end - first > 2 && first[2].size > 2) {
            map_put(&module->files, arena_format(&module->arena, "%u", (uint32_t)ptx_integer(first + 1)),
                    arena_copy(&module->arena, first[2].text + 1, first[2].size - 2));
        }
        return line_end(rest);
    }
    for (bool has_value = false; token < rest.end && !ptx_is(token, ";"); token++) {
        keyword = ptx_is(token, ".entry") || ptx_is(token, ".func") ? token : keyword;
        has_value |= ptx_is(token, "=");
        if (ptx_is(token, "{") && !has_value) {
            PtxRange body = {token + 1, ptx_closing((PtxRange){token, rest.end})};
            if (keyword < rest.end) {
                declare_function(module, (PtxRange){keyword, token}, body);
            }
            return body.end + 1;
        }
    }
    if (keyword < rest.end) {
        declare_function(module, (PtxRange){keyword, token}, (PtxRange){0});
    } else {
        read_declaration(module, NULL, 0, (PtxRange){first, token});
    }
    return token + 1;
}

static const SnapshotRegion *region_of(const SnapshotLaunch *launch, const PtxSymbol *variable) {
    array_each (region, &launch->regions) {
        if (string_equal(region->variable, variable->name)) {
            return region;
        }
    }
    return NULL;
}

/* One that the snapshot lacks has the same place in every launch. */
static uint64_t variable_address(const SnapshotLaunch *launch, const PtxSymbol *variable) {
    const SnapshotRegion *region = region_of(launch, variable);
    uint32_t hash = 0;
    for (const char *at = variable->name; *at; at++) {
        hash = (hash ^ (uint8_t)*at) * 16777619U;
    }
    return region ? region->address : OWN_VARIABLES + ((uint64_t)(hash & 0xffffff) << 32);
}

/* A number, or an address such as `generic(table)+4`. */
static uint64_t read_value(DecodedModule *module, const SnapshotLaunch *launch, PtxRange range, PtxType type,
                           const PtxSymbol **named) {
    for (PtxLexeme *token = range.first; token < range.end; token++) {
        if (ptx_is_name(token) && (*named = ptx_look_up(module, 0, token))) {
            uint64_t value =
                (*named)->kind == SYMBOL_FUNCTION ? (*named)->address : variable_address(launch, *named);
            value += token + 2 < range.end ? ptx_integer(range.end - 1 - ptx_is(range.end - 1, ")")) : 0;
            uint64_t mask = ptx_integer(range.first);
            return mask ? (value & mask) >> __builtin_ctzll(mask) : value;
        }
    }
    return ptx_literal(range, type);
}

static void initialise(DecodedModule *module, const SnapshotLaunch *launch, PtxSymbol *variable) {
    const SnapshotRegion *region = region_of(launch, variable);
    const uint8_t *taken = region && region->size >= variable->size ? region->bytes : NULL;
    variable->address = variable_address(launch, variable);
    variable->is_pristine = !region;
    PtxLexeme *end = variable->declarator.end, *token = ptx_find(variable->declarator, "=");
    size_t width = variable->type.bits / 8;
    if (token == end || variable->size > MOST_INITIALISED_BYTES || width < 1 || width > 8) {
        return;
    }
    uint8_t *bytes = arena_new(&module->arena, variable->size + 1);
    for (uint64_t at = 0; ++token < end && at + width <= variable->size;) {
        PtxRange item = {token, token};
        while (item.end < end && !strchr("{},", item.end->text[0])) {
            item.end++;
        }
        if (item.end > token) {
            const PtxSymbol *named = NULL;
            uint64_t value = read_value(module, launch, item, variable->type, &named);
            if (named && named->kind == SYMBOL_FUNCTION && taken && width == 8) {
                /* The GPU's address of the function, which objects in memory hold too. */
                memcpy(&value, taken + at, width);
                array_push(&module->entry_points, (PtxEntryPoint){value, named->function});
            }
            memcpy(bytes + at, &value, width);
            at += width;
            token = item.end;
        }
    }
    variable->bytes = bytes;
    variable->is_pristine |= taken && memcmp(taken, bytes, variable->size) == 0;
}

static void place_dynamic_shared(DecodedModule *module) {
    module->shared_size = (module->shared_size + 15) & ~15ULL;
    array_each (function, &module->functions) {
        array_each (instruction, &(*function)->code) {
            for (size_t i = 0; i < instruction->source_count; i++) {
                const PtxSymbol *symbol = instruction->sources[i].symbol;
                if (symbol && symbol->space == PTX_SHARED && symbol->is_extern) {
                    instruction->sources[i].number += module->shared_size;
                }
            }
        }
    }
}

static bool takes_parameters(const DecodedModule *module, const SnapshotLaunch *launch) {
    const PtxSymbols *parameters = &module->kernel->parameters;
    bool fits = parameters->count == launch->parameters.count && module->parameter_size <= 1 << 16;
    for (size_t i = 0; fits && i < parameters->count; i++) {
        fits = parameters->items[i]->space == PTX_PARAM &&
               parameters->items[i]->size == launch->parameters.items[i].size;
    }
    return fits;
}

DecodedModule *decoded_module_read(const char *text, const SnapshotLaunch *launch, Error *why) {
    DecodedModule *module = memory_new(sizeof *module);
    module->launch = launch;
    module->tokens = ptx_tokens(text);
    module->shared_size = PTX_SHARED_START;
    open_scope(module, 0);
    for (PtxRange rest = {module->tokens.items, array_last(&module->tokens)}; rest.first < rest.end;) {
        rest.first = read_item(module, rest);
    }
    PtxSymbol *kernel = find(module, 0, launch->kernel, strlen(launch->kernel), false);
    if (!kernel || kernel->kind != SYMBOL_FUNCTION || !kernel->function->is_kernel || !module->version ||
        !module->target) {
        error_set(why, "the PTX does not define the kernel");
        decoded_module_delete(module);
        return NULL;
    }
    use(module, kernel);
    module->kernel = kernel->function;
    for (size_t function = 0, variable = 0;;) {
        if (function < module->functions.count) {
            read_function(module, module->functions.items[function++]);
        } else if (variable < module->variables.count) {
            initialise(module, launch, module->variables.items[variable++]);
        } else {
            break;
        }
    }
    place_dynamic_shared(module);
    module->has_fixed_block =
        ptx_find(module->kernel->attributes, ".reqntid") < module->kernel->attributes.end;
    if (!takes_parameters(module, launch)) {
        error_set(why, "the kernel in the PTX takes other parameters than the launch gave");
        decoded_module_delete(module);
        return NULL;
    }
    return module;
}

void decoded_module_delete(DecodedModule *module) {
    if (!module) {
        return;
    }
    array_each (function, &module->functions) {
        array_free(&(*function)->results);
        array_free(&(*function)->parameters);
        array_free(&(*function)->code);
        array_free(&(*function)->presets);
    }
    array_free(&module->tokens);
    array_free(&module->symbols);
    array_free(&module->scopes);
    array_free(&module->locations);
    array_free(&module->functions);
    array_free(&module->variables);
    array_free(&module->entry_points);
    map_free(&module->names, NULL);
    map_free(&module->files, NULL);
    arena_free(&module->arena);
    free(module);
}
