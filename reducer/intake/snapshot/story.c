#include "intake/snapshot/story.h"

#include "base/demangle.h"
#include "base/path.h"
#include "intake/snapshot/literals.h"

#include <inttypes.h>

static void add_argument(Text *text, int parameter) {
    static const char *const ranks[] = {"first", "second",  "third",  "fourth", "fifth",
                                        "sixth", "seventh", "eighth", "ninth",  "tenth"};
    if (parameter < 0) {
        text_add(text, "an allocation");
    } else if ((size_t)parameter < COUNT_OF(ranks)) {
        text_format(text, "the %s argument", ranks[parameter]);
    } else {
        text_format(text, "argument %d", parameter + 1);
    }
}

static void add_line(Text *text, const KernelLine *line) {
    if (line->file) {
        text_format(text, " (%s:%u)", path_name(line->file), line->line);
    }
}

static void add_access(Text *text, const FaultStory *story) {
    const ArgumentPlace *place = &story->place;
    text_format(text, "%s %u byte%s of %s memory at 0x%" PRIx64, story->is_write ? "writes" : "reads",
                story->size, story->size == 1 ? "" : "s", story->space, story->address);
    add_line(text, &story->line);
    if (story->kind == FAULT_MISALIGNED) {
        text_format(text, ", which is no multiple of %u", story->size);
    } else if (place->parameter >= 0) {
        text_format(text, ", %" PRIu64 " bytes %s ",
                    place->offset < 0 ? -(uint64_t)place->offset : (uint64_t)place->offset,
                    place->offset < 0 ? "before" : "after");
        add_argument(text, place->parameter);
        text_format(text,
                    place->allocation ? ", whose allocation %s %" PRIu64 " bytes"
                                      : ", which is in no allocation",
                    story->kind == FAULT_FREED ? "is freed, and had" : "has", place->allocation);
    } else {
        text_add(text, story->kind == FAULT_FREED ? ", which is freed" : ", which is in no allocation");
    }
}

char *story_of_fault(const FaultStory *story) {
    Text text = {0};
    text_format(&text, "Thread (%u, %u, %u) of block (%u, %u, %u) ", story->thread[0], story->thread[1],
                story->thread[2], story->block[0], story->block[1], story->block[2]);
    if (story->kind == FAULT_ASSERTION || story->kind == FAULT_TRAP) {
        text_add(&text, story->kind == FAULT_TRAP ? "traps" : "fails the assertion");
        add_line(&text, &story->line);
    } else if (story->kind == FAULT_HANG) {
        text_add(&text, "does not leave its loop");
        add_line(&text, &story->line);
    } else if (story->kind == FAULT_NAN) {
        text_format(&text, "stores a NaN in element %" PRId64 " of ", story->place.offset / story->size);
        add_argument(&text, story->place.parameter);
        add_line(&text, &story->line);
        text_format(&text, ". It is born where %s", story->birth);
        add_line(&text, &story->born_at);
    } else {
        add_access(&text, story);
    }
    text_char(&text, '.');
    return text_take(&text);
}

char *story_of_freed(const SnapshotLaunch *launch, const SnapshotRegion *region) {
    Text text = {0};
    int parameter = snapshot_parameter_into(launch, region, UINT64_MAX, &(uint64_t){0});
    text_add(&text, parameter < 0 ? "A pointer in its memory" : "A pointer in ");
    if (parameter >= 0) {
        add_argument(&text, parameter);
    }
    text_format(&text, " leads to an allocation of %" PRIu64 " bytes that is freed.", region->size);
    return text_take(&text);
}

char *story_of_values(const BadValues *values) {
    enum { MOST_TOLD = 3 };
    Text text = {0};
    for (size_t index = 0; index < values->count && index < MOST_TOLD; index++) {
        const BadValue *value = &values->items[index];
        text_format(&text, "%sElement %" PRId64 " of ", index ? " " : "",
                    value->place.offset / value->element.size);
        add_argument(&text, value->place.parameter);
        text_add(&text, " is ");
        literal_add(&text, &value->element);
        if (value->writer) {
            char *name = demangle_name(value->writer->kernel);
            text_format(&text, ", which %s wrote", name);
            add_line(&text, &value->written_at);
            free(name);
        }
        text_char(&text, '.');
    }
    return text.size ? text_take(&text) : NULL;
}

char *story_of_skipping(const SkippedStore *skipped) {
    Text text = {0};
    char *name = demangle_name(skipped->launch->kernel);
    text_format(&text, "%s stored other elements there", name);
    add_line(&text, &skipped->stored_at);
    text_add(&text, ", and skipped that one.");
    free(name);
    return text_take(&text);
}

