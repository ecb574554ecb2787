/* Each kind of item is copied from all Parses, sorted by its place, and rid of the duplicates that shared
 * headers bring. What holds what then follows from the spans alone. */
#include "analysis/link/link.h"

#include "base/map.h"
#include "program/lexical.h"

/* Finds the Program's file for a Parse's, which has the same bytes but may be another Program's. */
typedef struct Rebinder {
    const Program *program;
    const Source *from, *to;
} Rebinder;

static const Source *rebind(Rebinder *rebinder, const Source *source) {
    if (source != rebinder->from) {
        rebinder->from = source;
        rebinder->to = program_source(rebinder->program, source->path);
    }
    return rebinder->to;
}

static int compare_numbers(size_t left, size_t right) {
    return (left > right) - (left < right);
}

int graph_compare(const Source *left, Span left_span, const Source *right, Span right_span) {
    return left == right ? span_compare(left_span, right_span) : strcmp(left->path, right->path);
}

static int compare_identities(const Decl *left, const Decl *right) {
    Span one = {left->name_span.start, 0}, other = {right->name_span.start, 0};
    int order = graph_compare(left->source, one, right->source, other);
    order = order ? order : compare_numbers(left->kind, right->kind);
    return order ? order : strcmp(left->name, right->name);
}

/* Until the lists are final, `index` is the order of reading, which makes every sort stable. */
static int compare_names(const void *left_slot, const void *right_slot) {
    const Decl *left = *(const Decl *const *)left_slot, *right = *(const Decl *const *)right_slot;
    int order = compare_identities(left, right);
    return order ? order : compare_numbers(left->index, right->index);
}

static int compare_decls(const void *left_slot, const void *right_slot) {
    const Decl *left = *(const Decl *const *)left_slot, *right = *(const Decl *const *)right_slot;
    int order = graph_compare(left->source, left->whole, right->source, right->whole);
    return order ? order : compare_numbers(left->index, right->index);
}

static int compare_codes(const void *left_slot, const void *right_slot) {
    const Code *left = *(const Code *const *)left_slot, *right = *(const Code *const *)right_slot;
    int order = graph_compare(left->source, left->span, right->source, right->span);
    return order ? order : compare_numbers(left->index, right->index);
}

static int compare_uses(const void *left_slot, const void *right_slot) {
    const Use *left = *(const Use *const *)left_slot, *right = *(const Use *const *)right_slot;
    int order = graph_compare(left->source, left->span, right->source, right->span);
    return order ? order : compare_numbers(left->target->index, right->target->index);
}

static int compare_system_uses(const void *left_slot, const void *right_slot) {
    const SystemUse *left = left_slot, *right = right_slot;
    int order = graph_compare(left->source, left->span, right->source, right->span);
    order = order ? order : strcmp(left->name, right->name);
    return order ? order
                 : strcmp(left->provider ? left->provider : "", right->provider ? right->provider : "");
}

static void *copy_into(Arena *arena, const void *item, size_t size) {
    return memcpy(arena_new(arena, size), item, size);
}

static void collect_decls(LinkedGraph *linked, Rebinder *rebinder) {
    Decls all = {0};
    array_each (parse, &linked->parses) {
        array_each (parsed, &(*parse)->decls) {
            ParsedDecl *copy = copy_into(&linked->arena, parsed, sizeof *parsed);
            copy->decl.source = rebind(rebinder, parsed->decl.source);
            copy->decl.index = all.count;
            array_push(&all, &copy->decl);
        }
    }
    array_sort(&all, compare_names);
    array_each (decl, &all) {
        Decl *twin = linked->graph.by_name.count ? (Decl *)*array_last(&linked->graph.by_name) : NULL;
        if (twin && compare_identities(twin, *decl) == 0) {
            twin->flags |= (*decl)->flags;
            twin->whole = span_union(twin->whole, (*decl)->whole);
        } else {
            array_push(&linked->graph.by_name, *decl);
            array_push(&linked->graph.decls, *decl);
        }
    }
    array_free(&all);
    array_sort(&linked->graph.decls, compare_decls);
}

