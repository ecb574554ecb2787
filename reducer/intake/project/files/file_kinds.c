/* The tables that tell files apart. */
#include "intake/project/files/file_kinds.h"

#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/pattern.h"
#include "intake/project/files/bounds.h"
#include "intake/project/files/nesting.h"
#include "program/nvcc/chevrons.h"

static const char *const headers[] = {".h",   ".cuh", ".hpp", ".hh",  ".hxx",   ".h++", ".H",
                                      ".inl", ".inc", ".ipp", ".tpp", ".cuhpp", ".tcc", NULL};
static const char *const products[] = {".o",      ".obj",   ".lo",  ".a",   ".ptx",
                                       ".fatbin", ".cubin", ".gch", ".pch", NULL};
static const char *const makefiles[] = {"Makefile", "makefile", "GNUmakefile", NULL};
static const char *const scaffolding_extensions[] = {".cmake", ".mk",  ".ninja", ".d",   ".in",      ".am",
                                                     ".ac",    ".rsp", ".log",   ".pyc", ".vcxproj", ".sln",
                                                     ".bat",   ".md",  ".rst",   ".pdf", ".sh",      NULL};
static const char *const scaffolding_prefixes[] = {
    "CMake",          "Makefile",          "makefile",        "GNUmakefile",
    "README",         "LICENSE",           "COPYING",         "NOTICE",
    "CHANGELOG",      "Dockerfile",        "setup.py",        "configure",
    "cured.toml",     "meson.build",       "Doxyfile",        "compile_commands.json",
    "pyproject.toml", "DartConfiguration", "install_manifest"};

bool name_is_code(const char *path) {
    return name_is_unit(path) || string_among(path_extension(path), headers);
}

bool name_is_shared_library(const char *path) {
    const char *version = strstr(path_name(path), ".so.");
    return string_ends(path, ".so") || (version && version[4] >= '0' && version[4] <= '9');
}

bool name_is_product(const char *path) {
    return string_among(path_extension(path), products) || name_is_shared_library(path);
}

bool name_is_shell_text(const char *path) {
    return string_ends(path, ".sh") || string_ends(path, ".mk") || string_among(path_name(path), makefiles);
}

bool name_is_scaffolding(const char *path) {
    for (size_t i = 0; i < COUNT_OF(scaffolding_prefixes); i++) {
        if (string_starts(path_name(path), scaffolding_prefixes[i])) {
            return true;
        }
    }
    return path[0] == '.' || strstr(path, "/.") || string_among(path_extension(path), scaffolding_extensions);
}

char *name_stem(const char *path) {
    return string_slice(path_name(path), strlen(path_name(path)) - strlen(path_extension(path)));
}

bool file_is_product(const char *path) {
    if (name_is_product(path) || name_is_code(path)) {
        return name_is_product(path);
    }
    char magic[SELFMAG];
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) {
        return false;
    }
    bool is_elf = read(file, magic, SELFMAG) == SELFMAG && memcmp(magic, ELFMAG, SELFMAG) == 0;
    close(file);
    return is_elf;
}

size_t file_size(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? (size_t)status.st_size : 0;
}

int64_t file_time(const char *path) {
    const int64_t nanoseconds = 1000000000;
    struct stat status;
    return stat(path, &status) == 0 ? status.st_mtim.tv_sec * nanoseconds + status.st_mtim.tv_nsec : 0;
}

char *cmake_cache_value(const char *folder, const char *name) {
    char *file = path_join(folder, "CMakeCache.txt"), *line = string_format("^%s:\\w+=(.+)$", name);
    Text text = {0};
    Strings groups = {0};
    bool found = file_is_regular(file) && file_read(file, &text, NULL) &&
                 pattern_search(line, text_string(&text), &groups);
    char *value = found ? string_copy(groups.items[1]) : NULL;
    strings_free(&groups);
    text_free(&text);
    free(line);
    free(file);
    return value;
}

static char *read_dynamic_section(Elf *elf, Elf_Scn *section, size_t names, Strings *needed) {
    char *soname = NULL;
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Dyn entry;
    for (int i = 0; data && gelf_getdyn(data, i, &entry); i++) {
        bool names_library = entry.d_tag == DT_SONAME || entry.d_tag == DT_NEEDED;
        const char *name = names_library ? elf_strptr(elf, names, entry.d_un.d_val) : NULL;
        if (name && entry.d_tag == DT_SONAME) {
            string_set(&soname, string_copy(path_name(name)));
        } else if (name && needed) {
            strings_add(needed, name);
        }
    }
    return soname;
}

char *file_soname(const char *path, Strings *needed) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return NULL;
    }
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ, NULL);
    char *soname = NULL;
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_DYNAMIC) {
            string_set(&soname, read_dynamic_section(elf, section, header.sh_link, needed));
        }
    }
    elf_end(elf);
    close(file);
    return soname;
}

bool text_is_binary(const Text *text) {
    return strlen(text_string(text)) != text->size;
}

void text_normalize(Text *text) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    size_t kept = 0;
    size_t start = string_starts(text_string(text), byte_order_mark) ? strlen(byte_order_mark) : 0;
    for (size_t i = start; i < text->size; i++) {
        if (text->bytes[i] != '\r') {
            text->bytes[kept++] = text->bytes[i];
        } else if (text->bytes[i + 1] != '\n') {
            text->bytes[kept++] = '\n';
        }
    }
    text->size = kept;
    text_add(text, kept && text->bytes[kept - 1] != '\n' ? "\n" : "");
    if (text->bytes) {
        text->bytes[text->size] = '\0';
    }
}

static const Source *refuse_if_too_deep(const Source *source, Error *error) {
    uint32_t line = nesting_first_line_past(source, MOST_BRACE_DEPTH);
    if (!line) {
        return source;
    }
    error_set(error,
              "%s:%u nests more than %d braces deep, which is cured's limit\n"
              "  move the inner blocks into functions of their own",
              source->path, line, MOST_BRACE_DEPTH);
    source_release(source);
    return NULL;
}

const Source *read_code(const char *path, SourceKind kind, const char *file, Error *error) {
    if (file_size(file) > MOST_CODE_BYTES) {
        error_set(error,
                  "%s is larger than %d MiB, which is cured's limit for a source file\n"
                  "  move its data into a file that the program reads",
                  path, MOST_CODE_BYTES / MEBIBYTE);
        return NULL;
    }
    Text text = {0};
    const Source *source = NULL;
    if (file_read(file, &text, error)) {
        text_normalize(&text);
        if (kind == SOURCE_CODE) {
            chevrons_join(&text);
        }
        source = source_new(path, kind, text_string(&text), text.size);
    }
    text_free(&text);
    return source ? refuse_if_too_deep(source, error) : NULL;
}
