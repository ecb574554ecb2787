#include "analysis/gate/sliced_deletions.h"

#include "program/lexical.h"

static bool is_destroyed_virtually(const Decl *class, unsigned depth) {
    bool is = false;
    array_each (member, &class->children) {
        is |= (*member)->kind == DECL_DESTRUCTOR && decl_is(*member, DECL_IS_VIRTUAL);
    }
    array_each (base, &class->base_classes) {
        is = is || (depth < MOST_LINKS && is_destroyed_virtually(*base, depth + 1));
    }
    return is;
}

static bool has_owner_of(const char *type, const Decl *class) {
    static const char owner[] = "unique_ptr<";
    for (const char *at = type; at && (at = strstr(at, owner));) {
        at += strlen(owner);
        const char *after = string_starts(at, class->qualified) ? at + strlen(class->qualified) : "";
        if (*after == ',' || *after == '>') {
            return true;
        }
    }
    return false;
}

static bool is_deleted(const DeclGraph *graph, const Decl *class) {
    bool is = false;
    array_each (decl, &graph->decls) {
        is = is || has_owner_of((*decl)->type->canonical, class);
    }
    array_each (slot, &graph->codes) {
        const Code *code = *slot;
        is =
            is || (code->type->kind == TYPE_POINTER && graph_declared(graph, code->type->declared) == class &&
                   lexical_is(code->source, lexical_index(code->source, code->span.start) - 1, "delete"));
    }
    return is;
}

Strings sliced_deletions(const DeclGraph *graph) {
    Strings names = {0};
    array_each (heir, &graph->decls) {
        array_each (base, &(*heir)->base_classes) {
            if (!is_destroyed_virtually(*base, 0) && is_deleted(graph, *base)) {
                strings_add_new(&names, (*base)->qualified);
            }
        }
    }
    return names;
}
