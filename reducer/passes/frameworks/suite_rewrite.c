/* One walk over the tokens, which offers each word to the rewriters in turn. */
#include "passes/frameworks/suite_rewrite.h"

#include "program/lexical.h"
#include "program/plain_assertion.h"

/* Stands where the framework's header did, until it is known which standard headers are needed. */
static const char headers_mark[] = "\n";

void writer_add(Writer *writer, const char *text, const Source *source, size_t at) {
    if (*text) {
        array_push(&writer->pieces, {source, lexical_span(source, at, at + 1), text, 0, MARK_NONE});
    }
}

size_t writer_message_end(TokenRange rest) {
    return rest.first < rest.end && lexical_is(rest.source, rest.first, "<<") ? range_find(rest, "; ) } , :")
                                                                              : rest.first;
}

bool writer_is_statement(TokenRange range) {
    const Token *tokens = tokens_of(range.source)->items;
    return lexical_is(range.source, range.first - 1, "; { }") && lexical_is(range.source, range.end, ";") &&
           tokens[range.first - 1].in_directive == tokens[range.first].in_directive &&
           tokens[range.end].in_directive == tokens[range.first].in_directive;
}

static size_t after_call(TokenRange rest, size_t name) {
    return lexical_is(rest.source, name + 1, "(") ? range_step(rest, name + 1) : name + 1;
}

static size_t rewrite_registration(Writer *writer, TokenRange rest) {
    const char *word = suite_word(writer->suite, rest.source, rest.first);
    size_t end = after_call(rest, rest.first);
    if (name_among(word, writer->suite->framework->groups)) {
        writer_add(writer, "namespace", rest.source, rest.first);
        return end;
    }
    return suite_registration(writer->suite, word)
               ? end + (end < rest.end && lexical_is(rest.source, end, ";"))
               : rest.first;
}

/* Directives, declarations and aliases that bring in the framework's names. */
static size_t rewrite_using(Writer *writer, TokenRange rest) {
    if (!lexical_is(rest.source, rest.first, "using typedef") ||
        lexical_is(rest.source, rest.first - 1, ">")) {
        return rest.first;
    }
    TokenRange statement = {rest.source, rest.first, range_find(rest, ";")};
    size_t name = range_find(statement, writer->suite->framework->space),
           list = range_find(statement, "Types");
    bool names_framework = name < statement.end && lexical_is(rest.source, name + 1, ":: ;") &&
                           !lexical_is(rest.source, name + 2, "tuple");
    bool is_list = list < statement.end && lexical_is(rest.source, list + 1, "<") &&
                   !suite_type(writer->suite, "Types", NULL);
    return (names_framework || is_list) && statement.end < rest.end ? statement.end + 1 : rest.first;
}

/* What they overrode is gone. */
static size_t rewrite_override(Writer *writer, TokenRange rest) {
    (void)writer;
    size_t close = rest.first - 1 - lexical_is(rest.source, rest.first - 1, "noexcept");
    if (!lexical_is(rest.source, rest.first, "override final") || !lexical_is(rest.source, close, ")")) {
        return rest.first;
    }
    size_t name = lexical_opening(rest.source, close) - 1;
    return rest.first +
           (lexical_is(rest.source, name, "SetUp TearDown") || lexical_is(rest.source, name - 1, "~"));
}

static const Replacement *replacement_for(const Suite *suite, const char *word, bool is_qualified) {
    const char *qualified = is_qualified ? arena_format(suite->arena, "::%s", word) : "";
    const Replacement *row = suite->framework->replacements;
    while (row->names && !name_among(word, row->names) && !name_among(qualified, row->names)) {
        row++;
    }
    return row->names ? row : NULL;
}

static size_t write_replacement(Writer *writer, TokenRange rest, size_t name, const char *text) {
    TokenRange whole = {rest.source, rest.first,
                        writer_message_end((TokenRange){rest.source, after_call(rest, name), rest.end})};
    const char *mark = strstr(text, "$1");
    if (mark) {
        writer_add(writer, arena_copy(writer->suite->arena, text, (size_t)(mark - text)), rest.source, name);
        writer_copy(writer, range_inside(rest.source, name + 1));
        text = mark + strlen("$1");
    }
    bool vanishes = !*text && writer_is_statement(whole);
    writer_add(writer, *text || vanishes ? text : "(void)0", rest.source, name);
    return whole.end + vanishes;
}

