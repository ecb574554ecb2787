#include "program/variables.h"

#include <ctype.h>

#include "base/path.h"
#include "base/pattern.h"

const char *const variables_locating[] = {"PATH",
                                          "HOME",
                                          "TMPDIR",
                                          "NVCC",
                                          "GOOD_NVCC",
                                          "COMPUTE_SANITIZER",
                                          "CUDA_HOME",
                                          "CUDA_PATH",
                                          "LD_LIBRARY_PATH",
                                          "LIBRARY_PATH",
                                          "PYTHONHOME",
                                          "PYTHONPATH",
                                          "PYTHONUSERBASE",
                                          "VIRTUAL_ENV",
                                          "CONDA_PREFIX",
                                          "CUDA_VISIBLE_DEVICES",
                                          "CUDA_DEVICE_ORDER",
                                          "CUDA_MPS_PIPE_DIRECTORY",
                                          "NVIDIA_VISIBLE_DEVICES",
                                          NULL};

const char *const variables_restated[] = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS",  "NVCC_CCBIN", "CPATH",
                                          "C_INCLUDE_PATH",     "CPLUS_INCLUDE_PATH", NULL};

/* Those that take words. Whole names, not prefixes: NVIDIA_API_KEY is no setting. */
static const char *const toolkit_settings[] = {"CUDA_MODULE_LOADING",
                                               "CUDA_MODULE_DATA_LOADING",
                                               "CUDA_SCALE_LAUNCH_QUEUES",
                                               "CUDA_MPS_PINNED_DEVICE_MEM_LIMIT",
                                               "CUDA_COREDUMP_GENERATION_FLAGS",
                                               "CUDAARCHS",
                                               "CUBLAS_WORKSPACE_CONFIG",
                                               "CUBLAS_EMULATION_STRATEGY",
                                               "NCCL_ALGO",
                                               "NCCL_PROTO",
                                               "NCCL_DEBUG",
                                               "NCCL_P2P_LEVEL",
                                               "NCCL_LAUNCH_MODE",
                                               "PYTORCH_ALLOC_CONF",
                                               "PYTORCH_CUDA_ALLOC_CONF",
                                               "TORCH_CUDA_ARCH_LIST",
                                               NULL};

/* A longer run of digits is more likely a key than a number. */
#define NUMBER "[-+]?(\\d{1,12}(\\.\\d{0,17})?|\\.\\d{1,17})([eE][-+]?\\d{1,3})?|0[xX][[:xdigit:]]{1,8}"
#define FILLER "x*"

const Program *program_with_recipe(const Program *program, Recipe recipe) {
    Sources sources = {0};
    array_each (source, &program->sources) {
        array_push(&sources, source_retain(*source));
    }
    return program_new(sources, recipe);
}

char *variable_name(const char *variable) {
    return string_slice(variable, strcspn(variable, "="));
}

const char *variable_value(const char *variable) {
    const char *sign = strchr(variable, '=');
    return sign ? sign + 1 : NULL;
}

bool variable_is_valid(const char *variable) {
    return pattern_search("\\A[A-Za-z_]\\w*(=|\\z)", variable, NULL);
}

static bool names_own_file(const Program *program, const char *value) {
    const Recipe *recipe = &program->recipe;
    char *path = path_join(recipe->run_folder ? recipe->run_folder : ".", value);
    bool found = string_equal(path, ".");
    array_each (source, &program->sources) {
        found = found || path_below(path, (*source)->path);
    }
    array_each (step, &recipe->steps) {
        found = found || path_below(path, step->output);
    }
    free(path);
    return found && value[0] != '/';
}

bool variable_is_public(const Program *program, const char *variable) {
    const char *value = variable_value(variable);
    char *name = variable_name(variable);
    bool is_public =
        !value || string_among(name, toolkit_settings) || string_among(name, variables_locating) ||
        pattern_search("\\A(" NUMBER "|" FILLER ")\\z", value, NULL) || names_own_file(program, value);
    free(name);
    return is_public;
}

Strings variables_private(const Program *program) {
    Strings variables = {0};
    array_each (variable, &program->recipe.environment) {
        if (!variable_is_public(program, *variable)) {
            strings_add(&variables, *variable);
        }
    }
    array_each (name, &program->recipe.inherited) {
        const char *value = getenv(*name);
        if (value && *value) {
            strings_take(&variables, string_format("%s=%s", *name, value));
        }
    }
    return variables;
}

/* A value this short is concealed only as a whole word, or the text would be unreadable. */
enum { SHORT_VALUE_BYTES = 4 };

static bool is_word_byte(char byte) {
    return isalnum((unsigned char)byte) || byte == '_';
}

static const char *longest_value_at(const Strings *variables, const char *text, size_t at) {
    const char *found = NULL;
    array_each (variable, variables) {
        const char *value = variable_value(*variable);
        size_t size = strlen(value);
        bool stands = size && string_starts(text + at, value) &&
                      (size > SHORT_VALUE_BYTES ||
                       !((at && is_word_byte(text[at - 1])) || is_word_byte(text[at + size])));
        if (stands && (!found || size > strlen(variable_value(found)))) {
            found = *variable;
        }
    }
    return found;
}

char *variables_conceal(const Strings *variables, const char *text) {
    Text concealed = {0};
    for (size_t at = 0; text[at];) {
        const char *variable = longest_value_at(variables, text, at);
        if (variable) {
            text_format(&concealed, "$%.*s", (int)strcspn(variable, "="), variable);
            at += strlen(variable_value(variable));
        } else {
            text_char(&concealed, text[at++]);
        }
    }
    return text_take(&concealed);
}

bool variables_are_set(const Strings *names, Error *error) {
    array_each (name, names) {
        const char *value = getenv(*name);
        if (!value || !*value) {
            return error_set(error,
                             "the failure needs $%s, whose value cured does not store\n"
                             "  set it as it was when the reduction began",
                             *name);
        }
    }
    return true;
}