/* False if one of the values is no number, or lies neither in a variable nor where the host put it behind a
 * parameter's pointer. */
static bool note_words(const BadValues *values, bool are_blamed, const SnapshotLaunch *launch,
                       Failure *failure) {
    enum { MOST_IN_MEMORY = 24 };
    array_each (value, values) {
        const ReplayElement *element = &value->element;
        const SnapshotRegion *region = snapshot_region_at(launch, element->address);
        unsigned long long bits = element->bits;
        if (!region || !bits || snapshot_region_at(launch, bits)) {
            return false;
        }
        if (region->variable) {
            char *name = demangle_name(region->variable);
            strings_take(&failure->variable_words,
                         string_format(VARIABLE_WORD "%s",
                                       (unsigned long long)(element->address - region->address),
                                       element->size, bits, are_blamed, name));
            free(name);
        } else if (!value->writer && value->place.parameter >= 0 && value->place.offset >= 0 &&
                   failure->memory_words.count < MOST_IN_MEMORY) {
            strings_take(&failure->memory_words,
                         string_format(VARIABLE_WORD "%d %zu", (unsigned long long)value->place.offset,
                                       element->size, bits, are_blamed, value->place.parameter,
                                       value->place.member));
        } else {
            return false;
        }
    }
    return true;
}

/* An index below zero, which no size would make good. In an unsigned type it lies just below 2^32 elements,
 * where a huge allocation that is too small could end as well. */
static bool is_wrapped(ArgumentPlace place, uint32_t element_size) {
    uint64_t below = (place.offset < 0 ? 0 : (uint64_t)element_size << 32) - (uint64_t)place.offset;
    return place.offset < 0 ? below > place.allocation
                            : below < place.allocation && place.allocation <= INT32_MAX;
}

bool story_blames_argument(const FaultStory *story, const SnapshotLaunch *launch) {
    /* Without a pointer or data behind the address, a null pointer is. */
    bool blames = story->is_sliced && !story->values.count && !story->place.allocation &&
                  string_equal(story->space, "global");
    array_each (word, &story->words) {
        uint64_t pointer = word->element.bits;
        blames |= pointer > UINT32_MAX && !snapshot_region_at(launch, pointer) &&
                  story->address - pointer + UINT32_MAX < 2ULL * UINT32_MAX;
    }
    return blames && story->kind == FAULT_OUT_OF_BOUNDS && story->place.parameter < 0;
}

bool story_blames_allocation(const FaultStory *story) {
    return story->kind == FAULT_OUT_OF_BOUNDS && story->place.parameter >= 0 &&
           (story->values.count || !is_wrapped(story->place, story->size));
}

bool story_blames_offset(const FaultStory *story) {
    return story->kind == FAULT_MISALIGNED && story->place.parameter >= 0 &&
           (story->address - (uint64_t)story->place.offset) % story->size;
}

/* Arrays of one size that were allocated in a row adjoin too, as the two parts of a complex vector do. */
static bool is_end_of(const SnapshotLaunch *launch, uint64_t pointer, const SnapshotRegion *region) {
    const SnapshotRegion *next = snapshot_region_at(launch, pointer);
    return pointer == region->address + region->size && !(next && next->size == region->size);
}

/* Apart, two such pointers would lose their distance. */
static bool shares_region(const SnapshotLaunch *launch, const Text *bytes, const SnapshotRegion *region) {
    size_t count = 0;
    for (size_t at = 0; at + sizeof(uint64_t) <= bytes->size; at += sizeof(uint64_t)) {
        uint64_t pointer;
        memcpy(&pointer, bytes->bytes + at, sizeof pointer);
        count += snapshot_region_at(launch, pointer) == region || is_end_of(launch, pointer, region);
    }
    return count > 1;
}

static void note_blank_buffers(const FaultStory *story, const SnapshotLaunch *launch, size_t index,
                               const char *type, BlankBuffers *out) {
    const Text *bytes = &launch->parameters.items[index];
    uint64_t pointer;
    bool is_member = bytes->size > sizeof pointer || (*type && !strchr(type, '*'));
    for (size_t at = 0; at + sizeof pointer <= bytes->size; at += sizeof pointer) {
        memcpy(&pointer, bytes->bytes + at, sizeof pointer);
        const SnapshotRegion *region = snapshot_region_at(launch, pointer);
        /* Its size may be the mistake, or its offset. */
        bool is_suspect = region && story->place.parameter == (int)index && story->place.member == at &&
                          (story->kind == FAULT_OUT_OF_BOUNDS ? story_blames_allocation(story)
                                                              : pointer != region->address);
        bool is_overrun = is_suspect && story->kind == FAULT_OUT_OF_BOUNDS && pointer == region->address;
        if (region && (!is_suspect || is_overrun) && !shares_region(launch, bytes, region)) {
            array_push(out,
                       {index, region->address + region->size - pointer,
                        string_replace(is_member ? "" : type, " restrict", ""), is_member, at, is_overrun});
        }
    }
}

