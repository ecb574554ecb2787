#include "passes/cause/restatement.h"

#include <inttypes.h>

#include "analysis/cause/marks.h"
#include "analysis/cause/terms.h"
#include "passes/cause/descriptors.h"
#include "passes/cause/spelling.h"
#include "passes/cause/substitutions.h"
#include "program/lexical.h"

/* Of the declarations that the whole may bring along. */
enum { TOKENS_FOR_ALL = 4000 };

static void add_for(Restatement *self, const char *text, const Source *source, Span span, Mark mark) {
    array_push(&self->body, {.source = source, .span = span, .text = text, .mark = mark});
}

void restatement_add_text(Restatement *restatement, const char *text, const Code *origin, Mark mark) {
    /* One byte, as a span of marked text would pass its mark on. */
    Span start = origin ? (Span){origin->span.start, origin->span.start + 1} : (Span){0};
    add_for(restatement, text, origin ? origin->source : NULL, start, mark);
}

void restatement_add_plain(Restatement *self, const char *text) {
    restatement_add_text(self, text, NULL, MARK_NONE);
}

const char *restatement_take_name(Restatement *self, const char *own) {
    const char *name = own;
    for (unsigned number = 2; map_has(&self->taken, name); number++) {
        name = arena_format(self->arena, "%s%u", own, number);
    }
    map_put(&self->taken, name, NULL);
    return name;
}

static const char *choose_name(Restatement *self, const TracedValue *value) {
    const char *own = value_name(value, self->arena);
    const char *longer =
        map_has(&self->taken, own) && lexical_count(value->term->source, value->term->span) > 1
            ? value_long_name(value, self->arena)
            : own;
    return restatement_take_name(self, map_has(&self->taken, longer) ? own : longer);
}

static Mark mark_of(bool is_bystander) {
    return is_bystander ? MARK_NONE : MARK_CAUSE;
}

/* It has the origin of the variable's own, where a fix would change it. Only what the compiler knew is
 * `const`: it would fold an overflow of the others away. */
static void write_declarator(Restatement *self, const TracedValue *value, const char *name) {
    const char *type = value_type(value, self->arena);
    const Decl *variable = value->variable;
    if (!type) {
        self->is_impossible = true;
        return;
    }
    self->needs.ran_in = value->instance;
    needs_add_type(&self->needs, code_container(value->term) ? NULL : value_place(value)->type, type,
                   variable);
    size_t head = strcspn(type, " *[");
    type = arena_format(self->arena, "%s%s",
                        needs_name_for(&self->needs, arena_copy(self->arena, type, head)), type + head);
    self->needs.ran_in = NULL;
    Declarator declarator = declarator_of(type, self->arena);
    bool is_constant =
        value->term->constant && !value->updates.count && value->variable && value->variable->type->is_const;
    bool is_static =
        *declarator.after && variable && (variable->kind != DECL_LOCAL || decl_is(variable, DECL_IS_STATIC));
    const char *text = arena_format(self->arena, "%s%s%s%s",
                                    is_constant ? "const "
                                    : is_static ? "static "
                                                : "",
                                    declarator.before, name, declarator.after);
    Mark mark = mark_of(value->is_bystander || value_is_pointer(value) || term_is_output(value->term) ||
                        (value->definition && descriptors_only_store(self->cause, value)));
    const Source *source = variable ? variable->source : value->term->source;
    uint32_t start = variable ? variable->whole.start : value->term->span.start;
    add_for(self, text, source, (Span){start, start + 1}, mark);
}

static void write_unknown_pointer(Restatement *self, const TracedValue *value, const char *name) {
    const char *type = value_type(value, self->arena);
    bool is_handle = string_starts(value->term->type->canonical, "CU");
    write_declarator(self, value, name);
    if (is_handle || same_number(value->number, "0")) {
        restatement_add_plain(self, " = nullptr;\n");
        return;
    }
    self->has_memory_choice = true;
    uint64_t size = extent_of_call(self->failure);
    restatement_add_text(
        self,
        self->form.uses_device
            ? arena_format(self->arena, ";\ncudaMallocManaged((void **)&%s, %" PRIu64 ");\n", name, size)
            : arena_format(self->arena, " = (%s)malloc(%" PRIu64 ");\n", type ? type : "", size),
        NULL, MARK_CAUSE);
}

static void write_recorded(Restatement *self, const TracedValue *value, const TracedValue *declared,
                           const char *name) {
    const char *literal = value_literal(
        self->cause->graph, declared->term->type->kind == TYPE_ENUM ? declared : value, self->arena);
    if (value_is_pointer(value)) {
        write_unknown_pointer(self, declared, name);
        return;
    }
    self->is_impossible |= !literal;
    write_declarator(self, declared, name);
    restatement_add_text(self, arena_format(self->arena, " = %s", literal ? literal : ""), value->term,
                         mark_of(value->is_bystander));
    restatement_add_plain(self, ";\n");
}

