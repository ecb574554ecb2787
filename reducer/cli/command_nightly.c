/* `cured nightly`. */
#include "base/file.h"
#include "base/path.h"
#include "cli/commands.h"
#include "nightly/nightly.h"

int command_nightly(const Options *options, Error *error) {
    if (!file_is_folder(options->target) && !file_is_regular(options->target)) {
        error_set(error,
                  "there is no folder or file %s\n  PROJECT is the folder of a project, or one source file",
                  options->target);
        return EXIT_TROUBLE;
    }
    Nightly nightly = {.project = path_absolute(options->target),
                       .folders = folders_open(options->state, options->output, error)};
    int status = nightly.folders ? nightly_run(&nightly, options, error) : EXIT_TROUBLE;
    folders_close(nightly.folders);
    free(nightly.project);
    return status;
}
