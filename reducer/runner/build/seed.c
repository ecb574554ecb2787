/* The user's build saw absolute paths where the recipe has relative ones. That is harmless in debug
 * information and in __FILE__. But an object that holds any other path of the captured copy, as from
 * -DDATA="/...", would read the unreduced files there, so it is compiled afresh. */
#include "runner/build/seed.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "runner/build/tasks.h"

/* `text` follows the folder's name in a string constant. */
static bool names_code(const char *text, size_t size, const Program *program) {
    char *rest = string_slice(text, strnlen(text, size));
    char *path = path_normalize(rest + (rest[0] == '/'));
    bool found = false;
    array_each (source, &program->sources) {
        found = found || (source_is_compiled(*source) && string_starts(path, (*source)->path));
    }
    free(path);
    free(rest);
    return found;
}

static bool data_leads_to(const Elf_Data *data, const char *folder, const Program *program) {
    const char *at = data->d_buf, *end = at + data->d_size;
    size_t size = strlen(folder);
    while ((at = memmem(at, (size_t)(end - at), folder, size))) {
        at += size;
        if (!names_code(at, (size_t)(end - at), program)) {
            return true;
        }
    }
    return false;
}

static bool constants_lead_to(Elf *elf, const Strings *folders, const Program *program) {
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0) {
        return true;
    }
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name = gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        bool is_data = name && (string_starts(name, ".rodata") || string_starts(name, ".data"));
        const Elf_Data *data = is_data ? elf_rawdata(section, NULL) : NULL;
        for (size_t i = 0; data && data->d_buf && i < folders->count; i++) {
            if (data_leads_to(data, folders->items[i], program)) {
                return true;
            }
        }
    }
    return false;
}

static bool is_usable(const char *path, const Step *step, const Strings *folders, const Program *program) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return false;
    }
    bool usable = true;
    if (step->kind == STEP_COMPILE) {
        elf_version(EV_CURRENT);
        Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
        usable = elf && !constants_lead_to(elf, folders, program);
        elf_end(elf);
    }
    close(file);
    return usable;
}

static Strings listed_reads(const char *object) {
    char *file = string_format("%s" RECIPE_READS_ENDING, object);
    Text list = {0};
    Strings reads = {0};
    file_read(file, &list, NULL);
    for (size_t at = 0; at < list.size; at += strlen(list.bytes + at) + 1) {
        strings_add(&reads, list.bytes + at);
    }
    text_free(&list);
    free(file);
    return reads;
}

void seed_cache(Scratch *scratch, const Program *program, const char *folder) {
    char *resolved = path_absolute(folder), *given = path_normalize(folder);
    strings_add_new(&scratch->seed_folders, resolved);
    if (given[0] == '/') {
        strings_add_new(&scratch->seed_folders, given);
    }
    Tasks tasks = tasks_new(&(Request){.program = program}, scratch->options.machine);
    array_each (task, &tasks) {
        char *path = path_join(resolved, task->step.output);
        if (step_unit(&task->step) && !task->inputs.count &&
            is_usable(path, &task->step, &scratch->seed_folders, program)) {
            StepResult result = {.reads = listed_reads(path)};
            cache_store(scratch->cache, task_result_key(task, program, scratch->cache, &result), path,
                        &result);
            step_result_free(&result);
            stats_add(scratch->options.stats, "seeded step", 0);
        }
        free(path);
    }
    tasks_free(&tasks);
    free(given);
    free(resolved);
}
