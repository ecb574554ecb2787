/* Writes a main that goes straight to the failure. It stays where the old one was if the function can be seen
 * from there, so that the boundaries between units and libraries stay too. */
#include "passes/opening/reroot.h"

#include "passes/opening/trim.h"

static void write_text(EntryPoint *entry, const char *text) {
    array_push(&entry->pieces, {.text = text});
}

static bool is_in_template(const Decl *decl) {
    for (; decl; decl = decl->scope) {
        if (decl_is(decl, DECL_IS_TEMPLATE) || decl_is(decl->entity, DECL_IS_TEMPLATE)) {
            return true;
        }
    }
    return false;
}

/* For a header, a CUDA unit if there is one. */
static const Source *unit_for(const DeclGraph *graph, const Source *file) {
    const Unit *best = NULL;
    array_each (unit, &graph->units) {
        if (unit_reads(unit, file) && (!best || unit->source == file || (unit->is_cuda && !best->is_cuda))) {
            best = unit;
        }
    }
    return best ? best->source : file;
}

static void remove_main(Cut *cut) {
    if (cut->context->graph->main) {
        cut_delete_decl(cut, cut->context->graph->main);
    }
}

/* Counts and sizes of 1 make valid launches and allocations, where 0 does not. */
static const char *harmless_value(const Type *type) {
    Type value = *type;
    value.is_reference = false;
    return type->kind == TYPE_INTEGER ? "1" : type->kind == TYPE_DEPENDENT ? NULL : type_default(&value);
}

static const char *declare(Cut *cut, const Type *type, const char *name, EntryPoint *entry) {
    const Decl *class = graph_declared(cut->context->graph, type->declared);
    if (class) {
        array_push(&entry->needs, class);
    }
    const char *value = harmless_value(type);
    return value ? arena_format(&cut->arena, "    %s %s = %s;\n", type->canonical, name, value) : NULL;
}

static bool declare_inputs(Cut *cut, const Trim *trim, const Decl *function, EntryPoint *entry) {
    array_each (slot, &cut->context->graph->decls) {
        const Decl *decl = *slot;
        bool is_input = (decl->kind == DECL_PARAMETER && decl->parent == function) ||
                        (decl->kind == DECL_FIELD && decl->scope == function->scope);
        if (is_input && slice_needs(trim->slice, decl)) {
            const char *declaration = declare(cut, decl->type, decl->name, entry);
            if (!declaration) {
                return false;
            }
            write_text(entry, declaration);
        }
    }
    return true;
}

static void copy_statement(const Trim *trim, const Code *code, EntryPoint *entry) {
    uint32_t done = code->span.start;
    write_text(entry, "    ");
    array_each (change, &trim->plain_arguments) {
        if (change->source == code->source && span_contains(code->span, change->span)) {
            array_push(&entry->pieces, {code->source, {done, change->span.start}, NULL, 0, MARK_NONE});
            array_push(&entry->pieces, {code->source, change->span, change->text, 0, MARK_NONE});
            done = change->span.end;
        }
    }
    array_push(&entry->pieces, {code->source, {done, code->span.end}, NULL, 0, MARK_NONE});
    write_text(entry, code->source->text[code->span.end - 1] == ';' ? "\n" : ";\n");
}

static void open_namespaces(Cut *cut, const Decl *function, EntryPoint *entry) {
    for (const Decl *scope = function->parent; scope; scope = scope->parent) {
        if (scope->kind == DECL_NAMESPACE && *scope->name) {
            write_text(entry, arena_format(&cut->arena, "    using namespace %s;\n", scope->qualified));
            array_push(&entry->needs, scope);
        }
    }
}

bool reroot_hold(Cut *cut, EntryPoint *entry) {
    const CutContext *context = cut->context;
    const CallSite *site = &context->call_path.items[0];
    const Decl *function = site->owner;
    if (!site->code || !function->body_code || function == context->graph->main || is_in_template(function)) {
        return false;
    }
    Trim trim = trim_new(context, (Trimming){1, NEED_DECLARATIONS, true});
    entry->unit = unit_for(context->graph, function->source);
    write_text(entry, "\nint main() {\n");
    open_namespaces(cut, function, entry);
    bool possible = declare_inputs(cut, &trim, function, entry);
    Codes remains = trim_kept_code(context, &trim, function);
    array_each (code, &remains) {
        copy_statement(&trim, *code, entry);
    }
    write_text(entry, "}\n");
    possible &= remains.count > 0;
    remove_main(cut);
    array_free(&remains);
    trim_free(&trim);
    return possible;
}

