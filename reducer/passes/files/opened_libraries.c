/* Makes a library code like any other, once the rest is as small as it gets: a guilty one, and with --deep
 * any. */
#include "passes/pass.h"
#include "program/library_fate.h"

/* Text with an origin is a place of the project, which would then come first in the failure's stack. */
static void propose_library(const Program *program, const Source *library, bool keeps_origins,
                            Proposals *out) {
    proposals_begin(out);
    array_each (item, &program->sources) {
        const Source *source = *item;
        if (!source_shares_library(library, source)) {
            continue;
        }
        if (source->library.is_licence) {
            proposals_remove_file(out, source->path);
            continue;
        }
        proposals_create_file(out, source->path, SOURCE_CODE);
        if (keeps_origins) {
            proposals_copy(out, source, (Span){0, (uint32_t)source->size});
        } else {
            proposals_write(out, source->text);
        }
    }
}

static void propose(const PassInput *input, Proposals *out) {
    const Program *program = input->program;
    Sources libraries = program_libraries(program);
    array_each (library, &libraries) {
        if (input->deep || library_is_guilty(program, *library, input->failure)) {
            bool has_places =
                (*library)->library.is_own || library_holds_failure(program, *library, input->failure);
            propose_library(program, *library, has_places, out);
        }
    }
    array_free(&libraries);
}

const Pass pass_opened_libraries = {.name = "opened-libraries",
                                    .style = PASS_CHOOSE,
                                    .preserves = PRESERVES_MEANING,
                                    .may_grow = true,
                                    .propose = propose};
