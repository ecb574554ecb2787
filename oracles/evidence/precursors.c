#include "oracles/evidence/precursors.h"

#include "base/demangle.h"
#include "oracles/evidence/anchors.h"
#include "oracles/evidence/checks.h"
#include "oracles/evidence/cuda_errors.h"
#include "oracles/evidence/handling.h"
#include "oracles/evidence/operands.h"
#include "oracles/evidence/sanitizer_run.h"
#include "oracles/evidence/wording.h"
#include "program/lexical.h"

enum { MOST_ERRORS = 2 };

typedef struct CallSearch {
    const Evidence *evidence;
    const ObservedFailure *observed;
    size_t end; /* only events before this one can have led to it */
    EarlierCalls found;
    bool takes_every_pointer;
} CallSearch;

static bool same_process(const json_t *one, const json_t *other) {
    return !one || !other || json_get_integer(one, "pid") == json_get_integer(other, "pid");
}

const json_t *past_event(const Evidence *evidence, const json_t *event, const json_t *past) {
    bool is_launch = json_object_get(past, "site") != NULL;
    const char *kind = is_launch ? "launch" : "place", *member = is_launch ? "site" : "place";
    long long number = json_get_integer(past, member);
    for (size_t index = 0; number && index < trace_count(evidence); index++) {
        const json_t *other = trace_at(evidence, index);
        if (event_is(other, kind) && json_get_integer(other, member) == number &&
            same_process(event, other)) {
            return other;
        }
    }
    return NULL;
}

const json_t *event_given(const json_t *event, const char *role) {
    const json_t *given = json_object_get(event, "given");
    for (size_t index = 0; index < json_array_size(given); index++) {
        if (string_equal(json_get_string(json_array_get(given, index), "role"), role)) {
            return json_array_get(given, index);
        }
    }
    return NULL;
}

bool pointer_overruns(const json_t *pointer) {
    uint64_t size = (uint64_t)json_get_integer(json_object_get(pointer, "allocated"), "size");
    uint64_t into = (uint64_t)json_get_integer(pointer, "into");
    return size && (into >= size || (uint64_t)json_get_integer(pointer, "bytes") > size - into);
}

static long long order_of(const EarlierCall *call) {
    return json_get_integer(call->call, "order");
}

static void add(CallSearch *search, EarlierCall call) {
    array_each (other, &search->found) {
        if (order_of(other) == order_of(&call)) {
            return;
        }
    }
    array_push(&search->found, call);
}

static void add_past(CallSearch *search, PrecursorKind kind, const json_t *event, const json_t *pointer,
                     const json_t *past) {
    if (past) {
        add(search, (EarlierCall){kind, past, past_event(search->evidence, event, past), pointer});
    }
}

static void add_lifetime(CallSearch *search, const json_t *event, const json_t *pointer) {
    add_past(search, PRECURSOR_ALLOCATION, event, pointer, json_object_get(pointer, "allocated"));
    add_past(search, PRECURSOR_RELEASE, event, pointer, json_object_get(pointer, "released"));
}

static bool is_failed_allocation(const json_t *event) {
    return event_is(event, "error") && event_code(event) == CODE_OUT_OF_MEMORY &&
           strcasestr(json_get_string(event, "call") ? json_get_string(event, "call") : "", "alloc");
}

/* One that the program did not make up for in the branch that looks at it. */
static void add_failed_allocation(CallSearch *search) {
    for (size_t index = search->end; index-- > 0;) {
        const json_t *event = trace_at(search->evidence, index);
        if (is_failed_allocation(event) && same_process(event, search->observed->event)) {
            Handling handling = handling_of(search->evidence, event);
            const json_t *next = trace_at(search->evidence, index + 1);
            if (!event_is(next, "resumed") ||
                !handling_encloses(search->evidence, &handling, handling.branches, next)) {
                add(search, (EarlierCall){PRECURSOR_ERROR, event, event, NULL});
                return;
            }
        }
    }
}

