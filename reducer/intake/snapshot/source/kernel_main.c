#include "intake/snapshot/source/kernel_main.h"

#include <inttypes.h>

#include "intake/snapshot/source/kernel_literals.h"
#include "intake/snapshot/source/kernel_texture.h"
#include "intake/snapshot/source/nan_check.h"
#include "program/lexical.h"

enum { WIDEST_ACCESS = 32, SHARED_WITHOUT_OPT_IN = 48 << 10, MISALIGNED_ADDRESS = 716 };

/* The variable that points to a buffer. */
typedef struct BufferName {
    const char *name, *pointee; /* NULL until something points to it */
    uint64_t start;             /* the address in the snapshot that the variable stands for */
    bool is_cause, has_data;
} BufferName;

/* An argument that is declared before its launch. */
typedef struct NamedNumber {
    const char *type, *name, *value;
    bool is_cause;
} NamedNumber;

typedef struct ReplayMain {
    const Replay *replay;
    const UnitExcerpt *excerpt;
    const SnapshotLaunch *launch; /* whose arguments are being written */
    BufferName *buffers;
    Map names; /* those taken; of a number, to its declaration, and of a structure, to its bytes */
    Array(NamedNumber) numbers; /* of that launch */
    SourceBuilder *data, *launches;
    Arena arena;
} ReplayMain;

__attribute__((format(printf, 3, 4))) static void put(SourceBuilder *out, bool is_cause, const char *format,
                                                      ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = string_vformat(format, arguments);
    va_end(arguments);
    source_builder_write(out, text, strlen(text), (Place){0});
    if (is_cause && *text) {
        source_builder_mark(out, strlen(text), MARK_CAUSE);
    }
    free(text);
}

static bool is_declared(const ReplayMain *writer, const char *name) {
    array_each (item, outline_named(writer->excerpt->outline, name)) {
        if (writer->excerpt->is_kept[(*item)->index] && !(*item)->owner) {
            return true;
        }
    }
    return map_has(&writer->excerpt->new_names, name);
}

static const char *fresh_name(ReplayMain *writer, const char *wanted) {
    const char *name = wanted;
    for (unsigned number = 2; map_has(&writer->names, name) || is_declared(writer, name); number++) {
        name = arena_format(&writer->arena, "%s%u", wanted, number);
    }
    map_put(&writer->names, name, NULL);
    return name;
}

/* The address as a pointer to `pointee`, or to anything if that is "void". A buffer is named by its first
 * use. */
static const char *pointer_to(ReplayMain *writer, uint64_t address, const char *pointee, const char *name,
                              bool is_cause) {
    Arena *arena = &writer->arena;
    const ReplayBuffer *buffer = replay_buffer_at(writer->replay, address);
    if (!buffer) {
        return address ? arena_format(arena, "(%s *)0x%" PRIx64, pointee, address) : "nullptr";
    }
    BufferName *named = &writer->buffers[buffer - writer->replay->buffers.items];
    bool is_any = string_equal(pointee, "void");
    if (!named->name) {
        named->name = fresh_name(writer, name);
        named->pointee = is_any ? "char" : pointee;
    }
    named->is_cause |= is_cause;
    uint64_t offset = address - named->start, size = value_of_type(named->pointee).size;
    bool is_same = is_any || string_equal(pointee, named->pointee);
    if (!offset) {
        return is_same ? named->name : arena_format(arena, "(%s *)%s", pointee, named->name);
    }
    bool is_whole = size && offset % size == 0;
    const char *sum = is_whole ? arena_format(arena, "%s + %" PRIu64, named->name, offset / size)
                               : arena_format(arena, "(char *)%s + %" PRIu64, named->name, offset);
    return is_any || (is_same && is_whole) ? sum : arena_format(arena, "(%s *)(%s)", pointee, sum);
}

static uint64_t bits_at(const Text *bytes, size_t offset, size_t size) {
    return part_bits(&(ValuePart){.offset = offset, .size = size}, bytes);
}

