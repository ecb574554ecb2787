/* 128-bit content hashes. They name stored things, so they are the same on every machine and release. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A zeroed Hash is the start of a chain. */
typedef struct Hash {
    uint64_t high, low;
} Hash;

typedef struct HashName {
    char text[33];
} HashName;

Hash hash_bytes(const void *bytes, size_t size);
/* These chain: the order of what is added matters. A NULL string differs from an empty one. */
Hash hash_add(Hash hash, Hash more);
Hash hash_add_string(Hash hash, const char *string);
Hash hash_add_number(Hash hash, uint64_t number);
bool hash_equal(Hash left, Hash right);
HashName hash_name(Hash hash);
