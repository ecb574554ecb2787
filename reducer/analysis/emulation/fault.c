#include "analysis/emulation/fault.h"

#include "analysis/emulation/ptx/subset.h"
#include "analysis/emulation/replays.h"

/* In instructions. */
#define SEARCH_BUDGET 3000000000ULL

/* No test could have made this address good, so a value that only steers the thread there is not to blame. */
static bool is_bad_anyway(const DeviceIncident *fault) {
    return fault->kind == FAULT_MISALIGNED || fault->kind == FAULT_FREED;
}

static unsigned count_makers(const WriterChain *chain, const SliceInput *input) {
    if (input->writer < 0) {
        return 0;
    }
    unsigned most = 0;
    array_each (earlier, &chain->links.items[input->writer].slice.inputs) {
        unsigned count = earlier->feeds_address ? count_makers(chain, earlier) : 0;
        most = count > most ? count : most;
    }
    return most + 1;
}

static void tell_values(const WriterChain *chain, const SnapshotLaunch *launch, FaultStory *story) {
    const LaunchSlice *slice = &chain->links.items[0].slice;
    array_each (input, &slice->inputs) {
        bool is_null_pointer = input == slice->inputs.items && input->feeds_address &&
                               input->element.size == 8 && !input->element.bits && !slice->incident.pointer &&
                               slice->incident.size;
        /* A float of 16 bits is loaded as a plain word, whose number would tell nothing. */
        if ((!input->is_needed && !is_null_pointer) ||
            (chain->request->seeks_nan && input->element.size == 2)) {
            continue;
        }
        BadValue value = {.place = snapshot_place_of(launch, input->pointer, input->element.address),
                          .element = input->element,
                          .makers = count_makers(chain, input)};
        if (!input->feeds_address && is_bad_anyway(&slice->incident)) {
            array_push(&story->steering, value);
            continue;
        }
        if (input->writer >= 0) {
            const LaunchSlice *writer = &chain->links.items[input->writer].slice;
            value.writer = &chain->request->snapshot->launches.items[writer->launch];
            value.written_at =
                ptx_line(writer->module, writer->incident.instruction, chain->request->own_files);
        }
        array_push(&story->values, value);
    }
}

static void tell_skipped(const WriterChain *chain, FaultStory *story) {
    array_each (link, &chain->links) {
        const LaunchSlice *slice = &link->slice;
        if (slice->is_omission && story->values.count) {
            const PtxInstruction *store = slice->incident.instruction;
            story->skipped = (SkippedStore){&chain->request->snapshot->launches.items[slice->launch],
                                            slice->incident.address,
                                            ptx_line(slice->module, store, chain->request->own_files),
                                            ptx_lines(slice->module, slice->kept, store), chain->needs_host};
        }
    }
}

static void tell_load(const PtxInstruction *load, size_t index, uint64_t offset, const Text *bytes,
                      FaultStory *story) {
    uint8_t size = (uint8_t)(load->type.bits / 8);
    for (size_t i = 0; size && size <= 8 && i < load->destination_count && offset + size <= bytes->size;
         i++) {
        ReplayElement element = {offset, 0, size, ELEMENT_UNSIGNED};
        memcpy(&element.bits, bytes->bytes + offset, size);
        if (element.bits) {
            array_push(&story->words, {index, element});
        }
        offset += size;
    }
}

static void tell_words(const LaunchSlice *slice, const SnapshotLaunch *launch, FaultStory *story) {
    const PtxFunction *kernel = slice->module->kernel;
    array_each (instruction, &kernel->code) {
        for (size_t i = 0;
             instruction->operation == OP_LD && slice->kept[instruction->id] && i < launch->parameters.count;
             i++) {
            const PtxSymbol *parameter = kernel->parameters.items[i];
            if (instruction->sources->symbol == parameter) {
                tell_load(instruction, i, instruction->sources->number - parameter->address,
                          &launch->parameters.items[i], story);
            }
        }
    }
}

static void tell_birth(const WriterChain *chain, const LaunchSlice *slice, FaultStory *story) {
    static const char *const classes[] = {NULL, "0", "a positive number", "a negative number", "inf", "-inf"};
    uint64_t birth = slice->incident.bits;
    array_each (function, &slice->module->functions) {
        array_each (instruction, &(*function)->code) {
            if (instruction->id != birth_instruction(birth)) {
                continue;
            }
            Text words = {0};
            bool is_literal = instruction->operation == OP_MOV || instruction->operation == OP_SELP;
            text_format(&words, "%.*s is given", (int)instruction->opcode->size, instruction->opcode->text);
            for (size_t i = 0; !is_literal && i < BIRTH_OPERANDS && birth_operand(birth, i); i++) {
                text_format(&words, "%s %s",
                            !i                            ? ""
                            : birth_operand(birth, i + 1) ? ","
                                                          : " and",
                            classes[birth_operand(birth, i)]);
            }
            text_add(&words, is_literal ? " it as a constant" : "");
            story->birth = text_take(&words);
            story->born_at = ptx_users_line(slice->module, *function, instruction, chain->request->own_files);
        }
    }
}

