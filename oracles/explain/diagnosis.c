/* One rule for each kind of failure. The first that has something to say gives the cause. */
#include "oracles/explain/diagnosis.h"

#include "oracles/evidence/cuda_errors.h"
#include "oracles/evidence/payload.h"
#include "oracles/evidence/precursors.h"
#include "oracles/evidence/wording.h"
#include "oracles/explain/diagnosis_build.h"
#include "oracles/explain/kernel_images.h"
#include "oracles/injected/facts/devices.h"
#include "oracles/injected/facts/ptx_header.h"
#include "oracles/kinds/kinds.h"

typedef struct Facts {
    const Evidence *evidence;
    const ObservedFailure *sighting;
    Failure *failure;
    int code;
    const char *subject;      /* the kernel, else the call */
    const char *architecture; /* of the GPU; NULL if unknown */
    const char *gpu;          /* "this GPU" */
} Facts;

/* A rule that does not apply writes nothing. */
typedef void Rule(const Facts *facts, Text *out);

static void add_place(Text *out, const Frame *frame) {
    if (frame && frame->file) {
        text_format(out, " at %s:%u", frame->file, frame->line);
    }
}

static void add_first_line(Text *out, const char *text) {
    text_append(out, text, strcspn(text, "\n"));
}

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

static void add_architecture_fix(const Facts *facts, const Step *step, Text *out) {
    const char *number = facts->architecture + strlen("sm_");
    if (step && strstr(step->output, "CMakeFiles/")) {
        text_format(out, "; add %s to CUDA_ARCHITECTURES.", number);
    } else {
        text_format(out, "; %s -gencode arch=compute_%s,code=sm_%s (in CMake, add %s to CUDA_ARCHITECTURES).",
                    step ? "add" : "rebuild it with", number, number, number);
    }
    diagnose_architecture(facts->evidence->context->machine, facts->architecture, out);
}

static void missing_image(const Facts *facts, Text *out) {
    Failure *failure = facts->failure;
    if (!facts->architecture ||
        (facts->code != CODE_NO_KERNEL_IMAGE && facts->code != CODE_SYMBOL_NOT_FOUND &&
         facts->code != CODE_INVALID_DEVICE_FUNCTION)) {
        return;
    }
    const Step *step = kernel_images_find(facts->evidence, facts->sighting, failure);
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
        text_format(out,
                    "%s has a cubin for %s but no PTX, and the driver did not take the cubin. If "
                    "CUDA_FORCE_PTX_JIT is set, unset it, or build PTX too.",
                    failure->holder, facts->architecture);
    } else if (facts->code == CODE_NO_KERNEL_IMAGE) {
        text_format(out, "%s finds no code for %s, which is %s", facts->subject, facts->gpu,
                    facts->architecture);
        add_architecture_fix(facts, step, out);
    }
}

static bool is_lookup_failure(const Facts *facts) {
    return facts->code == CODE_INVALID_HANDLE || facts->code == CODE_INVALID_DEVICE_FUNCTION ||
           facts->code == CODE_INVALID_SYMBOL;
}

