/* A name can be defined in several units, and a header compiled in several steps, each with its own flags.
 * The guilty step is the one that agrees best with the failure's stack. */
#include "passes/kit/guilty_kernel.h"

#include "base/path.h"
#include "program/includes.h"
#include "program/lexical.h"

static size_t declaration_start(const Source *source, size_t index) {
    while (index > 0 && !lexical_is(source, index - 1, "; { }")) {
        index--;
    }
    return index;
}

static bool defines_kernel(const Source *source, size_t name) {
    if (!lexical_is(source, name + 1, "(") ||
        !lexical_is(source, lexical_closing(source, name + 1) + 1, "{")) {
        return false;
    }
    for (size_t index = declaration_start(source, name); index < name; index++) {
        if (lexical_is(source, index, "__global__")) {
            return true;
        }
    }
    return false;
}

static Excerpt find_definition(const Sources *closure, const char *name) {
    array_each (item, closure) {
        const Source *source = *item;
        if (!source->text || !memmem(source->text, source->size, name, strlen(name))) {
            continue;
        }
        const Tokens *tokens = tokens_of(source);
        for (size_t index = 0; index < tokens->count; index++) {
            if (lexical_is(source, index, name) && defines_kernel(source, index)) {
                return (Excerpt){source, tokens->items[index].span};
            }
        }
    }
    return (Excerpt){0};
}

static bool is_on_stack(const Failure *failure, const char *path) {
    array_each (frame, &failure->stack) {
        if (string_equal(frame->file, path)) {
            return true;
        }
    }
    return false;
}

static bool is_in_holder(const Recipe *recipe, const Failure *failure, const Step *step) {
    array_each (other, &recipe->steps) {
        if (failure->holder && string_equal(path_name(other->output), path_name(failure->holder)) &&
            (other == step || step_reads(other, step->output))) {
            return true;
        }
    }
    return false;
}

/* 0 if the step neither defines nor launches the kernel. */
static int agreement(const Program *program, const Failure *failure, const GuiltyKernel *kernel) {
    const Frame *site = failure_site(failure);
    bool defines = kernel->name.source != NULL, launches = false;
    array_each (source, &kernel->closure) {
        launches |= site && string_equal((*source)->path, site->file);
    }
    if (!defines && !launches) {
        return 0;
    }
    return 8 * defines + 4 * launches + 2 * is_on_stack(failure, step_unit(kernel->step)) +
           is_in_holder(&program->recipe, failure, kernel->step);
}

/* The text itself if it is a number, else the number in `#define TEXT 128` or `TEXT = 128`, else NULL. */
static const char *constant_value(const Sources *closure, const char *text, Arena *arena) {
    if (text[strspn(text, "0123456789")] == '\0') {
        return text;
    }
    array_each (item, closure) {
        const Source *source = *item;
        const Tokens *tokens = source->kind == SOURCE_LIBRARY ? &(Tokens){0} : tokens_of(source);
        for (size_t index = 2; index < tokens->count; index++) {
            Span span = tokens->items[index].span;
            if (tokens->items[index].kind == TOKEN_NUMBER &&
                ((lexical_is(source, index - 2, "define") && lexical_is(source, index - 1, text)) ||
                 (lexical_is(source, index - 2, text) && lexical_is(source, index - 1, "=")))) {
                return arena_copy(arena, source->text + span.start, span.end - span.start);
            }
        }
    }
    return NULL;
}

/* "" if the value of an argument is not known. */
static const char *spell_attribute(const GuiltyKernel *kernel, const char *name, size_t open, Arena *arena) {
    const Source *source = kernel->name.source;
    Spans items = lexical_items(source, open, false);
    const char *list = NULL;
    array_each (item, &items) {
        const char *text = arena_copy(arena, source->text + item->start, item->end - item->start);
        const char *value = constant_value(&kernel->closure, text, arena);
        list = list && value ? arena_format(arena, "%s, %s", list, value) : value;
        if (!list) {
            break;
        }
    }
    array_free(&items);
    return list ? arena_format(arena, "%s(%s) ", name, list) : "";
}

static void read_definition(GuiltyKernel *kernel, Arena *arena) {
    const Source *source = kernel->name.source;
    size_t name = tokens_from(tokens_of(source), kernel->name.span.start);
    Spans parameters = lexical_items(source, name + 1, true);
    bool none = lexical_is(source, name + 2, "void") && lexical_is(source, name + 3, ")");
    kernel->parameter_count = none ? 0 : parameters.count;
    array_free(&parameters);

    for (size_t index = declaration_start(source, name); index < name; index++) {
        if (lexical_is(source, index, "__launch_bounds__ __cluster_dims__ __maxnreg__")) {
            const char *attribute =
                spell_attribute(kernel, lexical_text(source, index, arena), index + 1, arena);
            kernel->attributes = arena_format(arena, "%s%s", kernel->attributes, attribute);
        }
    }
}

bool guilty_kernel_find(const Program *program, const Failure *failure, Arena *arena, GuiltyKernel *kernel) {
    *kernel = (GuiltyKernel){0};
    int best = 0;
    array_each (step, &program->recipe.steps) {
        if (step->kind != STEP_COMPILE || !step_is_cuda(step)) {
            continue;
        }
        GuiltyKernel rival = {step, includes_closure(program, step), .attributes = ""};
        rival.name = find_definition(&rival.closure, failure->kernel);
        int score = agreement(program, failure, &rival);
        if (score > best) {
            array_free(&kernel->closure);
            *kernel = rival;
            best = score;
        } else {
            array_free(&rival.closure);
        }
    }
    if (kernel->name.source) {
        read_definition(kernel, arena);
    }
    return best > 0;
}