/* A number that lies in a buffer moves with it. */
static const char *word_literal(ReplayMain *writer, uint64_t bits, size_t size, ValueKind kind,
                                const char *name, bool is_cause) {
    if (size == sizeof bits && kind != VALUE_FLOAT && replay_buffer_at(writer->replay, bits)) {
        const char *pointer = pointer_to(writer, bits, "void", name, is_cause);
        return arena_format(&writer->arena, strchr(pointer, ' ') ? "(%s)(%s)" : "(%s)%s",
                            number_type(size, kind), pointer);
    }
    return number_literal(bits, size, kind, &writer->arena);
}

/* NULL unless the part is a texture's handle. A size_t, which may have the same value, is another type. */
static const char *write_texture(ReplayMain *writer, const ValuePart *part, const Text *bytes,
                                 const char *wanted, bool is_cause) {
    const SnapshotTexture *texture = string_equal(part->type, "unsigned long long")
                                         ? snapshot_texture(writer->launch, part_bits(part, bytes))
                                         : NULL;
    if (!texture || !replay_buffer_at(writer->replay, texture->address)) {
        return NULL;
    }
    const char *name = fresh_name(writer, wanted);
    const char *texels = pointer_to(writer, texture->address, "void",
                                    arena_format(&writer->arena, "%s_data", wanted), is_cause);
    put(writer->launches, false, "%s", kernel_texture_statements(texture, name, texels, &writer->arena));
    return name;
}

static const char *part_literal(ReplayMain *writer, const ValuePart *part, const Text *bytes,
                                const char *name, bool is_cause) {
    uint64_t bits = part_bits(part, bytes);
    if (part->kind == VALUE_POINTER) {
        return pointer_to(writer, bits, pointee_type(part->type, &writer->arena), name, is_cause);
    }
    return part->size == sizeof bits && part->kind != VALUE_ENUM
               ? word_literal(writer, bits, part->size, part->kind, name, is_cause)
               : part_number(part, bits, &writer->arena);
}

static const char *write_aggregate(ReplayMain *writer, const KernelParameter *parameter, const Text *bytes,
                                   bool is_cause) {
    if (map_get(&writer->names, parameter->name) == bytes->bytes) {
        return parameter->name;
    }
    const char *name = fresh_name(writer, parameter->name);
    map_put(&writer->names, name, bytes->bytes);
    put(writer->launches, false, "    %s %s{};\n", parameter->whole.type, name);
    array_each (part, &parameter->parts) {
        if (part->has_default || part_bits(part, bytes)) {
            const char *field = part_field(part, &writer->arena);
            bool matters = is_cause && excerpt_reads_field(writer->excerpt, field);
            const char *value = write_texture(writer, part, bytes, field, matters);
            value = value ? value : part_literal(writer, part, bytes, field, matters);
            put(writer->launches, matters, "    %s%s = %s;\n", name, part->path, value);
        }
    }
    return name;
}

static const char *write_words(ReplayMain *writer, const KernelParameter *parameter, const Text *bytes,
                               bool is_cause) {
    size_t size = sizeof(uint64_t);
    while (bytes->size % size || (parameter->whole.alignment && size > parameter->whole.alignment)) {
        size /= 2;
    }
    size_t count = bytes->size / size, written = count;
    while (written && !bits_at(bytes, (written - 1) * size, size)) {
        written--;
    }
    const char *name = fresh_name(writer, parameter->name);
    const char *data = arena_format(&writer->arena, "%s_data", parameter->name);
    put(writer->launches, false, "    ");
    if (parameter->whole.alignment > size) {
        put(writer->launches, false, "alignas(%zu) ", parameter->whole.alignment);
    }
    put(writer->launches, false, "%s %s[%zu] = {", number_type(size, VALUE_SIGNED), name, count);
    for (size_t i = 0; i < written; i++) {
        const char *word =
            word_literal(writer, bits_at(bytes, i * size, size), size, VALUE_SIGNED, data, is_cause);
        put(writer->launches, false, "%s%s", i ? ", " : "", word);
    }
    put(writer->launches, false, "};\n");
    return arena_format(&writer->arena, "*(%s *)%s", parameter->whole.type, name);
}

