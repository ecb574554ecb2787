#include "intake/snapshot/source/kernel_variables.h"

#include <inttypes.h>

#include "intake/snapshot/source/kernel_literals.h"
#include "intake/snapshot/source/kernel_structures.h"
#include "program/lexical.h"

enum { MOST_BYTES = 64 << 20, MOST_WRITTEN_ELEMENTS = 16 };

/* An argument that points into the buffer, or a field of a SharedStructure that does. */
typedef struct BufferUse {
    const Item *kernel;
    MainArgument *argument; /* NULL for a field */
    const char *name, *type;
    uint64_t offset;
} BufferUse;

typedef Array(BufferUse) BufferUses;

typedef struct VariableMaker {
    Replay *replay;
    MainLaunch *launches;
    UnitExcerpt *excerpt;
    Text *mentions;
    const ReplayBuffer *spared;
    SharedStructures structures;
    BufferUse *arrays; /* for each buffer, the name and type of its array */
    Arena *arena;
} VariableMaker;

/* The kernel that stands first comes first. */
static bool add_use(BufferUses *uses, BufferUse use) {
    const Item *first = uses->count ? uses->items[0].kernel : use.kernel;
    size_t place = use.kernel->first < first->first ? 0 : uses->count;
    array_insert(uses, place, use);
    return !strstr(use.type, "volatile") && string_equal(use.kernel->scope, first->scope);
}

static bool add_fields(const VariableMaker *maker, const ReplayBuffer *buffer, BufferUses *uses) {
    bool is_plain = true;
    array_each (structure, &maker->structures) {
        array_each (part, &structure->arguments.items[0]->parameter.parts) {
            uint64_t word = part_bits(part, &structure->bytes);
            if (replay_buffer_at(maker->replay, word) == buffer) {
                is_plain &= add_use(uses, (BufferUse){structure->kernel, NULL, part_field(part, maker->arena),
                                                      part->type, word - buffer->address});
            }
        }
    }
    return is_plain;
}

/* False if anything else leads to the buffer. */
static bool find_uses(const VariableMaker *maker, const ReplayBuffer *buffer, BufferUses *uses) {
    const Replay *replay = maker->replay;
    bool is_plain = true;
    for (size_t i = 0; i < replay->launches.count; i++) {
        const Item *kernel = maker->launches[i].kernel;
        array_each (texture, &replay->launches.items[i].original->textures) {
            is_plain &= replay_buffer_at(replay, texture->address) != buffer;
        }
        array_each (argument, &maker->launches[i].arguments) {
            const KernelParameter *parameter = &argument->parameter;
            bool is_passed =
                argument->use != ARGUMENT_DROPPED && !structures_holding(&maker->structures, argument);
            for (size_t at = 0; is_passed && at + 8 <= argument->bytes.size; at += 8) {
                uint64_t word;
                memcpy(&word, argument->bytes.bytes + at, sizeof word);
                if (replay_buffer_at(replay, word) == buffer) {
                    is_plain &= parameter->whole.kind == VALUE_POINTER &&
                                !span_is_empty(argument->declaration) &&
                                kernel_is_launched_once(replay, maker->launches, kernel) &&
                                add_use(uses, (BufferUse){kernel, argument, parameter->name,
                                                          parameter->whole.type, word - buffer->address});
                }
            }
        }
    }
    array_each (element, &replay->elements) {
        is_plain &= replay_buffer_at(replay, element->bits) != buffer;
    }
    return add_fields(maker, buffer, uses) && is_plain && uses->count;
}

/* "" if the buffer has no data; NULL if that cannot be written as a short list of the type. */
static const char *initializer_of(const VariableMaker *maker, const ReplayBuffer *buffer, ValuePart type) {
    const char *list = "";
    uint64_t written = 0;
    array_each (element, &maker->replay->elements) {
        uint64_t offset = element->address - buffer->address;
        if (offset >= buffer->size) {
            continue;
        }
        if (type.kind > VALUE_FLOAT || element->size != type.size || offset % type.size ||
            offset / type.size >= MOST_WRITTEN_ELEMENTS ||
            !number_has_literal(element->bits, type.size, type.kind) ||
            replay_buffer_at(maker->replay, element->bits)) {
            return NULL;
        }
        for (; written <= offset / type.size; written++) {
            const char *value = written * type.size < offset
                                    ? "0"
                                    : number_literal(element->bits, type.size, type.kind, maker->arena);
            list = arena_format(maker->arena, "%s%s%s", list, written ? ", " : "", value);
        }
    }
    return written ? arena_format(maker->arena, " = {%s}", list) : "";
}

