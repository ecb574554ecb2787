#include "analysis/cause/definitions.h"

#include "analysis/cause/forwarding.h"
#include "analysis/cause/inputs.h"
#include "analysis/cause/terms.h"
#include "base/pattern.h"
#include "program/lexical.h"

/* Of functions that hand the address of a variable on to one another. */
enum { MOST_HANDOVERS = 3 };

typedef struct DefinitionSearch {
    const DeclGraph *graph;
    const Decl *variable;
    bool is_element; /* what it points to is meant, and not itself */
    unsigned handovers;
    TermDefinitions *found;
} DefinitionSearch;

static Definition *add(const DefinitionSearch *search, DefinitionKind kind, const Code *text,
                       const Code *site) {
    array_push(search->found, {.kind = kind,
                               .variable = search->variable,
                               .source = text->source,
                               .text = code_expression_span(text),
                               .function = decl_function(text->owner),
                               .site = site});
    return array_last(search->found);
}

/* The span is "= 1", "(1, 2)" or "{}". */
static void add_initializer(const DefinitionSearch *search, const Decl *owner, Span span) {
    const Source *source = owner->source;
    size_t first = lexical_index(source, span.start), end = lexical_index(source, span.end);
    size_t brackets = lexical_is(source, first, "=") ? 0 : 1;
    Span inside = lexical_span(source, first + 1, end - brackets);
    Codes codes = graph_codes_in(search->graph, source, inside);
    const Code *value = codes.count && span_contains(codes.items[0]->span, inside) ? codes.items[0] : NULL;
    if (value && value->kind != CODE_LIST && !(brackets && type_is_object(search->variable->type))) {
        add(search, DEFINED_BY_VALUE, value, value);
    } else {
        array_push(search->found, {.kind = DEFINED_BY_ARGUMENTS,
                                   .variable = search->variable,
                                   .source = source,
                                   .text = span,
                                   .function = decl_function(owner)});
    }
    array_last(search->found)->is_initial = true;
}

static void add_member_initializer(const DefinitionSearch *search, const Use *use) {
    array_each (initializer, &use->owner->member_initializers) {
        if (initializer->start == use->span.start) {
            add_initializer(search, use->owner, (Span){use->span.end, initializer->end});
        }
    }
}

/* In a template, a list has no type yet, and that of the variable which it initialises, or the function which
 * returns it, has a name.
 */
static bool makes(const DeclGraph *graph, const Code *list, const Decl *class) {
    if (type_is_object(list->type)) {
        return list->type->kind == TYPE_CLASS && graph_declared(graph, list->type->declared) == class;
    }
    size_t before = lexical_index(list->source, list->span.start) - 1;
    Uses uses = graph_uses_in(graph, list->source, lexical_span(list->source, before, before + 1));
    const Decl *made = uses.count                                          ? uses.items[0]->target
                       : list->role == ROLE_INITIALIZER                    ? list->owner
                       : list->parent && list->parent->kind == CODE_RETURN ? decl_function(list->owner)
                                                                           : NULL;
    return made && (made == class || lexical_has(made->source, made->type_span, class->name));
}

/* `Size size{640, 480}` and `{.width = 640}`. */
static void add_aggregates(const DefinitionSearch *search) {
    const Decl *field = search->variable, *class = field->scope;
    size_t index = 0;
    for (size_t i = 0; class && i < class->children.count && class->children.items[i] != field; i++) {
        index += class->children.items[i]->kind == DECL_FIELD;
    }
    array_each (slot, &search->graph->codes) {
        const Code *list = *slot;
        if (list->kind != CODE_LIST || !class || !makes(search->graph, list, class)) {
            continue;
        }
        for (size_t i = 0; i < list->children.count; i++) {
            const Code *item = list->children.items[i];
            size_t first = lexical_index(item->source, item->span.start);
            bool is_designated = lexical_is(item->source, first, ".") && item->children.count;
            if (is_designated ? lexical_is(item->source, first + 1, field->name) : i == index) {
                item = is_designated ? *array_last(&item->children) : item;
                add(search, DEFINED_BY_VALUE, item, item)->is_initial = true;
            }
        }
    }
}

