#include "base/hash.h"

#include <endian.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

Hash hash_bytes(const void *bytes, size_t size) {
    XXH128_hash_t hash = XXH3_128bits(bytes, size);
    return (Hash){hash.high64, hash.low64};
}

Hash hash_add(Hash hash, Hash more) {
    uint64_t words[] = {htole64(hash.high), htole64(hash.low), htole64(more.high), htole64(more.low)};
    return hash_bytes(words, sizeof words);
}

Hash hash_add_string(Hash hash, const char *string) {
    return hash_add(hash, string ? hash_bytes(string, strlen(string)) : (Hash){0});
}

Hash hash_add_number(Hash hash, uint64_t number) {
    return hash_add(hash, (Hash){1, number});
}

bool hash_equal(Hash left, Hash right) {
    return left.high == right.high && left.low == right.low;
}

HashName hash_name(Hash hash) {
    HashName name;
    snprintf(name.text, sizeof name.text, "%016" PRIx64 "%016" PRIx64, hash.high, hash.low);
    return name;
}
