/* A check becomes an `if` where it matters to the failure. Of any other, only the calls in its operands stay.
 */
#include "passes/frameworks/suite_rewrite.h"
#include "passes/kit/origin_call.h"
#include "program/plain_assertion.h"

enum { MOST_OPERANDS = 6, SHORT_DIGITS = 9 };

static const char catch_epsilon[] = "100 * FLT_EPSILON";

typedef struct CheckOperand {
    TokenRange range;
    const char *text; /* that stands for it, or NULL */
} CheckOperand;

typedef struct Assertion {
    TokenRange call, message; /* the message with its first << */
    CheckKind kind;
    const char *fails;
    CheckOperand operands[MOST_OPERANDS];
    size_t count;
    bool is_fatal;
} Assertion;

static void add_operands(Assertion *assertion, TokenRange list, size_t most) {
    TokenRanges parts = range_split(list);
    for (size_t i = 0; i < parts.count && assertion->count < most; i++) {
        assertion->operands[assertion->count++] = (CheckOperand){parts.items[i], NULL};
    }
    array_free(&parts);
}

/* `Approx(2).epsilon(0.1)` gives its value, its epsilon and its margin. */
static bool read_approx(Assertion *assertion, CheckOperand *side) {
    TokenRange approx = side->range;
    size_t name = range_name(approx);
    if (!lexical_is(approx.source, name, "Approx") || !lexical_is(approx.source, name + 1, "( {")) {
        return false;
    }
    side->range = range_inside(approx.source, name + 1);
    assertion->operands[2] = (CheckOperand){.text = catch_epsilon};
    assertion->operands[3] = (CheckOperand){.text = "0"};
    for (size_t at = side->range.end + 1; at < approx.end; at = range_step(approx, at)) {
        if (lexical_is(approx.source, at, "epsilon margin")) {
            assertion->operands[2 + lexical_is(approx.source, at, "margin")] =
                (CheckOperand){range_inside(approx.source, at + 1), NULL};
        }
    }
    assertion->count = 4;
    return true;
}

static void read_expression(const Writer *writer, Assertion *assertion) {
    TokenRange whole = assertion->operands[0].range;
    size_t at = range_find(whole, "== !=");
    at = at < whole.end ? at : range_find(whole, "<= >= < >");
    if (at == whole.end || range_find(whole, "&& || ?") < whole.end) {
        return;
    }
    assertion->operands[0].range.end = at;
    assertion->operands[assertion->count++] = (CheckOperand){{whole.source, at + 1, whole.end}, NULL};
    assertion->fails = arena_format(writer->suite->arena, "!($1 %s $2)",
                                    lexical_text(whole.source, at, writer->suite->arena));
}

static void read_matcher(Assertion *assertion, TokenRange matcher) {
    size_t name = range_name(matcher);
    TokenRange inside = range_inside(matcher.source, name + 1);
    if (inside.end + 1 != matcher.end) {
        return;
    }
    add_operands(assertion, inside, MOST_OPERANDS);
    for (const Check *row = framework_matchers; row->names; row++) {
        if (lexical_is(matcher.source, name, row->names) && row->operands == assertion->count) {
            assertion->fails = row->fails;
        }
    }
    assertion->count = assertion->fails ? assertion->count : 1;
}

