/* A test becomes a function, or a method of a class that is derived from its fixture; and main calls it. */
#include "passes/frameworks/suite_rewrite.h"

static void add(Writer *writer, TokenRange place, const char *text) {
    writer_add(writer, text, place.source, place.first);
}

static const char *argument_text(const Suite *suite, const TestCase *test, unsigned number) {
    return range_text(test->arguments.items[number - 1], suite->arena);
}

/* The first of the names that the test's fixture has as a method, or NULL. */
static const char *fixture_method(const Suite *suite, const TestCase *test, const char *names) {
    TypeDefinitions fixtures =
        suite->framework->has_set_up ? suite_fixtures(suite, test) : (TypeDefinitions){0};
    const char *found = NULL;
    array_each (fixture, &fixtures) {
        TokenRange body = (*fixture)->body;
        for (size_t at = body.first; !found && at < body.end; at++) {
            if (lexical_is(body.source, at, names) && lexical_is(body.source, at - 1, "void")) {
                found = lexical_text(body.source, at, suite->arena);
            }
        }
    }
    array_free(&fixtures);
    return found;
}

static bool keeps_own_main(const Plan *plan) {
    return plan->keeps_context && plan->suite->main.source;
}

/* The one test that there is can be main itself. */
static bool becomes_main(const Plan *plan, const SuiteRun *run) {
    const TestCase *test = run->test;
    return plan->runs.count == 1 && !keeps_own_main(plan) && !test->macro->fixture && !test->is_nested &&
           test->macro->repetition == REPEATED_NEVER && test->whole.source == test->unit->source &&
           !lexical_has(test->body.source, range_span(test->body), "return");
}

/* It must not hide anything that the body calls. */
static const char *method_name(const TestCase *test) {
    return lexical_has(test->body.source, range_span(test->body), "run") ? "run_test_body" : "run";
}

/* The test's own body stays apart from TearDown, as it may return, and its locals end first. */
static void write_class(Writer *writer, const TestCase *test, const char *type_parameter) {
    const Suite *suite = writer->suite;
    const char *fixture = argument_text(suite, test, test->macro->fixture);
    fixture = type_parameter ? arena_format(suite->arena, "%s<%s>", fixture, type_parameter) : fixture;
    add(writer, test->whole, arena_format(suite->arena, "struct %s : %s {\n", test->name, fixture));
    if (lexical_has(test->body.source, range_span(test->body), "TestFixture")) {
        add(writer, test->whole, arena_format(suite->arena, "using TestFixture = %s;\n", fixture));
    }
    add(writer, test->whole, arena_format(suite->arena, "void %s() ", method_name(test)));
    writer_copy(writer, test->body);
    add(writer, test->whole, "\n};");
}

static void write_test(Writer *writer, const SuiteRun *run) {
    const TestCase *test = run->test;
    const TestMacro *macro = test->macro;
    Arena *arena = writer->suite->arena;
    const char *type_parameter = macro->type_parameter ? macro->type_parameter
                                 : macro->types        ? argument_text(writer->suite, test, macro->types - 1)
                                                       : NULL;
    if (type_parameter) {
        add(writer, test->whole, arena_format(arena, "template <class %s> ", type_parameter));
    }
    writer->run = run;
    if (macro->fixture) {
        write_class(writer, test, type_parameter);
    } else {
        add(writer, test->whole,
            becomes_main(writer->plan, run) ? "int main() " : arena_format(arena, "void %s() ", test->name));
        writer_copy(writer, test->body);
    }
    writer->run = NULL;
}

size_t writer_test(Writer *writer, TokenRange rest) {
    array_each (run, &writer->plan->runs) {
        if (run->test->whole.source == rest.source && run->test->whole.first == rest.first) {
            write_test(writer, run);
            return run->test->whole.end;
        }
    }
    array_each (test, &writer->suite->tests) {
        if (test->whole.source == rest.source && test->whole.first == rest.first) {
            return test->whole.end;
        }
    }
    return rest.first;
}

/* The token that names one of the framework's classes, or 0. */
static size_t framework_base(const Suite *suite, TokenRange base) {
    base.first += lexical_is(base.source, base.first, "public protected private virtual");
    base.first += lexical_is(base.source, base.first, "public virtual");
    size_t name = range_name(base);
    bool is_qualified =
        lexical_is(base.source, name - 2, suite->framework->space) && lexical_is(base.source, name - 1, "::");
    bool is_bare =
        name == base.first && !suite_type(suite, lexical_text(base.source, name, suite->arena), NULL);
    return (is_qualified || is_bare) && lexical_is(base.source, name, suite->framework->bases) ? name : 0;
}

