#include "intake/snapshot/source/kernel_source.h"

#include "base/parallel.h"
#include "intake/snapshot/source/kernel_main.h"
#include "intake/snapshot/source/kernel_variables.h"
#include "intake/snapshot/source/source_cause.h"
#include "program/lexical.h"

typedef struct LaunchSource {
    KernelFile file;
    KernelParameters parameters;
    Error why;
    Arena arena;
    size_t same_as; /* the first launch of this kernel, which alone has the members above */
} LaunchSource;

struct KernelSource {
    KernelContext context;
    Error *unit_errors;
    LaunchSource *launches;
    const char **ptx;
};

static void expand_unit(void *context, size_t index) {
    KernelSource *source = context;
    source->context.expansions[index] = expansion_of(
        &source->context.request, &source->context.units.all.items[index], &source->unit_errors[index]);
}

static void compile_launch(void *context, size_t index) {
    KernelSource *source = context;
    LaunchSource *launch = &source->launches[index];
    if (launch->same_as == index && kernel_file_find(&source->context, index, &launch->file, &launch->why)) {
        launch->parameters = kernel_parameters_of(&source->context, &launch->file, &launch->arena);
    }
}

static size_t first_launch_of_kernel(const Snapshot *snapshot, size_t index) {
    const SnapshotLaunch *launches = snapshot->launches.items;
    size_t first = 0;
    while (launches[first].code != launches[index].code ||
           !string_equal(launches[first].kernel, launches[index].kernel)) {
        first++;
    }
    return first;
}

static void explain_lack(const KernelSource *source, size_t index, Error *why) {
    error_set(why, "%s", source->launches[source->launches[index].same_as].why.message);
    for (size_t i = 0; i < source->context.units.all.count; i++) {
        if (source->context.units.of_launch.items[index] >> i & 1 && source->unit_errors[i].message) {
            error_set(why, "%s", source->unit_errors[i].message);
        }
    }
}

KernelSource *kernel_source_new(const KernelSourceRequest *request, Error *why) {
    size_t count = request->snapshot->launches.count, jobs = request->jobs ? request->jobs : 1;
    KernelSource *source = memory_new(sizeof *source);
    KernelContext *context = &source->context;
    context->request = *request;
    context->units = kernel_units_find(request);
    context->expansions = memory_new((context->units.all.count + 1) * sizeof *context->expansions);
    source->unit_errors = memory_new((context->units.all.count + 1) * sizeof *source->unit_errors);
    parallel_for(context->units.all.count, jobs, expand_unit, source);
    context->outline = unit_outline_new(&context->units, context->expansions);
    source->launches = memory_new(count * sizeof *source->launches);
    source->ptx = memory_new(count * sizeof *source->ptx);
    for (size_t i = 0; i < count; i++) {
        source->launches[i].same_as = first_launch_of_kernel(request->snapshot, i);
    }
    parallel_for(count, jobs, compile_launch, source);
    for (size_t i = 0; i < count; i++) {
        source->ptx[i] = source->launches[source->launches[i].same_as].file.ptx;
    }
    if (!source->ptx[count - 1]) {
        explain_lack(source, count - 1, why);
        kernel_source_delete(source);
        return NULL;
    }
    return source;
}

void kernel_source_delete(KernelSource *source) {
    if (!source) {
        return;
    }
    KernelContext *context = &source->context;
    for (size_t i = 0; i < context->request.snapshot->launches.count; i++) {
        kernel_file_free(&source->launches[i].file);
        kernel_parameters_free(&source->launches[i].parameters);
        error_free(&source->launches[i].why);
        arena_free(&source->launches[i].arena);
    }
    for (size_t i = 0; i < context->units.all.count; i++) {
        expansion_free(&context->expansions[i]);
        error_free(&source->unit_errors[i]);
    }
    unit_outline_delete(context->outline);
    kernel_units_free(&context->units);
    free(context->expansions);
    free(source->unit_errors);
    free(source->launches);
    free(source->ptx);
    free(source);
}

