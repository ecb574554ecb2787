#include "store.h"

#include "format.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { PIECE_BYTES = 1 << 16 };

const char *store_folder(void) {
    const char *folder = getenv(SNAPSHOT_FOLDER_VARIABLE);
    return folder && *folder ? folder : NULL;
}

static char *path_of(const char *name) {
    char *path = NULL;
    return asprintf(&path, "%s/%s", store_folder(), name) < 0 ? NULL : path;
}

/* Says whether the piece has anything but zeros. */
static bool add_to_sums(uint64_t sums[2], Bytes piece) {
    uint64_t any = 0;
    for (size_t at = 0; at < piece.size; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        if (piece.size - at >= sizeof word) {
            memcpy(&word, piece.data + at, sizeof word);
        } else {
            memcpy(&word, piece.data + at, piece.size - at);
        }
        any |= word;
        sums[0] = (sums[0] ^ sums[0] >> 29 ^ word) * 0x9e3779b97f4a7c15 + 1;
        sums[1] = ((sums[1] << 23 | sums[1] >> 41) + word) * 0xc2b2ae3d27d4eb4f + 1;
    }
    return any != 0;
}

void store_append(StoredFile *file, Bytes bytes) {
    if (!file->path) {
        file->path = path_of("part-XXXXXX");
        file->descriptor = file->path ? mkostemp(file->path, O_CLOEXEC) : -1;
    }
    file->is_broken |= file->descriptor < 0;
    for (; !file->is_broken && bytes.size > 0; bytes = bytes_from(bytes, PIECE_BYTES)) {
        Bytes piece = {bytes.data, bytes.size < PIECE_BYTES ? bytes.size : PIECE_BYTES};
        file->is_broken = add_to_sums(file->sums, piece) && pwrite(file->descriptor, piece.data, piece.size,
                                                                   (off_t)file->size) != (ssize_t)piece.size;
        file->size += piece.size;
    }
}

/* False if the file is not whole. */
static bool close_file(StoredFile *file) {
    store_append(file, bytes_of(""));
    bool is_whole = !file->is_broken && ftruncate(file->descriptor, (off_t)file->size) == 0;
    if (file->descriptor >= 0) {
        close(file->descriptor);
    }
    return is_whole;
}

StoredName store_finish(StoredFile *file) {
    StoredName name;
    snprintf(name.text, sizeof name.text, "%016" PRIx64 "%016" PRIx64, file->sums[0],
             file->sums[1] + file->size);
    char *path = path_of(name.text);
    bool is_stored = close_file(file) && path && rename(file->path, path) == 0;
    if (!is_stored && file->path) {
        unlink(file->path);
    }
    free(path);
    free(file->path);
    return is_stored ? name : (StoredName){""};
}

StoredName store_bytes(Bytes bytes) {
    StoredFile file = {0};
    store_append(&file, bytes);
    return store_finish(&file);
}

void store_index(Bytes json) {
    StoredName name = store_bytes(json);
    char *from = path_of(name.text), *to = path_of(SNAPSHOT_INDEX);
    if (from && to && access(to, F_OK) != 0) {
        rename(from, to);
    }
    free(from);
    free(to);
}