static const char *write_argument(ReplayMain *writer, const KernelParameter *parameter, const Text *bytes,
                                  bool is_cause) {
    if (parameter->whole.kind == VALUE_OPAQUE) {
        return write_words(writer, parameter, bytes, is_cause);
    }
    if (parameter->whole.kind == VALUE_AGGREGATE) {
        return write_aggregate(writer, parameter, bytes, is_cause);
    }
    const char *texture = write_texture(writer, &parameter->whole, bytes, parameter->name, is_cause);
    if (texture) {
        return texture;
    }
    const char *value = part_literal(writer, &parameter->whole, bytes, parameter->name, is_cause);
    if (parameter->whole.kind == VALUE_POINTER) {
        return value;
    }
    char *declaration = arena_format(&writer->arena, "%s = %s, %d", parameter->whole.type, value, is_cause);
    if (string_equal(map_get(&writer->names, parameter->name), declaration)) {
        return parameter->name;
    }
    const char *name = fresh_name(writer, parameter->name);
    map_put(&writer->names, name, declaration);
    array_push(&writer->numbers, {parameter->whole.type, name, value, is_cause});
    return name;
}

/* Those of one type share a declaration. */
static void write_numbers(ReplayMain *writer) {
    while (writer->numbers.count) {
        const char *type = writer->numbers.items[0].type, *comma = "";
        put(writer->launches, false, "    %s ", type);
        for (size_t i = 0; i < writer->numbers.count;) {
            NamedNumber number = writer->numbers.items[i++];
            if (string_equal(number.type, type)) {
                put(writer->launches, number.is_cause, "%s%s = %s", comma, number.name, number.value);
                array_remove(&writer->numbers, --i);
                comma = ", ";
            }
        }
        put(writer->launches, false, ";\n");
    }
    array_free(&writer->numbers);
}

static const char *extent(ReplayMain *writer, const uint32_t size[3]) {
    return size[2] > 1   ? arena_format(&writer->arena, "dim3(%u, %u, %u)", size[0], size[1], size[2])
           : size[1] > 1 ? arena_format(&writer->arena, "dim3(%u, %u)", size[0], size[1])
                         : arena_format(&writer->arena, "%u", size[0]);
}

/* Gives the name of the configuration. */
static const char *write_attributes(ReplayMain *writer, const LaunchShape *shape) {
    const char *attributes = fresh_name(writer, "attributes"), *config = fresh_name(writer, "config");
    size_t count = (shape->cluster[0] != 0) + shape->is_cooperative;
    put(writer->launches, true, "    cudaLaunchAttribute %s[%zu] = {};\n", attributes, count);
    if (shape->cluster[0]) {
        put(writer->launches, true,
            "    %s[0].id = cudaLaunchAttributeClusterDimension;\n    %s[0].val.clusterDim = {%u, %u, %u};\n",
            attributes, attributes, shape->cluster[0], shape->cluster[1], shape->cluster[2]);
    }
    if (shape->is_cooperative) {
        put(writer->launches, true,
            "    %s[%zu].id = cudaLaunchAttributeCooperative;\n    %s[%zu].val.cooperative = 1;\n",
            attributes, count - 1, attributes, count - 1);
    }
    put(writer->launches, false, "    cudaLaunchConfig_t %s = {%s, %s, %u, 0, %s, %zu};\n", config,
        extent(writer, shape->grid), extent(writer, shape->block), shape->shared_bytes, attributes, count);
    return config;
}

/* Only a graph explains why memory is used after its release: it recorded the address before. */
static bool is_recorded(const Replay *replay) {
    const ReplayLaunch *launch = array_last(&replay->launches);
    bool has_freed = false;
    array_each (buffer, &replay->buffers) {
        has_freed |= buffer->is_freed;
    }
    return has_freed && replay->launches.count == 1 && launch->original->is_in_graph &&
           !launch->shape.cluster[0] && !launch->shape.is_cooperative;
}

