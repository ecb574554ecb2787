/* Regions are mapped, not read: they can be larger than the machine's memory. */
#include "snapshot/snapshot.h"

#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "oracles/injected/probe/snapshot/format.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct Mapping {
    void *start;
    size_t size;
} Mapping;

typedef struct SnapshotFiles {
    char *folder;
    json_t *index;
    Map codes, mappings;
} SnapshotFiles;

/* NULL for a name that leads out of the folder. */
static char *path_of(const SnapshotFiles *files, const char *name) {
    return name && *name && !strchr(name, '/') ? path_join(files->folder, name) : NULL;
}

static bool read_part(const SnapshotFiles *files, const json_t *owner, const char *key, Text *out,
                      Error *error) {
    char *path = path_of(files, json_get_string(owner, key));
    bool is_read = !path || file_read(path, out, error);
    free(path);
    return is_read;
}

static void read_nvrtc(const Text *text, SnapshotCode *code) {
    json_t *json = json_loads(text_string(text), 0, NULL);
    const json_t *headers = json_object_get(json, "headers");
    code->source = json_get_copy(json, "source");
    code->source_name = json_get_copy(json, "name");
    code->options = json_strings_value(json_object_get(json, "options"));
    for (size_t index = 0; index < json_array_size(headers); index++) {
        const char *name = json_get_string(json_array_get(headers, index), "name");
        const char *source = json_get_string(json_array_get(headers, index), "source");
        if (name && source) {
            strings_add(&code->headers, name);
            strings_add(&code->headers, source);
        }
    }
    json_decref(json);
}

/* Launches from one module share its code. */
static const SnapshotCode *read_code(SnapshotFiles *files, const json_t *json, Error *error) {
    char *key = json_dumps(json, JSON_SORT_KEYS | JSON_ENCODE_ANY);
    SnapshotCode *code = map_get(&files->codes, key ? key : "");
    if (!code) {
        Text ptx = {0}, nvrtc = {0};
        code = memory_new(sizeof *code);
        map_put(&files->codes, key ? key : "", code);
        bool is_read = read_part(files, json, "cubin", &code->cubin, error) &&
                       read_part(files, json, "fatbins", &code->fatbins, error) &&
                       read_part(files, json, "ptx", &ptx, error) &&
                       read_part(files, json, "nvrtc", &nvrtc, error);
        code->ptx = ptx.size ? string_copy(text_string(&ptx)) : NULL;
        read_nvrtc(&nvrtc, code);
        text_free(&ptx);
        text_free(&nvrtc);
        code = is_read ? code : NULL;
    }
    free(key);
    return code;
}

static const uint8_t *map_region(SnapshotFiles *files, const char *name, uint64_t size, Error *error) {
    Mapping *mapping = map_get(&files->mappings, name);
    if (!mapping) {
        char *path = path_of(files, name);
        int file = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
        off_t length = file >= 0 ? lseek(file, 0, SEEK_END) : 0;
        void *start = length > 0 ? mmap(NULL, (size_t)length, PROT_READ, MAP_PRIVATE, file, 0) : MAP_FAILED;
        if (start != MAP_FAILED) {
            mapping = memory_new(sizeof *mapping);
            *mapping = (Mapping){start, (size_t)length};
            map_put(&files->mappings, name, mapping);
        }
        if (file >= 0) {
            close(file);
        }
        free(path);
    }
    if (!mapping || mapping->size < size) {
        error_set(error, "the snapshot's file %s/%s is missing or too short", files->folder, name);
        return NULL;
    }
    return mapping->start;
}

static int by_address(const void *left, const void *right) {
    uint64_t one = ((const SnapshotRegion *)left)->address, other = ((const SnapshotRegion *)right)->address;
    return (one > other) - (one < other);
}

static bool read_regions(SnapshotFiles *files, const json_t *list, SnapshotRegions *regions, Error *error) {
    for (size_t index = 0; index < json_array_size(list); index++) {
        const json_t *json = json_array_get(list, index);
        const char *file = json_get_string(json, "file");
        SnapshotRegion region = {.address = (uint64_t)json_get_integer(json, "address"),
                                 .size = (uint64_t)json_get_integer(json, "size"),
                                 .variable = json_get_string(json, "variable")};
        region.bytes = file ? map_region(files, file, region.size, error) : NULL;
        if (file && !region.bytes) {
            return false;
        }
        array_push(regions, region);
    }
    array_sort(regions, by_address);
    return true;
}

static void read_axes(const json_t *launch, const char *key, uint32_t axes[3]) {
    for (size_t axis = 0; axis < 3; axis++) {
        axes[axis] = (uint32_t)json_integer_value(json_array_get(json_object_get(launch, key), axis));
    }
}

