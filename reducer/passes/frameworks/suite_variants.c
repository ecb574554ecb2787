#include "passes/frameworks/suite_variants.h"

#include "base/pattern.h"

/* A longer range stays a loop, and a product of more is not listed. */
enum { LONGEST_LISTED_RANGE = 16, MOST_OPTIONS = 4096 };

/* Of the loop over a parameter that is no product. */
static const char sole_variable[] = "value";

bool range_holds_failure(TokenRange range, const Failure *failure) {
    const Frames *stacks[] = {&failure->stack, &failure->reported};
    for (size_t i = 0; i < COUNT_OF(stacks); i++) {
        array_each (frame, stacks[i]) {
            if (frame->file &&
                source_came_from(range.source, range_span(range), frame->file, frame->line, frame->line)) {
                return true;
            }
        }
    }
    return false;
}

static void add_text(const Suite *suite, TokenRange range, AxisOptions *out) {
    array_push(out, {range_text(range, suite->arena), "", 0});
}

static void add_texts(const Suite *suite, TokenRange list, AxisOptions *out) {
    TokenRanges items = range_split(list);
    array_each (item, &items) {
        add_text(suite, *item, out);
    }
    array_free(&items);
}

/* Where nested template arguments end in >>, the last of the outer ones lacks its own bracket. */
static void add_type_arguments(const Suite *suite, const Source *source, size_t open, AxisOptions *out) {
    TokenRange inside = range_inside(source, open);
    add_texts(suite, inside, out);
    if (out->count) {
        array_last(out)->text = arena_format(suite->arena, "%s%s", array_last(out)->text,
                                             lexical_text(source, inside.end, suite->arena) + 1);
    }
}

/* A type, a list of types, or an alias of such a list. */
static void add_types(const Suite *suite, TokenRange type, bool may_be_list, AxisOptions *out) {
    type = lexical_is(type.source, type.first, "(") ? range_inside(type.source, type.first) : type;
    size_t name = range_name(type);
    const TypeDefinition *alias =
        suite_type(suite, lexical_text(type.source, name, suite->arena), type.source);
    TokenRange list = alias && alias->body.first == alias->body.end ? alias->bases : type;
    name = range_name(list);
    bool is_list = lexical_is(list.source, name, "Types") || may_be_list;
    if (is_list && lexical_is(list.source, name + 1, "<")) {
        add_type_arguments(suite, list.source, name + 1, out);
    } else {
        add_text(suite, type, out);
    }
}

static bool read_integer(const Suite *suite, TokenRange range, long *value) {
    char *end = NULL;
    *value = strtol(range_text(range, suite->arena), &end, 0);
    return !*end;
}

static void add_range(const Suite *suite, const TokenRanges *bounds, const char *variable, AxisOptions *out) {
    long first = 0, end = 0, step = 1;
    if (read_integer(suite, bounds->items[0], &first) && read_integer(suite, bounds->items[1], &end) &&
        (bounds->count < 3 || read_integer(suite, bounds->items[2], &step)) && step > 0 &&
        ((double)end - (double)first) / (double)step <= LONGEST_LISTED_RANGE) {
        for (long value = first; value < end; value += step) {
            array_push(out, {arena_format(suite->arena, "%ld", value), "", 0});
        }
        return;
    }
    const char *loop = arena_format(suite->arena, "for (auto %s = %s; %s < %s; %s += %s) ", variable,
                                    range_text(bounds->items[0], suite->arena), variable,
                                    range_text(bounds->items[1], suite->arena), variable,
                                    bounds->count > 2 ? range_text(bounds->items[2], suite->arena) : "1");
    array_push(out, {variable, loop, 0});
}

/* The braces that a variable of the same file is initialised with; else the range itself. */
static TokenRange initializer_of(const Suite *suite, TokenRange container) {
    const Source *source = container.source;
    const char *name = container.end == container.first + 1 ? range_text(container, suite->arena) : "";
    for (size_t at = 0; at < container.first; at++) {
        if (lexical_is(source, at, name)) {
            size_t open = lexical_is(source, at + 1, "[") ? lexical_closing(source, at + 1) + 1 : at + 1;
            open += lexical_is(source, open, "=");
            size_t end = lexical_closing(source, open) + 1;
            return lexical_is(source, open, "{") && lexical_is(source, end, ";")
                       ? (TokenRange){source, open, end}
                       : container;
        }
    }
    return container;
}

static void add_contents(const Suite *suite, TokenRange container, const char *variable, AxisOptions *out) {
    /* Within a product, an item in braces would have no type. */
    TokenRange list = string_equal(variable, sole_variable) ? initializer_of(suite, container) : container;
    if (lexical_is(list.source, list.first, "{")) {
        add_texts(suite, range_inside(list.source, list.first), out);
        return;
    }
    const char *text = range_text(container, suite->arena);
    array_push(out, {variable, arena_format(suite->arena, "for (const auto &%s : %s) ", variable, text), 0});
}

