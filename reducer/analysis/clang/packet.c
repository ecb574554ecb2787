/* A struct is copied whole, and then each pointer in it is described on its own. */
#include "analysis/clang/packet.h"

#include <stdio.h>

void packet_free(Packet *packet) {
    text_free(&packet->bytes);
    map_free(&packet->string_numbers, NULL);
    map_free(&packet->object_numbers, NULL);
    array_free(&packet->known);
}

void packet_bytes(Packet *packet, void *bytes, size_t size) {
    if (!size) {
        return;
    }
    if (!packet->arena) {
        text_append(&packet->bytes, bytes, size);
    } else if (size <= packet->bytes.size - packet->position) {
        memcpy(bytes, packet->bytes.bytes + packet->position, size);
        packet->position += size;
    } else {
        packet->is_damaged = true;
        memset(bytes, 0, size);
    }
}

/* Of things that take at least a byte each. */
static size_t transfer_count(Packet *packet, size_t count) {
    uint32_t number = (uint32_t)count;
    packet_value(packet, &number);
    packet->is_damaged |= packet->arena && number > packet->bytes.size - packet->position;
    return packet->is_damaged ? 0 : number;
}

/* Returns whether the thing is new, and so has to follow. The reader must then add it to `known`. */
static bool transfer_number(Packet *packet, Map *numbers, const char *key, const void **thing) {
    uint32_t number = 0, next = (uint32_t)packet->known.count + 1;
    if (!packet->arena && *thing) {
        number = (uint32_t)(uintptr_t)map_get(numbers, key);
        if (!number) {
            number = next;
            map_put(numbers, key, (void *)(uintptr_t)number); /* NOLINT(performance-no-int-to-ptr) */
            array_push(&packet->known, *thing);
        }
    }
    packet_value(packet, &number);
    if (packet->arena) {
        packet->is_damaged |= number > next;
        *thing = number && number < next ? packet->known.items[number - 1] : NULL;
    }
    return number == next;
}

void packet_string(Packet *packet, const char **string) {
    if (!transfer_number(packet, &packet->string_numbers, *string, (const void **)string)) {
        return;
    }
    size_t size = transfer_count(packet, *string ? strlen(*string) : 0);
    if (packet->arena) {
        *string = arena_new(packet->arena, size + 1);
        array_push(&packet->known, *string);
    }
    packet_bytes(packet, (char *)*string, size);
}

void packet_strings(Packet *packet, Strings *strings) {
    for (size_t i = 0, count = transfer_count(packet, strings->count); i < count; i++) {
        const char *string = packet->arena ? NULL : strings->items[i];
        packet_string(packet, &string);
        if (packet->arena) {
            strings_add(strings, string ? string : "");
        }
    }
}

/* The reader's copy lies in the arena if `capacity` is NULL, and else on the heap. */
static void *transfer_items(Packet *packet, const void *items, size_t size, size_t *count, size_t *capacity) {
    *count = transfer_count(packet, *count);
    void *place = (void *)items;
    if (packet->arena && capacity) {
        *capacity = *count;
        place = *count ? memory_new(*count * size) : NULL;
    } else if (packet->arena) {
        place = arena_new(packet->arena, (*count + 1) * size);
    }
    packet_bytes(packet, place, *count * size);
    return place;
}

#define transfer_array(packet, array)                                                                 \
    ((array)->items = transfer_items(packet, (array)->items, sizeof *(array)->items, &(array)->count, \
                                     &(array)->capacity))

static bool transfer_object(Packet *packet, const void **object) {
    char key[2 * sizeof(void *) + 3] = "";
    if (!packet->arena) {
        (void)snprintf(key, sizeof key, "%p", *object);
    }
    return transfer_number(packet, &packet->object_numbers, key, object);
}

static void transfer_source(Packet *packet, const Source **source) {
    packet->is_damaged |= transfer_object(packet, (const void **)source);
}

static void transfer_anchor(Packet *packet, Anchor *anchor) {
    packet_string(packet, &anchor->path);
    packet_string(packet, &anchor->name);
}

static void transfer_anchors(Packet *packet, Anchors *anchors) {
    transfer_array(packet, anchors);
    array_each (anchor, anchors) {
        transfer_anchor(packet, anchor);
    }
}