char *kernel_source_whole_ptx(const KernelSourceRequest *request) {
    enum { MOST_UNITS_TRIED = 2 };
    KernelUnits units = kernel_units_find(request);
    char *ptx = NULL;
    for (size_t i = 0, tried = 0; !ptx && i < units.all.count && tried < MOST_UNITS_TRIED; i++) {
        if (*array_last(&units.of_launch) >> i & 1) {
            ptx = kernel_unit_ptx(request, &units.all.items[i], array_last(&request->snapshot->launches));
            tried++;
        }
    }
    kernel_units_free(&units);
    return ptx;
}

const char *const *kernel_source_ptx(const KernelSource *source) {
    return source->ptx;
}

static const LaunchSource *source_of(const KernelSource *source, const ReplayLaunch *launch) {
    return &source
                ->launches[source
                               ->launches[launch->original - source->context.request.snapshot->launches.items]
                               .same_as];
}

static void mention_variables(const Replay *replay, Text *mentions) {
    array_each (buffer, &replay->buffers) {
        bool is_pointed_to = false;
        array_each (element, &replay->elements) {
            is_pointed_to |= element->bits - buffer->address < buffer->size;
        }
        array_each (launch, &replay->launches) {
            array_each (bytes, &launch->parameters) {
                for (size_t at = 0; at + sizeof(uint64_t) <= bytes->size; at += sizeof(uint64_t)) {
                    uint64_t word;
                    memcpy(&word, bytes->bytes + at, sizeof word);
                    is_pointed_to |= word - buffer->address < buffer->size;
                }
            }
        }
        if (buffer->variable && is_pointed_to) {
            char *name = symbol_spelling(buffer->variable);
            text_format(mentions, "%s;\n", name);
            free(name);
        }
    }
}

/* The Replay is a copy with its own buffers. */
static const Source *write_file(const KernelSource *source, Replay *replay, const FaultStory *story,
                                KernelForm form, UnitSet units, IncludeLevel level) {
    const Snapshot *snapshot = source->context.request.snapshot;
    UnitExcerpt excerpt = excerpt_new(source->context.outline, units, foreign_at(level));
    excerpt_cut_to_cause(&excerpt, replay, form);
    Array(MainLaunch) launches = {0};
    Arena arena = {0};
    Items kernels = {0};
    Text mentions = {0};
    array_each (launch, &replay->launches) {
        const LaunchSource *found = source_of(source, launch);
        size_t repeats = 0;
        array_each (other, &replay->launches) {
            repeats += source_of(source, other) == found;
        }
        ArgumentChoice choice = {&source->context,
                                 &found->file,
                                 &found->parameters,
                                 launch,
                                 .drops_unused = form != KERNEL_FORM_WHOLE,
                                 .flattens_views = form != KERNEL_FORM_WHOLE && repeats == 1};
        array_push(&launches, kernel_arguments_choose(&choice, &excerpt, &arena));
        array_each (kernel, &found->file.definitions) {
            array_push(&kernels, *kernel);
        }
        text_format(&mentions, "%s;\n", found->file.instance + strcspn(found->file.instance, "<"));
    }
    if (story && story->kind == FAULT_OUT_OF_BOUNDS && story->size && !story->values.count) {
        kernel_arguments_keep_count(array_last(&launches), array_last(&replay->launches)->original,
                                    story->place.allocation / story->size, &excerpt);
    }
    if (story && (form != KERNEL_FORM_WHOLE || replay->hangs) && !replay->needs_allocations) {
        /* What is overrun stays an allocation, whose bounds the sanitizer knows and the compiler does not. */
        kernel_variables_make(replay, launches.items, &excerpt,
                              story->address - (uint64_t)story->place.offset, &mentions, &arena);
    }
    array_each (launch, &launches) {
        kernel_arguments_drop(launch, &excerpt);
    }
    mention_variables(replay, &mentions);
    excerpt_reach(&excerpt, &kernels, text_string(&mentions));
    const Source *main =
        kernel_main(replay, launches.items, &excerpt, snapshot_hangs(snapshot) ? 0 : snapshot->error);
    SourceBuilder *builder = source_builder_new();
    kernel_text_write(&source->context, &excerpt, level, main->text, false, builder);
    source_builder_copy(builder, main, span_of_file(main));
    source_release(main);
    array_each (launch, &launches) {
        array_free(&launch->arguments);
    }
    array_free(&launches);
    array_free(&kernels);
    arena_free(&arena);
    text_free(&mentions);
    excerpt_free(&excerpt);
    return source_builder_finish(builder, "repro.cu", SOURCE_CODE, false);
}