/* `int n = atoi(text)` needs no second name for the number, nor does `n = shape[0]` of an element that was
 * set so. */
static const TracedValue *nameless_source(const TracedValue *value) {
    for (unsigned hops = 0; hops < MOST_LINKS; hops++) {
        const Evaluation *definition = value->definition;
        const TracedValue *from =
            definition && definition->values.count == 1 ? definition->values.items[0] : NULL;
        if (!from || value->updates.count || !same_number(from->number, value->number) ||
            (value_has_own_name(from) && from->term->kind != CODE_CALL) ||
            terms_are_computed_with(definition->definition.source, definition->definition.text,
                                    &definition->terms)) {
            return NULL;
        }
        if (from->is_beyond) {
            return from;
        }
        if (!code_container(from->term)) {
            return NULL;
        }
        value = from;
    }
    return NULL;
}

/* Memory that the failing call is given must stay as large as it was, though its size is not the bug. */
static bool allocates(const Evaluation *evaluation) {
    return evaluation->definition.kind == DEFINED_BY_CUDA_CALL;
}

static bool sizes_memory(const Cause *cause, const TracedValue *value) {
    array_each (evaluation, &cause->evaluations) {
        array_each (read, &(*evaluation)->values) {
            if (*read == value &&
                (allocates(*evaluation) || ((*evaluation)->definition.site &&
                                            (*evaluation)->definition.site->type->kind == TYPE_POINTER))) {
                return true;
            }
        }
    }
    return false;
}

/* A number that is no part of the bug needs no name. NULL for any other value. */
static const char *bystander_literal(Restatement *self, const TracedValue *value) {
    const char *literal = value->is_bystander && value->is_beyond && !code_is_written(value->term)
                              ? value_literal(self->cause->graph, value, self->arena)
                              : NULL;
    if (!literal || value->term->type->kind == TYPE_ENUM || value->term->constant ||
        sizes_memory(self->cause, value)) {
        return literal;
    }
    self->has_neutral_choice |= !string_equal(literal, "1");
    return self->form.is_neutral ? "1"
           : *literal == '-'     ? arena_format(self->arena, "(%s)", literal)
                                 : literal;
}

void restatement_add_parameter(Restatement *restatement, const TracedValue *read) {
    const char *name = choose_name(restatement, read);
    restatement->names[value_without_copies(read)->index] = name;
    write_declarator(restatement, read, name);
}

/* A pointer may have changed its type on the way, as through a `void **`. */
static bool needs_cast(const TracedValue *value) {
    const Definition *definition = &value->definition->definition;
    const Type *given = definition->site ? definition->site->type : NULL;
    return given && given->kind == TYPE_POINTER && definition->kind == DEFINED_BY_VALUE &&
           code_offsets_pointer(definition->site) &&
           !strstr(value->term->type->canonical, given->canonical) &&
           !strstr(value->term->type->canonical, "void");
}

/* What the value copies, where that may change its type but has left the number as it was. May be NULL. */
static const TracedValue *lossless_source(const TracedValue *value) {
    const TracedValue *from = marks_any_copy(value);
    bool is_on_device = code_runs_on_device(value->term); /* which records no numbers */
    return from && from->number && !value_is_pointer(from) && value_has_own_name(from) &&
                   from->term->kind != CODE_CALL && (is_on_device || same_number(from->number, value->number))
               ? from
               : NULL;
}

static bool have_same_name(const TracedValue *one, const TracedValue *other) {
    return one->variable && other->variable && same_name(one->variable->name, other->variable->name);
}

/* The start of a chain of such copies, as far as its links add no name: of `size_t n = width; int m = n;` in
 * which both are called `columns`, only the last type matters. NULL if no link can be left out. */
static const TracedValue *source_past_links(const TracedValue *value) {
    const TracedValue *link = lossless_source(value), *start = NULL;
    for (unsigned hops = 0; link && lossless_source(link) && hops < MOST_LINKS &&
                            (have_same_name(link, value) || have_same_name(link, lossless_source(link)));
         hops++) {
        start = link = lossless_source(link);
    }
    return start;
}

