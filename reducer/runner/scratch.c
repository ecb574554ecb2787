/* The scratch folder holds cache/, prelude/, libraries/, shared/, and for each live candidate N/work, N/tmp
 * and N/events; for the repeat of a bare command also N/view, which starts as a link to the root. */
#include "runner/scratch.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"

static const size_t default_cache_bytes = (size_t)1 << 30;

bool scratch_open(Scratch *scratch, const RunnerOptions *options, Error *error) {
    char *root = path_absolute(options->scratch);
    char *cache = path_join(root, "cache"), *prelude = path_join(root, "prelude");
    *scratch = (Scratch){
        .options = *options,
        .parts = path_installed("."),
        .shared = path_join(root, "shared"),
        .intercepts = process_can_intercept(),
        .cache = cache_new(cache, options->cache_bytes ? options->cache_bytes : default_cache_bytes),
        .prelude = pruned_prelude_new(prelude),
        .jobs = slots_new(options->jobs),
    };
    scratch->kept = options->kept ? strings_copy(options->kept) : (Strings){0};
    strings_add(&scratch->kept, root);
    scratch->options.kept = NULL;
    scratch->options.scratch = root;
    scratch->options.jobs = options->jobs ? options->jobs : 1;
    free(prelude);
    free(cache);
    return folder_make(scratch->shared, error);
}

void scratch_close(Scratch *scratch) {
    cache_delete(scratch->cache);
    pruned_prelude_delete(scratch->prelude);
    slots_delete(scratch->jobs);
    strings_free(&scratch->seed_folders);
    strings_free(&scratch->kept);
    free(scratch->shared);
    free(scratch->parts);
    free((char *)scratch->options.scratch);
}

static bool open_view(CandidateFolder *candidate, Error *error) {
    if (!candidate->scratch->intercepts) {
        return error_set(error, CANNOT_REPEAT);
    }
    char *link = path_join(candidate->root, "view"), *here = path_absolute(".");
    bool linked = symlink("/", link) == 0 || error_set(error, "cannot make %s: %s", link, strerror(errno));
    candidate->view = string_format("%s%s", link, here);
    candidate->has_links = true;
    free(here);
    free(link);
    return linked;
}

/* A large file is kept under its own name too, for a program that resolves links. */
static void list_kept(CandidateFolder *candidate) {
    const Scratch *scratch = candidate->scratch;
    candidate->kept = strings_copy(&scratch->kept);
    array_each (source, &candidate->request->program->sources) {
        if ((*source)->backing && scratch->intercepts) {
            bool is_covered = false;
            array_each (kept, &candidate->kept) {
                is_covered = is_covered || path_below(*kept, (*source)->backing);
            }
            if (!is_covered) {
                strings_add(&candidate->kept, (*source)->backing);
            }
            candidate->has_links = true;
        }
    }
}

bool candidate_open(CandidateFolder *candidate, Scratch *scratch, const Request *request, Error *error) {
    const Program *program = request->program;
    size_t ticket = scratch->tickets++;
    char *root = string_format("%s/%zu", scratch->options.scratch, ticket);
    *candidate = (CandidateFolder){
        .scratch = scratch,
        .request = request,
        .ticket = ticket,
        .in_place = request_is_in_place(request),
        .root = root,
        .folder = path_join(root, "work"),
        .temporary = path_join(root, "tmp"),
        .events = path_join(root, "events"),
    };
    strings_add(&candidate->writable, root);
    strings_add(&candidate->writable, scratch->shared);
    if (request->snapshot) {
        strings_add(&candidate->writable, request->snapshot);
    }
    list_kept(candidate);
    char *shelf = path_join(scratch->options.scratch, "libraries");
    bool opened = folder_make(candidate->folder, error) && folder_make(candidate->temporary, error) &&
                  program_write_linked(program, candidate->folder, shelf, scratch->intercepts, error) &&
                  (!request->is_repeat || scratch->options.remote || open_view(candidate, error));
    free(shelf);
    return opened;
}

char *candidate_users_path(const CandidateFolder *candidate, const char *path) {
    char *normal = path_normalize(path), *view = path_join(candidate->root, "view");
    const char *below = candidate->view ? path_below(view, normal) : NULL;
    if (below) {
        string_set(&normal, string_format("/%s", below));
    }
    free(view);
    return normal;
}

void candidate_close(CandidateFolder *candidate) {
    folder_remove(candidate->root);
    strings_free(&candidate->writable);
    strings_free(&candidate->kept);
    free(candidate->view);
    free(candidate->root);
    free(candidate->folder);
    free(candidate->temporary);
    free(candidate->events);
}

Outside candidate_outside(const CandidateFolder *candidate) {
    if (candidate->in_place) {
        return candidate->request->is_repeat ? OUTSIDE_NEW_TEMPORARY : OUTSIDE_ANYTHING;
    }
    return candidate->scratch->options.unconfined ? OUTSIDE_ANYTHING : OUTSIDE_TEMPORARY;
}

Command candidate_command(const CandidateFolder *candidate, const Strings *words,
                          const Strings *environment) {
    const RunnerOptions *options = &candidate->scratch->options;
    Outside outside = candidate_outside(candidate);
    bool confined = outside != OUTSIDE_ANYTHING || candidate->has_links;
    return (Command){.words = words,
                     .folder = candidate->in_place ? candidate->view : candidate->folder,
                     .environment = environment,
                     .writable = confined ? &candidate->writable : NULL,
                     .outside = outside,
                     .kept = &candidate->kept,
                     .turns = outside == OUTSIDE_ANYTHING ? NULL : options->scratch,
                     .has_links = candidate->has_links,
                     .limits = options->limits,
                     .cancel = candidate->request->cancel};
}

Limits candidate_run_limits(const CandidateFolder *candidate) {
    Limits limits = candidate->scratch->options.limits;
    limits.enough = candidate->request->enough;
    limits.busy_seconds = candidate->request->busy_limit;
    if (candidate->request->time_limit > 0) {
        limits.seconds = candidate->request->time_limit;
    }
    return limits;
}

/* A program may use several GPUs, so one is forced on it only if the user chose it, or to spread the runs. */
const char *candidate_device(const CandidateFolder *candidate, size_t lane) {
    const Gpu *gpu = &candidate->scratch->options.machine->gpu;
    bool spreads = gpu->devices.count > 1 && candidate->request->program->recipe.fits_one_gpu;
    return lane < gpu->devices.count && (gpu->chosen || spreads) ? gpu->devices.items[lane] : NULL;
}

bool request_is_in_place(const Request *request) {
    return request->trial == TRIAL_RUN && program_is_bare(request->program);
}

const char *request_nvcc(const Request *request, const Machine *machine) {
    return request->nvcc ? request->nvcc : machine->nvcc;
}

void observation_trouble(Observation *observation, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    string_set(&observation->trouble, string_vformat(format, arguments));
    va_end(arguments);
    observation->reach = REACHED_NOTHING;
}
