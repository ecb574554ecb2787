/* At shutdown the main thread frees the frames of all others, wherever these are. So other threads read
 * through the kernel, which turns a stale pointer into an error. The main thread does so until a first stack
 * has shown that the layout fits. */
#include "frames.h"

#include "../tally.h"
#include "interpreter.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum { FRAMES_KEPT = 65521, SLOTS_TRIED = 64, TEXT_BYTES = 8 << 20 };
enum { LONGEST_STRING = 4096, LONGEST_TABLE = 16 << 20, MOST_STEPS = 4 * EVENTS_PYTHON_DEPTH };
enum { REFERENCE_TAGS = 7 }; /* since 3.14, the low bits of a frame's pointer to its code */

typedef struct FrameReader {
    const PythonLayout *layout;
    pid_t process;
    bool is_direct;
} FrameReader;

typedef struct KeptFrame {
    uint64_t key;
    PythonFrame frame;
} KeptFrame;

/* Pages are not touched until they are used. A frame's number is its slot. */
static const KeptFrame *_Atomic slots[FRAMES_KEPT];
static _Alignas(KeptFrame) char room[TEXT_BYTES];
static _Atomic size_t room_used;

static void *take_room(size_t size) {
    size += -size % _Alignof(KeptFrame);
    size_t start = atomic_fetch_add(&room_used, size);
    return start + size <= sizeof room ? room + start : NULL;
}

static bool peek(const FrameReader *reader, uint64_t address, void *out, size_t size) {
    if (reader->is_direct && address) {
        memcpy(out, (const void *)address, size);
        return true;
    }
    return address && process_vm_readv(reader->process, &(struct iovec){out, size}, 1,
                                       &(struct iovec){(void *)address, size}, 1, 0) == (ssize_t)size;
}

static uint64_t word_at(const FrameReader *reader, uint64_t object, int64_t offset) {
    uint64_t word = 0;
    return object && peek(reader, object + (uint64_t)offset, &word, sizeof word) ? word : 0;
}

static uint64_t member(const char *object, int offset) {
    uint64_t word;
    memcpy(&word, object + offset, sizeof word);
    return word;
}

/* Python keeps a byte of a path that is not UTF-8 as a lone surrogate. */
static char *encode(char *out, uint32_t code) {
    bool is_byte = code < 0x80 || (code >= 0xdc80 && code <= 0xdcff);
    int more = is_byte ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    *out++ = (char)(is_byte ? code : 0xff80U >> more | code >> 6 * more);
    while (more-- > 0) {
        *out++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    }
    return out;
}

static const char *keep_string(const FrameReader *reader, uint64_t string) {
    enum { KIND = 7, COMPACT = 8, ASCII = 16 };
    const PythonLayout *layout = reader->layout;
    int header = python_header_size(layout);
    uint64_t length = word_at(reader, string, header);
    uint64_t state = word_at(reader, string, header + 16) >> layout->string.kind_bit;
    size_t width = state & KIND, most = state & ASCII ? length : 4 * length;
    bool is_plain = state & COMPACT && length <= LONGEST_STRING && (width == 1 || width == 2 || width == 4);
    char *text = is_plain ? take_room(most + 1) : NULL;
    if (!text) {
        return NULL;
    }
    /* Read into the end of its room, from where the encoding cannot overtake it. */
    size_t size = state & ASCII ? length : length * width;
    Bytes raw = {text + most - size, size};
    uint64_t characters = string + (uint64_t)(state & ASCII ? layout->string.ascii : layout->string.wide);
    if (!peek(reader, characters, text + most - size, size)) {
        return NULL;
    }
    char *end = text;
    for (size_t at = 0; !(state & ASCII) && at < size; at += width) {
        end = encode(end, (uint32_t)bytes_number(raw, at, width));
    }
    *(state & ASCII ? text + size : end) = '\0';
    return text;
}

static int line_of(const FrameReader *reader, const char *code, int64_t offset) {
    const PythonLayout *layout = reader->layout;
    uint64_t table = member(code, layout->code.lines);
    int header = python_header_size(layout), line = 0;
    size_t size = word_at(reader, table, header);
    char *copy = size > 0 && size <= LONGEST_TABLE
                     ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                     : NULL;
    if (copy == MAP_FAILED) {
        return 0;
    }
    if (size == 0 || (copy && peek(reader, table + (uint64_t)header + 16, copy, size))) {
        line = python_line_at(layout->lines, (Bytes){copy, size},
                              (int32_t)member(code, layout->code.first_line), offset);
    }
    if (copy) {
        munmap(copy, size);
    }
    return line;
}