static void tell_story(const WriterChain *chain, const SnapshotLaunch *launch, FaultStory *story) {
    static const char *const spaces[] = {NULL, "global", "constant", "shared", "local", "constant"};
    const LaunchSlice *slice = &chain->links.items[0].slice;
    const DeviceIncident *fault = &slice->incident;
    *story = (FaultStory){.kind = fault->kind,
                          .line = ptx_line(slice->module, fault->instruction, chain->request->own_files),
                          .space = spaces[fault->space],
                          .is_write = fault->is_write,
                          .size = fault->size,
                          .address = fault->address,
                          .is_sliced = slice->is_complete,
                          .place = snapshot_place_of(launch, fault->pointer, fault->address)};
    if (fault->space == PTX_SHARED) {
        story->place.offset = (int32_t)(uint32_t)(fault->address - PTX_SHARED_START);
        story->place.allocation = slice->module->shared_size - PTX_SHARED_START + launch->shape.shared_bytes;
        story->address = (uint32_t)story->place.offset;
    }
    story->lines = slice->is_complete ? ptx_lines(slice->module, slice->kept, slice->incident.instruction)
                                      : (KernelLines){0};
    machine_coordinates(fault->block, launch->shape.grid, story->block);
    machine_coordinates(fault->thread, launch->shape.block, story->thread);
    if (fault->kind == FAULT_NAN) {
        tell_birth(chain, slice, story);
    }
    tell_values(chain, launch, story);
    tell_skipped(chain, story);
    tell_words(slice, launch, story);
}

/* Characters and real numbers are a program's input, and two integers may say where that lies. */
static bool follows_table_of_host(const LaunchSlice *slice) {
    size_t integers = 0;
    array_each (input, &slice->inputs) {
        integers += input->writer < 0 && input->element.size > 1 && input->element.kind != ELEMENT_FLOAT;
    }
    return integers > (integers < slice->inputs.count ? 2 : 0);
}

static const char *why_none(const EmulationRequest *request, const EmulationResult *result) {
    if (cancel_is_raised(request->cancel)) {
        return "the emulation was stopped";
    }
    if (snapshot_hangs(request->snapshot)) {
        return "all its threads end when it is emulated, where none waits at a barrier that the others skip";
    }
    if (request->seeks_nan) {
        return result->hands_on_nan ? "the NaN is already in what it reads, so it comes from the host, from "
                                      "a graph, or from memory that nothing wrote"
               : result->is_unfinished
                   ? "the launch is too long to emulate, and no thread stores a NaN in its part that was"
                   : "no thread stores a NaN when the kernel is emulated, which leaves out tensor cores";
    }
    return result->is_unfinished
               ? "the launch is too long to emulate, and no thread faults in its part that was"
           : result->other.instruction ? "the emulated kernel faults with another error than the GPU gave"
           : result->is_partial
               ? "the kernel's addresses or branches depend on instructions that are not emulated"
               : "no thread faults when the kernel is emulated";
}

bool fault_find(const EmulationRequest *request, FaultStory *story, Replays *replays, Error *why) {
    const Snapshot *snapshot = request->snapshot;
    size_t last = snapshot->launches.count - 1;
    *story = (FaultStory){0};
    if (!snapshot->launches.count || !request->ptx[last]) {
        return error_set(why, "the kernel has no PTX");
    }
    const SnapshotLaunch *launch = &snapshot->launches.items[last];
    DecodedModule *module = decoded_module_read(request->ptx[last], launch, why);
    if (!module) {
        return false;
    }
    array_each (variable, &module->variables) {
        (*variable)->is_pristine &=
            !request->doubts_variables || !snapshot_region_at(launch, (*variable)->address);
    }
    DeviceWatch watch = {request->seeks_nan         ? WATCH_NAN
                         : snapshot_hangs(snapshot) ? WATCH_HANG
                                                    : WATCH_ERROR,
                         .error = snapshot->error, .line = request->finding_line};
    EmulationResult result =
        slice_search(request, last, module, watch, request->budget ? request->budget : SEARCH_BUDGET);
    if (!result.incident.instruction) {
        decoded_module_delete(module);
        story->hands_on_nan = result.hands_on_nan;
        if (watch.line && !result.is_unfinished) { /* ptxas may have given the access another line */
            EmulationRequest anywhere = *request;
            anywhere.finding_line = 0;
            return fault_find(&anywhere, story, replays, why);
        }
        return error_set(why, "%s", why_none(request, &result));
    }
    WriterChain chain =
        writers_follow(request, module, slice_take(request, last, module, watch, &result.incident));
    tell_story(&chain, launch, story);
    story->hangs_alone = story->kind == FAULT_HANG &&
                         (result.has_ended_thread || slice_has_sound_thread(request, last, module));
    const LaunchSlice *own = &chain.links.items[0].slice;
    story->hangs_by_device_code =
        story->hangs_alone && own->is_complete && !slice_may_wait(own) && !follows_table_of_host(own);
    if (replays) {
        replays_propose(&chain, replays);
    }
    writers_free(&chain);
    return true;
}

void fault_story_free(FaultStory *story) {
    array_each (value, &story->values) {
        free(value->written_at.file);
    }
    array_free(&story->values);
    array_free(&story->steering);
    array_free(&story->words);
    kernel_lines_free(&story->lines);
    kernel_lines_free(&story->skipped.lines);
    free(story->skipped.stored_at.file);
    free(story->line.file);
    free(story->born_at.file);
    free(story->birth);
    *story = (FaultStory){0};
}
