#include "terminal/describe.h"

#include "oracles/judge/judge.h"

static const char *const precursor_labels[] = {[PRECURSOR_ALLOCATION] = "made",
                                               [PRECURSOR_RELEASE] = "released",
                                               [PRECURSOR_WRITE] = "written",
                                               [PRECURSOR_ERROR] = "failed"};

Machine machine_for(const Failure *failure, const Machine *machine) {
    Machine relevant = *machine;
    bool unused_model = machine->gpu.kind == GPU_MODEL &&
                        (failure->without_cuda || (failure->phase == PHASE_UNKNOWN && !machine->gpu.chosen));
    if (failure->phase == PHASE_BUILD || unused_model) {
        relevant.gpu = (Gpu){.kind = GPU_NONE};
    }
    return relevant;
}

char *describe_gpu(const Gpu *gpu) {
    if (gpu->kind == GPU_NONE) {
        return string_copy("no GPU");
    }
    return gpu->kind == GPU_MODEL ? string_format("modelled %s", gpu->architecture)
                                  : string_format("%s (%s)", gpu->name, gpu->architecture);
}

char *describe_briefly(const Failure *failure) {
    Text text = {0};
    char *name = judge_short_name(failure->error);
    text_add(&text, name);
    free(name);
    const Frame *site = failure_original_site(failure);
    site = site ? site : frames_users_python(&failure->python);
    const char *where = failure->kernel ? failure->kernel : site ? site->function : failure->call;
    if (where) {
        text_format(&text, ", in %s", where);
    }
    if (site) {
        text_format(&text, " (%s:%u)", site->file, site->line);
    }
    return text_take(&text);
}

static void add_row(Text *text, const char *label, const char *value) {
    Strings lines = strings_split(value ? value : "", "\n");
    array_each (line, &lines) {
        text_format(text, "  %-10s%s\n", label, *line);
        label = "";
    }
    strings_free(&lines);
}

static void add_frame(Text *text, const Frame *frame) {
    const char *function = frame->function ? frame->function : "?";
    if (frame->file) {
        text_format(text, "%s:%u%s%s\n", frame->file, frame->line, frame->function ? ", in " : "",
                    frame->function ? function : "");
    } else {
        text_format(text, "%s, in %s\n", frame->module ? frame->module : "?", function);
    }
}

/* The project's frames; without any, those that have a name. */
static void add_frames(Text *lines, const Frames *frames) {
    enum { MOST_FRAMES = 12 };
    bool has_project = false;
    array_each (frame, frames) {
        has_project |= frame->file != NULL;
    }
    for (size_t i = 0, shown = 0; i < frames->count && shown < MOST_FRAMES; i++) {
        const Frame *frame = &frames->items[i];
        if (has_project ? frame->file : frame->function) {
            add_frame(lines, frame);
            shown++;
        }
    }
}

static void add_stack(Text *text, const char *label, const Frames *native, const Frames *python) {
    Text lines = {0};
    add_frames(&lines, native);
    add_frames(&lines, python);
    add_row(text, label, text_string(&lines));
    text_free(&lines);
}

static void add_taken(Text *text, const char *label, char *value) {
    add_row(text, label, value);
    free(value);
}

char *describe_fully(const Failure *failure, const Machine *machine) {
    Text text = {0};
    bool is_one_line = failure->message && !strchr(failure->message, '\n');
    text_format(&text, "%s%s%s\n", failure->error, is_one_line ? ": " : "",
                is_one_line ? failure->message : "");
    add_row(&text, "message", is_one_line ? NULL : failure->message);
    add_row(&text, "call", failure->call);
    bool is_build = failure->phase == PHASE_BUILD;
    add_row(&text, "kernel", is_build && failure->instance ? failure->instance : failure->kernel);
    const Launch *launch = &failure->launch;
    if (launch->known) {
        add_taken(&text, "launch",
                  string_format("grid %ux%ux%u, block %ux%ux%u, %llu bytes of dynamic shared memory",
                                launch->grid[0], launch->grid[1], launch->grid[2], launch->block[0],
                                launch->block[1], launch->block[2],
                                (unsigned long long)launch->shared_bytes));
    }
    add_row(&text, "reason", failure->reason);
    add_row(&text, "step", failure->step);
    add_stack(&text, "statement", &(Frames){(Frame *)&failure->fault, failure->fault.file ? 1 : 0, 1},
              &(Frames){0});
    add_row(&text, "source", is_build ? failure->excerpt : failure->statement);
    add_stack(&text, is_build ? "chain" : "stack", &failure->stack, &failure->python);
    add_stack(&text, "reported", &failure->reported, &failure->python_reported);
    array_each (precursor, &failure->precursors) {
        add_stack(&text, precursor_labels[precursor->kind], &precursor->stack, &precursor->python);
    }
    if (machine->gpu.kind != GPU_NONE) {
        add_taken(&text, "device", describe_gpu(&machine->gpu));
    }
    if (failure->images.count) {
        char *images = strings_join(&failure->images, ", ");
        add_taken(&text, "images",
                  string_format("%s%s%s", images, failure->holder ? ", in " : "",
                                failure->holder ? failure->holder : ""));
        free(images);
    }
    add_row(&text, "cause", failure->cause);
    add_row(&text, "snapshot", failure->story);
    add_taken(&text, "tried", strings_join(&failure->experiments, "\n"));
    add_row(&text, "why", failure->explanation);
    return text_take(&text);
}
