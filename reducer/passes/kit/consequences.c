/* What else must go when something goes. A use is mended at the smallest place that allows it: an expression
 * becomes a value, else its statement goes, else the declaration that holds it, whose uses are mended in
 * turn. */
#include "analysis/graph/liveness.h"
#include "passes/kit/cut.h"
#include "program/lexical.h"

static void remove_statement(Cut *cut, const Code *statement, Span cause);

static bool type_is_gone(const Cut *cut, const Type *type) {
    const Decl *decl = graph_declared(cut->context->graph, type->declared);
    return decl && cut_has_removed(cut, decl->source, decl->whole);
}

static void orphan_uses(Cut *cut, const Decl *entity) {
    array_each (use, &entity->uses) {
        array_push(&cut->orphans, *use);
    }
}

static const Code *declaring_statement(const Cut *cut, const Decl *local) {
    const Code *code = graph_code_at(cut->context->graph, local->source, local->name_span);
    while (code && code_is_expression(code) && !code_is_statement(code)) {
        code = code->parent;
    }
    return code;
}

static void remove_local(Cut *cut, const Decl *local) {
    const Code *statement = declaring_statement(cut, local);
    if (statement && statement->kind == CODE_DECLARATION && !span_is_empty(local->group)) {
        cut_delete_decl(cut, local);
        orphan_uses(cut, local);
    } else if (statement) {
        remove_statement(cut, statement->role == ROLE_HEADER ? statement->parent : statement,
                         local->name_span);
    }
}

/* The text of a class in `struct {...} a;`, or of one of the things that a macro declares, is its parent's.
 */
static bool is_embedded(const Decl *decl) {
    return decl->parent &&
           (span_equal(decl->parent->whole, decl->whole) ||
            (decl->parent->kind >= DECL_ALIAS && decl->kind <= DECL_ENUM && !decl_function(decl)));
}

static void remove_entity(Cut *cut, const Decl *decl) {
    const Decl *entity = decl->entity;
    if (entity->kind == DECL_LOCAL) {
        remove_local(cut, entity);
        return;
    }
    /* One macro may declare two things and another define them, each within the text of the other. */
    if (decls_have(&cut->removing, entity)) {
        return;
    }
    array_push(&cut->removing, entity);
    bool is_new = false;
    array_each (slot, &entity->redeclarations) {
        const Decl *own = *slot;
        is_new |=
            !cut_has_removed(cut, own->source, span_is_empty(own->name_span) ? own->whole : own->name_span);
        if (is_embedded(own)) {
            remove_entity(cut, own->parent);
        }
        cut_delete_decl(cut, own);
    }
    cut->removing.count--;
    Decls gone = {0};
    if (is_new) {
        array_push(&gone, entity);
    }
    for (size_t i = 0; i < gone.count; i++) {
        const Decl *member = gone.items[i]->entity;
        orphan_uses(cut, member);
        array_each (outside, &member->redeclarations) {
            cut_delete_decl(cut, *outside);
        }
        array_each (child, &gone.items[i]->children) {
            if (decl_item(*child) == *child && (*child)->kind != DECL_MACRO &&
                (*child)->kind != DECL_NAMESPACE) {
                array_push(&gone, *child);
            }
        }
    }
    array_free(&gone);
    for (size_t i = 0; is_new && i < entity->overriders.count; i++) {
        remove_entity(cut, entity->overriders.items[i]);
    }
}

const char *cut_default_return(Cut *cut, const Decl *function) {
    const Type *type = function->type;
    if (type->kind == TYPE_VOID || function == cut->context->graph->main) {
        return "";
    }
    Span written = function->type_span;
    bool is_deduced =
        string_starts(function->source->text + written.start, "auto") && !span_is_empty(written);
    const char *value = is_deduced ? type->zero : type_default(type);
    return value && !type->is_reference && !type_is_gone(cut, type)
               ? arena_format(&cut->arena, "return %s;", value)
               : NULL;
}

