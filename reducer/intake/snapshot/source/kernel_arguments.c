#include "intake/snapshot/source/kernel_arguments.h"

#include "intake/snapshot/source/kernel_literals.h"
#include "intake/snapshot/source/kernel_views.h"
#include "intake/snapshot/source/source_statements.h"
#include "program/lexical.h"

static ArgumentUse use_in_body(const UnitExcerpt *excerpt, const Item *kernel, size_t name) {
    ArgumentUse use = ARGUMENT_DROPPED;
    for (size_t at = kernel->open; name && at < kernel->end; at++) {
        if (!excerpt->is_dropped[at] && tokens_are_alike(excerpt->outline->text, at, name) &&
            token_is_bare_name(excerpt->outline->text, at)) {
            use = excerpt->marks[at] || use == ARGUMENT_OF_CAUSE ? ARGUMENT_OF_CAUSE : ARGUMENT_PASSED;
        }
    }
    return use;
}

static void choose_use(const ArgumentChoice *choice, UnitExcerpt *excerpt, Span declaration,
                       MainArgument *argument, Arena *arena) {
    uint64_t *address = arena_new(arena, sizeof *address);
    if (choice->flattens_views && view_make_pointer(choice->context, choice->file, excerpt, declaration,
                                                    &argument->bytes, &argument->parameter, address, arena)) {
        argument->bytes = (Text){.bytes = (char *)address, .size = sizeof *address};
    }
    ArgumentUse use = use_in_body(excerpt, choice->file->definitions.items[0],
                                  outline_parameter_name(excerpt->outline, declaration));
    argument->use = use == ARGUMENT_DROPPED && !choice->drops_unused ? ARGUMENT_PASSED : use;
}

MainLaunch kernel_arguments_choose(const ArgumentChoice *choice, UnitExcerpt *excerpt, Arena *arena) {
    const Source *text = excerpt->outline->text;
    const Item *kernel = choice->file->definitions.items[0];
    MainLaunch chosen = {.instance = choice->file->instance, .kernel = kernel};
    Spans written = outline_parameters(excerpt->outline, kernel);
    bool is_plain = choice->file->definitions.count == 1 && written.count == choice->parameters->count &&
                    !lexical_has(text, lexical_span(text, kernel->first, kernel->open), "...");
    for (size_t i = 0; i < choice->parameters->count; i++) {
        MainArgument argument = {choice->parameters->items[i], choice->launch->parameters.items[i],
                                 ARGUMENT_PASSED, is_plain ? written.items[i] : (Span){0}};
        if (is_plain) {
            choose_use(choice, excerpt, written.items[i], &argument, arena);
        }
        array_push(&chosen.arguments, argument);
    }
    array_free(&written);
    return chosen;
}

void kernel_arguments_keep_count(MainLaunch *launch, const SnapshotLaunch *original, uint64_t count,
                                 UnitExcerpt *excerpt) {
    for (size_t i = 0; count > 1 && i < launch->arguments.count; i++) {
        MainArgument *argument = &launch->arguments.items[i];
        const ValuePart *whole = &argument->parameter.whole;
        const Text *bytes = &original->parameters.items[i];
        size_t name = span_is_empty(argument->declaration)
                          ? 0
                          : outline_parameter_name(excerpt->outline, argument->declaration);
        if (name && (whole->kind == VALUE_SIGNED || whole->kind == VALUE_UNSIGNED) &&
            part_bits(whole, bytes) == count) {
            argument->bytes = *bytes;
            argument->use = ARGUMENT_OF_CAUSE;
            excerpt->marks[name] = MARK_CAUSE;
        }
    }
}

void kernel_arguments_drop(const MainLaunch *launch, UnitExcerpt *excerpt) {
    const Source *text = excerpt->outline->text;
    bool has_earlier = false;
    array_each (argument, &launch->arguments) {
        if (span_is_empty(argument->declaration)) {
            return;
        }
        size_t first = lexical_index(text, argument->declaration.start),
               end = lexical_index(text, argument->declaration.end);
        for (size_t at = first; argument->use == ARGUMENT_DROPPED && at < end; at++) {
            excerpt->is_dropped[at] = true;
            excerpt->replacements[at] = NULL;
        }
        excerpt->is_dropped[first - 1] =
            argument > launch->arguments.items && (argument->use == ARGUMENT_DROPPED || !has_earlier);
        has_earlier |= argument->use != ARGUMENT_DROPPED;
    }
}

bool kernel_is_launched_once(const Replay *replay, const MainLaunch *launches, const Item *kernel) {
    size_t count = 0;
    for (size_t i = 0; i < replay->launches.count; i++) {
        count += launches[i].kernel == kernel;
    }
    return count == 1;
}

typedef struct PassedPointer {
    uint64_t address;
    bool is_live;
} PassedPointer;

typedef Array(PassedPointer) PassedPointers;

static PassedPointers pointers_into(const Replay *replay, const MainLaunch *launches,
                                    const ReplayBuffer *buffer) {
    PassedPointers pointers = {0};
    for (size_t i = 0; i < replay->launches.count; i++) {
        array_each (argument, &launches[i].arguments) {
            for (size_t at = 0; at + sizeof(uint64_t) <= argument->bytes.size; at += sizeof(uint64_t)) {
                uint64_t word;
                memcpy(&word, argument->bytes.bytes + at, sizeof word);
                const SnapshotTexture *texture = snapshot_texture(replay->launches.items[i].original, word);
                word = texture ? texture->address : word;
                if (replay_buffer_at(replay, word) == buffer) {
                    array_push(&pointers, (PassedPointer){word, argument->use != ARGUMENT_DROPPED});
                }
            }
        }
    }
    array_each (element, &replay->elements) {
        if (element->size == sizeof(uint64_t) && replay_buffer_at(replay, element->bits) == buffer) {
            array_push(&pointers, (PassedPointer){element->bits, true});
        }
    }
    return pointers;
}

/* An address belongs to the nearest pointer below it. */
static bool is_abandoned(const PassedPointers *pointers, uint64_t address) {
    const PassedPointer *nearest = NULL;
    array_each (pointer, pointers) {
        if (pointer->address <= address && (!nearest || pointer->address > nearest->address ||
                                            (pointer->address == nearest->address && pointer->is_live))) {
            nearest = pointer;
        }
    }
    return nearest && !nearest->is_live;
}

Replay replay_reached_by(const Replay *replay, const MainLaunch *launches) {
    Replay reached = {.launches = replay->launches,
                      .result = replay->result,
                      .is_exact = replay->is_exact,
                      .hangs = replay->hangs};
    array_each (buffer, &replay->buffers) {
        PassedPointers pointers =
            buffer->variable ? (PassedPointers){0} : pointers_into(replay, launches, buffer);
        ReplayBuffer part = *buffer;
        uint64_t lowest = UINT64_MAX;
        array_each (pointer, &pointers) {
            lowest = pointer->is_live && pointer->address < lowest ? pointer->address : lowest;
        }
        if (lowest != UINT64_MAX && is_abandoned(&pointers, buffer->address)) {
            part.size -= lowest - part.address;
            part.address = lowest;
        }
        array_push(&reached.buffers, part);
        array_each (element, &replay->elements) {
            if (element->address - buffer->address < buffer->size &&
                !is_abandoned(&pointers, element->address)) {
                array_push(&reached.elements, *element);
            }
        }
        array_free(&pointers);
    }
    return reached;
}
