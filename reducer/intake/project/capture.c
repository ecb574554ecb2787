/* Copies the project, records its build as a graph, and cuts from that graph the Program of one run. */
#include "intake/project/capture.h"

#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/pattern.h"
#include "base/shell.h"
#include "intake/project/choices.h"
#include "intake/project/ctest_listing.h"
#include "intake/project/detect/build_folders.h"
#include "intake/project/failed_call.h"
#include "intake/project/files/copy.h"
#include "intake/project/files/library_marks.h"
#include "intake/project/incremental.h"
#include "intake/project/record_build.h"
#include "intake/project/steps/restate.h"

/* A run that goes through the build system, which no Program has. */
#define RUN_BY_BUILD_SYSTEM "(^|[;&|]\\s*)(ctest|make|ninja|cmake\\s+--build)(\\s|$)"
#define RECORDED_TOOLS "nvcc, ptxas, gcc, clang or ar"
#define LEADING_CD "^\\s*cd\\s+([^;&|]+?)\\s*(?:&&|;)\\s*(.+)$"

struct Capture {
    Workspace workspace;
    const Strings *libraries;
    bool has_control, runs_elsewhere;
    Gpu gpu; /* only its kind and architecture */
    DetectedBuild build;
    BuildGraph graph;
    const Invocation *failed; /* the call that failed the build, or NULL */
    bool was_incremental;
    char *nvcc;
    Strings inventory; /* the files of the copy after the build, the shallowest first */
    RunChoices choices;
    bool has_chosen; /* those are the tests of a --run that calls ctest */
};

static bool made_more_than_objects(const BuildGraph *graph) {
    array_each (node, &graph->nodes) {
        if ((*node)->kind != STEP_COMPILE && (*node)->invocation->succeeded) {
            return true;
        }
    }
    return false;
}

static const Invocation *blame_call(const BuildGraph *graph, const Outcome *outcome) {
    const Invocation *named = failed_call_find(graph, text_string(&outcome->output));
    bool ended_well = outcome_succeeded(outcome) && made_more_than_objects(graph);
    return named || ended_well ? named : failed_call_find(graph, NULL);
}

static void find_toolkit(Capture *capture, const Machine *machine) {
    array_each (node, &capture->graph.nodes) {
        if ((*node)->invocation->tool == TOOL_NVCC) {
            string_set(&capture->nvcc, string_copy((*node)->invocation->program));
        }
    }
    if (capture->nvcc) {
        string_set(&capture->workspace.toolkit, path_join(capture->nvcc, "../.."));
    }
    char *usual = machine->nvcc ? path_absolute(machine->nvcc) : NULL;
    if (capture->nvcc && string_equal(usual, capture->nvcc)) {
        string_set(&capture->nvcc, string_copy(machine->nvcc));
    }
    free(usual);
}

static Outcome build_once(Capture *capture, const CaptureOptions *options) {
    Invocations invocations = {0};
    Outcome outcome = record_build(&capture->workspace, &capture->build, options, &invocations);
    graph_free(&capture->graph);
    libraries_find_installed(&capture->workspace, options->libraries, &invocations);
    capture->graph = graph_new(&capture->workspace, invocations);
    if (!outcome_succeeded(&outcome) && !failed_call_find(&capture->graph, text_string(&outcome.output))) {
        graph_add_failed_preprocessing(&capture->graph, &capture->workspace, text_string(&outcome.output));
    }
    return outcome;
}

static Outcome build_in_full(Capture *capture, const CaptureOptions *options, const Entries *entries) {
    Outcome outcome = build_once(capture, options);
    bool seems_done = outcome_succeeded(&outcome) && !made_more_than_objects(&capture->graph);
    if (seems_done && !failed_call_find(&capture->graph, text_string(&outcome.output)) &&
        copy_remove_products(&capture->workspace, entries)) {
        outcome_free(&outcome);
        outcome = build_once(capture, options);
    }
    return outcome;
}

/* Its kernels are generated as it runs, or come with its packages. */
static bool is_only_scripts(const CaptureOptions *options, const Entries *entries) {
    array_each (entry, entries) {
        if (name_is_unit(entry->path)) {
            return false;
        }
    }
    return command_runs_python(options->run);
}

