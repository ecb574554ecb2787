/* Looks at local objects that start without a value and that no other code can write to, and at fields behind
 * pointers that no code writes to at all. The order of the statements is not looked at: one write anywhere
 * counts, unless it builds on the field's earlier value. */
#include "analysis/gate/unset_fields.h"

#include "program/lexical.h"

/* The class of such a local, unless making it runs code. */
static const Decl *bare_class_of(const DeclGraph *graph, const Decl *local) {
    static const char ends[] = "; ,";
    if (local->kind != DECL_LOCAL || local->type->kind != TYPE_CLASS ||
        decl_is(local, DECL_IS_STATIC | DECL_IS_SHARED) ||
        !lexical_is(local->source, lexical_index(local->source, local->name_span.end), ends)) {
        return NULL;
    }
    const Decl *class = graph_declared(graph, local->type->declared);
    if (!class || class->bases.count) {
        return NULL;
    }
    bool is_bare = !lexical_is(class->source, lexical_index(class->source, class->whole.start), "union");
    array_each (member, &class->children) {
        is_bare &= (*member)->kind != DECL_CONSTRUCTOR;
    }
    return is_bare ? class : NULL;
}

/* The use of the field in `object.field`, or NULL. */
static const Use *field_after(const DeclGraph *graph, const Use *object) {
    const Source *source = object->source;
    size_t dot = lexical_index(source, object->span.end);
    Uses uses = lexical_is(source, dot, ".")
                    ? graph_uses_in(graph, object->source, lexical_span(source, dot + 1, dot + 2))
                    : (Uses){0};
    return uses.count && uses.items[0]->target->kind == DECL_FIELD ? uses.items[0] : NULL;
}

/* C has no references, so an object that is passed without & is copied. */
static bool only_copies(const Use *use) {
    static const char before[] = "( ,";
    return !use->may_write ||
           (use->code && use->code->role == ROLE_ARGUMENT && string_ends(use->source->path, ".c") &&
            lexical_is(use->source, lexical_index(use->source, use->span.start) - 1, before));
}

static bool is_read_unset(const DeclGraph *graph, const Decl *local, const Decl *field) {
    bool is_read = false;
    array_each (use, &local->uses) {
        const Use *access = field_after(graph, *use);
        if (access ? access->target == field && access->may_write : !only_copies(*use)) {
            return false;
        }
        is_read |= access ? access->target == field : field->uses.count && !decl_is_written_to(field);
    }
    return is_read;
}

static bool is_plain_field(const Decl *field) {
    return field->kind == DECL_FIELD && field->type->kind >= TYPE_BOOL && field->type->kind <= TYPE_POINTER &&
           span_is_empty(field->initializer);
}

/* A list or a constructor may set a field without naming it. */
static bool is_built_whole(const DeclGraph *graph, const Decl *class) {
    array_each (code, &graph->codes) {
        if ((*code)->kind == CODE_LIST && graph_declared(graph, (*code)->type->declared) == class) {
            return true;
        }
    }
    array_each (member, &class->children) {
        if ((*member)->kind == DECL_CONSTRUCTOR) {
            return true;
        }
    }
    return false;
}

static bool is_only_read_through_pointer(const DeclGraph *graph, const Decl *field) {
    bool is_read = false;
    array_each (use, &field->uses) {
        is_read |= lexical_is((*use)->source, lexical_index((*use)->source, (*use)->span.start) - 1, "->");
    }
    return is_read && !decl_is_written_to(field) && field->scope && !is_built_whole(graph, field->scope);
}

/* `total += n`, or `start = used; ... used = start + n`. */
static bool builds_on_itself(const Decl *field, const Use *write) {
    const Source *source = write->source;
    bool builds =
        lexical_is(source, lexical_index(source, write->span.end), "+= -= *= |= &= ++ --") ||
        (write->code && lexical_is(source, lexical_index(source, write->code->span.start) - 1, "++ --"));
    array_each (read, &field->uses) {
        builds |= !(*read)->may_write && decl_function((*read)->owner) &&
                  decl_function((*read)->owner) == decl_function(write->owner) &&
                  (*read)->span.end <= write->span.start;
    }
    return builds;
}

static bool lacks_start(const DeclGraph *graph, const Decl *field) {
    bool is_written = false;
    array_each (use, &field->uses) {
        if ((*use)->may_write && !builds_on_itself(field, *use)) {
            return false;
        }
        is_written |= (*use)->may_write;
    }
    return is_written && field->scope && !is_built_whole(graph, field->scope);
}

Strings unset_fields(const DeclGraph *graph) {
    Strings names = {0};
    array_each (local, &graph->decls) {
        const Decl *class = bare_class_of(graph, *local);
        for (size_t i = 0; class && i < class->children.count; i++) {
            const Decl *field = class->children.items[i];
            if (is_plain_field(field) && is_read_unset(graph, *local, field)) {
                strings_add_new(&names, field->name);
            }
        }
    }
    array_each (field, &graph->decls) {
        if (is_plain_field(*field) &&
            (is_only_read_through_pointer(graph, *field) || lacks_start(graph, *field))) {
            strings_add_new(&names, (*field)->name);
        }
    }
    return names;
}
