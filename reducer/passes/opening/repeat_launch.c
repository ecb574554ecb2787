/* Replaces the whole project by a main that repeats the failing call on the guilty kernel. Whether an image
 * loads or a launch is allowed seldom depends on how the program came to launch it, and the program that
 * did so (Python, an inference server) may not even be part of the project. */
#include <ctype.h>
#include <inttypes.h>

#include "passes/kit/fresh_program.h"
#include "passes/kit/guilty_kernel.h"
#include "passes/kit/steps.h"
#include "passes/pass.h"
#include "program/lexical.h"

/* The calls that take a kernel, apart from a launch. $kernel and $PARAMETER are filled in. */
static const struct {
    const char *call, *setup, *arguments;
} kernel_calls[] = {
    {"cudaFuncGetAttributes", "cudaFuncAttributes attributes;", "&attributes, $kernel"},
    {"cudaFuncSetAttribute", NULL, "$kernel, $attr, $value"},
    {"cudaFuncSetCacheConfig", NULL, "$kernel, cudaFuncCachePreferNone"},
    {"cudaOccupancyMaxActiveBlocksPerMultiprocessor", "int blocks;", "&blocks, $kernel, 1, 0"},
    {"cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags", "int blocks;", "&blocks, $kernel, 1, 0, 0"},
};

/* By their values in cudaFuncAttribute. */
static const char *const attribute_names[] = {
    [8] = "MaxDynamicSharedMemorySize",     [9] = "PreferredSharedMemoryCarveout",
    [10] = "ClusterDimMustBeSet",           [11] = "RequiredClusterWidth",
    [12] = "RequiredClusterHeight",         [13] = "RequiredClusterDepth",
    [14] = "NonPortableClusterSizeAllowed", [15] = "ClusterSchedulingPolicyPreference"};

typedef struct Repeat {
    const Program *program;
    const Failure *failure;
    GuiltyKernel kernel;
    Excerpt site;
    const char *setup, *arguments; /* from kernel_calls; NULL for a launch */
    Proposals *out;
} Repeat;

/* Where the call is made. */
typedef enum Caller {
    CALLER_MAIN,
    CALLER_GLOBAL,         /* a global's constructor, in the kernel's unit */
    CALLER_EARLIER_GLOBAL, /* the same, in a unit that is linked before the kernel's */
} Caller;

static const char *spell_attribute(const char *number, Arena *arena) {
    size_t index = strtoul(number, NULL, 10);
    return index < COUNT_OF(attribute_names) && attribute_names[index]
               ? arena_format(arena, "cudaFuncAttribute%s", attribute_names[index])
               : arena_format(arena, "cudaFuncAttribute(%s)", number);
}

/* NULL if a value is not known. */
static const char *fill_in(const Repeat *repeat, const char *form, const char *kernel) {
    Arena *arena = &repeat->out->arena;
    const char *text = "";
    for (const char *mark; (mark = strchr(form, '$'));) {
        const char *name = arena_copy(arena, mark + 1, strcspn(mark + 1, ",) "));
        const char *value = string_equal(name, "kernel") ? kernel : origin_value(repeat->failure, name);
        if (!value) {
            return NULL;
        }
        value = string_equal(name, "attr") ? spell_attribute(value, arena) : value;
        text = arena_format(arena, "%s%.*s%s", text, (int)(mark - form), form, value);
        form = mark + 1 + strlen(name);
    }
    return arena_format(arena, "%s%s", text, form);
}

static bool choose_call(Repeat *repeat) {
    for (size_t row = 0; row < COUNT_OF(kernel_calls); row++) {
        if (string_equal(repeat->failure->call, kernel_calls[row].call)) {
            repeat->setup = kernel_calls[row].setup;
            repeat->arguments = kernel_calls[row].arguments;
            return fill_in(repeat, repeat->arguments, "") != NULL;
        }
    }
    return string_equal(repeat->failure->call, "cudaLaunchKernel");
}

static const char *seen_geometry(const Repeat *repeat) {
    Arena *arena = &repeat->out->arena;
    const Launch *launch = &repeat->failure->launch;
    if (!launch->known) {
        return "1, 1";
    }
    const char *shared = launch->shared_bytes ? arena_format(arena, ", %" PRIu64, launch->shared_bytes) : "";
    return arena_format(arena, "%s, %s%s", origin_extent(arena, launch->grid),
                        origin_extent(arena, launch->block), shared);
}

