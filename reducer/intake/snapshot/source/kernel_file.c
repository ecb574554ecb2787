#include "intake/snapshot/source/kernel_file.h"

#include "analysis/text/usual_headers.h"
#include "base/demangle.h"
#include "base/file.h"
#include "base/path.h"
#include "base/pattern.h"
#include "program/lexical.h"
#include "program/nvcc/nvcc_flags.h"

/* More of a library than this is no help to a reader, and takes the search too long to cut. */
enum { MOST_FOREIGN_TOKENS = 6000 };

static const char code_flags[] =
    "-G -Xptxas -maxrregcount= -fmad= -ftz= -prec-div= -prec-sqrt= --use_fast_math "
    "--restrict -restrict --extra-device-vectorization -Xcicc -ccbin -ccbin=";

/* Those of C and of the toolkit's own types. Thrust, beside them, would make each build five times as long.
 */
static const char light_headers[] =
    "\\A.(\\w+\\.h|c(std\\w+|math|float|limits|assert|string)|type_traits|utility|limits).\\z";

static const char *without_unit_prefix(const char *symbol) {
    const char *mangled = string_starts(symbol, "__nv_static_") ? strstr(symbol, "_Z") : NULL;
    return mangled ? mangled : symbol;
}

static void drop_unit_scopes(char **spelling) {
    string_set(spelling, string_replace(*spelling, "(anonymous namespace)::", ""));
    for (char *at; (at = strstr(*spelling, "_INTERNAL_")) && strstr(at, "::");) {
        memmove(at, strstr(at, "::") + 2, strlen(strstr(at, "::") + 2) + 1);
    }
}

char *symbol_spelling(const char *symbol) {
    char *spelling = demangle_instance(without_unit_prefix(symbol));
    drop_unit_scopes(&spelling);
    return spelling;
}

static Map files_with_kept_text(const UnitExcerpt *excerpt) {
    Map files = {0};
    array_each (item, &excerpt->outline->items) {
        if (excerpt->is_kept[(*item)->index] && (*item)->kind != ITEM_NAMESPACE) {
            map_put(&files, outline_line(excerpt->outline, (*item)->first)->file, NULL);
        }
    }
    return files;
}

static bool is_included(const Map *files, const KernelUnit *unit, const WrittenInclude *include,
                        IncludeLevel level) {
    bool is_by_project = kernel_unit_file(unit, include->includer);
    switch (level) {
    case INCLUDES_GUESSED:
        return false;
    case INCLUDES_LIGHT:
        return include->is_standard && pattern_search(light_headers, include->name, NULL);
    case INCLUDES_NEARBY:
        return include->is_standard && (is_by_project || map_has(files, include->includer));
    case INCLUDES_STANDARD:
        return include->is_standard;
    default:
        return is_by_project && !include->is_own;
    }
}

void kernel_text_write(const KernelContext *context, const UnitExcerpt *excerpt, IncludeLevel level,
                       const char *always, bool with_lines, SourceBuilder *out) {
    SourceBuilder *builder = source_builder_new();
    excerpt_write(excerpt, with_lines, builder);
    const Source *body = source_builder_finish(builder, "body.cu", SOURCE_CODE, false);
    const Source *rest = source_new("rest.cu", SOURCE_CODE, always, strlen(always));
    Strings headers = {0};
    Map files = files_with_kept_text(excerpt);
    usual_headers_add(body, span_of_file(body), &headers);
    usual_headers_add(rest, span_of_file(rest), &headers);
    array_each (header, &headers) {
        string_set(header, string_format("<%s>", *header));
    }
    for (size_t i = 0; i < context->units.all.count; i++) {
        array_each (include, &context->expansions[i].includes) {
            if (excerpt->units >> i & 1 &&
                is_included(&files, &context->units.all.items[i], include, level)) {
                strings_add_new(&headers, include->name);
            }
        }
    }
    array_each (header, &headers) {
        char *line = string_format("#include %s\n", *header);
        source_builder_write(out, line, strlen(line), (Place){0});
        free(line);
    }
    source_builder_copy(out, body, span_of_file(body));
    strings_free(&headers);
    map_free(&files, NULL);
    source_release(rest);
    source_release(body);
}

