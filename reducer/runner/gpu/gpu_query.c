/* Talks to the GPU driver for cured, which must not load it: a driver can hang, and holds on to a GPU.
 *
 *     gpu-query list    one line a visible device: "gpu,INDEX,MAJOR.MINOR,DRIVER,NAME"
 *     gpu-query try     makes a context on the first device; the exit status says whether it could
 *     gpu-query hold    the same, and keeps it until standard input ends, so that other programs start sooner
 */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { COMPUTE_MODE = 20, CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76 };

typedef struct Driver {
    int (*initialise)(unsigned flags);
    int (*version)(int *version);
    int (*count)(int *count);
    int (*device)(int *device, int index);
    int (*name)(char *name, int size, int device);
    int (*attribute)(int *value, int attribute, int device);
    int (*retain_context)(void **context, int device);
} Driver;

#define LOAD(member, name) (*(void **)&driver->member = dlsym(library, name))

/* The toolkit's stub of the driver fails to initialise, so it never passes for a GPU. */
static bool start(Driver *driver) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library || !LOAD(initialise, "cuInit") || !LOAD(version, "cuDriverGetVersion") ||
        !LOAD(count, "cuDeviceGetCount") || !LOAD(device, "cuDeviceGet") || !LOAD(name, "cuDeviceGetName") ||
        !LOAD(attribute, "cuDeviceGetAttribute") || !LOAD(retain_context, "cuDevicePrimaryCtxRetain")) {
        puts("no NVIDIA driver is installed");
        return false;
    }
    int error = driver->initialise(0);
    if (error) {
        printf("the NVIDIA driver does not start (error %d)\n", error);
    }
    return !error;
}

/* Only NVML knows the driver's release; a Jetson may lack it. */
static void describe_driver(const Driver *driver, char *text, unsigned size) {
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    int (*initialise)(void) = NULL, (*release)(char *, unsigned) = NULL;
    if (library) {
        *(void **)&initialise = dlsym(library, "nvmlInit_v2");
        *(void **)&release = dlsym(library, "nvmlSystemGetDriverVersion");
    }
    if (!initialise || !release || initialise() != 0 || release(text, size) != 0) {
        int version = 0;
        driver->version(&version);
        snprintf(text, size, "for CUDA %d.%d", version / 1000, version % 1000 / 10);
    }
}

static bool list(const Driver *driver) {
    char release[96], name[256];
    describe_driver(driver, release, sizeof release);
    int count = 0;
    driver->count(&count);
    for (int index = 0; index < count; index++) {
        int device, major, minor;
        if (!driver->device(&device, index) && !driver->name(name, sizeof name, device) &&
            !driver->attribute(&major, CAPABILITY_MAJOR, device) &&
            !driver->attribute(&minor, CAPABILITY_MINOR, device)) {
            printf("gpu,%d,%d.%d,%s,%s\n", index, major, minor, release, name);
        }
    }
    return count > 0;
}

static bool make_context(const Driver *driver, bool hold) {
    int device, mode = 0;
    void *context;
    if (driver->device(&device, 0) || driver->attribute(&mode, COMPUTE_MODE, device)) {
        return false;
    }
    /* In an exclusive compute mode, a held context would lock the candidates out. */
    bool made = (hold && mode != 0) || driver->retain_context(&context, device) == 0;
    for (char nothing; made && hold && read(STDIN_FILENO, &nothing, 1) > 0;) {
    }
    return made;
}

int main(int count, char **arguments) {
    Driver driver;
    if (count != 2 || !start(&driver)) {
        return 1;
    }
    bool done = strcmp(arguments[1], "list") == 0 ? list(&driver)
                                                  : make_context(&driver, strcmp(arguments[1], "hold") == 0);
    return done ? 0 : 1;
}