static bool judge_build(Capture *capture, const CaptureOptions *options, const Detection *detection,
                        const Outcome *outcome, Error *error) {
    const Invocation *failed = blame_call(&capture->graph, outcome);
    bool ended = outcome->ending == ENDED_BY_EXIT || outcome->ending == ENDED_BY_SIGNAL;
    /* A script without `set -e` may end well after a compile that did not. */
    bool built = outcome_succeeded(outcome) && (!failed || made_more_than_objects(&capture->graph));
    bool is_wanted = options->may_fail || capture->build.only_assembles;
    capture->failed = ended && (is_wanted || !built) ? failed : NULL;
    bool sound = true;
    if (!built && !(is_wanted && capture->failed)) {
        Strings others = detect_builds_in_folders(detection);
        explain_failed_build(&capture->workspace, &capture->build, outcome, options->build ? NULL : &others,
                             error);
        if (is_wanted && ended) {
            error_set(error,
                      "%s\n  no call of " RECORDED_TOOLS
                      " failed; for the failure of another tool, use --test",
                      error->message);
        }
        sound = options->keeps_failed && capture->failed;
        strings_free(&others);
    } else if (!capture->graph.nodes.count && !is_only_scripts(options, detection->entries)) {
        sound = error_set(error,
                          "the build compiled nothing: %s\n"
                          "  cured follows " RECORDED_TOOLS ", unless they run in a container or without "
                          "LD_PRELOAD\n"
                          "  give the command that compiles the project: --build='COMMAND'",
                          capture->build.summary);
    }
    return sound;
}

/* `command` is NULL if the build is to be detected. */
static bool copy_and_plan(Capture *capture, const CaptureOptions *options, const Detection *detection,
                          const char *command, Error *error) {
    const Workspace *workspace = &capture->workspace;
    /* What cured writes for one file touches nothing but its own outputs. */
    bool may_link = process_can_intercept() || (workspace->single_file && !command);
    if (!copy_project(workspace, detection->entries, may_link, options->cancel, error)) {
        return false;
    }
    if (command) {
        capture->build = adapt_build(detection, command);
    }
    return command || detect_build(detection, &capture->build, error);
}

static bool survey_again(const Workspace *workspace, Entries *entries, Error *error) {
    entries_free(entries);
    return survey_project(workspace, entries, error);
}

/* Returns whether the outcome stands. If not, nothing is left of the attempt, but `*command` is the build of
 * the user's CMake folder if a call failed there: other settings might not show that failure. */
static bool build_incrementally(Capture *capture, const CaptureOptions *options, const Detection *detection,
                                char **command, Outcome *outcome) {
    Workspace *workspace = &capture->workspace;
    char *tried = string_copy(*command);
    if (!tried && workspace->build_folders.count) {
        tried = build_folders_command(workspace, detection->entries, detection->jobs);
    }
    bool stands = false;
    if (copy_and_plan(capture, options, detection, tried, NULL)) {
        *outcome = build_once(capture, options);
        const Invocation *failed = outcome_succeeded(outcome) || outcome->refused
                                       ? NULL
                                       : failed_call_find(&capture->graph, text_string(&outcome->output));
        if (failed) {
            string_set(command, string_copy(tried));
        }
        bool was_full = string_equal(tried, *command) && !capture->build.is_partial && !outcome->refused &&
                        incremental_built_all(workspace, detection->entries);
        capture->was_incremental = !was_full && failed &&
                                   incremental_call_stands_alone(&capture->graph, failed) &&
                                   incremental_inputs_are_fresh(detection, &capture->build, options, failed);
        stands = was_full || capture->was_incremental || outcome->ending == ENDED_BY_CANCEL;
    }
    if (!stands) {
        outcome_free(outcome);
        build_free(&capture->build);
        record_forget(workspace);
        copy_remove(workspace);
    }
    free(tried);
    return stands;
}