static bool flag_matters(const Argument *argument, IncludeLevel level, const Source *text) {
    switch (argument->role) {
    case ARGUMENT_STANDARD:
        return level > INCLUDES_GUESSED || !string_equal(argument->value, "c++17");
    case ARGUMENT_DEFINE:
        return level == INCLUDES_LIBRARIES || (level > INCLUDES_GUESSED && argument->value[0] == '_') ||
               (string_equal(argument->value, "NDEBUG") && lexical_mentions(text, "assert"));
    case ARGUMENT_INCLUDE_FOLDER:
        return level == INCLUDES_LIBRARIES;
    case ARGUMENT_RELOCATABLE:
        return level > INCLUDES_GUESSED;
    default:
        if (strstr(argument->option, "relaxed-constexpr")) {
            return level > INCLUDES_GUESSED || lexical_has(text, span_of_file(text), "constexpr std");
        }
        return spelling_among(argument->option, strlen(argument->option), code_flags) ||
               (level > INCLUDES_GUESSED && strstr(argument->option, "extended-lambda"));
    }
}

void kernel_flags_add(const KernelContext *context, const KernelUnit *unit, IncludeLevel level,
                      const Source *text, Step *step) {
    char *architecture = string_copy(context->request.snapshot->architecture);
    char *specific = string_format("%sa", architecture);
    array_each (argument, &unit->step.arguments) {
        if (argument->role == ARGUMENT_ARCHITECTURE && strstr(argument->value, specific + strlen("sm"))) {
            string_set(&architecture, string_copy(specific));
        }
    }
    Argument chosen = argument_new(ARGUMENT_ARCHITECTURE, "-arch=", architecture, false, NULL);
    step_add_arguments(step, &(Arguments){&chosen, 1, 0});
    array_each (argument, &unit->step.arguments) {
        if (flag_matters(argument, level, text) && !step_has(step, argument)) {
            step_append_flag(step, argument);
        }
    }
    argument_free(&chosen);
    free(specific);
    free(architecture);
}

Foreign foreign_at(IncludeLevel level) {
    return level == INCLUDES_GUESSED     ? FOREIGN_DEVICE_CODE
           : level == INCLUDES_LIBRARIES ? FOREIGN_NOTHING
                                         : FOREIGN_CONSTEXPR_TOO;
}

void kernel_file_mention(const KernelFile *file, Text *mentions) {
    text_format(mentions, "%s;\n", file->instance + strcspn(file->instance, "<"));
    array_each (type, &file->types) {
        text_format(mentions, "%s;\n", *type);
    }
}

/* Taking its address makes the compiler write a template's instance, and a static kernel. */
static char *use_of_kernel(const KernelFile *file) {
    char *types = strings_join(&file->types, ", ");
    char *use = file->definitions.count > 1
                    ? string_format("void (*cured_kernel)(%s) = %s;\n", types, file->instance)
                    : string_format("auto cured_kernel = %s;\n", file->instance);
    free(types);
    return use;
}

char *kernel_file_compile(const KernelContext *context, const KernelFile *file, const char *more,
                          Error *why) {
    UnitExcerpt excerpt = excerpt_new(context->outline, file->units, foreign_at(file->level));
    Text mentions = {0};
    kernel_file_mention(file, &mentions);
    excerpt_reach(&excerpt, &file->definitions, text_string(&mentions));
    SourceBuilder *builder = source_builder_new();
    kernel_text_write(context, &excerpt, file->level, text_string(&mentions), true, builder);
    source_builder_write(builder, more, strlen(more), (Place){0});
    const Source *text = source_builder_finish(builder, "kernel.cu", SOURCE_CODE, false);

    char *prefix = path_join(context->request.scratch, "kernel-");
    char *folder = folder_make_unique(prefix, why);
    char *ptx = NULL;
    if (excerpt_foreign_size(&excerpt) > MOST_FOREIGN_TOKENS) {
        error_set(why, "it needs too much of a library");
    } else if (folder && source_write(text, folder, false, why)) {
        Step step = {0};
        kernel_flags_add(context, file->unit, file->level, text, &step);
        Strings words = strings_split("-ptx -lineinfo -w", " ");
        array_each (argument, &step.arguments) {
            argument_words(argument, &words);
        }
        strings_take(&words, path_join(folder, text->path));
        ptx = kernel_nvcc(&context->request, file->unit->folder, &words, why);
        strings_free(&words);
        step_free(&step);
    }
    if (folder) {
        folder_remove(folder);
    }
    free(folder);
    free(prefix);
    source_release(text);
    text_free(&mentions);
    excerpt_free(&excerpt);
    return ptx;
}

