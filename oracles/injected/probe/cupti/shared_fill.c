#include "shared_fill.h"

#include "../snapshot/driver.h"
#include "../tally.h"
#include "launch_configuration.h"
#include "real_driver.h"

#include <stdlib.h>

enum { ATTRIBUTE_MULTIPROCESSORS = 16, ATTRIBUTE_MOST_SHARED = 97, FUNCTION_MOST_SHARED = 8, THREADS = 1024 };

static const char fill_ptx[] =
    ".version 6.0\n.target sm_50\n.address_size 64\n"
    ".extern .shared .align 4 .b8 all[];\n"
    ".entry cured_fill(.param .u32 p_bytes, .param .u32 p_word) .maxntid 1024 {\n"
    "  .reg .u32 at, end, word, a; .reg .pred done;\n"
    "  ld.param.u32 end, [p_bytes]; ld.param.u32 word, [p_word];\n"
    "  mov.u32 at, all; add.u32 end, end, at; mov.u32 a, %tid.x; mad.lo.u32 at, a, 4, at;\n"
    "again:\n"
    "  setp.ge.u32 done, at, end; @done ret;\n"
    "  st.volatile.shared.u32 [at], word; add.u32 at, at, 4096; bra again;\n"
    "}\n";

typedef struct SharedFiller {
    void *function; /* NULL if it cannot be loaded */
    int bytes, blocks;
} SharedFiller;

/* A block that takes all the shared memory has a multiprocessor to itself. */
static void load(const SnapshotDriver *driver, SharedFiller *filler) {
    const RealDriver *real = real_driver();
    void *module = NULL, *function = NULL;
    int device = 0;
    if (real->context_device(&device) == 0 &&
        real->device_attribute(&filler->bytes, ATTRIBUTE_MOST_SHARED, device) == 0 &&
        real->device_attribute(&filler->blocks, ATTRIBUTE_MULTIPROCESSORS, device) == 0 &&
        driver->load_module(&module, fill_ptx) == 0 &&
        driver->module_function(&function, module, "cured_fill") == 0 &&
        real->set_function_attribute(function, FUNCTION_MOST_SHARED, filler->bytes) == 0) {
        filler->function = function;
    }
}

void shared_fill_before_launch(void *stream, unsigned char byte) {
    static Tally by_context;
    const SnapshotDriver *driver = snapshot_driver();
    unsigned long long context = 0;
    int is_capturing = 0;
    if (!driver || real_driver()->is_capturing(stream, &is_capturing) != 0 || is_capturing ||
        driver->context_number(NULL, &context) != 0) {
        return;
    }
    Count *count = tally_find(&by_context, key_mix(0, context));
    SharedFiller *loaded = count->known ? NULL : calloc(1, sizeof *loaded);
    if (loaded) {
        load(driver, loaded);
        count->known = loaded;
    }
    const SharedFiller *filler = count->known;
    if (filler && filler->function) {
        uint32_t bytes = (uint32_t)filler->bytes, word = byte * 0x01010101U;
        struct {
            DriverConfiguration configuration;
            RealAttributes attributes;
        } launch = {.configuration = {{2 * (uint32_t)filler->blocks, 1, 1}, {THREADS, 1, 1}, bytes, stream}};
        driver->launch(&launch, filler->function, (void *[]){&bytes, &word}, NULL);
    }
}
