/* For code that the project compiles, the recipe tells. Prebuilt code is read from its file. */
#include "oracles/explain/kernel_images.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "oracles/injected/facts/fatbin.h"
#include "program/includes.h"

static void add_image(Strings *images, const char *target) {
    const char *kind = string_starts(target, "sm_") ? "cubin" : string_starts(target, "lto_") ? "IR" : "PTX";
    char *name = string_format("%s %s", target, kind);
    if (pattern_search("^(sm|compute|lto)_\\d+", target, NULL)) {
        strings_add_new(images, name);
    }
    free(name);
}

/* -gencode and -code list what is embedded. Without -code, -arch=sm_N embeds PTX as well. */
static Strings images_of_step(const Step *step) {
    Strings images = {0};
    const char *architecture = NULL;
    bool has_code = false;
    array_each (argument, &step->arguments) {
        if (argument->role != ARGUMENT_ARCHITECTURE) {
            continue;
        }
        const char *code = strstr(argument->value, "code=");
        if (!code && !strstr(argument->option, "code")) {
            architecture = argument->value;
            continue;
        }
        has_code = has_code || !code;
        Strings targets = strings_split(code ? code + strlen("code=") : argument->value, "[],\\\" ");
        array_each (target, &targets) {
            add_image(&images, *target);
        }
        strings_free(&targets);
    }
    if (architecture && !has_code) {
        char *virtual = string_replace(architecture, "sm_", "compute_");
        add_image(&images, architecture);
        add_image(&images, virtual);
        free(virtual);
    }
    return images;
}

static bool step_includes(const Program *program, const Step *step, const char *file) {
    Sources closure = includes_closure(program, step);
    bool found = false;
    array_each (source, &closure) {
        found = found || string_equal((*source)->path, file);
    }
    array_free(&closure);
    return found;
}

/* A template's instance is compiled with its launch, so the innermost unit on the stack that reads the
 * kernel's file holds it. */
static const Step *compiling_step(const Program *program, const json_t *stack) {
    const char *innermost = NULL;
    for (size_t index = 0; index < json_array_size(stack); index++) {
        const char *file = json_get_string(json_array_get(stack, index), "file");
        if (!file || !program_source(program, file)) {
            continue;
        }
        innermost = innermost ? innermost : file;
        array_each (step, &program->recipe.steps) {
            if (string_equal(step_unit(step), file) && step_is_cuda(step) &&
                step_includes(program, step, innermost)) {
                return step;
            }
        }
    }
    return NULL;
}

/* The library that the step's object goes into, or NULL. */
static const char *library_of(const Recipe *recipe, const Step *compile) {
    array_each (step, &recipe->steps) {
        if ((step->kind == STEP_ARCHIVE || step->kind == STEP_SHARED) && step_reads(step, compile->output)) {
            return step->output;
        }
    }
    return NULL;
}

typedef struct ImageSearch {
    const char *name; /* of the kernel or the symbol; NULL for any */
    size_t fatbin;    /* the first that has it, or SIZE_MAX */
    Strings images;
} ImageSearch;

static void find_fatbin(void *context, const Image *image) {
    ImageSearch *search = context;
    size_t size = 0;
    char *bytes = search->fatbin == SIZE_MAX ? image_unpack(image, &size) : NULL;
    if (bytes && memmem(bytes, size, search->name, strlen(search->name))) {
        search->fatbin = image->fatbin;
    }
    free(bytes);
}

static void list_images(void *context, const Image *image) {
    ImageSearch *search = context;
    if (!search->name || image->fatbin == search->fatbin) {
        strings_add_new(&search->images, image_name(image).text);
    }
}

static Strings images_in_bytes(Bytes bytes, const char *name) {
    ImageSearch search = {.name = name, .fatbin = SIZE_MAX};
    if (name) {
        images_visit(bytes, find_fatbin, &search);
    }
    images_visit(bytes, list_images, &search);
    return search.images;
}

/* Libraries reach gigabytes, so the file is mapped. */
static Strings images_in_file(const char *path, const char *name) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status = {0};
    if (file < 0) {
        return (Strings){0};
    }
    size_t size = fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (bytes == MAP_FAILED) {
        return (Strings){0};
    }
    Strings images = images_in_bytes((Bytes){bytes, size}, name);
    munmap(bytes, size);
    return images;
}

static void search_data_files(const Program *program, const char *name, Failure *failure) {
    array_each (file, &program->sources) {
        const Source *source = *file;
        if (source->kind == SOURCE_DATA && !failure->images.count) {
            failure->images = source->text ? images_in_bytes((Bytes){source->text, source->size}, name)
                                           : images_in_file(source->backing, name);
            string_set(&failure->holder, failure->images.count ? string_copy(path_name(source->path)) : NULL);
        }
    }
}

/* The innermost module on the stack that has such code. */
static void search_modules(const json_t *stack, const char *name, Failure *failure) {
    const char *previous = NULL;
    for (size_t index = 0; !failure->images.count && index < json_array_size(stack); index++) {
        const char *module = json_get_string(json_array_get(stack, index), "path");
        if (module && *module == '/' && !string_equal(module, previous) &&
            !pattern_search("/lib(cuda|cudart|cupti)\\.so", module, NULL)) {
            failure->images = images_in_file(module, name);
            string_set(&failure->holder, failure->images.count ? string_copy(path_name(module)) : NULL);
        }
        previous = module;
    }
}

const Step *kernel_images_find(const Evidence *evidence, const ObservedFailure *sighting, Failure *failure) {
    const Program *program = evidence->request.program;
    const json_t *stack = json_object_get(sighting->event, "stack");
    const Step *step = compiling_step(program, stack);
    strings_free(&failure->images);
    if (step) {
        const char *library = library_of(&program->recipe, step);
        string_set(&failure->holder, string_copy(path_name(library ? library : step_unit(step))));
        failure->images = images_of_step(step);
        return step;
    }
    const char *name = json_get_string(sighting->event, "kernel");
    name = name ? name : failure->kernel ? failure->kernel : json_get_string(sighting->event, "symbol");
    if (name) {
        search_modules(stack, name, failure);
        search_data_files(program, name, failure);
    }
    search_modules(stack, NULL, failure);
    search_data_files(program, NULL, failure);
    return NULL;
}
