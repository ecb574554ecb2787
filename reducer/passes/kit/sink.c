#include "passes/kit/sink.h"

const char *sink_statement(const Decl *local, Arena *arena) {
    const char *name = local->name;
    if (type_is_number(local->type) && local->type->kind != TYPE_ENUM) {
        return arena_format(arena, "\nloaded_value[0] = %s;\n", name);
    }
    const char *size = arena_format(
        arena, local->type->kind == TYPE_POINTER ? "sizeof %s" : "min(sizeof %s, sizeof loaded_value)", name);
    return arena_format(arena, "\nmemcpy(loaded_value, &%s, %s);\n", name, size);
}
