#include "passes/cause/needs.h"

#include "analysis/gate/wrapper_files.h"
#include "analysis/text/usual_headers.h"
#include "base/demangle.h"
#include "base/pattern.h"
#include "program/lexical.h"

static bool decls_add_new(Decls *list, const Decl *decl) {
    array_each (other, list) {
        if (*other == decl) {
            return false;
        }
    }
    array_push(list, decl);
    return true;
}

static bool is_scope(const Decl *decl) {
    return decl->kind == DECL_NAMESPACE || decl->kind == DECL_LINKAGE;
}

/* From "void f() [with T = double; int N = 4]", or clang's "[T = double, N = 4]". */
static const char *argument_in(const char *function, const char *parameter, Arena *arena) {
    Strings groups = {0};
    const char *pattern = arena_format(
        arena, "\\[(?:.*?[ ,])??%s = ((?:[^<>;,\\[\\]]|\\[\\d*\\]|(<(?:[^<>]|(?2))*>))+)[];,]", parameter);
    char *argument =
        function && pattern_search(pattern, function, &groups)
            ? pattern_replace("\\{anonymous\\}::|\\(anonymous namespace\\)::", groups.items[1], "")
            : NULL;
    const char *copy = argument ? arena_string(arena, argument) : NULL;
    free(argument);
    strings_free(&groups);
    return copy;
}

const char *evaluation_instance(const Cause *cause, const Evaluation *evaluation) {
    const Definition *definition = &evaluation->definition;
    const Decl *function = definition->function ? definition->function
                           : definition->site   ? decl_function(definition->site->owner)
                                                : NULL;
    Codes codes = function && decl_is_in_template(function)
                      ? graph_codes_in(cause->graph, function->source, function->whole)
                      : (Codes){0};
    const Sample *last = NULL;
    array_each (code, &codes) {
        const Sample *sample = recording_until(&cause->recording, *code, evaluation->time);
        last = sample && (!last || sample->time > last->time) ? sample : last;
    }
    return last ? last->instance : NULL;
}

static const char *argument_that_ran(const Cause *cause, const Decl *parameter, Arena *arena) {
    const char *argument = NULL;
    array_each (slot, &cause->evaluations) {
        const Definition *definition = &(*slot)->definition;
        if (!argument && parameter->parent && definition->source == parameter->source &&
            span_contains(parameter->parent->whole, definition->text)) {
            argument = argument_in(evaluation_instance(cause, *slot), parameter->name, arena);
        }
    }
    return argument;
}

/* Device code records nothing, but the failure names its kernel's instance. */
static const char *argument_of_kernel(const Failure *failure, const Decl *parameter, Arena *arena) {
    const Decl *kernel = parameter->parent;
    if (!kernel || !decl_is(kernel, DECL_IS_KERNEL) || !string_equal(kernel->name, failure->kernel)) {
        return NULL;
    }
    char *instance = failure_kernel_spelling(failure);
    Strings arguments = demangle_template_arguments(instance);
    const char *argument = NULL;
    for (size_t i = 0; arguments.count == kernel->template_parameters.count && i < arguments.count; i++) {
        argument = kernel->template_parameters.items[i] == parameter ? arena_string(arena, arguments.items[i])
                                                                     : argument;
    }
    strings_free(&arguments);
    free(instance);
    return argument;
}

static const char *argument_of(const TextNeeds *needs, const Decl *parameter, Arena *arena) {
    const char *seen = argument_in(needs->ran_in, parameter->name, arena);
    seen = seen ? seen : argument_that_ran(needs->cause, parameter, arena);
    seen = seen ? seen : argument_of_kernel(needs->cause->failure, parameter, arena);
    if (seen) {
        return seen;
    }
    const Decl *template = parameter->parent ? parameter->parent->entity : NULL;
    /* A method that is defined outside its class repeats the class's parameters. */
    for (; template; template = template->scope) {
        for (size_t i = 0; template->instances.count && i < template->template_parameters.count; i++) {
            const Instance *instance =
                &template->instances.items[needs->instance % template->instances.count];
            if (string_equal(template->template_parameters.items[i]->name, parameter->name) &&
                i < instance->count) {
                return instance->arguments[i];
            }
        }
    }
    return NULL;
}

static void add_parameter(TextNeeds *needs, const Decl *parameter) {
    const char *argument = argument_of(needs, parameter, &needs->arena);
    TextNeeds other = {.cause = needs->cause, .instance = needs->instance + 1, .ran_in = needs->ran_in};
    needs->has_rival_instances |= !string_equal(argument, argument_of(&other, parameter, &needs->arena));
    needs->is_unmet |= !argument;
    bool is_sure = argument_in(needs->ran_in, parameter->name, &needs->arena) != NULL;
    size_t namesakes = 0;
    array_each (known, &needs->parameters) {
        bool is_namesake = string_equal(known->parameter->name, parameter->name);
        namesakes += is_namesake;
        argument = is_namesake && (!is_sure || string_equal(known->argument, argument)) ? NULL : argument;
    }
    if (argument) {
        const char *name = namesakes ? arena_format(&needs->arena, "%s%zu", parameter->name, namesakes + 1)
                                     : parameter->name;
        array_push(&needs->parameters, {parameter, argument, name});
        needs_add_type(needs, NULL, argument, NULL);
    }
}

