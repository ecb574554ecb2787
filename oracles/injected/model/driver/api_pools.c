/* The driver API: memory pools. A pool keeps nothing back, so its memory is the device's like any other, and
 * how much it holds is not known. */
#include "entry.h"

#include <stdlib.h>

typedef struct Pool {
    uint64_t settings[CU_MEMPOOL_ATTR_RELEASE_THRESHOLD + 1];
    bool destroyed;
    struct Pool *next;
} Pool;

#define NEW_POOL                                                     \
    {                                                                \
        .settings = {                                                \
            [CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES] = 1,   \
            [CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC] = 1,         \
            [CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES] = 1, \
        }                                                            \
    }

/* The first of the list. */
static Pool default_pool = NEW_POOL;
static Pool *current_pool = &default_pool;

static Status check_pool(CUmemoryPool handle) {
    const Pool *pool = &default_pool;
    while (pool && pool != (Pool *)handle) {
        pool = pool->next;
    }
    return pool && !pool->destroyed ? 0 : gpu_unmodelled("the memory pool was destroyed or never created");
}

#define IN_POOL(pool, status) ANSWER(NEEDS_INIT, THEN(check_pool(pool), status))

/* The members after the location must be 0, or ask for a limit or a special use. */
static bool is_plain(const CUmemPoolProps *properties) {
    const char *rest = (const char *)&properties->win32SecurityAttributes;
    while (rest < (const char *)(properties + 1) && !*rest) {
        rest++;
    }
    return rest == (const char *)(properties + 1) && properties->allocType == CU_MEM_ALLOCATION_TYPE_PINNED &&
           properties->handleTypes == CU_MEM_HANDLE_TYPE_NONE &&
           properties->location.type == CU_MEM_LOCATION_TYPE_DEVICE && properties->location.id == 0;
}

static Status create(CUmemoryPool *handle, const CUmemPoolProps *properties) {
    if (!handle || !properties || !is_plain(properties)) {
        return gpu_unmodelled("a pool with these properties");
    }
    Pool *pool = gpu_new(sizeof *pool);
    *pool = (Pool)NEW_POOL;
    pool->next = default_pool.next;
    default_pool.next = pool;
    return GIVE(handle, (CUmemoryPool)pool);
}

static Status destroy(Pool *pool) {
    if (pool == &default_pool) {
        return gpu_unmodelled("destroying the default pool");
    }
    pool->destroyed = true;
    current_pool = pool == current_pool ? &default_pool : current_pool;
    return 0;
}

static Status exchange_setting(Pool *pool, CUmemPool_attribute attribute, void *value, bool sets) {
    if (!value || attribute < CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES ||
        attribute > CU_MEMPOOL_ATTR_RELEASE_THRESHOLD) {
        return gpu_unmodelled("how much memory a pool holds");
    }
    void *setting = &pool->settings[attribute];
    memcpy(sets ? setting : value, sets ? value : setting,
           attribute == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD ? sizeof(uint64_t) : sizeof(int));
    return 0;
}

ENTRY_POINT(cuDeviceGetDefaultMemPool, CUmemoryPool *pool, CUdevice device) {
    return ON_DEVICE(device, GIVE(pool, (CUmemoryPool)&default_pool));
}

ENTRY_POINT(cuDeviceGetMemPool, CUmemoryPool *pool, CUdevice device) {
    return ON_DEVICE(device, GIVE(pool, (CUmemoryPool)current_pool));
}

ENTRY_POINT(cuDeviceSetMemPool, CUdevice device, CUmemoryPool pool) {
    return ON_DEVICE(device, THEN(check_pool(pool), (current_pool = (Pool *)pool, 0)));
}

ENTRY_POINT(cuMemPoolCreate, CUmemoryPool *pool, const CUmemPoolProps *properties) {
    return ANSWER(NEEDS_INIT, create(pool, properties));
}

ENTRY_POINT(cuMemPoolDestroy, CUmemoryPool pool) {
    return IN_POOL(pool, destroy((Pool *)pool));
}

ENTRY_POINT(cuMemPoolSetAttribute, CUmemoryPool pool, CUmemPool_attribute attribute, void *value) {
    return IN_POOL(pool, exchange_setting((Pool *)pool, attribute, value, true));
}

ENTRY_POINT(cuMemPoolGetAttribute, CUmemoryPool pool, CUmemPool_attribute attribute, void *value) {
    return IN_POOL(pool, exchange_setting((Pool *)pool, attribute, value, false));
}

ENTRY_POINT(cuMemPoolTrimTo, CUmemoryPool pool, size_t kept) {
    (void)kept;
    return IN_POOL(pool, 0);
}

ENTRY_POINT(cuMemAllocFromPoolAsync, CUdeviceptr *address, size_t size, CUmemoryPool pool, CUstream stream) {
    return IN_POOL(pool, THEN(handle_check(HANDLE_STREAM, stream),
                              size ? memory_allocate(address, size, MEMORY_DEVICE)
                                   : gpu_unmodelled("an empty allocation from a pool")));
}
