#include "analysis/cause/uploads.h"

#include "analysis/cause/forwarding.h"
#include "analysis/cause/holders.h"
#include "analysis/cause/terms.h"
#include "program/lexical.h"

/* The last copy of those that the snapshot blames; may be NULL. */
static const CauseRoot *blamed_copy(const CauseRoots *roots) {
    const CauseRoot *found = NULL;
    array_each (root, roots) {
        bool copies =
            root->role == ROOT_HISTORY && root->code->arguments.count > 2 &&
            lexical_is_only(root->code->source, code_name_span(root->code), "cudaMemcpy cudaMemcpyAsync");
        found = copies ? root : found;
    }
    return found;
}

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
        upload.copy = is_with_first ? blamed_copy(roots) : NULL;
        upload.class = class_of_elements(graph, failure, kernel, &upload);
        const Code *named = upload.class  ? naming_of_field(graph, &upload)
                            : upload.copy ? holder_behind(graph, upload.copy->code->arguments.items[1])
                                          : NULL;
        bool is_field = named && upload.class && named->type->kind != TYPE_ARRAY;
        upload.field = is_field ? named : NULL;
        upload.holder = is_field ? NULL : named;
        array_push(&uploads, upload);
    }
    return uploads;
}
