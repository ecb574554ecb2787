#include "passes/cause/descriptors.h"

#include "analysis/cause/marks.h"
#include "analysis/cause/terms.h"
#include "passes/cause/substitutions.h"
#include "program/lexical.h"

/* Of `auto &name = ;` */
enum { TOKENS_OF_A_REFERENCE = 5 };

const Code *descriptors_field(const Evaluation *evaluation) {
    const Code *site = evaluation->definition.site;
    if (evaluation->root || !site || site->kind != CODE_ASSIGNMENT || !evaluation->terms.count ||
        evaluation->definition.text.start != site->span.start) {
        return NULL;
    }
    const Code *field = site->children.items[0], *object = field;
    while (object->kind == CODE_MEMBER && object->children.count && object != evaluation->terms.items[0]) {
        object = object->children.items[0];
    }
    return object != field && object == evaluation->terms.items[0] && type_is_object(object->type) ? field
                                                                                                   : NULL;
}

static const char *key_of(const Evaluation *evaluation, Arena *arena) {
    const Code *field = descriptors_field(evaluation), *part = field ? field->children.items[0] : NULL;
    return part && part != evaluation->terms.items[0]
               ? arena_format(arena, "%zu %s", evaluation->values.items[0]->index,
                              lexical_spelling(part->source, part->span, arena))
               : NULL;
}

const char *descriptors_part_key(const Cause *cause, const Evaluation *evaluation, Arena *arena) {
    const char *key = key_of(evaluation, arena);
    if (!key) {
        return NULL;
    }
    size_t uses = 0;
    array_each (other, &cause->evaluations) {
        uses += string_equal(key, key_of(*other, arena));
    }
    const Code *part = descriptors_field(evaluation)->children.items[0];
    size_t tokens = lexical_count(part->source, part->span);
    return uses * (tokens - 1) > tokens + TOKENS_OF_A_REFERENCE ? key : NULL;
}

/* The value that is the whole right side of `field = value`; else NULL. */
static const TracedValue *stored_by(const Evaluation *evaluation) {
    const Code *field = descriptors_field(evaluation);
    bool is_plain = field && evaluation->terms.count == 2 && !evaluation->choice &&
                    lexical_is(field->source, lexical_index(field->source, field->span.end), "=") &&
                    *array_last(&field->parent->children) == evaluation->terms.items[1];
    return is_plain ? value_without_copies(evaluation->values.items[1]) : NULL;
}

static bool is_plain_copy(const Cause *cause, const Evaluation *evaluation) {
    array_each (value, &cause->values) {
        if ((*value)->definition == evaluation && marks_plain_copy(*value)) {
            return true;
        }
    }
    return false;
}

bool descriptors_only_store(const Cause *cause, const TracedValue *value) {
    size_t reads = 0, stores = 0;
    array_each (slot, &cause->evaluations) {
        const Evaluation *evaluation = *slot;
        stores += stored_by(evaluation) == value;
        for (size_t i = 0; i < evaluation->values.count; i++) {
            reads += value_without_copies(evaluation->values.items[i]) == value &&
                     !term_is_output(evaluation->terms.items[i]) && !is_plain_copy(cause, evaluation);
        }
    }
    array_each (other, &cause->values) {
        reads += (*other)->base == value;
    }
    return reads == 1 && stores == 1;
}

const TracedValue *descriptors_made_for(const Cause *cause, const Evaluation *evaluation) {
    const TracedValue *value = stored_by(evaluation);
    bool is_made = value && term_is_output(value->term) && value->updates.count == 1 &&
                   value_can_be_computed(cause, value);
    if (!is_made || !descriptors_only_store(cause, value)) {
        return NULL;
    }
    /* The call must take the field's address as it took the variable's. */
    const Code *call = value->updates.items[0]->definition.call, *place = code_addressed(value->term);
    const char *type = descriptors_field(evaluation)->type->canonical;
    bool takes_any = string_equal(type, "void *") &&
                     lexical_has(call->source, code_name_span(call), "cudaMalloc cudaMallocPitch");
    return takes_any || (place && string_equal(place->type->canonical, type)) ? value : NULL;
}
