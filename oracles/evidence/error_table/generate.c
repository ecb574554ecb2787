/* Writes the table of CUDA errors: numbers and names from the toolkit's headers, and messages from its
 * runtime, which gives them without a driver. Each row is a CudaError. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *cudaGetErrorString(int error);

enum { CODE_COUNT = 1000 };

/* Notes each enumerator that starts with the prefix under its number. The comment on a sticky error
 * says that the process must be terminated and relaunched. */
static bool read_names(const char *header, const char *prefix, char **names, bool *sticky) {
    FILE *file = fopen(header, "r");
    if (!file) {
        perror(header);
        return false;
    }
    char *line = NULL;
    size_t capacity = 0, found = 0;
    bool says_sticky = false;
    while (getline(&line, &capacity, file) > 0) {
        says_sticky = (says_sticky && !strstr(line, "/**")) || strstr(line, "relaunched");
        const char *name = line + strspn(line, " \t");
        size_t length = strcspn(name, " \t=");
        const char *rest = name + length + strspn(name + length, " \t");
        long code = *rest == '=' ? strtol(rest + 1, NULL, 0) : 0;
        if (strncmp(name, prefix, strlen(prefix)) == 0 && code > 0 && code < CODE_COUNT && !names[code]) {
            names[code] = strndup(name, length);
            sticky[code] |= says_sticky;
            found++;
        }
        if (feof(file) || ferror(file)) {
            break;
        }
    }
    free(line);
    fclose(file);
    if (!found) {
        fprintf(stderr, "%s declares no %s...\n", header, prefix);
    }
    return found > 0;
}

static void write_string(FILE *out, const char *string) {
    fputs(string ? ", \"" : ", NULL", out);
    for (; string && *string; string++) {
        fprintf(out, "%s%c", strchr("\"\\", *string) ? "\\" : "", *string);
    }
    fputs(string ? "\"" : "", out);
}

int main(int count, char **arguments) {
    static char *runtime[CODE_COUNT], *driver[CODE_COUNT];
    static bool sticky[CODE_COUNT];
    if (count != 4) {
        fputs("usage: generate OUTPUT driver_types.h cuda.h\n", stderr);
        return 2;
    }
    if (!read_names(arguments[2], "cudaError", runtime, sticky) ||
        !read_names(arguments[3], "CUDA_ERROR_", driver, sticky)) {
        return 1;
    }
    FILE *out = fopen(arguments[1], "w");
    if (!out) {
        perror(arguments[1]);
        return 1;
    }
    for (int code = 1; code < CODE_COUNT; code++) {
        if (runtime[code] || driver[code]) {
            fprintf(out, "{%d, %s", code, sticky[code] ? "true" : "false");
            write_string(out, runtime[code]);
            write_string(out, driver[code]);
            write_string(out, runtime[code] ? cudaGetErrorString(code) : NULL);
            fputs("},\n", out);
        }
    }
    return fclose(out) != 0;
}
