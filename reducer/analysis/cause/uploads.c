#include "analysis/cause/uploads.h"

#include "analysis/cause/forwarding.h"
#include "analysis/cause/holders.h"
#include "analysis/cause/terms.h"
#include "program/lexical.h"

/* The `list` of `list`, `list.data()`, `&list[first]` and `list + first`. */
static const Code *holder_behind(const DeclGraph *graph, const Code *pointer) {
    const Code *code = code_addressed(pointer) ? code_addressed(pointer) : code_bare(pointer);
    const Code *inner = code_container(code)           ? code_container(code)
                        : code_has_operator(code, "+") ? code->children.items[0]
                        : code_meaning(graph, code)    ? NULL
                        : term_receiver(code) != code  ? term_receiver(code)
                                                       : holders_asked_by(graph, code);
    return inner ? holder_behind(graph, inner) : code;
}

/* What a call of CUDA copies from, or a library such as Thrust. NULL if the root is no such copy. */
static const Code *source_of_copy(const DeclGraph *graph, const CauseRoot *root) {
    const Code *code = root->code;
    if (root->role != ROOT_HISTORY || code->role == ROLE_HEADER) {
        return NULL;
    }
    if (code_is_cuda_call(code)) {
        bool copies = lexical_is_only(code->source, code_name_span(code), "cudaMemcpy cudaMemcpyAsync");
        return copies && code->arguments.count > 1 ? holder_behind(graph, code->arguments.items[1]) : NULL;
    }
    Codes codes = graph_codes_in(graph, code->source, code->span);
    array_each (part, &codes) {
        if (type_is_holder((*part)->type) && (*part)->role != ROLE_CALLEE && code_meaning(graph, *part)) {
            return *part;
        }
    }
    return NULL;
}

/* The last of those that the snapshot blames; may be NULL. */
static const CauseRoot *blamed_copy(const DeclGraph *graph, const CauseRoots *roots) {
    const CauseRoot *found = NULL;
    array_each (root, roots) {
        found = source_of_copy(graph, root) ? root : found;
    }
    return found;
}

/* A view such as `Span<Node>` has it among its template arguments. May be NULL. */
static const Decl *class_named_in(const DeclGraph *graph, const char *type) {
    const char *arguments = strchr(type, '*') ? type : strchr(type, '<');
    const Decl *found = NULL;
    array_each (slot, &graph->decls) {
        const Decl *class = *slot;
        const char *at = arguments && class->kind == DECL_CLASS && class->size
                             ? strstr(arguments, class->qualified)
                             : NULL;
        if (at && *class->qualified && (at == type || strchr("< ", at[-1])) &&
            strchr(" *,>", at[strlen(class->qualified)])) {
            found = class;
        }
    }
    return found;
}

static const Decl *class_of_elements(const DeclGraph *graph, const Failure *failure, const Decl *kernel,
                                     const UploadedWord *upload) {
    const Type *type = kernel->parameters.items[upload->parameter]->type;
    const char *spelling = type->canonical;
    array_each (buffer, &failure->blank_buffers) {
        spelling = buffer->parameter == upload->parameter && *buffer->type ? buffer->type : spelling;
    }
    Arena arena = {0};
    const Decl *pointer =
        type->kind == TYPE_CLASS
            ? pointer_place(graph, upload->member, "", graph_declared(graph, type->declared), &arena).field
            : NULL;
    arena_free(&arena);
    const Decl *class = pointer ? class_named_in(graph, pointer->type->canonical) : NULL;
    return class || (pointer && !strstr(pointer->type->canonical, "type-parameter"))
               ? class
               : class_named_in(graph, spelling);
}

WordPlace upload_place(const DeclGraph *graph, const UploadedWord *upload, const char *object, Arena *arena) {
    NeededWord inner = upload->word;
    inner.offset %= upload->class->size;
    return word_place(graph, inner, object, upload->class, arena);
}

/* May be NULL. */
static const Code *naming_of_field(const DeclGraph *graph, const UploadedWord *upload) {
    Arena arena = {0};
    const Decl *field = upload_place(graph, upload, "", &arena).field;
    arena_free(&arena);
    const Code *found = NULL;
    for (size_t i = 0; field && i < field->uses.count; i++) {
        const Code *code = field->uses.items[i]->code;
        found = code && code->target == field && (!found || code_runs_on_device(code)) ? code : found;
    }
    return found;
}

UploadedWords uploads_find(const DeclGraph *graph, const Failure *failure, const CauseRoots *roots) {
    UploadedWords uploads = {0};
    const Decl *kernel = roots->count && roots->items[0].callers.count
                             ? launched_kernel(roots->items[0].callers.items[0])
                             : NULL;
    const CauseRoot *copy = failure->memory_words.count ? blamed_copy(graph, roots) : NULL;
    const Code *source = copy ? source_of_copy(graph, copy) : NULL;
    for (size_t i = 0; kernel && i < failure->memory_words.count; i++) {
        UploadedWord upload = {.word = needed_word_from(failure->memory_words.items[i])};
        char *rest = NULL;
        upload.parameter = strtoull(upload.word.owner, &rest, 10);
        upload.member = strtoull(rest, NULL, 10);
        if (upload.parameter >= kernel->parameters.count) {
            continue;
        }
        bool is_with_first = !uploads.count || (uploads.items[0].parameter == upload.parameter &&
                                                uploads.items[0].member == upload.member);
        upload.copy = is_with_first ? copy : NULL;
        upload.source = is_with_first ? source : NULL;
        upload.class = class_of_elements(graph, failure, kernel, &upload);
        const Code *named = upload.class ? naming_of_field(graph, &upload) : upload.source;
        bool is_field = named && upload.class && named->type->kind != TYPE_ARRAY;
        upload.field = is_field ? named : NULL;
        upload.holder = is_field ? NULL : named;
        array_push(&uploads, upload);
    }
    return uploads;
}

void uploads_add_numbers(const Failure *failure, Strings *numbers) {
    Arena arena = {0};
    for (WordReading reading = READ_AS_SIGNED; failure->memory_words.count && reading <= READ_AS_REAL;
         reading++) {
        const char *number =
            needed_word_number(needed_word_from(failure->memory_words.items[0]), reading, &arena);
        if (number) {
            strings_add_new(numbers, number);
        }
    }
    arena_free(&arena);
}
