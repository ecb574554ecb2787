/* repro.tar.gz. Its headers hold no owner and no time of this machine, in tar or in gzip. */
#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <stdio.h>

#include "report/formats.h"

/* 2000-01-01. tar warns of a time of 0. */
enum { FIXED_TIME = 946684800, CHUNK_BYTES = 1 << 16 };

static bool add_header(struct archive *archive, const char *path, size_t size, bool executable) {
    struct archive_entry *entry = archive_entry_new();
    archive_entry_copy_pathname(entry, path);
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_perm(entry, executable ? 0755 : 0644);
    archive_entry_set_size(entry, (la_int64_t)size);
    archive_entry_set_mtime(entry, FIXED_TIME, 0);
    bool added = archive_write_header(archive, entry) >= ARCHIVE_WARN;
    archive_entry_free(entry);
    return added;
}

static bool add_bytes(struct archive *archive, const char *bytes, size_t size) {
    return size == 0 || archive_write_data(archive, bytes, size) == (la_ssize_t)size;
}

static bool add_backing(struct archive *archive, const char *path) {
    FILE *file = fopen(path, "rbe");
    if (!file) {
        archive_set_error(archive, errno, "cannot read %s", path);
        return false;
    }
    char *chunk = memory_new(CHUNK_BYTES);
    bool added = true;
    while (added && !feof(file)) {
        size_t size = fread(chunk, 1, CHUNK_BYTES, file);
        added = !ferror(file) && add_bytes(archive, chunk, size);
    }
    free(chunk);
    fclose(file);
    return added;
}

static bool add_source(struct archive *archive, const Source *source) {
    char *path = string_format("repro/%s", source->path);
    bool added = add_header(archive, path, source->size, source->executable) &&
                 (source->text ? add_bytes(archive, source->text, source->size)
                               : add_backing(archive, source->backing));
    free(path);
    return added;
}

void archive_contents_free(Archive *archive) {
    program_release(archive->files);
    strings_free(&archive->missing);
    strings_free(&archive->holds);
    *archive = (Archive){0};
}

bool bundle_list(const char *path, const char *wanted, Strings *paths, Text *text) {
    struct archive *archive = archive_read_new();
    archive_read_support_filter_gzip(archive);
    archive_read_support_format_tar(archive);
    int status = archive_read_open_filename(archive, path, CHUNK_BYTES);
    for (struct archive_entry *entry; status >= ARCHIVE_WARN && status != ARCHIVE_EOF;) {
        status = archive_read_next_header(archive, &entry);
        const char *name =
            status >= ARCHIVE_WARN && status != ARCHIVE_EOF ? archive_entry_pathname(entry) : NULL;
        if (!name || !string_starts(name, "repro/")) {
            continue;
        }
        strings_add(paths, name + strlen("repro/"));
        char chunk[BUFSIZ];
        for (la_ssize_t size; string_equal(*array_last(paths), wanted) &&
                              (size = archive_read_data(archive, chunk, sizeof chunk)) > 0;) {
            text_append(text, chunk, (size_t)size);
        }
    }
    archive_read_free(archive);
    return status == ARCHIVE_EOF;
}

bool bundle_write(const char *path, const Program *reproducer, const char *report, Error *error) {
    struct archive *archive = archive_write_new();
    /* GNU's format keeps names as bytes; that of POSIX would translate them by the locale. */
    bool written = archive_write_set_format_gnutar(archive) == ARCHIVE_OK &&
                   archive_write_add_filter_gzip(archive) == ARCHIVE_OK &&
                   archive_write_set_filter_option(archive, "gzip", "timestamp", NULL) == ARCHIVE_OK &&
                   archive_write_open_filename(archive, path) == ARCHIVE_OK &&
                   add_header(archive, "report.md", strlen(report), false) &&
                   add_bytes(archive, report, strlen(report));
    array_each (source, &reproducer->sources) {
        written = written && add_source(archive, *source);
    }
    written = written && archive_write_close(archive) == ARCHIVE_OK;
    if (!written) {
        int cause = archive_errno(archive);
        const char *text = cause > 0 ? strerror(cause) : archive_error_string(archive);
        error_set(error, "cannot write %s: %s", path, text ? text : "a file could not be read");
    }
    archive_write_free(archive);
    return written;
}