static Text from_hexadecimal(const char *digits) {
    Text bytes = {0};
    for (; digits && digits[0] && digits[1]; digits += 2) {
        text_char(&bytes, (char)strtoul((char[]){digits[0], digits[1], 0}, NULL, 16));
    }
    return bytes;
}

static SnapshotTexture read_texture(const json_t *json) {
    enum { FIRST_SIGNED = 8, FIRST_FLOAT = 16, READS_INTEGERS = 1, SCALES_COORDINATES = 2 };
    unsigned format = (unsigned)json_get_integer(json, "format"),
             flags = (unsigned)json_get_integer(json, "flags");
    SnapshotTexture texture = {.handle = (uint64_t)json_get_integer(json, "handle"),
                               .address = (uint64_t)json_get_integer(json, "address"),
                               .pitch = (uint64_t)json_get_integer(json, "pitch"),
                               .kind = format >= FIRST_FLOAT    ? ELEMENT_FLOAT
                                       : format >= FIRST_SIGNED ? ELEMENT_SIGNED
                                                                : ELEMENT_UNSIGNED,
                               .channels = (uint32_t)json_get_integer(json, "channels"),
                               .channel_bytes = snapshot_channel_bytes(format),
                               .is_array = json_get_flag(json, "array"),
                               .is_filtered = json_get_integer(json, "filter") != 0,
                               .scales_coordinates = flags & SCALES_COORDINATES};
    texture.scales_values =
        !(flags & READS_INTEGERS) && texture.kind != ELEMENT_FLOAT && texture.channel_bytes < 4;
    read_axes(json, "size", texture.size);
    read_axes(json, "edges", texture.edges);
    return texture;
}

static bool read_launch(SnapshotFiles *files, const json_t *json, SnapshotLaunch *launch, Error *error) {
    const json_t *parameters = json_object_get(json, "parameters");
    launch->kernel = json_get_copy(json, "kernel");
    read_axes(json, "grid", launch->shape.grid);
    read_axes(json, "block", launch->shape.block);
    read_axes(json, "cluster", launch->shape.cluster);
    launch->shape.shared_bytes = (uint32_t)json_get_integer(json, "shared");
    launch->shape.is_cooperative = json_get_flag(json, "cooperative");
    launch->is_in_graph = json_get_flag(json, "in_graph");
    launch->obstacles = json_strings_value(json_object_get(json, "obstacles"));
    launch->python = frames_from_json(json_object_get(json, "python"));
    for (size_t index = 0; index < json_array_size(parameters); index++) {
        array_push(&launch->parameters,
                   from_hexadecimal(json_string_value(json_array_get(parameters, index))));
    }
    const json_t *textures = json_object_get(json, "textures");
    for (size_t index = 0; index < json_array_size(textures); index++) {
        array_push(&launch->textures, read_texture(json_array_get(textures, index)));
    }
    if (!launch->kernel) {
        return error_set(error, "a launch of the snapshot in %s names no kernel", files->folder);
    }
    launch->code = read_code(files, json_object_get(json, "code"), error);
    return launch->code && read_regions(files, json_object_get(json, "regions"), &launch->regions, error);
}

static bool read_index(Snapshot *snapshot, Error *error) {
    SnapshotFiles *files = snapshot->files;
    const json_t *launches = json_object_get(files->index, "launches");
    long long version = json_get_integer(files->index, "version");
    if (version < 1 || version > SNAPSHOT_VERSION) {
        return error_set(
            error, "the snapshot in %s has version %lld, and this cured reads up to %d\n  upgrade cured",
            files->folder, version, SNAPSHOT_VERSION);
    }
    snapshot->architecture = json_get_copy(files->index, "arch");
    snapshot->error = (int)json_get_integer(files->index, "error");
    for (size_t index = 0; index < json_array_size(launches); index++) {
        array_push(&snapshot->launches, (SnapshotLaunch){0});
        if (!read_launch(files, json_array_get(launches, index), array_last(&snapshot->launches), error)) {
            return false;
        }
    }
    return (snapshot->launches.count && snapshot->architecture) ||
           error_set(error, "the snapshot in %s holds no launch", files->folder);
}

Snapshot *snapshot_read(const char *folder, Error *error) {
    Snapshot *snapshot = memory_new(sizeof *snapshot);
    char *path = path_join(folder, SNAPSHOT_INDEX);
    snapshot->files = memory_new(sizeof *snapshot->files);
    snapshot->files->folder = string_copy(folder);
    snapshot->files->index = json_read_file(path, error);
    free(path);
    if (!snapshot->files->index || !read_index(snapshot, error)) {
        snapshot_delete(snapshot);
        return NULL;
    }
    return snapshot;
}