/* An array cannot be moved on, as a pointer can. */
static bool is_moved(const VariableMaker *maker, const BufferUse *use) {
    const Source *text = maker->excerpt->outline->text;
    bool moves = false;
    for (size_t at = use->kernel->open; at < use->kernel->end; at++) {
        moves |= !maker->excerpt->is_dropped[at] && lexical_equals(text, at, use->name) &&
                 (lexical_is(text, at + 1, "++ --") ||
                  (lexical_is(text, at - 1, "++ --") && !lexical_is(text, at + 1, "[ ->")) ||
                  (lexical_is(text, at + 1, "= += -=") && !lexical_is(text, at - 1, "* . ->")));
    }
    return moves;
}

/* The name must stand for all of the array in each kernel that has it. */
static bool is_free(const VariableMaker *maker, const BufferUses *uses, const char *name) {
    bool is_taken = excerpt_has_global(maker->excerpt, name);
    const Source *text = maker->excerpt->outline->text;
    const char *type = pointee_type(uses->items[0].type, maker->arena);
    array_each (use, uses) {
        bool is_own = !use->argument;
        array_each (other, uses) {
            is_own |= other->argument && other->kernel == use->kernel && string_equal(other->name, name);
        }
        if (use->argument && string_equal(use->name, name)) {
            is_taken |= use->offset || is_moved(maker, use) ||
                        !string_equal(pointee_type(use->type, maker->arena), type);
        } else if (!is_own) {
            is_taken |=
                lexical_has_bare(text, lexical_span(text, use->kernel->first, use->kernel->end), name);
        }
    }
    return !is_taken;
}

static const char *choose_name(VariableMaker *maker, const BufferUses *uses) {
    const char *first = uses->items[0].name, *name = NULL;
    array_each (use, uses) {
        name = !name && is_free(maker, uses, use->name) ? use->name : name;
    }
    for (unsigned number = 2; !name; number++) {
        name = arena_format(maker->arena, "%s%u", first, number);
        name = is_free(maker, uses, name) ? name : NULL;
    }
    map_put(&maker->excerpt->new_names, name, NULL);
    return name;
}

static const char *pointer_into(const BufferUse *array, const char *pointer_type, uint64_t offset,
                                Arena *arena) {
    const char *own = pointee_type(pointer_type, arena);
    size_t size = value_of_type(own).size;
    const char *start =
        string_equal(own, array->type) ? array->name : arena_format(arena, "(%s *)%s", own, array->name);
    return !offset ? start
           : size && offset % size == 0
               ? arena_format(arena, "%s + %" PRIu64, start, offset / size)
               : arena_format(arena, "(%s *)((char *)%s + %" PRIu64 ")", own, array->name, offset);
}

static void write_alias(VariableMaker *maker, const BufferUse *use, const BufferUse *array) {
    const char *own = pointee_type(use->type, maker->arena),
               *value = pointer_into(array, use->type, use->offset, maker->arena);
    SourceBuilder *out = excerpt_preface(maker->excerpt, use->kernel->open + 1);
    preface_put(out, arena_format(maker->arena, "    %s *%s = ", own, use->name), false);
    preface_put(out, value, maker->replay->is_exact);
    preface_put(out, ";\n", false);
}

/* An allocation is aligned for any type, and kernels rely on that. */
static bool may_be_read_widely(const VariableMaker *maker, const BufferUses *uses) {
    const UnitExcerpt *excerpt = maker->excerpt;
    const Source *text = excerpt->outline->text;
    bool may = false;
    array_each (use, uses) {
        may |= value_of_type(pointee_type(use->type, maker->arena)).size !=
               value_of_type(pointee_type(uses->items[0].type, maker->arena)).size;
    }
    array_each (item, &excerpt->outline->items) {
        for (size_t at = (*item)->open;
             (*item)->is_own && !(*item)->is_host && (*item)->kind == ITEM_FUNCTION && at < (*item)->end;
             at++) {
            may |= !excerpt->is_dropped[at] && (lexical_is(text, at, "asm reinterpret_cast") ||
                                                (lexical_is(text, at, "*") && lexical_is(text, at + 1, ")")));
        }
    }
    return may;
}

/* Fills the uses. */
static bool can_be_array(const VariableMaker *maker, const ReplayBuffer *buffer, BufferUses *uses) {
    if (buffer->is_freed || buffer->variable || buffer->size > MOST_BYTES || buffer == maker->spared ||
        !find_uses(maker, buffer, uses)) {
        return false;
    }
    const char *type = pointee_type(uses->items[0].type, maker->arena);
    /* The search can move the data of an allocation to its start, and so needs fewer threads. */
    return !string_equal(type, "void") &&
           (replay_has_exact_places(maker->replay) ||
            initializer_of(maker, buffer, value_of_components(type, maker->arena)));
}

