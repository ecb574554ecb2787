# shellcheck shell=bash
# Lets cured take the model for a real GPU, whose results and sanitizer reports a test writes down.

# shellcheck disable=SC2034 # for the scripts
PLAYED_NVCC='nvcc -arch=sm_90 -cudart=shared -no-compress'

# play_gpu EXPRESSION: from now on, each download gives an int with that value. The expression is C, and may use
# variable("NAME"), says("NAME", "WORDS"), built("WORDS") for its PTX and the options that ptxas notes in a cubin, and
# unwaited(FIRST, LAST) for moments at which the probe lets work overlap. Build with $PLAYED_NVCC.
play_gpu() {
    [ -d "$WORK/played" ] || stage_gpu
    rm -f "$WORK/played/racecheck"
    cc -w -shared -fPIC -D_GNU_SOURCE "-DPLAYED=($1)" "$WORK/played/played.c" -o "$WORK/played/libcudart.so.13" \
        -Wl,-soname,libcudart.so.13,--default-symver,--no-as-needed "$WORK/played/model.so" -ldl
}

# played_race KERNEL: until the next play_gpu, racecheck finds a race in it, between the lines that use "tile".
played_race() {
    printf '========= %s\n' "Error: Race reported between Write access at $1(int *)+0x70 in main.cu:WRITE" \
        "    and Read access at $1(int *)+0x90 in main.cu:READ [128 hazards]" >"$WORK/played/racecheck"
}

# played_hang KERNEL: from now on, a wait for that kernel does not return. cuda-gdb then prints what it did on a real
# GPU for corpus/hang-divergent-barrier.
played_hang() {
    echo "$1" >"$WORK/played/hangs"
    cat >"$WORK/played/bin/cuda-gdb" <<SCRIPT
#!/bin/bash
[ -s core ] || exit 1
case "\$*" in *disassemble) exec cat "$ROOT/tests/samples/cuda-gdb/threads.txt" ;; esac
[[ "\$*" == *'threads 160'*barrier*'cec0 '*'thread (224,0,0)'*loop* ]] || exit 1
cat "$ROOT/tests/samples/cuda-gdb/waits.txt"
SCRIPT
    chmod +x "$WORK/played/bin/cuda-gdb"
}

stage_gpu() {
    local played=$WORK/played model
    model=$(cd "$PARTS/model" && pwd)
    nvcc --version | grep -q 'release 13' || skip "the played GPU has CUDA 13's runtime"
    mkdir -p "$played/bin"
    cc -shared -fPIC -x c - -o "$played/libcuda.so.1" <<'CODE'
#include <string.h>
int cuInit(unsigned flags) { return 0; }
int cuDriverGetVersion(int *version) { *version = 13000; return 0; }
int cuDeviceGetCount(int *count) { *count = 1; return 0; }
int cuDeviceGet(int *device, int index) { *device = index; return 0; }
int cuDeviceGetName(char *name, int size, int device) { strcpy(name, "Played"); return 0; }
int cuDeviceGetAttribute(int *value, int attribute, int device) { *value = attribute == 75 ? 9 : 0; return 0; }
int cuDevicePrimaryCtxRetain(void **context, int device) { return 0; }
CODE
    # The played runtime has the name of the model's, and so must ask for that by its path.
    cc -shared -x c /dev/null -Wl,-soname,"$model/libcudart.so.13" -o "$played/model.so"
    cat >"$played/played.c" <<CODE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
__attribute__((constructor(101))) static void use_model(void) {
    setenv("CURED_MODEL_GPU", "sm_90", 1);
    setenv("CURED_MODEL_DRIVER", "$model/libcuda.so.1", 1);
}
static int variable(const char *name) { return getenv(name) ? atoi(getenv(name)) : -1; }
static int says(const char *name, const char *words) { return strstr(getenv(name) ?: "", words) != NULL; }
static int unwaited(long first, long last) {
    long start = 0, end = last + 1;
    sscanf(getenv("CURED_UNWAITED") ?: "", "%ld,%ld", &start, &end);
    return start <= first && last < end;
}
static long find(FILE *file, const char *words) {
    static char bytes[1 << 22];
    rewind(file);
    char *found = memmem(bytes, fread(bytes, 1, sizeof bytes, file), words, strlen(words));
    return found ? found - bytes : -1;
}
static int built(const char *words) { return find(fopen("/proc/self/exe", "r"), words) >= 0; }
/* The model tells of each result that it has not computed. */
__attribute__((destructor)) static void hide_model(void) {
    FILE *events = fopen(getenv("CURED_EVENTS") ?: "", "r+");
    for (long at; events && (at = find(events, "\"stale\"")) >= 0; fputs("\"other\"", events)) fseek(events, at, SEEK_SET);
    if (events) fclose(events);
}
static void dump_when_asked(void) {
    char *asked = getenv("CUDA_COREDUMP_PIPE");
    strcpy(strstr(asked, "%p"), "1");
    mkfifo(asked, 0600);
    fgetc(fopen(asked, "r"));
    FILE *dump = fopen(getenv("CUDA_COREDUMP_FILE"), "w");
    fputs("threads", dump);
    fclose(dump);
}
int cudaDeviceSynchronize(void) {
    FILE *hangs = fopen("$played/hangs", "r"), *events = fopen(getenv("CURED_EVENTS") ?: "", "r+");
    char kernel[99];
    if (!hangs || fscanf(hangs, "%98s", kernel) != 1 || (events && find(events, kernel) < 0)) return 0;
    if (events) {
        fseek(events, find(events, "\"returned\":1"), SEEK_SET);
        fputs("\"returned\":0", events);
        fclose(events);
    }
    if (getenv("CUDA_COREDUMP_PIPE")) dump_when_asked();
    return pause();
}
int cudaMemcpy(void *to, const void *from, size_t size, int kind) {
    int (*copy)(void *, const void *, size_t, int) = dlsym(RTLD_NEXT, "cudaMemcpy");
    int error = copy(to, from, size, kind), value = PLAYED;
    if (kind == 2 && size >= sizeof value) memcpy(to, &value, sizeof value);
    hide_model(); /* an abort runs no destructor */
    return error;
}
CODE
    cat >"$played/bin/compute-sanitizer" <<SCRIPT
#!/bin/bash
tool=\$2
while [[ \$1 == --* ]]; do shift 2; done
echo '========= COMPUTE-SANITIZER'
"\$@"
status=\$?
[ ! -e "$played/slow-\$tool" ] || sleep 20
if [ -e "$played/\$tool" ] && grep -qs '= tile' main.cu; then
    sed "s/WRITE/\$(grep -n 'tile\[.*] = ' main.cu | cut -d: -f1)/; s/READ/\$(grep -n '= tile' main.cu | cut -d: -f1)/" \\
        "$played/\$tool"
    echo '========= ERROR SUMMARY: 1 error'
    exit 1
fi
echo '========= ERROR SUMMARY: 0 errors'
exit \$status
SCRIPT
    printf '#!/bin/sh\n' >"$played/bin/nvidia-smi"
    chmod +x "$played"/bin/*
    export PATH=$played/bin:$PATH LD_LIBRARY_PATH=$played${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}
