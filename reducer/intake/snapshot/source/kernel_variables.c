#include "intake/snapshot/source/kernel_variables.h"

#include <dlfcn.h>
#include <inttypes.h>

#include "intake/snapshot/source/kernel_literals.h"
#include "program/lexical.h"

enum { MOST_BYTES = 64 << 20, MOST_WRITTEN_ELEMENTS = 16 };

/* An argument that points into the buffer. */
typedef struct BufferUse {
    const Item *kernel;
    MainArgument *argument;
    uint64_t offset;
} BufferUse;

typedef Array(BufferUse) BufferUses;

typedef struct VariableMaker {
    const Replay *replay;
    MainLaunch *launches;
    UnitExcerpt *excerpt;
    Text *mentions;
    Map names;
    Arena *arena;
} VariableMaker;

static bool is_launched_once(const VariableMaker *maker, const Item *kernel) {
    size_t count = 0;
    for (size_t i = 0; i < maker->replay->launches.count; i++) {
        count += maker->launches[i].kernel == kernel;
    }
    return count == 1;
}

/* False if anything but such an argument leads to the buffer. The kernel that stands first comes first. */
static bool find_uses(const VariableMaker *maker, const ReplayBuffer *buffer, BufferUses *uses) {
    const Replay *replay = maker->replay;
    bool is_plain = true;
    for (size_t i = 0; i < replay->launches.count; i++) {
        const Item *kernel = maker->launches[i].kernel;
        array_each (texture, &replay->launches.items[i].original->textures) {
            is_plain &= replay_buffer_at(replay, texture->address) != buffer;
        }
        array_each (argument, &maker->launches[i].arguments) {
            for (size_t at = 0; argument->use != ARGUMENT_DROPPED && at + 8 <= argument->bytes.size;
                 at += 8) {
                uint64_t word;
                memcpy(&word, argument->bytes.bytes + at, sizeof word);
                if (replay_buffer_at(replay, word) == buffer) {
                    is_plain &= argument->parameter.whole.kind == VALUE_POINTER &&
                                !span_is_empty(argument->declaration) && is_launched_once(maker, kernel) &&
                                !strstr(argument->parameter.whole.type, "volatile") &&
                                (!uses->count || string_equal(kernel->scope, uses->items[0].kernel->scope));
                    size_t place =
                        uses->count && kernel->first < uses->items[0].kernel->first ? 0 : uses->count;
                    array_insert(uses, place, (BufferUse){kernel, argument, word - buffer->address});
                }
            }
        }
    }
    array_each (element, &replay->elements) {
        is_plain &= replay_buffer_at(replay, element->bits) != buffer;
    }
    return is_plain && uses->count;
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
        moves |= !maker->excerpt->is_dropped[at] && lexical_equals(text, at, use->argument->parameter.name) &&
                 (lexical_is(text, at + 1, "++ --") ||
                  (lexical_is(text, at - 1, "++ --") && !lexical_is(text, at + 1, "[ ->")) ||
                  (lexical_is(text, at + 1, "= += -=") && !lexical_is(text, at - 1, "* . ->")));
    }
    return moves;
}

/* The name must stand for all of the array in each kernel that has it. */
static bool is_free(const VariableMaker *maker, const BufferUses *uses, const char *name) {
    /* The C library has `gamma`, `index` and `y1`, and CUDA `norm`. */
    bool is_taken = map_has(&maker->names, name) || dlsym(RTLD_DEFAULT, name) ||
                    spelling_among(name, strlen(name), "norm rnorm min max");
    array_each (item, outline_named(maker->excerpt->outline, name)) {
        is_taken |= !(*item)->owner;
    }
    const Source *text = maker->excerpt->outline->text;
    const char *type = pointee_type(uses->items[0].argument->parameter.whole.type, maker->arena);
    array_each (use, uses) {
        const KernelParameter *parameter = &use->argument->parameter;
        bool is_own = false;
        array_each (other, uses) {
            is_own |= other->kernel == use->kernel && string_equal(other->argument->parameter.name, name);
        }
        if (string_equal(parameter->name, name)) {
            is_taken |= use->offset || is_moved(maker, use) ||
                        !string_equal(pointee_type(parameter->whole.type, maker->arena), type);
        } else if (!is_own) {
            is_taken |=
                lexical_has_bare(text, lexical_span(text, use->kernel->first, use->kernel->end), name);
        }
    }
    return !is_taken;
}

