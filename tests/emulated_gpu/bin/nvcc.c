/* Runs the toolkit's nvcc so that it links the emulated GPU's runtime, and keeps PTX beside a cubin for
 * sm_90. It is no script, because cured builds its candidates with the first executable of that name that the
 * project's build has run. */
#include "base/text.h"

#include <libgen.h>
#include <stdio.h>
#include <unistd.h>

/* How arguments end that ask for a cubin alone, and what asks for its PTX too. */
static const struct {
    const char *ending, *with_ptx;
} targets[] = {
    {"arch=compute_90,code=sm_90", "arch=compute_90,code=[sm_90,compute_90]"},
    {"arch=compute_90a,code=sm_90a", "arch=compute_90a,code=[sm_90a,compute_90a]"},
    {"-arch=native", "-arch=sm_90"},
    {"--gpu-architecture=native", "--gpu-architecture=sm_90"},
};

static char *with_ptx(const char *argument, const char *previous) {
    if (string_equal(argument, "native") && string_equal(previous, "-arch")) {
        return string_copy("sm_90");
    }
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        if (string_ends(argument, targets[i].ending)) {
            return string_replace(argument, targets[i].ending, targets[i].with_ptx);
        }
    }
    return string_copy(argument);
}

int main(int count, char **arguments) {
    char *own = realpath("/proc/self/exe", NULL);
    Strings words = {0};
    strings_add(&words, REAL_NVCC);
    strings_take(&words, string_format("-L%s/lib", own ? dirname(dirname(own)) : "."));
    free(own);
    for (int i = 1; i < count; i++) {
        strings_take(&words, with_ptx(arguments[i], arguments[i - 1]));
    }
    execv(REAL_NVCC, words.items);
    perror(REAL_NVCC);
    strings_free(&words);
    return 127;
}
