/* salloc runs a shell that names the nodes and then waits for the end of its input, which is cured's pipe. */
#include "runner/slurm/allocation.h"

#include "base/pattern.h"
#include "base/shell.h"

static const ChildOptions gently = {.grace = 5};

static const char job_script[] = "nodes=$(scontrol show hostnames \"$SLURM_JOB_NODELIST\") || exit; "
                                 "echo; echo cured-job $SLURM_JOB_ID $nodes; exec cat >/dev/null";

/* sbatch leaves these for the whole job, and srun would ask one node for that much. A step that asks for no
 * GPU gets all that the job has on its node. */
static const char job_variables[] = "SLURM_GPUS SLURM_GPUS_PER_TASK SLURM_GPUS_PER_SOCKET SLURM_GPU_BIND "
                                    "SLURM_NTASKS_PER_GPU SLURM_NTASKS_PER_NODE SLURM_TRES_PER_TASK";

/* Before Slurm 22.05, --overlap shares only the processors, and a second step waits for the first. */
static bool steps_overlap(void) {
    char *version = process_output("srun", "--version", NULL);
    bool old = version && pattern_search("^\\S+ (1\\d|2[01])\\.", version, NULL);
    free(version);
    return !old;
}

static bool add_salloc(Strings *words, const char *options, size_t tasks, bool needs_gpu, Error *error) {
    Strings own = {0};
    if (options[0] && !shell_split(options, &own)) {
        return error_set(error,
                         "cannot read --slurm=%s\n  give plain options for salloc, and quote any "
                         "value that has a space or a bracket",
                         options);
    }
    strings_add(words, "salloc");
    strings_add(words, "--job-name=cured");
    if (own.count == 0) {
        strings_take(words, string_format("--ntasks=%zu", tasks));
    }
    if (own.count == 0 && needs_gpu) {
        strings_add(words, "--gres=gpu:1");
    }
    strings_extend(words, &own);
    strings_free(&own);
    return true;
}

static void await_nodes(SlurmAllocation *allocation, const Cancel *cancel) {
    for (char *line; !allocation->job && (line = child_read_line(allocation->salloc, cancel)); free(line)) {
        Strings fields = {0};
        if (pattern_search("^cured-job (\\d+) (\\S.*)$", line, &fields)) {
            allocation->job = string_copy(fields.items[1]);
            allocation->nodes = strings_split(fields.items[2], " ");
        }
        strings_free(&fields);
    }
}

bool allocation_open(SlurmAllocation *allocation, const char *options, size_t tasks, bool needs_gpu,
                     const Cancel *cancel, Error *error) {
    *allocation = (SlurmAllocation){0};
    Strings words = {0};
    bool is_inside_job = !options[0] && getenv("SLURM_JOB_ID");
    if (!is_inside_job && !add_salloc(&words, options, tasks, needs_gpu, error)) {
        return false;
    }
    strings_add(&words, "sh");
    strings_add(&words, "-c");
    strings_add(&words, job_script);
    allocation->salloc = child_start(&(Command){.words = &words}, gently);
    strings_free(&words);
    await_nodes(allocation, cancel);
    if (allocation->job) {
        allocation->is_shared = steps_overlap();
        return true;
    }
    char *said = child_last_words(allocation->salloc);
    allocation->salloc = NULL;
    error_set(error, "Slurm gave no allocation\n  %s\n  --slurm=OPTIONS passes options to salloc", said);
    free(said);
    return false;
}

void allocation_close(SlurmAllocation *allocation) {
    child_end(allocation->salloc);
    strings_free(&allocation->nodes);
    free(allocation->job);
}

Child *allocation_start(const SlurmAllocation *allocation, size_t node, const Strings *words) {
    Strings all = strings_split(
        "srun --quiet --overlap --whole --cpu-bind=none --nodes=1 --ntasks=1 --export=ALL", " ");
    strings_take(&all, string_format("--jobid=%s", allocation->job));
    strings_take(&all, string_format("--nodelist=%s", allocation->nodes.items[node]));
    strings_extend(&all, words);
    Strings unset = strings_split(job_variables, " ");
    Child *child = child_start(&(Command){.words = &all, .environment = &unset}, gently);
    strings_free(&unset);
    strings_free(&all);
    return child;
}
