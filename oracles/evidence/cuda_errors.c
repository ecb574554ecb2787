/* Looks errors up in the table that error_table/ generates from the toolkit. */
#include "oracles/evidence/cuda_errors.h"

#include <ctype.h>

#include "oracles/evidence/wording.h"
#include "oracles/injected/probe/libraries/catalog.h"

static const CudaError errors[] = {
#include "cuda_errors.inc"
#define STATUS(library, status, name) {LIBRARY_CODE(library, status), false, name, NULL, NULL},
#include "library_statuses.inc"
};

/* The first for a code is the one that cured writes. */
static const struct {
    int code;
    const char *name;
} short_names[] = {
    {CODE_OUT_OF_MEMORY, "out-of-memory"},
    {CODE_OUT_OF_MEMORY, "oom"},
    {CODE_NO_KERNEL_IMAGE, "no-kernel-image"},
};

/* Each list ends with 0. Any other error is a kernel's if it is sticky, else its call's. */
static const struct {
    ErrorClass class;
    const int *codes;
} classes[] = {
    /* Invalid symbol or device function, an invalid or missing image, bad PTX or no JIT, symbol not found. */
    {ERROR_OF_CODE, (const int[]){13, 98, 200, 209, 218, 222, 223, 500, 0}},
    /* A stub, old or mismatched driver; a busy or absent device; ECC and NVLink errors; an MPS
     * server or an external device that ends the work. */
    {ERROR_OF_MACHINE, (const int[]){34, 35, 46, 100, 214, 220, 802, 803, 804, 810, 911, 0}},
    /* Not ready, peer access already enabled; NCCL's and cuDNN's "in progress". */
    {ERROR_STATUS,
     (const int[]){600, 704, LIBRARY_CODE(LIBRARY_NCCL, 7), LIBRARY_CODE(LIBRARY_CUDNN, 1006), 0}},
};

static const struct {
    int code;
    unsigned traits;
} error_traits[] = {
    {CODE_OUT_OF_MEMORY, TRAIT_EXHAUSTS},
    {CODE_MISALIGNED_ADDRESS, TRAIT_MISALIGNED},
    {CODE_ALREADY_MAPPED, TRAIT_REPEATS},
    {CODE_PEER_ALREADY_ENABLED, TRAIT_REPEATS},
    {CODE_ALREADY_REGISTERED, TRAIT_REPEATS},
    {CODE_INVALID_VALUE, TRAIT_GEOMETRY_MATTERS},
    {CODE_INVALID_CONFIGURATION, TRAIT_GEOMETRY_MATTERS},
    {CODE_OUT_OF_RESOURCES, TRAIT_GEOMETRY_MATTERS | TRAIT_REGISTERS_MATTER},
};

static const char runtime_prefix[] = "cudaError", driver_prefix[] = "CUDA_ERROR_";

static const CudaError *by_code(long code) {
    for (size_t index = 0; index < COUNT_OF(errors); index++) {
        if (errors[index].code == code) {
            return &errors[index];
        }
    }
    return NULL;
}

bool code_is_of_library(int code) {
    return library_of_code(code) != LIBRARY_NONE;
}

bool code_concerns_capture(int code) {
    return code >= CODE_CAPTURE_UNSUPPORTED && code <= CODE_CAPTURE_WRONG_THREAD;
}

ErrorClass cuda_error_class(int code) {
    for (size_t index = 0; index < COUNT_OF(classes); index++) {
        for (const int *member = classes[index].codes; *member; member++) {
            if (*member == code) {
                return classes[index].class;
            }
        }
    }
    const CudaError *error = by_code(code);
    return error && error->sticky ? ERROR_OF_KERNEL : ERROR_OF_CALL;
}

unsigned cuda_error_traits(const char *name) {
    unsigned traits = string_starts(name, runtime_prefix)  ? TRAIT_RUNTIME_RESULT
                      : string_starts(name, driver_prefix) ? TRAIT_DRIVER_RESULT
                      : library_status_code(name)          ? TRAIT_LIBRARY_RESULT
                                                           : 0;
    int code = traits ? cuda_error_code(name) : 0;
    for (size_t index = 0; index < COUNT_OF(error_traits); index++) {
        traits |= error_traits[index].code == code ? error_traits[index].traits : 0;
    }
    return traits;
}