static size_t rewrite_name(Writer *writer, TokenRange rest) {
    const Suite *suite = writer->suite;
    const Source *source = rest.source;
    bool through_this = lexical_is(source, rest.first, "this") && lexical_is(source, rest.first + 1, "->");
    size_t first = rest.first + lexical_is(source, rest.first, "::");
    bool is_qualified = lexical_is(source, first, suite->framework->space) ||
                        (lexical_is(source, first, suite->framework->bases) &&
                         !suite_type(suite, suite_word(suite, source, first), NULL));
    size_t name = is_qualified ? range_name(rest) : through_this ? rest.first + 2 : rest.first;
    const char *word = lexical_is(source, rest.first - 1, ". ->") ? "" : suite_word(suite, source, name);
    if (suite->framework->has_set_up && string_equal(word, "GetParam") && lexical_is(source, name + 2, ")")) {
        writer_add(writer,
                   arena_format(suite->arena, "%s%s", name > rest.first ? "this->" : "", writer->parameter),
                   source, name);
        return name + 3;
    }
    const Replacement *row = replacement_for(suite, word, is_qualified && name > first);
    if (row && row->keeps_arguments) {
        writer_add(writer, row->text, source, name);
        return name + 1;
    }
    return row && lexical_is(source, name + 1, "(") ? write_replacement(writer, rest, name, row->text)
                                                    : rest.first;
}

/* A macro of the project that ends in a check takes a message too. */
static size_t rewrite_own_check(Writer *writer, TokenRange rest) {
    const OwnMacro *macro =
        map_get(&writer->suite->macros, lexical_text(rest.source, rest.first, writer->suite->arena));
    size_t end = macro && macro->wraps & WRAPS_CHECK ? after_call(rest, rest.first) : rest.first;
    if (end == rest.first || !lexical_is(rest.source, end, "<<")) {
        return rest.first;
    }
    writer_add(writer, macro->name, rest.source, rest.first);
    writer_copy(writer, (TokenRange){rest.source, rest.first + 1, end});
    return writer_message_end((TokenRange){rest.source, end, rest.end});
}

static const AxisOption *chosen(const Writer *writer, AxisKind kind, size_t at) {
    const SuiteRun *run = writer->run;
    return run ? variants_option(&run->variants, run->variant, variants_axis(&run->variants, kind, at))
               : NULL;
}

/* The section on the way to the chosen one stays, as a block. */
static size_t rewrite_section(Writer *writer, TokenRange rest) {
    if (!name_among(suite_word(writer->suite, rest.source, rest.first), writer->suite->framework->sections)) {
        return rest.first;
    }
    size_t open = after_call(rest, rest.first), end = range_step(rest, open);
    const AxisOption *leaf = chosen(writer, AXIS_SECTION, 0);
    if (!lexical_is(rest.source, open, "{") || !leaf ||
        (rest.first <= leaf->section && leaf->section < end)) {
        return open;
    }
    writer_add(writer, lexical_is(rest.source, rest.first - 1, "; { }") ? "" : "{}", rest.source, rest.first);
    return end;
}

static size_t rewrite_generator(Writer *writer, TokenRange rest) {
    const AxisOption *option = chosen(writer, AXIS_GENERATOR, rest.first);
    if (option) {
        writer_add(writer, option->text, rest.source, rest.first);
    }
    return option ? after_call(rest, rest.first) : rest.first;
}

/* A generator that is not narrowed to one value makes a loop of the rest of its block. */
static size_t rewrite_generator_loop(Writer *writer, TokenRange rest) {
    const SuiteRun *run = writer->run;
    if (!run || !lexical_is(rest.source, rest.first - 1, "; { }") || !*writer->suite->framework->generators) {
        return rest.first;
    }
    size_t at = range_find(rest, "= ; { }") + 1, end = after_call(rest, at);
    const Axis *axis = variants_axis(&run->variants, AXIS_GENERATOR, at);
    const AxisOption *option = axis ? variants_option(&run->variants, run->variant, axis) : NULL;
    if (!axis || !lexical_is(rest.source, end, ";") || (option && !*option->loops)) {
        return rest.first;
    }
    option = option ? option : axis->options.items;
    Text head = {0};
    const char *declaration = range_text((TokenRange){rest.source, rest.first, at - 1}, writer->suite->arena);
    if (*option->loops) {
        text_format(&head, "%s{ %s = %s;", option->loops, declaration, option->text);
    } else {
        text_format(&head, "for (%s : {", declaration);
        array_each (value, &axis->options) {
            text_format(&head, "%s%s", value == option ? "" : ", ", value->text);
        }
        text_add(&head, "}) {");
    }
    writer_add(writer, arena_string(writer->suite->arena, head.bytes), rest.source, at);
    text_free(&head);
    size_t close = range_find((TokenRange){rest.source, end, rest.end}, "}");
    writer_copy(writer, (TokenRange){rest.source, end + 1, close});
    writer_add(writer, "\n}", rest.source, at);
    return close;
}

