#include "analysis/gate/field_buffers.h"

Strings field_buffers(const DeclGraph *graph) {
    Strings types = {0};
    array_each (slot, &graph->decls) {
        const Decl *field = *slot;
        bool is_buffer = field->kind == DECL_FIELD && field->type->kind == TYPE_ARRAY;
        for (size_t i = 0; is_buffer && i < field->uses.count; i++) {
            const Code *code = field->uses.items[i]->code;
            if (code && code->role == ROLE_ARGUMENT) {
                strings_add_new(&types, field->type->canonical);
            }
        }
    }
    return types;
}
