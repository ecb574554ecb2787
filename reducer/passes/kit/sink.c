#include "passes/kit/sink.h"

const char *sink_statement(const Decl *local, Arena *arena) {
    const char *size = arena_format(arena, "sizeof %s", local->name);
    if (!type_is_number(local->type) && local->type->kind != TYPE_POINTER) {
        size = arena_format(arena, "min(%s, sizeof loaded_bytes)", size);
    }
    return arena_format(arena, "\nmemcpy(loaded_bytes, &%s, %s);\n", local->name, size);
}
