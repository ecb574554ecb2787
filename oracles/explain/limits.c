/* A number that is out of bounds, with the bound. */
#include "oracles/injected/facts/limits.h"
#include "oracles/evidence/cuda_errors.h"
#include "oracles/explain/rules.h"
#include "oracles/injected/facts/devices.h"

static const Device *device_of(const DiagnosisFacts *facts) {
    return facts->architecture ? device_find(facts->architecture) : NULL;
}

static uint64_t argument(const DiagnosisFacts *facts, const char *name) {
    return (uint64_t)json_get_integer(json_object_get(facts->observed->event, "arguments"), name);
}

static void add_block_capacity(const Device *device, Text *out) {
    text_format(out, "block on %s can have at most ", device->architecture);
    add_bytes(out, (uint64_t)device->shared_kib_per_block << 10);
    text_add(out, ", its static shared memory included.");
}

static void advise_on_shared(const DiagnosisFacts *facts, Text *out) {
    const json_t *function = json_object_get(facts->observed->event, "function");
    uint64_t fixed = (uint64_t)json_get_integer(function, "static_shared");
    const Device *device = device_of(facts);
    if (fixed) {
        text_add(out, " It also has ");
        add_bytes(out, fixed);
        text_add(out, " of static shared memory.");
    }
    if (device && facts->failure->launch.shared_bytes + fixed > (uint64_t)device->shared_kib_per_block
                                                                    << 10) {
        text_add(out, " No setting allows that much: a ");
        add_block_capacity(device, out);
    } else if (fixed + (uint64_t)json_get_integer(function, "max_dynamic_shared") !=
               LIMIT_SHARED_WITHOUT_OPT_IN) {
        text_add(out, " That limit is the kernel's cudaFuncAttributeMaxDynamicSharedMemorySize, which the "
                      "program has set too low.");
    } else {
        text_add(out, " More than 48 KiB needs cudaFuncAttributeMaxDynamicSharedMemorySize to be set before "
                      "the launch.");
    }
}

static void explain_alignment(const DiagnosisFacts *facts, Text *out) {
    const json_t *limit = json_object_get(facts->observed->event, "limit");
    const json_t *resource = event_given(facts->observed->event, "resource");
    bool of_pitch = strstr(facts->failure->reason, "pitch") != NULL;
    text_format(out, "%s is given %s ", facts->subject, of_pitch ? "a pitch of" : "an address that is");
    add_bytes(out, (uint64_t)json_get_integer(limit, "value"));
    text_format(out,
                of_pitch ? ", and a texture's must be a multiple of %lld."
                         : " past a multiple of %lld, where a texture must start at one.",
                json_get_integer(limit, "bound"));
    if (of_pitch) {
        text_add(out, " Pad the rows, as cudaMallocPitch does.");
    } else if (json_object_get(resource, "allocated")) {
        text_add(out, " It lies ");
        add_bytes(out, (uint64_t)json_get_integer(resource, "into"));
        text_add(out, " into ");
        add_allocation(facts, facts->observed->event, resource, out);
        text_char(out, '.');
    }
}

void explain_limit(const DiagnosisFacts *facts, Text *out) {
    const json_t *event = facts->observed->event;
    const Failure *failure = facts->failure;
    const uint32_t *grid = failure->launch.grid, *block = failure->launch.block;
    if (!json_object_get(event, "limit") || !failure->reason) {
        return;
    }
    if (strstr(failure->reason, "alignment")) {
        explain_alignment(facts, out);
        return;
    }
    text_add(out, facts->subject);
    if (failure->launch.known) {
        text_format(out, " is launched with a grid of %ux%ux%u and a block of %ux%ux%u", grid[0], grid[1],
                    grid[2], block[0], block[1], block[2]);
    }
    text_add(out, ": ");
    add_excess(out, event);
    text_char(out, '.');
    if (strstr(failure->reason, "shared")) {
        advise_on_shared(facts, out);
    } else if (strstr(failure->reason, "registers")) {
        text_format(out,
                    " Each thread takes %lld registers. Launch fewer threads, or cap the kernel's registers "
                    "with __launch_bounds__.",
                    json_get_integer(json_object_get(event, "function"), "registers"));
    }
}