/* `wanted` is the name for it; NULL for its own. */
static const char *declare_as(Restatement *self, const TracedValue *read, const char *wanted) {
    const TracedValue *value = value_without_copies(read);
    if (!self->names[value->index]) {
        self->names[value->index] = bystander_literal(self, value);
    }
    if (self->names[value->index]) {
        return self->names[value->index];
    }
    const char *name = wanted ? restatement_take_name(self, wanted)
                              : choose_name(self, value_has_own_name(read) ? read : value);
    self->names[value->index] = name;
    const Evaluation *definition = value->definition;
    bool is_object = type_is_object(value->term->type),
         is_computed = value_can_be_computed(self->cause, value);
    if (nameless_source(value) || (!is_computed && !is_object)) {
        write_recorded(self, nameless_source(value) ? nameless_source(value) : value, value, name);
    } else if (value->base && value->is_bystander && !value->offset && !self->names[value->base->index] &&
               value->base->updates.count == 1) { /* the allocation needs no name of its own */
        self->names[value->base->index] = name;
        write_declarator(self, value, name);
        restatement_add_plain(self, ";\n");
        restatement_add_statement(self, value->base->updates.items[0]);
    } else if (value->base) {
        const char *base = restatement_declare(self, value->base);
        write_declarator(self, value, name);
        restatement_add_text(
            self,
            value->offset ? arena_format(self->arena, " = (%s)((char *)%s + %" PRIu64 ");\n",
                                         value_type(value, self->arena), base, value->offset)
                          : arena_format(self->arena, " = (%s)%s;\n", value_type(value, self->arena), base),
            value->term, mark_of(value->is_bystander));
    } else if (source_past_links(value)) {
        const char *start = restatement_declare(self, source_past_links(value));
        write_declarator(self, value, name);
        restatement_add_plain(self, " = ");
        restatement_add_text(self, start, definition->terms.items[0],
                             value->is_bystander ? MARK_NONE : MARK_LINK);
        restatement_add_plain(self, ";\n");
    } else if (definition) {
        restatement_prepare(self, definition);
        write_declarator(self, value, name);
        const char *joint = definition->definition.kind == DEFINED_BY_VALUE ? " = " : " ";
        add_for(self, joint, definition->definition.source,
                (Span){definition->definition.text.start, definition->definition.text.start + 1}, MARK_NONE);
        bool casts = needs_cast(value);
        restatement_add_plain(self, casts ? arena_format(self->arena, "(%s)(", value_type(value, self->arena))
                                          : "");
        restatement_write(self, definition);
        restatement_add_plain(self, casts ? ");\n" : ";\n");
    } else {
        write_declarator(self, value, name);
        restatement_add_plain(self, ";\n");
    }
    self->is_impossible |= is_object && !is_computed;
    for (size_t i = 0;
         (is_computed || (value->is_beyond && !value_is_pointer(value))) && i < value->updates.count; i++) {
        restatement_add_statement(self, value->updates.items[i]);
    }
    return name;
}

const char *restatement_declare(Restatement *restatement, const TracedValue *read) {
    return declare_as(restatement, read, NULL);
}

const char *restatement_declare_argument(Restatement *restatement, const TracedValue *read) {
    const TracedValue *value = value_without_copies(read);
    const TracedValue *from = source_past_links(value) ? source_past_links(value) : lossless_source(value);
    bool is_parameters =
        value == read || string_equal(value->term->type->canonical, read->term->type->canonical);
    return restatement_declare(restatement, from && is_parameters ? from : read);
}

static bool names_own_instance(const Restatement *self, const Substitution *part) {
    return self->form.has_instances && code_is_kernel_argument(part->code) &&
           lexical_has(part->code->source, part->span, "<");
}

/* Only their objects tell `from.data` and `to.data` apart. NULL for a term that has no such twin. */
static const char *name_of_object(const Substitutions *list, const Substitution *part) {
    const Code *object = part->code->kind == CODE_MEMBER ? term_receiver(part->code) : NULL;
    array_each (other, list) {
        if (object && object->kind == CODE_NAME && object->target && part->code->type->kind == TYPE_POINTER &&
            other->value && other->value != part->value && other->code->target == part->code->target) {
            return object->target->name;
        }
    }
    return NULL;
}

void restatement_prepare(Restatement *restatement, const Evaluation *evaluation) {
    substitutions_find_needs(restatement->cause, evaluation, &restatement->needs);
    Substitutions list = substitutions_of(restatement->cause, evaluation);
    array_each (part, &list) {
        if (part->value) {
            declare_as(restatement, part->value, name_of_object(&list, part));
        } else if (names_own_instance(restatement, part)) {
            needs_add_text(&restatement->needs, part->code->source, part->span);
        }
    }
    array_free(&list);
}