static void remove_return(Cut *cut, const Code *statement) {
    const Decl *function = decl_function(statement->owner);
    const char *text = function && !code_lambda_around(statement) ? cut_default_return(cut, function) : "";
    if (!text) {
        remove_entity(cut, function);
    } else {
        cut_replace(cut, statement->source, statement->span,
                    *text                            ? text
                    : statement->role == ROLE_BRANCH ? ";"
                                                     : NULL);
    }
}

static void orphan_locals(Cut *cut, const Code *statement) {
    const Decl *function = decl_function(statement->owner);
    for (size_t i = 0; function && i < function->children.count; i++) {
        if (span_contains(statement->span, function->children.items[i]->whole)) {
            orphan_uses(cut, function->children.items[i]);
        }
    }
}

static bool is_only_branch(const Code *statement) {
    const Code *parent = statement->parent;
    if (statement->role != ROLE_BRANCH || !parent || (parent->kind != CODE_IF && parent->kind != CODE_LOOP)) {
        return false;
    }
    size_t branches = 0;
    array_each (child, &parent->children) {
        branches += (*child)->role == ROLE_BRANCH;
    }
    return branches == 1 && code_is_statement(parent);
}

/* `cause` is what the statement cannot do without. A call of the call path that can do without it stays. */
static void remove_statement(Cut *cut, const Code *statement, Span cause) {
    if (!statement || cut_has_removed(cut, statement->source, statement->span)) {
        return;
    }
    const Source *source = statement->source;
    const Code *site = cut_context_call_in(cut->context, source, statement->span);
    if (statement->kind == CODE_DECLARATION || site) {
        orphan_locals(cut, statement);
    }
    if (site && site != statement && !span_overlaps(site->span, cause) && statement->kind != CODE_RETURN) {
        cut_delete(cut, source, (Span){statement->span.start, site->span.start});
        cut_replace(cut, source, (Span){site->span.end, statement->span.end},
                    code_is_statement(site) ? NULL : ";");
    } else if (statement->kind == CODE_RETURN) {
        remove_return(cut, statement);
    } else if (is_only_branch(statement) &&
               !cut_context_call_in(cut->context, source, statement->parent->span)) {
        remove_statement(cut, statement->parent, cause);
    } else if (statement->role == ROLE_BRANCH) {
        cut_replace(cut, source, statement->span, ";");
    } else {
        cut_delete(cut, source, statement->span);
    }
}

/* A null pointer is a last resort, for the statements that must stay. */
static bool may_be_null(const Cut *cut, const Code *code) {
    const Code *statement = code_statement(code);
    return statement && (statement->kind == CODE_RETURN ||
                         cut_context_call_in(cut->context, code->source, statement->span));
}

static const char *stand_in(Cut *cut, const Code *code) {
    const Code *parent = code->parent;
    if (!code_is_expression(code) || code->is_place || code->kind == CODE_ASSIGNMENT ||
        cut_context_call_in(cut->context, code->source, code->span) || type_is_gone(cut, code->type)) {
        return NULL;
    }
    if (code->constant) {
        return code->constant[0] == '-' ? arena_format(&cut->arena, "(%s)", code->constant) : code->constant;
    }
    if (parent && code->role == ROLE_HEADER) {
        return parent->kind == CODE_IF && cut_context_call_in(cut->context, code->source, parent->span)
                   ? "1"
                   : NULL;
    }
    if ((parent && parent->kind == CODE_MEMBER) ||
        (code->converted->kind == TYPE_POINTER && !may_be_null(cut, code))) {
        return NULL;
    }
    return code_default(code);
}

static bool remove_listed(Cut *cut, const Decl *decl, const Spans *items, Span span) {
    array_each (item, items) {
        if (span_contains(*item, span)) {
            cut_delete_item(cut, decl->source, *item);
            return true;
        }
    }
    return false;
}

