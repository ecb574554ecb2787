#include "passes/cause/restated_uploads.h"

#include "analysis/cause/forwarding.h"
#include "analysis/cause/marks.h"
#include "base/pattern.h"
#include "passes/cause/substitutions.h"

bool restated_uploads_are_explained(const Cause *cause) {
    return cause->uploads.count == cause->failure->memory_words.count &&
           (!cause->uploads.count || cause_origin_of_upload(cause) != ORIGIN_FURTHER);
}

static bool has_making(const TracedUpload *traced) {
    return traced->origin != ORIGIN_FURTHER;
}

/* What is stored needs no variable of its own, nor does a function's result. */
static void write_setting(Restatement *host, const char *place, const TracedValue *value) {
    for (const TracedValue *from; (from = marks_bare_copy(value)) && from->term->kind == CODE_CALL &&
                                  from->definition && value_can_be_computed(host->cause, from);) {
        value = from;
    }
    const Evaluation *store =
        value->updates.count || !value_can_be_computed(host->cause, value) ? NULL : value->definition;
    const char *name = store ? NULL : restatement_declare(host, value);
    if (store) {
        restatement_prepare(host, store);
    }
    restatement_add_text(host, arena_format(host->arena, "%s = %s", place, name ? name : ""),
                         store ? store->definition.site : NULL, MARK_LINK);
    if (store) {
        restatement_write(host, store);
    }
    restatement_add_plain(host, ";\n");
}

static bool are_of_one_element(const UploadedWord *one, const UploadedWord *other) {
    return one->parameter == other->parameter && one->member == other->member &&
           (one == other ||
            (one->class && one->word.offset / one->class->size == other->word.offset / one->class->size));
}

/* With all of its fields that are needed. Says whether one is to blame. */
static bool write_object(Restatement *host, const TracedUpload *first, const char *name) {
    const Cause *cause = host->cause;
    bool is_blamed = false;
    needs_add_decl(&host->needs, first->upload.class);
    restatement_add_plain(host,
                          arena_format(host->arena, "%s %s{};\n", first->upload.class->qualified, name));
    bool has_defaults = false;
    array_each (field, &first->upload.class->children) {
        has_defaults |= (*field)->kind == DECL_FIELD && !span_is_empty((*field)->initializer);
    }
    if (has_defaults) {
        restatement_add_plain(host, arena_format(host->arena, "memset(&%s, 0, sizeof %s);\n", name, name));
    }
    array_each (traced, &cause->uploads) {
        if (!are_of_one_element(&first->upload, &traced->upload)) {
            continue;
        }
        WordPlace place = upload_place(cause->graph, &traced->upload, name, host->arena);
        if (has_making(traced)) {
            write_setting(host, place.path, traced->value);
        } else {
            restatement_add_plain(host, needed_word_statement(traced->upload.word, place, host->arena));
        }
        is_blamed |= has_making(traced);
    }
    return is_blamed;
}

/* Of a parameter that points to plain numbers, their type; else NULL. */
static const char *number_type_of(const Decl *parameter, Arena *arena) {
    Strings groups = {0};
    const char *type =
        pattern_search("\\A(?:const )?((?:(?:un)?signed |long )*(?:char|short|int|long|float|double)) \\*",
                       parameter->type->canonical, &groups)
            ? arena_string(arena, groups.items[1])
            : NULL;
    strings_free(&groups);
    return type;
}

static void write_number(Restatement *host, const TracedUpload *traced, const char *type, const char *name) {
    NeededWord word = traced->upload.word;
    bool is_real = type ? pattern_search("float|double", type, NULL) : traced->is_real;
    type = type ? type : !is_real ? needed_word_type(word) : word.size == sizeof(float) ? "float" : "double";
    const char *head = arena_format(host->arena, "%s %s", type, name);
    const char *literal = needed_word_number(word, is_real ? READ_AS_REAL : READ_AS_SIGNED, host->arena);
    if (has_making(traced)) {
        write_setting(host, head, traced->value);
    } else {
        host->is_impossible |= !literal;
        restatement_add_plain(host, arena_format(host->arena, "%s = %s;\n", head, literal ? literal : ""));
    }
}

static void write_element(Restatement *host, const TracedUpload *traced, const char *pointer) {
    const UploadedWord *upload = &traced->upload;
    Arena *arena = host->arena;
    const Decl *kernel = launched_kernel(host->cause->roots.items[0].callers.items[0]);
    const Decl *parameter = kernel->parameters.items[upload->parameter];
    const char *type = upload->class ? NULL : number_type_of(parameter, arena);
    const TracedValue *local = has_making(traced) && type ? marks_bare_copy(traced->value) : NULL;
    bool is_blamed = has_making(traced);
    const char *name = NULL;
    if (local && local->term->kind == CODE_NAME && string_equal(local->term->type->canonical, type)) {
        name = restatement_declare(host, local);
    } else {
        name = restatement_take_name(host, arena_format(arena, "host_%s", parameter->name));
        if (upload->class) {
            is_blamed = write_object(host, traced, name);
        } else {
            write_number(host, traced, type, name);
        }
    }
    unsigned long long size = upload->class ? upload->class->size : upload->word.size,
                       index = upload->word.offset / size;
    bool is_typed = parameter->type->kind == TYPE_POINTER && (type || upload->class);
    const char *start = is_typed ? pointer : arena_format(arena, "(char *)%s", pointer); /* it may be const */
    const char *place =
        index ? arena_format(arena, "%s + %llu", start, is_typed ? index : index * size) : start;
    restatement_add_text(host, "cudaMemcpy(", upload->copy ? upload->copy->code : NULL,
                         is_blamed ? MARK_CAUSE : MARK_NONE);
    restatement_add_plain(host, arena_format(arena, "%s, ", place));
    restatement_add_text(host, arena_format(arena, "&%s, sizeof %s, cudaMemcpyHostToDevice);\n", name, name),
                         NULL, is_blamed ? MARK_LINK : MARK_NONE);
}

void restated_uploads_write(Restatement *host, const char *const *pointers) {
    const TracedUpload *all = host->cause->uploads.items;
    for (size_t i = 0; i < host->cause->uploads.count; i++) {
        size_t first = 0;
        while (!are_of_one_element(&all[first].upload, &all[i].upload)) {
            first++;
        }
        if (first == i) {
            write_element(host, &all[i], pointers[i]);
        }
    }
}