static bool copy_and_build(Capture *capture, const CaptureOptions *options, Error *error) {
    Workspace *workspace = &capture->workspace;
    Entries entries = {0};
    Detection detection = {workspace, &entries, options->machine, options->jobs ? options->jobs : 1};
    char *command = string_copy(options->build);
    Outcome outcome = {0};
    bool sound = survey_project(workspace, &entries, error), is_built = false;
    if (sound && !command && is_only_scripts(options, &entries)) {
        command = string_copy("true");
    }
    bool may_keep = options->may_fail && !options->builds_in_full;
    if (sound && !workspace->single_file && (command || may_keep)) {
        build_folders_choose(workspace, &entries, command);
        workspace->keeps_products = may_keep;
        is_built = may_keep && survey_again(workspace, &entries, NULL) &&
                   incremental_is_possible(workspace, &entries) &&
                   build_incrementally(capture, options, &detection, &command, &outcome);
        workspace->keeps_products = false;
        if (!is_built && !command) {
            build_folders_forget(workspace);
        }
        bool is_outdated = !is_built && (may_keep || workspace->build_folders.count);
        sound = !is_outdated || survey_again(workspace, &entries, error);
    }
    if (sound && !is_built) {
        sound = copy_and_plan(capture, options, &detection, command, error);
        outcome = sound ? build_in_full(capture, options, &entries) : outcome;
    }
    sound = sound && judge_build(capture, options, &detection, &outcome, error);
    outcome_free(&outcome);
    free(command);
    entries_free(&entries);
    return sound;
}

static bool build_update(Capture *capture, const CaptureOptions *options) {
    Outcome outcome = build_once(capture, options);
    bool is_built = outcome_succeeded(&outcome) && !outcome.refused;
    outcome_free(&outcome);
    return is_built;
}

static bool copy_and_update(Capture *capture, const CaptureOptions *options) {
    Workspace *workspace = &capture->workspace;
    Entries entries = {0};
    Detection detection = {workspace, &entries, options->machine, options->jobs ? options->jobs : 1};
    bool sound = !workspace->single_file && survey_project(workspace, &entries, NULL);
    if (sound) {
        build_folders_choose(workspace, &entries, options->build);
        workspace->keeps_products = true;
        sound = survey_again(workspace, &entries, NULL) && incremental_is_possible(workspace, &entries) &&
                incremental_is_large(&entries);
    }
    char *command = sound && !options->build && workspace->build_folders.count
                        ? build_folders_command(workspace, &entries, detection.jobs)
                        : string_copy(options->build);
    sound =
        sound && copy_and_plan(capture, options, &detection, command, NULL) && build_update(capture, options);
    workspace->keeps_products = false;
    free(command);
    entries_free(&entries);
    return sound;
}

static size_t path_depth(const char *path) {
    size_t depth = 0;
    for (; *path; path++) {
        depth += *path == '/';
    }
    return depth;
}

static int compare_depths(const void *left, const void *right) {
    const char *one = *(char *const *)left, *other = *(char *const *)right;
    size_t depth = path_depth(one), other_depth = path_depth(other);
    return depth != other_depth ? (depth < other_depth ? -1 : 1) : strcmp(one, other);
}

static Strings take_inventory(const char *copy) {
    static const char *const cmake_leavings[] = {"CMakeFiles/", "Testing/Temporary/", "-subbuild/"};
    Strings all = folder_walk(copy), inventory = {0};
    array_each (path, &all) {
        bool is_left_out = false;
        for (size_t i = 0; i < COUNT_OF(cmake_leavings); i++) {
            is_left_out |= strstr(*path, cmake_leavings[i]) != NULL;
        }
        if (!is_left_out) {
            strings_add(&inventory, *path);
        }
    }
    strings_free(&all);
    array_sort(&inventory, compare_depths);
    return inventory;
}

static void find_choices(Capture *capture, const char *run) {
    const Workspace *workspace = &capture->workspace;
    CtestCall call;
    bool calls_ctest = ctest_call_parse(run, &call);
    capture->choices =
        calls_ctest ? choices_of_call(workspace, &capture->inventory, capture->build.summary, &call)
                    : choices_find(workspace, &capture->graph, &capture->inventory, capture->build.summary);
    capture->has_chosen = calls_ctest && capture->choices.count;
    ctest_call_free(&call);
}

Capture *capture_new(const CaptureOptions *options, Error *error) {
    const Machine *machine = options->machine;
    Capture *capture = memory_new(sizeof *capture);
    capture->libraries = options->libraries;
    capture->has_control = options->has_control;
    capture->runs_elsewhere = options->runs_elsewhere;
    capture->gpu = (Gpu){.kind = machine->gpu.kind, .architecture = string_copy(machine->gpu.architecture)};
    bool sound =
        workspace_open(&capture->workspace, options->project, options->ignore, options->scratch, error);
    capture->workspace.toolkit = machine->toolkit ? path_absolute(machine->toolkit) : NULL;
    if (!sound || !(options->only_updates ? copy_and_update(capture, options)
                                          : copy_and_build(capture, options, error))) {
        capture_delete(capture);
        return NULL;
    }
    find_toolkit(capture, machine);
    capture->inventory = take_inventory(capture->workspace.copy);
    find_choices(capture, options->run);
    return capture;
}