static const char *spell_call(const Repeat *repeat, const char *kernel, const char *geometry,
                              size_t parameter_count) {
    Arena *arena = &repeat->out->arena;
    if (repeat->arguments) {
        return arena_format(arena, "%s(%s);", repeat->failure->call,
                            fill_in(repeat, repeat->arguments, kernel));
    }
    const char *defaults = parameter_count > 0 ? "{}" : "";
    for (size_t index = 1; index < parameter_count; index++) {
        defaults = arena_format(arena, "%s, {}", defaults);
    }
    return arena_format(arena, "%s<<<%s>>>(%s);", kernel, geometry, defaults);
}

static void write_for(Proposals *out, const char *text, Excerpt origin) {
    if (origin.source) {
        proposals_write_for(out, text, origin.source, origin.span);
    } else {
        proposals_write(out, text);
    }
}

/* The call has a line to itself, as its origin is found by its line. */
static void write_call(const Repeat *repeat, const char *indent, const char *call) {
    Proposals *out = repeat->out;
    if (repeat->setup) {
        proposals_write(out, arena_format(&out->arena, "%s%s\n", indent, repeat->setup));
    }
    proposals_write(out, indent);
    write_for(out, call, repeat->site);
    proposals_write(out, "\n");
}

static void write_main(const Repeat *repeat, const char *call) {
    proposals_write(repeat->out, "\nint main() {\n");
    write_call(repeat, "    ", call);
    proposals_write(repeat->out, "}\n");
}

/* The class of the outermost constructor on the stack, which is that of the global. */
static const char *global_class(const Failure *failure, Arena *arena) {
    const char *name = "Startup";
    array_each (frame, &failure->stack) {
        Strings parts = strings_split(frame->file && frame->function ? frame->function : "", ":");
        if (parts.count > 1 && string_equal(parts.items[parts.count - 2], parts.items[parts.count - 1])) {
            name = arena_string(arena, *array_last(&parts));
        }
        strings_free(&parts);
    }
    return name;
}

static void write_global(const Repeat *repeat, const char *call) {
    Proposals *out = repeat->out;
    const char *type = global_class(repeat->failure, &out->arena);
    const char *name = isupper((unsigned char)type[0])
                           ? arena_format(&out->arena, "%c%s", tolower((unsigned char)type[0]), type + 1)
                           : "global";
    proposals_write(out, arena_format(&out->arena, "\nstruct %s {\n    %s() {\n", type, type));
    write_call(repeat, "        ", call);
    proposals_write(out, arena_format(&out->arena, "    }\n} %s;\n\nint main() {}\n", name));
}

static Caller original_caller(const Repeat *repeat) {
    if (!repeat->failure->before_main) {
        return CALLER_MAIN;
    }
    const char *outermost = NULL;
    array_each (frame, &repeat->failure->stack) {
        outermost = frame->file ? frame->file : outermost;
    }
    return string_equal(outermost, step_unit(repeat->kernel.step)) ? CALLER_GLOBAL : CALLER_EARLIER_GLOBAL;
}

static void propose_empty_kernel(const Repeat *repeat, Caller caller, const char *geometry,
                                 const char *attributes) {
    Proposals *out = repeat->out;
    const char *name = repeat->failure->kernel, *call = spell_call(repeat, name, geometry, 0);
    const char *head = arena_format(&out->arena, "__global__ void %s%s()", attributes, name);
    const char *stem = file_stem(&out->arena, step_unit(repeat->kernel.step));
    Recipe *recipe = fresh_program_begin(repeat->program, repeat->out);
    if (caller == CALLER_EARLIER_GLOBAL) {
        fresh_program_add_unit(recipe, repeat->kernel.step, "main", out);
        proposals_write(out, arena_format(&out->arena, "%s;\n", head));
        write_global(repeat, call);
        stem = string_equal(stem, "main") ? "kernel" : stem;
    }
    fresh_program_add_unit(recipe, repeat->kernel.step, stem, out);
    write_for(out, arena_format(&out->arena, "%s {}", head), repeat->kernel.name);
    proposals_write(out, "\n");
    if (caller == CALLER_MAIN) {
        write_main(repeat, call);
    } else if (caller == CALLER_GLOBAL) {
        write_global(repeat, call);
    }
    fresh_program_add_link(recipe, repeat->kernel.step);
    fresh_program_remove_others(repeat->program, recipe, &(Sources){0}, repeat->out);
}

