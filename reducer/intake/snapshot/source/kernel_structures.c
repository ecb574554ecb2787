#include "intake/snapshot/source/kernel_structures.h"

#include "intake/snapshot/source/kernel_literals.h"
#include "intake/snapshot/source/source_statements.h"
#include "program/lexical.h"

/* Each thread has its own copy of a parameter. */
static bool may_change(const UnitExcerpt *excerpt, const Item *kernel, const char *name) {
    const Source *text = excerpt->outline->text;
    bool may = false;
    for (size_t at = kernel->open; at < kernel->end; at++) {
        size_t assignment =
            !excerpt->is_dropped[at] && lexical_equals(text, at, name) ? name_assigned_by(text, at) : 0;
        may |= assignment && !lexical_has(text, lexical_span(text, at, assignment), "[ ->");
    }
    return may;
}

/* Other words would have to move with what they point to. */
static bool has_only_literals(const Replay *replay, const ReplayLaunch *launch,
                              const MainArgument *argument) {
    bool has = !launch->original->textures.count;
    array_each (part, &argument->parameter.parts) {
        uint64_t bits = part_bits(part, &argument->bytes);
        has &= part->kind == VALUE_POINTER
                   ? !bits || replay_buffer_at(replay, bits)
                   : !replay_buffer_at(replay, bits) &&
                         (part->kind != VALUE_FLOAT || number_has_literal(bits, part->size, part->kind));
    }
    return has;
}

/* Its padding may differ. */
static bool is_same(const SharedStructure *structure, const KernelParameter *parameter,
                    const Text *original) {
    bool is = string_equal(structure->arguments.items[0]->parameter.whole.type, parameter->whole.type);
    array_each (part, &parameter->parts) {
        is &= part_bits(part, structure->original) == part_bits(part, original);
    }
    return is;
}

/* A launch has zeros for what it does not need, so the structure gets the bytes of all. */
static void add(SharedStructures *structures, const Item *kernel, MainArgument *argument,
                const Text *original, Arena *arena) {
    SharedStructure *found = NULL;
    array_each (known, structures) {
        found =
            string_equal(known->arguments.items[0]->parameter.name, argument->parameter.name) ? known : found;
    }
    if (!found) {
        size_t size = argument->bytes.size;
        array_push(structures, {kernel, original, .bytes = {arena_new(arena, size + 1), size, 0}});
        found = array_last(structures);
    } else if (!string_equal(found->kernel->scope, kernel->scope) ||
               !is_same(found, &argument->parameter, original)) {
        return;
    }
    for (size_t at = 0; at < found->bytes.size; at++) {
        found->bytes.bytes[at] = (char)(found->bytes.bytes[at] | argument->bytes.bytes[at]);
    }
    found->kernel = kernel->first < found->kernel->first ? kernel : found->kernel;
    array_push(&found->arguments, argument);
}

SharedStructures structures_find(const Replay *replay, MainLaunch *launches, const UnitExcerpt *excerpt,
                                 Arena *arena) {
    SharedStructures structures = {0};
    for (size_t i = 0; i < replay->launches.count; i++) {
        const Item *kernel = launches[i].kernel;
        const ReplayLaunch *launch = &replay->launches.items[i];
        array_each (argument, &launches[i].arguments) {
            const char *name = argument->parameter.name;
            if (argument->use != ARGUMENT_DROPPED && argument->parameter.whole.kind == VALUE_AGGREGATE &&
                !span_is_empty(argument->declaration) && kernel_is_launched_once(replay, launches, kernel) &&
                !excerpt_has_global(excerpt, name) && !may_change(excerpt, kernel, name) &&
                has_only_literals(replay, launch, argument)) {
                add(&structures, kernel, argument,
                    &launch->original->parameters.items[argument - launches[i].arguments.items], arena);
            }
        }
    }
    array_each (structure, &structures) {
        array_each (argument, &structure->arguments) {
            (*argument)->bytes = structure->bytes;
        }
    }
    return structures;
}

const SharedStructure *structures_holding(const SharedStructures *structures, const MainArgument *argument) {
    array_each (structure, structures) {
        array_each (own, &structure->arguments) {
            if (*own == argument) {
                return structure;
            }
        }
    }
    return NULL;
}

void structures_remove(SharedStructures *structures, size_t index) {
    array_free(&structures->items[index].arguments);
    array_remove(structures, index);
}

void structure_write(const SharedStructure *structure, const char *const *pointers, UnitExcerpt *excerpt,
                     Arena *arena) {
    const KernelParameter *parameter = &structure->arguments.items[0]->parameter;
    size_t count = 0;
    array_each (part, &parameter->parts) {
        count = part->has_default || part_bits(part, &structure->bytes)
                    ? (size_t)(part - parameter->parts.items) + 1
                    : count;
    }
    SourceBuilder *out = excerpt_preface(excerpt, structure->kernel->first);
    preface_put(
        out,
        arena_format(arena, "__device__ %s %s%s", parameter->whole.type, parameter->name, count ? "{" : ""),
        false);
    for (size_t i = 0; i < count; i++) {
        const ValuePart *part = &parameter->parts.items[i];
        uint64_t bits = part_bits(part, &structure->bytes);
        preface_put(out, i ? ", " : "", false);
        preface_put(out,
                    part->kind != VALUE_POINTER ? part_number(part, bits, arena)
                    : bits                      ? pointers[i]
                                                : "nullptr",
                    bits && excerpt_reads_field(excerpt, part_field(part, arena)));
    }
    preface_put(out, count ? "};\n" : ";\n", false);
    array_each (argument, &structure->arguments) {
        (*argument)->use = ARGUMENT_DROPPED;
    }
}