void explain_opt_in(const DiagnosisFacts *facts, Text *out) {
    enum { MAX_DYNAMIC_SHARED_MEMORY_SIZE = 8 };
    const char *call = facts->failure->call;
    const Device *device = device_of(facts);
    if (device && facts->code == CODE_INVALID_VALUE && call && string_ends(call, "FuncSetAttribute") &&
        argument(facts, "attr") == MAX_DYNAMIC_SHARED_MEMORY_SIZE && (int64_t)argument(facts, "value") > 0) {
        text_format(out, "%s asks for ", call);
        add_bytes(out, argument(facts, "value"));
        text_format(out, " of dynamic shared memory for %s, but a ",
                    facts->failure->kernel ? facts->failure->kernel : "a kernel");
        add_block_capacity(device, out);
    }
}

void explain_pitch(const DiagnosisFacts *facts, Text *out) {
    static const struct {
        const char *name, *words;
    } pitches[] = {{"dpitch", "destination's pitch"}, {"spitch", "source's pitch"}, {"pitch", "pitch"}};
    const json_t *numbers = json_object_get(facts->observed->event, "arguments");
    bool is_refusal = facts->code == CODE_INVALID_PITCH || facts->code == CODE_INVALID_VALUE;
    for (size_t index = 0; is_refusal && !out->size && index < COUNT_OF(pitches); index++) {
        uint64_t pitch = argument(facts, pitches[index].name);
        if (json_object_get(numbers, pitches[index].name) && pitch < argument(facts, "width") &&
            argument(facts, "height") > 1) {
            text_format(out, "%s is given rows of ", facts->subject);
            add_bytes(out, argument(facts, "width"));
            text_format(out, ", but the %s is only ", pitches[index].words);
            add_bytes(out, pitch);
            text_add(out, ". Both count bytes, and a pitch is at least a row.");
        }
    }
}

void explain_allocation(const DiagnosisFacts *facts, Text *out) {
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    uint64_t size = argument(facts, "size") + argument(facts, "bytesize");
    if (facts->code != CODE_OUT_OF_MEMORY || !size) {
        return;
    }
    size_t unit = 0;
    while (unit + 1 < COUNT_OF(units) && size >> 10 * (unit + 2)) {
        unit++;
    }
    text_format(out, "%s finds no room for ", facts->subject);
    add_bytes(out, size);
    if ((int64_t)size < 0) {
        text_format(out, ", which is %lld as a signed number.", (long long)size);
    } else {
        text_format(out, " (%.4g %s).", (double)size / (double)((uint64_t)1 << 10 * (unit + 1)), units[unit]);
    }
    if (evidence_is_modelled(facts->evidence) && device_of(facts)) {
        const char *name = json_get_string(trace_first(facts->evidence, "start"), "device");
        const Device *device = name && device_find(name) ? device_find(name) : device_of(facts);
        text_format(out, " The modelled GPU has %u GiB in all.", device->memory_gib);
    }
}

void explain_symbol_size(const DiagnosisFacts *facts, Text *out) {
    uint64_t size = (uint64_t)json_get_integer(facts->observed->event, "symbol_size");
    uint64_t count = argument(facts, "count"), offset = argument(facts, "offset");
    if (facts->code == CODE_INVALID_VALUE && size && (offset > size || count > size - offset)) {
        text_format(out, "%s copies ", facts->subject);
        add_bytes(out, count);
        if (offset) {
            text_format(out, " at an offset of %llu", (unsigned long long)offset);
        }
        text_add(out, ", but the variable has only ");
        add_bytes(out, size);
        text_char(out, '.');
    }
}
