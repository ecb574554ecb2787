/* Makes a library code like any other, once the rest is as small as it gets: the project's own library if the
 * failing statement is in it, and with --deep any. A copy that the project merely uses stays as it is, also
 * where its static_assert or its launch is what fails: the arguments came from the project. */
#include "passes/pass.h"

static bool holds(const Program *program, const Source *library, const Frame *frame) {
    array_each (source, &program->sources) {
        if (frame && frame->file && source_shares_library(library, *source) &&
            source_came_from(*source, (Span){0, (uint32_t)(*source)->size}, frame->file, frame->line,
                             frame->line)) {
            return true;
        }
    }
    return false;
}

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
        bool is_own = (*library)->library.is_own;
        bool is_guilty = holds(program, *library, failure_site(input->failure)) ||
                         holds(program, *library, &input->failure->fault);
        if (input->deep || (is_own && is_guilty)) {
            propose_library(program, *library, is_own || is_guilty, out);
        }
    }
    array_free(&libraries);
}

const Pass pass_opened_libraries = {.name = "opened-libraries",
                                    .style = PASS_CHOOSE,
                                    .keeps_meaning = true,
                                    .may_grow = true,
                                    .propose = propose};
