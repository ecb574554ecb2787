/* Most programs ask for no log. So an image that failed to load is loaded again, this time with one. */
#include "files.h"
#include "real_driver.h"
#include "watch.h"

#include <stdlib.h>

enum { OPTION_ERROR_LOG = 5, OPTION_ERROR_LOG_SIZE = 6, LOG_SIZE = 1 << 16 };

static void fetch_log(const void *image, int error) {
    const RealDriver *driver = real_driver();
    char *log = driver ? calloc(1, LOG_SIZE + 1) : NULL;
    if (log) {
        int options[] = {OPTION_ERROR_LOG, OPTION_ERROR_LOG_SIZE};
        void *values[] = {log, (void *)LOG_SIZE};
        void *module = NULL;
        int again = driver->load_module(&module, image, 2, options, values);
        if (again == 0) {
            driver->unload_module(module);
        } else if (again == error) {
            call_log(log);
        }
    }
    free(log);
}

/* A size is given only with input for the linker, whose text need not end with a 0 byte. */
void load_failed(const void *image, size_t size, int error) {
    char *copy = size > 0 ? calloc(1, size + 1) : NULL;
    if (size > 0 && !copy) {
        return;
    }
    const char *ended = copy ? memcpy(copy, image, size) : image;
    call_payload(bytes_of(ended));
    fetch_log(ended, error);
    free(copy);
}

void load_of_file_failed(const char *path, int error) {
    size_t size = 0;
    char *contents = read_whole_file(path, &size);
    if (contents) {
        load_failed(contents, 0, error);
    }
    free(contents);
}