bool capture_remake(Capture *capture, const CaptureOptions *options, const Strings *objects) {
    array_each (object, objects) {
        unlink(*object);
    }
    bool is_built = build_update(capture, options);
    find_toolkit(capture, options->machine);
    return is_built;
}

void capture_delete(Capture *capture) {
    if (!capture) {
        return;
    }
    choices_free(&capture->choices);
    strings_free(&capture->inventory);
    free(capture->nvcc);
    graph_free(&capture->graph);
    build_free(&capture->build);
    free(capture->gpu.architecture);
    workspace_free(&capture->workspace);
    free(capture);
}

const char *capture_build_command(const Capture *capture) {
    return capture->build.summary;
}

bool capture_build_failed(const Capture *capture) {
    return capture->failed != NULL;
}

bool capture_was_incremental(const Capture *capture) {
    return capture->was_incremental;
}

bool capture_only_assembles(const Capture *capture) {
    return capture->build.only_assembles;
}

const char *capture_folder(const Capture *capture) {
    return capture->workspace.copy;
}

const char *capture_nvcc(const Capture *capture) {
    return capture->nvcc;
}

const RunChoices *capture_choices(const Capture *capture) {
    return &capture->choices;
}

bool capture_has_chosen(const Capture *capture) {
    return capture->has_chosen;
}

Outcome capture_run_ctest(const Capture *capture, const RunChoice *test, double seconds,
                          const Cancel *cancel) {
    Strings words = strings_split("sh -c", " ");
    strings_add(&words, test->ctest_command);
    Outcome outcome = ctest_run(&capture->workspace,
                                (Command){.words = &words, .limits.seconds = seconds, .cancel = cancel});
    strings_free(&words);
    return outcome;
}

/* `cd build && ./app` is a run in another folder, and paths in the code must start from there. */
static void set_run(const Workspace *workspace, const RunChoice *choice, Recipe *recipe) {
    char *folder = path_normalize(choice->folder ? choice->folder : ".");
    char *command = workspace_relativize(workspace, choice->command, folder);
    Strings groups = {0}, words = {0};
    recipe->run = string_copy(choice->command);
    if (!strchr(command, '\n') && pattern_search(LEADING_CD, command, &groups) &&
        shell_split(groups.items[1], &words) && words.count == 1) {
        char *entered = path_join(folder, words.items[0]);
        if (path_below(".", entered) && pattern_search(LEADING_CD, choice->command, &groups)) {
            string_set(&folder, string_copy(entered));
            string_set(&recipe->run, string_copy(*array_last(&groups)));
        }
        free(entered);
    }
    recipe->run_folder = string_equal(folder, ".") ? NULL : string_copy(folder);
    strings_free(&words);
    strings_free(&groups);
    free(command);
    free(folder);
}

static void select_run(const Capture *capture, const RunChoice *choice, BuildSelection *selection,
                       Recipe *recipe) {
    CtestCall call;
    if (!choice->is_test && ctest_call_parse(choice->command, &call)) {
        error_set(
            &selection->error,
            "ctest finds no test for: %s\n  check its folder and its filters, or leave --run out to use the "
            "first CTest test that fails",
            choice->command);
        ctest_call_free(&call);
        return;
    }
    if (pattern_search(RUN_BY_BUILD_SYSTEM, recipe->run, NULL)) {
        error_set(&selection->error,
                  "the run goes through the build system, which a reproducer does without: %s\n"
                  "  give --run the program itself or a plain call of ctest, or leave it out to use the "
                  "failing CTest test",
                  choice->command);
        return;
    }
    string_set(&recipe->run, select_command(selection, recipe->run));
    array_each (variable, &choice->environment) {
        strings_take(&recipe->environment,
                     workspace_relativize(selection->workspace, *variable, selection->run_folder));
        mentions_add_text(&selection->mentions, *array_last(&recipe->environment), false);
    }
    select_for_run(selection, &capture->inventory);
}

