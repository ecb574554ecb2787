/* Kernels of one name can differ, as Triton's specialisations do. So a cubin is found by its module, and its
 * source by the kernel's machine code; the name alone decides only where those are not known. */
#include "code.h"

#include "../../facts/elf_file.h"
#include "../files.h"
#include "driver.h"
#include "format.h"
#include "store.h"

#include <glob.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct KeptCode {
    Bytes cubin, ptx, nvrtc;
    void *handle;
    bool is_loaded, is_library;
    struct KeptCode *older;
} KeptCode;

/* Entries are only ever added, at the front. */
static KeptCode *_Atomic latest;
static _Thread_local KeptCode *loaded_in_call;

static Bytes copy_of(Bytes bytes) {
    char *copy = bytes.size ? calloc(1, bytes.size + 1) : NULL;
    return copy ? (Bytes){memcpy(copy, bytes.data, bytes.size), bytes.size} : bytes_of("");
}

static KeptCode *keep(KeptCode code) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    KeptCode *kept = malloc(sizeof *kept);
    if (kept) {
        *kept = code;
        kept->cubin = copy_of(code.cubin);
        kept->ptx = copy_of(code.ptx);
        kept->nvrtc = copy_of(code.nvrtc);
        pthread_mutex_lock(&lock);
        kept->older = latest;
        latest = kept;
        pthread_mutex_unlock(&lock);
    }
    return kept;
}

void code_note_cubin(Bytes cubin) {
    loaded_in_call = keep((KeptCode){.cubin = cubin, .is_loaded = true});
}

void code_before_load(void) {
    loaded_in_call = NULL;
}

void code_after_load(void *handle, bool is_library, const char *image) {
    KeptCode *loaded = loaded_in_call;
    if (!loaded && image && strncmp(image, "\177ELF", 4) == 0) {
        Bytes cubin = {image, elf_file_size((Bytes){image, ELF_HEADER_SIZE})};
        loaded = keep((KeptCode){.cubin = cubin, .is_loaded = true});
    }
    if (loaded) {
        loaded->is_library = is_library;
        loaded->handle = handle;
    }
    if (image && strstr(image, ".version")) {
        code_note_source(bytes_of(image), loaded ? loaded->cubin : bytes_of(""), bytes_of(""));
    }
}

void code_note_source(Bytes ptx, Bytes cubin, Bytes nvrtc) {
    keep((KeptCode){.cubin = cubin, .ptx = bytes_until(ptx, '\0'), .nvrtc = nvrtc});
}

static Bytes machine_code(Bytes cubin, const char *kernel) {
    char *name = NULL;
    if (asprintf(&name, ".text.%s", kernel) < 0) {
        return bytes_of("");
    }
    Bytes code = elf_section_named(cubin, name).contents;
    free(name);
    return code;
}

static bool has_same_code(Bytes cubin, Bytes other, const char *kernel) {
    Bytes code = machine_code(cubin, kernel), others = machine_code(other, kernel);
    return code.size > 0 && code.size == others.size && memcmp(code.data, others.data, code.size) == 0;
}

static void *module_of(const KeptCode *code) {
    void *module = NULL;
    return !code->is_library                                               ? code->handle
           : snapshot_driver()->library_module(&module, code->handle) == 0 ? module
                                                                           : NULL;
}

Bytes code_cubin(void *module, const char *kernel) {
    const KeptCode *by_name = NULL;
    for (const KeptCode *code = latest; code; code = code->older) {
        if (code->is_loaded && machine_code(code->cubin, kernel).size > 0) {
            if (module && module_of(code) == module) {
                return code->cubin;
            }
            by_name = by_name ? by_name : code;
        }
    }
    return by_name ? by_name->cubin : bytes_of("");
}

static bool has_entry(Bytes ptx, const char *kernel) {
    size_t length = strlen(kernel);
    for (const char *at = ptx.data; (at = strstr(at, ".entry")); at++) {
        const char *name = at + strlen(".entry") + strspn(at + strlen(".entry"), " \t");
        if (strncmp(name, kernel, length) == 0 && strchr("( \t\n", name[length])) {
            return true;
        }
    }
    return false;
}

/* Triton runs ptxas as a program, and leaves the PTX beside the cubin in its cache. */
static void note_cached_source(Bytes cubin, const char *kernel) {
    const char *cache = getenv("TRITON_CACHE_DIR"), *home = getenv("TRITON_HOME");
    char *pattern = NULL;
    glob_t found = {0};
    if (asprintf(&pattern, "%s%s/*/%s.cubin",
                 cache  ? cache
                 : home ? home
                        : "~",
                 cache ? "" : "/.triton/cache", kernel) < 0) {
        return;
    }
    glob(pattern, GLOB_TILDE, NULL, &found);
    for (size_t index = 0; index < found.gl_pathc; index++) {
        char *path = found.gl_pathv[index];
        Bytes cached = map_file(path);
        if (has_same_code(cubin, cached, kernel)) {
            memcpy(path + strlen(path) - strlen("cubin"), "ptx", sizeof "ptx");
            Bytes ptx = map_file(path);
            code_note_source(ptx, cached, bytes_of(""));
            unmap_file(ptx);
        }
        unmap_file(cached);
    }
    globfree(&found);
    free(pattern);
}

static const KeptCode *source_of(Bytes cubin, const char *kernel) {
    const KeptCode *by_name = NULL;
    for (const KeptCode *code = latest; code; code = code->older) {
        if (has_entry(code->ptx, kernel)) {
            if (has_same_code(cubin, code->cubin, kernel)) {
                return code;
            }
            by_name = !by_name || (code->nvrtc.size && !by_name->nvrtc.size) ? code : by_name;
        }
    }
    return by_name;
}

static void write_file(Event *event, const char *name, Bytes contents) {
    StoredName stored = contents.size ? store_bytes(contents) : (StoredName){""};
    event_text(event, name, *stored.text ? stored.text : NULL);
}

/* NVRTC's PTX may have been loaded as text, and is then known twice. */
static Bytes nvrtc_of(const KeptCode *source) {
    for (const KeptCode *code = source; code; code = code->older) {
        if (code->nvrtc.size && strcmp(code->ptx.data, source->ptx.data) == 0) {
            return code->nvrtc;
        }
    }
    return bytes_of("");
}

static void write_fatbins(Event *event) {
    Bytes program = map_file("/proc/self/exe"), fatbins = elf_section_named(program, ".nv_fatbin").contents;
    if (fatbins.size <= SNAPSHOT_MOST_FATBIN_BYTES) {
        write_file(event, "fatbins", fatbins);
    }
    unmap_file(program);
}

void code_write(Event *event, void *module, const char *kernel) {
    Bytes cubin = code_cubin(module, kernel);
    note_cached_source(cubin, kernel);
    const KeptCode *source = source_of(cubin, kernel);
    event_open(event, "code", '{');
    write_file(event, "cubin", cubin);
    if (source) {
        write_file(event, "ptx", source->ptx);
        write_file(event, "nvrtc", nvrtc_of(source));
    } else {
        write_fatbins(event);
    }
    event_close(event, '}');
}