/* The names of static things and of those in unnamed namespaces differ from unit to unit. */
static void rename_to(char **ptx, const char *symbol) {
    char *wanted = symbol_spelling(symbol);
    for (const char *at = *ptx; !strstr(*ptx, symbol) && (at = strstr(at, " _Z")); at++) {
        char *found = string_slice(at + 1, strcspn(at + 1, " \t\n([;,+"));
        char *spelling = symbol_spelling(found);
        bool is_it = string_equal(spelling, wanted);
        if (is_it) {
            string_set(ptx, string_replace(*ptx, found, symbol));
        }
        free(spelling);
        free(found);
        if (is_it) {
            break;
        }
    }
    free(wanted);
}

static void rename_symbols(char **ptx, const SnapshotLaunch *launch) {
    rename_to(ptx, launch->kernel);
    array_each (region, &launch->regions) {
        if (region->variable) {
            rename_to(ptx, region->variable);
        }
    }
}

static void find_definitions(const KernelContext *context, UnitSet candidates, KernelFile *file) {
    char *qualified = string_slice(file->instance, strcspn(file->instance, "<"));
    const char *name = strrchr(qualified, ':') ? strrchr(qualified, ':') + 1 : qualified;
    char *scope = string_slice(qualified, (size_t)(name - qualified));
    UnitSet unit = 0;
    array_each (slot, outline_named(context->outline, name)) {
        const Item *item = *slot;
        UnitSet in = item->units & (unit ? unit : candidates);
        bool is_in_scope = !strstr(file->launch->kernel, "_Z") || string_starts(scope, item->scope);
        bool is_template = item->first < item->start;
        bool fits = unit || is_template == (strchr(file->instance, '<') != NULL) ||
                    !strstr(file->launch->kernel, "_Z");
        if (item->is_kernel && item->open < item->end && in && is_in_scope && fits) {
            unit = in & -in;
            array_push(&file->definitions, *slot);
        }
    }
    file->units = unit;
    file->unit = unit ? &context->units.all.items[__builtin_ctzll(unit)] : NULL;
    free(scope);
    free(qualified);
}

/* The line on which the PTX begins the kernel; 0 if it names none. */
static uint32_t first_line_in(const char *ptx, const char *kernel) {
    char *head = string_format(".entry %s(", kernel);
    const char *entry = strstr(ptx, head), *location = entry ? strstr(entry, "\t.loc\t") : NULL;
    free(head);
    const char *line = location ? strchr(location, ' ') : NULL;
    return line ? (uint32_t)strtoul(line, NULL, 10) : 0;
}

/* Keeps the one overload that the compiler chose, and says whether others went. A specialization needs its
 * primary template. */
static bool drop_other_overloads(const UnitOutline *outline, KernelFile *file) {
    uint32_t line = first_line_in(file->ptx, file->launch->kernel);
    Item *chosen = NULL;
    array_each (slot, &file->definitions) {
        bool holds_line = outline_line(outline, (*slot)->first)->number <= line &&
                          line <= outline_line(outline, (*slot)->close)->number;
        if ((*slot)->is_specialization || (holds_line && chosen)) {
            return false;
        }
        chosen = holds_line ? *slot : chosen;
    }
    if (!chosen || file->definitions.count == 1) {
        return false;
    }
    file->definitions.count = 0;
    array_push(&file->definitions, chosen);
    return true;
}

/* The names of the kernel's template parameters, to the instance's arguments. False if they do not pair up.
 */
static bool bind_arguments(const UnitOutline *outline, const KernelFile *file, Map *bound) {
    const Item *kernel = file->definitions.items[0];
    if (kernel->first == kernel->start) {
        return true;
    }
    const Source *text = outline->text;
    const char *list = file->instance + strcspn(file->instance, "<");
    char *head = source_slice(text, lexical_span(text, kernel->first + 2, kernel->start - 1));
    char *both = string_format("(%s)(%.*s)", head, *list ? (int)strlen(list) - 2 : 0, list + (*list != 0));
    const Source *pair = source_new("pair.cu", SOURCE_CODE, both, strlen(both));
    Spans names = lexical_items(pair, 0, true), values = lexical_items(pair, lexical_skip(pair, 0), true);
    bool pairs = names.count == values.count && !lexical_mentions(pair, "...") && !strstr(head, "...");
    for (size_t i = 0; pairs && i < names.count; i++) {
        size_t at = lexical_index(pair, names.items[i].start);
        while (!lexical_is(pair, at + 1, "= , )")) {
            at = lexical_is(pair, at + 1, "<") ? lexical_skip_angles(pair, at + 1) : at + 1;
        }
        char *name = source_slice(pair, lexical_token(pair, at)->span);
        free(map_get(bound, name));
        map_put(bound, name, source_slice(pair, values.items[i]));
        free(name);
    }
    array_free(&names);
    array_free(&values);
    source_release(pair);
    free(both);
    free(head);
    return pairs;
}

