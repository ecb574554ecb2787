#include "passes/cause/recorded_inputs.h"

#include "analysis/cause/inputs.h"
#include "analysis/cause/terms.h"
#include "passes/cause/spelling.h"
#include "program/private.h"

/* NULL if it never ran. A long number that is no part of the cause may be a secret, and becomes 1. */
static const char *literal_of(const Cause *cause, const Code *code, Arena *arena) {
    const Sample *sample = recording_until(&cause->recording, code, END_OF_RUN);
    const char *literal =
        sample ? value_literal(cause->graph, &(TracedValue){.term = code, .number = sample->value}, arena)
               : NULL;
    Span all = {0, literal ? (uint32_t)strlen(literal) : 0};
    bool is_long =
        literal && private_word_is_number(literal, all) && !private_word_is_short_number(literal, all);
    return is_long && !source_has_mark(code->source, code->span) ? "1" : literal;
}

static void add_literal(const Code *code, const char *text, Proposals *out) {
    Span start = {code->span.start, code->span.start + 1};
    Mark mark = source_has_mark(code->source, code->span) ? MARK_CAUSE : MARK_NONE;
    proposals_add_piece(out, (Piece){.source = code->source, .span = start, .text = text, .mark = mark});
}

/* The mistake may be the parser's own, as in `bytes = atoi(text) * 1000`. */
static bool has_own_arithmetic(const Cause *cause, const Code *setting) {
    Codes terms = {0};
    terms_add(cause->graph, setting->source, setting->span, false, &terms);
    bool computes = terms_are_computed_with(setting->source, setting->span, &terms);
    array_free(&terms);
    return computes && source_has_mark(setting->source, setting->span);
}

static void add_setting(const Cause *cause, const Code *setting, const char *literal, Proposals *out) {
    const Source *source = setting->source;
    Span rest = code_expression_span(setting);
    Codes terms = {0};
    terms_add(cause->graph, source, rest, false, &terms);
    if (has_own_arithmetic(cause, setting)) {
        array_each (term, &terms) {
            const char *fetched = (*term)->kind == CODE_CALL ? literal_of(cause, *term, &out->arena) : NULL;
            if (fetched) {
                proposals_copy(out, source, (Span){rest.start, (*term)->span.start});
                add_literal(*term, literal_for(*term, (*term)->type->canonical, fetched, &out->arena), out);
                rest.start = (*term)->span.end;
            }
        }
        proposals_copy(out, source, rest);
    } else {
        proposals_copy(out, source, setting->children.items[0]->span);
        proposals_write(out, " = ");
        add_literal(setting, literal, out);
    }
    array_free(&terms);
}

/* The constant that a local starts with, where the setting's number can stand in its place; else NULL. */
static const Code *default_of(const Cause *cause, const Code *setting) {
    const Code *place = setting->children.items[0];
    const Decl *local = place->kind == CODE_NAME ? place->target : NULL;
    Codes given = local && local->kind == DECL_LOCAL
                      ? graph_codes_in(cause->graph, local->source, local->initializer)
                      : (Codes){0};
    return given.count && given.items[0]->constant && !has_own_arithmetic(cause, setting) ? given.items[0]
                                                                                          : NULL;
}

static void propose_parser(const Cause *cause, const Code *parser, Proposals *out) {
    Codes settings = inputs_settings_of(cause->graph, parser);
    proposals_begin(out);
    array_each (setting, &settings) {
        const char *literal = literal_of(cause, *setting, &out->arena);
        const Code *start = literal ? default_of(cause, *setting) : NULL;
        if (start) {
            proposals_rewrite(out, start->source, start->span);
            add_literal(*setting, literal, out);
        }
    }
    proposals_rewrite(out, parser->source, parser->span);
    array_each (slot, &settings) {
        const Code *setting = *slot;
        const char *literal = literal_of(cause, setting, &out->arena);
        if (literal && !default_of(cause, setting)) {
            add_setting(cause, setting, literal, out);
            proposals_write(out, ";\n");
        }
    }
    array_free(&settings);
}

static void propose_fetch(const Cause *cause, const Code *fetch, Proposals *out) {
    const char *literal = literal_of(cause, fetch, &out->arena);
    if (literal && !recording_varies(&cause->recording, fetch)) {
        proposals_begin(out);
        proposals_rewrite(out, fetch->source, fetch->span);
        add_literal(fetch, literal_for(fetch, fetch->type->canonical, literal, &out->arena), out);
    }
}

static bool holds_root(const Cause *cause, const Code *parser) {
    bool holds = false;
    array_each (root, &cause->roots) {
        for (size_t i = 0; i <= root->callers.count; i++) {
            const Code *code = i < root->callers.count ? root->callers.items[i] : root->code;
            holds |= code && code->source == parser->source && span_contains(parser->span, code->span);
        }
    }
    return holds;
}

/* The cause gives such a number its name. */
static bool is_term_of(const Cause *cause, const Code *fetch) {
    array_each (evaluation, &cause->evaluations) {
        array_each (term, &(*evaluation)->terms) {
            if (!(*evaluation)->is_bystander && *term == fetch) {
                return true;
            }
        }
    }
    return false;
}

void recorded_inputs_propose(const Cause *cause, Proposals *out) {
    if (!cause->recording.has_samples) {
        return;
    }
    Codes parsers = inputs_parsers(cause->graph), fetches = inputs_fetches(cause->graph);
    array_each (parser, &parsers) {
        Codes settings = inputs_settings_of(cause->graph, *parser);
        if (settings.count && !holds_root(cause, *parser)) {
            propose_parser(cause, *parser, out);
        }
        array_free(&settings);
    }
    array_each (fetch, &fetches) {
        if (!is_term_of(cause, *fetch)) {
            propose_fetch(cause, *fetch, out);
        }
    }
    array_free(&parsers);
    array_free(&fetches);
}