static void nest_decls(DeclGraph *graph) {
    const Decl *previous = NULL;
    for (size_t i = 0; i < graph->decls.count; i++) {
        Decl *decl = (Decl *)graph->decls.items[i], *parent = (Decl *)previous;
        while (parent && (parent->source != decl->source || !span_contains(parent->whole, decl->whole))) {
            parent = (Decl *)parent->parent;
        }
        decl->index = i;
        decl->parent = decl->scope = parent;
        previous = decl;
        if (!parent) {
            continue;
        }
        array_push(&parent->children, decl);
        if (decl->kind == DECL_PARAMETER && span_contains(parent->parameter_list, decl->whole)) {
            array_push(&parent->parameters, decl);
        } else if (decl->kind == DECL_TEMPLATE_PARAMETER &&
                   span_contains(parent->template_header, decl->whole)) {
            array_push(&parent->template_parameters, decl);
        }
    }
}

static void join_redeclarations(DeclGraph *graph) {
    Map entities = {0};
    array_each (decl, &graph->decls) {
        const char *symbol = ((const ParsedDecl *)*decl)->symbol;
        const Decl *known = symbol ? map_get(&entities, symbol) : NULL;
        if (symbol &&
            (!known || (!decl_is(known, DECL_IS_DEFINITION) && decl_is(*decl, DECL_IS_DEFINITION)))) {
            map_put(&entities, symbol, (void *)*decl);
        }
    }
    array_each (slot, &graph->decls) {
        Decl *decl = (Decl *)*slot;
        const char *symbol = ((const ParsedDecl *)decl)->symbol;
        Decl *entity = symbol ? map_get(&entities, symbol) : decl;
        decl->entity = entity;
        array_push(&entity->redeclarations, decl);
        if (decl == entity && decl->kind == DECL_FUNCTION && string_equal(decl->qualified, "main") &&
            decl_is(decl, DECL_IS_DEFINITION)) {
            graph->main = decl;
        }
    }
    map_free(&entities, NULL);
}

static void add_once(Decls *list, const Decl *decl) {
    array_each (known, list) {
        if (*known == decl) {
            return;
        }
    }
    array_push(list, decl);
}

/* libclang does not say which template a variable specializes. It is the latest of that name. */
static void relate_variable_templates(const DeclGraph *graph) {
    Map templates = {0};
    array_each (slot, &graph->decls) {
        Decl *decl = (Decl *)*slot;
        const Source *source = decl->source;
        if (decl->kind != DECL_GLOBAL ||
            !lexical_is(source, lexical_index(source, decl->whole.start), "template")) {
            continue;
        }
        if (lexical_is(source, lexical_index(source, decl->name_span.end), "<")) {
            decl->flags |= DECL_IS_SPECIALIZATION;
            decl->primary = map_get(&templates, decl->qualified);
        } else {
            map_put(&templates, decl->qualified, (Decl *)decl->entity);
        }
    }
    map_free(&templates, NULL);
}

/* A macro that writes a class and the head of one of its methods, as TEST(a, b) {...} does, puts the class
 * within the text of that method. The class then moves out, so that scopes never form a circle. */
static void enter_scope(Decl *member, const Decl *class) {
    for (Decl *link = (Decl *)class; link; link = (Decl *)link->scope) {
        if (link->scope == member) {
            link->scope = member->scope;
        }
    }
    member->scope = class == member ? member->scope : class;
}

static bool overrides(const Decl *method, const Decl *other) {
    array_each (overridden, &method->overrides) {
        if (overrides(*overridden, other)) {
            return true;
        }
    }
    return method == other;
}

static void relate(DeclGraph *graph, Decl *decl) {
    const ParsedDecl *parsed = (const ParsedDecl *)decl;
    Decl *entity = (Decl *)decl->entity;
    const Decl *scope = graph_declared(graph, parsed->scope),
               *primary = graph_declared(graph, parsed->primary);
    if (scope && scope->kind == DECL_CLASS && decl->kind <= DECL_FIELD) {
        enter_scope(decl, scope);
    }
    decl->primary = primary == entity ? NULL : primary;
    array_each (anchor, &parsed->overrides) {
        Decl *overridden = (Decl *)graph_declared(graph, *anchor);
        if (overridden && !overrides(overridden, entity)) {
            add_once(&entity->overrides, overridden);
            add_once(&overridden->overriders, entity);
        }
    }
    array_each (anchor, &parsed->bases) {
        const Decl *base = graph_declared(graph, *anchor);
        if (base) {
            add_once(&entity->base_classes, base);
        }
    }
}

static void add_instance(Decl *template, Instance instance) {
    array_each (known, &template->instances) {
        size_t same = 0;
        while (same < known->count && same < instance.count &&
               string_equal(known->arguments[same], instance.arguments[same])) {
            same++;
        }
        if (same == known->count && same == instance.count) {
            return;
        }
    }
    array_push(&template->instances, instance);
}