static const char *spell_substitution(Restatement *self, const Substitution *part) {
    if (part->value) {
        const char *name = self->names[value_without_copies(part->value)->index];
        return term_is_output(part->code) && !code_addressed(part->code)
                   ? arena_format(self->arena, "&%s", name)
                   : name;
    }
    if (code_is_kernel_argument(part->code)) {
        return self->form.kernel;
    }
    return code_needs_its_class(part->code) ? part->code->target->qualified
                                            : arena_format(self->arena, "(%s)", part->code->type->canonical);
}

/* Without its other fields, a descriptor with one bad field would have further mistakes. */
static bool must_stay(const Cause *cause, const Evaluation *evaluation) {
    bool stays = !evaluation->is_bystander || allocates(evaluation);
    array_each (object, &cause->values) {
        bool is_own = false, has_bad_field = false;
        array_each (update, &(*object)->updates) {
            is_own |= *update == evaluation;
            has_bad_field |= !(*update)->is_bystander;
        }
        stays |= is_own && has_bad_field;
    }
    return stays;
}

/* The reference that stands for the part of a descriptor which the evaluation fills; may be NULL. */
static const char *part_name(const Restatement *self, const Evaluation *evaluation) {
    const char *key = descriptors_part_key(self->cause, evaluation, self->arena);
    return key ? map_get(&self->parts, key) : NULL;
}

/* The text of a member of the evaluation's descriptor, from there to the end of the code. */
static const char *spell_member(Restatement *self, const Evaluation *evaluation, const Code *member) {
    const char *part = part_name(self, evaluation);
    const Code *base = part ? descriptors_field(evaluation)->children.items[0] : evaluation->terms.items[0];
    return arena_format(self->arena, "%s%.*s",
                        part ? part : restatement_declare(self, evaluation->values.items[0]),
                        (int)(member->span.end - base->span.end), member->source->text + base->span.end);
}

static void name_part(Restatement *self, const Evaluation *evaluation) {
    const char *key = descriptors_part_key(self->cause, evaluation, self->arena);
    if (!key || map_has(&self->parts, key)) {
        return;
    }
    const Code *part = descriptors_field(evaluation)->children.items[0];
    const char *name =
        restatement_take_name(self, lexical_spelling(part->source, code_name_span(part), self->arena));
    restatement_add_plain(
        self, arena_format(self->arena, "auto &%s = %s;\n", name, spell_member(self, evaluation, part)));
    map_put(&self->parts, key, (char *)name);
}

/* Where a call of CUDA makes a value only for this field, it stores it there itself. */
static bool store_directly(Restatement *self, const Evaluation *evaluation) {
    const TracedValue *value = descriptors_made_for(self->cause, evaluation);
    if (!value || self->names[value->index]) {
        return false;
    }
    self->names[value->index] = spell_member(self, evaluation, descriptors_field(evaluation));
    restatement_add_statement(self, value->updates.items[0]);
    return true;
}

/* Copies a part of its text that has no terms. */
static void copy_text(Restatement *self, const Evaluation *evaluation, Span rest, Mark mark) {
    const Source *source = evaluation->definition.source;
    Uses uses = graph_uses_in(self->cause->graph, source, rest);
    self->needs.ran_in = evaluation_instance(self->cause, evaluation);
    array_each (use, &uses) {
        const char *own = (*use)->target->name, *name = needs_name_for(&self->needs, own);
        if ((*use)->target->kind == DECL_TEMPLATE_PARAMETER && !string_equal(name, own) &&
            (*use)->span.start >= rest.start) {
            array_push(&self->body,
                       {.source = source, .span = {rest.start, (*use)->span.start}, .mark = mark});
            add_for(self, arena_string(self->arena, name), source, (*use)->span, mark);
            rest.start = (*use)->span.end;
        }
    }
    self->needs.ran_in = NULL;
    array_push(&self->body, {.source = source, .span = rest, .mark = mark});
}

void restatement_write(Restatement *restatement, const Evaluation *evaluation) {
    const Source *source = evaluation->definition.source;
    Substitutions list = substitutions_of(restatement->cause, evaluation);
    Span rest = evaluation->definition.text;
    bool stays = must_stay(restatement->cause, evaluation);
    /* A good field must stay good, though nothing tells of it while the bad one is refused. */
    Mark between = stays && evaluation->is_bystander && !allocates(evaluation) ? MARK_LINK : MARK_NONE;
    const char *shared = part_name(restatement, evaluation);
    if (shared) {
        list.items[0].span = descriptors_field(evaluation)->children.items[0]->span;
    }
    array_each (part, &list) {
        if (names_own_instance(restatement, part)) {
            continue;
        }
        copy_text(restatement, evaluation, (Span){rest.start, part->span.start}, between);
        const char *text = shared && part == list.items ? shared : spell_substitution(restatement, part);
        restatement->is_impossible |= !text;
        add_for(restatement, text ? text : "", source, (Span){part->span.start, part->span.start + 1},
                !stays                                      ? MARK_NONE
                : part->value && !part->value->is_bystander ? MARK_LINK
                                                            : MARK_CAUSE);
        rest.start = part->span.end;
    }
    copy_text(restatement, evaluation, rest, between);
    array_free(&list);
}

