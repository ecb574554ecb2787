/* A hook is a few instructions that name themselves and jump to one function, which passes on more arguments
 * than any library's function has. On x86-64 and AArch64, floating-point arguments travel apart from the
 * others, so that needs no signature and holds for any version of a library. */
#include "hooks.h"

#include "../modules.h"
#include "returned_call.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define HOOK_COUNT 8192
#define TEXT_OF(macro) QUOTED(macro)
#define QUOTED(text) #text
enum { HOOK_SIZE = 16, LEAST_PAGE_SIZE = 4096 };

/* Addresses travel in the last two floating-point registers; tables.awk leaves out a function that uses them.
 * AArch64's loader expects that of a lazy slot in x16. */
#if defined(__x86_64__)
#define HOOK "1: endbr64; lea 1b(%rip), %r11; jmp 2f\n"
#define AFTER_HOOK "2: movq %r11, %xmm7; lea 8(%rsp), %r11; movq %r11, %xmm6; jmp hook_forward\n"
#define JUMP "movq %xmm6, %r11; jmp *%r11\n"
#define REGISTERS(type) SIX(type, a)
#elif defined(__aarch64__)
#define HOOK "1: hint 34; adr x17, 1b; b 2f\n"
#define AFTER_HOOK "2: fmov d7, x17; mov x17, sp; fmov d6, x17; b hook_forward\n"
#define JUMP "fmov x16, d7; fmov x17, d6; br x17\n"
#define REGISTERS(type) SIX(type, a), type a6, type a7
#else
#undef HOOK_COUNT
#define HOOK_COUNT 0
#define HOOK ""
#define AFTER_HOOK ""
#define JUMP ""
#define REGISTERS(type) SIX(type, a)
#endif

/* clang-format off */
__asm__(".pushsection .text\n"
        ".globl hook_code, hook_jump\n.hidden hook_code, hook_jump\n"
        ".balign 16\nhook_code:\n"
        ".rept " TEXT_OF(HOOK_COUNT) "\n" HOOK ".balign 16\n.endr\n" AFTER_HOOK
        "hook_jump: " JUMP
        ".popsection\n");

#define SIX(type, name) type name##0, type name##1, type name##2, type name##3, type name##4, type name##5
#define SIX_FROM(first) (first)[0], (first)[1], (first)[2], (first)[3], (first)[4], (first)[5]
/* clang-format on */

#define HIDDEN __attribute__((visibility("hidden")))
extern HIDDEN char hook_code[];
HIDDEN int64_t hook_jump(SIX(int64_t, a), SIX(int64_t, b), SIX(int64_t, c), SIX(int64_t, d), SIX(int64_t, e),
                         SIX(int64_t, f), SIX(double, real), double target, double lazy_slot);
HIDDEN int64_t hook_forward(REGISTERS(int64_t), SIX(double, real), double stack, double code);

typedef union DisguisedAddress {
    void *address;
    double number;
} DisguisedAddress;

typedef enum HookTarget {
    TARGET_UNKNOWN,
    TARGET_FOREIGN, /* the program's own function of that name, or another tool's */
    TARGET_AS_DECLARED,
    TARGET_OF_OTHER_VERSION,
} HookTarget;

typedef struct Hook {
    const LibraryFunction *_Atomic function; /* set last */
    void *_Atomic target;
    void **lazy_slot;
    _Atomic HookTarget kind;
} Hook;

static Hook hooks[HOOK_COUNT + 1];
static atomic_long hooks_taken;

static const LibraryFunction functions[] = {
    {"", "", LIBRARY_NONE, 0, ""},
#include "library_functions.inc"
};

