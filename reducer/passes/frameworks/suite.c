#include "passes/frameworks/suite.h"

#include <ctype.h>

#include "base/pattern.h"

/* A name made from a test's title keeps about this much of it. */
enum { LONGEST_NAME = 32 };

bool suite_is_framework_file(const Suite *suite, const Source *source) {
    return pattern_search(suite->framework->files, source->path, NULL);
}

const char *suite_word(const Suite *suite, const Source *source, size_t at) {
    if (!lexical_is_kind(source, at, TOKEN_WORD)) {
        return "";
    }
    const char *word = lexical_text(source, at, suite->arena), *prefix = suite->framework->prefix;
    return map_has(&suite->macros, word) ? "" : word + (string_starts(word, prefix) ? strlen(prefix) : 0);
}

static const TestMacro *test_macro(const Suite *suite, const char *word) {
    const TestMacro *macro = suite->framework->tests;
    while (macro->names && !name_among(word, macro->names)) {
        macro++;
    }
    return macro->names ? macro : NULL;
}

const Registration *suite_registration(const Suite *suite, const char *word) {
    const Registration *macro = suite->framework->registrations;
    while (macro->names && !name_among(word, macro->names)) {
        macro++;
    }
    return macro->names ? macro : NULL;
}

const Check *suite_check(const Suite *suite, const char *word) {
    static const Check failure = {"", CHECK_OPERANDS, 0, "true"};
    size_t length = strcspn(word, "_");
    if (!length || !spelling_among(word, length, suite->framework->checks)) {
        return name_among(word, suite->framework->failures) ? &failure : NULL;
    }
    const Check *check = framework_checks;
    while (check->names && !name_among(word[length] ? word + length : ".", check->names)) {
        check++;
    }
    /* GoogleTest has no bare ASSERT, so that is another library's. */
    return check->names && (word[length] || !suite->framework->has_set_up) ? check : NULL;
}

const TypeDefinition *suite_type(const Suite *suite, const char *name, const Source *near) {
    const TypeDefinition *found = NULL;
    array_each (type, &suite->types) {
        bool is_nearer = !found || (type->whole.source == near && found->whole.source != near);
        found = is_nearer && string_equal(type->name, name) ? type : found;
    }
    return found;
}

static void add_named_types(const Suite *suite, TokenRange names, TypeDefinitions *found) {
    for (size_t at = names.first; at < names.end; at = range_step(names, at)) {
        const TypeDefinition *type =
            suite_type(suite, lexical_text(names.source, at, suite->arena), names.source);
        array_each (known, found) {
            type = *known == type ? NULL : type;
        }
        if (type) {
            array_push(found, type);
        }
    }
}

TypeDefinitions suite_fixtures(const Suite *suite, const TestCase *test) {
    TypeDefinitions found = {0};
    if (test->macro && test->macro->fixture) {
        add_named_types(suite, test->arguments.items[test->macro->fixture - 1], &found);
    }
    for (size_t i = 0; i < found.count; i++) {
        add_named_types(suite, found.items[i]->bases, &found);
    }
    return found;
}

static void read_macros(Suite *suite, const Source *source) {
    for (size_t at = 0; at < tokens_of(source)->count; at++) {
        if (lexical_starts_directive(source, at) && lexical_is(source, at + 1, "define")) {
            OwnMacro *macro = arena_new(suite->arena, sizeof *macro);
            *macro = (OwnMacro){lexical_text(source, at + 2, suite->arena),
                                {source, at + 3, lexical_directive_end(source, at)},
                                0};
            map_put(&suite->macros, macro->name, macro);
        }
    }
}

static unsigned wrapping_at(const Suite *suite, const Source *source, size_t at) {
    const OwnMacro *inner = map_get(&suite->macros, lexical_text(source, at, suite->arena));
    const char *word = suite_word(suite, source, at);
    return inner                             ? inner->wraps
           : test_macro(suite, word)         ? WRAPS_TEST
           : suite_registration(suite, word) ? WRAPS_REGISTRATION
           : suite_check(suite, word)        ? WRAPS_CHECK
                                             : 0;
}

static void find_wrappers(Suite *suite) {
    for (bool changed = true; changed;) {
        changed = false;
        array_each (entry, &suite->macros.entries) {
            OwnMacro *macro = entry->value;
            unsigned before = macro->wraps;
            for (size_t at = macro->body.first; at < macro->body.end; at++) {
                macro->wraps |= wrapping_at(suite, macro->body.source, at);
            }
            changed |= macro->wraps != before;
        }
    }
}