/* In a template, a construction has no list of arguments yet, and only its brackets tell. May be NULL. */
static const Code *written_argument(const DeclGraph *graph, const Use *use, size_t index) {
    const Source *source = use->source;
    size_t open = lexical_index(source, use->span.end);
    open = lexical_is(source, open, "<") ? lexical_skip_angles(source, open) : open;
    Spans items = lexical_is(source, open, "( {") ? lexical_items(source, open, false) : (Spans){0};
    Codes codes = index < items.count ? graph_codes_in(graph, source, items.items[index]) : (Codes){0};
    const Code *argument =
        codes.count && span_equal(codes.items[0]->span, items.items[index]) ? codes.items[0] : NULL;
    array_free(&items);
    return argument && argument->parent ? argument : NULL;
}

static void add_argument(const DefinitionSearch *search, const Code *call, const Code *argument) {
    if (argument) {
        Definition *passed = add(search, DEFINED_BY_VALUE, argument, NULL);
        passed->call = call;
        passed->argument = argument;
        passed->is_initial = true;
    }
}

/* An operator that is a method is given its object first, unless it is called by its name. */
static size_t first_argument(const Decl *function, const Code *call) {
    return call && decl_is(function, DECL_IS_OPERATOR) &&
           (call->arguments.count > function->parameters.count || string_equal(function->name, "operator()"));
}

static void add_arguments_of(const DefinitionSearch *search, const Decl *function, size_t index) {
    array_each (use, &function->uses) {
        const Code *call = use_call(*use);
        size_t at = first_argument(function, call) + index;
        const Code *argument = call && at < call->arguments.count ? call->arguments.items[at] : NULL;
        if (!argument && function->kind == DECL_CONSTRUCTOR && !(*use)->is_guess &&
            !(call && call->arguments.count)) {
            argument = written_argument(search->graph, *use, index);
            call = argument ? argument->parent : NULL;
        }
        add_argument(search, call, code_forwards(call) ? NULL : argument);
        const Code *launcher = !call && decl_is(function, DECL_IS_KERNEL) ? (*use)->code : NULL;
        while (launcher && launcher->kind != CODE_CALL) {
            launcher = launcher->parent;
        }
        if (launched_kernel(launcher) == function && index < launch_arguments(launcher).count) {
            add_argument(search, launcher, launch_arguments(launcher).items[index]);
        }
    }
    for (size_t i = 0; decl_is(function, DECL_IS_KERNEL) && i < search->graph->codes.count; i++) {
        const Code *launch = search->graph->codes.items[i];
        if (launch_may_point_to(launch, function)) {
            add_argument(search, launch, launch->arguments.items[index]);
        }
    }
    for (size_t i = 0; function->kind == DECL_CONSTRUCTOR && i < search->graph->codes.count; i++) {
        const Code *call = search->graph->codes.items[i];
        add_argument(search, call, forwarding_argument(search->graph, call, function, index));
    }
}

/* The local that holds the lambda which is called; else NULL. The code may be NULL. */
static const Decl *lambda_called_by(const DeclGraph *graph, const Code *call) {
    const Code *first =
        call && call->kind == CODE_CALL && call->children.count ? call->children.items[0] : NULL;
    return first && first->span.start == call->span.start && decl_lambda(graph, first->target) ? first->target
                                                                                               : NULL;
}

static void add_arguments_of_lambda(const DefinitionSearch *search, const Decl *local) {
    const Code *lambda = decl_lambda(search->graph, local);
    const Source *source = lambda->source;
    Spans parameters =
        lexical_items(source, lexical_skip(source, lexical_index(source, lambda->span.start)), true);
    for (size_t i = 0; i < parameters.count; i++) {
        for (size_t k = 0;
             span_contains(parameters.items[i], search->variable->name_span) && k < local->uses.count; k++) {
            const Use *use = local->uses.items[k];
            const Code *call = use->code ? use->code->parent : NULL;
            add_argument(search, call,
                         lambda_called_by(search->graph, call) == local
                             ? written_argument(search->graph, use, i)
                             : NULL);
        }
    }
    array_free(&parameters);
}

static void add_arguments(const DefinitionSearch *search) {
    const Decl *function = search->variable->parent;
    if (decl_lambda(search->graph, function)) {
        add_arguments_of_lambda(search, function);
        return;
    }
    /* An operator on two objects serves all of its class, and no sample tells them apart. */
    bool is_traced =
        function &&
        (!decl_is(function, DECL_IS_OPERATOR) || type_is_scalar(search->variable->type) ||
         string_equal(function->name, "operator()") || string_equal(function->name, "operator[]"));
    for (size_t i = 0; is_traced && i < function->parameters.count; i++) {
        if (function->parameters.items[i] == search->variable) {
            add_arguments_of(search, function->entity, i);
            array_each (overridden, &function->entity->overrides) {
                add_arguments_of(search, *overridden, i);
            }
        }
    }
}

