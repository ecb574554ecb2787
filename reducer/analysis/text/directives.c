#include "analysis/text/directives.h"

bool directive_is(const Source *source, const Directive *directive, const char *names) {
    return directive->first + 1 < directive->end && lexical_is(source, directive->first + 1, names);
}

static void link_branches(const Source *source, Directives *directives) {
    Array(Directive *) open = {0};
    array_each (directive, directives) {
        if (open.count > 0 && directive_is(source, directive, "elif elifdef elifndef else endif")) {
            open.items[--open.count]->next_branch = directive;
        }
        directive->depth = (unsigned)open.count;
        if (directive_is(source, directive, "if ifdef ifndef elif elifdef elifndef else")) {
            array_push(&open, directive);
        }
    }
    array_free(&open);
}

Directives directives_of(const Source *source) {
    Directives directives = {0};
    for (size_t i = 0; i < tokens_of(source)->count; i++) {
        if (lexical_starts_directive(source, i)) {
            size_t end = lexical_directive_end(source, i);
            Span line = span_with_line(source, lexical_span(source, i, end));
            array_push(&directives, (Directive){.first = i, .end = end, .line = line});
        }
    }
    link_branches(source, &directives);
    return directives;
}

const Directive *directives_once(const Source *source, const Directives *directives) {
    array_each (directive, directives) {
        if (directive_is(source, directive, "pragma") && lexical_is(source, directive->first + 2, "once")) {
            return directive;
        }
    }
    return NULL;
}

const Directive *directives_guard(const Source *source, const Directives *directives) {
    if (directives->count < 3 || directives->items[0].first != 0) {
        return NULL;
    }
    const Directive *test = directives->items;
    if (test == directives_once(source, directives) && test[1].first == test->end) {
        test++;
    }
    const Directive *definition = test + 1, *close = test->next_branch;
    if (!close || close->end != tokens_of(source)->count || !directive_is(source, close, "endif") ||
        !directive_is(source, definition, "define")) {
        return NULL;
    }
    Arena arena = {0};
    Span condition = lexical_span(source, test->first + 1, test->end);
    bool guards = lexical_has(source, condition, "ifndef !") && !lexical_has(source, condition, "&& ||") &&
                  lexical_has(source, condition, lexical_text(source, definition->first + 2, &arena));
    arena_free(&arena);
    return guards ? test : NULL;
}
