#include "intake/snapshot/kernel_arguments.h"

#include "intake/snapshot/kernel_views.h"
#include "intake/snapshot/source_statements.h"
#include "program/lexical.h"

static ArgumentUse use_in_body(const Selection *selection, const Item *kernel, size_t name) {
    ArgumentUse use = ARGUMENT_DROPPED;
    for (size_t at = kernel->open; name && at < kernel->end; at++) {
        if (!selection->is_dropped[at] && tokens_are_alike(selection->outline->text, at, name) &&
            token_is_bare_name(selection->outline->text, at)) {
            use = selection->marks[at] || use == ARGUMENT_OF_CAUSE ? ARGUMENT_OF_CAUSE : ARGUMENT_PASSED;
        }
    }
    return use;
}

static void choose_use(const ArgumentChoice *choice, Selection *selection, Span declaration, MainArgument *argument,
                       Arena *arena) {
    uint64_t *address = arena_new(arena, sizeof *address);
    if (choice->flattens_views && view_make_pointer(choice->context, choice->file, selection, declaration,
                                                    &argument->bytes, &argument->parameter, address, arena)) {
        argument->bytes = (Text){.bytes = (char *)address, .size = sizeof *address};
    }
    ArgumentUse use = use_in_body(selection, choice->file->definitions.items[0],
                                  outline_parameter_name(selection->outline, declaration));
    argument->use = use == ARGUMENT_DROPPED && !choice->drops_unused ? ARGUMENT_PASSED : use;
}

MainLaunch kernel_arguments_choose(const ArgumentChoice *choice, Selection *selection, Arena *arena) {
    const Source *text = selection->outline->text;
    const Item *kernel = choice->file->definitions.items[0];
    MainLaunch chosen = {.instance = choice->file->instance};
    Spans written = outline_parameters(selection->outline, kernel);
    bool is_plain = choice->file->definitions.count == 1 && written.count == choice->parameters->count &&
                    !lexical_has(text, lexical_span(text, kernel->first, kernel->open), "...");
    bool has_earlier = false;
    for (size_t i = 0; i < choice->parameters->count; i++) {
        MainArgument argument = {choice->parameters->items[i], choice->launch->parameters.items[i], ARGUMENT_PASSED};
        if (is_plain) {
            choose_use(choice, selection, written.items[i], &argument, arena);
            size_t first = lexical_index(text, written.items[i].start), end = lexical_index(text, written.items[i].end);
            for (size_t at = first; argument.use == ARGUMENT_DROPPED && at < end; at++) {
                selection->is_dropped[at] = true;
                selection->replacements[at] = NULL;
            }
            selection->is_dropped[first - 1] = i && (argument.use == ARGUMENT_DROPPED || !has_earlier);
        }
        has_earlier |= argument.use != ARGUMENT_DROPPED;
        array_push(&chosen.arguments, argument);
    }
    array_free(&written);
    return chosen;
}