/* Whether the text before a statement's semicolon or first brace has a name that nothing replaces. */
static bool needs_framework(const Suite *suite, TokenRange head) {
    const Framework *framework = suite->framework;
    for (size_t at = head.first; at < head.end; at++) {
        const char *word = suite_word(suite, head.source, at);
        if (suite_check(suite, word) || replacement_for(suite, word, false)) {
            return false;
        }
        bool is_qualified = string_equal(word, framework->space) && lexical_is(head.source, at + 1, "::");
        const char *name =
            is_qualified ? suite_word(suite, head.source, range_name((TokenRange){head.source, at, head.end}))
                         : "";
        if (name_among(word, framework->others) ||
            (is_qualified && !name_among(name, framework->bases) && !string_equal(name, "GetParam") &&
             !replacement_for(suite, name, true))) {
            return true;
        }
    }
    return false;
}

/* What names tests, listens to them or mocks for them goes, in the hope that the failure does not need it. */
static size_t rewrite_leftover(Writer *writer, TokenRange rest) {
    const Token *tokens = tokens_of(rest.source)->items;
    size_t before = rest.first - 1;
    bool starts = !rest.first || tokens[before].in_directive || lexical_is(rest.source, before, "; { }") ||
                  (lexical_is(rest.source, before, ":") &&
                   lexical_is(rest.source, before - 1, "public protected private"));
    bool goes =
        starts && !tokens[rest.first].in_directive &&
        needs_framework(writer->suite, (TokenRange){rest.source, rest.first, range_find(rest, "; { }")});
    return goes ? range_statement_end(rest) : rest.first;
}

static size_t rewrite_include(Writer *writer, TokenRange rest) {
    array_each (include, includes_of(rest.source)) {
        if (span_contains(include->line, lexical_span(rest.source, rest.first, rest.first + 1)) &&
            framework_is_included_by(writer->suite->framework, rest.source, include)) {
            array_push(&writer->pieces, {.text = headers_mark});
            return lexical_directive_end(rest.source, rest.first);
        }
    }
    bool configures = lexical_is(rest.source, rest.first + 1, "define") &&
                      string_starts(lexical_text(rest.source, rest.first + 2, writer->suite->arena),
                                    writer->suite->framework->prefix);
    return configures ? lexical_directive_end(rest.source, rest.first) : rest.first;
}

static size_t rewrite_at(Writer *writer, TokenRange rest) {
    static size_t (*const rewriters[])(Writer *, TokenRange) = {
        writer_test,     writer_own_main,        writer_fixture,   rewrite_registration,
        rewrite_using,   rewrite_generator_loop, writer_check,     rewrite_own_check,
        rewrite_section, rewrite_generator,      rewrite_override, rewrite_name,
        rewrite_leftover};
    const Token *token = &tokens_of(rest.source)->items[rest.first];
    if (lexical_starts_directive(rest.source, rest.first)) {
        return rewrite_include(writer, rest);
    }
    if (token->in_directive) {
        size_t end = lexical_directive_end(rest.source, rest.first);
        rest.end = end < rest.end ? end : rest.end;
    }
    size_t next = rest.first;
    bool starts_name = token->kind == TOKEN_WORD || token_is(rest.source, token, "::");
    for (size_t i = 0; starts_name && next == rest.first && i < COUNT_OF(rewriters); i++) {
        next = rewriters[i](writer, rest);
    }
    return next;
}

void writer_copy(Writer *writer, TokenRange range) {
    const Source *source = range.source;
    if (range.first >= range.end) {
        return;
    }
    Span left = range_span(range);
    while (range.first < range.end) {
        size_t count = writer->pieces.count;
        array_push(
            &writer->pieces,
            {source, {left.start, tokens_of(source)->items[range.first].span.start}, NULL, 0, MARK_NONE});
        size_t next = rewrite_at(writer, range);
        if (next == range.first) {
            writer->pieces.count = count;
            range.first++;
        } else {
            range.first = next < range.end ? next : range.end;
            left.start = tokens_of(source)->items[range.first - 1].span.end;
        }
    }
    array_push(&writer->pieces, {source, left, NULL, 0, MARK_NONE});
}

