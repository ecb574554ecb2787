/* The loader takes a position-independent executable for a library, but for one flag. */
#include "runner/warm/guest.h"

#include <elf.h>

#include "base/pattern.h"
#include "oracles/injected/facts/elf_file.h"
#include "oracles/injected/facts/fatbin.h"
#include "runner/warm/protocol.h"

/* Others keep a state or threads of their own, or the probe hooks their calls when a process starts. */
static const char known_libraries[] =
    "\\A(lib(c|m|dl|rt|pthread|stdc\\+\\+|gcc_s|cuda|cudart)|ld-linux[\\w-]*)\\.so\\b";
/* It has a copy of each variable of a library that it uses, which that library would not see. These do not
 * change, or only the executable changes them. */
static const char constant_variables[] = "\\A(_Z|std(in|out|err)$|__libc_single_threaded$)";
/* A thread may still run when its code is unloaded, a child would go on as a host, and these others keep a
 * state in the C library. */
static const char lasting_functions[] =
    "\\A(_ZNSt6thread|_ZNSt8ios_base15sync|(v?fork|getopt\\w*|setvbuf|setbuf|freopen|putenv|on_exit)$)";

static bool matches(const char *expression, Bytes name) {
    char *text = string_slice(name.data, name.size);
    bool is_found = pattern_search(expression, text, NULL);
    free(text);
    return is_found;
}

static bool has_lasting_import(Bytes file) {
    Bytes table = elf_section_named(file, ".dynsym").contents;
    ElfSymbols symbols = {table, elf_section_named(file, ".dynstr").contents, table.size / sizeof(Elf64_Sym)};
    bool has = false;
    for (size_t i = 1; !has && i < symbols.count; i++) {
        ElfSymbol symbol = elf_symbol_at(&symbols, i);
        has = symbol.section == SHN_UNDEF
                  ? matches(lasting_functions, symbol.name)
                  : symbol.type == STT_OBJECT && !matches(constant_variables, symbol.name);
    }
    return has;
}

/* Nothing empties the device's heap. */
static void note_heap(void *context, const Image *image) {
    size_t size = 0;
    char *code = image_unpack(image, &size);
    *(bool *)context |= !code || memmem(code, size, "malloc", strlen("malloc"));
    free(code);
}

static bool uses_device_heap(Bytes file) {
    bool uses = false;
    images_visit(file, note_heap, &uses);
    return uses;
}

static uint64_t offset_of_main(Bytes file) {
    ElfSymbols symbols = elf_symbols(file);
    for (size_t i = symbols.count; i-- > 0;) {
        ElfSymbol symbol = elf_symbol_at(&symbols, i);
        if (symbol.type == STT_FUNC && bytes_equal(symbol.name, "main")) {
            return symbol.value;
        }
    }
    return 0;
}

/* False also if it needs a library that is not known. */
static bool clear_flag(Text *executable, Bytes file) {
    Bytes entries = elf_section_named(file, ".dynamic").contents,
          names = elf_section_named(file, ".dynstr").contents;
    bool has_flag = false, is_known = true;
    for (size_t at = 0; at + sizeof(Elf64_Dyn) <= entries.size; at += sizeof(Elf64_Dyn)) {
        Elf64_Dyn entry;
        memcpy(&entry, entries.data + at, sizeof entry);
        if (entry.d_tag == DT_NEEDED) {
            is_known &= matches(known_libraries, bytes_until(bytes_from(names, entry.d_un.d_val), '\0'));
        } else if (entry.d_tag == DT_FLAGS_1 && (entry.d_un.d_val & DF_1_PIE)) {
            has_flag = true;
            entry.d_un.d_val &= ~(uint64_t)DF_1_PIE;
            memcpy(executable->bytes + (entries.data - file.data) + at, &entry, sizeof entry);
        }
    }
    return has_flag && is_known;
}

uint64_t guest_make(Text *executable) {
    Bytes file = {text_string(executable), executable->size};
    bool fits = elf_file_is(file) && clear_flag(executable, file) &&
                !elf_section_named(file, ".tdata").size &&
                elf_section_named(file, ".tbss").size <= WARM_THREAD_BYTES && !has_lasting_import(file) &&
                !uses_device_heap(file);
    return fits ? offset_of_main(file) : 0;
}
