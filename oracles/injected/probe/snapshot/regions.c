#include "regions.h"

#include "../../facts/elf_file.h"
#include "../recorder.h"
#include "driver.h"
#include "store.h"

#include <elf.h>
#include <stdlib.h>

enum { MOST_REGIONS = 4096, MOST_QUESTIONS = 4096, CHUNK_BYTES = 16 << 20, SYMBOL_OF_CUDA = 13 };

typedef struct FoundRegion {
    uint64_t address, size;
    bool is_freed;
    char *variable;
} FoundRegion;

typedef struct RegionSearch {
    const SnapshotDriver *driver;
    Ledger seen;
    FoundRegion items[MOST_REGIONS];
    size_t count, questions;
    uint64_t bytes, most_bytes;
} RegionSearch;

static FoundRegion ask_driver(const SnapshotDriver *driver, uint64_t address) {
    FoundRegion region = {0};
    size_t size = 0;
    region.size = driver->address_range(&region.address, &size, address) == 0 ? size : 0;
    return region;
}

/* Virtual memory is mapped in pieces, which one tensor can span. */
static FoundRegion with_neighbours(RegionSearch *search, FoundRegion region) {
    for (bool upwards = true;;) {
        uint64_t beside = upwards ? region.address + region.size : region.address - 1;
        bool is_known = ledger_find(recorder_allocations(), beside) || ledger_find(&search->seen, beside);
        FoundRegion next = is_known ? (FoundRegion){0} : ask_driver(search->driver, beside);
        if (next.size == 0 && !upwards) {
            return region;
        }
        region.address = next.size && !upwards ? next.address : region.address;
        region.size += next.size;
        upwards = upwards && next.size;
    }
}

/* A pool keeps freed memory mapped, so the recorder's word stands unless the range has been put to new use.
 */
static FoundRegion region_at(RegionSearch *search, uint64_t address) {
    const Allocation *known = ledger_find(recorder_allocations(), address);
    if (known && !known->freed) {
        return (FoundRegion){known->address, known->size, false, NULL};
    }
    FoundRegion mapped =
        search->questions++ < MOST_QUESTIONS ? ask_driver(search->driver, address) : (FoundRegion){0};
    if (known && (mapped.size == 0 || mapped.address == known->address)) {
        return (FoundRegion){known->address, known->size, true, NULL};
    }
    return mapped.size ? with_neighbours(search, mapped) : mapped;
}

/* False if there is no room for it. */
static bool add(RegionSearch *search, FoundRegion region) {
    uint64_t cost = region.is_freed ? 0 : region.size;
    bool fits = search->count < MOST_REGIONS && cost <= search->most_bytes - search->bytes;
    ledger_add(&search->seen, region.address, region.size);
    if (fits) {
        search->items[search->count++] = region;
        search->bytes += cost;
    } else {
        free(region.variable);
    }
    return fits;
}

static bool follow_pointers(RegionSearch *search, Bytes bytes) {
    static const uint64_t lowest = 1ULL << 32, highest = 1ULL << 48;
    bool all_fit = true;
    for (size_t at = 0; at + sizeof(uint64_t) <= bytes.size; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, bytes.data + at, sizeof word);
        if (word >= lowest && word < highest && !ledger_find(&search->seen, word)) {
            FoundRegion region = region_at(search, word);
            all_fit &= region.size == 0 || add(search, region);
        }
    }
    return all_fit;
}

static void add_variables(RegionSearch *search, const RegionRoots *roots) {
    ElfSymbols symbols = elf_symbols(roots->cubin);
    for (size_t index = 0; roots->module && index < symbols.count; index++) {
        ElfSymbol symbol = elf_symbol_at(&symbols, index);
        Bytes section = elf_section_at(roots->cubin, symbol.section).name;
        bool is_data = bytes_start_with(section, ".nv.global") || bytes_equal(section, ".nv.constant3");
        bool is_variable = is_data && (symbol.type == STT_OBJECT || symbol.type == SYMBOL_OF_CUDA) &&
                           !bytes_start_with(symbol.name, "$") && !bytes_start_with(symbol.name, "__unnamed");
        FoundRegion region = {.variable = is_variable ? strndup(symbol.name.data, symbol.name.size) : NULL};
        size_t size = 0;
        if (region.variable &&
            search->driver->module_variable(&region.address, &size, roots->module, region.variable) == 0 &&
            size) {
            region.size = size;
            add(search, region);
        } else {
            free(region.variable);
        }
    }
}