static void replace_main(const Repeat *repeat) {
    const Source *unit = repeat->kernel.closure.items[0];
    const Tokens *tokens = tokens_of(unit);
    for (size_t index = 0; index < tokens->count; index++) {
        if (!lexical_is(unit, index, "int") || !lexical_is(unit, index + 1, "main")) {
            continue;
        }
        size_t body = lexical_closing(unit, index + 2) + 1, end = lexical_closing(unit, body);
        if (lexical_is(unit, body, "{") && end > body) {
            proposals_delete(repeat->out, unit,
                             (Span){tokens->items[index].span.start, tokens->items[end].span.end});
        }
    }
    proposals_rewrite(repeat->out, unit, (Span){(uint32_t)unit->size, (uint32_t)unit->size});
    const Failure *failure = repeat->failure;
    char *name = failure_kernel_spelling(failure);
    write_main(repeat, spell_call(repeat, name, seen_geometry(repeat), repeat->kernel.parameter_count));
    free(name);
}

/* The unit's host code may call into other units; the linker drops it unseen, as nothing calls it. */
static void propose_real_unit(const Repeat *repeat) {
    Recipe *recipe = fresh_program_begin(repeat->program, repeat->out);
    Step step = step_copy(repeat->kernel.step);
    bool alone = steps_count_kind(&repeat->program->recipe, STEP_COMPILE) == 1;
    if (!alone && !step.compiler) {
        array_push(&step.arguments, argument_new(ARGUMENT_HOST_COMPILER, "-Xcompiler",
                                                 "-ffunction-sections,-fdata-sections", true, NULL));
    }
    array_push(&recipe->steps, step);
    fresh_program_add_link(recipe, repeat->kernel.step);
    if (!alone) {
        array_push(&array_last(&recipe->steps)->arguments,
                   argument_new(ARGUMENT_LINKER, "-Xlinker", "--gc-sections", true, NULL));
    }
    replace_main(repeat);
    fresh_program_remove_others(repeat->program, recipe, &repeat->kernel.closure, repeat->out);
}

/* The shared library that holds the step's output, directly or through an archive. */
static const Step *library_holding(const Recipe *recipe, const Step *held) {
    array_each (step, &recipe->steps) {
        if (step_reads(step, held->output) && step->kind == STEP_SHARED) {
            return step;
        }
        held = step_reads(step, held->output) && step->kind == STEP_ARCHIVE ? step : held;
    }
    return NULL;
}

/* For a project without an executable: the library, with all that it needs, is linked as one. */
static void propose_library_as_program(const Repeat *repeat) {
    const Recipe *base = &repeat->program->recipe;
    const Step *library = library_holding(base, repeat->kernel.step);
    if (!library || steps_count_kind(base, STEP_LINK) > 0 || steps_reading(base, library->output) > 0 ||
        steps_count_kind(base, STEP_COMPILE) == 1) {
        return;
    }
    proposals_begin(repeat->out);
    Recipe *recipe = proposals_change_recipe(repeat->out, base);
    Step *link = recipe_step(recipe, library->output);
    link->kind = STEP_LINK;
    string_set(&link->output, string_copy("app"));
    fresh_program_run_app(recipe);
    replace_main(repeat);
    array_each (source, &repeat->program->sources) {
        if ((*source)->kind == SOURCE_DATA && steps_reading(base, (*source)->path) == 0) {
            proposals_remove_file(repeat->out, (*source)->path);
        }
    }
}

static void propose(const PassInput *input, Proposals *out) {
    const Failure *failure = input->failure;
    Repeat repeat = {.program = input->program, .failure = failure, .out = out};
    if (failure->phase != PHASE_HOST || !failure->kernel || !choose_call(&repeat) ||
        !guilty_kernel_find(input->program, failure, &out->arena, &repeat.kernel)) {
        return;
    }
    repeat.site = origin_line(input->program, failure_site(failure));
    Caller caller = original_caller(&repeat);
    const char *geometry = seen_geometry(&repeat);

    propose_empty_kernel(&repeat, CALLER_MAIN, "1, 1", "");
    if (caller != CALLER_MAIN) {
        propose_empty_kernel(&repeat, caller, "1, 1", "");
    }
    if (!string_equal(geometry, "1, 1") || *repeat.kernel.attributes) {
        propose_empty_kernel(&repeat, CALLER_MAIN, geometry, repeat.kernel.attributes);
    }
    if (repeat.kernel.name.source && repeat.kernel.closure.items[0]->kind == SOURCE_CODE) {
        propose_real_unit(&repeat);
        propose_library_as_program(&repeat);
    }
    array_free(&repeat.kernel.closure);
}

/* A real unit grows by its main, and is still the better start. */
const Pass pass_repeat_launch = {
    .name = "repeat-launch", .style = PASS_CHOOSE, .may_grow = true, .propose = propose};