static Assertion read_assertion(const Writer *writer, const Check *check, TokenRange rest) {
    TokenRange inside = range_inside(rest.source, rest.first + 1);
    Assertion assertion = {
        .call = {rest.source, rest.first, inside.end + 1}, .kind = check->kind, .fails = check->fails};
    assertion.message = (TokenRange){rest.source, assertion.call.end, rest.end};
    assertion.message.end = writer_message_end(assertion.message);
    add_operands(&assertion, inside, check->operands);
    if (assertion.count < check->operands) {
        assertion.fails = NULL;
    } else if (check->kind == CHECK_EXPRESSION) {
        read_expression(writer, &assertion);
    } else if (check->kind == CHECK_MATCHER) {
        read_matcher(&assertion, (TokenRange){rest.source, assertion.operands[0].range.end + 1, inside.end});
    }
    const char *word = suite_word(writer->suite, rest.source, rest.first),
               *tolerance = writer->suite->framework->tolerance;
    if (tolerance && assertion.count == 2 &&
        (read_approx(&assertion, &assertion.operands[1]) ||
         read_approx(&assertion, &assertion.operands[0]))) {
        assertion.fails = string_equal(assertion.fails, "!($1 == $2)")   ? tolerance
                          : string_equal(assertion.fails, "!($1 != $2)") ? tolerance + strlen("!")
                                                                         : assertion.fails;
    }
    assertion.is_fatal = spelling_among(word, strcspn(word, "_"), writer->suite->framework->fatal_checks);
    return assertion;
}

static void add(Writer *writer, const Assertion *assertion, const char *text) {
    writer_add(writer, text, assertion->call.source, assertion->call.first);
}

/* In a macro's body, a parameter may stand for a call. */
static bool has_effects(CheckOperand operand) {
    TokenRange range = operand.range;
    for (size_t at = range.first; !operand.text && at < range.end; at++) {
        bool is_call = lexical_is(range.source, at, "(") && at > range.first &&
                       (lexical_is_kind(range.source, at - 1, TOKEN_WORD) ||
                        lexical_is(range.source, at - 1, "> >> >>> ) ] }")) &&
                       !lexical_is(range.source, at - 1, "sizeof size empty");
        if (is_call || lexical_is(range.source, at, "++ -- = += -= new") ||
            tokens_of(range.source)->items[at].in_directive) {
            return true;
        }
    }
    return false;
}

static void add_operand(Writer *writer, const Assertion *assertion, CheckOperand operand) {
    static const char operators[] = "+ - * / % & | ^ && || ? == != < > <= >= << >> = ! ~ ,";
    if (operand.text) {
        add(writer, assertion, operand.text);
        return;
    }
    bool is_loose = range_find(operand.range, operators) < operand.range.end ||
                    tokens_of(operand.range.source)->items[operand.range.first].in_directive;
    add(writer, assertion, is_loose ? "(" : "");
    writer_copy(writer, operand.range);
    add(writer, assertion, is_loose ? ")" : "");
}

static void fill(Writer *writer, const Assertion *assertion, const char *form) {
    for (const char *mark; (mark = strchr(form, '$')); form = mark + 2) {
        add(writer, assertion, arena_copy(writer->suite->arena, form, (size_t)(mark - form)));
        add_operand(writer, assertion, assertion->operands[mark[1] - '1']);
    }
    add(writer, assertion, form);
}

/* A matcher's operand is not printed by the framework, and is of the kind of what it is matched with. */
static const char *seen_value(const Writer *writer, const Assertion *assertion, size_t side) {
    const char *value = origin_value(writer->plan->failure, side ? ASSERTION_RIGHT : ASSERTION_LEFT);
    value = value || assertion->kind != CHECK_MATCHER ? value
                                                      : origin_value(writer->plan->failure, ASSERTION_LEFT);
    return side < assertion->count ? value : NULL;
}

/* An operand that is used twice must run once. */
static void declare_operands(Writer *writer, Assertion *assertion, bool prints) {
    static const char *const names[] = {"left", "right"};
    for (size_t side = 0; side < COUNT_OF(names) && side < assertion->count; side++) {
        CheckOperand *operand = &assertion->operands[side];
        const char *mark = side ? "$2" : "$1", *first_use = strstr(assertion->fails, mark);
        bool is_reused =
            (prints && seen_value(writer, assertion, side)) || (first_use && strstr(first_use + 1, mark));
        if (is_reused && has_effects(*operand)) {
            const char *name = names[side];
            while (lexical_has(operand->range.source, span_of_file(operand->range.source), name) ||
                   (writer->variables && name == names[side])) {
                name = arena_format(writer->suite->arena, "%s%u", names[side], ++writer->variables);
            }
            add(writer, assertion, arena_format(writer->suite->arena, "const auto &%s = ", name));
            writer_copy(writer, operand->range);
            add(writer, assertion, "; ");
            operand->text = name;
        }
    }
    writer->variables += assertion->operands[0].text || assertion->operands[1].text;
}

