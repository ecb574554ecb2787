/* Samples decide: the last definition before the read, if it gave the same value. A field belongs to many
 * objects, so there the value counts for more than the time. */
#include "analysis/cause/choice.h"

#include "analysis/cause/terms.h"
#include "program/lexical.h"

static bool is_shared_by_objects(const Definition *definition, const Code *term) {
    return definition->variable->kind == DECL_FIELD || term->kind == CODE_MEMBER || code_container(term);
}

static bool converts(const Definition *definition, const Code *term) {
    return !string_equal(definition->site->type->canonical, term->type->canonical) &&
           type_is_scalar(definition->site->type) && term->type->kind != TYPE_POINTER;
}

/* The higher, the better; 0 if it cannot be. */
static int fit_of(const Definition *definition, const Sample *sample, TermRead read) {
    bool tells_value = read.number && sample->value && definition->kind != DEFINED_OTHERWISE;
    if (!is_shared_by_objects(definition, read.term)) {
        return 1;
    }
    return !tells_value || same_number(sample->value, read.number) ? 2 : converts(definition, read.term);
}

/* A list is worked off in its order, so of equal entries the first is the one that fails. */
static bool fills_list(const Definition *definition) {
    const Code *entry = definition->site ? definition->site->parent : NULL;
    return entry && entry->kind == CODE_LIST && entry->role == ROLE_ARGUMENT &&
           string_starts(entry->parent->name ? entry->parent->name : "", "push");
}

static ChosenDefinition by_samples(const Recording *recording, const TermDefinitions *definitions,
                                   TermRead read) {
    ChosenDefinition best = {0};
    int best_fit = 0;
    bool is_listed =
        read.number && read.term->kind == CODE_MEMBER && lexical_has(read.term->source, read.term->span, "[");
    array_each (definition, definitions) {
        const Sample *sample = recording_until(recording, definition->site, read.time);
        /* An earlier evaluation may have been for the right object. */
        for (const Sample *earlier = sample; earlier && (is_listed || fit_of(definition, sample, read) < 2) &&
                                             is_shared_by_objects(definition, read.term);) {
            earlier = recording_until(recording, definition->site, earlier->time - 1);
            sample = earlier && fit_of(definition, earlier, read) == 2 ? earlier : sample;
        }
        int fit = sample ? fit_of(definition, sample, read) : 0;
        bool wants_first = fit == 2 && best_fit == 2 && fills_list(definition) && fills_list(best.definition);
        if (fit > best_fit || (fit && fit == best_fit && (sample->time > best.sample->time) != wants_first)) {
            best = (ChosenDefinition){definition, sample};
            best_fit = fit;
        }
    }
    return best;
}

static bool contradicts(ChosenDefinition chosen, TermRead read) {
    return chosen.definition->kind != DEFINED_OTHERWISE && read.number && chosen.sample->value &&
           !same_number(chosen.sample->value, read.number) && !converts(chosen.definition, read.term);
}

static bool stands_before(const Definition *definition, const Code *term) {
    return definition->function == decl_function(term->owner) && definition->text.end <= term->span.start;
}

static bool may_be_unseen(const Recording *recording, const Definition *definition, TermRead read) {
    const char *constant = definition->site ? definition->site->constant : NULL;
    if (definition->call && definition->is_initial) {
        return !read.call || read.call == definition->call;
    }
    /* A statement of the host is not watched if it never ran, or lies too far off. */
    if (recording->has_samples && definition->site && !definition->is_initial && !constant &&
        !code_runs_on_device(definition->site) && type_is_scalar(definition->site->type)) {
        return false;
    }
    return !recording_watches(recording, definition->site) &&
           (!constant || !read.number || same_number(constant, read.number) ||
            converts(definition, read.term)) &&
           (definition->variable->kind != DECL_LOCAL || stands_before(definition, read.term));
}

/* The last one before the term in its own function, or else the only one. */
static const Definition *by_text(const Recording *recording, const TermDefinitions *definitions,
                                 TermRead read) {
    const Definition *before = NULL, *any = NULL;
    size_t count = 0;
    array_each (definition, definitions) {
        if (may_be_unseen(recording, definition, read)) {
            count++;
            any = definition;
            bool is_later = !before || definition->text.start > before->text.start;
            before = stands_before(definition, read.term) && is_later ? definition : before;
        }
    }
    return before ? before : count == 1 ? any : NULL;
}

/* The call that last passed the number. */
static ChosenDefinition by_arguments(const Recording *recording, const TermDefinitions *definitions,
                                     TermRead read) {
    ChosenDefinition best = {0};
    array_each (definition, definitions) {
        const Sample *sample = recording_until(recording, definition->argument, read.time);
        if (sample && same_number(sample->value, read.number) &&
            (!best.sample || sample->time > best.sample->time)) {
            best = (ChosenDefinition){definition, sample};
        }
    }
    return best;
}

ChosenDefinition choose_definition(const Recording *recording, const TermDefinitions *definitions,
                                   TermRead read) {
    ChosenDefinition sampled = by_samples(recording, definitions, read);
    if (sampled.definition && !contradicts(sampled, read)) {
        return sampled;
    }
    const Definition *written = by_text(recording, definitions, read);
    ChosenDefinition passed = by_arguments(recording, definitions, read);
    /* A stack knows only lines, and nvcc puts all initialisers of a constructor on one. */
    const Code *argument = written ? written->argument : NULL;
    const Sample *own = recording_until(recording, argument, read.time);
    bool is_mistaken = own && read.number && own->value && !same_number(own->value, read.number);
    return passed.definition && (!written || is_mistaken) ? passed : (ChosenDefinition){written, NULL};
}