static bool has_more_than_main(const Suite *suite, const Source *source) {
    const Tokens *tokens = tokens_of(source);
    for (size_t at = 0; at < tokens->count; at++) {
        bool in_main = source == suite->main.source && suite->main.first <= at && at < suite->main.end;
        if (!in_main && !tokens->items[at].in_directive) {
            return true;
        }
    }
    return false;
}

bool plan_drops_unit(const Plan *plan, const UnitText *unit) {
    bool has_tests = false;
    array_each (run, &plan->runs) {
        if (run->test->unit == unit) {
            return false;
        }
    }
    array_each (test, &plan->suite->tests) {
        has_tests |= test->unit == unit;
    }
    return !plan->keeps_context && (has_tests || !has_more_than_main(plan->suite, unit->source));
}

static const char *parameter_name(const Suite *suite) {
    static const char *const names[] = {"param", "parameter", "test_parameter"};
    size_t free_name = 0;
    array_each (file, &suite->files) {
        for (size_t i = free_name; i + 1 < COUNT_OF(names); i++) {
            free_name = lexical_mentions(*file, names[i]) ? i + 1 : free_name;
        }
    }
    return names[free_name];
}

static void count_words(const Pieces *pieces, Map *words) {
    array_each (piece, pieces) {
        const Source *text =
            piece->text ? source_new("", SOURCE_CODE, piece->text, strlen(piece->text)) : NULL;
        lexical_count_words(text ? text : piece->source, text ? span_of_file(text) : piece->span, words);
        source_release(text);
    }
}

static const char *standard_includes(const Map *words, Arena *arena) {
    const char *lines = "";
    for (const StandardHeader *row = framework_standard_headers; row->header; row++) {
        Strings names = strings_split(row->names, " ");
        bool is_used = false;
        array_each (name, &names) {
            is_used |= lexical_word_count(words, *name) > 0;
        }
        strings_free(&names);
        lines = is_used ? arena_format(arena, "%s#include <%s>\n", lines, row->header) : lines;
    }
    return lines;
}

static void propose_file(const Source *file, const Pieces *pieces, const char *includes, Proposals *out) {
    if (pieces->count <= 1 && (!pieces->count || !pieces->items[0].text)) {
        return;
    }
    proposals_rewrite(out, file, lexical_span(file, 0, tokens_of(file)->count));
    array_each (piece, pieces) {
        if (piece->text == headers_mark) {
            proposals_write(out, includes);
            includes = "";
        } else if (piece->text) {
            proposals_write_for(out, piece->text, piece->source, piece->span);
        } else {
            proposals_copy(out, piece->source, piece->span);
        }
    }
}

/* NULL for a header. */
static const UnitText *unit_of(const Suite *suite, const Source *file) {
    array_each (unit, &suite->units) {
        if (unit->source == file) {
            return unit;
        }
    }
    return NULL;
}

typedef Array(Pieces) FilePieces;

/* The calls come last, as they depend on how the fixtures were written. */
static FilePieces write_files(Writer *writer) {
    const Sources *sources = &writer->suite->files;
    FilePieces files = {0};
    array_each (file, sources) {
        const UnitText *unit = unit_of(writer->suite, *file);
        writer->pieces = (Pieces){0};
        if (!unit || !plan_drops_unit(writer->plan, unit)) {
            writer_copy(writer, (TokenRange){*file, 0, tokens_of(*file)->count});
        }
        array_push(&files, writer->pieces);
    }
    for (size_t i = 0; i < files.count; i++) {
        const UnitText *unit = unit_of(writer->suite, sources->items[i]);
        if (unit && !plan_drops_unit(writer->plan, unit)) {
            writer->pieces = files.items[i];
            writer_calls(writer, unit);
            files.items[i] = writer->pieces;
        }
    }
    return files;
}

bool suite_rewrite(const Plan *plan, Proposals *out) {
    const Suite *suite = plan->suite;
    Writer writer = {.plan = plan, .suite = suite, .parameter = parameter_name(suite)};
    FilePieces files = write_files(&writer);
    Map words = {0};
    array_each (pieces, &files) {
        count_words(pieces, &words);
    }
    const char *includes = standard_includes(&words, suite->arena);
    for (size_t i = 0; i < files.count; i++) {
        propose_file(suite->files.items[i], &files.items[i], includes, out);
        array_free(&files.items[i]);
    }
    array_free(&files);
    map_free(&words, NULL);
    return writer.has_failed_check || !failure_is_assertion(plan->failure);
}