/* As `Span<int>` and `Span<float>` are. */
static bool are_alike(const SnapshotLaunch *launch, const Strings *types, size_t one, size_t other) {
    return one < types->count && other < types->count && strchr(types->items[one], '<') &&
           launch->parameters.items[one].size == launch->parameters.items[other].size &&
           strncmp(types->items[one], types->items[other], strcspn(types->items[one], "<") + 1) == 0;
}

/* The code that checks the size of one view checks those of the others too, if only in other threads. */
static void note_parameter_words(const FaultStory *story, const SnapshotLaunch *launch, const Strings *types,
                                 size_t index, Strings *out) {
    array_each (word, &story->words) {
        const ReplayElement *element = &word->element;
        unsigned long long bits = word->parameter == index ? element->bits : 0;
        if (word->parameter != index && are_alike(launch, types, word->parameter, index)) {
            memcpy(&bits, launch->parameters.items[index].bytes + element->address, element->size);
        }
        if (bits && !snapshot_region_at(launch, bits)) {
            char *text = string_format(VARIABLE_WORD "%zu", (unsigned long long)element->address,
                                       element->size, bits, false, index);
            strings_add_new(out, text);
            free(text);
        }
    }
}

/* Integers that count the elements of what is overrun. The size of a field is not known, so both are noted.
 */
static void note_sizes(const FaultStory *story, const Text *bytes, size_t index, Strings *out) {
    for (unsigned size = sizeof(uint32_t); size <= sizeof(uint64_t) && story_blames_allocation(story);
         size *= 2) {
        for (unsigned long long at = 0; at + size <= bytes->size; at += size) {
            unsigned long long bits = 0;
            memcpy(&bits, bytes->bytes + at, size);
            if (bits > 1 && bits == story->place.allocation / story->size) {
                strings_take(out, string_format(VARIABLE_WORD "%zu", at, size, bits, true, index));
            }
        }
    }
}

void story_note_buffers(const FaultStory *story, const SnapshotLaunch *launch, Failure *failure) {
    failure->is_given_misaligned = story_blames_offset(story) && story->place.offset % story->size == 0;
    failure->needs_no_data = story->is_sliced && story->kind != FAULT_FREED && !story->skipped.launch &&
                             note_words(&story->values, true, launch, failure) &&
                             note_words(&story->steering, false, launch, failure);
    if (!failure->needs_no_data) {
        strings_free(&failure->variable_words);
        strings_free(&failure->memory_words);
    }
    Strings types = demangle_parameters(launch->kernel);
    for (size_t index = 0; index < launch->parameters.count; index++) {
        note_sizes(story, &launch->parameters.items[index], index, &failure->parameter_words);
    }
    for (size_t index = 0; failure->needs_no_data && index < launch->parameters.count; index++) {
        note_parameter_words(story, launch, &types, index, &failure->parameter_words);
        note_blank_buffers(story, launch, index, index < types.count ? types.items[index] : "",
                           &failure->blank_buffers);
    }
    strings_free(&types);
}

/* A project's script ran in a copy that is gone, and is found by the end of its path. */
static const Source *read_script(const char *file, const Program *original) {
    array_each (source, &original->sources) {
        size_t own = strlen((*source)->path), length = strlen(file);
        if ((*source)->text && own < length && file[length - own - 1] == '/' &&
            string_ends(file, (*source)->path)) {
            return source_retain(*source);
        }
    }
    return source_read(path_name(file), SOURCE_RUNTIME_CODE, file, NULL);
}

static char *quote(const KernelLine *line, const Program *original) {
    const Source *source =
        line->line && string_ends(line->file, ".py") ? read_script(line->file, original) : NULL;
    if (!source) {
        return NULL;
    }
    char *whole = source_slice(source, source_line(source, line->line)), *trimmed = string_trim(whole);
    char *quoted = *trimmed ? string_format("%s:%u: %s", source->path, line->line, trimmed) : NULL;
    free(trimmed);
    free(whole);
    source_release(source);
    return quoted;
}

Strings story_quote_python(const Replay *replay, const Program *original) {
    Strings lines = {0};
    array_each (launch, &replay->launches) {
        array_each (line, &launch->cause) {
            char *quoted = quote(line, original);
            if (quoted) {
                strings_add_new(&lines, quoted);
            }
            free(quoted);
        }
    }
    return lines;
}