static void collect_instances(LinkedGraph *linked) {
    array_each (parse, &linked->parses) {
        array_each (parsed, &(*parse)->instances) {
            Decl *template = (Decl *)graph_declared(&linked->graph, parsed->template);
            if (template) {
                add_instance(template, parsed->instance);
            }
        }
    }
}

static void attach(DeclGraph *graph, Code *code) {
    Code *parent = graph->codes.count ? (Code *)*array_last(&graph->codes) : NULL;
    while (parent && (parent->source != code->source || !span_contains(parent->span, code->span))) {
        parent = (Code *)parent->parent;
    }
    if (parent && span_equal(parent->span, code->span)) {
        /* A macro's argument can have a different value at each of its uses, a header's code in each unit. */
        parent->constant = string_equal(parent->constant, code->constant) ? parent->constant : NULL;
        parent->is_place |= code->is_place;
        return;
    }
    code->index = graph->codes.count;
    code->parent = parent;
    code->owner = graph_decl_at(graph, code->source, code->span);
    code->target = graph_declared(graph, ((ParsedCode *)code)->target);
    array_push(&graph->codes, code);
    if (code->owner && decl_is_function(code->owner) && span_equal(code->owner->body, code->span)) {
        ((Decl *)code->owner)->body_code = code;
    }
    if (parent) {
        array_push(&parent->children, code);
    }
    if (parent && (code->role == ROLE_ARGUMENT || code->role == ROLE_CONFIGURATION)) {
        array_push(code->role == ROLE_ARGUMENT ? &parent->arguments : &parent->configuration, code);
    }
}

static void collect_codes(LinkedGraph *linked, Rebinder *rebinder) {
    Codes all = {0};
    array_each (parse, &linked->parses) {
        array_each (parsed, &(*parse)->codes) {
            ParsedCode *copy = copy_into(&linked->arena, parsed, sizeof *parsed);
            copy->code.source = rebind(rebinder, parsed->code.source);
            copy->code.index = all.count;
            array_push(&all, &copy->code);
        }
    }
    array_sort(&all, compare_codes);
    array_each (code, &all) {
        attach(&linked->graph, (Code *)*code);
    }
    array_free(&all);
}

static void collect_uses(LinkedGraph *linked, Rebinder *rebinder) {
    DeclGraph *graph = &linked->graph;
    array_each (parse, &linked->parses) {
        array_each (parsed, &(*parse)->uses) {
            Use use = parsed->use;
            use.source = rebind(rebinder, use.source);
            use.target = graph_declared(graph, parsed->target);
            if (use.target) {
                array_push(&graph->uses, copy_into(&linked->arena, &use, sizeof use));
            }
        }
        array_each (use, &(*parse)->system_uses) {
            array_push(&graph->system_uses, *use);
            array_last(&graph->system_uses)->source = rebind(rebinder, use->source);
        }
    }
}

/* A call that depends on a template parameter learns its target from the instantiations. */
static void resolve_call(const Use *use) {
    Code *call = (Code *)use_call(use);
    if (call && !call->target && !use->is_guess) {
        call->target = use->target;
        call->name = use->target->name;
    }
}

static void settle_uses(DeclGraph *graph) {
    array_sort(&graph->uses, compare_uses);
    size_t kept = 0;
    array_each (slot, &graph->uses) {
        Use *use = (Use *)*slot, *twin = kept ? (Use *)graph->uses.items[kept - 1] : NULL;
        if (twin && compare_uses((const void *)&twin, (const void *)&use) == 0) {
            twin->may_write |= use->may_write;
            twin->is_implicit &= use->is_implicit;
            continue;
        }
        use->owner = graph_decl_at(graph, use->source, use->span);
        use->code = graph_code_at(graph, use->source, use->span);
        array_push(&((Decl *)use->target)->uses, use);
        graph->uses.items[kept++] = use;
        resolve_call(use);
    }
    graph->uses.count = kept;
}

/* The same for a call of CUDA, which a stack must find by its name. */
static void name_cuda_call(const DeclGraph *graph, const SystemUse *use) {
    const Code *callee = name_is_of_cuda(use->name) ? graph_code_at(graph, use->source, use->span) : NULL;
    if (callee && callee->kind == CODE_NAME && callee->role == ROLE_CALLEE && callee->parent &&
        !callee->parent->name) {
        ((Code *)callee->parent)->name = use->name;
    }
}

