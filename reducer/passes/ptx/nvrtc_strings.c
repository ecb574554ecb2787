/* CUDA source in a string is moved to a file, where every pass for code can cut it, and moved back at the
 * end. Meanwhile the string holds an #include, which NVRTC looks for in the folder of the run. */
#include "analysis/guard/policy.h"
#include "analysis/ptx/embedded.h"
#include "base/path.h"
#include "passes/pass.h"

#define FILE_PREFIX "string_"
#define INCLUDE_START "#include \""

/* The caller frees the result. */
static char *path_in_run_folder(const Program *program, const char *name) {
    return path_join(program->recipe.run_folder ? program->recipe.run_folder : ".", name);
}

static void propose_move_out(const Program *program, const Literal *literal, int *number, Proposals *out) {
    char *path = NULL;
    do {
        string_set(&path,
                   path_in_run_folder(program, arena_format(&out->arena, FILE_PREFIX "%d.cuh", ++*number)));
    } while (program_source(program, path));
    proposals_begin(out);
    proposals_replace(out, literal->source, literal->span,
                      arena_format(&out->arena, "\"#include \\\"%s\\\"\\n\"", path_name(path)));
    proposals_create_file(out, path, SOURCE_RUNTIME_CODE);
    if (span_is_empty(literal->raw)) {
        proposals_write_for(out, literal->value, literal->source, literal->span);
    } else {
        proposals_copy(out, literal->source, literal->raw);
    }
    free(path);
}

static void propose_out(const PassInput *input, Proposals *out) {
    if (policy_keeps_embedded_kernels(input->failure)) {
        return;
    }
    Literals literals = literals_find(input->program, "__global__");
    int number = 0;
    array_each (literal, &literals) {
        if (strchr(literal->value, '}')) {
            propose_move_out(input->program, literal, &number, out);
        }
    }
    literals_free(&literals);
}

static void propose_back(const PassInput *input, Proposals *out) {
    Literals literals = literals_find(input->program, FILE_PREFIX);
    array_each (literal, &literals) {
        if (!string_starts(literal->value, INCLUDE_START)) {
            continue;
        }
        const char *name = literal->value + strlen(INCLUDE_START);
        char *path = path_in_run_folder(input->program, arena_copy(&out->arena, name, strcspn(name, "\"")));
        const Source *moved = program_source(input->program, path);
        if (moved && moved->kind == SOURCE_RUNTIME_CODE) {
            proposals_begin(out);
            proposals_replace(out, literal->source, literal->span,
                              literal_spell_raw(&out->arena, moved->text));
            proposals_remove_file(out, path);
        }
        free(path);
    }
    literals_free(&literals);
}

const Pass pass_nvrtc_strings_out = {.name = "nvrtc-strings-out",
                                     .style = PASS_COMBINE,
                                     .preserves = PRESERVES_MEANING,
                                     .may_grow = true,
                                     .propose = propose_out};
const Pass pass_nvrtc_strings_back = {.name = "nvrtc-strings-back",
                                      .style = PASS_COMBINE,
                                      .preserves = PRESERVES_MEANING,
                                      .may_grow = true,
                                      .propose = propose_back};
