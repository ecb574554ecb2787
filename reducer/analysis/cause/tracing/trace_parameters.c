/* Device code records no values, but a snapshot has those of the kernel's parameters. */
#include "analysis/cause/cause_private.h"
#include "analysis/cause/forwarding.h"
#include "analysis/cause/marks.h"
#include "analysis/cause/terms.h"
#include "analysis/cause/word_fields.h"

/* May be NULL. */
static const Decl *kernel_of(const Cause *cause) {
    const CauseRoot *root = cause->roots.items;
    return root && root->callers.count ? launched_kernel(root->callers.items[0]) : NULL;
}

/* NULL if the kernel has no such parameter. */
static const Decl *parameter_with(const Decl *kernel, NeededWord word) {
    size_t index = strtoull(word.owner, NULL, 10);
    return kernel && index < kernel->parameters.count ? kernel->parameters.items[index] : NULL;
}

/* The integer that is just this word: the parameter, or a field of it. May be NULL. */
static const Decl *integer_of(Cause *cause, const Decl *parameter, NeededWord word) {
    const Decl *holder = parameter;
    if (parameter && parameter->type->kind == TYPE_CLASS) {
        const Decl *class = graph_declared(cause->graph, parameter->type->declared);
        holder = word_place(cause->graph, word, "", class, &cause->arena).field;
    }
    return holder && holder->type->kind == TYPE_INTEGER ? holder : NULL;
}

const char *tracing_given_field(Cause *cause, const Code *term) {
    const Decl *kernel = kernel_of(cause);
    if (term->kind != CODE_MEMBER || !term->target || !code_runs_on_device(term) || code_container(term)) {
        return NULL;
    }
    array_each (text, &cause->failure->parameter_words) {
        NeededWord word = needed_word_from(*text);
        const Decl *parameter = parameter_with(kernel, word);
        if (integer_of(cause, parameter, word) == term->target &&
            !parameter_has_twin(cause->graph, parameter)) {
            return needed_word_number(
                word, strstr(term->type->canonical, "unsigned") ? READ_AS_UNSIGNED : READ_AS_SIGNED,
                &cause->arena);
        }
    }
    return NULL;
}

static bool is_named_as_size(const Cause *cause, const Decl *parameter) {
    bool is = false;
    array_each (value, &cause->values) {
        const Decl *variable = (*value)->variable;
        is |= variable && !(*value)->is_bystander && !code_runs_on_device((*value)->term) &&
              same_name(variable->name, parameter->name);
    }
    return is && parameter->type->kind == TYPE_INTEGER;
}

void trace_given_sizes(Cause *cause) {
    const Decl *kernel = kernel_of(cause);
    if (!kernel || !(cause->failure->traits & TRAIT_OVERRUNS)) {
        return;
    }
    array_each (parameter, &kernel->parameters) {
        if (is_named_as_size(cause, *parameter)) {
            array_push(&cause->given_sizes, *parameter);
        }
    }
    array_each (text, &cause->failure->parameter_words) {
        NeededWord word = needed_word_from(*text);
        const Decl *parameter = parameter_with(kernel, word);
        const Decl *size = word.is_blamed ? integer_of(cause, parameter, word) : NULL;
        if (size) {
            array_push(&cause->given_sizes, parameter);
            array_push(&cause->given_sizes, size);
        }
    }
}
