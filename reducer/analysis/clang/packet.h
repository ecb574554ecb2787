/* What cured and a libclang worker send each other. Both ends are of one build, so structs travel as their
 * bytes. Each function writes or reads, as the Packet does, so one description of a thing serves both ends.
 */
#pragma once

#include "analysis/clang/parse.h"
#include "base/map.h"

/* A zeroed Packet is an empty one to write to. */
typedef struct Packet {
    Text bytes;
    Arena *arena; /* set to read: it takes the strings and types */
    size_t position;
    bool is_damaged; /* something was read that was not there, and came as zeros */
    Map string_numbers, object_numbers;
    Array(const void *) known; /* a string or object travels once, and then as its number */
} Packet;

void packet_free(Packet *packet);

void packet_bytes(Packet *packet, void *bytes, size_t size);
#define packet_value(packet, value) packet_bytes(packet, value, sizeof *(value))
/* NULL stays NULL. */
void packet_string(Packet *packet, const char **string);
void packet_strings(Packet *packet, Strings *strings);
/* All but `files`, which both ends must have alike. To read one, `arena` must be the Parse's. */
void packet_parse(Packet *packet, Parse *parse);