static void transfer_type(Packet *packet, const Type **slot) {
    if (!transfer_object(packet, (const void **)slot)) {
        return;
    }
    if (packet->arena) {
        *slot = arena_new(packet->arena, sizeof(Type));
        array_push(&packet->known, *slot);
    }
    Type *type = (Type *)*slot;
    packet_value(packet, type);
    packet_string(packet, &type->spelling);
    packet_string(packet, &type->canonical);
    packet_string(packet, &type->zero);
    transfer_anchor(packet, &type->declared);
}

static void transfer_decls(Packet *packet, Parse *parse) {
    transfer_array(packet, &parse->decls);
    array_each (parsed, &parse->decls) {
        packet_string(packet, &parsed->decl.name);
        packet_string(packet, &parsed->decl.qualified);
        transfer_type(packet, &parsed->decl.type);
        transfer_source(packet, &parsed->decl.source);
        transfer_array(packet, &parsed->decl.bases);
        transfer_array(packet, &parsed->decl.member_initializers);
        packet_string(packet, &parsed->symbol);
        transfer_anchor(packet, &parsed->scope);
        transfer_anchor(packet, &parsed->primary);
        transfer_anchors(packet, &parsed->overrides);
        transfer_anchors(packet, &parsed->bases);
    }
}

static void transfer_codes(Packet *packet, Parse *parse) {
    transfer_array(packet, &parse->codes);
    array_each (parsed, &parse->codes) {
        transfer_source(packet, &parsed->code.source);
        transfer_type(packet, &parsed->code.type);
        transfer_type(packet, &parsed->code.converted);
        packet_string(packet, &parsed->code.constant);
        packet_string(packet, &parsed->code.name);
        transfer_anchor(packet, &parsed->target);
    }
}

static void transfer_uses(Packet *packet, Parse *parse) {
    transfer_array(packet, &parse->uses);
    array_each (parsed, &parse->uses) {
        transfer_source(packet, &parsed->use.source);
        transfer_anchor(packet, &parsed->target);
    }
    transfer_array(packet, &parse->system_uses);
    array_each (use, &parse->system_uses) {
        transfer_source(packet, &use->source);
        packet_string(packet, &use->name);
        packet_string(packet, &use->file);
        packet_string(packet, &use->provider);
        packet_string(packet, &use->door);
    }
}

static void transfer_instances(Packet *packet, Parse *parse) {
    transfer_array(packet, &parse->instances);
    array_each (parsed, &parse->instances) {
        Instance *instance = &parsed->instance;
        transfer_anchor(packet, &parsed->template);
        const char **arguments = (const char **)transfer_items(packet, (const void *)instance->arguments,
                                                               sizeof *arguments, &instance->count, NULL);
        for (size_t i = 0; i < instance->count; i++) {
            packet_string(packet, &arguments[i]);
        }
        instance->arguments = arguments;
    }
}

static void transfer_preprocessing(Packet *packet, Parse *parse) {
    transfer_array(packet, &parse->readings);
    array_each (reading, &parse->readings) {
        packet_string(packet, &reading->path);
        reading->skipped =
            transfer_items(packet, reading->skipped, sizeof(Span), &reading->skipped_count, NULL);
    }
    transfer_array(packet, &parse->preamble);
    array_each (line, &parse->preamble) {
        packet_string(packet, &line->name);
        packet_string(packet, &line->text);
    }
    packet_value(packet, &parse->system_file_count);
}

void packet_parse(Packet *packet, Parse *parse) {
    array_each (file, &parse->files) {
        const void *source = *file;
        if (transfer_object(packet, &source) && packet->arena) {
            array_push(&packet->known, *file);
        }
    }
    transfer_decls(packet, parse);
    transfer_codes(packet, parse);
    transfer_uses(packet, parse);
    transfer_instances(packet, parse);
    transfer_preprocessing(packet, parse);
    transfer_array(packet, &parse->findings);
    array_each (finding, &parse->findings) {
        packet_string(packet, &finding->message);
        packet_string(packet, &finding->path);
    }
    packet_value(packet, &parse->error_count);
    packet_value(packet, &parse->gave_up);
    packet_value(packet, &parse->is_heavy);
}