static const char *choose_name(VariableMaker *maker, const BufferUses *uses) {
    const char *first = uses->items[0].argument->parameter.name, *name = NULL;
    array_each (use, uses) {
        name = !name && is_free(maker, uses, use->argument->parameter.name) ? use->argument->parameter.name
                                                                            : name;
    }
    for (unsigned number = 2; !name; number++) {
        name = arena_format(maker->arena, "%s%u", first, number);
        name = is_free(maker, uses, name) ? name : NULL;
    }
    map_put(&maker->names, name, NULL);
    return name;
}

static void put(SourceBuilder *out, const char *text) {
    source_builder_write(out, text, strlen(text), (Place){0});
}

static void write_alias(VariableMaker *maker, const BufferUse *use, const char *name, const char *type) {
    const char *own = pointee_type(use->argument->parameter.whole.type, maker->arena);
    size_t size = value_of_type(own).size;
    const char *array = string_equal(own, type) ? name : arena_format(maker->arena, "(%s *)%s", own, name);
    const char *value =
        !use->offset ? array
        : size && use->offset % size == 0
            ? arena_format(maker->arena, "%s + %" PRIu64, array, use->offset / size)
            : arena_format(maker->arena, "(%s *)((char *)%s + %" PRIu64 ")", own, name, use->offset);
    SourceBuilder *out = excerpt_preface(maker->excerpt, use->kernel->open + 1);
    put(out, arena_format(maker->arena, "    %s *%s = %s", own, use->argument->parameter.name, value));
    if (maker->replay->is_exact) {
        source_builder_mark(out, strlen(value), MARK_CAUSE);
    }
    put(out, ";\n");
}

/* An allocation is aligned for any type, and kernels rely on that. */
static bool may_be_read_widely(const VariableMaker *maker, const BufferUses *uses) {
    const UnitExcerpt *excerpt = maker->excerpt;
    const Source *text = excerpt->outline->text;
    bool may = false;
    array_each (use, uses) {
        may |= value_of_type(pointee_type(use->argument->parameter.whole.type, maker->arena)).size !=
               value_of_type(pointee_type(uses->items[0].argument->parameter.whole.type, maker->arena)).size;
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

static void make_variable(VariableMaker *maker, const ReplayBuffer *buffer, const BufferUses *uses) {
    const char *type = pointee_type(uses->items[0].argument->parameter.whole.type, maker->arena);
    ValuePart element = value_of_type(type);
    const char *data = initializer_of(maker, buffer, element);
    if (!data || string_equal(type, "void")) {
        return;
    }
    const char *name = choose_name(maker, uses);
    const char *count =
        element.size
            ? arena_format(maker->arena, "%" PRIu64, (buffer->size + element.size - 1) / element.size)
            : arena_format(maker->arena, "%" PRIu64 " / sizeof(%s)", buffer->size, type);
    SourceBuilder *out = excerpt_preface(maker->excerpt, uses->items[0].kernel->first);
    put(out, arena_format(maker->arena, "%s__device__ %s %s[%s]%s",
                          may_be_read_widely(maker, uses) ? "__align__(32) " : "", type, name, count, data));
    if (*data) {
        source_builder_mark(out, strlen(data), MARK_CAUSE);
    }
    put(out, ";\n");
    array_each (use, uses) {
        if (!string_equal(use->argument->parameter.name, name)) {
            write_alias(maker, use, name, type);
        }
        text_format(maker->mentions, "%s;\n", use->argument->parameter.whole.type);
        use->argument->use = ARGUMENT_DROPPED;
    }
}

void kernel_variables_make(const Replay *replay, MainLaunch *launches, UnitExcerpt *excerpt, uint64_t spared,
                           Text *mentions, Arena *arena) {
    VariableMaker maker = {replay, launches, excerpt, mentions, .arena = arena};
    array_each (buffer, &replay->buffers) {
        BufferUses uses = {0};
        if (!buffer->is_freed && !buffer->variable && buffer->size <= MOST_BYTES &&
            buffer != replay_buffer_at(replay, spared) && find_uses(&maker, buffer, &uses)) {
            make_variable(&maker, buffer, &uses);
        }
        array_free(&uses);
    }
    map_free(&maker.names, NULL);
}
