/* Run at build time: writes the names and texts of errors as the real runtime gives them, which it does
 * without a GPU. The driver's texts cannot be had without one, and are taken to be the runtime's. */
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <string.h>

static void write_error(FILE *file, int error, const char *name) {
    fprintf(file, "    {%d, \"%s\", \"", error, name);
    for (const char *text = cudaGetErrorString((cudaError_t)error); *text; text++) {
        fprintf(file, *text == '"' || *text == '\\' ? "\\%c" : "%c", *text);
    }
    fputs("\"},\n", file);
}

int main(int count, char **arguments) {
    FILE *file = count == 2 ? fopen(arguments[1], "w") : NULL;
    if (!file) {
        perror("list_errors FILE");
        return 1;
    }
    fputs("static const ErrorText runtime_errors[] = {\n", file);
    for (int error = 0; error <= cudaErrorUnknown; error++) {
        const char *name = cudaGetErrorName((cudaError_t)error);
        if (strncmp(name, "cuda", 4) == 0) {
            write_error(file, error, name);
        }
    }
    fputs("    {0}};\nstatic const ErrorText driver_errors[] = {\n", file);
#define ERROR(name) write_error(file, name, #name);
#include "driver_errors.inc"
    fputs("    {0}};\n", file);
    return fclose(file) != 0;
}
