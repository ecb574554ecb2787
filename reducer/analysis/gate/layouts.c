#include "analysis/gate/layouts.h"

#include "base/map.h"

static bool is_shared_class(const Decl *decl) {
    return decl->kind == DECL_CLASS && decl_is(decl, DECL_IS_DEFINITION) && decl_is(decl, DECL_IS_EXTERNAL) &&
           !decl_is(decl, DECL_IS_SPECIALIZATION) && *decl->name;
}

static char *fields_of(const Decl *class) {
    Text text = {0};
    array_each (member, &class->children) {
        if ((*member)->kind == DECL_FIELD) {
            text_format(&text, "%s %s;", (*member)->type->canonical, (*member)->name);
        }
    }
    return text_take(&text);
}

Strings layouts_disputed(const DeclGraph *graph) {
    Strings disputed = {0};
    Map first = {0};
    array_each (slot, &graph->decls) {
        const Decl *class = *slot, *other = map_get(&first, class->qualified);
        if (is_shared_class(class) && !other) {
            map_put(&first, class->qualified, (void *)class);
        } else if (is_shared_class(class) && other->source != class->source) {
            char *own = fields_of(class), *others = fields_of(other);
            if (!string_equal(own, others)) {
                strings_add_new(&disputed, class->qualified);
            }
            free(others);
            free(own);
        }
    }
    map_free(&first, NULL);
    return disputed;
}