static bool same_letters(const char *left, const char *right) {
    for (;; left++, right++) {
        left += strspn(left, " _-");
        right += strspn(right, " _-");
        if (!*left || tolower((unsigned char)*left) != tolower((unsigned char)*right)) {
            return *left == *right;
        }
    }
}

static bool spells(const char *spelling, const char *name, const char *prefix) {
    return name && (same_letters(spelling, name) ||
                    (string_starts(name, prefix) && same_letters(spelling, name + strlen(prefix))));
}

/* CUBLAS_INVALID_VALUE for CUBLAS_STATUS_INVALID_VALUE. The caller frees it. */
static char *plain_name(const CudaError *error) {
    return code_is_of_library(error->code) ? string_replace(error->runtime, "_STATUS_", "_")
           : error->runtime                ? string_copy(error->runtime + strlen(runtime_prefix))
                                           : string_copy(error->driver + strlen(driver_prefix));
}

const CudaError *cuda_error_find(const char *spelling) {
    char *end = NULL;
    long code = strtol(spelling, &end, 10);
    if (!*end) {
        return code < LIBRARY_CODE_STEP ? by_code(code) : NULL;
    }
    for (size_t index = 0; index < COUNT_OF(short_names); index++) {
        if (same_letters(spelling, short_names[index].name)) {
            return by_code(short_names[index].code);
        }
    }
    for (const CudaError *error = errors; error < errors + COUNT_OF(errors); error++) {
        char *plain = plain_name(error);
        bool is_plain = same_letters(spelling, plain);
        free(plain);
        if (is_plain || spells(spelling, error->runtime, runtime_prefix) ||
            spells(spelling, error->driver, driver_prefix) || spells(spelling, error->message, "")) {
            return error;
        }
    }
    return strchr(spelling, ' ') ? cuda_error_in_text(spelling) : NULL;
}

int cuda_error_code(const char *name) {
    for (const CudaError *error = errors; name && error < errors + COUNT_OF(errors); error++) {
        if (string_equal(name, error->runtime) || string_equal(name, error->driver)) {
            return error->code;
        }
    }
    return 0;
}

bool errors_agree(const char *one, const char *other) {
    int code = cuda_error_code(one);
    return code ? error_codes_agree(code, cuda_error_code(other)) : string_equal(one, other);
}

char *cuda_error_name(int code, bool driver) {
    const CudaError *error = by_code(code);
    if (!error && code_is_of_library(code)) {
        return string_format("%s status %d", library_facts(library_of_code(code))->name,
                             code % LIBRARY_CODE_STEP);
    }
    if (!error) {
        return string_format("CUDA error %d", code);
    }
    return string_copy(error->driver && (driver || !error->runtime) ? error->driver : error->runtime);
}

const char *cuda_error_message(int code) {
    const CudaError *error = by_code(code);
    return error ? error->message : NULL;
}

char *cuda_error_short_name(const CudaError *error) {
    for (size_t index = 0; index < COUNT_OF(short_names); index++) {
        if (short_names[index].code == error->code) {
            return string_copy(short_names[index].name);
        }
    }
    char *name = plain_name(error);
    Text text = {0};
    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        if (text.size && isupper(*at) && (islower(at[-1]) || islower(at[1]))) {
            text_char(&text, '-');
        }
        text_char(&text, (char)(*at == '_' ? '-' : tolower(*at)));
    }
    free(name);
    return text_take(&text);
}

void cuda_error_spellings(Strings *out) {
    for (const CudaError *error = errors; error < errors + COUNT_OF(errors); error++) {
        strings_take(out, cuda_error_short_name(error));
        strings_take(out, cuda_error_name(error->code, false));
        strings_take(out, cuda_error_name(error->code, true));
    }
}

const char *cuda_error_mention(int code, const char *text) {
    const CudaError *error = by_code(code);
    if (!error) {
        return NULL;
    }
    const char *name =
        wording_last_phrase(text, error->driver, wording_last_phrase(text, error->runtime, NULL));
    return wording_last_phrase(text, error->message, name);
}

const CudaError *cuda_error_in_text(const char *text) {
    const CudaError *found = NULL;
    const char *latest = NULL;
    for (const CudaError *error = errors; error < errors + COUNT_OF(errors); error++) {
        const char *at = code_is_of_library(error->code) ? NULL : cuda_error_mention(error->code, text);
        if (at && (!latest || at > latest)) {
            found = error;
            latest = at;
        }
    }
    return found;
}