/* What libclang does not show, such as an explicit instantiation, reaches from one semicolon to the next. */
static void remove_unknown_declaration(Cut *cut, const Source *source, Span span) {
    static const char borders[] = "; { }";
    size_t first = lexical_index(source, span.start), end = first;
    while (first > 0 && !lexical_is(source, first - 1, borders) &&
           !lexical_token(source, first - 1)->in_directive) {
        first--;
    }
    while (lexical_token(source, end) && !lexical_is(source, end, borders)) {
        end++;
    }
    if (lexical_is(source, end, ";") && !lexical_token(source, first)->in_directive) {
        cut_delete(cut, source, lexical_span(source, first, end + 1));
    }
}

static void remove_from_declaration(Cut *cut, const Decl *owner, const Source *source, Span span) {
    while (owner && (owner->kind == DECL_PARAMETER || owner->kind == DECL_TEMPLATE_PARAMETER)) {
        owner = owner->parent;
    }
    if (!owner || owner->kind < DECL_CLASS) {
        remove_unknown_declaration(cut, source, span);
    } else if (owner->kind != DECL_MACRO && !span_contains(owner->body, span) &&
               !remove_listed(cut, owner, &owner->bases, span) &&
               !remove_listed(cut, owner, &owner->member_initializers, span)) {
        remove_entity(cut, owner);
    }
}

static void mend(Cut *cut, const Use *use) {
    const Code *code = use->code;
    if (code && code->kind == CODE_DECLARATION && use->owner && use->owner->kind == DECL_LOCAL) {
        remove_local(cut, use->owner);
        return;
    }
    for (; code && code->role != ROLE_BODY; code = code->parent) {
        if (code_is_statement(code)) {
            remove_statement(cut, code, use->span);
            return;
        }
        const char *value = stand_in(cut, code);
        if (value) {
            cut_replace(cut, code->source, code->span, value);
            return;
        }
        if (code->role == ROLE_INITIALIZER && code->owner && code->owner->kind == DECL_LOCAL) {
            break;
        }
    }
    remove_from_declaration(cut, code ? code->owner : use->owner, use->source, use->span);
}

/* A guess is acted on only if nothing else of that name could be meant. */
static bool is_certain(const DeclGraph *graph, const Use *use) {
    return !use->is_guess || (!use->is_implicit && graph_uses_in(graph, use->source, use->span).count == 1);
}

static void mend_orphans(Cut *cut) {
    for (size_t i = 0; i < cut->orphans.count; i++) {
        const Use *use = cut->orphans.items[i];
        const Decl *target = use->target;
        if (!cut_has_removed(cut, use->source, use->span) && is_certain(cut->context->graph, use) &&
            (span_is_empty(target->name_span) || cut_has_removed(cut, target->source, target->name_span))) {
            mend(cut, use);
        }
    }
    cut->orphans.count = 0;
}

void cut_declaration(Cut *cut, const Decl *decl) {
    remove_entity(cut, decl);
    mend_orphans(cut);
}

void cut_statement(Cut *cut, const Code *statement) {
    remove_statement(cut, statement, (Span){0});
    mend_orphans(cut);
}

void cut_use(Cut *cut, const Source *source, Span name) {
    const DeclGraph *graph = cut->context->graph;
    if (!cut_has_removed(cut, source, name)) {
        mend(cut, &(Use){.source = source,
                         .span = name,
                         .owner = graph_decl_at(graph, source, name),
                         .code = graph_code_at(graph, source, name)});
        mend_orphans(cut);
    }
}

bool cut_body(Cut *cut, const Decl *function) {
    const char *ending = span_is_empty(function->body) ? NULL : cut_default_return(cut, function);
    if (!ending) {
        return false;
    }
    const Source *source = function->source;
    Span inside = {function->body.start + 1, function->body.end - 1};
    if (source->text[function->body.start] != '{') {
        cut_replace(cut, source, function->body, arena_format(&cut->arena, "{%s}", ending));
        return true;
    }
    cut_delete(cut, source, inside);
    if (*ending) {
        cut_replace(cut, source, (Span){inside.end, inside.end}, ending);
    }
    return true;
}
