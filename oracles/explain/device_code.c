/* Device code that is missing, not registered, or refused when it is loaded. */
#include "oracles/evidence/cuda_errors.h"
#include "oracles/evidence/payload.h"
#include "oracles/explain/diagnosis_build.h"
#include "oracles/explain/kernel_images.h"
#include "oracles/explain/rules.h"
#include "oracles/injected/facts/devices.h"
#include "oracles/injected/facts/ptx_header.h"
#include "oracles/kinds/kinds.h"
#include "program/lexical.h"

static void add_targets(Text *out, const Strings *images) {
    array_each (image, images) {
        text_add(out, image == images->items ? "" : image == array_last(images) ? " and " : ", ");
        char *words = string_replace(*image, " cubin", " code");
        text_add(out, words);
        free(words);
    }
}

static bool has_image_for(const Strings *images, const Device *device) {
    array_each (image, images) {
        Target target = {0};
        if (target_parse(*image, strcspn(*image, " "), &target) &&
            (strstr(*image, "cubin") ? device_runs_cubin(device, target) : device_runs_ptx(device, target))) {
            return true;
        }
    }
    return false;
}

static bool has_ptx(const Strings *images) {
    array_each (image, images) {
        if (strstr(*image, "PTX")) {
            return true;
        }
    }
    return false;
}

static void add_architecture_fix(const DiagnosisFacts *facts, const Step *step, Text *out) {
    const char *number = facts->architecture + strlen("sm_");
    if (step && strstr(step->output, "CMakeFiles/")) {
        text_format(out, "; add %s to CUDA_ARCHITECTURES.", number);
    } else {
        text_format(out, "; %s -gencode arch=compute_%s,code=sm_%s (in CMake, add %s to CUDA_ARCHITECTURES).",
                    step ? "add" : "rebuild it with", number, number, number);
    }
    diagnose_architecture(facts->evidence->context->machine, facts->architecture, out);
}

/* The variable with which the run makes the driver pass over every cubin, or NULL. */
static const char *forcing_variable(const Recipe *recipe) {
    static const char *const settings[][2] = {{"CUDA_FORCE_PTX_JIT", "CUDA_FORCE_PTX_JIT=1"},
                                              {"CUDA_FORCE_JIT", "CUDA_FORCE_JIT=1"}};
    for (size_t index = 0; index < COUNT_OF(settings); index++) {
        if (strings_have(&recipe->environment, settings[index][1]) ||
            string_equal(getenv(settings[index][0]), "1")) {
            return settings[index][0];
        }
    }
    return NULL;
}

void explain_missing_image(const DiagnosisFacts *facts, Text *out) {
    Failure *failure = facts->failure;
    if (!facts->architecture ||
        (facts->code != CODE_NO_KERNEL_IMAGE && facts->code != CODE_SYMBOL_NOT_FOUND &&
         facts->code != CODE_INVALID_DEVICE_FUNCTION)) {
        return;
    }
    const Step *step = kernel_images_find(facts->evidence, facts->observed, failure);
    const Device *device = device_find(facts->architecture);
    bool lacks = failure->images.count && !(device && has_image_for(&failure->images, device));
    if (lacks && (device || facts->code == CODE_NO_KERNEL_IMAGE)) {
        text_format(out, "%s %s ", failure->holder,
                    step && string_ends(step_unit(step), failure->holder) ? "is compiled only to"
                                                                          : "holds only");
        add_targets(out, &failure->images);
        text_format(out, "; %s is %s", facts->gpu, facts->architecture);
        text_add(out, device && device->tegra ? ", a Jetson, which runs no other architecture's code" : "");
        add_architecture_fix(facts, step, out);
    } else if (facts->code == CODE_NO_KERNEL_IMAGE && failure->images.count && !has_ptx(&failure->images)) {
        const char *variable = forcing_variable(&facts->evidence->request.program->recipe);
        text_format(out, "%s has a cubin for %s but no PTX, and the driver did not take the cubin.",
                    failure->holder, facts->architecture);
        if (variable) {
            text_format(out, " %s is set: unset it, or build PTX too.", variable);
        }
    } else if (facts->code == CODE_NO_KERNEL_IMAGE) {
        text_format(out, "%s finds no code for %s, which is %s", facts->subject, facts->gpu,
                    facts->architecture);
        add_architecture_fix(facts, step, out);
    }
}

static bool is_lookup_failure(const DiagnosisFacts *facts) {
    const Failure *failure = facts->failure;
    bool of_kernel =
        failure->reason ? string_equal(failure->reason, "unregistered kernel") : failure->kernel != NULL;
    return facts->code == CODE_INVALID_SYMBOL ||
           (of_kernel && (facts->code == CODE_INVALID_HANDLE || facts->code == CODE_INVALID_DEVICE_FUNCTION));
}