void restatement_add_test(Restatement *restatement, const Evaluation *condition, bool is_negated) {
    const Source *source = condition->definition.source;
    bool is_bare = condition->terms.count == 1 &&
                   span_equal(condition->terms.items[0]->span, condition->definition.text);
    Span start = {condition->definition.site->parent->span.start,
                  condition->definition.site->parent->span.start + 1};
    restatement_prepare(restatement, condition);
    add_for(restatement, !is_negated ? "if (" : is_bare ? "if (!" : "if (!(", source, start, MARK_CAUSE);
    restatement_write(restatement, condition);
    restatement_add_plain(restatement, is_negated && !is_bare ? "))\n" : ")\n");
}

void restatement_add_statement(Restatement *restatement, const Evaluation *evaluation) {
    array_each (written, &restatement->written) {
        if (*written == evaluation) {
            return;
        }
    }
    array_push(&restatement->written, (Evaluation *)evaluation);
    name_part(restatement, evaluation);
    if (store_directly(restatement, evaluation)) {
        return;
    }
    restatement_prepare(restatement, evaluation);
    if (evaluation->choice) {
        restatement_add_test(restatement, evaluation->choice, evaluation->choice->was_false);
    }
    restatement_write(restatement, evaluation);
    restatement_add_plain(restatement, ";\n");
}

/* The size is written as plain text, as a copy of the cause's would have to stay. */
static void write_clearing(Restatement *host, const Evaluation *allocation) {
    Evaluation size = *allocation;
    size.definition.text = allocation->definition.call->arguments.items[1]->span;
    restatement_add_plain(host, arena_format(host->arena, "cudaMemset(%s, 0, ",
                                             restatement_declare(host, allocation->values.items[0])));
    size_t first = host->body.count;
    restatement_write(host, &size);
    for (Piece *piece = host->body.items + first; piece < host->body.items + host->body.count; piece++) {
        *piece =
            (Piece){.text = piece->text ? piece->text
                                        : arena_copy(host->arena, piece->source->text + piece->span.start,
                                                     piece->span.end - piece->span.start)};
    }
    restatement_add_plain(host, ");\n");
}

void restatement_add_clearings(Restatement *host) {
    for (size_t i = 0, end = host->written.count; i < end; i++) {
        const Evaluation *evaluation = host->written.items[i];
        const Code *call = evaluation->definition.call;
        if (evaluation->definition.kind == DEFINED_BY_CUDA_CALL && call->arguments.count == 2 &&
            lexical_is_only(call->source, code_name_span(call), "cudaMalloc")) {
            write_clearing(host, evaluation);
        }
    }
}

/* A local must not hide a function or a type that the text names. */
static void take_words(Restatement *self, const Evaluation *evaluation) {
    const Source *source = evaluation->definition.source;
    Span text = evaluation->definition.text;
    for (size_t at = lexical_index(source, text.start); at < lexical_index(source, text.end); at++) {
        if (lexical_is_word(source, at) && !lexical_is(source, at - 1, ". ->") &&
            !terms_hold(&evaluation->terms, lexical_span(source, at, at + 1))) {
            map_put(&self->taken, lexical_text(source, at, self->arena), NULL);
        }
    }
}

Restatement restatement_new(const Cause *cause, const Failure *failure, RestatementForm form, Arena *arena) {
    Restatement self = {.cause = cause,
                        .failure = failure,
                        .form = form,
                        .arena = arena,
                        .needs = {.graph = cause->graph,
                                  .cause = cause,
                                  .instance = form.instance,
                                  .most_tokens = TOKENS_FOR_ALL},
                        .names = arena_new(arena, (cause->values.count + 1) * sizeof(char *))};
    map_put(&self.taken, failure->kernel ? failure->kernel : "main", NULL);
    array_each (evaluation, &cause->evaluations) {
        take_words(&self, *evaluation);
    }
    return self;
}

void restatement_free(Restatement *restatement) {
    array_free(&restatement->body);
    array_free(&restatement->written);
    needs_free(&restatement->needs);
    map_free(&restatement->taken, NULL);
    map_free(&restatement->parts, NULL);
}
