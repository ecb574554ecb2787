#include "analysis/gate/sliced_deletions.h"

#include "base/pattern.h"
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

static bool is_deleted(const DeclGraph *graph, const Decl *class) {
    char *owner = string_format("unique_ptr<\\Q%s\\E[,>]", class->qualified);
    bool is = false;
    array_each (decl, &graph->decls) {
        is = is || pattern_search(owner, (*decl)->type->canonical, NULL);
    }
    array_each (slot, &graph->codes) {
        const Code *code = *slot;
        is =
            is || (code->type->kind == TYPE_POINTER && graph_declared(graph, code->type->declared) == class &&
                   lexical_is(code->source, lexical_index(code->source, code->span.start) - 1, "delete"));
    }
    free(owner);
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