/* A call with several units does not say which of them failed. */
static void select_failed_call(const Capture *capture, BuildSelection *selection) {
    array_each (node, &capture->graph.nodes) {
        if ((*node)->invocation == capture->failed) {
            select_node(selection, *node, NULL);
        }
    }
}

static void select_build(const Capture *capture, BuildSelection *selection) {
    BuildNodes results = graph_results(&capture->graph);
    array_each (node, &results) {
        if (!(*node)->consumed && (*node)->invocation->succeeded) {
            select_node(selection, *node, NULL);
        }
    }
    array_free(&results);
}

static void write_reads(const Workspace *workspace, const BuildNode *node, const char *object) {
    Text list = {0};
    array_each (read, &node->reads) {
        char *path = workspace_name(workspace, *read);
        text_append(&list, path, strlen(path) + 1);
        free(path);
    }
    char *file = string_format("%s" RECIPE_READS_ENDING, object);
    file_replace(file, text_string(&list), list.size, NULL);
    free(file);
    text_free(&list);
}

/* A build that succeeded makes the same code without them, and with them any cut that leaves a variable
 * unused would not build. */
static void drop_warnings_as_errors(Step *step) {
    for (size_t i = step->arguments.count; i-- > 0;) {
        const Argument *flag = &step->arguments.items[i];
        if (pattern_search("^--?Werror", flag->role == ARGUMENT_HOST_COMPILER ? flag->value : flag->option,
                           NULL)) {
            step_drop(step, i);
        }
    }
}

/* An object that its step would not make is removed, so that it seeds no cache. */
static void add_steps(const Capture *capture, BuildSelection *selection, Recipe *recipe) {
    selection_name_outputs(selection);
    array_each (node, &selection->nodes) {
        bool as_built;
        array_push(&recipe->steps, restate_node(selection, *node, &capture->gpu, &as_built));
        if (!capture->failed) {
            drop_warnings_as_errors(array_last(&recipe->steps));
        }
        char *file = path_join(capture->workspace.copy, array_last(&recipe->steps)->output);
        char *folder = path_folder(file);
        string_set(&folder, path_absolute(folder));
        bool may_seed = kind_compiles((*node)->kind) && path_below(capture->workspace.copy, folder);
        if (may_seed && as_built) {
            write_reads(&capture->workspace, *node, file);
        } else if (may_seed) {
            unlink(file);
        }
        free(folder);
        free(file);
    }
}

static bool knows_all_reads(const BuildSelection *selection) {
    array_each (node, &selection->nodes) {
        if (kind_compiles((*node)->kind) && (*node)->invocation->tool != TOOL_PTXAS &&
            !(*node)->reads.count) {
            return false;
        }
    }
    return true;
}

/* Takes the Program. What only other branches include was never opened, and so must not be sent. */
static const Program *without_unread_code(const Program *program, const BuildSelection *selection) {
    Sources sources = {0};
    array_each (source, &program->sources) {
        if (!source_is_compiled(*source) || map_has(&selection->read, (*source)->path)) {
            array_push(&sources, source_retain(*source));
        }
    }
    const Program *pruned = program_new(sources, recipe_copy(&program->recipe));
    program_release(program);
    return pruned;
}

const Program *capture_program(const Capture *capture, const RunChoice *choice, Error *error) {
    Recipe recipe = {0};
    if (choice) {
        set_run(&capture->workspace, choice, &recipe);
    }
    BuildSelection selection =
        selection_new(&capture->workspace, &capture->graph, recipe.run_folder ? recipe.run_folder : ".");
    selection.runs_elsewhere = capture->runs_elsewhere;
    if (choice) {
        select_run(capture, choice, &selection, &recipe);
    } else if (capture->failed) {
        select_failed_call(capture, &selection);
    } else {
        select_build(capture, &selection);
    }
    add_steps(capture, &selection, &recipe);
    const Program *program = NULL;
    if (selection.error.message) {
        error_set(error, "%s", selection.error.message);
        recipe_free(&recipe);
    } else {
        Sources sources = {0};
        array_each (entry, &selection.sources.entries) {
            array_push(&sources, source_retain(entry->value));
        }
        program = libraries_mark(&capture->workspace, capture->libraries, program_new(sources, recipe));
        if (!capture->has_control && knows_all_reads(&selection)) {
            program = without_unread_code(program, &selection);
        }
    }
    selection_free(&selection);
    return program;
}
