#!/bin/bash
# The probe's Python frames are those that Python itself reports, and it needs neither the GIL nor the loader's
# lock for them. $PYTHON may name another interpreter.
. "$(dirname "$0")/../../lib.sh"
. "$ROOT/tests/conformance/common.sh"
PYTHON=$("${PYTHON:-python3}" -c 'import sys; print(sys.executable)')

cat >common.py <<'PYTHON'
import ctypes, json, os, sys

cuda = ctypes.CDLL("libcuda.so.1")
cuda.cuInit(0)

def fail(library=cuda):
    frame, wanted = sys._getframe(1), []
    while frame:
        code = frame.f_code
        wanted.append([code.co_filename, frame.f_lineno, getattr(code, "co_qualname", code.co_name)])
        frame = frame.f_back
    assert library.cuDeviceGet(ctypes.byref(ctypes.c_int()), 7)
    with open(os.environ["CURED_EVENTS"], encoding="utf-8") as events:
        found = json.loads([line for line in events if '"event":"error"' in line][-1]).get("python", [])
    found = [[frame["file"], frame["line"], frame["function"]] for frame in found]
    assert found and found[0][2] == "fail" and found[1:] == wanted[:127], (found, wanted)
PYTHON
cat >shapes.py <<'PYTHON'
import asyncio, ctypes, os, sys, threading
from common import fail

class Model:
    def __init__(self):
        for _ in range(300):
            self.steps = sum([self.step(turn) for turn in range(3)])
        fail()

    def step(self, turn):
        return turn

    def __del__(self):
        fail()

def batches():
    try:
        yield fail(
            ctypes.PyDLL("libcuda.so.1"),
        )
    finally:
        fail()

async def serve():
    await asyncio.sleep(0)
    fail()

def descend(depth):
    return descend(depth - 1) if depth else fail()

def größe_計算():
    fail()

Model()
list(batches())
asyncio.run(serve())
descend(200)
größe_計算()
sorted([1], key=lambda _: fail())
for line in range(12):  # more lines than one native stack gets events
    exec(compile("x = 1\n" * 40 * line + "\n" * 300 + "fail()", f"é😀{line}.py", "exec"))
sys.settrace(lambda *_: None)
fail()
sys.settrace(None)
results = []
thread = threading.Thread(target=lambda: results.append(descend(3)))
thread.start()
thread.join()
assert results
if not os.fork():
    fail()
    os._exit(0)
assert os.wait()[1] == 0
PYTHON
expect 0 modelled sm_90 "$PYTHON" shapes.py
lacks log 'Error'

# A thread stops inside the recorder's lock, where that asks for the file of events, until the other is known to hold
# the GIL or the loader's lock. A thread of no Python follows, and then threads that outlive the interpreter.
cat >gate.c <<'C'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
static sem_t inside, held;
static __thread int stops;
char *getenv(const char *name) {
    extern char **environ;
    if (stops && strcmp(name, "CURED_EVENTS") == 0) stops = 0, sem_post(&inside), sem_wait(&held);
    for (char **at = environ; at && *at; at++)
        if (strncmp(*at, name, strlen(name)) == 0 && (*at)[strlen(name)] == '=') return *at + strlen(name) + 1;
    return 0;
}
static int (*get)(int *, int);
void prepare(void *function) { get = function; }
void *call(void *unused) { return get(&(int){0}, 7), unused; }
void call_and_stop(void) { stops = 1, call(0); }
void await_the_other(void) { sem_wait(&inside); }
void release_and_call(void) { sem_post(&held), call(0); }
void call_on_new_thread(void) { pthread_t thread; pthread_create(&thread, 0, call, 0), pthread_join(thread, 0); }
C
cc -shared -fPIC -pthread gate.c -o gate.so
echo 'void release_and_call(void); __attribute__((constructor)) void start(void) { release_and_call(); }' |
    cc -shared -fPIC -x c - -o constructor.so
cat >locks.py <<'PYTHON'
import ctypes, os, threading
from common import cuda

