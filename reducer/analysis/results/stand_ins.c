#include "analysis/results/stand_ins.h"

#include "analysis/cause/terms.h"
#include "analysis/results/printing.h"
#include "analysis/text/wraps.h"
#include "base/pattern.h"

/* Some 20 ms, which the host does not need to come from one launch to the next. */
#define DELAY "for (long start = clock64(); clock64() - start < 40000000;); "
/* Loading a kernel may wait for those that run, and would hide the race at its first launch. */
#define EAGER_LOADING "CUDA_MODULE_LOADING=EAGER"

typedef enum HazardUse { BUFFER_IS_READ, BUFFER_MAY_BE_WRITTEN, BUFFER_IS_WRITTEN } HazardUse;

/* The consumer is NULL if it is no kernel. */
typedef struct Hazard {
    const Decl *producer, *consumer; /* their parameters */
    bool producer_writes;
    unsigned rank;
} Hazard;

typedef struct StandInWriter {
    const DeclGraph *graph;
    Hazard hazard;
    Edits edits;
    Arena arena;
} StandInWriter;

static bool has_own_body(const Decl *decl) {
    return decl_is(decl, DECL_IS_KERNEL) && !decl_is(decl, DECL_FROM_MACRO) && !span_is_empty(decl->body) &&
           !source_is_dependency(decl->source);
}

static bool has_written_sizes(const Code *launch) {
    return launch && launch->kind == CODE_LAUNCH && launch->configuration.count >= 2 &&
           !span_equal(launch->configuration.items[0]->span, launch->configuration.items[1]->span);
}

static const Decl *kernel_of(const DeclGraph *graph, const Precursors *calls, size_t index) {
    const Frame *site =
        index < calls->count ? failure_site(&(Failure){.stack = calls->items[index].stack}) : NULL;
    const Code *launch = site ? graph_code_of(graph, site, calls->items[index].call) : NULL;
    return has_written_sizes(launch) && launch->target && has_own_body(launch->target) ? launch->target
                                                                                       : NULL;
}

static const Decl *pointer_parameter(const Decl *kernel, int index) {
    const Decl *parameter = kernel && index >= 0 && (size_t)index < kernel->parameters.count
                                ? kernel->parameters.items[index]
                                : NULL;
    return parameter && parameter->type->kind == TYPE_POINTER && *parameter->name ? parameter : NULL;
}

static HazardUse use_of(const Decl *parameter) {
    HazardUse most = BUFFER_IS_READ;
    array_each (use, &parameter->uses) {
        const Code *element = (*use)->code ? (*use)->code->parent : NULL;
        bool is_element = element && code_container(element) == (*use)->code;
        HazardUse own = !is_element                     ? BUFFER_MAY_BE_WRITTEN
                        : code_is_written(element)      ? BUFFER_IS_WRITTEN
                        : type_is_number(element->type) ? BUFFER_IS_READ
                                                        : BUFFER_MAY_BE_WRITTEN;
        most = own > most && !parameter->type->points_to_const ? own : most;
    }
    return most;
}

/* One that a side is seen to write comes first, and of those, one that the producer writes. */
static Hazard likeliest_hazard(const DeclGraph *graph, const Precursors *calls,
                               const SharedBuffers *buffers) {
    Hazard best = {0};
    array_each (buffer, buffers) {
        Hazard hazard = {.producer = pointer_parameter(kernel_of(graph, calls, 0), buffer->producer),
                         .consumer = pointer_parameter(kernel_of(graph, calls, 1), buffer->consumer)};
        if (!hazard.producer || (buffer->consumer >= 0 && !hazard.consumer)) {
            continue;
        }
        HazardUse first = use_of(hazard.producer),
                  second = hazard.consumer ? use_of(hazard.consumer) : BUFFER_IS_READ;
        hazard.producer_writes = first >= second;
        hazard.rank = !first && !second ? 0 : hazard.producer_writes ? 2 * first : 2 * second - 1;
        best = hazard.rank > best.rank ? hazard : best;
    }
    return best;
}

static bool points_to_number(const Decl *parameter) {
    const char *type = parameter->type->canonical;
    return type &&
           pattern_search("\\A(const )?((un)?signed |long |short )*(char|short|int|long|float|double) \\*\\z",
                          type, NULL);
}

/* Within one kernel, the compiler must not pass the value from the write on to the read. */
static const char *access_to(StandInWriter *writer, const Decl *parameter) {
    const Hazard *hazard = &writer->hazard;
    bool is_one_kernel = hazard->consumer && hazard->consumer->parent == hazard->producer->parent;
    bool is_plain =
        points_to_number(hazard->producer) && (!hazard->consumer || points_to_number(hazard->consumer));
    return arena_format(&writer->arena, "*%s%s",
                        is_one_kernel ? "(volatile char *)"
                        : is_plain    ? ""
                                      : "(char *)",
                        parameter->name);
}