void explain_static_initializer(const DiagnosisFacts *facts, Text *out) {
    const Failure *failure = facts->failure;
    if (!failure->before_main || !is_lookup_failure(facts)) {
        return;
    }
    const Frame *outermost = NULL;
    array_each (frame, &failure->stack) {
        bool generated = frame->function && string_starts(frame->function, "_GLOBAL__");
        outermost = frame->file && !generated ? frame : outermost;
    }
    text_format(out, "%s is %s from a static initialiser", facts->subject,
                failure->kernel ? "launched" : "called");
    add_place(out, outermost);
    text_format(out,
                ", before main and before the unit that defines %s has registered its device code. Construct "
                "that global on first use or in main, or link that unit first.",
                failure->kernel ? "it" : "the symbol");
}

static size_t count_device_links(const Recipe *recipe) {
    size_t count = 0;
    array_each (step, &recipe->steps) {
        bool relocatable = false;
        array_each (argument, &step->arguments) {
            const Step *input = argument->reads ? recipe_step(recipe, argument->reads) : NULL;
            for (size_t index = 0; input && input->kind == STEP_COMPILE && index < input->arguments.count;
                 index++) {
                relocatable = relocatable || input->arguments.items[index].role == ARGUMENT_RELOCATABLE;
            }
        }
        count += relocatable && (step->kind == STEP_SHARED || step->kind == STEP_LINK);
    }
    return count;
}

static bool sources_mention(const Program *program, const char *word) {
    array_each (source, &program->sources) {
        if ((*source)->kind == SOURCE_CODE && lexical_mentions(*source, word)) {
            return true;
        }
    }
    return false;
}

void explain_unknown_kernel(const DiagnosisFacts *facts, Text *out) {
    const Failure *failure = facts->failure;
    if (!is_lookup_failure(facts) || !failure->kernel) {
        return;
    }
    if (count_device_links(&facts->evidence->request.program->recipe) > 1) {
        text_format(
            out,
            "%s is not registered with the runtime that launches it. The build device-links relocatable "
            "code more than once, and an object that is in two such links registers only the first; "
            "device-link all of it once.",
            failure->kernel);
    } else if (facts->code == CODE_INVALID_DEVICE_FUNCTION) {
        text_format(out, "The host launches %s, but the device code has no such kernel.",
                    failure->instance ? failure->instance : failure->kernel);
        if (sources_mention(facts->evidence->request.program, "__CUDA_ARCH__")) {
            text_add(out, " The sources test __CUDA_ARCH__, on which neither a launch nor a template's "
                          "instantiation may depend.");
        }
    }
}

void explain_unknown_symbol(const DiagnosisFacts *facts, Text *out) {
    static const char address_or_name[] =
        "(ToSymbol\\w* ?\\(|(FromSymbol|GetSymbol)\\w* ?\\([^,]*,) ?(\\([\\w ]+\\*\\) ?)?[&\"]";
    const char *statement = facts->failure->statement;
    if (facts->code == CODE_INVALID_SYMBOL) {
        text_format(
            out,
            "%s was given an address that is not that of a registered __device__ or __constant__ variable.",
            facts->subject);
        if (statement && pattern_search(address_or_name, statement, NULL)) {
            text_add(out, " Pass the variable itself, not its address or its name.");
        }
    }
}

void explain_mangled_name(const DiagnosisFacts *facts, Text *out) {
    if (string_equal(facts->failure->reason, REASON_OTHER_NAME)) {
        text_format(out,
                    "The sources define %s, but the module has no kernel of just that name. Declare it "
                    "extern \"C\", or ask %s for its mangled name.",
                    facts->subject, facts->failure->call);
    }
}

void explain_rejected_ptx(const DiagnosisFacts *facts, Text *out) {
    const Failure *failure = facts->failure;
    char *message = payload_complaint(facts->observed->event);
    PtxHeader header = {0};
    if (!message || !facts->code) {
        free(message);
        return;
    }
    text_format(out, "The driver's JIT compiler rejects the PTX given to %s: %s.", facts->subject, message);
    bool has_header = failure->payload && ptx_header_read(bytes_of(failure->payload), &header);
    if (has_header && facts->architecture && strstr(message, ".target")) {
        text_format(out, " It has .target %.*s, and %s is %s; generate it for compute_%s or older.",
                    (int)header.target_word.size, header.target_word.data, facts->gpu, facts->architecture,
                    facts->architecture + strlen("sm_"));
    } else if (facts->code == CODE_UNSUPPORTED_PTX_VERSION) {
        text_add(out, " Update the driver, or generate the PTX with an older toolkit.");
    }
    free(message);
}

void explain_rejected_source(const DiagnosisFacts *facts, Text *out) {
    const Failure *failure = facts->failure;
    if (facts->observed->oracle == &oracle_nvrtc) {
        text_format(out, "NVRTC rejects the source: %s.",
                    failure->message ? failure->message : failure->error);
    } else if (facts->observed->oracle == &oracle_nvjitlink) {
        char *complaint = payload_complaint(facts->observed->event);
        text_format(out, "nvJitLink rejects its input: %s.", complaint ? complaint : failure->error);
        free(complaint);
    }
}