static void delete_code(void *value) {
    SnapshotCode *code = value;
    text_free(&code->cubin);
    text_free(&code->fatbins);
    free(code->ptx);
    free(code->source);
    free(code->source_name);
    strings_free(&code->options);
    strings_free(&code->headers);
    free(code);
}

static void delete_mapping(void *value) {
    Mapping *mapping = value;
    munmap(mapping->start, mapping->size);
    free(mapping);
}

void snapshot_delete(Snapshot *snapshot) {
    if (!snapshot) {
        return;
    }
    array_each (launch, &snapshot->launches) {
        array_each (parameter, &launch->parameters) {
            text_free(parameter);
        }
        array_free(&launch->parameters);
        array_free(&launch->regions);
        array_free(&launch->textures);
        strings_free(&launch->obstacles);
        frames_free(&launch->python);
        free(launch->kernel);
    }
    array_free(&snapshot->launches);
    map_free(&snapshot->files->codes, delete_code);
    map_free(&snapshot->files->mappings, delete_mapping);
    json_decref(snapshot->files->index);
    free(snapshot->files->folder);
    free(snapshot->files);
    free(snapshot->architecture);
    free(snapshot);
}

const SnapshotRegion *snapshot_region_at(const SnapshotLaunch *launch, uint64_t address) {
    size_t low = 0, high = launch->regions.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const SnapshotRegion *region = &launch->regions.items[middle];
        if (address < region->address) {
            high = middle;
        } else if (address - region->address >= region->size) {
            low = middle + 1;
        } else {
            return region;
        }
    }
    return NULL;
}

const SnapshotTexture *snapshot_texture(const SnapshotLaunch *launch, uint64_t handle) {
    array_each (texture, &launch->textures) {
        if (texture->handle == handle) {
            return texture;
        }
    }
    return NULL;
}

uint64_t snapshot_texture_bytes(const SnapshotTexture *texture) {
    return texture->pitch * (texture->size[1] ? texture->size[1] : 1) *
           (texture->size[2] ? texture->size[2] : 1);
}

SnapshotPointers snapshot_pointers(const SnapshotLaunch *launch) {
    SnapshotPointers pointers = {0};
    array_each (region, &launch->regions) {
        uint64_t lowest = launch->regions.items[0].address;
        uint64_t span = array_last(&launch->regions)->address + array_last(&launch->regions)->size - lowest;
        for (uint64_t at = 0; region->bytes && at + sizeof at <= region->size; at += sizeof at) {
            uint64_t word;
            memcpy(&word, region->bytes + at, sizeof word);
            if (word - lowest < span && snapshot_region_at(launch, word)) {
                array_push(&pointers, {region->address + at, word});
            }
        }
    }
    return pointers;
}

int snapshot_parameter_into(const SnapshotLaunch *launch, const SnapshotRegion *region, uint64_t most,
                            uint64_t *pointer) {
    int found = -1;
    *pointer = region->address;
    for (size_t index = 0; index < launch->parameters.count; index++) {
        const Text *parameter = &launch->parameters.items[index];
        for (size_t at = 0; at + sizeof most <= parameter->size; at += sizeof most) {
            uint64_t word;
            memcpy(&word, parameter->bytes + at, sizeof word);
            if (word - region->address < region->size && word <= most && (found < 0 || word > *pointer)) {
                found = (int)index;
                *pointer = word;
            }
        }
    }
    return found;
}

ArgumentPlace snapshot_place_of(const SnapshotLaunch *launch, uint64_t pointer, uint64_t address) {
    const SnapshotRegion *region = snapshot_region_at(launch, pointer);
    ArgumentPlace place = {-1, pointer ? (int64_t)(address - pointer) : 0, region ? region->size : 0, 0};
    for (size_t i = launch->parameters.count; pointer && i-- > 0;) {
        const Text *bytes = &launch->parameters.items[i];
        for (size_t at = 0; at + sizeof pointer <= bytes->size; at += sizeof pointer) {
            if (memcmp(bytes->bytes + at, &pointer, sizeof pointer) == 0) {
                place.parameter = (int)i;
                place.member = at;
            }
        }
    }
    return place;
}

bool snapshot_hangs(const Snapshot *snapshot) {
    return snapshot->error == SNAPSHOT_ERROR_OF_HANG;
}

Launch launch_of_shape(const LaunchShape *shape) {
    Launch launch = {.known = true, .shared_bytes = shape->shared_bytes};
    memcpy(launch.grid, shape->grid, sizeof launch.grid);
    memcpy(launch.block, shape->block, sizeof launch.block);
    return launch;
}