static bool add_generated(const Suite *suite, TokenRange generator, const char *variable, AxisOptions *out);

/* The last part changes fastest, as in GoogleTest. */
static bool add_product(const Suite *suite, const TokenRanges *parts, const char *variable,
                        AxisOptions *out) {
    AxisOptions product = {0};
    array_push(&product, {"", "", 0});
    bool known = true;
    for (size_t i = 0; known && i < parts->count; i++) {
        AxisOptions part = {0}, longer = {0};
        known =
            add_generated(suite, parts->items[i], arena_format(suite->arena, "%s%zu", variable, i), &part) &&
            product.count * part.count <= MOST_OPTIONS;
        for (size_t n = 0; known && n < product.count * part.count; n++) {
            AxisOption start = product.items[n / part.count], next = part.items[n % part.count];
            array_push(&longer, {arena_format(suite->arena, "%s%s%s", start.text, i ? ", " : "", next.text),
                                 arena_format(suite->arena, "%s%s", start.loops, next.loops), 0});
        }
        array_free(&part);
        array_free(&product);
        product = longer;
    }
    array_each (option, &product) {
        array_push(out, {arena_format(suite->arena, "std::make_tuple(%s)", option->text), option->loops, 0});
    }
    array_free(&product);
    return known;
}

/* False for a generator that is not known. */
static bool add_generated(const Suite *suite, TokenRange generator, const char *variable, AxisOptions *out) {
    const Source *source = generator.source;
    size_t name = range_name(generator), open = range_find(generator, "(");
    TokenRange inside = range_inside(source, open);
    TokenRanges arguments = open < generator.end ? range_split(inside) : (TokenRanges){0};
    bool known = true;
    if (lexical_is(source, name, "Bool") && open < generator.end) {
        array_push(out, {"false", "", 0});
        array_push(out, {"true", "", 0});
    } else if (lexical_is(source, name, "Values value") && arguments.count) {
        add_texts(suite, inside, out);
    } else if (lexical_is(source, name, "ValuesIn values from_range") && arguments.count == 1) {
        add_contents(suite, inside, variable, out);
    } else if (lexical_is(source, name, "Range range") && arguments.count >= 2) {
        add_range(suite, &arguments, variable, out);
    } else {
        known = lexical_is(source, name, "Combine") && add_product(suite, &arguments, variable, out);
    }
    array_free(&arguments);
    return known;
}

/* GoogleTest calls a variant Prefix/Suite.Title/2, or Prefix/Suite/2.Title if it is typed. */
static long filtered_index(const Suite *suite, const char *prefix, const char *name) {
    const char *run = suite->program->recipe.run;
    Strings groups = {0};
    long index = -1;
    if (run &&
        pattern_search(arena_format(suite->arena, "=\\Q%s%s\\E(?:\\.\\w+/(\\d+)|/(\\d+)\\.\\w+)(?![\\w:*?])",
                                    prefix, name),
                       run, &groups)) {
        index = strtol(*groups.items[1] ? groups.items[1] : groups.items[2], NULL, 10);
    }
    strings_free(&groups);
    return index;
}

/* Says whether the run's filter picks one of the options, which then is the only one. */
static bool apply_filter(const Suite *suite, const Registered *registered, AxisOptions *options) {
    const TokenRange *arguments = registered->arguments.items;
    const char *prefix = registered->macro->fixture > 1 ? range_text(arguments[0], suite->arena) : "";
    long index = filtered_index(suite, *prefix ? arena_format(suite->arena, "%s/", prefix) : "",
                                range_text(arguments[registered->macro->fixture - 1], suite->arena));
    Strings groups = {0};
    bool picks = index >= 0 && options->count > 0;
    if (picks && options->count == 1 &&
        pattern_search("(?s)\\Afor \\(const auto &\\w+ : (.*)\\) \\z", options->items[0].loops, &groups)) {
        options->items[0] = (AxisOption){
            arena_format(suite->arena, "*std::next(std::begin(%s), %ld)", groups.items[1], index), "", 0};
    } else if (picks && (size_t)index < options->count && !*options->items[0].loops) {
        options->items[0] = options->items[index];
        options->count = 1;
    }
    strings_free(&groups);
    return picks;
}