/* The statements that print the line of plain_assertion.h, with $1 and $2 for the operands. */
static const char *printing_of(const Writer *writer, const Assertion *assertion) {
    Arena *arena = writer->suite->arena;
    const char *done = "", *format = ASSERTION_FAILED, *arguments = "";
    bool has_values = seen_value(writer, assertion, 0) || seen_value(writer, assertion, 1);
    for (size_t side = 0; has_values && side < 2; side++) {
        const char *value = seen_value(writer, assertion, side);
        const char *number = value && strspn(value, "-0123456789") > SHORT_DIGITS ? "%.17g" : "%.9g";
        format = arena_format(arena, "%s%s", format, side ? ASSERTION_BETWEEN : ": ");
        if (!value) {
            format = arena_format(arena, "%s?", format);
        } else if (*value == '{') {
            done = arena_format(
                arena, "%sprintf(\"%s{\"%s); for (auto item : $%zu) printf(\" %%.17g\", (double)item); ",
                done, format, arguments, side + 1);
            format = " }";
            arguments = "";
        } else {
            format = arena_format(arena, "%s%s", format, *value == '"' ? "\\\"%s\\\"" : number);
            arguments =
                arena_format(arena, *value == '"' ? "%s, std::string($%zu).c_str()" : "%s, (double)$%zu",
                             arguments, side + 1);
        }
    }
    return arena_format(arena, "%sprintf(\"%s\\n\"%s); ", done, format, arguments);
}

/* A check in a macro of the project has no line of its own. What it prints is credited to the failing use. */
static void add_printing(Writer *writer, const Assertion *assertion) {
    size_t first = writer->pieces.count;
    fill(writer, assertion, printing_of(writer, assertion));
    Excerpt line = origin_line(writer->suite->program, writer->plan->failure->reported.items);
    for (size_t i = first; line.source && i < writer->pieces.count; i++) {
        Piece *piece = &writer->pieces.items[i];
        *piece =
            piece->text ? (Piece){line.source, line.span, piece->text, piece->size, piece->mark} : *piece;
    }
    writer->has_failed_check = true;
}

static void add_condition(Writer *writer, Assertion *assertion, bool is_failure) {
    bool prints_message = writer->plan->keeps_messages && assertion->message.first < assertion->message.end;
    bool has_values = is_failure && seen_value(writer, assertion, 0) && seen_value(writer, assertion, 1);
    declare_operands(writer, assertion, is_failure);
    if (assertion->count) {
        add(writer, assertion, "if (");
        fill(writer, assertion,
             has_values && string_equal(assertion->fails, "!($1 == $2)") ? "$1 != $2" : assertion->fails);
        add(writer, assertion, ") { ");
    }
    if (is_failure) {
        add_printing(writer, assertion);
    }
    if (prints_message) {
        add(writer, assertion, "std::cout ");
        writer_copy(writer, assertion->message);
        add(writer, assertion, " << std::endl; ");
    }
    add(writer, assertion, is_failure || assertion->is_fatal || !prints_message ? "exit(1);" : "");
    add(writer, assertion, assertion->count ? " }" : "");
}

static void add_statement(Writer *writer, Assertion *assertion, bool is_failure) {
    bool throws = assertion->kind == CHECK_THROWS;
    add(writer, assertion, throws ? "try { " : "{ ");
    writer_copy(writer, assertion->operands[0].range);
    add(writer, assertion, "; ");
    if (throws && is_failure) {
        assertion->count = 0;
        add_condition(writer, assertion, true);
    }
    add(writer, assertion, throws ? " } catch (...) {}" : "}");
}