/* The statements that call the function, or NULL. */
static const char *write_call(Cut *cut, const Decl *function, EntryPoint *entry) {
    Text variables = {0}, arguments = {0};
    bool possible = true;
    for (size_t i = 0; possible && i < function->parameters.count; i++) {
        const Type *type = function->parameters.items[i]->type;
        const char *value = harmless_value(type);
        possible = value != NULL;
        if (possible && type->is_reference && !type->is_const) {
            value = arena_format(&cut->arena, "argument%zu", i);
            text_add(&variables, declare(cut, type, value, entry));
        }
        text_format(&arguments, "%s%s", i ? ", " : "", possible ? value : "");
    }
    const char *callee = function->qualified;
    if (function->kind == DECL_CONSTRUCTOR) {
        callee = function->scope->qualified;
    } else if (function->kind == DECL_METHOD && !decl_is(function, DECL_IS_STATIC)) {
        possible &= function->scope->type->zero != NULL;
        callee =
            possible ? arena_format(&cut->arena, "%s.%s", function->scope->type->zero, function->name) : "";
        array_each (member, &function->scope->children) {
            if ((*member)->kind == DECL_CONSTRUCTOR) {
                array_push(&entry->needs, *member);
            }
        }
    }
    const char *call = arena_format(&cut->arena, "{\n%s    %s(%s);\n}", text_string(&variables), callee,
                                    text_string(&arguments));
    text_free(&variables);
    text_free(&arguments);
    return possible ? call : NULL;
}

static bool main_sees(const DeclGraph *graph, const Decl *function) {
    array_each (unit, &graph->units) {
        array_each (decl, &function->entity->redeclarations) {
            if (graph->main && unit->source == graph->main->source && unit_reads(unit, (*decl)->source) &&
                ((*decl)->source != unit->source || (*decl)->whole.start < graph->main->whole.start)) {
                return !span_is_empty(graph->main->body);
            }
        }
    }
    return false;
}

bool reroot_call(Cut *cut, size_t site, EntryPoint *entry) {
    const DeclGraph *graph = cut->context->graph;
    const Decl *function = cut->context->call_path.items[site].owner;
    bool is_member = function->kind != DECL_FUNCTION;
    if (function == graph->main || !decl_is_function(function) || function->kind == DECL_DESTRUCTOR ||
        is_in_template(function) || !decl_is(function, DECL_IS_PUBLIC) ||
        (is_member && (!function->scope || function->scope->kind != DECL_CLASS))) {
        return false;
    }
    const char *body = write_call(cut, function, entry);
    if (body && main_sees(graph, function)) {
        cut_replace(cut, graph->main->source, graph->main->body, body);
    } else if (body) {
        remove_main(cut);
        entry->unit = unit_for(graph, function->source);
        write_text(entry, arena_format(&cut->arena, "\nint main() %s\n", body));
    }
    return body != NULL;
}

bool reroot_global(Cut *cut, size_t site, EntryPoint *entry) {
    const CallPath *call_path = &cut->context->call_path;
    const Decl *constructor = call_path->items[site].owner, *global = array_last(call_path)->owner;
    if (constructor->kind != DECL_CONSTRUCTOR || constructor->parameters.count || !constructor->scope ||
        is_in_template(constructor) || global->kind != DECL_GLOBAL || !span_is_empty(global->qualifier)) {
        return false;
    }
    cut_replace(cut, global->source, global->whole,
                arena_format(&cut->arena, "%s %s;", constructor->scope->qualified, global->name));
    entry->unit = unit_for(cut->context->graph, global->source);
    if (global->parent) {
        array_push(&entry->needs, global->parent);
    }
    return true;
}

void reroot_empty_main(Cut *cut, EntryPoint *entry) {
    const DeclGraph *graph = cut->context->graph;
    if (graph->main) {
        cut_body(cut, graph->main);
    } else {
        entry->unit = unit_for(graph, array_last(&cut->context->call_path)->owner->source);
        write_text(entry, "\nint main() {}\n");
    }
}

void entry_point_add_roots(const EntryPoint *entry, Liveness *liveness) {
    array_each (decl, &entry->needs) {
        liveness_add(liveness, *decl);
    }
    array_each (piece, &entry->pieces) {
        if (!piece->text) {
            liveness_add_uses(liveness, piece->source, piece->span);
        }
    }
}

void entry_point_propose(const EntryPoint *entry, Proposals *out) {
    if (!entry->pieces.count) {
        return;
    }
    uint32_t end = (uint32_t)entry->unit->size;
    proposals_rewrite(out, entry->unit, (Span){end, end});
    array_each (piece, &entry->pieces) {
        if (piece->text) {
            proposals_write_for(out, piece->text, piece->source, piece->span);
        } else {
            proposals_copy(out, piece->source, piece->span);
        }
    }
}

void entry_point_free(EntryPoint *entry) {
    array_free(&entry->pieces);
    array_free(&entry->needs);
}
