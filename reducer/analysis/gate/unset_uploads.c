#include "analysis/gate/unset_uploads.h"

#include "program/lexical.h"

static bool starts_unset(const Decl *local) {
    if (local->kind != DECL_LOCAL || decl_is(local, DECL_IS_STATIC | DECL_IS_SHARED)) {
        return false;
    }
    return span_is_empty(local->initializer) ? local->type->kind == TYPE_ARRAY
                                             : local->type->kind == TYPE_POINTER &&
                                                   lexical_has(local->source, local->initializer, "malloc");
}

static bool is_upload(const Use *use) {
    const Code *argument = use->code;
    while (argument && argument->role == ROLE_OPERAND && code_is_expression(argument->parent)) {
        argument = argument->parent;
    }
    const Code *call = argument && argument->role == ROLE_ARGUMENT ? argument->parent : NULL;
    return call && call->name && string_starts(call->name, "cu") && strstr(call->name, "Memcpy") &&
           call->arguments.count > 1 && call->arguments.items[1] == argument;
}

/* No tool sees this in a kernel. */
static bool reads_element(const Use *use) {
    const Code *element = use->code;
    while (element && element->parent && element->parent->children.items[0] == element &&
           lexical_is(element->source, lexical_index(element->source, element->span.end), "[")) {
        element = element->parent;
    }
    return element && element != use->code && type_is_number(element->type) && !element->is_place;
}

static bool leaves_alone(const Use *use) {
    size_t before = lexical_index(use->source, use->span.start) - 1;
    return lexical_is(use->source, before - lexical_is(use->source, before, "("), "sizeof free");
}

Strings unset_uploads(const DeclGraph *graph) {
    Strings names = {0};
    array_each (local, &graph->decls) {
        bool is_unset = starts_unset(*local), is_read = false;
        for (size_t i = 0; is_unset && i < (*local)->uses.count; i++) {
            const Use *use = (*local)->uses.items[i];
            bool reads = is_upload(use) || reads_element(use);
            is_read |= reads;
            is_unset = reads || leaves_alone(use);
        }
        if (is_unset && is_read) {
            strings_add_new(&names, (*local)->name);
        }
    }
    return names;
}
