/* The libraries name their parameters as BLAS does, so a few rules by name cover thousands of functions. */
#include "library_arguments.h"

#define EXTENTS "@(m|n|k|kl|ku|rows|cols|nrhs)"

/* -1 if there is no such number. */
static int64_t number(const LibraryArguments *arguments, const char *name) {
    EACH_ARGUMENT(argument, arguments) {
        if (argument->role == 'i' && strcmp(argument->name, name) == 0) {
            return argument->value;
        }
    }
    return -1;
}

static int64_t smallest_extent(const LibraryArguments *arguments) {
    int64_t smallest = -1;
    EACH_ARGUMENT(argument, arguments) {
        if (argument->role == 'i' && name_matches(argument->name, EXTENTS) &&
            (smallest < 0 || argument->value < smallest)) {
            smallest = argument->value;
        }
    }
    return smallest;
}

/* Exact for the products and sums of general matrices; elsewhere a matrix has at least the fewest rows that
 * any of the call's extents gives. */
static int64_t least_leading_dimension(const char *function, const LibraryArguments *arguments, char matrix) {
    int64_t m = number(arguments, "m"), n = number(arguments, "n"), k = number(arguments, "k");
    bool turns_a = number(arguments, "transa") > 0, turns_b = number(arguments, "transb") > 0;
    if (name_matches(function, "cublas*[gG]emm*")) {
        return matrix == 'a' ? (turns_a ? k : m) : matrix == 'b' ? (turns_b ? n : k) : m;
    }
    if (name_matches(function, "cublas*@(geam|gemv|ger|dgmm)*")) {
        return (matrix == 'a' && turns_a) || (matrix == 'b' && turns_b) ? n : m;
    }
    return smallest_extent(arguments);
}

static bool is_plausible(const char *function, const LibraryArguments *all, const LibraryArgument *argument) {
    const char *name = argument->name;
    if (name_matches(name, "ld[abc]")) {
        return argument->value >= 1 && argument->value >= least_leading_dimension(function, all, name[2]);
    }
    if (name_matches(name, "@(nx|ny|nz|batch|rank|elemSize)") ||
        (name_matches(name, "[nchwk]") && name_matches(function, "cudnnSet*"))) {
        return argument->value > 0;
    }
    if (name_matches(name, "inc[xy]") && name_matches(function, "cublas*@(gemv|ger)*")) {
        return argument->value != 0;
    }
    if (name_matches(function, "curandGenerate*Normal*")) {
        return argument->value % 2 == 0; /* they are made in pairs */
    }
    if (name_matches(name, "trans?([ab])")) {
        return argument->value >= 0 && argument->value <= 2;
    }
    return argument->value >= 0 || !name_matches(name, "@(" EXTENTS "|nnz|batchCount|batchSize|lwork|Lwork)");
}

bool library_arguments_are_plausible(const char *function, const LibraryArguments *arguments) {
    EACH_ARGUMENT(argument, arguments) {
        if (argument->role == 'i' && !is_plausible(function, arguments, argument)) {
            return false;
        }
    }
    return true;
}

/* Of an empty matrix, a library may look at nothing else. */
static bool blas_refuses(const char *function, const LibraryArguments *arguments) {
    bool refuses = false;
    EACH_ARGUMENT(argument, arguments) {
        if (argument->role == 'i' && name_matches(argument->name, EXTENTS) && argument->value == 0) {
            return false;
        }
        refuses |= argument->role == 'i' && name_matches(argument->name, "@(" EXTENTS "|ld[abc])") &&
                   !is_plausible(function, arguments, argument);
    }
    return refuses;
}

static bool has_implausible_number(const char *function, const LibraryArguments *arguments) {
    return !library_arguments_are_plausible(function, arguments);
}

static bool has_null_handle(const char *function, const LibraryArguments *arguments) {
    (void)function;
    return arguments->count > 0 && arguments->items[0].role == 'h' && arguments->items[0].value == 0;
}

/* The real side of a transform must be aligned like the complex one. */
static bool has_misaligned_input(const char *function, const LibraryArguments *arguments) {
    return arguments->items[1].value % (strstr(function, "D2Z") ? 16 : 8) != 0;
}

static bool has_too_many_elements(const char *function, const LibraryArguments *arguments) {
    int64_t rows = number(arguments, "rows"), columns = number(arguments, "cols");
    return has_implausible_number(function, arguments) ||
           (rows > 0 && columns > 0 && (number(arguments, "nnz") - 1) / rows >= columns);
}

#define GENERAL_MATRICES "cublas[SDCZ]gemm?(StridedBatched)?(_v2)"

static const struct {
    const char *functions;
    bool (*applies)(const char *function, const LibraryArguments *arguments);
    const char *status;
} refusals[] = {
    {GENERAL_MATRICES, has_null_handle, "CUBLAS_STATUS_NOT_INITIALIZED"},
    {GENERAL_MATRICES, blas_refuses, "CUBLAS_STATUS_INVALID_VALUE"},
    {"cufftExec@(R2C|D2Z)", has_misaligned_input, "CUFFT_INVALID_VALUE"},
    {"cusparseCreate@(Csr|Csc|Coo)", has_too_many_elements, "CUSPARSE_STATUS_INVALID_VALUE"},
    {"cudnnSet@(Tensor|Filter)4dDescriptor", has_implausible_number, "CUDNN_STATUS_BAD_PARAM"},
};

int library_arguments_refusal(const char *function, const LibraryArguments *arguments) {
    for (size_t index = 0; index < sizeof refusals / sizeof *refusals; index++) {
        if (name_matches(function, refusals[index].functions) &&
            refusals[index].applies(function, arguments)) {
            return library_status_code(refusals[index].status);
        }
    }
    return 0;
}