/* Says whether there were any. */
static bool add_effects(Writer *writer, const Assertion *assertion, const char *separator) {
    bool any = false;
    for (size_t i = 0; i < assertion->count; i++) {
        if (has_effects(assertion->operands[i])) {
            add(writer, assertion, any ? separator : "");
            writer_copy(writer, assertion->operands[i].range);
            any = true;
        }
    }
    return any;
}

/* Whether the text uses the macro of the project whose body holds the check, directly or through others. */
static bool leads_to(const Suite *suite, TokenRange text, TokenRange check, unsigned depth) {
    enum { DEEPEST = 4 };
    for (size_t at = text.first; at < text.end && depth < DEEPEST; at++) {
        const OwnMacro *macro = map_get(&suite->macros, lexical_text(text.source, at, suite->arena));
        if (macro && macro->wraps & WRAPS_CHECK &&
            ((macro->body.source == check.source && macro->body.first <= check.first &&
              check.end <= macro->body.end) ||
             leads_to(suite, macro->body, check, depth + 1))) {
            return true;
        }
    }
    return false;
}

static bool is_reported(const Writer *writer, TokenRange check) {
    const Failure *failure = writer->plan->failure;
    if (!failure_is_assertion(failure) || !failure->reported.count) {
        return false;
    }
    if (range_holds_failure(check, &(Failure){.reported = failure->reported})) {
        return true;
    }
    Excerpt line = origin_line(writer->suite->program, failure->reported.items);
    return line.source && tokens_of(check.source)->items[check.first].in_directive &&
           leads_to(writer->suite,
                    (TokenRange){line.source, lexical_index(line.source, line.span.start),
                                 lexical_index(line.source, line.span.end)},
                    check, 0);
}

/* A crash or a compile error may lie in the comparison itself, and a test that went on past a fatal check
 * would fail in new ways. */
static bool matters(const Writer *writer, const Assertion *assertion) {
    const Failure *failure = writer->plan->failure;
    TokenRange call = assertion->call;
    if (writer->plan->keeps_messages && assertion->message.first < assertion->message.end) {
        return true;
    }
    if (failure->phase == PHASE_BUILD || (failure->traits & TRAIT_KILLS_HOST)) {
        return range_holds_failure(call, failure);
    }
    return assertion->is_fatal && !failure_is_assertion(failure) &&
           (writer->plan->keeps_context || tokens_of(call.source)->items[call.first].in_directive ||
            range_holds_failure((TokenRange){call.source, 0, call.end}, failure));
}

size_t writer_check(Writer *writer, TokenRange rest) {
    const Check *check = suite_check(writer->suite, suite_word(writer->suite, rest.source, rest.first));
    if (!check || !lexical_is(rest.source, rest.first + 1, "(")) {
        return rest.first;
    }
    Assertion assertion = read_assertion(writer, check, rest);
    TokenRange whole = {rest.source, rest.first, assertion.message.end};
    bool is_failure = is_reported(writer, assertion.call), is_statement = writer_is_statement(whole);
    bool runs_statement = (check->kind == CHECK_THROWS || check->kind == CHECK_RUNS) && assertion.count;
    if (!runs_statement && !(assertion.fails && (is_failure || matters(writer, &assertion)))) {
        bool any = add_effects(writer, &assertion, is_statement ? "; " : ", ");
        add(writer, &assertion, any || is_statement ? "" : "(void)0");
        return whole.end + (is_statement && !any);
    }
    bool has_semicolon = whole.end < rest.end && lexical_is(rest.source, whole.end, ";");
    add(writer, &assertion, is_statement ? "" : has_semicolon ? "{ " : "do { ");
    if (runs_statement) {
        add_statement(writer, &assertion, is_failure);
    } else {
        add_condition(writer, &assertion, is_failure);
    }
    add(writer, &assertion, is_statement ? "" : has_semicolon ? " }" : " } while (0)");
    return whole.end + has_semicolon;
}
