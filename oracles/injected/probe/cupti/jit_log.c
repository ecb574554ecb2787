/* Most programs ask for no log. So what failed to load or link is tried again, this time with one. */
#include "real_driver.h"
#include "watch.h"

#include <stdlib.h>

enum { OPTION_ERROR_LOG = 5, OPTION_ERROR_LOG_SIZE = 6, LOG_SIZE = 1 << 16 };

typedef struct Retry {
    const RealDriver *driver;
    int options[2];
    void *values[2];
    char *log;
    bool borrows_context;
} Retry;

/* A library needs no context, but only a module's log can be had at once. */
static bool retry_begin(Retry *retry) {
    const RealDriver *driver = real_driver();
    char *log = driver ? calloc(1, LOG_SIZE + 1) : NULL;
    *retry = (Retry){driver, {OPTION_ERROR_LOG, OPTION_ERROR_LOG_SIZE}, {log, (void *)LOG_SIZE}, log, false};
    void *context = NULL;
    if (log && driver->current_context(&context) == 0 && !context &&
        driver->retain_context(&context, 0) == 0) {
        driver->set_context(context);
        retry->borrows_context = true;
    }
    return log != NULL;
}

static bool retry_end(Retry *retry, bool failed_alike) {
    if (failed_alike) {
        call_log(retry->log);
    }
    if (retry->borrows_context) {
        retry->driver->set_context(NULL);
        retry->driver->release_context(0);
    }
    free(retry->log);
    return failed_alike;
}

static bool fails_to_load(const char *image, int error) {
    Retry retry;
    if (!retry_begin(&retry)) {
        return false;
    }
    void *module = NULL;
    int again = retry.driver->load_module(&module, image, 2, retry.options, retry.values);
    if (again == 0) {
        retry.driver->unload_module(module);
    }
    return retry_end(&retry, again == error);
}

void load_failed(const char *image, int error) {
    call_payload(bytes_of(image));
    fails_to_load(image, error);
}

void library_failed(uint64_t library, int error) {
    for (const JitInput *input = inputs_first(); input; input = input->next) {
        if (input->type == INPUT_OF_LIBRARY && (!library || input->owner == library) &&
            fails_to_load(input->data, error)) {
            call_payload(bytes_of(input->data));
            return;
        }
    }
}

static int add(const Retry *retry, void *linker, const JitInput *input) {
    return retry->driver->add_to_linker(linker, input->type, input->data, input->size, "input", 0, NULL,
                                        NULL);
}

static int link_again(const Retry *retry, void *linker, uint64_t original) {
    int result = 0;
    for (const JitInput *input = inputs_first(); input && result == 0; input = input->next) {
        result = input->owner == original ? add(retry, linker, input) : 0;
    }
    void *image = NULL;
    size_t size = 0;
    return result ? result : retry->driver->complete_linker(linker, &image, &size);
}

void link_failed(uint64_t linker, const JitInput *input, int error) {
    if (!input) {
        call_links(linker);
    } else if (input->type == INPUT_PTX) {
        call_payload(bytes_of(input->data));
    }
    Retry retry;
    if (!retry_begin(&retry)) {
        return;
    }
    void *own = NULL;
    int again = 0;
    if (retry.driver->create_linker(2, retry.options, retry.values, &own) == 0) {
        again = input ? add(&retry, own, input) : link_again(&retry, own, linker);
        retry.driver->destroy_linker(own);
    }
    retry_end(&retry, again == error);
}