static const char *write_to(StandInWriter *writer, const Decl *parameter) {
    return arena_format(&writer->arena, "static int turn; %s = ++turn; ", access_to(writer, parameter));
}

static const char *print_of(StandInWriter *writer, const Decl *parameter) {
    return arena_format(&writer->arena, "printf(\"" COMPARED_START "%%d\\n\", (int)%s); ",
                        access_to(writer, parameter));
}

static const char *body_of(StandInWriter *writer, const Decl *kernel) {
    const Hazard *hazard = &writer->hazard;
    const Decl *first = hazard->producer->parent == kernel ? hazard->producer : NULL,
               *second = hazard->consumer && hazard->consumer->parent == kernel ? hazard->consumer : NULL;
    Arena *arena = &writer->arena;
    if (first && first == second) {
        return arena_format(arena, "%s" DELAY "%s", write_to(writer, first), print_of(writer, first));
    }
    bool writes = hazard->producer_writes;
    return arena_format(arena, "%s%s%s",
                        !second  ? ""
                        : writes ? print_of(writer, second)
                                 : write_to(writer, second),
                        first ? DELAY : "",
                        !first   ? ""
                        : writes ? write_to(writer, first)
                                 : print_of(writer, first));
}

static void replace(StandInWriter *writer, const Source *source, Span span, const char *text, Mark mark) {
    array_push(
        &writer->edits,
        replacement_edit(source, span, (Piece){source, span, .text = text, .mark = mark}, &writer->arena));
}

static void launch_one_thread(StandInWriter *writer, const Decl *kernel) {
    array_each (use, &kernel->uses) {
        const Code *launch = use_call(*use);
        for (size_t i = 0; has_written_sizes(launch) && i < 2; i++) {
            replace(writer, launch->source, launch->configuration.items[i]->span, "1", MARK_NONE);
        }
    }
}

static void replace_kernels(StandInWriter *writer) {
    array_each (slot, &writer->graph->decls) {
        const Decl *kernel = *slot;
        if (!has_own_body(kernel)) {
            continue;
        }
        const char *body = body_of(writer, kernel);
        replace(writer, kernel->source, (Span){kernel->body.start + 1, kernel->body.end - 1}, body,
                *body ? MARK_CAUSE : MARK_NONE);
        if (*body) {
            launch_one_thread(writer, kernel);
        }
    }
}

static char *account_of(const Hazard *hazard) {
    const char *first = hazard->producer->parent->name;
    if (!hazard->consumer) {
        return string_format("In place of its work, %s waits and then writes to %s.", first,
                             hazard->producer->name);
    }
    if (hazard->consumer->parent == hazard->producer->parent) {
        return string_format("In place of its work, %s waits, and writes and prints what is in %s.", first,
                             hazard->producer->name);
    }
    const char *prints = "prints what is in", *writes = "writes to";
    return string_format("In place of their work, %s waits and then %s %s, and %s %s it.", first,
                         hazard->producer_writes ? writes : prints, hazard->producer->name,
                         hazard->consumer->parent->name, hazard->producer_writes ? prints : writes);
}

StandIns stand_ins_add(const DeclGraph *graph, const Precursors *calls, const SharedBuffers *buffers,
                       const Frames *reported) {
    StandInWriter writer = {.graph = graph, .hazard = likeliest_hazard(graph, calls, buffers)};
    const Hazard *hazard = &writer.hazard;
    if (!hazard->rank) {
        return (StandIns){0};
    }
    Recipe recipe = recipe_copy(&graph->program->recipe);
    replace_kernels(&writer);
    if (hazard->consumer) {
        const Decl *printer = (hazard->producer_writes ? hazard->consumer : hazard->producer)->parent;
        printing_make_room(graph, printer->source, printer->whole.start, reported, &recipe, &writer.edits,
                           &writer.arena);
    }
    strings_add_new(&recipe.environment, EAGER_LOADING);
    array_push(&writer.edits, {.kind = EDIT_SET_RECIPE, .recipe = &recipe});
    StandIns stand_ins = {program_apply(graph->program, writer.edits.items, writer.edits.count),
                          hazard->consumer != NULL, account_of(hazard)};
    array_free(&writer.edits);
    arena_free(&writer.arena);
    recipe_free(&recipe);
    return stand_ins;
}