static Recipe recipe_for(const KernelSource *source, const Replay *replay, IncludeLevel level,
                         const Source *file) {
    Step compile = {.kind = STEP_COMPILE, .output = string_copy("repro.o")};
    Step link = {.kind = STEP_LINK, .output = string_copy("app")};
    array_each (launch, &replay->launches) {
        kernel_flags_add(&source->context, source_of(source, launch)->file.unit, level, file, &compile);
    }
    array_each (argument, &compile.arguments) {
        if (argument->role == ARGUMENT_ARCHITECTURE || argument->role == ARGUMENT_RELOCATABLE ||
            string_starts(argument->option, "-ccbin")) {
            array_push(&link.arguments, argument_copy(argument));
        }
    }
    array_push(&compile.arguments, argument_input(file->path));
    array_push(&link.arguments, argument_input(compile.output));
    Recipe recipe = {.run = string_copy("./app"), .is_sealed = true, .fits_one_gpu = true};
    array_push(&recipe.steps, compile);
    array_push(&recipe.steps, link);
    return recipe;
}

/* The same Replay, in which each launch that stored a bad value has only those stores as its cause. */
static Replay with_only_stores(const Replay *replay, const FaultStory *story, Arena *arena) {
    Replay narrow = *replay;
    narrow.launches.items = arena_new(arena, replay->launches.count * sizeof(ReplayLaunch));
    memcpy(narrow.launches.items, replay->launches.items, replay->launches.count * sizeof(ReplayLaunch));
    array_each (launch, &narrow.launches) {
        KernelLines stores = {.items = arena_new(arena, (story->values.count + 1) * sizeof(KernelLine))};
        array_each (value, &story->values) {
            if (value->writer == launch->original && value->written_at.file) {
                stores.items[stores.count++] = value->written_at;
            }
        }
        launch->cause = stores.count ? stores : launch->cause;
    }
    return narrow;
}

const Program *kernel_source_program(const KernelSource *source, const Replay *replay,
                                     const FaultStory *story, KernelForm form, Error *why) {
    UnitSet units = 0;
    IncludeLevel level = INCLUDES_GUESSED;
    array_each (launch, &replay->launches) {
        const LaunchSource *found = source_of(source, launch);
        if (!found->file.ptx) {
            explain_lack(source, (size_t)(found - source->launches), why);
            return NULL;
        }
        if (found->parameters.count != launch->parameters.count) {
            error_set(why, "the source of %s has other parameters than its launch", found->file.instance);
            return NULL;
        }
        units |= found->file.units;
        level = found->file.level > level ? found->file.level : level;
    }
    Arena arena = {0};
    Replay chosen = story && form == KERNEL_FORM_VALUE ? with_only_stores(replay, story, &arena) : *replay;
    size_t bytes = replay->buffers.count * sizeof(ReplayBuffer);
    chosen.buffers.items = bytes ? memcpy(arena_new(&arena, bytes), replay->buffers.items, bytes) : NULL;
    const Source *file = write_file(source, &chosen, story, form, units, level);
    arena_free(&arena);
    Sources sources = {0};
    array_push(&sources, file);
    const Program *project = source->context.request.project;
    for (size_t i = 0; level == INCLUDES_LIBRARIES && project && i < project->sources.count; i++) {
        if (source_is_dependency(project->sources.items[i])) {
            array_push(&sources, source_retain(project->sources.items[i]));
        }
    }
    return program_new(sources, recipe_for(source, replay, level, file));
}