/* Valid until the next call; empty if it cannot be read. What it points to joins the search. */
static Bytes read_piece(RegionSearch *search, FoundRegion region, uint64_t at) {
    static char *chunk;
    chunk = chunk ? chunk : malloc(CHUNK_BYTES);
    Bytes piece = {chunk, region.size - at < CHUNK_BYTES ? region.size - at : CHUNK_BYTES};
    if (!chunk || search->driver->copy((uintptr_t)chunk, region.address + at, piece.size) != 0) {
        return bytes_of("");
    }
    follow_pointers(search, piece);
    return piece;
}

static StoredName copy(RegionSearch *search, FoundRegion region) {
    StoredFile file = {0};
    for (uint64_t at = 0; at < region.size && !file.is_broken; at += CHUNK_BYTES) {
        Bytes piece = read_piece(search, region, at);
        file.is_broken = !piece.size;
        store_append(&file, piece);
    }
    return store_finish(&file);
}

static void write_region(Event *event, FoundRegion region, StoredName name) {
    event_open(event, NULL, '{');
    event_number(event, "address", (int64_t)region.address);
    event_number(event, "size", (int64_t)region.size);
    event_text(event, "file", *name.text ? name.text : NULL);
    event_text(event, "variable", region.variable);
    event_close(event, '}');
}

static bool add_textures(Event *event, RegionSearch *search, const TextureMemories *textures) {
    bool all_fit = true;
    for (const TextureMemory *memory = textures->items; memory < textures->items + textures->count;
         memory++) {
        if (memory->size) {
            write_region(event, (FoundRegion){.address = memory->address, .size = memory->size},
                         memory->file);
        } else {
            all_fit &=
                follow_pointers(search, (Bytes){(const char *)&memory->address, sizeof memory->address});
        }
    }
    return all_fit;
}

static bool write_all(Event *event, RegionSearch *search) {
    bool is_whole = true;
    for (size_t index = 0; index < search->count; index++) {
        FoundRegion region = search->items[index];
        StoredName name = region.is_freed ? (StoredName){""} : copy(search, region);
        is_whole &= region.is_freed || *name.text;
        write_region(event, region, name);
    }
    return is_whole;
}

/* There is one at a time. */
static RegionSearch *search_begin(uint64_t most_bytes) {
    static RegionSearch search;
    search.driver = snapshot_driver();
    search.most_bytes = most_bytes;
    search.count = search.questions = search.bytes = 0;
    return &search;
}

static void search_end(RegionSearch *search) {
    for (size_t index = 0; index < search->count; index++) {
        free(search->items[index].variable);
    }
    ledger_free(&search->seen);
    search->seen = (Ledger){0};
}

void regions_pointed_to(Bytes words, MemorySpans *spans) {
    RegionSearch *search = search_begin(UINT64_MAX);
    spans->count = 0;
    follow_pointers(search, words);
    for (const FoundRegion *region = search->items; region < search->items + search->count; region++) {
        if (!region->is_freed && spans->count < sizeof spans->items / sizeof *spans->items) {
            spans->items[spans->count++] = (MemorySpan){region->address, region->address + region->size};
        }
    }
    search_end(search);
}

bool regions_have(const RegionRoots *roots, RegionTest test, uint64_t most_bytes, uint64_t *copied) {
    enum { BYTES_OF_POINTERS = 1 << 16 };
    RegionSearch *search = search_begin(UINT64_MAX);
    bool has = false;
    add_variables(search, roots);
    follow_pointers(search, roots->parameters);
    for (size_t index = 0; index < search->count; index++) {
        FoundRegion region = search->items[index];
        uint64_t wanted = test.reach > BYTES_OF_POINTERS ? test.reach : BYTES_OF_POINTERS;
        region.size = region.is_freed ? 0 : region.size < wanted ? region.size : wanted;
        for (uint64_t at = 0; !has && at < region.size && *copied < most_bytes; at += CHUNK_BYTES) {
            Bytes piece = read_piece(search, region, at);
            has = test.holds(test.context,
                             (Bytes){piece.data, piece.size < test.reach - at ? piece.size : test.reach - at},
                             at);
            *copied += piece.size;
        }
    }
    search_end(search);
    return has;
}

const char *regions_write(Event *event, const RegionRoots *roots, uint64_t most_bytes, uint64_t *copied) {
    RegionSearch *search = search_begin(most_bytes);
    add_variables(search, roots);
    event_open(event, "regions", '[');
    bool fits = follow_pointers(search, roots->parameters) && add_textures(event, search, roots->textures);
    const char *obstacle = !fits                      ? "more memory than a snapshot may hold"
                           : write_all(event, search) ? NULL
                                                      : "memory that could not be copied to disk";
    event_close(event, ']');
    *copied = fits ? search->bytes : 0;
    search_end(search);
    return obstacle;
}
