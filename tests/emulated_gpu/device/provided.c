#include "tests/emulated_gpu/device/provided.h"

#include "analysis/emulation/machine/machine.h"
#include "oracles/injected/model/driver/state.h"
#include "tests/emulated_gpu/device/access.h"
#include "tests/emulated_gpu/device/gaps.h"
#include "tests/emulated_gpu/device/memory.h"

#include <stdio.h>

enum { MOST_OUTPUT = 8 << 20, MOST_ARGUMENTS = 4 };

typedef struct ProvidedCall {
    ResidentBlock *block;
    DeviceThread *thread;
    uint64_t arguments[MOST_ARGUMENTS];
} ProvidedCall;

static Text output, complaints;

static struct {
    NumberTable sizes; /* by address */
    uint64_t used;
} heap;

/* The caller frees it. */
static char *read_string(const ProvidedCall *call, uint64_t address) {
    Text text = {0};
    for (const uint8_t *byte; (byte = access_peek(call->block, call->thread, address++, 1)) && *byte;) {
        text_char(&text, (char)*byte);
    }
    return text_take(&text);
}

static uint64_t take_value(const ProvidedCall *call, uint64_t *list, uint32_t size) {
    uint64_t address = (*list + size - 1) / size * size, value = 0;
    const uint8_t *bytes = access_peek(call->block, call->thread, address, size);
    if (bytes) {
        memcpy(&value, bytes, size);
    }
    *list = address + size;
    return value;
}

static void print_value(const ProvidedCall *call, const char *form, char conversion, uint64_t *list) {
    bool is_real = strchr("aAeEfFgG", conversion), is_wide = is_real || strpbrk(form, "lzjtps");
    uint64_t value = take_value(call, list, is_wide ? 8 : 4);
    if (is_real) {
        double real;
        memcpy(&real, &value, sizeof real);
        text_format(&output, form, real);
    } else if (conversion == 's') {
        char *string = read_string(call, value);
        text_format(&output, form, value ? string : "(null)");
        free(string);
    } else if (is_wide) {
        text_format(&output, form, value);
    } else {
        text_format(&output, form, (int)value);
    }
}

static uint64_t print(const ProvidedCall *call) {
    char *format = read_string(call, call->arguments[0]);
    uint64_t list = call->arguments[1], count = 0;
    for (const char *at = format; *at && output.size < MOST_OUTPUT; at++) {
        size_t length = *at == '%' ? 1 + strspn(at + 1, "#-+ .0123456789hlzjt") : 0;
        if (length && at[length] && strchr("aAcdeEfFgGiopsuxX", at[length])) {
            char *form = string_slice(at, length + 1);
            print_value(call, form, at[length], &list);
            free(form);
            at += length;
            count++;
        } else {
            text_char(&output, *at);
            at += string_starts(at, "%%");
        }
    }
    free(format);
    return count;
}

static uint64_t fail_assertion(const ProvidedCall *call) {
    const LaunchShape *shape = &call->block->grid->emulation.shape;
    char *test = read_string(call, call->arguments[0]), *file = read_string(call, call->arguments[1]),
         *function = read_string(call, call->arguments[3]);
    uint32_t block[3], thread[3];
    machine_coordinates(call->block->state.index, shape->grid, block);
    machine_coordinates(call->thread->index, shape->block, thread);
    text_format(&complaints, "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n",
                file, (unsigned)call->arguments[2], function, block[0], block[1], block[2], thread[0],
                thread[1], thread[2], test);
    free(test);
    free(file);
    free(function);
    block_fail(call->block, call->thread, CUDA_ERROR_ASSERT);
    return 0;
}

static uint64_t allocate(const ProvidedCall *call) {
    uint64_t size = call->arguments[0] ? call->arguments[0] : 1, address = 0;
    size_t limit = 0;
    gpu_get_limit(&limit, CU_LIMIT_MALLOC_HEAP_SIZE);
    if (size > limit || heap.used + size > limit ||
        memory_define(&address, size, MEMORY_DEVICE, bytes_of("")) != 0) {
        return 0;
    }
    heap.used += size;
    number_table_put(&heap.sizes, address, size);
    return address;
}

static uint64_t release(const ProvidedCall *call) {
    uint64_t address = call->arguments[0], size = address ? number_table_get(&heap.sizes, address) : 0;
    if (size) {
        heap.used -= size;
        number_table_put(&heap.sizes, address, 0);
        memory_undefine(address);
        device_memory_forget_hints();
    }
    return 0;
}

static const struct {
    const char *name;
    uint64_t (*run)(const ProvidedCall *call);
} functions[] = {
    {"vprintf", print}, {"__assertfail", fail_assertion}, {"malloc", allocate}, {"free", release}};

/* NULL unless it is a parameter of at most 8 bytes. */
static uint8_t *place_of(const DeviceThread *thread, const PtxSymbol *symbol) {
    bool fits = symbol && symbol->kind == SYMBOL_VARIABLE && symbol->space == PTX_LOCAL && symbol->size <= 8;
    return fits ? thread->stack.bytes + array_last(&thread->frames)->stack + symbol->address : NULL;
}

static uint64_t run(const char *name, const ProvidedCall *call) {
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (string_equal(name, functions[i].name)) {
            return functions[i].run(call);
        }
    }
    gap_tell("the device function %s", name);
    return 0;
}

bool provided_call(ResidentBlock *block, DeviceThread *thread, const PtxInstruction *call) {
    const PtxSymbol *callee = call->sources[0].symbol;
    if (!callee || callee->kind != SYMBOL_FUNCTION || callee->function->body.first) {
        return false;
    }
    ProvidedCall provided = {.block = block, .thread = thread};
    for (size_t i = 0; i < MOST_ARGUMENTS && i + 1 < call->source_count; i++) {
        const PtxSymbol *argument = call->sources[i + 1].symbol;
        const uint8_t *bytes = place_of(thread, argument);
        if (bytes) {
            memcpy(&provided.arguments[i], bytes, argument->size);
        }
    }
    uint64_t result = run(callee->name, &provided);
    uint8_t *receiver = place_of(thread, call->destinations[0].symbol);
    if (receiver) {
        memcpy(receiver, &result, call->destinations[0].symbol->size);
    }
    return true;
}

static void flush(Text *text, FILE *stream) {
    if (text->size) {
        fwrite(text->bytes, 1, text->size, stream);
        fflush(stream);
        text_free(text);
    }
}

void provided_flush(void) {
    flush(&output, stdout);
    flush(&complaints, stderr);
}