static void add_writes(const DefinitionSearch *search);

/* The variable, or with `is_address` its address, is an argument through which it may be written. */
static void add_handover(const DefinitionSearch *search, const Code *argument, bool is_address) {
    const Code *call = argument->parent;
    const Decl *callee = call->target;
    size_t index = code_argument_index(argument);
    bool is_object = type_is_object(search->variable->type);
    /* In a template, any argument looks as if it might be written. But C has no references. */
    bool takes_value =
        code_only_copies(call) || code_is_cuda_call(call) ||
        lexical_is_only(call->source, code_name_span(call), "memcpy memmove memset free printf fprintf");
    if (argument->converted->points_to_const || call->kind == CODE_LAUNCH ||
        (takes_value && !callee && !is_address && !is_object)) {
        return;
    }
    if (code_is_cuda_call(call) && !(call->name && strstr(call->name, "Memcpy"))) {
        if (is_address) {
            add(search, DEFINED_BY_CUDA_CALL, call, is_object ? call : argument)->call = call;
        }
    } else if (callee && !is_object && index < callee->parameters.count &&
               decl_is(callee, DECL_IS_DEFINITION) && search->handovers < MOST_HANDOVERS) {
        add_writes(&(DefinitionSearch){search->graph, callee->parameters.items[index], is_address,
                                       search->handovers + 1, search->found});
    } else if (string_equal(call->name, "move") && code_statement(call)) {
        const Code *statement = code_statement(call);
        add(search, DEFINED_OTHERWISE, code_is_compound(statement) ? call : statement, NULL);
    } else if (is_address || !is_object || code_is_statement(call)) {
        add(search, is_object && !callee ? DEFINED_BY_UPDATE : DEFINED_OTHERWISE, call, call)->callee =
            is_object ? NULL : callee;
    }
}

static const Code *outermost_cast(const Code *code) {
    while (code->parent && code_bare(code->parent) == code_bare(code)) {
        code = code->parent;
    }
    return code;
}

static void add_write(const DefinitionSearch *search, const Use *use) {
    const Code *place = outermost_cast(use->code);
    bool is_element = false, is_part = false;
    for (const Code *around; (around = place->parent); place = outermost_cast(around)) {
        bool is_member = around->kind == CODE_MEMBER && around->role != ROLE_CALLEE &&
                         !code_meaning(search->graph, around);
        if (!is_member && code_container(around) != code_bare(place)) {
            break;
        }
        is_element |= !is_member && !is_part;
        is_part |= is_member;
    }
    const Code *around = place->parent;
    if (!around) {
        return;
    }
    if (search->is_element && !is_element && term_is_output(place)) {
        add(search, DEFINED_BY_CUDA_CALL, around, place)->call = around;
    } else if (is_element != search->is_element) {
        bool fills = is_element && search->variable->type->kind == TYPE_CLASS && code_is_statement(around) &&
                     around->span.start == place->span.start &&
                     lexical_is(place->source, lexical_index(place->source, place->span.end), "=");
        if (fills) {
            add(search, DEFINED_OTHERWISE, around, around);
        }
    } else if (around->kind == CODE_ASSIGNMENT && around->children.count == 2 &&
               around->children.items[0] == place) {
        bool replaces =
            !is_part && lexical_is(place->source, lexical_index(place->source, place->span.end), "=");
        add(search, replaces ? DEFINED_BY_VALUE : DEFINED_BY_UPDATE,
            replaces ? around->children.items[1] : around, around);
    } else if (code_addressed(around) && outermost_cast(around)->role == ROLE_ARGUMENT) {
        add_handover(search, outermost_cast(around), true);
    } else if (use->may_write && place->role == ROLE_ARGUMENT) {
        add_handover(search, place, false);
    } else if (use->may_write && around->role == ROLE_CALLEE && code_is_statement(around->parent)) {
        add(search, DEFINED_BY_UPDATE, around->parent, around->parent);
    } else if (use->may_write && around->children.count == 1 &&
               lexical_has(around->source, around->span, "++ --")) {
        add(search, DEFINED_OTHERWISE, around, around);
    }
}

static void add_writes(const DefinitionSearch *search) {
    array_each (slot, &search->variable->uses) {
        const Use *use = *slot;
        if (use->owner && use->owner->kind == DECL_CONSTRUCTOR && !search->is_element) {
            add_member_initializer(search, use);
        }
        if (use->code && !use->is_implicit &&
            (use->code->kind == CODE_NAME || use->code->kind == CODE_MEMBER)) {
            add_write(search, use);
        }
    }
}

