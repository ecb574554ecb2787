/* Drops parameters with their arguments, from every declaration, override, call and launch. Those that
 * nothing reads go together; one that always gets the same constant, or whose argument acts, goes alone. */
#include "passes/kit/conversion.h"
#include "passes/kit/meaning.h"

typedef struct Signature {
    Decls family;
    Codes calls;
    bool is_named_otherwise; /* as when its address is taken */
} Signature;

static bool is_candidate(const DeclGraph *graph, const Decl *function) {
    return decl_is_function(function) && function != graph->main && function->parameters.count &&
           !function->overrides.count &&
           !decl_is(function,
                    DECL_IS_OPERATOR | DECL_IS_VARIADIC | DECL_IS_SPECIALIZATION | DECL_OVERRIDES_SYSTEM);
}

/* As in `auto instance = &f<int>;`, where nothing uses the variable. */
static bool only_instantiates(const Use *use) {
    const Decl *owner = use->owner;
    return owner && owner->kind == DECL_GLOBAL && !owner->entity->uses.count &&
           lexical_is_only(owner->source, owner->type_span, "auto");
}

/* False if the parameters are not ours to change. The caller frees the Signature either way. */
static bool read_signature(const Decl *function, Signature *signature) {
    signature->family = meaning_family(function);
    bool is_defined = false;
    array_each (decl, &signature->family) {
        if ((*decl)->parameters.count != function->parameters.count) {
            return false;
        }
        is_defined |= !span_is_empty((*decl)->body);
        array_each (use, &(*decl)->uses) {
            const Code *call = use_call(*use);
            if (call) {
                array_push(&signature->calls, call);
            }
            signature->is_named_otherwise |= !call && !(*use)->is_guess && !only_instantiates(*use);
        }
    }
    return is_defined && (!signature->is_named_otherwise || decl_is(function, DECL_IS_KERNEL));
}

static void signature_free(Signature *signature) {
    array_free(&signature->family);
    array_free(&signature->calls);
}

static bool is_read(const Signature *signature, size_t index) {
    array_each (decl, &signature->family) {
        const Decl *parameter = (*decl)->parameters.items[index];
        if (parameter->uses.count ||
            lexical_has_bare(parameter->source, (Span){parameter->whole.end, (*decl)->whole.end},
                             parameter->name)) {
            return true;
        }
    }
    return false;
}

static const Code *argument_of(Rewrite *rewrite, const Code *call, size_t index) {
    Codes arguments = meaning_arguments(call, &rewrite->arena);
    return index < arguments.count ? arguments.items[index] : NULL;
}

static bool some_argument_acts(Rewrite *rewrite, const Signature *signature, size_t index) {
    array_each (call, &signature->calls) {
        const Code *argument = argument_of(rewrite, *call, index);
        if (argument && meaning_has_effects(rewrite->graph, argument->source, argument->span)) {
            return true;
        }
    }
    return false;
}

static bool put_constant(Rewrite *rewrite, const Signature *signature, const Decl *function, size_t index) {
    const Decl *parameter = function->parameters.items[index];
    const Code *value = NULL;
    array_each (call, &signature->calls) {
        const Code *argument = meaning_argument(rewrite->graph, *call, function, index, &rewrite->arena);
        if (!argument || !conversion_literal(argument, parameter->type, NULL, &rewrite->arena) ||
            (value && !string_equal(value->constant, argument->constant))) {
            return false;
        }
        value = argument;
    }
    if (!value || function->overriders.count || signature->is_named_otherwise ||
        meaning_is_written(parameter) || meaning_has_hidden_use(parameter)) {
        return false;
    }
    array_each (use, &parameter->uses) {
        rewrite_begin(rewrite, (*use)->source, (*use)->span);
        conversion_write(rewrite, value, parameter->type, (*use)->code);
    }
    return true;
}

static void drop_arguments(Rewrite *rewrite, const Code *call, Selection selection) {
    Codes arguments = meaning_arguments(call, &rewrite->arena);
    const Decl *variable = call->owner;
    /* `T a();` would declare a function. */
    if (rewrite_delete_codes(rewrite, &arguments, selection) && call->kind == CODE_CONSTRUCTION && variable &&
        decl_is_variable(variable) && span_contains(call->span, variable->name_span)) {
        rewrite_delete(rewrite, call->source, variable->initializer);
    }
}

static bool drop(Rewrite *rewrite, const Signature *signature, Selection selection) {
    bool is_empty = false;
    array_each (decl, &signature->family) {
        Spans items = {0};
        array_each (parameter, &(*decl)->parameters) {
            array_push(&items, (*parameter)->whole);
        }
        is_empty = rewrite_delete_items(rewrite, (*decl)->source, &items, selection);
        array_free(&items);
    }
    array_each (call, &signature->calls) {
        drop_arguments(rewrite, *call, selection);
    }
    /* The array of arguments that cudaLaunchKernel takes would no longer match. */
    return is_empty || !signature->is_named_otherwise || signature->calls.count;
}

static bool drop_unread(Rewrite *rewrite, const Decl *function) {
    Signature signature = {0};
    Selection selection = 0;
    if (is_candidate(rewrite->graph, function) && read_signature(function, &signature)) {
        for (size_t i = 0; i < function->parameters.count; i++) {
            selection |=
                is_read(&signature, i) || some_argument_acts(rewrite, &signature, i) ? 0 : selection_of(i);
        }
    }
    bool is_sound = selection && drop(rewrite, &signature, selection);
    signature_free(&signature);
    return is_sound;
}

static bool drop_one(Rewrite *rewrite, const Decl *parameter) {
    const Decl *function = parameter->parent;
    if (parameter->kind != DECL_PARAMETER || !function || function != function->entity ||
        !is_candidate(rewrite->graph, function)) {
        return false;
    }
    size_t index = 0;
    while (index < function->parameters.count && function->parameters.items[index] != parameter) {
        index++;
    }
    Signature signature = {0};
    bool is_sound = index < function->parameters.count && read_signature(function, &signature) &&
                    (!is_read(&signature, index) || put_constant(rewrite, &signature, function, index)) &&
                    drop(rewrite, &signature, selection_of(index));
    rewrite->preserves =
        is_sound && !some_argument_acts(rewrite, &signature, index) ? PRESERVES_EFFECTS : PRESERVES_NOTHING;
    signature_free(&signature);
    return is_sound;
}

static void propose_unread(const PassInput *input, Proposals *out) {
    rewrite_entities(input, out, drop_unread);
}

static void propose_singly(const PassInput *input, Proposals *out) {
    rewrite_entities(input, out, drop_one);
}

const Pass pass_unread_parameters = {.name = "unread-parameters",
                                     .style = PASS_TIDY,
                                     .preserves = PRESERVES_EFFECTS,
                                     .propose = propose_unread};
const Pass pass_parameters = {.name = "parameters", .propose = propose_singly};