static void settle_system_uses(DeclGraph *graph) {
    array_sort(&graph->system_uses, compare_system_uses);
    size_t kept = 0;
    array_each (use, &graph->system_uses) {
        if (!kept || compare_system_uses(&graph->system_uses.items[kept - 1], use) != 0) {
            graph->system_uses.items[kept++] = *use;
            name_cuda_call(graph, use);
        }
    }
    graph->system_uses.count = kept;
}

/* Such a variable exists only where it is used. `template <>` makes one that always does. */
static bool belongs_to_template(const Decl *variable) {
    const Source *source = variable->source;
    size_t first = lexical_index(source, variable->whole.start);
    if (lexical_is(source, first, "template")) {
        return !lexical_is(source, first + 2, ">");
    }
    for (; variable; variable = variable->scope) {
        if (variable->template_parameters.count) {
            return true;
        }
    }
    return false;
}

static bool runs_before_main(const DeclGraph *graph, const Decl *decl) {
    const Source *source = decl->source;
    for (size_t at = lexical_index(source, decl->whole.start);
         at < lexical_index(source, decl->name_span.start); at++) {
        if (lexical_is(source, at, "constexpr") || lexical_is(source, at, "constructor")) {
            return lexical_is(source, at, "constructor");
        }
    }
    if (decl->kind != DECL_GLOBAL || decl_is(decl, DECL_IS_DEVICE | DECL_IS_SHARED) ||
        belongs_to_template(decl)) {
        return false;
    }
    Codes codes = graph_codes_in(graph, decl->source, decl->whole);
    array_each (code, &codes) {
        if ((*code)->kind >= CODE_MACRO && (*code)->kind <= CODE_CONSTRUCTION && !(*code)->constant) {
            return true;
        }
    }
    return false;
}

static void collect_files(LinkedGraph *linked) {
    Map seen = {0};
    array_each (unit, &linked->graph.units) {
        array_each (file, &unit->closure) {
            if (!map_has(&seen, (*file)->path)) {
                map_put(&seen, (*file)->path, NULL);
                array_push(&linked->graph.files, *file);
            }
        }
    }
    map_free(&seen, NULL);
}

DeclGraph *graph_link(DeclGraph outline, Parses parses) {
    LinkedGraph *linked = memory_new(sizeof *linked);
    *linked = (LinkedGraph){.graph = outline, .parses = parses};
    DeclGraph *graph = &linked->graph;
    Rebinder rebinder = {.program = outline.program};
    collect_files(linked);
    collect_decls(linked, &rebinder);
    nest_decls(graph);
    join_redeclarations(graph);
    array_each (decl, &graph->decls) {
        relate(graph, (Decl *)*decl);
    }
    relate_variable_templates(graph);
    collect_instances(linked);
    collect_codes(linked, &rebinder);
    collect_uses(linked, &rebinder);
    settle_system_uses(graph);
    graph_settle_conditionals(linked);
    graph_guess_uses(linked);
    settle_uses(graph);
    array_each (decl, &graph->decls) {
        if (((*decl)->kind == DECL_GLOBAL || (*decl)->kind == DECL_FUNCTION) &&
            runs_before_main(graph, *decl)) {
            ((Decl *)*decl)->flags |= DECL_RUNS_BEFORE_MAIN;
        }
    }
    return graph;
}

static void free_decl(Decl *decl) {
    Decls *lists[] = {&decl->children,  &decl->parameters, &decl->template_parameters, &decl->redeclarations,
                      &decl->overrides, &decl->overriders, &decl->base_classes};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        array_free(lists[i]);
    }
    array_free(&decl->uses);
    array_free(&decl->instances);
}

void graph_delete(DeclGraph *graph) {
    LinkedGraph *linked = (LinkedGraph *)graph;
    array_each (decl, &graph->decls) {
        free_decl((Decl *)*decl);
    }
    array_each (slot, &graph->codes) {
        Code *code = (Code *)*slot;
        array_free(&code->children);
        array_free(&code->arguments);
        array_free(&code->configuration);
    }
    array_each (unit, &graph->units) {
        array_free(&unit->closure);
    }
    array_each (settled, &graph->settled) {
        array_free(&settled->untaken);
        array_free(&settled->directives);
    }
    array_free(&graph->settled);
    array_free(&graph->units);
    array_free(&graph->decls);
    array_free(&graph->codes);
    array_free(&graph->uses);
    array_free(&graph->system_uses);
    array_free(&linked->graph.by_name);
    array_free(&linked->graph.files);
    parses_free(&linked->parses);
    arena_free(&linked->arena);
    free(linked);
}