/* With these reasons no one pointer is wrong: they are swapped, or an event was made for something else. */
static bool is_bad(const json_t *pointer, const char *reason) {
    const char *role = json_get_string(pointer, "role");
    const char *pattern = string_equal(role, "event")    ? "event"
                          : string_equal(role, "stream") ? NULL
                                                         : "not an allocation|address";
    return json_object_get(pointer, "released") || pointer_overruns(pointer) || string_equal(role, "freed") ||
           string_equal(role, "touched") || (reason && pattern && pattern_search(pattern, reason, NULL));
}

static void follow_given(CallSearch *search, const json_t *event) {
    const json_t *given = json_object_get(event, "given");
    for (size_t index = 0; index < json_array_size(given); index++) {
        if (is_bad(json_array_get(given, index), search->observed->failure.reason)) {
            add_lifetime(search, event, json_array_get(given, index));
        }
    }
}

/* The sizes that a library refuses may be in its descriptors. */
static void follow_handles(CallSearch *search, const json_t *event) {
    const json_t *handles = json_object_get(event, "handles");
    for (size_t index = 0; index < json_array_size(handles); index++) {
        const json_t *handle = json_array_get(handles, index),
                     *settings = json_object_get(handle, "settings");
        if (json_object_get(handle, "released") || json_array_size(settings)) {
            add_lifetime(search, event, handle);
        }
        for (size_t setting = 0; setting < json_array_size(settings); setting++) {
            add_past(search, PRECURSOR_WRITE, event, handle, json_array_get(settings, setting));
        }
    }
}

/* A call that is not allowed during a capture also makes the capture fail, in whichever thread that is. */
static void follow_capture(CallSearch *search, const json_t *event) {
    const json_t *capture = json_object_get(event, "capture");
    add_past(search, PRECURSOR_ALLOCATION, event, NULL, capture);
    for (size_t index = 0; capture && event_code(event) == CODE_CAPTURE_INVALIDATED && index < search->end;
         index++) {
        const json_t *earlier = trace_at(search->evidence, index);
        if (same_process(earlier, event) && code_concerns_capture(event_code(earlier)) &&
            json_equal(json_object_get(earlier, "capture"), capture)) {
            add(search, (EarlierCall){PRECURSOR_ERROR, earlier, earlier, NULL});
            return;
        }
    }
}

/* Memcheck knows the allocation that an access missed by its size. */
static void follow_launch(CallSearch *search, const json_t *launch) {
    const json_t *pointers = json_object_get(launch, "pointers"), *missed = NULL;
    int64_t size = sanitizer_missed_size(search->observed->failure.finding);
    bool is_ambiguous = false;
    for (size_t index = 0; index < json_array_size(pointers); index++) {
        const json_t *pointer = json_array_get(pointers, index);
        const json_t *made = json_object_get(pointer, "allocated");
        if (json_object_get(pointer, "released")) {
            add_lifetime(search, launch, pointer);
        } else if (made && json_get_integer(made, "size") == size) {
            is_ambiguous |= missed && !json_equal(made, json_object_get(missed, "allocated"));
            missed = pointer;
        }
    }
    if (missed && !is_ambiguous) {
        add_lifetime(search, launch, missed);
    }
}

/* The names of variables in the statement at a frame. */
static void add_names(const Program *program, const Frame *frame, Strings *names) {
    static const char *const common[] = {"if",   "for",  "int",    "const",  "float",    "double", "auto",
                                         "void", "char", "size_t", "return", "unsigned", NULL};
    const Source *source = frame && frame->file ? program_source(program, frame->file) : NULL;
    if (!source || !source->text) {
        return;
    }
    Span span = statement_around(source, frame->line);
    const Tokens *tokens = tokens_of(source);
    for (size_t at = tokens_from(tokens, span.start);
         at + 1 < tokens->count && tokens->items[at].span.start < span.end; at++) {
        const Token *token = &tokens->items[at];
        char *name = source_slice(source, token->span);
        if (token->kind == TOKEN_WORD && !token_is(source, token + 1, "(") &&
            !token_is(source, token + 1, "::") && !string_among(name, common)) {
            strings_add_new(names, name);
        }
        free(name);
    }
}

static const uint64_t shares_a_name = (uint64_t)1 << 32;

/* How well a download fits as the one whose data was checked: it names a variable of the check, and stands
 * nearest above it. */
