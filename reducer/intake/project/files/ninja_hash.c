/* MurmurHash64A up to Ninja 1.12, and the first rapidhash since, each with Ninja's seed. */
#include "intake/project/files/ninja_hash.h"

#include <string.h>

enum { FIRST_RAPID_VERSION = 7, WORD = 8, PAIR = 2 * WORD, LANES = 3, BLOCK = LANES * PAIR };

static uint64_t read_word(const char *bytes, size_t size) {
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return word;
}

static uint64_t murmur(const char *bytes, size_t size) {
    enum { SHIFT = 47 };
    const uint64_t factor = 0xc6a4a7935bd1e995, seed = 0xdecafbaddecafbad;
    uint64_t hash = seed ^ (size * factor);
    for (; size >= WORD; bytes += WORD, size -= WORD) {
        uint64_t word = read_word(bytes, WORD) * factor;
        hash = (hash ^ ((word ^ (word >> SHIFT)) * factor)) * factor;
    }
    if (size) {
        hash = (hash ^ read_word(bytes, size)) * factor;
    }
    hash = (hash ^ (hash >> SHIFT)) * factor;
    return hash ^ (hash >> SHIFT);
}

static uint64_t high_product(uint64_t left, uint64_t right) {
    return (uint64_t)(((__uint128_t)left * right) >> 64);
}

static uint64_t mix(uint64_t left, uint64_t right) {
    return (left * right) ^ high_product(left, right);
}

static uint64_t mix_pair(const char *bytes, uint64_t secret, uint64_t state) {
    return mix(read_word(bytes, WORD) ^ secret, read_word(bytes + WORD, WORD) ^ state);
}

/* Of more than PAIR bytes. */
static uint64_t rapid(const char *bytes, size_t size) {
    static const uint64_t secrets[LANES] = {0x2d358dccaa6c78a5, 0x8bb84b93962eacc9, 0x4b33a62ed433d4a3};
    const uint64_t seed = 0xbdd89aa982704029;
    const char *end = bytes + size;
    uint64_t state = seed ^ mix(seed ^ secrets[0], secrets[1]) ^ size, lanes[LANES] = {state, state, state};
    for (; size > BLOCK && end - bytes >= BLOCK; bytes += BLOCK) {
        for (size_t i = 0; i < LANES; i++) {
            lanes[i] = mix_pair(bytes + i * PAIR, secrets[i], lanes[i]);
        }
    }
    state = lanes[0] ^ lanes[1] ^ lanes[2];
    if (end - bytes > PAIR) {
        state = mix_pair(bytes, secrets[2], state ^ secrets[1]);
    }
    if (end - bytes > PAIR + PAIR) {
        state = mix_pair(bytes + PAIR, secrets[2], state);
    }
    uint64_t left = read_word(end - PAIR, WORD) ^ secrets[1], right = read_word(end - WORD, WORD) ^ state;
    return mix((left * right) ^ secrets[0] ^ size, high_product(left, right) ^ secrets[1]);
}

uint64_t ninja_hash(long version, const char *command) {
    size_t size = strlen(command);
    return version >= FIRST_RAPID_VERSION && size > PAIR ? rapid(command, size) : murmur(command, size);
}