free, held = ctypes.CDLL("./gate.so"), ctypes.PyDLL("./gate.so")
free.prepare(cuda.cuDeviceGet)
for contend in (lambda: held.release_and_call(), lambda: ctypes.CDLL("./constructor.so")):
    thread = threading.Thread(target=free.call_and_stop)
    thread.start()
    free.await_the_other()
    contend()
    thread.join()
held.call_on_new_thread()

def spin(depth):
    while not depth:
        free.call(None)
    spin(depth - 1)

for _ in range(3):
    threading.Thread(target=spin, args=(100,), daemon=True).start()
PYTHON
expect 0 modelled sm_90 timeout 120 env LD_PRELOAD="$WORK/gate.so:$PARTS/libcured-probe.so" "$PYTHON" locks.py
grep '"event":"error"' events >errors
equal "$(head -n 5 errors | sed 's/.*"python".*/python/; s/^{.*/none/' | xargs)" 'python python python python none'

# What only looks like a known Python is left alone, and so is a library that takes the place of an unloaded one.
cat >lookalike.c <<'C'
#include <stdio.h>
int cuDeviceGet(int *, int);
int fail(void) { return cuDeviceGet(&(int){0}, 7) == 0; }
char PyCode_Type[8];
#ifdef VERSION
const char *Py_GetVersion(void) { return VERSION; }
#else
const char *(*Py_GetVersion)(void);
#endif
int Py_IsInitialized(void) { return !puts("asked"); }
void *THREAD(void) { return 0; }
C
cat >loader.c <<'C'
#include <dlfcn.h>
int cuInit(int);
int main(int count, char **words) {
    cuInit(0);
    for (int index = 1; index < count; index++) {
        void *library = dlopen(words[index], RTLD_NOW);
        if (((int (*)(void))dlsym(library, "fail"))() || dlclose(library)) return 1;
    }
}
C
cc loader.c "$PARTS/model/libcuda.so.1" -ldl -o loader
lookalike() { cc -shared -fPIC lookalike.c -DTHREAD="${3:-PyGILState_GetThisThreadState}" ${2:+"-DVERSION=\"$2\""} -o "$1"; }
for version in '' 3.7.16 3.99.0 3.14.0a3; do
    lookalike unknown.so "$version"
    expect 0 modelled sm_90 ./loader ./unknown.so
    lacks log asked
done
lookalike known.so 3.12.1
lookalike other.so 3.12.1 some_function_of_equal_length
expect 0 modelled sm_90 ./loader ./known.so ./other.so
equal "$(grep -c asked log)" 1

library=$("$PYTHON" -c 'import sysconfig as s; print(s.get_config_var("LIBDIR") + "/" + s.get_config_var("INSTSONAME"))')
[[ $library = *.so* && -e $library ]] || exit 0
# A program that loads Python privately, and calls CUDA again when that is gone.
cat >host.c <<'C'
#include <dlfcn.h>
#include <stdio.h>
int cuInit(int), cuDeviceGet(int *, int);
#define CALL(name) ((int (*)())dlsym(python, name))
static void *fail(void *unused) { return cuDeviceGet(&(int){0}, 7), (void *)0; }
int main(int count, char **words) {
    void *python = dlopen(words[1], RTLD_NOW | RTLD_LOCAL);
    static struct { const char *name; void *function; long flags, documentation; } method = {"fail", fail, 1};
    cuInit(0);
    CALL("Py_Initialize")();
    void *function = ((void *(*)())dlsym(python, "PyCFunction_NewEx"))(&method, (void *)0, (void *)0);
    CALL("PySys_SetObject")("fail", function);
    CALL("PyRun_SimpleString")("import sys\ndef embedded():\n    sys.fail()\ntry: embedded()\nexcept SystemError: pass");
    CALL("Py_Finalize")();
    fail(0);
    dlclose(python);
    return fail(0) != 0;
}
C
cc host.c "$PARTS/model/libcuda.so.1" -ldl -o host
expect 0 modelled sm_90 PYTHONHOME="$("$PYTHON" -c 'import sys; print(sys.base_prefix)')" ./host "$library"
equal "$(event error python.0)" '{"file": "<string>", "line": 3, "function": "embedded"}'
equal "$(grep -c '"event":"error"' events) $(grep -c '"python":' events)" '3 1'
