#!/usr/bin/env bash
# The probe sees a library's statuses however the program reaches it, and changes nothing that the program can see.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/conformance/common.sh
. "$ROOT/tests/conformance/common.sh"

grep -q cublasSgemm "$PARTS/probe-source/probe/libraries/library_functions.inc" || skip "cured was built without cuBLAS"

# Two versions of a small cuBLAS that no header matches. Each answers with its number, if all arguments arrive.
cat >blas.h <<'C'
#pragma once
#define SIX(n) long n##0, long n##1, long n##2, long n##3, long n##4, long n##5
int cublasSscal_v2(void *, int), cublasCreate_v2(long), cublasDestroy_v2(void *), cusolverDnCreate(void *);
int cublasSrotg_v2(SIX(a), float x, SIX(b), SIX(c), double y, SIX(d), SIX(e), SIX(f), _Complex double z);
C
cat >blas.c <<'C'
#include "blas.h"
#include <errno.h>
#define SUM(n) (n##0 + 2 * n##1 + 3 * n##2 + 4 * n##3 + 5 * n##4 + 6 * n##5)
int cublasSscal_v2(void *handle, int n) { return errno += n, n < 0 ? STATUS : 0; }
int cublasSrotg_v2(SIX(a), float x, SIX(b), SIX(c), double y, SIX(d), SIX(e), SIX(f), _Complex double z) {
    return SUM(a) + SUM(b) + SUM(c) + SUM(d) + SUM(e) + SUM(f) == 6 * 91 && x == 0.5f && y == 2 && z == 3 + 4i ? 0 : 99;
}
int cublasCreate_v2(long no_pointer) { return 0; }
int cublasDestroy_v2(void *handle) { return 0; }
C
cc -shared -fPIC -DSTATUS=7 blas.c -Wl,-soname,libcublas.so.1 -o libcublas.so.1
cc -shared -fPIC -DSTATUS=15 blas.c -Wl,-soname,libcublas.so.2 -o libcublas.so.2
printf '%s\n' '#include "blas.h"' 'int cusolverDnCreate(void *handle) { return !cublasSscal_v2(handle, -1); }' >solver.c
cc solver.c -shared -fPIC libcublas.so.1 -o libcusolver.so.1
cat >user.c <<'C'
#define _GNU_SOURCE
#include "blas.h"
#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <sys/mman.h>
#include <ucontext.h>
#define COUNT 1, 2, 3, 4, 5, 6
__attribute__((weak)) int cublasSgemm_v2(void);
int (*table[])(void *) = {cublasDestroy_v2};
static void on_short_stack(void) { assert(cublasCreate_v2(8) == 0); }
int use(void) {
    assert(!cublasSgemm_v2 && !dlsym(RTLD_DEFAULT, "cublasSgemm_v2") && !dlsym(RTLD_DEFAULT, "cufftPlan1d"));
    assert(table[0] == cublasDestroy_v2 && table[0](0) == 0);
    assert((void *)table[0] == dlsym(RTLD_DEFAULT, "cublasDestroy_v2"));
    assert(cublasSrotg_v2(COUNT, 0.5f, COUNT, COUNT, 2, COUNT, COUNT, COUNT, 3 + 4i) == 0 && cusolverDnCreate(0) == 0);

    /* A coroutine whose stack ends at a page that cannot be read. */
    ucontext_t back, coroutine;
    char *stack = mmap(0, 1 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert(mprotect(stack, 1 << 19, PROT_READ | PROT_WRITE) == 0 && getcontext(&coroutine) == 0);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = 1 << 19};
    coroutine.uc_link = &back;
    makecontext(&coroutine, on_short_stack, 0);
    swapcontext(&back, &coroutine);

    errno = 40;
    int status = cublasSscal_v2(0, 1);
    status += cublasSscal_v2(0, -3);
    return errno == 38 ? status : 99;
}
int main(void) { return use(); }
C
export LD_LIBRARY_PATH=$WORK
statuses() { grep -o '"status":[0-9]*' events | cut -d: -f2 | xargs; }

for flags in -Wl,-z,lazy -Wl,-z,now,-z,relro -no-pie; do
    cc -fPIC user.c "$flags" libcublas.so.1 libcusolver.so.1 -ldl -o user
    expect 7 preloaded ./user
    equal "$(statuses) $(event error call) $(event error arguments.n)" "7 cublasSscal -3"
done

# Calls that are not seen still work: those that go by a function's address, and those of a static library.
cc -fPIC user.c -fno-plt libcublas.so.1 libcusolver.so.1 -ldl -o user
expect 7 preloaded ./user
cc -fPIC -DSTATUS=7 user.c blas.c solver.c -rdynamic -ldl -o user
expect 7 preloaded ./user

# As Python loads its modules: privately, and here with a version each.
cc -fPIC -shared user.c libcublas.so.1 libcusolver.so.1 -ldl -o first.so
cc -fPIC -shared user.c libcublas.so.2 libcusolver.so.1 -ldl -o second.so
cat >host.c <<'C'
#define _GNU_SOURCE
#include <assert.h>
#include <dlfcn.h>
#include <string.h>
static int use(void *plugin) { return ((int (*)(void))dlsym(plugin, "use"))(); }
int main(void) {
    void *first = dlopen("first.so", RTLD_LAZY | RTLD_LOCAL);
    assert(use(first) == 7 && dlclose(first) == 0);
    assert(use(dlopen("second.so", RTLD_NOW | RTLD_LOCAL)) == 15 && use(dlopen("first.so", RTLD_LAZY)) == 7);
    void *blas = dlopen("libcublas.so.2", RTLD_LAZY);
    assert(!dlsym(blas, "cublasSgemm_v2") && dlerror());
    void *scale = dlsym(blas, "cublasSscal_v2");
    Dl_info info;
    assert(scale == dlsym(blas, "cublasSscal_v2") && dladdr(scale, &info) && strstr(info.dli_fname, "libcublas.so.2"));
    return ((int (*)(void *, int))scale)(0, -1);
}
C
cc host.c -ldl -o host
expect 15 preloaded ./host
equal "$(statuses)" "7 15 7 15"

# Without any header, the tables are empty and the probe still builds.
cp -r "$PARTS/probe-source" source
sh "$ROOT/oracles/injected/probe/libraries/generate.sh" source/probe/libraries cc -nostdinc
lacks source/probe/libraries/library_functions.inc cu
cc -D_GNU_SOURCE -Wall -Werror -fsyntax-only source/probe/libraries/*.c