static char *written_type(const UnitOutline *outline, Span parameter, const Map *bound) {
    const Source *text = outline->text;
    size_t name = outline_parameter_name(outline, parameter);
    size_t first = lexical_index(text, parameter.start),
           end = name ? name : lexical_index(text, parameter.end);
    Span span = lexical_span(text, first, end);
    bool is_array = name && lexical_is(text, name + 1, "[");
    Text type = {0};
    for (size_t at = first; at < end; at++) {
        bool is_outer_const =
            at == first && lexical_is(text, at, "const") && !is_array && !lexical_has(text, span, "*");
        char *word = source_slice(text, lexical_token(text, at)->span);
        if (!is_outer_const && !lexical_is(text, at, "__grid_constant__ __restrict__")) {
            bool is_spaced = type.size && text->text[lexical_token(text, at)->span.start - 1] == ' ';
            text_format(&type, "%s%s", is_spaced ? " " : "",
                        map_has(bound, word) ? (char *)map_get(bound, word) : word);
        }
        free(word);
    }
    text_add(&type, is_array ? "*" : "");
    return text_take(&type);
}

/* A symbol spells a class without its aliases, and may be far longer than what the project wrote. */
static void find_types(const KernelContext *context, KernelFile *file) {
    const Item *kernel = file->definitions.items[0];
    bool is_mangled = strstr(file->launch->kernel, "_Z");
    file->types = demangle_parameters(without_unit_prefix(file->launch->kernel));
    Spans written = outline_parameters(context->outline, kernel);
    Map bound = {0};
    bool may_restate = file->definitions.count == 1 && !*kernel->scope &&
                       written.count == file->types.count && bind_arguments(context->outline, file, &bound);
    for (size_t i = 0; i < (is_mangled ? file->types.count : written.count); i++) {
        if (!is_mangled) {
            strings_take(&file->types, written_type(context->outline, written.items[i], &bound));
        } else if (may_restate && strchr(file->types.items[i], '<') &&
                   !string_ends(file->types.items[i], "*")) {
            string_set(&file->types.items[i], written_type(context->outline, written.items[i], &bound));
        }
        drop_unit_scopes(&file->types.items[i]);
    }
    map_free(&bound, free);
    array_free(&written);
}

bool kernel_file_find(const KernelContext *context, size_t launch, KernelFile *out, Error *why) {
    *out = (KernelFile){.launch = &context->request.snapshot->launches.items[launch]};
    out->instance = symbol_spelling(out->launch->kernel);
    if (strstr(out->instance, "{lambda")) {
        return error_set(why, "it is instantiated with a lambda, which no other file can name");
    }
    find_definitions(context, context->units.of_launch.items[launch], out);
    if (!out->unit) {
        return error_set(why, "no source at hand defines %s", out->instance);
    }
    find_types(context, out);
    char *use = use_of_kernel(out);
    out->units |= step_is_relocatable(&out->unit->step) ? context->units.relocatable : 0;
    while (!(out->ptx = kernel_file_compile(context, out, use, why)) && out->level < INCLUDES_LIBRARIES) {
        out->level++;
    }
    free(use);
    if (!out->ptx) {
        out->unit = NULL;
        return false;
    }
    rename_symbols(&out->ptx, out->launch);
    if (drop_other_overloads(context->outline, out)) {
        strings_free(&out->types);
        find_types(context, out);
    }
    return true;
}

char *kernel_unit_ptx(const KernelSourceRequest *request, const KernelUnit *unit,
                      const SnapshotLaunch *launch) {
    Strings words = strings_split("-ptx -lineinfo -w", " ");
    strings_take(&words, string_format("-arch=%s", request->snapshot->architecture));
    array_each (argument, &unit->step.arguments) {
        if (argument->role != ARGUMENT_ARCHITECTURE) {
            argument_words(argument, &words);
        }
    }
    char *ptx = kernel_nvcc(request, unit->folder, &words, NULL);
    strings_free(&words);
    if (ptx) {
        rename_symbols(&ptx, launch);
    }
    if (ptx && !strstr(ptx, launch->kernel)) {
        string_set(&ptx, NULL);
    }
    return ptx;
}

void kernel_file_free(KernelFile *file) {
    free(file->instance);
    free(file->ptx);
    strings_free(&file->types);
    array_free(&file->definitions);
}