static size_t read_class(Suite *suite, TokenRange rest) {
    const Source *source = rest.source;
    size_t after = rest.first + 2 + lexical_is(source, rest.first + 2, "final");
    size_t open = range_find((TokenRange){source, after, rest.end}, "{ ;");
    if (!lexical_is(source, after, ": {") || !lexical_is(source, open, "{")) {
        return rest.first + 1;
    }
    size_t end = lexical_closing(source, open) + 1;
    array_push(&suite->types, (TypeDefinition){lexical_text(source, rest.first + 1, suite->arena),
                                               {source, rest.first, end},
                                               {source, after + (after < open), open},
                                               {source, open, end}});
    return open + 1;
}

static size_t read_alias(Suite *suite, TokenRange rest) {
    const Source *source = rest.source;
    size_t end = range_find(rest, ";");
    bool is_typedef = lexical_is(source, rest.first, "typedef");
    if (is_typedef || lexical_is(source, rest.first + 2, "=")) {
        array_push(&suite->types,
                   (TypeDefinition){lexical_text(source, is_typedef ? end - 1 : rest.first + 1, suite->arena),
                                    {source, rest.first, end},
                                    {source, rest.first + (is_typedef ? 1 : 3), end - is_typedef},
                                    {source, end, end}});
    }
    return rest.first + 1;
}

static bool is_taken(const Suite *suite, const Source *source, const char *name) {
    array_each (test, &suite->tests) {
        if (string_equal(test->name, name)) {
            return true;
        }
    }
    return strstr(source->text, name) != NULL;
}

static const char *name_for(const Suite *suite, const TestCase *test) {
    const TestMacro *macro = test->macro;
    const char *title = range_text(test->arguments.items[macro->title - 1], suite->arena);
    char *words = pattern_replace("[^A-Za-z0-9]+", title, "_");
    const char *stem =
        macro->suite
            ? arena_format(suite->arena, "%s_%s", range_text(test->arguments.items[0], suite->arena), words)
            : arena_format(suite->arena, "test%.*s", (int)strnlen(words, LONGEST_NAME + 1) - 1, words);
    free(words);
    const char *name = stem;
    for (unsigned number = 2; is_taken(suite, test->whole.source, name); number++) {
        name = arena_format(suite->arena, "%s%u", stem, number);
    }
    return name;
}

static bool is_nested(const Source *source, size_t index) {
    const Token *tokens = tokens_of(source)->items;
    long depth = 0;
    for (size_t at = 0; at < index; at++) {
        depth += token_is(source, &tokens[at], "{") - token_is(source, &tokens[at], "}");
    }
    return depth > 0;
}

static size_t read_test(Suite *suite, TokenRange rest, TestCase test) {
    const Source *source = rest.source;
    size_t open = lexical_is(source, rest.first + 1, "(") ? range_step(rest, rest.first + 1) : rest.first + 1;
    size_t end = lexical_is(source, open, "{") ? range_step(rest, open) : open;
    test.whole = (TokenRange){source, rest.first, end + lexical_is(source, end, ";")};
    test.body = (TokenRange){source, open, end};
    test.arguments = range_split(range_inside(source, rest.first + 1));
    if (test.macro && (open == end || !test.arguments.count || test.arguments.count < test.macro->title ||
                       test.arguments.count < test.macro->types)) {
        array_free(&test.arguments);
        return rest.first + 1;
    }
    test.is_nested = is_nested(source, rest.first);
    test.name = test.macro ? name_for(suite, &test) : "";
    array_push(&suite->tests, test);
    return test.whole.end;
}

static void read_scope(Suite *suite, TokenRange rest, const char *scope, const UnitText *unit);

static size_t read_namespace(Suite *suite, TokenRange rest, const char *scope, const UnitText *unit) {
    size_t open = range_find(rest, "{ ;");
    if (!lexical_is(rest.source, open, "{")) {
        return open;
    }
    const char *name = range_text((TokenRange){rest.source, rest.first + 1, open}, suite->arena);
    TokenRange inside = range_inside(rest.source, open);
    read_scope(suite, inside, arena_format(suite->arena, "%s%s%s", scope, *scope && *name ? "::" : "", name),
               unit);
    return inside.end;
}