static uint64_t closeness(const Evidence *evidence, const json_t *download, const Frame *check,
                          const Strings *checked) {
    Frames stack = event_stack(evidence, download);
    Strings names = {0};
    uint64_t score = 0;
    array_each (frame, &stack) {
        if (check && frame->file && string_equal(frame->file, check->file) && frame->line <= check->line) {
            score = frame->line > score ? frame->line : score;
            add_names(evidence->request.program, frame, &names);
        }
    }
    array_each (name, &names) {
        score |= strings_have(checked, *name) ? shares_a_name : 0;
    }
    strings_free(&names);
    frames_free(&stack);
    return score;
}

static const json_t *checked_download(const CallSearch *search, const Frame *check, uint64_t least) {
    const json_t *best = NULL;
    Strings checked = {0};
    add_names(search->evidence->request.program, check, &checked);
    for (size_t index = 0; index < search->end; index++) {
        const json_t *event = trace_at(search->evidence, index);
        if (event_is(event, "download") && same_process(event, search->observed->event)) {
            uint64_t score = closeness(search->evidence, event, check, &checked);
            best = score >= least ? event : best;
            least = score > least ? score : least;
        }
    }
    strings_free(&checked);
    return best;
}

bool launch_only_reads(const json_t *launch, const json_t *pointer) {
    const char *kernel = json_get_string(launch, "kernel");
    Strings types = demangle_parameters(kernel ? kernel : "");
    size_t parameter = (size_t)json_get_integer(pointer, "parameter");
    bool reads =
        parameter < types.count && pattern_search(" const\\*( restrict)?$", types.items[parameter], NULL);
    strings_free(&types);
    return reads;
}

static bool covers(const json_t *write, long long into, long long bytes) {
    long long start = json_get_integer(write, "start"), size = json_get_integer(write, "size");
    return !size || (start <= into && into + bytes <= start + size);
}

static bool overlaps(const json_t *write, const json_t *read) {
    long long start = json_get_integer(write, "start"), size = json_get_integer(write, "size");
    long long into = json_get_integer(read, "into"), bytes = json_get_integer(read, "bytes");
    return !size || !bytes || (start < into + bytes && into < start + size);
}

/* Back to the first write that is the origin of all that was read. */
static void follow_download(CallSearch *search, const json_t *download) {
    const json_t *source = event_given(download, "source"), *writes = json_object_get(source, "writes");
    add(search, (EarlierCall){PRECURSOR_WRITE, download, download, source});
    for (size_t index = 0; index < json_array_size(writes); index++) {
        const json_t *write = json_array_get(writes, index);
        if (json_object_get(write, "error") || !overlaps(write, source) ||
            launch_only_reads(past_event(search->evidence, download, write), write)) {
            continue;
        }
        add_past(search, PRECURSOR_WRITE, download, source, write);
        if (covers(write, json_get_integer(source, "into"), json_get_integer(source, "bytes")) &&
            !json_get_flag(write, "relays")) {
            break;
        }
    }
}

static bool is_at(const json_t *pointer, const ArgumentPlace *place) {
    return place->allocation && json_get_integer(pointer, "parameter") == place->parameter &&
           (size_t)json_get_integer(pointer, "offset") == place->member;
}

static bool is_skipper(const CallSearch *search, const json_t *launch, const json_t *write) {
    const char *kernel = json_get_string(past_event(search->evidence, launch, write), "kernel");
    return kernel && hash_equal(hash_add_string((Hash){0}, kernel), search->observed->blame.skipper);
}

/* The allocation that the access missed, and the copies and fills since the last that wrote the bad value.
 * One that fell short of it may be the mistake, and so may a launch that skipped it. */
