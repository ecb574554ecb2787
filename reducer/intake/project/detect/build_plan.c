/* Reads from the code which libraries and flags it needs, and writes the commands. */
#include "intake/project/detect/build_plan.h"

#include "base/file.h"
#include "base/path.h"
#include "base/pattern.h"
#include "base/shell.h"
#include "intake/project/files/bounds.h"
#include "intake/project/files/file_kinds.h"
#include "program/includes.h"
#include "program/token.h"

static const struct {
    const char *sign, *flag;
} libraries[] = {
    {"\\bcu(Init|Module|Launch|Ctx|Device|Mem|Library|Link|Func|Stream|GetError)\\w*\\s*\\(", "-lcuda"},
    {"\\bnvrtc\\.h", "-lnvrtc"},
    {"\\bnvJitLink\\.h", "-lnvJitLink"},
    {"\\bcublas(_v2)?\\.h", "-lcublas"},
    {"\\bcublasLt\\.h", "-lcublasLt"},
    {"\\bcufft(Xt)?\\.h", "-lcufft"},
    {"\\bcurand\\.h", "-lcurand"},
    {"\\bcusparse(_v2)?\\.h", "-lcusparse"},
    {"\\bcusolver(Dn|Sp)\\.h", "-lcusolver"},
    {"\\bcudnn\\.h", "-lcudnn"},
    {"\\bnccl\\.h", "-lnccl"},
    {"\\bomp\\.h", "-lgomp"},
};
#define EXTENDED_LAMBDA "\\]\\s*(__host__\\s+)?__device__"
#define DEVICE_DECLARATION "\\bextern\\s+__(device|constant)__|^__device__[^;{}=]*\\)\\s*;"

BuildPlan build_plan_new(const Detection *detection) {
    BuildPlan plan = {.detection = detection};
    const char *nvcc = detection->machine->nvcc;
    char *found = path_find_program("nvcc");
    strings_add(&plan.flags, nvcc && !string_equal(found, nvcc) ? nvcc : "nvcc");
    free(found);
    return plan;
}

void build_plan_free(BuildPlan *plan) {
    array_each (unit, &plan->units) {
        free(unit->path);
        free(unit->object);
    }
    array_free(&plan->units);
    strings_free(&plan->compiles);
    strings_free(&plan->flags);
    strings_free(&plan->libraries);
    strings_free(&plan->include_folders);
    map_free(&plan->included, NULL);
    map_free(&plan->sought, NULL);
}

static bool defines_main(const Source *source) {
    const Tokens *tokens = tokens_of(source);
    for (size_t i = 1; i + 1 < tokens->count; i++) {
        const Token *token = &tokens->items[i];
        if (token[-1].kind == TOKEN_WORD && token_is(source, token, "main") &&
            token_is(source, token + 1, "(")) {
            return true;
        }
    }
    return false;
}

static void note_include(BuildPlan *plan, const Source *source, const Include *include) {
    char *name = source_slice(source, include->name), *path = path_folder(source->path);
    string_set(&path, path_join(path, name));
    char *file = path_join(plan->detection->workspace->copy, path);
    if (include->angled || !file_is_regular(file)) {
        map_put(&plan->sought, name, NULL);
    } else {
        map_put(&plan->included, path, NULL);
    }
    free(file);
    free(path);
    free(name);
}

bool build_plan_study(BuildPlan *plan, const char *path) {
    char *file = path_join(plan->detection->workspace->copy, path);
    const Source *source =
        file_size(file) <= MOST_CODE_BYTES ? source_read(path, SOURCE_CODE, file, NULL) : NULL;
    free(file);
    if (!source) {
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(libraries); i++) {
        if (pattern_search(libraries[i].sign, source->text, NULL)) {
            strings_add_new(&plan->libraries, libraries[i].flag);
        }
    }
    plan->has_lambdas |= pattern_search(EXTENDED_LAMBDA, source->text, NULL);
    plan->declares_device_code |= pattern_search(DEVICE_DECLARATION, source->text, NULL);
    array_each (include, includes_of(source)) {
        note_include(plan, source, include);
    }
    bool has_main = defines_main(source);
    source_release(source);
    return has_main;
}

void build_plan_study_headers(BuildPlan *plan) {
    array_each (entry, plan->detection->entries) {
        if (entry->kind == ENTRY_FILE && name_is_code(entry->path) && !name_is_unit(entry->path)) {
            build_plan_study(plan, entry->path);
        }
    }
}

static char *executable_name(const BuildPlan *plan, const PlannedUnit *unit) {
    char *name = string_slice(unit->path, strlen(unit->path) - strlen(path_extension(unit->path)));
    char *file = path_join(plan->detection->workspace->copy, name);
    if (file_exists(file) && !file_is_product(file)) {
        string_set(&name, string_format("%s.out", name));
    }
    free(file);
    return name;
}

static void add_link(const BuildPlan *plan, const PlannedUnit *main_unit, Text *script) {
    Strings words = strings_copy(&plan->flags);
    array_each (unit, &plan->units) {
        if (unit == main_unit || !unit->has_main) {
            strings_add(&words, unit->object);
        }
    }
    strings_extend(&words, &plan->libraries);
    strings_add(&words, "-o");
    strings_take(&words, executable_name(plan, main_unit));
    char *command = shell_join(&words);
    text_format(script, "%s%s", script->size ? " &&\n" : "", command);
    free(command);
    strings_free(&words);
}

char *build_plan_script(const BuildPlan *plan) {
    Text script = {0};
    if (plan->compiles.count) {
        char *commands = shell_join(&plan->compiles);
        text_format(&script, "printf '%%s\\0' %s | xargs -0 -n 1 -P %zu sh -c", commands,
                    plan->detection->jobs);
        free(commands);
    }
    array_each (unit, &plan->units) {
        if (unit->has_main) {
            add_link(plan, unit, &script);
        }
    }
    return text_take(&script);
}
