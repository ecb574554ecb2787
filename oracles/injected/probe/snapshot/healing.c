/* The types of memory are not known, but a GPU's arithmetic gives only one NaN of each width: 0x7fff for both
 * floats of 16 bits, the same in the upper half of a float, and 0xfff80000 or 0x7ff80000 in that of a double.
 * Those that are there before a launch become other NaNs, so that only its own are left to be found. */
#include "healing.h"

#include "../cupti/real_launch.h"
#include "../tally.h"
#include "driver.h"
#include "format.h"
#include "regions.h"

#include <stdlib.h>

/* What becomes of the upper 16 bits of a NaN: of a float of any width but 64, and of a double. */
typedef struct NanReplacement {
    uint32_t narrow, wide;
} NanReplacement;

static const NanReplacement other_nan = {0x7ffe, 0x7ff9}, about_one = {0x3f80, 0x3ff0};

/* The upper word of a pointer may be 0x00007fff, and is left alone. `found` gets the turn in which a doubtful
 * NaN was last seen, and that of a sure one. */
static const char sweep_ptx[] =
    ".version 6.0\n.target sm_50\n.address_size 64\n"
    ".global .u32 found[2];\n"
    ".entry cured_sweep(.param .u64 p_start, .param .u64 p_end, .param .u32 p_narrow, .param .u32 p_wide,\n"
    "                   .param .u32 p_turn) {\n"
    "  .reg .u64 at, end, step, part; .reg .u32 narrow, wide, turn, word, low, high, a, b, c;\n"
    "  .reg .pred done, odd, in_low, in_high, in_wide, is_pointer, any;\n"
    "  ld.param.u64 at, [p_start]; ld.param.u64 end, [p_end]; ld.param.u32 narrow, [p_narrow];\n"
    "  ld.param.u32 wide, [p_wide]; ld.param.u32 turn, [p_turn];\n"
    "  mov.u32 a, %ctaid.x; mov.u32 b, %ntid.x; mov.u32 c, %tid.x; mad.lo.u32 a, a, b, c;\n"
    "  mad.wide.u32 at, a, 4, at; mov.u32 a, %nctaid.x; mul.lo.u32 a, a, b; mul.wide.u32 step, a, 4;\n"
    "again:\n"
    "  setp.ge.u64 done, at, end; @done ret;\n"
    "  ld.global.u32 word, [at]; and.b32 low, word, 0xffff; shr.u32 high, word, 16;\n"
    "  and.b64 part, at, 4; setp.ne.u64 odd, part, 0; setp.eq.and.u32 is_pointer, word, 0x7fff, odd;\n"
    "  setp.eq.and.u32 in_low, low, 0x7fff, !is_pointer; setp.eq.u32 in_high, high, 0x7fff;\n"
    "  and.b32 a, word, 0x7fffffff; setp.eq.and.u32 in_wide, a, 0x7ff80000, odd;\n"
    "  selp.u32 low, narrow, low, in_low; selp.u32 high, narrow, high, in_high;\n"
    "  selp.u32 high, wide, high, in_wide; shl.b32 high, high, 16; or.b32 word, high, low;\n"
    "  or.pred in_high, in_high, in_wide; or.pred any, in_high, in_low; @any st.global.u32 [at], word;\n"
    "  @in_low st.global.u32 [found], turn; @in_high st.global.u32 [found+4], turn;\n"
    "  add.u64 at, at, step; bra again;\n"
    "}\n";

typedef struct Sweeper {
    void *function;
    uint64_t found;
} Sweeper;

static struct {
    const char *kernel; /* NULL unless a launch is being healed */
    MemorySpans spans;
    uint32_t turn;
} healing;

bool healing_is_asked(void) {
    return getenv(SNAPSHOT_HEALS_VARIABLE) != NULL;
}

static bool is_listed(const char *kernel) {
    const char *list = getenv(SNAPSHOT_HEALS_VARIABLE);
    size_t length = strlen(kernel);
    for (const char *at = list; at && (at = strstr(at, kernel)); at++) {
        if ((at == list || at[-1] == ' ') && (!at[length] || at[length] == ' ')) {
            return true;
        }
    }
    return list && strcmp(list, SNAPSHOT_HEALS_ALL) == 0;
}

/* That of the current context. Its function is NULL if it cannot be loaded. */
static const Sweeper *sweeper(void) {
    static Tally by_context;
    const SnapshotDriver *driver = snapshot_driver();
    unsigned long long context = 0;
    driver->context_number(NULL, &context);
    Count *count = tally_find(&by_context, key_mix(0, context));
    if (!count->known) {
        Sweeper *loaded = calloc(1, sizeof *loaded);
        void *module = NULL;
        if (loaded && driver->load_module(&module, sweep_ptx) == 0 &&
            driver->module_variable(&loaded->found, &(size_t){0}, module, "found") == 0) {
            driver->module_function(&loaded->function, module, "cured_sweep");
        }
        count->known = loaded;
    }
    return count->known;
}

static Healed sweep(NanReplacement replacement) {
    enum { THREADS = 256, MOST_BLOCKS = 4096 };
    const SnapshotDriver *driver = snapshot_driver();
    const Sweeper *kernel = sweeper();
    if (!kernel || !kernel->function) {
        return HEALED_NOTHING;
    }
    healing.turn++;
    for (size_t index = 0; index < healing.spans.count; index++) {
        MemorySpan *span = &healing.spans.items[index];
        uint64_t blocks = (span->end - span->start) / sizeof(uint32_t) / THREADS + 1;
        struct {
            DriverConfiguration configuration;
            RealAttributes attributes;
        } launch = {.configuration = {.grid = {blocks < MOST_BLOCKS ? (uint32_t)blocks : MOST_BLOCKS, 1, 1},
                                      .block = {THREADS, 1, 1}}};
        driver->launch(
            &launch, kernel->function,
            (void *[]){&span->start, &span->end, &replacement.narrow, &replacement.wide, &healing.turn},
            NULL);
    }
    uint32_t found[2] = {0};
    driver->synchronize();
    driver->copy((uintptr_t)found, kernel->found, sizeof found);
    return found[1] == healing.turn   ? HEALED_NAN
           : found[0] == healing.turn ? HEALED_DOUBTFUL
                                      : HEALED_NOTHING;
}

void healing_before(const char *kernel, Bytes parameters) {
    healing.kernel = is_listed(kernel) ? kernel : NULL;
    if (healing.kernel) {
        regions_pointed_to(parameters, &healing.spans);
        sweep(other_nan);
    }
}

static void tell(const char *kernel, uint64_t number, Healed healed) {
    static Tally told;
    if (tally_find(&told, key_of_text(healed, kernel))->times++ == 0) {
        Stack stack = stack_here();
        Event event = event_begin("healed");
        event_text(&event, "kernel", kernel);
        event_number(&event, "number", (int64_t)number);
        event_literal(&event, "sure", healed == HEALED_NAN ? "true" : "false");
        event_stack(&event, &stack);
        event_end(&event);
    }
}

Healed healing_after(uint64_t number) {
    Healed healed = healing.kernel ? sweep(about_one) : HEALED_NOTHING;
    if (healed) {
        tell(healing.kernel, number, healed);
    }
    healing.kernel = NULL;
    return healed;
}