/* Returns the index to go on from. */
static size_t read_item(Suite *suite, TokenRange rest, const char *scope, const UnitText *unit) {
    const Source *source = rest.source;
    size_t at = rest.first;
    if (lexical_is(source, at, "class struct")) {
        return read_class(suite, rest);
    }
    if (lexical_is(source, at, "using typedef")) {
        return read_alias(suite, rest);
    }
    if (lexical_is(source, at, "namespace")) {
        return read_namespace(suite, rest, scope, unit);
    }
    if (lexical_is(source, at, "int") && lexical_is(source, at + 1, "main") && !*scope) {
        size_t open = range_find(rest, "{ ;");
        suite->main =
            lexical_is(source, open, "{") ? (TokenRange){source, at, range_step(rest, open)} : suite->main;
        return open;
    }
    unsigned wraps =
        isupper((unsigned char)source->text[range_span(rest).start]) ? wrapping_at(suite, source, at) : 0;
    const char *word = wraps ? suite_word(suite, source, at) : "";
    if (suite_registration(suite, word)) {
        array_push(&suite->registered, (Registered){suite_registration(suite, word),
                                                    range_split(range_inside(source, at + 1)), scope});
    } else if (wraps & (WRAPS_TEST | WRAPS_REGISTRATION)) {
        return read_test(
            suite, rest,
            (TestCase){test_macro(suite, word), !(wraps & WRAPS_TEST), .scope = scope, .unit = unit});
    }
    return at + 1;
}

static void read_scope(Suite *suite, TokenRange rest, const char *scope, const UnitText *unit) {
    while (rest.first < rest.end) {
        const Token *token = &tokens_of(rest.source)->items[rest.first];
        bool is_word = token->kind == TOKEN_WORD && !token->in_directive;
        rest.first = is_word ? read_item(suite, rest, scope, unit) : rest.first + 1;
    }
}

static bool is_own(const Suite *suite, const Source *source) {
    return source->kind == SOURCE_CODE && !suite_is_framework_file(suite, source);
}

/* The project's files that name one of the framework's headers, by path. */
static Map find_includers(const Suite *suite) {
    Map includers = {0};
    array_each (source, &suite->program->sources) {
        for (size_t i = 0; (*source)->kind == SOURCE_CODE && i < includes_of(*source)->count; i++) {
            if (framework_is_included_by(suite->framework, *source, &includes_of(*source)->items[i]) &&
                is_own(suite, *source)) {
                map_put(&includers, (*source)->path, NULL);
            }
        }
    }
    return includers;
}

/* `readers` gets, for each file, the index of the first unit that reads it. */
typedef Array(size_t) TokenIndexes;

static void find_files(Suite *suite, const Map *includers, TokenIndexes *readers) {
    UnitTexts units = units_of(suite->program);
    Map seen = {0};
    array_each (unit, &units) {
        Sources closure = is_own(suite, unit->source) ? units_closure(suite->program, *unit) : (Sources){0};
        bool is_user = false;
        array_each (file, &closure) {
            is_user |= map_has(includers, (*file)->path);
        }
        array_each (file, &closure) {
            if (is_user && !map_has(&seen, (*file)->path) && is_own(suite, *file)) {
                map_put(&seen, (*file)->path, NULL);
                array_push(&suite->files, *file);
                array_push(readers, suite->units.count);
            }
        }
        if (is_user) {
            array_push(&suite->units, *unit);
        }
        array_free(&closure);
    }
    map_free(&seen, NULL);
    array_free(&units);
}

Suite suite_of(const Program *program, Arena *arena) {
    Suite suite = {.framework = framework_of(program), .program = program, .arena = arena};
    if (!suite.framework) {
        return suite;
    }
    TokenIndexes readers = {0};
    Map includers = find_includers(&suite);
    find_files(&suite, &includers, &readers);
    map_free(&includers, NULL);
    array_each (file, &suite.files) {
        read_macros(&suite, *file);
    }
    find_wrappers(&suite);
    for (size_t i = 0; i < readers.count; i++) {
        const Source *file = suite.files.items[i];
        read_scope(&suite, (TokenRange){file, 0, tokens_of(file)->count}, "",
                   &suite.units.items[readers.items[i]]);
    }
    array_free(&readers);
    suite.framework = suite.units.count ? suite.framework : NULL;
    return suite;
}

void suite_free(Suite *suite) {
    array_each (test, &suite->tests) {
        array_free(&test->arguments);
    }
    array_each (registered, &suite->registered) {
        array_free(&registered->arguments);
    }
    array_free(&suite->tests);
    array_free(&suite->registered);
    array_free(&suite->types);
    array_free(&suite->files);
    array_free(&suite->units);
    map_free(&suite->macros, NULL);
}
