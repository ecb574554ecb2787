/* Samples decide: the last definition before the read, if it gave the same value. A field belongs to many
 * objects, so there the value counts for more than the time. */
#include "analysis/cause/choice.h"

#include <ctype.h>

#include "analysis/cause/forwarding.h"
#include "analysis/cause/terms.h"
#include "program/lexical.h"

static bool is_shared_by_objects(const Definition *definition, const Code *term) {
    return definition->variable->kind == DECL_FIELD || term->kind == CODE_MEMBER || code_container(term);
}

/* No conversion changes a small count, but that to bool. */
static bool converts(const Definition *definition, const Code *term) {
    const char *constant = definition->site->constant;
    if (constant && term->type->kind != TYPE_BOOL && strlen(constant) <= 2 &&
        isdigit((unsigned char)*constant)) {
        return false;
    }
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

/* A local's later statement has set it only if a loop leads back from there. Else it ran in an earlier call.
 */
static bool is_of_earlier_call(const Definition *definition, const Code *term) {
    const Decl *local = definition->variable;
    if (local->kind != DECL_LOCAL || decl_outlasts_call(local) || !definition->site ||
        definition->function != decl_function(term->owner) || definition->text.end <= term->span.start) {
        return false;
    }
    for (const Code *code = definition->site; code; code = code->parent) {
        if (code->kind == CODE_LAMBDA || (code->kind == CODE_LOOP && span_contains(code->span, term->span))) {
            return false;
        }
    }
    return true;
}

/* Of the runs in a row that gave the same, only the first changed anything. The sample may be NULL. */
static const Sample *first_with_value(const Recording *recording, const Code *site, const Sample *sample) {
    for (const Sample *earlier; sample && (earlier = recording_until(recording, site, sample->time - 1)) &&
                                same_number(earlier->value, sample->value);) {
        sample = earlier;
    }
    return sample;
}

/* A parameter that was passed anew has lost what an earlier call of its function did to it. */
static bool was_passed_since(const Recording *recording, const TermDefinitions *definitions,
                             const Sample *write, uint64_t time) {
    array_each (definition, definitions) {
        const Sample *passed = definition->variable->kind == DECL_PARAMETER
                                   ? recording_until(recording, definition->argument, time)
                                   : NULL;
        if (passed && passed->time > write->time) {
            return true;
        }
    }
    return false;
}

static ChosenDefinition by_samples(const Recording *recording, const TermDefinitions *definitions,
                                   TermRead read) {
    ChosenDefinition best = {0};
    int best_fit = 0;
    bool is_listed =
        read.number && read.term->kind == CODE_MEMBER && lexical_has(read.term->source, read.term->span, "[");
    array_each (definition, definitions) {
        const Sample *sample =
            recording_until(recording, definition->site, read.time - (definition->site == read.term));
        /* An earlier evaluation may have been for the right object. */
        for (const Sample *earlier = sample; earlier && (is_listed || fit_of(definition, sample, read) < 2) &&
                                             is_shared_by_objects(definition, read.term);) {
            earlier = recording_until(recording, definition->site, earlier->time - 1);
            sample = earlier && fit_of(definition, earlier, read) == 2 ? earlier : sample;
        }
        sample = definition_seeks_extreme(definition) ? first_with_value(recording, definition->site, sample)
                                                      : sample;
        int fit = sample && !is_of_earlier_call(definition, read.term) &&
                          !was_passed_since(recording, definitions, sample, read.time)
                      ? fit_of(definition, sample, read)
                      : 0;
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

/* A stack ends at the launch, and tells of no call within the kernel. */
static bool may_run_in(const Code *launch, const Code *call) {
    const Decl *caller = decl_function(call->owner);
    const Decl *kernel = launched_kernel(launch);
    return code_launches(launch) && code_runs_on_device(call) && caller &&
           (!decl_is(caller, DECL_IS_KERNEL) || !kernel || caller->entity == kernel);
}

static bool may_be_unseen(const Recording *recording, const Definition *definition, TermRead read) {
    const char *constant = definition->site ? definition->site->constant : NULL;
    if (definition->argument && code_forwards(definition->call)) { /* a stack tells only its statement */
        const Code *given = definition->argument;
        bool differs = given->constant && read.number && !same_number(given->constant, read.number) &&
                       string_equal(given->type->canonical, read.term->type->canonical);
        return !differs && (!read.call || code_statement(read.call) == code_statement(definition->call));
    }
    if (definition->call && definition->is_initial) {
        return !read.call || read.call == definition->call || may_run_in(read.call, definition->call);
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

/* Of several calls of a device function, the one on the last line that the fault depends on: earlier ones
 * only fed it. NULL if that line has two. */
static const Definition *by_slice(const TermDefinitions *definitions, const Frames *slice) {
    const Definition *found = NULL;
    size_t count = 0;
    for (size_t i = slice->count; i-- > 0 && !count;) {
        const Frame *line = &slice->items[i];
        array_each (definition, definitions) {
            const Code *call = definition->is_initial ? definition->call : NULL;
            if (call && source_came_from(call->source, call->span, line->file, line->line, line->line)) {
                found = definition;
                count++;
            }
        }
    }
    return count == 1 ? found : NULL;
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
    return before ? before : count == 1 ? any : by_slice(definitions, read.slice);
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

/* Of the calls on one line, as in `Matrix x(rows, 12), y(rows, 3);`, one whose constant is the number. */
static const Definition *by_constants(const TermDefinitions *definitions, const Definition *written,
                                      TermRead read) {
    const char *own = written && written->argument ? written->argument->constant : NULL;
    array_each (definition, definitions) {
        if (own && read.number && !same_number(own, read.number) && definition->argument &&
            same_number(definition->argument->constant, read.number) &&
            code_statement(definition->call) == code_statement(written->call)) {
            return definition;
        }
    }
    return written;
}

ChosenDefinition choose_definition(const Recording *recording, const TermDefinitions *definitions,
                                   TermRead read) {
    ChosenDefinition sampled = by_samples(recording, definitions, read);
    if (sampled.definition && !contradicts(sampled, read)) {
        return sampled;
    }
    const Definition *written = by_constants(definitions, by_text(recording, definitions, read), read);
    ChosenDefinition passed = by_arguments(recording, definitions, read);
    /* A stack knows only lines, and nvcc puts all initialisers of a constructor on one. */
    const Code *argument = written ? written->argument : NULL;
    const Sample *own = recording_until(recording, argument, read.time);
    bool is_mistaken = own && read.number && own->value && !same_number(own->value, read.number);
    return passed.definition && (!written || is_mistaken) ? passed : (ChosenDefinition){written, NULL};
}

ChosenDefinition choose_by_number(const Recording *recording, const TermDefinitions *definitions,
                                  TermRead read) {
    ChosenDefinition best = {0};
    array_each (definition, definitions) {
        if (!definition->site || definition->kind > DEFINED_BY_UPDATE ||
            definition_seeks_extreme(definition)) {
            continue;
        }
        const Sample *sample = recording_with_number(recording, definition->site, read.number, read.time);
        if (sample ? !best.sample || sample->time > best.sample->time
                   : !best.definition && same_number(definition->site->constant, read.number)) {
            best = (ChosenDefinition){definition, sample};
        }
    }
    return best;
}

static uint64_t distance(const Sample *sample, uint64_t time) {
    return !sample ? UINT64_MAX : sample->time > time ? sample->time - time : time - sample->time;
}

static const Sample *nearest_sample(const Recording *recording, const Code *code, uint64_t time) {
    const Sample *before = recording_until(recording, code, time),
                 *after = recording_since(recording, code, time);
    return distance(after, time) < distance(before, time) ? after : before;
}

/* Such as the `a` of `a.rows`; empty for a field that a method names alone. */
static Span object_of(const Code *member) {
    return member->kind == CODE_MEMBER && member->children.count ? member->children.items[0]->span
                                                                 : (Span){0};
}

static bool are_of_one_object(const Code *one, const Code *other) {
    return source_same_text(one->source, object_of(one), other->source, object_of(other));
}

/* Another field of the object, as it was read next to the term. */
typedef struct Sibling {
    const char *value;
    TermDefinitions definitions;
} Sibling;

typedef Array(Sibling) Siblings;

static void add_sibling(const DeclGraph *graph, const Recording *recording, const Decl *field, TermRead read,
                        Siblings *out) {
    const Sample *seen = NULL;
    const Code *term = NULL;
    bool is_alike = false;
    array_each (use, &field->uses) {
        const Code *code = (*use)->code;
        const Sample *sample =
            code && code->target == field ? nearest_sample(recording, code, read.time) : NULL;
        bool is_now_alike = sample && code->owner == read.term->owner && are_of_one_object(code, read.term);
        if (is_now_alike > is_alike ||
            (is_now_alike == is_alike && distance(sample, read.time) < distance(seen, read.time))) {
            seen = sample;
            term = code;
            is_alike = is_now_alike;
        }
    }
    if (seen) {
        array_push(out, {seen->value, definitions_of(graph, term)});
    }
}

/* Whether it is likely to set other fields of its object too. */
static bool constructs(const Definition *definition) {
    return definition_list(definition) || definition_seeks_extreme(definition) ||
           (definition->function && definition->function->kind == DECL_CONSTRUCTOR);
}

/* To how many of them the construction at that time gave what was read. */
static size_t count_agreeing(const Recording *recording, const Siblings *siblings, ChosenDefinition made) {
    size_t count = 0;
    array_each (sibling, siblings) {
        bool agrees = false;
        array_each (definition, &sibling->definitions) {
            bool is_beside = definition->function == made.definition->function &&
                             definition_list(definition) == definition_list(made.definition);
            const Sample *given =
                is_beside ? nearest_sample(recording, definition->site, made.sample->time) : NULL;
            agrees |= given && same_number(given->value, sibling->value);
        }
        count += agrees;
    }
    return count;
}

ChosenDefinition choose_object(const DeclGraph *graph, const Recording *recording,
                               const TermDefinitions *definitions, ChosenDefinition chosen, TermRead read) {
    const Decl *own = chosen.sample && constructs(chosen.definition) ? chosen.definition->variable : NULL;
    if (!own || own->kind != DECL_FIELD || !own->scope) {
        return chosen;
    }
    Siblings siblings = {0};
    array_each (field, &own->scope->children) {
        if ((*field)->kind == DECL_FIELD && *field != own) {
            add_sibling(graph, recording, *field, read, &siblings);
        }
    }
    size_t most =
        same_number(chosen.sample->value, read.number) ? count_agreeing(recording, &siblings, chosen) : 0;
    array_each (definition, definitions) {
        for (ChosenDefinition made = {definition,
                                      recording_until(recording,
                                                      constructs(definition) ? definition->site : NULL,
                                                      read.time)};
             made.sample; made.sample = recording_until(recording, definition->site, made.sample->time - 1)) {
            size_t count = same_number(made.sample->value, read.number) && definition->site != read.term
                               ? count_agreeing(recording, &siblings, made)
                               : 0;
            chosen = count > most ? made : chosen;
            most = count > most ? count : most;
        }
    }
    array_each (sibling, &siblings) {
        array_free(&sibling->definitions);
    }
    array_free(&siblings);
    return chosen;
}