static const KeptFrame *keep_frame(const FrameReader *reader, const char *code, int64_t offset,
                                   uint64_t key) {
    KeptFrame *kept = take_room(sizeof *kept);
    if (kept) {
        *kept = (KeptFrame){key,
                            {keep_string(reader, member(code, reader->layout->code.file)),
                             keep_string(reader, member(code, reader->layout->code.name)),
                             line_of(reader, code, offset)}};
    }
    return kept;
}

/* Negative if there is no room. A freed code object's address is used again, so its parts make the key. */
static int number_of(const FrameReader *reader, const char *code, int64_t offset) {
    const PythonLayout *layout = reader->layout;
    uint64_t key = key_mix((uint32_t)member(code, layout->code.first_line), (uint64_t)offset << 32);
    key = key_mix(key_mix(key, member(code, layout->code.file)), member(code, layout->code.name));
    key = key_mix(key, member(code, layout->code.lines));
    for (uint64_t tried = 0; tried < SLOTS_TRIED; tried++) {
        int number = (int)((key + tried) % FRAMES_KEPT);
        const KeptFrame *kept = slots[number];
        if (!kept) {
            const KeptFrame *fresh = keep_frame(reader, code, offset, key);
            if (!fresh || atomic_compare_exchange_strong(&slots[number], &kept, fresh)) {
                return fresh ? number : -1;
            }
        }
        if (kept->key == key) {
            return number;
        }
    }
    return -1;
}

static int64_t instruction_offset(const FrameReader *reader, const char *frame, const char *code,
                                  uint64_t address) {
    const PythonLayout *layout = reader->layout;
    uint64_t instruction = member(frame, layout->frame.instruction);
    if (layout->lines != LINES_3_11) {
        return (int64_t)(int32_t)instruction * (layout->lines == LINES_3_10 ? 2 : 1);
    }
    int64_t copy = layout->frame.copy ? (int32_t)member(frame, layout->frame.copy) : 0;
    uint64_t first = copy ? word_at(reader, member(code, layout->code.copies), 8 + 8 * copy)
                          : address + (uint64_t)layout->code.instructions;
    return (int64_t)(instruction - first);
}

static size_t size_through(int one, int other, int third) {
    int last = one > other ? one : other;
    return (size_t)(last > third ? last : third) + sizeof(uint64_t);
}

/* The interpreter's own frames, which lead into Python from C, have no code or no line. */
static bool walk(const FrameReader *reader, uint64_t code_type, uint64_t at, PythonStack *stack) {
    const PythonLayout *layout = reader->layout;
    size_t frame_size = size_through(layout->frame.previous, layout->frame.instruction, layout->frame.copy);
    size_t code_size = size_through(layout->code.lines, layout->code.name, layout->code.copies);
    char frame[PYTHON_FRAME_BYTES], code[PYTHON_CODE_BYTES];
    for (int steps = 0; at && steps < MOST_STEPS && stack->depth < EVENTS_PYTHON_DEPTH; steps++) {
        if (!peek(reader, at, frame, frame_size)) {
            return false;
        }
        at = member(frame, layout->frame.previous);
        uint64_t address = member(frame, layout->frame.code) & ~(uint64_t)REFERENCE_TAGS;
        int type = python_header_size(layout) - 8;
        bool may_be_code = !reader->is_direct || word_at(reader, address, type) == code_type;
        if (!may_be_code || !peek(reader, address, code, code_size) || member(code, type) != code_type) {
            continue;
        }
        int number = number_of(reader, code, instruction_offset(reader, frame, code, address));
        if (number < 0) {
            return false;
        }
        const PythonFrame *kept = python_frame((uint16_t)number);
        if (kept->file && kept->function && kept->line > 0) {
            stack->frames[stack->depth++] = (uint16_t)number;
        }
    }
    return true;
}

static void read_stack(const Interpreter *python, bool is_sound, PythonStack *stack) {
    static atomic_bool layout_fits;
    uint64_t thread = python->is_initialized() ? (uintptr_t)python->this_thread() : 0;
    if (!thread) {
        return;
    }
    FrameReader reader = {python->layout, getpid(), false};
    reader.is_direct = is_sound && layout_fits && syscall(SYS_gettid) == reader.process;
    uint64_t frame = word_at(&reader, thread, python->layout->thread.frame);
    if (python->layout->thread.through >= 0) {
        frame = word_at(&reader, frame, python->layout->thread.through);
    }
    if (!walk(&reader, python->code_type, frame, stack) || !python->is_initialized()) {
        stack->depth = 0;
    }
    if (stack->depth > 0) {
        layout_fits = true;
    }
}

void python_stack_here(PythonStack *stack, void *const *addresses, int count, bool is_sound) {
    int saved_errno = errno;
    const Interpreter *python = interpreter_behind(addresses, count);
    stack->depth = 0;
    if (python) {
        read_stack(python, is_sound, stack);
    }
    errno = saved_errno;
}

const PythonFrame *python_frame(uint16_t number) {
    return &slots[number]->frame;
}