static void make_variable(VariableMaker *maker, ReplayBuffer *buffer, const BufferUses *uses) {
    const char *type = pointee_type(uses->items[0].type, maker->arena);
    ValuePart element = value_of_type(type);
    const char *data = initializer_of(maker, buffer, value_of_components(type, maker->arena)),
               *name = choose_name(maker, uses);
    BufferUse *array = &maker->arrays[buffer - maker->replay->buffers.items];
    *array = (BufferUse){.name = name, .type = type};
    if (!data) {
        buffer->variable = arena_format(maker->arena, "%s%s", uses->items[0].kernel->scope, name);
        data = "";
    }
    const char *count =
        element.size
            ? arena_format(maker->arena, "%" PRIu64, (buffer->size + element.size - 1) / element.size)
            : arena_format(maker->arena, "%" PRIu64 " / sizeof(%s)", buffer->size, type);
    SourceBuilder *out = excerpt_preface(maker->excerpt, uses->items[0].kernel->first);
    preface_put(out,
                arena_format(maker->arena, "%s__device__ %s %s[%s]",
                             may_be_read_widely(maker, uses) ? "__align__(32) " : "", type, name, count),
                false);
    preface_put(out, data, *data);
    preface_put(out, ";\n", false);
    array_each (use, uses) {
        text_format(maker->mentions, "%s;\n", use->type);
        if (use->argument && !string_equal(use->name, name)) {
            write_alias(maker, use, array);
        }
        if (use->argument) {
            use->argument->use = ARGUMENT_DROPPED;
        }
    }
}

static bool points_only_to_arrays(const VariableMaker *maker, const SharedStructure *structure) {
    bool does = true;
    array_each (part, &structure->arguments.items[0]->parameter.parts) {
        const ReplayBuffer *buffer = replay_buffer_at(maker->replay, part_bits(part, &structure->bytes));
        BufferUses uses = {0};
        does = does && (!buffer || can_be_array(maker, buffer, &uses));
        array_free(&uses);
    }
    return does;
}

/* One that stays an argument keeps its buffers from being arrays, and so may hold up others. */
static void choose_structures(VariableMaker *maker) {
    maker->structures = structures_find(maker->replay, maker->launches, maker->excerpt, maker->arena);
    for (size_t i = 0; i < maker->structures.count;) {
        if (points_only_to_arrays(maker, &maker->structures.items[i++])) {
            continue;
        }
        structures_remove(&maker->structures, i - 1);
        i = 0;
    }
    array_each (structure, &maker->structures) {
        map_put(&maker->excerpt->new_names, structure->arguments.items[0]->parameter.name, NULL);
    }
}

static void make_structure(VariableMaker *maker, const SharedStructure *structure) {
    const KernelParameter *parameter = &structure->arguments.items[0]->parameter;
    const char **pointers = arena_new(maker->arena, (parameter->parts.count + 1) * sizeof *pointers);
    array_each (part, &parameter->parts) {
        uint64_t word = part_bits(part, &structure->bytes);
        const ReplayBuffer *buffer = replay_buffer_at(maker->replay, word);
        pointers[part - parameter->parts.items] =
            buffer ? pointer_into(&maker->arrays[buffer - maker->replay->buffers.items], part->type,
                                  word - buffer->address, maker->arena)
                   : NULL;
    }
    text_format(maker->mentions, "%s;\n", parameter->whole.type);
    structure_write(structure, pointers, maker->excerpt, maker->arena);
}

void kernel_variables_make(Replay *replay, MainLaunch *launches, UnitExcerpt *excerpt, uint64_t spared,
                           Text *mentions, Arena *arena) {
    VariableMaker maker = {replay,        launches, excerpt, mentions, replay_buffer_at(replay, spared),
                           .arena = arena};
    maker.arrays = arena_new(arena, (replay->buffers.count + 1) * sizeof *maker.arrays);
    choose_structures(&maker);
    array_each (buffer, &replay->buffers) {
        BufferUses uses = {0};
        if (can_be_array(&maker, buffer, &uses)) {
            make_variable(&maker, buffer, &uses);
        }
        array_free(&uses);
    }
    while (maker.structures.count) {
        make_structure(&maker, maker.structures.items);
        structures_remove(&maker.structures, 0);
    }
    array_free(&maker.structures);
}