static Axis registered_axis(const Suite *suite, const TestCase *test) {
    Axis axis = {.kind = test->macro->repetition == REPEATED_FOR_VALUES ? AXIS_PARAMETER : AXIS_TYPE};
    array_each (registered, &suite->registered) {
        const Registration *macro = registered->macro;
        if (!macro->list || registered->arguments.count < macro->list ||
            !string_equal(range_text(registered->arguments.items[macro->fixture - 1], suite->arena),
                          range_text(test->arguments.items[0], suite->arena))) {
            continue;
        }
        AxisOptions options = {0};
        TokenRange list = registered->arguments.items[macro->list - 1];
        if (axis.kind == AXIS_TYPE) {
            add_types(suite, list, false, &options);
        } else {
            add_generated(suite, list, sole_variable, &options);
        }
        if (apply_filter(suite, registered, &options)) {
            array_free(&axis.options);
            return (Axis){axis.kind, 0, options};
        }
        array_each (option, &options) {
            array_push(&axis.options, *option);
        }
        array_free(&options);
    }
    return axis;
}

static Axis own_types(const Suite *suite, const TestCase *test) {
    Axis axis = {.kind = AXIS_TYPE};
    bool is_list = strstr(suite_word(suite, test->whole.source, test->whole.first), "_LIST_") != NULL;
    for (size_t i = test->macro->types - 1; i < test->arguments.count; i++) {
        add_types(suite, test->arguments.items[i], is_list, &axis.options);
    }
    return axis;
}

/* Its arguments are values and generators; `as<T>{}` in front converts them. */
static Axis generator_axis(const Suite *suite, const Source *source, size_t at) {
    Axis axis = {.kind = AXIS_GENERATOR, .at = at};
    TokenRanges arguments = range_split(range_inside(source, at + 1));
    const char *type = NULL;
    array_each (argument, &arguments) {
        size_t name = range_name(*argument);
        if (lexical_is(source, name, "as") && lexical_is(source, name + 1, "<")) {
            type = range_text(range_inside(source, name + 1), suite->arena);
        } else if (!add_generated(suite, *argument, "generated", &axis.options)) {
            add_text(suite, *argument, &axis.options);
        }
    }
    array_each (option, &axis.options) {
        option->text = type ? arena_format(suite->arena, "(%s)(%s)", type, option->text) : option->text;
    }
    array_free(&arguments);
    return axis;
}

static bool is_section(const Suite *suite, const Source *source, size_t at) {
    return lexical_is(source, at + 1, "(") &&
           name_among(suite_word(suite, source, at), suite->framework->sections);
}

/* Adds the innermost sections; of sections side by side, only those that hold the failure, if any does. */
static void add_sections(const Suite *suite, TokenRange block, const Failure *failure, AxisOptions *out) {
    TokenRanges sections = {0};
    bool any_holds = false;
    for (size_t at = block.first; at < block.end; at++) {
        if (is_section(suite, block.source, at)) {
            TokenRange section = {block.source, at, range_step(block, range_step(block, at + 1))};
            any_holds |= range_holds_failure(section, failure);
            array_push(&sections, section);
            at = section.end - 1;
        }
    }
    array_each (section, &sections) {
        size_t before = out->count;
        if (!any_holds || range_holds_failure(*section, failure)) {
            add_sections(suite, (TokenRange){block.source, section->first + 1, section->end}, failure, out);
            if (out->count == before) {
                array_push(out, {"", "", section->first});
            }
        }
    }
    array_free(&sections);
}

Variants variants_of(const Suite *suite, const TestCase *test, const Failure *failure) {
    Variants variants = {0};
    if (!test->macro || test->macro->repetition == REPEATED_UNKNOWN) {
        return variants;
    }
    if (test->macro->repetition != REPEATED_NEVER) {
        array_push(&variants.axes,
                   test->macro->types ? own_types(suite, test) : registered_axis(suite, test));
    }
    for (size_t at = test->body.first; at < test->body.end; at++) {
        if (lexical_is(test->body.source, at + 1, "(") &&
            name_among(suite_word(suite, test->body.source, at), suite->framework->generators)) {
            array_push(&variants.axes, generator_axis(suite, test->body.source, at));
        }
    }
    Axis sections = {.kind = AXIS_SECTION};
    add_sections(suite, test->body, failure, &sections.options);
    if (sections.options.count) {
        array_push(&variants.axes, sections);
    }
    variants.count = 1;
    array_each (axis, &variants.axes) {
        variants.count =
            (variants.count < MOST_OPTIONS ? variants.count : MOST_OPTIONS) * axis->options.count;
    }
    return variants;
}

void variants_free(Variants *variants) {
    array_each (axis, &variants->axes) {
        array_free(&axis->options);
    }
    array_free(&variants->axes);
}

const Axis *variants_axis(const Variants *variants, AxisKind kind, size_t at) {
    array_each (axis, &variants->axes) {
        if (axis->kind == kind && axis->at == at) {
            return axis;
        }
    }
    return NULL;
}

const AxisOption *variants_option(const Variants *variants, size_t variant, const Axis *axis) {
    if (!axis || variant == EVERY_VARIANT) {
        return NULL;
    }
    for (const Axis *earlier = variants->axes.items; earlier != axis; earlier++) {
        variant /= earlier->options.count;
    }
    return &axis->options.items[variant % axis->options.count];
}