const LibraryFunction *library_function_named(const char *symbol) {
    for (size_t low = 1, high = sizeof functions / sizeof *functions; low < high;) {
        size_t middle = (low + high) / 2, at = 0;
        const char *other = functions[middle].symbol;
        while (other[at] && other[at] == symbol[at]) {
            at++;
        }
        if (other[at] == symbol[at]) {
            return &functions[middle];
        }
        if ((unsigned char)other[at] < (unsigned char)symbol[at]) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return NULL;
}

static Hook *hook_at(const void *address) {
    uintptr_t offset = (uintptr_t)address - (uintptr_t)hook_code;
    return offset < (uintptr_t)HOOK_COUNT * HOOK_SIZE ? &hooks[offset / HOOK_SIZE] : NULL;
}

/* One function has one hook, so that its addresses still compare equal. */
void *hook_for(const LibraryFunction *function, void *target, void **lazy_slot) {
    for (long index = 0; index < hooks_taken && index < HOOK_COUNT; index++) {
        const Hook *hook = &hooks[index];
        if (hook->function == function && hook->target == target && hook->lazy_slot == lazy_slot) {
            return hook_code + index * HOOK_SIZE;
        }
    }
    long index = hooks_taken++;
    if (index >= HOOK_COUNT) {
        return target;
    }
    hooks[index].target = target;
    hooks[index].lazy_slot = lazy_slot;
    hooks[index].function = function;
    return hook_code + index * HOOK_SIZE;
}

/* Programs find a library's file by the address of one of its functions. */
__attribute__((visibility("default"))) int dladdr(const void *address, Dl_info *info) {
    const Hook *hook = hook_at(address);
    return dladdr1(hook ? hook->target : address, info, NULL, 0);
}

MathLibrary library_at(const void *address) {
    const struct link_map *module = module_at(address);
    return module ? library_of_file(module->l_name) : LIBRARY_NONE;
}

static HookTarget kind_of(const Hook *hook) {
    const LibraryFunction *function = hook->function;
    if (library_at(hook->target) != function->library) {
        return TARGET_FOREIGN;
    }
    const char *path = module_at(hook->target)->l_name, *name = strrchr(path, '/');
    const char *suffix = strstr(name ? name : path, ".so.");
    return suffix && strtol(suffix + strlen(".so."), NULL, 10) == function->major ? TARGET_AS_DECLARED
                                                                                  : TARGET_OF_OTHER_VERSION;
}

/* In the library's own words, or NULL. */
static const char *describe(const Hook *hook, int status) {
    const char *name = library_facts(hook->function->library)->describer;
    void *library = name ? dlopen(module_at(hook->target)->l_name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    const char *(*describer)(int) = library ? (const char *(*)(int))dlsym(library, name) : NULL;
    const char *words = describer ? describer(status) : NULL;
    if (library) {
        dlclose(library);
    }
    return words;
}

static ReturnedCallNoter *_Atomic noter = returned_call_note;

void cured_watch_libraries(ReturnedCallNoter *own) {
    noter = own;
}

__attribute__((noinline)) static void note(Hook *hook, const int64_t *words, int status) {
    const LibraryFunction *function = hook->function;
    hook->kind = hook->kind ? hook->kind : kind_of(hook);
    if (hook->kind == TARGET_FOREIGN || status < 0 || status >= LIBRARY_CODE_STEP) {
        return;
    }
    ReturnedCall call = {.name = function->name,
                         .arguments = library_arguments_read(function->signature, words),
                         .is_as_declared = hook->kind == TARGET_AS_DECLARED,
                         .status = status};
    if (status != 0) {
        /* cuDNN 9 numbers its statuses anew, but each version describes them by their names. */
        call.message = describe(hook, status);
        call.code = library_status_code(call.message);
        call.code = call.code ? call.code : LIBRARY_CODE(function->library, status);
    }
    noter(&call);
}

/* The kernel reads the mask before it refuses the request. */
static bool is_readable(const volatile void *address) {
    int saved_errno = errno;
    bool faults = syscall(SYS_rt_sigprocmask, -1, address, NULL, sizeof(uint64_t)) != 0 && errno == EFAULT;
    errno = saved_errno;
    return !faults;
}

/* A coroutine's stack may end right after the real arguments. Not by memcpy, which ASan would check. */
static void read_stack(int64_t *words, size_t count, const volatile int64_t *stack) {
    for (; count > 0 && ((uintptr_t)stack % LEAST_PAGE_SIZE || is_readable(stack)); count--) {
        *words++ = *stack++;
    }
}

__attribute__((used)) int64_t hook_forward(REGISTERS(int64_t), SIX(double, real), double stack, double code) {
    int64_t words[MOST_LIBRARY_ARGUMENTS] = {REGISTERS()};
    size_t in_registers = sizeof((int64_t[]){REGISTERS()}) / sizeof *words;
    read_stack(words + in_registers, MOST_LIBRARY_ARGUMENTS - in_registers,
               (DisguisedAddress){.number = stack}.address);
    void *own = (DisguisedAddress){.number = code}.address;
    Hook *hook = hook_at(own);
    int64_t result =
        hook_jump(SIX_FROM(words), SIX_FROM(words + 6), SIX_FROM(words + 12), SIX_FROM(words + 18),
                  SIX_FROM(words + 24), SIX_FROM(words + 30), SIX(, real),
                  (DisguisedAddress){hook->target}.number, (DisguisedAddress){hook->lazy_slot}.number);
    int saved_errno = errno;
    void *bound = hook->lazy_slot ? __atomic_load_n(hook->lazy_slot, __ATOMIC_SEQ_CST) : own;
    if (!hook_at(bound)) {
        hook->target = bound;
        __atomic_store_n(hook->lazy_slot, own, __ATOMIC_SEQ_CST);
    }
    note(hook, words, (int)result);
    errno = saved_errno;
    return result;
}
