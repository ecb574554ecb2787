#include "tests/emulated_gpu/tools/memcheck.h"

#include "tests/emulated_gpu/device/memory.h"
#include "tests/emulated_gpu/tools/findings.h"

#include <inttypes.h>

static bool is_checked(const ResidentBlock *block) {
    return block->grid->is_checked && findings_tool() == TOOL_MEMCHECK;
}

static void write_grouped(Text *out, uint64_t number) {
    char *digits = string_format("%" PRIu64, number);
    for (size_t at = 0, count = strlen(digits); at < count; at++) {
        text_format(out, "%s%c", at && (count - at) % 3 == 0 ? "," : "", digits[at]);
    }
    free(digits);
}

static void write_nearest(Text *out, uint64_t address) {
    MemoryExtent nearest = device_memory_nearest(address);
    if (!nearest.size) {
        return;
    }
    bool is_before = address < nearest.address;
    text_add(out, "    and is ");
    if (address - nearest.address < nearest.size) {
        text_add(out, "inside");
    } else {
        write_grouped(out,
                      is_before ? nearest.address - address : address - nearest.address - nearest.size + 1);
        text_add(out, is_before ? " bytes before" : " bytes after");
    }
    text_format(out, " the nearest allocation at 0x%" PRIx64 " of size ", nearest.address);
    write_grouped(out, nearest.size);
    text_add(out, " bytes\n");
}

bool memcheck_bad_access(const MemoryAccess *access, bool is_misaligned) {
    static const char *const spaces[PTX_PARAM + 1] = {
        [PTX_GLOBAL] = "global", [PTX_SHARED] = "shared", [PTX_LOCAL] = "local"};
    if (!is_checked(access->block) || !spaces[access->space]) {
        return false;
    }
    const char *kind = !access->writes ? "read" : access->reads ? "atomic" : "write";
    char *headline =
        string_format("Invalid __%s__ %s of size %u bytes", spaces[access->space], kind, access->size);
    Text details = {0};
    text_format(&details, "    Access to 0x%" PRIx64 " is %s\n", access->address,
                is_misaligned ? "misaligned" : "out of bounds");
    if (access->space == PTX_GLOBAL) {
        write_nearest(&details, access->address);
    }
    findings_print_at(access->block, access->thread, access->instruction, headline, text_string(&details));
    text_free(&details);
    free(headline);
    return true;
}

void memcheck_trap(const ResidentBlock *block, const DeviceThread *thread, const PtxInstruction *trap) {
    if (is_checked(block)) {
        findings_print_at(block, thread, trap, "Trace/breakpoint trap", "");
    }
}
