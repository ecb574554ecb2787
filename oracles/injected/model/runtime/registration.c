/* Each unit's static constructor registers its fat binary, kernels and variables. What is used before that,
 * or was registered with another copy of the runtime, is unknown here. A binary is loaded when something in
 * it is first used, and a failure to load is reported then, and each time after. */
#include "runtime.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

enum { WRAPPER_LINKED = 2, BUCKETS = 1021 };

typedef struct Wrapper {
    int magic, version;
    const void *fatbin;
    const void *const *parts; /* of a device link: the relocatable fat binaries, ending with NULL */
} Wrapper;

typedef struct Binary {
    const Wrapper *wrapper;
    Module *module;
    Status status;
    bool late; /* registered after the runtime had started */
    struct Entity *entities;
} Binary;

typedef enum EntityKind { ENTITY_KERNEL, ENTITY_VARIABLE, ENTITY_MANAGED } EntityKind;

typedef struct Entity {
    EntityKind kind;
    const void *host; /* of a managed variable, the host's pointer to it */
    const char *name;
    Binary *binary; /* NULL once that is unregistered */
    Kernel *kernel;
    struct Entity *next_in_bucket, *next_in_binary;
} Entity;

/* Registration needs no GPU, so a program that makes no CUDA call never loads the driver. */
static struct {
    pthread_mutex_t lock;
    Entity *buckets[BUCKETS];
    Entity *managed;
} registry = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void *new_zeroed(size_t size) {
    void *room = calloc(1, size);
    if (!room) {
        abort();
    }
    return room;
}

static Entity **bucket_of(const void *host) {
    return &registry.buckets[(uintptr_t)host % BUCKETS];
}

static void add(Binary *binary, EntityKind kind, const void *host, const char *name) {
    Entity *entity = new_zeroed(sizeof *entity);
    pthread_mutex_lock(&registry.lock);
    Entity **list = kind == ENTITY_MANAGED ? &registry.managed : bucket_of(host);
    *entity = (Entity){kind, host, name, binary, NULL, *list, binary->entities};
    *list = binary->entities = entity;
    pthread_mutex_unlock(&registry.lock);
}

/* A template's kernel is registered by every unit that instantiates it, and the first one counts. */
static Entity *find(EntityKind kind, const void *host) {
    Entity *found = NULL;
    pthread_mutex_lock(&registry.lock);
    for (Entity *entity = kind == ENTITY_MANAGED ? registry.managed : *bucket_of(host); entity;
         entity = entity->next_in_bucket) {
        if (entity->binary && entity->kind == kind &&
            (kind == ENTITY_MANAGED ? *(const void *const *)entity->host : entity->host) == host) {
            found = entity;
        }
    }
    pthread_mutex_unlock(&registry.lock);
    return found;
}

void *__cudaRegisterFatBinary(const Wrapper *wrapper) {
    Binary *binary = new_zeroed(sizeof *binary);
    binary->wrapper = wrapper;
    binary->late = runtime_has_started();
    return binary;
}

void __cudaRegisterFatBinaryEnd(Binary *binary) {
    (void)binary;
}

/* The module stays: a later destructor may still hold a managed variable's address. */
void __cudaUnregisterFatBinary(Binary *binary) {
    pthread_mutex_lock(&registry.lock);
    for (Entity *entity = binary->entities; entity; entity = entity->next_in_binary) {
        entity->binary = NULL;
    }
    pthread_mutex_unlock(&registry.lock);
    free(binary);
}

/* These three are passed further arguments, which the cubin also holds. */
void __cudaRegisterFunction(Binary *binary, const void *host, const char *unused, const char *name) {
    (void)unused;
    add(binary, ENTITY_KERNEL, host, name);
}

void __cudaRegisterVar(Binary *binary, const void *host, const char *unused, const char *name) {
    (void)unused;
    add(binary, ENTITY_VARIABLE, host, name);
}

void __cudaRegisterManagedVar(Binary *binary, void **host, const char *unused, const char *name) {
    (void)unused;
    add(binary, ENTITY_MANAGED, (const void *)host, name);
}

/* Without a linked image for the device, the driver links those parts that it can run. So a kernel that was
 * built for another device is then a missing symbol, not a missing image. */
static Status load_parts(Module *module, const void *const *parts) {
    for (; parts && *parts; parts++) {
        Status status = gpu()->module_add(module, *parts, true, NULL);
        if (status != 0 && status != CUDA_ERROR_NO_BINARY_FOR_GPU) {
            return status;
        }
    }
    return 0;
}

static Status load(Binary *binary) {
    if (!binary->module) {
        binary->module = gpu()->module_new();
        binary->status = gpu()->module_add(binary->module, binary->wrapper->fatbin, false, NULL);
        if (binary->status == CUDA_ERROR_NO_BINARY_FOR_GPU && binary->wrapper->version == WRAPPER_LINKED) {
            binary->status = load_parts(binary->module, binary->wrapper->parts);
        }
    }
    return binary->status;
}

/* Called before a managed variable is first used. */
char __cudaInitModule(Binary *binary) {
    runtime_enter(__func__);
    Status status = load(binary);
    for (const Entity *entity = binary->entities; status == 0 && entity; entity = entity->next_in_binary) {
        if (entity->kind == ENTITY_MANAGED) {
            status = gpu()->module_variable((void *)entity->host, NULL, binary->module, entity->name);
        }
    }
    return (char)(runtime_leave(status
                                    ? gpu()->gpu_unmodelled("a managed variable whose module does not load")
                                    : 0) == 0);
}

/* A kernel's handle is its host function, so one that is asked for too early works once it is registered. */
ENTRY_POINT(__cudaGetKernel, const void **handle, const void *function) {
    return GIVE(handle, function);
}

Status find_kernel(Kernel **kernel, const void *function) {
    Entity *entity = find(ENTITY_KERNEL, function);
    if (!entity && gpu()->kernel_is_live(function)) { /* of a library */
        *kernel = (Kernel *)function;
        return 0;
    }
    gpu()->call_kernel(entity ? entity->name : NULL, function);
    if (!entity) {
        return function && runtime_release >= 13000 ? CUDA_ERROR_INVALID_HANDLE
                                                    : ERROR_INVALID_DEVICE_FUNCTION;
    }
    if (entity->binary->late && runtime_release == 12000) {
        raise(SIGSEGV); /* as that release's runtime does */
    }
    Status status = entity->kernel
                        ? 0
                        : THEN(load(entity->binary),
                               gpu()->module_kernel(&entity->kernel, entity->binary->module, entity->name));
    *kernel = entity->kernel;
    return status;
}

Status find_variable(uint64_t *address, size_t *size, const void *variable) {
    gpu()->call_symbol(variable);
    Entity *entity = find(ENTITY_VARIABLE, variable);
    entity = entity || !variable ? entity : find(ENTITY_MANAGED, variable);
    if (!entity) {
        return ERROR_INVALID_SYMBOL;
    }
    return THEN(load(entity->binary),
                gpu()->module_variable(address, size, entity->binary->module, entity->name));
}