static void static_initializer(const Facts *facts, Text *out) {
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

static void unknown_kernel(const Facts *facts, Text *out) {
    const Failure *failure = facts->failure;
    bool unregistered = string_equal(failure->reason, "unregistered kernel");
    if (!is_lookup_failure(facts) || !failure->kernel || (failure->reason && !unregistered)) {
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
        text_format(out,
                    "The host launches %s, but the device code has no such kernel. Check that the launch, or "
                    "the template's instantiation, does not depend on __CUDA_ARCH__.",
                    failure->instance ? failure->instance : failure->kernel);
    }
}

static void unknown_symbol(const Facts *facts, Text *out) {
    if (facts->code == CODE_INVALID_SYMBOL) {
        text_format(out,
                    "%s was given an address that is not that of a registered __device__ or __constant__ "
                    "variable. Pass the variable itself, not its address or its name.",
                    facts->subject);
    }
}

static void mangled_name(const Facts *facts, Text *out) {
    if (string_equal(facts->failure->reason, REASON_OTHER_NAME)) {
        text_format(out,
                    "The sources define %s, but the module has no kernel of just that name. Declare it "
                    "extern \"C\", or ask %s for its mangled name.",
                    facts->subject, facts->failure->call);
    }
}

static void broken_limit(const Facts *facts, Text *out) {
    const json_t *limit = json_object_get(facts->sighting->event, "limit");
    const Failure *failure = facts->failure;
    const uint32_t *grid = failure->launch.grid, *block = failure->launch.block;
    if (!limit || !failure->reason) {
        return;
    }
    text_add(out, facts->subject);
    if (failure->launch.known) {
        text_format(out, " is launched with a grid of %ux%ux%u and a block of %ux%ux%u", grid[0], grid[1],
                    grid[2], block[0], block[1], block[2]);
    }
    if (string_starts(failure->reason, "empty")) {
        text_format(out,
                    ": an %s, where every dimension must be at least 1. Skip the launch if there is no work.",
                    failure->reason);
        return;
    }
    text_format(out, ": %lld is over the limit of %lld%s for %s.", json_get_integer(limit, "value"),
                json_get_integer(limit, "bound"),
                pattern_search("registers|bounds", failure->reason, NULL) ? " threads" : "", failure->reason);
    if (strstr(failure->reason, "shared")) {
        text_add(out, " More than 48 KiB needs cudaFuncAttributeMaxDynamicSharedMemorySize to be set.");
    } else if (strstr(failure->reason, "registers")) {
        text_add(out, " Launch fewer threads, or cap the kernel's registers with __launch_bounds__.");
    }
}

static void refused_opt_in(const Facts *facts, Text *out) {
    enum { MAX_DYNAMIC_SHARED_MEMORY_SIZE = 8 };
    const json_t *numbers = json_object_get(facts->sighting->event, "arguments");
    const Device *device = facts->architecture ? device_find(facts->architecture) : NULL;
    long long asked = json_get_integer(numbers, "value");
    if (device && string_equal(facts->failure->error, "cudaErrorInvalidValue") &&
        json_get_integer(numbers, "attr") == MAX_DYNAMIC_SHARED_MEMORY_SIZE && asked > 0) {
        text_format(
            out,
            "cudaFuncSetAttribute asks for %lld bytes of dynamic shared memory for %s, but a block on %s "
            "can have %u, its static shared memory included.",
            asked, facts->subject, facts->architecture, device->shared_kib_per_block << 10);
    }
}

static void rejected_ptx(const Facts *facts, Text *out) {
    const Failure *failure = facts->failure;
    char *message = payload_complaint(facts->sighting->event);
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

static void kernel_fault(const Facts *facts, Text *out) {
    const Failure *failure = facts->failure;
    if (facts->sighting->oracle != &oracle_kernel_fault) {
        return;
    }
    text_format(out, "%s faults while it runs", failure->kernel ? failure->kernel : "A kernel");
    add_place(out, &failure->fault);
    text_format(out, ": %s", failure->message ? failure->message : failure->error);
    if (failure->access || failure->reason) {
        text_format(out, " (%s)", failure->access ? failure->access : failure->reason);
    }
    text_add(out, ". Every later call returns that error.");
    text_add(out, failure->fault.file
                      ? ""
                      : " compute-sanitizer, on a build with -lineinfo, names the statement.");
}

static void failed_call(const Facts *facts, Text *out) {
    const Failure *failure = facts->failure;
    if (!facts->code) {
        return;
    }
    char *values = strings_join(&failure->values, ", ");
    text_format(out, "%s%s%s%s fails: %s", failure->call ? failure->call : "A CUDA call", *values ? "(" : "",
                values, *values ? ")" : "", failure->message ? failure->message : failure->error);
    if (failure->reason) {
        text_format(out, " (%s)", failure->reason);
    }
    text_add(out, failure->call ? "." : ". The probe could not watch this run, so only its output tells.");
    free(values);
}

static void failed_build(const Facts *facts, Text *out) {
    if (facts->failure->phase == PHASE_BUILD) {
        diagnose_build(facts->evidence, facts->sighting->oracle, facts->failure, out);
    }
}

static void rejected_source(const Facts *facts, Text *out) {
    const Failure *failure = facts->failure;
    if (facts->sighting->oracle == &oracle_nvrtc) {
        text_format(out, "NVRTC rejects the source: %s.",
                    failure->message ? failure->message : failure->error);
    } else if (facts->sighting->oracle == &oracle_nvjitlink) {
        char *complaint = payload_complaint(facts->sighting->event);
        text_format(out, "nvJitLink rejects its input: %s.", complaint ? complaint : failure->error);
        free(complaint);
    }
}

static void host_crash(const Facts *facts, Text *out) {
    const Failure *failure = facts->failure;
    const Frame *site = failure_site(failure), *top = failure->stack.items;
    if (facts->sighting->oracle != &oracle_signal) {
        return;
    }
    text_format(out, "The host dies of %s", failure->call);
    if (failure->reason) {
        text_format(out, " (%s)", failure->message ? failure->message : failure->reason);
    }
    if (top && top != site && top->module && strstr(top->module, ".so")) {
        text_format(out, " inside %s%s", top->module, site ? ", called" : "");
    }
    if (site && site->function) {
        text_format(out, " in %s", site->function);
    }
    add_place(out, site);
    text_add(out, failure->before_main ? ", in a static initialiser, before main." : ".");
}

static void hang(const Facts *facts, Text *out) {
    const Failure *failure = facts->failure;
    if (facts->sighting->oracle != &oracle_hang) {
        return;
    }
    text_format(out, "The program does not end within %.0f s", facts->evidence->request.time_limit);
    if (failure->kernel) {
        text_format(out, "; its last launch is of %s%s%s", failure->kernel, failure->reason ? ", and " : "",
                    failure->reason ? failure->reason : "");
    }
    text_char(out, '.');
}

static void sanitizer_finding(const Facts *facts, Text *out) {
    const Failure *failure = facts->failure;
    if (failure->wrapper.count) {
        text_format(out, "compute-sanitizer finds in %s", failure->kernel ? failure->kernel : "a kernel");
        add_place(out, &failure->fault);
        text_format(out, ": %s", failure->reason);
        add_place(out, &facts->sighting->partner);
        text_add(out, facts->sighting->oracle == &oracle_race ? ". No barrier orders the two." : ".");
    }
}

static void wrong_result(const Facts *facts, Text *out) {
    const Failure *failure = facts->failure;
    if (facts->sighting->oracle != &oracle_wrong_result) {
        return;
    }
    if (failure->message) {
        text_format(out, "The program prints \"%s\"", failure->message);
        add_place(out, failure->reported.items);
        text_add(out, failure->call ? ", where its control prints something else." : ".");
    } else {
        text_format(out, "The program exits with status %d, and prints nothing.",
                    evidence_outcome(facts->evidence)->status);
    }
    if (failure->kernel) {
        text_format(out, " The last kernel launched before that is %s.", failure->kernel);
    }
}

static void test_script(const Facts *facts, Text *out) {
    if (facts->sighting->oracle == &oracle_test_script) {
        text_add(out, "The test script exits with status 0.");
    }
}

static void plain_message(const Facts *facts, Text *out) {
    add_first_line(out, facts->failure->message ? facts->failure->message : facts->failure->error);
}

static void broken_test_rules(const Facts *facts, Text *cause) {
    if (!test_rules_are_plain(&facts->failure->rules)) {
        char *complaint = test_rules_complaint(&facts->failure->rules, evidence_outcome(facts->evidence));
        text_format(cause, "The test fails by its CTest properties: %s.", complaint);
        free(complaint);
    }
}

static Rule *const rules[] = {
    broken_test_rules, missing_image, static_initializer, unknown_kernel, unknown_symbol,
    mangled_name,      broken_limit,  refused_opt_in,     rejected_ptx,   kernel_fault,
    failed_call,       failed_build,  rejected_source,    host_crash,     hang,
    sanitizer_finding, wrong_result,  test_script,        plain_message,
};

void diagnose(const Evidence *evidence, const ObservedFailure *sighting, Failure *failure) {
    const char *seen = json_get_string(trace_first(evidence, "start"), "arch");
    Facts facts = {
        .evidence = evidence,
        .sighting = sighting,
        .failure = failure,
        .code = cuda_error_code(failure->error),
        .subject = failure->kernel ? failure->kernel
                   : failure->call ? failure->call
                                   : "A CUDA call",
        .architecture =
            seen && string_starts(seen, "sm_") ? seen : evidence->context->machine->gpu.architecture,
        .gpu = evidence_is_modelled(evidence) ? "the modelled GPU" : "this GPU",
    };
    ObservedFailure located = *sighting;
    located.failure = *failure;
    precursors_free(&failure->precursors);
    failure->precursors = precursors_find(evidence, &located);
    Text cause = {0};
    for (size_t index = 0; !cause.size && index < COUNT_OF(rules); index++) {
        rules[index](&facts, &cause);
    }
    string_set(&failure->cause, text_take(&cause));
}