/* `arguments` has the text of those that are not dropped. */
static void put_arguments(ReplayMain *writer, const MainLaunch *kernel, const Strings *arguments,
                          const char *comma) {
    size_t index = 0;
    array_each (argument, &kernel->arguments) {
        if (argument->use != ARGUMENT_DROPPED) {
            put(writer->launches, argument->use == ARGUMENT_OF_CAUSE, "%s%s", comma,
                arguments->items[index++]);
            comma = ", ";
        }
    }
    put(writer->launches, false, ");\n");
}

static void write_launch(ReplayMain *writer, const ReplayLaunch *launch, const MainLaunch *kernel) {
    const LaunchShape *shape = &launch->shape;
    Strings arguments = {0};
    writer->launch = launch->original;
    array_each (argument, &kernel->arguments) {
        if (argument->use != ARGUMENT_DROPPED) {
            strings_add(&arguments, write_argument(writer, &argument->parameter, &argument->bytes,
                                                   argument->use == ARGUMENT_OF_CAUSE));
        }
    }
    write_numbers(writer);
    if (shape->shared_bytes > SHARED_WITHOUT_OPT_IN) {
        put(writer->launches, false,
            "    cudaFuncSetAttribute(%s, cudaFuncAttributeMaxDynamicSharedMemorySize, %u);\n",
            kernel->instance, shape->shared_bytes);
    }
    if (shape->cluster[0] || shape->is_cooperative) {
        const char *config = write_attributes(writer, shape);
        put(writer->launches, true, "    cudaLaunchKernelEx");
        put(writer->launches, false, "(&%s, %s", config, kernel->instance);
        put_arguments(writer, kernel, &arguments, ", ");
    } else {
        put(writer->launches, false, "    %s", kernel->instance);
        put(writer->launches, true, "<<<");
        put(writer->launches, writer->replay->is_exact || launch->has_exact_place, "%s, %s",
            extent(writer, shape->grid), extent(writer, shape->block));
        if (is_recorded(writer->replay)) {
            put(writer->launches, true, ", %u, cudaStreamPerThread", shape->shared_bytes);
        } else if (shape->shared_bytes) {
            put(writer->launches, true, ", %u", shape->shared_bytes);
        }
        put(writer->launches, false, ">>>(");
        put_arguments(writer, kernel, &arguments, "");
    }
    strings_free(&arguments);
}

/* NULL if the text has no such variable. */
static const char *variable_name(ReplayMain *writer, const ReplayBuffer *buffer) {
    char *spelling = symbol_spelling(buffer->variable);
    const char *name = arena_string(&writer->arena, spelling);
    free(spelling);
    return is_declared(writer, strrchr(name, ':') ? strrchr(name, ':') + 1 : name) ? name : NULL;
}

/* The type that the buffer's pointer gives the element, where that fits; else the one that it was read as. */
static ValuePart element_type(const ReplayMain *writer, const BufferName *buffer,
                              const ReplayElement *element) {
    static const ValueKind kinds[] = {
        [ELEMENT_UNSIGNED] = VALUE_UNSIGNED, [ELEMENT_SIGNED] = VALUE_SIGNED, [ELEMENT_FLOAT] = VALUE_FLOAT};
    ValuePart type = value_of_type(buffer->pointee ? buffer->pointee : "");
    bool points = element->size == sizeof(uint64_t) && replay_buffer_at(writer->replay, element->bits);
    if (type.size != element->size || string_equal(type.type, "bool") || string_equal(type.type, "char") ||
        (points && type.kind == VALUE_FLOAT)) {
        type = points ? value_of_type("void*")
                      : (ValuePart){.kind = kinds[element->kind], .size = element->size};
    }
    if (!type.type || !number_has_literal(element->bits, type.size, type.kind)) {
        ValueKind kind = number_has_literal(element->bits, type.size, type.kind) ? type.kind : VALUE_UNSIGNED;
        type = value_of_type(number_type(type.size, kind));
    }
    return type;
}

