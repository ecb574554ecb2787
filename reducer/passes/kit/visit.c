#include "passes/kit/visit.h"

bool visit_is_code(const Source *source) {
    return source->text && (source->kind == SOURCE_CODE || source->kind == SOURCE_RUNTIME_CODE);
}

void visit_files(const PassInput *input, Proposals *out,
                 void (*visit)(const PassInput *input, const Source *source, Proposals *out)) {
    array_each (source, &input->program->sources) {
        if (visit_is_code(*source)) {
            visit(input, *source, out);
        }
    }
}

void visit_nodes(const PassInput *input, Proposals *out,
                 void (*visit)(const PassInput *input, const Node *node, Proposals *out)) {
    ProgramSyntax trees = program_syntax_new(input->program);
    array_each (node, &trees.nodes) {
        visit(input, *node, out);
    }
    program_syntax_free(&trees);
}

ProgramSyntax program_syntax_new(const Program *program) {
    ProgramSyntax trees = {0};
    array_each (source, &program->sources) {
        if (!visit_is_code(*source)) {
            continue;
        }
        Syntax *syntax = syntax_new(*source);
        array_push(&trees.trees, syntax);
        for (const Node *node = syntax_root(syntax); node; node = node_walk(node)) {
            if (node->named) {
                array_push(&trees.nodes, node);
            }
        }
    }
    return trees;
}

void program_syntax_free(ProgramSyntax *trees) {
    array_each (syntax, &trees->trees) {
        syntax_delete(*syntax);
    }
    array_free(&trees->trees);
    array_free(&trees->nodes);
}

Map visit_count_words(const Program *program) {
    Map counts = {0};
    array_each (source, &program->sources) {
        if (visit_is_code(*source)) {
            lexical_count_words(*source, span_of_file(*source), &counts);
        }
    }
    return counts;
}

const char *visit_text(Proposals *out, const Node *node) {
    return node ? arena_copy(&out->arena, node->source->text + node->span.start,
                             node->span.end - node->span.start)
                : "";
}

bool visit_mentions(Span span, const Node *name) {
    char *word = node_text(name);
    bool mentions = word && lexical_has(name->source, span, word);
    free(word);
    return mentions;
}

static bool came_from(const Node *node, const Frame *frame) {
    return frame->file && source_came_from(node->source, node->span, frame->file, frame->line, frame->line);
}

/* A line may hold several statements, and then it does not say which of them is meant. */
static bool is_alone_on_line(const Node *node, const Frame *frame) {
    const Node *beside[] = {node->previous, node->next};
    for (size_t i = 0; i < COUNT_OF(beside); i++) {
        if (beside[i] && beside[i]->named && !beside[i]->field && came_from(beside[i], frame)) {
            return false;
        }
    }
    return came_from(node, frame);
}

static bool names_function(const Node *node, const char *function) {
    const char *colon = function ? strrchr(function, ':') : NULL;
    return function && lexical_has(node->source, node->span, colon ? colon + 1 : function);
}

bool visit_is_pinned(const Failure *failure, const Node *node) {
    const Frame *site = failure && node ? failure_site(failure) : NULL;
    if (!site) {
        return false;
    }
    if (came_from(node, site) &&
        (names_function(node, failure->kernel) || names_function(node, failure->call))) {
        return is_alone_on_line(node, site);
    }
    /* A compiler or linker may reject a function that nothing calls. */
    if (failure->phase == PHASE_BUILD) {
        return false;
    }
    for (const Frame *caller = site + 1; caller < failure->stack.items + failure->stack.count; caller++) {
        if (is_alone_on_line(node, caller) && names_function(node, caller[-1].function)) {
            return true;
        }
    }
    return false;
}

static bool would_join(char left, char right) {
    static const char operators[] = "+-*/&|<>=:";
    return (spelling_is_word_byte(left) && spelling_is_word_byte(right)) ||
           (left && right && strchr(operators, left) && strchr(operators, right));
}

void visit_cut(Proposals *out, const Source *source, Span span) {
    if (span_is_empty(span)) {
        return;
    }
    span = span_with_line(source, span);
    char before = (char)(span.start > 0 ? source->text[span.start - 1] : '\n');
    if (before != '\n' && source->text[span.end - 1] == '\n') {
        proposals_replace(out, source, span, "\n");
    } else if (would_join(before, source->text[span.end])) {
        proposals_replace(out, source, span, " ");
    } else {
        proposals_delete(out, source, span);
    }
}

void visit_propose_cut(Proposals *out, const Source *source, Span span) {
    proposals_begin(out);
    visit_cut(out, source, span);
}

void visit_propose_part(Proposals *out, const Node *node, Span part) {
    Span whole = node_whole_span(node);
    proposals_begin(out);
    visit_cut(out, node->source, (Span){whole.start, part.start});
    visit_cut(out, node->source, (Span){part.end, whole.end});
}

void visit_propose_rival(Proposals *out, const Node *node, Span part, const char *after) {
    const char *text = node->source->text;
    proposals_begin(out);
    proposals_rewrite(out, node->source, node->span);
    if (node->span.start > 0 && would_join(text[node->span.start - 1], text[part.start])) {
        proposals_write(out, " ");
    }
    proposals_copy(out, node->source, part);
    proposals_write(out, after);
}
