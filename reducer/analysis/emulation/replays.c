#include "analysis/emulation/replays.h"

#include <sys/param.h>

#include "analysis/emulation/buffers.h"
#include "analysis/emulation/copies.h"
#include "analysis/emulation/ptx/subset.h"
#include "base/parallel.h"

/* More than this many are worth trading for another value that faults as well. */
#define FEW_ELEMENTS 4
/* The threads outside the slices may be given so many. */
#define MOST_ELEMENTS_OF_OTHERS 4096
/* In instructions, of the optional work on one draft. */
#define DRAFT_BUDGET 200000000

typedef enum DraftShapes { SHAPES_LEAST, SHAPES_WHOLE_BLOCKS, SHAPES_ORIGINAL } DraftShapes;

static bool is_in_draft(const WriterChain *chain, int link, unsigned depth) {
    return link >= 0 && chain->links.items[link].depth <= depth && chain->links.items[link].slice.is_complete;
}

static int compare_regions(const void *left, const void *right) {
    const SnapshotRegion *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

static bool regions_overlap(const SnapshotRegion *one, const SnapshotRegion *other) {
    return one->address - other->address < other->size || other->address - one->address < one->size;
}

/* Where memory was allocated anew, one region has room for both launches. But the memory of the fault stays
 * as the later launch found it, and so does what is freed. Only the bounds of a draft's regions are used. */
static void add_earlier_region(ReplayDraft *draft, SnapshotRegion region) {
    array_each (later, &draft->regions) {
        if (regions_overlap(later, &region) && (!later->bytes || !region.bytes || later->variable ||
                                                draft->fault->pointer - later->address < later->size)) {
            return;
        }
    }
    SnapshotRegion hull = region;
    for (size_t i = draft->regions.count; i-- > 0;) {
        SnapshotRegion later = draft->regions.items[i];
        if (regions_overlap(&later, &region)) {
            uint64_t end = MAX(hull.address + hull.size, later.address + later.size);
            hull.address = MIN(hull.address, later.address);
            hull.size = end - hull.address;
            array_remove(&draft->regions, i);
        }
    }
    array_push(&draft->regions, hull);
}

static void gather_regions(ReplayDraft *draft) {
    for (size_t i = draft->replay.launches.count; i-- > 0;) {
        array_each (region, &draft->replay.launches.items[i].original->regions) {
            add_earlier_region(draft, *region);
        }
    }
    array_sort(&draft->regions, compare_regions);
}

static void add_slice(ReplayDraft *draft, const LaunchSlice *slice, DraftShapes shapes) {
    const SnapshotLaunch *original = &draft->request->snapshot->launches.items[slice->launch];
    const DecodedModule *module = slice->module;
    if (!draft->launches.count || array_last(&draft->replay.launches)->original != original) {
        array_push(&draft->launches,
                   (DraftLaunch){module, module, slice, memory_new(module->instruction_count),
                                 rehearsal_patience(draft->request, slice)});
        array_push(&draft->replay.launches,
                   (ReplayLaunch){.original = original,
                                  .shape = slice->shape,
                                  .parameters = buffers_parameters(
                                      original, shapes == SHAPES_ORIGINAL ? NULL : module)});
    }
    LaunchShape *shape = &array_last(&draft->replay.launches)->shape;
    for (size_t i = 0; i < 3; i++) {
        uint32_t grid = shapes == SHAPES_ORIGINAL ? original->shape.grid[i] : slice->shape.grid[i];
        uint32_t block = shapes == SHAPES_LEAST ? slice->shape.block[i] : original->shape.block[i];
        shape->grid[i] = grid > shape->grid[i] ? grid : shape->grid[i];
        shape->block[i] = block > shape->block[i] ? block : shape->block[i];
    }
    for (size_t id = 0; id < module->instruction_count; id++) {
        array_last(&draft->launches)->kept[id] |= slice->kept[id];
    }
}

/* With other turns, another element would be stale, or for another reason. So it is for the launch that skips
 * it, for those that made it do so, and for the one that reads it. */
static bool needs_turns(const WriterChain *chain, size_t index, unsigned depth) {
    bool needs = false;
    for (size_t at = 0; at < chain->links.count; at++) {
        const LaunchSlice *slice = &chain->links.items[at].slice;
        if (slice->is_omission && is_in_draft(chain, (int)at, depth)) {
            needs |= index == 0 || index == at;
            array_each (input, &slice->inputs) {
                needs |= input->writer == (int)index;
            }
        }
    }
    return needs;
}

static ReplayDraft draft_new(const WriterChain *chain, unsigned depth, DraftShapes shapes) {
    ReplayDraft draft = {.request = chain->request, .fault = &chain->links.items[0].slice.incident};
    array_each (input, &chain->links.items[0].slice.inputs) {
        draft.bad = !draft.bad && input->is_needed ? &input->element : draft.bad;
    }
    for (size_t launch = 0; launch < chain->request->snapshot->launches.count; launch++) {
        array_each (link, &chain->links) {
            if (link->slice.launch != launch ||
                !is_in_draft(chain, (int)(link - chain->links.items), depth)) {
                continue;
            }
            add_slice(&draft, &link->slice, shapes);
            ReplayLaunch *added = array_last(&draft.replay.launches);
            bool has_turns = needs_turns(chain, (size_t)(link - chain->links.items), depth);
            added->needs_turns |= has_turns;
            added->has_exact_place |= has_turns && (!link->depth || link->slice.is_omission);
            array_each (input, &link->slice.inputs) {
                if (input->is_needed && !is_in_draft(chain, input->writer, depth)) {
                    array_push(&draft.elements, input->element);
                }
            }
        }
    }
    elements_settle(&draft.elements);
    gather_regions(&draft);
    return draft;
}

static void draft_free(ReplayDraft *draft) {
    array_each (launch, &draft->launches) {
        free(launch->kept);
    }
    array_free(&draft->launches);
    array_free(&draft->elements);
    array_free(&draft->regions);
    replay_free(&draft->replay);
}

static Sufficiency test_elements(void *context, const ReplayElements *elements) {
    ReplayDraft *draft = context;
    if (draft->spent > DRAFT_BUDGET || cancel_is_raised(draft->request->cancel)) {
        return STOP_ASKING;
    }
    return rehearsal_run(draft, elements, NULL).repeats ? SUFFICES : LACKS_SOME;
}

/* A writer may need much data to store the very value of the snapshot, and none to store one as bad. */
static void loosen(ReplayDraft *draft) {
    size_t before = draft->elements.count;
    elements_minimise(&draft->elements, test_elements, draft);
    for (size_t i = draft->launches.count; i-- > 0 && draft->elements.count < before;) {
        const LaunchSlice *slice = draft->launches.items[i].slice;
        LaunchShape *shape = &draft->replay.launches.items[i].shape, larger = *shape;
        if (!slice->is_omission && !slice->needs_earlier_blocks && !shape->cluster[0]) {
            shape->grid[0] = shape->grid[1] = shape->grid[2] = 1;
            *shape = test_elements(draft, &draft->elements) == SUFFICES ? *shape : larger;
        }
    }
}

static void print_launch(ReplayDraft *draft, size_t index, bool is_terse) {
    const DraftLaunch *launch = &draft->launches.items[index];
    const DecodedModule *module = launch->whole;
    ReplayLaunch *replayed = &draft->replay.launches.items[index];
    bool *kept = memcpy(memory_new(module->instruction_count), launch->kept, module->instruction_count);
    uint32_t thread[3];
    machine_coordinates(launch->slice->incident.thread, replayed->original->shape.block, thread);
    PtxSymbol **aliases = is_terse ? copies_fold(module, kept, thread) : NULL;
    bool is_nan = draft->fault->kind == FAULT_NAN;
    const PtxInstruction *last = index + 1 == draft->launches.count && !is_nan ? launch->slice->last : NULL;
    PtxExcerpt excerpt = {kept,           aliases, last, draft->fault->kind == FAULT_MISALIGNED,
                          &draft->replay, is_nan};
    string_set(&replayed->ptx, ptx_print(module, &excerpt));
    free(aliases);
    free(kept);
}

/* Other threads may take paths that the slice lacks: then it grows to all that it could depend on, and at
 * last to the whole kernel. Returns the module that passed, or NULL. */
static DecodedModule *cut_launch(ReplayDraft *draft, size_t index, const Rehearsal *whole) {
    DraftLaunch *launch = &draft->launches.items[index];
    ReplayLaunch *replayed = &draft->replay.launches.items[index];
    for (int attempt = 0; attempt < 3; attempt++) {
        if (attempt == 2) {
            ptx_close_subset(launch->whole, launch->kept);
        }
        print_launch(draft, index, attempt == 0);
        DecodedModule *sliced = decoded_module_read(replayed->ptx, replayed->original, NULL);
        if (sliced) {
            launch->module = sliced;
            Rehearsal run = rehearsal_run(draft, &draft->elements, NULL);
            if (run.repeats && run.is_partial <= whole->is_partial &&
                run.is_unfinished <= whole->is_unfinished) {
                return sliced;
            }
        }
        launch->module = launch->whole;
        decoded_module_delete(sliced);
    }
    memset(launch->kept, true, launch->whole->instruction_count);
    print_launch(draft, index, false);
    return NULL;
}

/* Without a run to compare with, the slices are only proposed. */
static void finish(ReplayDraft *draft, const Rehearsal *whole, Replays *replays) {
    Array(DecodedModule *) sliced = {0};
    for (size_t i = draft->launches.count; i-- > 0;) {
        draft->replay.launches.items[i].cause = ptx_lines(
            draft->launches.items[i].whole, draft->launches.items[i].kept, draft->fault->instruction);
        if (!whole && draft->fault->kind == FAULT_HANG) {
            memset(draft->launches.items[i].kept, true, draft->launches.items[i].whole->instruction_count);
        }
        if (whole) {
            array_push(&sliced, cut_launch(draft, i, whole));
        } else {
            print_launch(draft, i, false);
        }
    }
    array_each (module, &sliced) {
        decoded_module_delete(*module);
    }
    array_free(&sliced);
    array_each (element, &draft->elements) {
        array_push(&draft->replay.elements, *element);
    }
    if (draft->fault->kind == FAULT_NAN) {
        draft->replay.result =
            (ReplayElement){draft->fault->address, 0, (uint8_t)draft->fault->size, ELEMENT_FLOAT};
    }
    draft->replay.hangs = draft->fault->kind == FAULT_HANG;
    draft->replay.bad_bits = whole ? whole->bad_bits : draft->bad ? draft->bad->bits : 0;
    array_push(replays, draft->replay);
    draft->replay = (Replay){0};
}

/* Threads outside the slice may follow pointers that it does not read, or hang on the zeros that they get.
 * With `takes_data` they get their own, as far as that is needed. */
static Rehearsal rehearse_first(ReplayDraft *draft, bool takes_data, Reaches *reaches) {
    Rehearsal run = rehearsal_run(draft, &draft->elements, reaches);
    takes_data |= draft->fault->kind == FAULT_HANG;
    if (takes_data ? run.repeats : !run.has_other_fault) {
        return run;
    }
    rehearsal_add_pointers(draft, takes_data);
    if (takes_data) {
        if (draft->elements.count > MOST_ELEMENTS_OF_OTHERS) {
            return run;
        }
        elements_minimise(&draft->elements, test_elements, draft);
    }
    reaches_free(reaches);
    return rehearsal_run(draft, &draft->elements, reaches);
}

static bool propose(const WriterChain *chain, unsigned depth, DraftShapes shapes, Replays *replays) {
    ReplayDraft draft = draft_new(chain, depth, shapes);
    Reaches reaches = {0};
    draft.replay.has_idle_threads = shapes == SHAPES_ORIGINAL;
    Rehearsal run = rehearse_first(&draft, shapes == SHAPES_ORIGINAL, &reaches);
    if (run.repeats && depth && !draft.fault->has_nan && draft.elements.count > FEW_ELEMENTS) {
        loosen(&draft);
        reaches_free(&reaches);
        run = rehearsal_run(&draft, &draft.elements, &reaches);
    }
    if (run.repeats) {
        buffers_choose(&draft, &reaches,
                       run.is_partial || run.is_unfinished ? BUFFERS_TO_REGION_END : BUFFERS_AS_REACHED);
        run = rehearsal_run(&draft, &draft.elements, NULL);
    }
    if (run.repeats) {
        finish(&draft, &run, replays);
    }
    reaches_free(&reaches);
    draft_free(&draft);
    return run.repeats;
}

static void propose_cautiously(const WriterChain *chain, Replays *replays) {
    ReplayDraft draft = draft_new(chain, 0, SHAPES_ORIGINAL);
    Reaches reaches = {0};
    Rehearsal run = rehearse_first(&draft, false, &reaches);
    buffers_choose(&draft, &reaches, BUFFERS_AS_REGIONS);
    /* A GPU cannot tell a hang or a NaN from one that zeros make in the same place. */
    bool hangs = draft.fault->kind == FAULT_HANG;
    if (run.repeats || (!hangs && draft.fault->kind != FAULT_NAN)) {
        finish(&draft, run.repeats && !hangs ? &run : NULL, replays);
    }
    reaches_free(&reaches);
    draft_free(&draft);
}

/* Blocks are emulated one at a time, so a thread that hangs may only wait for one that a GPU runs beside it.
 * With fewer blocks or less code it would hang for that reason. */
static bool may_wait_for_blocks(const LaunchSlice *slice) {
    return slice->incident.kind == FAULT_HANG && machine_block_count(&slice->module->launch->shape) > 1 &&
           slice_may_wait(slice);
}

/* They are made side by side, and offered in this order. */
enum { WITH_ALL_WRITERS, WITH_OWN_WRITERS, WITHOUT_WRITERS, CAUTIOUS, PROPOSAL_COUNT };

typedef struct ReplayProposals {
    const WriterChain *chain;
    unsigned deepest;
    Replays made[PROPOSAL_COUNT];
} ReplayProposals;

static void make_proposal(void *context, size_t index) {
    ReplayProposals *proposals = context;
    unsigned depth = index == WITH_ALL_WRITERS ? proposals->deepest : index == WITH_OWN_WRITERS;
    Replays *made = &proposals->made[index];
    if (index == CAUTIOUS) {
        propose_cautiously(proposals->chain, made);
    } else if (proposals->deepest + index >= WITHOUT_WRITERS &&
               !may_wait_for_blocks(&proposals->chain->links.items[0].slice) &&
               !propose(proposals->chain, depth, SHAPES_LEAST, made) &&
               !propose(proposals->chain, depth, SHAPES_WHOLE_BLOCKS, made) && depth > 1 &&
               !proposals->chain->links.items[0].slice.incident.has_nan) {
        /* A sum has more terms than are followed, and their writer would put others in the place of the rest.
         */
        propose(proposals->chain, depth, SHAPES_ORIGINAL, made);
    }
}

void replays_propose(const WriterChain *chain, Replays *replays) {
    if (!chain->links.items[0].slice.is_complete) {
        return;
    }
    ReplayProposals proposals = {.chain = chain};
    array_each (link, &chain->links) {
        if (link->slice.is_complete && link->depth > proposals.deepest) {
            proposals.deepest = link->depth;
        }
    }
    parallel_for(PROPOSAL_COUNT, chain->request->jobs ? chain->request->jobs : 1, make_proposal, &proposals);
    for (size_t i = 0; i < PROPOSAL_COUNT; i++) {
        array_each (replay, &proposals.made[i]) {
            array_push(replays, *replay);
        }
        array_free(&proposals.made[i]);
    }
}