const char *needs_name_for(TextNeeds *needs, const char *word) {
    array_each (bound, &needs->parameters) {
        if (string_equal(bound->parameter->name, word) &&
            string_equal(bound->argument, argument_in(needs->ran_in, word, &needs->arena))) {
            return bound->name;
        }
    }
    return word;
}

/* libclang tells nothing of the names within a macro, nor where `std::` has a name of C from. */
static void add_headers(TextNeeds *needs, const Source *source, Span span) {
    usual_headers_add(source, span, &needs->headers);
    array_each (use, &needs->graph->system_uses) {
        const char *header =
            use->source == source && span_overlaps(span, use->span) ? wrapper_files_header_of(use) : NULL;
        if (header) {
            /* Nearly any header brings these along. */
            if (!pattern_search("^(std|size_t)$", use->name, NULL)) {
                strings_add_new(&needs->headers,
                                pattern_search("int\\d+_t$", use->name, NULL) ? "cstdint" : header);
            }
            /* A library's text may be of any size, and a type of it stands for a number. */
            needs->is_unmet |= program_source(needs->graph->program, use->file) != NULL;
        }
    }
}

static bool share_unit(const DeclGraph *graph, const Source *one, const Source *other) {
    array_each (unit, &graph->units) {
        if (unit_reads(unit, one) && unit_reads(unit, other)) {
            return true;
        }
    }
    return false;
}

static void add_uses(TextNeeds *needs, const Source *source, Span span) {
    add_headers(needs, source, span);
    Uses uses = graph_uses_in(needs->graph, source, span);
    array_each (use, &uses) {
        const Decl *target = (*use)->target;
        bool is_within = target->source == source && span_contains(span, target->whole);
        bool is_unlikely = (*use)->is_guess && ((target->scope && !is_scope(target->scope)) ||
                                                !share_unit(needs->graph, source, target->source));
        if (!is_within && !is_unlikely) {
            needs_add_decl(needs, target);
        }
    }
}

/* A statement that leaves its template takes along the short names that this gave to types. */
static void add_member_alias(TextNeeds *needs, const Decl *alias) {
    if (decls_add_new(&needs->visited, alias)) {
        needs->tokens += lexical_count(alias->source, alias->whole);
        add_uses(needs, alias->source, alias->whole);
        array_push(&needs->aliases, alias);
    }
}

/* Which of them is meant depends on the arguments. */
static void add_specializations(TextNeeds *needs, const Decl *template) {
    array_each (decl, &needs->graph->decls) {
        if ((*decl)->kind == DECL_CLASS && decl_is(*decl, DECL_IS_SPECIALIZATION) &&
            (*decl)->scope == template->scope && string_equal((*decl)->name, template->name)) {
            needs_add_decl(needs, *decl);
        }
    }
}

/* As `using sparse::index_t;` does. Each namespace of the project is opened whole. */
static bool brings_own_name(const TextNeeds *needs, const Decl *item) {
    size_t first = lexical_index(item->source, item->whole.start);
    Uses uses = graph_uses_in(needs->graph, item->source, item->whole);
    return lexical_is(item->source, first, "using") && !lexical_has(item->source, item->whole, "=") &&
           uses.count && uses.items[0]->target->kind == DECL_NAMESPACE;
}

void needs_add_decl(TextNeeds *needs, const Decl *decl) {
    if (decl->kind == DECL_TEMPLATE_PARAMETER) {
        add_parameter(needs, decl);
        return;
    }
    if (decl->kind == DECL_ALIAS && decl->parent && decl->parent->template_parameters.count &&
        !needs->depth) {
        add_member_alias(needs, decl);
        return;
    }
    decls_add_new(&needs->named, decl->entity);
    const Decl *item = decl;
    while (item->parent && !is_scope(item->parent) && item->kind != DECL_MACRO) {
        item = item->parent;
    }
    needs->is_unmet |= decl->kind != DECL_MACRO && decl_function(decl) && decl_function(decl) != decl;
    if (is_scope(item) || brings_own_name(needs, item) || needs->is_unmet ||
        !decls_add_new(&needs->visited, item)) {
        return;
    }
    needs->tokens += lexical_count(item->source, item->whole);
    needs->is_unmet |= needs->tokens > needs->most_tokens || !span_is_empty(item->group) ||
                       (decl_is_function(item) && !decl_is(item, DECL_IS_DEFINITION));
    if (item->scope && item->scope != item->parent) {
        needs_add_decl(needs, item->scope);
    }
    if (!needs->is_unmet) {
        needs->depth++;
        add_uses(needs, item->source, item->whole);
        needs->depth--;
        array_push(&needs->items, item);
        if (item->kind == DECL_CLASS && item->template_parameters.count) {
            add_specializations(needs, item);
        }
    }
}

