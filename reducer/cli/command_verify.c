/* `cured verify`: does a reproducer still fail in the same way here? */
#include "base/path.h"
#include "cli/commands.h"
#include "program/variables.h"
#include "reduction/setup.h"
#include "report/script.h"
#include "terminal/describe.h"
#include "terminal/interrupt.h"

/* Without a real GPU, the fitting model is the one that the reproducer was made for. */
static bool use_recorded_model(Setup *setup, Error *error) {
    Gpu *gpu = &setup->machine.gpu;
    char *path = path_join(setup->options->target, "result.json");
    json_t *result = json_read_file(path, NULL);
    const char *architecture = json_get_string(json_object_get(result, "gpu"), "arch");
    bool sound = true;
    if (gpu->kind == GPU_MODEL && !gpu->chosen && architecture &&
        !string_equal(architecture, gpu->architecture)) {
        machine_free(&setup->machine);
        sound = runner_find_machine(architecture, setup->options->remote, setup->options->slurm,
                                    interrupt_first(), &setup->machine, error);
        gpu->chosen = false;
    }
    json_decref(result);
    free(path);
    return sound;
}

static int conclude(const Setup *setup, const Verdict *verdict, Error *error) {
    char *gpu = describe_gpu(&setup->machine.gpu);
    const char *detail = verdict->detail                   ? verdict->detail
                         : verdict->ruling == RULED_PASSES ? "it passes"
                                                           : "no reason is known";
    int status = EXIT_TROUBLE;
    if (verdict->output && !setup->options->quiet) {
        fputs(verdict->output, stderr);
    }
    if (verdict->ruling == RULED_SAME) {
        printf("fails in the same way (%s)\n", gpu);
        status = EXIT_DONE;
    } else if (verdict->ruling == RULED_PASSES || verdict->ruling == RULED_DIFFERENT) {
        printf("does not fail in the same way (%s): %s\n", gpu, detail);
        status = EXIT_NO;
    } else {
        error_set(error, "%s (%s)\n  %s",
                  verdict->ruling == RULED_BROKEN ? "the reproducer does not build here" : "cannot tell", gpu,
                  detail);
    }
    free(gpu);
    return cancel_is_raised(interrupt_first()) ? EXIT_INTERRUPTED : status;
}

static int verify(Setup *setup, const Program *reproducer, const json_t *saved, Error *error) {
    if (!use_recorded_model(setup, error) || !setup_require_nvcc(setup, error) ||
        !setup_start_runner(setup, error)) {
        return EXIT_TROUBLE;
    }
    Judge *judge = judge_new(&setup->options->goal, &setup->machine, runner_observer(setup->runner));
    int status = EXIT_TROUBLE;
    if (judge_restore(judge, saved, error)) {
        console_status(setup->console, "running repro.sh");
        Verdict verdict = judge_reproducer(judge, reproducer, interrupt_first());
        console_rest(setup->console);
        status = conclude(setup, &verdict, error);
        verdict_free(&verdict);
    }
    judge_delete(judge);
    return status;
}

/* Takes the files. They run with only the variables that their script asks for. */
static const Program *seal(const Program *files) {
    const Source *script = program_source(files, SCRIPT_NAME);
    Strings names = script_required_variables(script && script->text ? script->text : "");
    const Program *sealed = program_with_recipe(files, (Recipe){.is_sealed = true, .inherited = names});
    program_release(files);
    return sealed;
}

int command_verify(const Options *options, Error *error) {
    const Program *reproducer = NULL;
    json_t *saved = NULL;
    if (!output_read(options->target, &reproducer, &saved, error)) {
        return EXIT_TROUBLE;
    }
    reproducer = seal(reproducer);
    Setup setup;
    int status = setup_open(&setup, options, error) && variables_are_set(&reproducer->recipe.inherited, error)
                     ? verify(&setup, reproducer, saved, error)
                     : EXIT_TROUBLE;
    setup_close(&setup);
    program_release(reproducer);
    json_decref(saved);
    return status;
}
