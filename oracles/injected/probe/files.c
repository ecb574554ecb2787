/* Reads or maps a file in one piece. */
#include "files.h"

#include <fcntl.h>

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

char *read_whole_file(const char *path, size_t *size) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    off_t length = file >= 0 ? lseek(file, 0, SEEK_END) : -1;
    char *contents = length >= 0 && length < INT32_MAX ? calloc(1, (size_t)length + 1) : NULL;
    if (contents && pread(file, contents, (size_t)length, 0) != length) {
        free(contents);
        contents = NULL;
    }
    if (file >= 0) {
        close(file);
    }
    *size = contents ? (size_t)length : 0;
    return contents;
}

Bytes map_file(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return bytes_of("");
    }
    size_t size = (size_t)lseek(file, 0, SEEK_END);
    void *contents = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    return contents == MAP_FAILED ? bytes_of("") : (Bytes){contents, size};
}

void unmap_file(Bytes file) {
    if (file.size > 0) {
        munmap((void *)file.data, file.size);
    }
}