/* The value of the one test's parameter, if all that it names is known where the fixture gets its type. */
static const char *fixed_value(const Writer *writer, const TypeDefinition *type) {
    const Plan *plan = writer->plan;
    const SuiteRun *run = plan->runs.count == 1 && !plan->keeps_context ? plan->runs.items : NULL;
    const AxisOption *option =
        run ? variants_option(&run->variants, run->variant, variants_axis(&run->variants, AXIS_PARAMETER, 0))
            : NULL;
    if (!option || *option->loops) {
        return NULL;
    }
    Tokens tokens = tokens_split(option->text, strlen(option->text), false);
    bool is_known = true;
    array_each (token, &tokens) {
        const char *word = arena_copy(writer->suite->arena, option->text + token->span.start,
                                      token->span.end - token->span.start);
        is_known &= token->kind != TOKEN_WORD || name_among(word, "std make_tuple make_pair true false") ||
                    lexical_has(type->whole.source, (Span){0, range_span(type->bases).end}, word);
    }
    array_free(&tokens);
    return is_known ? option->text : NULL;
}

static bool belongs_to_run(const Writer *writer, const TypeDefinition *type) {
    bool found = false;
    array_each (run, &writer->plan->runs) {
        TypeDefinitions fixtures = suite_fixtures(writer->suite, run->test);
        array_each (fixture, &fixtures) {
            found |= *fixture == type;
        }
        array_free(&fixtures);
    }
    return found;
}

static bool is_fixture(const Writer *writer, const TypeDefinition *type) {
    TokenRanges bases = range_split(type->bases);
    bool found = type->body.first < type->body.end && belongs_to_run(writer, type);
    array_each (base, &bases) {
        found |= framework_base(writer->suite, *base) != 0;
    }
    array_free(&bases);
    return found;
}

/* Returns the member that stands for GetParam(), or "". It is static, as a constructor may read it. */
static const char *write_bases(Writer *writer, const TypeDefinition *type) {
    const Suite *suite = writer->suite;
    const char *separator = " : ", *member = "";
    TokenRanges bases = range_split(type->bases);
    array_each (base, &bases) {
        size_t name = framework_base(suite, *base);
        if (!name) {
            add(writer, *base, separator);
            writer_copy(writer, *base);
            separator = ", ";
        } else if (lexical_is(base->source, name + 1, "<")) {
            const char *arguments = range_text((TokenRange){base->source, name + 2, base->end}, suite->arena);
            const char *value = belongs_to_run(writer, type) ? fixed_value(writer, type) : NULL;
            writer->has_fixed_parameter |= value != NULL;
            member = arena_format(suite->arena, "static inline %.*s %s%s%s;\n", (int)strlen(arguments) - 1,
                                  arguments, writer->parameter, value ? " = " : "", value ? value : "");
        }
    }
    array_free(&bases);
    return member;
}

/* All of a fixture is public, since main takes the framework's place. */
static void write_members(Writer *writer, TokenRange members) {
    while (members.first < members.end) {
        size_t label = range_find(members, "public protected private");
        writer_copy(writer, (TokenRange){members.source, members.first, label});
        add(writer, members, "\n");
        if (label < members.end && !lexical_is(members.source, label + 1, ":")) {
            add(writer, members, "public ");
        }
        members.first = label + 1 + lexical_is(members.source, label + 1, ":");
    }
}

size_t writer_fixture(Writer *writer, TokenRange rest) {
    array_each (type, &writer->suite->types) {
        if (type->whole.source == rest.source && type->whole.first == rest.first &&
            is_fixture(writer, type)) {
            add(writer, rest, arena_format(writer->suite->arena, "struct %s", type->name));
            add(writer, rest, arena_format(writer->suite->arena, " {\n%s", write_bases(writer, type)));
            write_members(writer, (TokenRange){rest.source, type->body.first + 1, type->body.end - 1});
            add(writer, rest, "}");
            return type->whole.end;
        }
    }
    return rest.first;
}

static const char *runner_name(const Plan *plan, const UnitText *unit) {
    if (unit != array_last(&plan->runs)->test->unit) {
        return arena_format(plan->suite->arena, "run_tests%td", unit - plan->suite->units.items + 1);
    }
    return keeps_own_main(plan) ? "run_tests" : "main";
}

static const char *call_of_runner(const Plan *plan, const UnitText *unit) {
    const char *name = runner_name(plan, unit);
    return arena_format(plan->suite->arena, "void %s();\n%s();\n", name, name);
}

/* `gone` has the framework's namespace, and the variables that were declared with it. */
static void write_preparation(Writer *writer, TokenRange statement, Text *gone) {
    const Source *source = statement.source;
    Span span = range_span(statement);
    if (!lexical_has(source, span, text_string(gone)) ||
        lexical_has(source, span, "AddGlobalTestEnvironment")) {
        writer_copy(writer, statement);
        add(writer, statement, "\n");
        return;
    }
    size_t name = range_find(statement, "= ; ( {") - 1;
    if (name > statement.first &&
        (lexical_is_kind(source, name - 1, TOKEN_WORD) || lexical_is(source, name - 1, "& *"))) {
        text_format(gone, " %s", lexical_text(source, name, writer->suite->arena));
    }
}