/* Writes the elements of one type that follow each other from `first`, and gives the one after them. */
static const ReplayElement *write_run(ReplayMain *writer, const ReplayBuffer *buffer,
                                      const ReplayElement *first) {
    BufferName *named = &writer->buffers[buffer - writer->replay->buffers.items];
    const char *variable = buffer->variable ? variable_name(writer, buffer) : NULL;
    const char *stem = !variable                ? named->name
                       : strrchr(variable, ':') ? strrchr(variable, ':') + 1
                                                : variable;
    ValuePart type = element_type(writer, named, first);
    const char *name = fresh_name(writer, arena_format(&writer->arena, "host_%s", stem));
    const ReplayElement *element = first,
                        *end = writer->replay->elements.items + writer->replay->elements.count;
    put(writer->data, true, "    %s %s[] = {", type.type, name);
    do {
        Text bytes = {(char *)&element->bits, sizeof element->bits, 0};
        put(writer->data, true, "%s%s", element == first ? "" : ", ",
            part_literal(writer, &type, &bytes, "target", true));
        element++;
    } while (element < end && element->address == element[-1].address + type.size &&
             element->address < buffer->address + buffer->size &&
             string_equal(element_type(writer, named, element).type, type.type));
    put(writer->data, true, "};\n");
    if (variable) {
        put(writer->data, true, "    cudaMemcpyToSymbol(%s, %s, sizeof %s", variable, name, name);
        put(writer->data, replay_has_exact_places(writer->replay),
            first->address == buffer->address ? ");\n" : ", %" PRIu64 ");\n",
            first->address - buffer->address);
    } else {
        put(writer->data, true, "    cudaMemcpy(");
        put(writer->data, replay_has_exact_places(writer->replay), "%s, ",
            pointer_to(writer, first->address, "void", stem, true));
        put(writer->data, true, "%s, sizeof %s, cudaMemcpyHostToDevice);\n", name, name);
    }
    return element;
}

/* The data of one buffer may point to another, which then needs its own. */
static void write_data(ReplayMain *writer) {
    const Replay *replay = writer->replay;
    for (size_t i = 0; i < replay->buffers.count;) {
        const ReplayBuffer *buffer = &replay->buffers.items[i];
        BufferName *named = &writer->buffers[i++];
        if (named->has_data || !(buffer->variable ? variable_name(writer, buffer) : named->name)) {
            continue;
        }
        named->has_data = true;
        for (size_t at = 0; at < replay->elements.count;) {
            const ReplayElement *element = &replay->elements.items[at];
            at = element->address - buffer->address < buffer->size
                     ? (size_t)(write_run(writer, buffer, element) - replay->elements.items)
                     : at + 1;
        }
        i = 0;
    }
}

static void write_allocation(ReplayMain *writer, const ReplayBuffer *buffer, const BufferName *named,
                             SourceBuilder *out) {
    uint64_t size = buffer->address + buffer->size - named->start;
    size = size > value_of_type(named->pointee).size ? size : value_of_type(named->pointee).size;
    bool is_cause = named->is_cause || buffer->is_freed;
    const char *variable = buffer->variable ? variable_name(writer, buffer) : NULL;
    put(out, false, "    %s *%s;\n", named->pointee, named->name);
    if (variable) {
        put(out, is_cause, "    cudaGetSymbolAddress((void **)&%s, %s);\n", named->name, variable);
        return;
    }
    put(out, is_cause, "    cudaMalloc(&%s, %" PRIu64 ");\n", named->name, size);
    if (!buffer->is_freed) {
        put(out, false, "    cudaMemset(%s, 0, %" PRIu64 ");\n", named->name, size);
    }
}