/* Of a function, or of a local that holds a lambda. */
static void add_results(const DefinitionSearch *search, const Decl *function) {
    const Code *own = decl_lambda(search->graph, function);
    Codes codes = graph_codes_in(search->graph, function->source, own ? own->span : function->body);
    array_each (code, &codes) {
        if ((*code)->kind == CODE_RETURN && (*code)->children.count == 1 &&
            code_lambda_around(*code) == own) {
            add(search, DEFINED_BY_VALUE, (*code)->children.items[0], (*code)->children.items[0]);
        }
    }
}

bool definition_seeks_extreme(const Definition *definition) {
    return definition->kind == DEFINED_BY_VALUE && (!definition->is_initial || definition_list(definition)) &&
           decl_is_variable(definition->variable) &&
           lexical_has(definition->source, definition->text, "min max fmin fmax fminf fmaxf MIN MAX") &&
           lexical_has(definition->source, definition->text, definition->variable->name);
}

const Decl *definitions_subject(const DeclGraph *graph, const Code *term) {
    while (code_container(term)) {
        term = code_container(term);
    }
    const Decl *lambda = lambda_called_by(graph, term);
    return lambda ? lambda : code_meaning(graph, term);
}

TermDefinitions definitions_of(const DeclGraph *graph, const Code *term) {
    TermDefinitions found = {0};
    const Decl *subject = definitions_subject(graph, term);
    DefinitionSearch search = {graph, subject, code_container(term) != NULL, 0, &found};
    /* What a lookup does inside is no part of the cause. */
    if (subject && decl_is_function(subject) && !search.is_element && !inputs_is_lookup(term)) {
        add_results(&search, subject);
        array_each (overrider, &subject->overriders) {
            add_results(&search, *overrider);
        }
    }
    if (lambda_called_by(graph, term)) {
        add_results(&search, subject);
        return found;
    }
    if (!subject || !decl_is_variable(subject)) {
        return found;
    }
    for (size_t i = 0; !search.is_element && i < subject->redeclarations.count; i++) {
        const Decl *decl = subject->redeclarations.items[i];
        if (!span_is_empty(decl->initializer) && decl->kind != DECL_PARAMETER) {
            add_initializer(&search, decl, decl->initializer);
        }
    }
    if (!search.is_element && subject->kind == DECL_PARAMETER) {
        add_arguments(&search);
    } else if (!search.is_element && subject->kind == DECL_FIELD) {
        add_aggregates(&search);
    }
    add_writes(&search);
    return found;
}

static bool hides(const Decl *other, const Decl *variable) {
    const Decl *function = decl_function(other);
    return other != variable && other->kind == DECL_LOCAL && function &&
           string_equal(other->name, variable->name) &&
           (variable->kind == DECL_FIELD
                ? function->entity->scope == variable->scope
                : variable->kind == DECL_GLOBAL || function == decl_function(variable));
}

TermDefinitions definitions_astray(const DeclGraph *graph, const Decl *variable) {
    TermDefinitions found = {0};
    for (size_t i = 0; variable->kind != DECL_PARAMETER && i < graph->decls.count; i++) {
        const Decl *other = graph->decls.items[i];
        DefinitionSearch search = {graph, other, false, 0, &found};
        if (hides(other, variable) && !span_is_empty(other->initializer)) {
            add_initializer(&search, other, other->initializer);
        }
        if (hides(other, variable)) {
            add_writes(&search);
        }
    }
    array_each (use, &variable->uses) {
        const Code *argument = (*use)->code ? outermost_cast((*use)->code) : NULL;
        const Decl *callee = argument && argument->role == ROLE_ARGUMENT ? argument->parent->target : NULL;
        size_t index = callee ? code_argument_index(argument) : 0;
        if (callee && index < callee->parameters.count &&
            !callee->parameters.items[index]->type->is_reference) {
            add_writes(&(DefinitionSearch){graph, callee->parameters.items[index], false, 0, &found});
        }
    }
    return found;
}

Codes definitions_releases(const Decl *variable) {
    Codes releases = {0};
    array_each (use, &variable->uses) {
        const Code *around = (*use)->code ? outermost_cast((*use)->code)->parent : NULL;
        if (around &&
            (around->name
                 ? pattern_search("Free|Destroy|^free$", around->name, NULL)
                 : lexical_is(around->source, lexical_index(around->source, around->span.start), "delete"))) {
            array_push(&releases, around);
        }
    }
    return releases;
}
