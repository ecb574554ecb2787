#include "passes/kit/units.h"

#include "base/path.h"

static bool is_named_as_unit(const Source *source) {
    return source->kind == SOURCE_CODE && name_is_unit(source->path);
}

UnitTexts units_of(const Program *program) {
    static const Step unknown_step = {.kind = STEP_COMPILE};
    UnitTexts units = {0};
    array_each (step, &program->recipe.steps) {
        const Source *source = step_unit(step) ? program_source(program, step_unit(step)) : NULL;
        if (source && source->kind == SOURCE_CODE) {
            array_push(&units, (UnitText){source, step});
        }
    }
    array_each (source, &program->sources) {
        if (program->recipe.steps.count == 0 && is_named_as_unit(*source)) {
            array_push(&units, (UnitText){*source, &unknown_step});
        }
    }
    return units;
}

bool units_has(const Program *program, const Source *source) {
    array_each (step, &program->recipe.steps) {
        if (string_equal(step_unit(step), source->path)) {
            return true;
        }
    }
    return source->kind == SOURCE_RUNTIME_CODE ||
           (program->recipe.steps.count == 0 && is_named_as_unit(source));
}

Sources units_closure(const Program *program, UnitText unit) {
    if (step_unit(unit.step)) {
        return includes_closure(program, unit.step);
    }
    Step step = {.kind = STEP_COMPILE};
    array_push(&step.arguments, argument_input(unit.source->path));
    Sources closure = includes_closure(program, &step);
    step_free(&step);
    return closure;
}

Span units_include_name(const Include *include) {
    return (Span){include->name.start - 1, include->name.end + 1};
}

bool units_names_library(const Source *from, const Include *include, const Source *header) {
    char *name = source_slice(from, include->name), *folder = path_folder(from->path);
    char *beside = path_join(folder, name);
    bool names = header->kind == SOURCE_LIBRARY && (include->angled || !string_equal(beside, header->path));
    free(beside);
    free(folder);
    free(name);
    return names;
}

const char *units_include_text(const char *from, const char *to, Arena *arena) {
    char *folder = path_folder(from), *way = path_relative(folder, to);
    const char *text = arena_format(arena, "\"%s\"", way);
    free(way);
    free(folder);
    return text;
}