void needs_add_text(TextNeeds *needs, const Source *source, Span span) {
    add_uses(needs, source, span);
}

void needs_add_type(TextNeeds *needs, const Type *type, const char *spelling, const Decl *variable) {
    if (variable) {
        add_headers(needs, variable->source, variable->type_span);
    }
    if (pattern_search("int\\d+_t", spelling, NULL)) {
        strings_add_new(&needs->headers, "cstdint");
    }
    const Decl *declared = type ? graph_declared(needs->graph, type->declared) : NULL;
    if (declared) {
        needs_add_decl(needs, declared);
    }
    Strings words = strings_split(spelling, " <>,*&[]()");
    array_each (slot, &needs->graph->decls) {
        const Decl *decl = *slot;
        bool is_type = decl->kind == DECL_CLASS || decl->kind == DECL_ENUM;
        bool is_own_parameter = decl->kind == DECL_TEMPLATE_PARAMETER && variable && decl->parent &&
                                decl->source == variable->source &&
                                span_contains(decl->parent->whole, variable->whole);
        if (is_own_parameter ? strings_have(&words, decl->name)
                             : is_type && decl == decl->entity && strings_have(&words, decl->qualified)) {
            needs_add_decl(needs, decl);
        }
    }
    strings_free(&words);
}

static void write_text(Pieces *out, const char *text) {
    array_push(out, {.text = text});
}

void needs_write_headers(const TextNeeds *needs, Pieces *out, Arena *arena) {
    array_each (header, &needs->headers) {
        write_text(out, arena_format(arena, "#include <%s>\n", *header));
    }
    array_each (decl, &needs->graph->decls) {
        if (needs->headers.count && (*decl)->kind == DECL_OTHER &&
            string_equal(lexical_spelling((*decl)->source, (*decl)->whole, arena), "using namespace std ;")) {
            write_text(out, "using namespace std;\n");
            return;
        }
    }
}

/* A method whose statements are restated elsewhere. Its marks would keep it for ever. */
static bool is_left_behind(const TextNeeds *needs, const Decl *class, const Decl *member) {
    bool is_left = member->kind == DECL_METHOD && !decl_is(member, DECL_IS_DEVICE | DECL_IS_VIRTUAL) &&
                   source_has_mark(member->source, member->body);
    array_each (named, &needs->named) {
        is_left &= *named != member->entity;
    }
    array_each (use, &member->entity->uses) {
        is_left &= (*use)->source != class->source || !span_contains(class->whole, (*use)->span);
    }
    return is_left;
}

static void write_item(const TextNeeds *needs, const Decl *item, Pieces *out, Arena *arena) {
    const char *opening = "", *closing = "";
    for (const Decl *scope = item->kind == DECL_MACRO ? NULL : item->parent; scope; scope = scope->parent) {
        if (scope->kind == DECL_NAMESPACE && *scope->name) {
            opening = arena_format(arena, "namespace %s {\n%s", scope->name, opening);
            closing = arena_format(arena, "%s}\nusing namespace %s;\n", closing, scope->name);
        }
    }
    write_text(out, opening);
    Span rest = item->whole;
    array_each (member, &item->children) {
        if (item->kind == DECL_CLASS && is_left_behind(needs, item, *member)) {
            array_push(out, {.source = item->source, .span = {rest.start, (*member)->whole.start}});
            rest.start = (*member)->whole.end;
        }
    }
    array_push(out, {.source = item->source, .span = rest});
    write_text(out, arena_format(arena, "\n%s", closing));
}

void needs_write_items(const TextNeeds *needs, Pieces *out, Arena *arena) {
    for (int macros = 1; macros >= 0; macros--) {
        array_each (item, &needs->items) {
            if (((*item)->kind == DECL_MACRO) == macros) {
                write_item(needs, *item, out, arena);
            }
        }
    }
}

void needs_write_parameters(const TextNeeds *needs, Pieces *out, Arena *arena) {
    array_each (bound, &needs->parameters) {
        const Decl *parameter = bound->parameter;
        if (lexical_has(parameter->source, parameter->whole, "class typename")) {
            write_text(out, arena_format(arena, "using %s = %s;\n", bound->name, bound->argument));
        } else {
            array_push(out, {.text = arena_format(arena, "constexpr %s %s = %s;\n",
                                                  parameter->type->canonical, bound->name, bound->argument),
                             .mark = MARK_CAUSE});
        }
    }
    array_each (alias, &needs->aliases) {
        array_push(out, {.source = (*alias)->source, .span = (*alias)->whole});
        write_text(out, "\n");
    }
}

void needs_free(TextNeeds *needs) {
    strings_free(&needs->headers);
    array_free(&needs->items);
    array_free(&needs->parameters);
    array_free(&needs->aliases);
    array_free(&needs->named);
    array_free(&needs->visited);
    arena_free(&needs->arena);
}
