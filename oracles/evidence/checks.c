/* A literal accounts for a line as far as its plain parts, between conversions and escapes, stand in it. */
#include "oracles/evidence/checks.h"

#include "base/pattern.h"
#include "oracles/evidence/anchors.h"
#include "oracles/evidence/exceptions.h"
#include "oracles/evidence/oracle.h"
#include "oracles/evidence/test_report.h"
#include "oracles/evidence/trace.h"
#include "oracles/evidence/wording.h"
#include "program/token.h"

/* Fewer bytes than this agree by accident. */
enum { LEAST_AGREEMENT = 4 };

static size_t agreement(const char *literal, const char *line) {
    char *parted =
        pattern_replace("^\\w*\"|\\\\.|%[-+ #\\d.*]*[hlLzjt]*[a-zA-Z%]|\\{[^}]*\\}|\"$", literal, "\n");
    Strings parts = strings_split(parted, "\n");
    size_t bytes = 0;
    array_each (part, &parts) {
        char *trimmed = string_trim(*part);
        line = line ? strstr(line, trimmed) : NULL;
        bytes += strlen(trimmed);
        free(trimmed);
    }
    strings_free(&parts);
    free(parted);
    return line ? bytes : 0;
}

static Frames literal_behind(const Program *program, const char *line) {
    Frames place = {0};
    size_t best = LEAST_AGREEMENT - 1;
    array_each (source, &program->sources) {
        if ((*source)->kind != SOURCE_CODE) {
            continue;
        }
        array_each (token, tokens_of(*source)) {
            if (token->kind != TOKEN_STRING || token->span.end - token->span.start <= best) {
                continue;
            }
            char *literal = source_slice(*source, token->span);
            size_t bytes = agreement(literal, line);
            if (bytes > best) {
                best = bytes;
                frames_free(&place);
                array_push(&place, (Frame){.file = string_copy((*source)->path),
                                           .line = source_line_at(*source, token->span.start)});
            }
            free(literal);
        }
    }
    return place;
}

bool check_is_own_assert(const Evidence *evidence) {
    char *file = wording_extract("(\\S+):\\d+: .*Assertion [`']", evidence_output(evidence), 1);
    const Source *source =
        file && !string_starts(file, "/usr/") ? source_named(evidence->request.program, file) : NULL;
    free(file);
    return source && !source_is_dependency(source);
}

/* Programs throw for much else than results, so only the user's word makes it a check. */
static char *thrown_check(const Evidence *evidence) {
    const Oracle *sought = evidence->kept ? evidence->kept->oracle : evidence->context->wanted;
    const json_t *event = trace_at(evidence, exception_last(evidence, trace_find(evidence, "signal")));
    if (!event || !sought || !string_equal(sought->name, "wrong-result") ||
        !strstr(evidence_output(evidence), "terminate called after throwing")) {
        return NULL;
    }
    Frames stack = event_stack(evidence, event);
    char *type = exception_type(event), *what = json_get_copy(event, "what");
    char *words = stack.count && stack.items[0].file
                      ? string_format("threw %s%s%s", type, what ? ": " : "", what ? what : "")
                      : NULL;
    frames_free(&stack);
    free(type);
    free(what);
    return words;
}

char *check_that_aborts(const Evidence *evidence) {
    bool has_launched = false, has_result = false;
    for (size_t index = 0; index < trace_count(evidence); index++) {
        has_launched |= event_is(trace_at(evidence, index), "launch");
        has_result |= has_launched && event_is(trace_at(evidence, index), "download");
    }
    bool aborts = string_equal(json_get_string(trace_first(evidence, "signal"), "signal"), "SIGABRT");
    if (!has_result || !aborts || !evidence_failed(evidence) ||
        evidence->context->machine->gpu.kind != GPU_REAL) {
        return NULL;
    }
    if (!check_is_own_assert(evidence)) {
        return thrown_check(evidence);
    }
    char *words = wording_extract("Assertion [`'](.*)' failed", evidence_output(evidence), 1);
    string_set(&words, words ? string_format("failed assertion %s", words) : NULL);
    return words;
}

Frames check_behind(const Evidence *evidence, const char *line) {
    char *assertion = check_that_aborts(evidence);
    Frames place = line && !assertion ? literal_behind(evidence->request.program, line) : (Frames){0};
    bool printed = place.count > 0;
    Frames exit = event_stack(evidence, trace_first(evidence, assertion ? "signal" : "exit"));
    free(assertion);
    array_each (frame, &exit) {
        if (!printed && frame->file) {
            array_push(&place, frame_copy(frame));
        }
    }
    frames_free(&exit);
    return place;
}

static bool runs_in(const json_t *event, const char *pattern) {
    const json_t *stack = json_object_get(event, "stack");
    for (size_t depth = 0; depth < json_array_size(stack); depth++) {
        const char *function = json_get_string(json_array_get(stack, depth), "function");
        if (function && pattern_search(pattern, function, NULL)) {
            return true;
        }
    }
    return false;
}

/* The test "Suite.Name" is a class Suite_Name or Suite_Name_Test. */
size_t check_end(const Evidence *evidence) {
    char *test = test_report_first_failed(evidence_output(evidence));
    size_t end = 0;
    if (test && pattern_search("\\A\\w+\\.\\w+\\z", test, NULL)) {
        *strchr(test, '.') = '_';
        string_set(&test, string_format("\\b%s(_Test)?::", test));
        for (end = trace_count(evidence); end && !runs_in(trace_at(evidence, end - 1), test); end--) {
        }
    }
    free(test);
    return end ? end : trace_count(evidence);
}