static void append(SourceBuilder *out, SourceBuilder *part) {
    const Source *text = source_builder_finish(part, "part.cu", SOURCE_CODE, false);
    source_builder_copy(out, text, (Span){0, (uint32_t)text->size});
    source_release(text);
}

static void write_releases(const ReplayMain *writer, SourceBuilder *out) {
    const Replay *replay = writer->replay;
    for (size_t i = 0; i < replay->buffers.count; i++) {
        if (writer->buffers[i].name && replay->buffers.items[i].is_freed) {
            put(out, true, "    cudaFree(%s);\n", writer->buffers[i].name);
        }
    }
}

static void write_run_order(ReplayMain *writer, SourceBuilder *out) {
    if (!is_recorded(writer->replay)) {
        write_releases(writer, out);
        append(out, writer->launches);
        return;
    }
    const char *graph = fresh_name(writer, "graph"), *executable = fresh_name(writer, "executable");
    put(out, true, "    cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);\n");
    append(out, writer->launches);
    put(out, true, "    cudaGraph_t %s;\n    cudaStreamEndCapture(cudaStreamPerThread, &%s);\n", graph,
        graph);
    put(out, true, "    cudaGraphExec_t %s;\n    cudaGraphInstantiate(&%s, %s);\n", executable, executable,
        graph);
    write_releases(writer, out);
    put(out, true, "    cudaGraphLaunch(%s, 0);\n", executable);
}

/* `place` points to the Replay's result, and is NULL if it has none. */
static void write_ending(ReplayMain *writer, const char *place, int error, SourceBuilder *out) {
    const ReplayElement *result = &writer->replay->result;
    if (place) {
        const char *name = fresh_name(writer, "result");
        Text check = {0};
        nan_check_add(&check, result, name);
        put(out, true, "    %s %s = 0;\n    cudaMemcpy(&%s, %s, sizeof %s, cudaMemcpyDeviceToHost);\n%s",
            nan_check_type(result), name, name, place, name, text_string(&check));
        text_free(&check);
    } else {
        put(out, true, "%s",
            !error
                ? "    cudaDeviceSynchronize();\n"
                : "    cudaError_t error = cudaDeviceSynchronize();\n    puts(cudaGetErrorString(error));\n"
                  "    return error != cudaSuccess;\n");
    }
}

const Source *kernel_main(const Replay *whole, const MainLaunch *launches, const UnitExcerpt *excerpt,
                          int error) {
    Replay reached = replay_reached_by(whole, launches);
    const Replay *replay = &reached;
    ReplayMain writer = {replay, excerpt, .data = source_builder_new(), .launches = source_builder_new()};
    writer.buffers = arena_new(&writer.arena, (replay->buffers.count + 1) * sizeof *writer.buffers);
    map_put(&writer.names, "error", NULL);
    for (size_t i = 0; i < replay->buffers.count; i++) {
        const ReplayBuffer *buffer = &replay->buffers.items[i];
        writer.buffers[i].start =
            buffer->address -
            (error == MISALIGNED_ADDRESS && !buffer->variable ? buffer->address % WIDEST_ACCESS : 0);
    }
    for (size_t i = 0; i < replay->launches.count; i++) {
        write_launch(&writer, &replay->launches.items[i], &launches[i]);
    }
    const char *place =
        replay->result.size ? pointer_to(&writer, replay->result.address, "void", "output", true) : NULL;
    write_data(&writer);

    SourceBuilder *out = source_builder_new();
    put(out, false, "int main() {\n");
    for (size_t i = 0; i < replay->buffers.count; i++) {
        if (writer.buffers[i].name) {
            write_allocation(&writer, &replay->buffers.items[i], &writer.buffers[i], out);
        }
    }
    append(out, writer.data);
    write_run_order(&writer, out);
    write_ending(&writer, place, error, out);
    put(out, false, "}\n");
    map_free(&writer.names, NULL);
    arena_free(&writer.arena);
    array_free(&reached.buffers);
    array_free(&reached.elements);
    return source_builder_finish(out, "main.cu", SOURCE_CODE, false);
}