static void follow_snapshot(CallSearch *search, const json_t *launch) {
    const ArgumentPlace *bad = &search->observed->blame.bad_input;
    const json_t *pointers = json_object_get(launch, "pointers");
    for (size_t index = 0; index < json_array_size(pointers); index++) {
        const json_t *pointer = json_array_get(pointers, index), *writes = json_object_get(pointer, "writes");
        if (is_at(pointer, &search->observed->blame.missed) || search->takes_every_pointer) {
            add_lifetime(search, launch, pointer);
        }
        bool is_open = is_at(pointer, bad);
        for (size_t at = 0; (is_open || search->takes_every_pointer) && at < json_array_size(writes); at++) {
            const json_t *write = json_array_get(writes, at);
            if (!json_object_get(write, "site")) {
                add_past(search, PRECURSOR_WRITE, launch, pointer, write);
                is_open = json_get_flag(write, "relays") ||
                          !covers(write, json_get_integer(pointer, "into") + bad->offset, 1);
            } else if (search->takes_every_pointer || is_skipper(search, launch, write)) {
                add_past(search, PRECURSOR_WRITE, launch, pointer, write);
            }
        }
    }
}

static bool was_given(const json_t *event, const json_t *pointer) {
    static const char *const lists[] = {"given", "pointers"};
    long long made = json_get_integer(json_object_get(pointer, "allocated"), "order");
    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        const json_t *items = json_object_get(event, lists[list]);
        for (size_t index = 0; index < json_array_size(items); index++) {
            if (json_get_integer(json_object_get(json_array_get(items, index), "allocated"), "order") ==
                made) {
                return true;
            }
        }
    }
    return false;
}

static bool was_checked(const Evidence *evidence, size_t order) {
    const json_t *error = trace_at(evidence, order);
    for (size_t index = order + 1; index < trace_count(evidence); index++) {
        const json_t *later = trace_at(evidence, index);
        if (event_is(later, "retrieved") && event_code(later) == event_code(error) &&
            same_process(later, error)) {
            return true;
        }
    }
    return handling_of(evidence, error).used;
}

/* Calls that should have written the checked memory. Where that is not known, any launch or copy. */
static void add_unchecked_errors(CallSearch *search, const json_t *source) {
    bool is_known = json_object_get(source, "allocated") != NULL;
    for (size_t index = 0, count = 0; index < search->end && count < MOST_ERRORS; index++) {
        const json_t *event = trace_at(search->evidence, index);
        bool is_related = is_known && json_object_get(event, "site")
                              ? was_given(event, source)
                              : json_object_get(event, "grid") || (event_given(event, "destination") &&
                                                                   (!is_known || was_given(event, source)));
        bool repeats = count && json_equal(json_object_get(event, "stack"),
                                           json_object_get(array_last(&search->found)->event, "stack"));
        if (event_is(event, "error") && is_related && !repeats && !was_checked(search->evidence, index)) {
            add(search, (EarlierCall){PRECURSOR_ERROR, event, event, source});
            count++;
        }
    }
}

/* An assertion or a throw may have nothing to do with the device's results, unless it names them. */
static void follow_check(CallSearch *search) {
    const Failure *failure = &search->observed->failure;
    bool is_abort = string_equal(failure->call, "SIGABRT") || event_is(search->observed->event, "throw");
    const json_t *download = is_abort ? checked_download(search, failure_site(failure), shares_a_name)
                                      : checked_download(search, failure->reported.items, 0);
    if (download) {
        follow_download(search, download);
    }
    if (download || !is_abort) {
        add_unchecked_errors(search, event_given(download, "source"));
    }
}

static void add_heap_size(CallSearch *search) {
    const char *file = search->observed->failure.fault.file;
    const Source *source = file ? program_source(search->evidence->request.program, file) : NULL;
    if (source && source->text && (lexical_mentions(source, "malloc") || lexical_mentions(source, "new"))) {
        const json_t *event = search->observed->event;
        add_past(search, PRECURSOR_ALLOCATION, event, NULL, json_object_get(event, "heap"));
    }
}

static int compare_orders(const void *left, const void *right) {
    return (order_of(left) > order_of(right)) - (order_of(left) < order_of(right));
}

static bool meets_null(const Failure *failure) {
    return (failure->reason && strstr(failure->reason, "null pointer")) ||
           (failure->access && strstr(failure->access, "null pointer"));
}

