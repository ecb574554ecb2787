/* The few functions of the real driver that the probe calls itself, declared here so that it builds without a
 * toolkit. Those that an older driver lacks are NULL. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct RealDriver {
    int (*device_name)(char *name, int size, int device);
    int (*device_attribute)(int *value, int attribute, int device);
    int (*context_device)(int *device);
    int (*function_attribute)(int *value, int attribute, void *function);
    int (*set_function_attribute)(void *function, int attribute, int value);
    int (*is_capturing)(void *stream, int *status);
    int (*function_name)(const char **name, void *function);
    int (*function_parameter)(void *function, size_t index, size_t *offset, size_t *size);
    int (*kernel_attribute)(int *value, int attribute, void *kernel, int device);
    int (*kernel_name)(const char **name, void *kernel);
    int (*kernel_parameter)(void *kernel, size_t index, size_t *offset, size_t *size);
    int (*fill)(uint64_t address, unsigned char byte, size_t size, void *stream);
    int (*wait)(void *stream);
    int (*wait_for_all)(void);
    int (*load_module)(void **module, const void *image, unsigned count, int *options, void **values);
    int (*unload_module)(void *module);
    int (*current_context)(void **context);
    int (*set_context)(void *context);
    int (*retain_context)(void **context, int device);
    int (*release_context)(int device);
    int (*create_linker)(unsigned count, int *options, void **values, void **linker);
    int (*add_to_linker)(void *linker, int type, const void *data, size_t size, const char *name,
                         unsigned count, int *options, void **values);
    int (*complete_linker)(void *linker, void **image, size_t *size);
    int (*destroy_linker)(void *linker);
} RealDriver;

/* NULL until the program has loaded the driver. Called with the recorder's lock held. */
const RealDriver *real_driver(void);