size_t writer_own_main(Writer *writer, TokenRange rest) {
    const Suite *suite = writer->suite;
    if (rest.source != suite->main.source || rest.first != suite->main.first) {
        return rest.first;
    }
    if (keeps_own_main(writer->plan)) {
        TokenRange body = range_inside(rest.source, range_find(suite->main, "{"));
        array_push(&writer->pieces,
                   {rest.source, lexical_span(rest.source, rest.first, body.first), NULL, 0, MARK_NONE});
        Text gone = {0};
        text_format(&gone, "%s InitGoogleTest InitGoogleMock", suite->framework->space);
        for (TokenRange statement = body; statement.first < body.end;
             statement = (TokenRange){rest.source, statement.end, body.end}) {
            statement.end = range_statement_end(statement);
            if (lexical_has(rest.source, range_span(statement), suite->framework->runs_tests)) {
                break;
            }
            write_preparation(writer, statement, &gone);
        }
        text_free(&gone);
        add(writer, rest,
            writer->plan->runs.count
                ? call_of_runner(writer->plan, array_last(&writer->plan->runs)->test->unit)
                : "");
        add(writer, rest, "}");
    }
    return suite->main.end;
}

static void add_method_call(Text *out, const char *object, const char *method) {
    if (method) {
        text_format(out, "%s%s();\n", object, method);
    }
}

static void add_call(const Writer *writer, const TestCase *test, const Axis *axis, const AxisOption *option,
                     Text *out) {
    const Suite *suite = writer->suite;
    const char *name = axis && axis->kind == AXIS_TYPE
                           ? arena_format(suite->arena, "%s<%s>", test->name, option->text)
                           : test->name;
    if (!test->macro->fixture) {
        text_format(out, "%s();\n", name);
        return;
    }
    const char *class = arena_format(suite->arena, "%s::", name);
    bool needs_block =
        writer->plan->runs.count > 1 || (axis && (*option->loops || writer->run->variant == EVERY_VARIANT));
    text_format(out, "%s%s", axis ? option->loops : "", needs_block ? "{\n" : "");
    add_method_call(out, class, fixture_method(suite, test, "SetUpTestSuite SetUpTestCase"));
    if (axis && axis->kind == AXIS_PARAMETER && !writer->has_fixed_parameter) {
        text_format(out, "%s%s = %s;\n", class, writer->parameter, option->text);
    }
    text_format(out, "%s test{};\n", name);
    add_method_call(out, "test.", fixture_method(suite, test, "SetUp"));
    add_method_call(out, "test.", method_name(test));
    add_method_call(out, "test.", fixture_method(suite, test, "TearDown"));
    add_method_call(out, class, fixture_method(suite, test, "TearDownTestSuite TearDownTestCase"));
    text_add(out, needs_block ? "}\n" : "");
}

static void add_calls(Writer *writer, const SuiteRun *run, Text *out) {
    const Axis *axis = run->test->macro->repetition == REPEATED_NEVER ? NULL : run->variants.axes.items;
    const AxisOption *chosen = variants_option(&run->variants, run->variant, axis);
    writer->run = run;
    for (size_t i = 0; i < (axis && !chosen ? axis->options.count : 1); i++) {
        add_call(writer, run->test, axis, axis && !chosen ? &axis->options.items[i] : chosen, out);
    }
    writer->run = NULL;
}

void writer_calls(Writer *writer, const UnitText *unit) {
    const Plan *plan = writer->plan;
    Text calls = {0};
    const UnitText *earlier = NULL;
    const char *scope = "";
    array_each (run, &plan->runs) {
        earlier = run->test->unit < unit ? run->test->unit : earlier;
        if (run->test->unit != unit || becomes_main(plan, run)) {
            continue;
        }
        if (*run->test->scope && !string_equal(scope, run->test->scope)) {
            scope = run->test->scope;
            for (const char *end = scope; end; end = strstr(end + 1, "::")) {
                const char *next = strstr(end + 1, "::");
                text_format(&calls, "using namespace %.*s;\n",
                            (int)(next ? (size_t)(next - scope) : strlen(scope)), scope);
            }
        }
        add_calls(writer, run, &calls);
    }
    if (calls.size) {
        const char *name = runner_name(plan, unit);
        array_push(&writer->pieces,
                   {.text = arena_format(plan->suite->arena, "\n%s %s() {\n%s%s}\n",
                                         string_equal(name, "main") ? "int" : "void", name,
                                         earlier ? call_of_runner(plan, earlier) : "", calls.bytes)});
    } else if (!plan->runs.count && !keeps_own_main(plan) && unit == plan->suite->units.items) {
        array_push(&writer->pieces, {.text = "\nint main() {}\n"});
    }
    text_free(&calls);
}