static EarlierCalls find_calls(const Evidence *evidence, const ObservedFailure *observed,
                               bool takes_every_pointer) {
    const Failure *failure = &observed->failure;
    CallSearch search = {evidence,
                         observed,
                         observed->order < trace_count(evidence) ? observed->order : trace_count(evidence),
                         {0},
                         takes_every_pointer};
    bool is_fault = cuda_error_class(cuda_error_code(failure->error)) == ERROR_OF_KERNEL ||
                    (failure->traits & TRAIT_OVERRUNS);
    if (string_equal(failure->error, "wrong-result") || string_equal(failure->call, "SIGABRT")) {
        search.end = observed->event ? search.end : check_end(evidence);
        follow_check(&search);
    } else if (is_fault) {
        bool is_pinned =
            json_get_integer(observed->event, "site") == json_get_integer(observed->launch, "site");
        const json_t *launch = is_pinned ? observed->event : observed->launch;
        follow_launch(&search, launch);
        follow_snapshot(&search, launch);
        if (meets_null(failure) || cuda_error_code(failure->error) == CODE_ASSERT) {
            add_heap_size(&search);
        }
    } else if (code_concerns_capture(event_code(observed->event))) {
        follow_capture(&search, observed->event);
    } else {
        follow_given(&search, observed->event);
        follow_handles(&search, observed->event);
    }
    if (meets_null(failure)) {
        add_failed_allocation(&search);
    }
    if (search.found.count > 1) {
        qsort(search.found.items, search.found.count, sizeof(EarlierCall), compare_orders);
    }
    return search.found;
}

EarlierCalls earlier_calls_find(const Evidence *evidence, const ObservedFailure *observed) {
    return find_calls(evidence, observed, false);
}

/* On a GPU, the probe sees the runtime's first call only as the driver's call that it makes. */
const char *earlier_call_name(const EarlierCall *call) {
    const char *name = json_get_string(call->call, "call");
    const json_t *stack = json_object_get(call->event, "stack");
    bool of_driver = name && !string_starts(name, "cuda");
    for (size_t index = 0; of_driver && index < json_array_size(stack); index++) {
        const json_t *frame = json_array_get(stack, index);
        const char *function = json_get_string(frame, "function");
        if (json_get_string(frame, "file")) {
            break;
        }
        name = function && pattern_search("^cuda[A-Z][A-Za-z0-9]*$", function, NULL) ? function : name;
    }
    return name;
}

static unsigned operands_of(const json_t *error) {
    return operands_of_call(event_code(error), json_get_string(error, "call"),
                            json_get_string(error, "reason"));
}

uint64_t earlier_call_size(const EarlierCall *call) {
    const json_t *numbers = json_object_get(call->call, "arguments");
    return (uint64_t)(event_is(call->call, "download") ? json_get_integer(call->pointer, "bytes")
                      : numbers ? json_get_integer(numbers, "size") + json_get_integer(numbers, "bytesize")
                                : json_get_integer(call->call, "size"));
}

/* Frees the calls. */
static Precursors precursors_of(const Evidence *evidence, EarlierCalls calls) {
    Precursors precursors = {0};
    array_each (call, &calls) {
        if (call->event) {
            array_push(&precursors,
                       (Precursor){.kind = call->kind,
                                   .call = string_copy(earlier_call_name(call)),
                                   .size = earlier_call_size(call),
                                   .operands = call->kind == PRECURSOR_ERROR ? operands_of(call->call) : 0,
                                   .stack = event_stack(evidence, call->event),
                                   .python = python_frames_of(call->event)});
        }
    }
    array_free(&calls);
    return precursors;
}

Precursors precursors_find(const Evidence *evidence, const ObservedFailure *observed) {
    return precursors_of(evidence, find_calls(evidence, observed, false));
}

Precursors precursors_find_possible(const Evidence *evidence, const ObservedFailure *observed) {
    return precursors_of(evidence, find_calls(evidence, observed, true));
}

bool earlier_calls_have_error(const EarlierCalls *calls) {
    array_each (call, calls) {
        if (call->kind == PRECURSOR_ERROR) {
            return true;
        }
    }
    return false;
}

void precursors_drop_launches(Precursors *precursors) {
    for (size_t i = precursors->count; i-- > 0;) {
        if (strstr(precursors->items[i].call, "Launch")) {
            precursor_free(&precursors->items[i]);
            array_remove(precursors, i);
        }
    }
}
