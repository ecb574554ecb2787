/* Which failed call a run is blamed on, in the ways that programs handle errors. */
#include "support/scenes.h"

#define EVENT(kind, call, code, line) \
    ",{'event':'" kind "','call':'" call "','error':" #code ",'stack':[" FRAME("main", line) "]}"
#define NO_MEMORY(line) EVENT("error", "cudaMalloc", 2, line)
#define INVALID(call, line) EVENT("error", call, 1, line)
#define RESUMED(call, line) EVENT("resumed", call, 0, line)
#define DESCRIBED(code, line) EVENT("described", "cudaGetErrorString", code, line)
#define RETRIEVED(code, line) EVENT("retrieved", "cudaGetLastError", code, line)
#define EXIT_IN_DIE(line) ",{'event':'exit','stack':[" FRAME("die", 9) "," FRAME("main", line) "]}"

typedef struct Story {
    const char *body, *events, *output;
    int status;
    const char *blamed; /* the call; "exit" for the exit status alone; "nothing" */
} Story;

static void assert_stories(const Story *stories, size_t count) {
    for (const Story *story = stories; story < stories + count; story++) {
        char *events = string_format(STARTED "%s", story->events);
        char *source = string_format("int main() { %s\n}\n", story->body);
        Theatre theatre = {.plain = {.status = story->status, .output = story->output, .events = events}};
        Finding finding = theatre_examine(&theatre, testing_program("main.cu", source, NULL));
        const char *blamed = finding == FOUND_NOTHING ? "nothing" : theatre.failure.call;
        if (!string_equal(blamed ? blamed : "exit", story->blamed)) {
            fail_msg("blamed %s, not %s, in\n%s", blamed ? blamed : "exit", story->blamed, source);
        }
        theatre_close(&theatre);
        free(source);
        free(events);
    }
}

#define FALLBACK                                                                   \
    "e = cudaMalloc(&p, huge);\n"                                                  \
    "if (e) { printf(\"note: %s\", cudaGetErrorString(e)); cudaMalloc(&p, 8); }\n" \
    "if (cudaMemcpy(p, h, 64)) { puts(\"copy failed\"); return 1; }"
#define FELL_BACK NO_MEMORY(1) DESCRIBED(2, 2) RESUMED("cudaMalloc", 2)

static void a_handled_error_is_not_blamed_for_a_later_exit(void **state) {
    static const Story stories[] = {
        {FALLBACK, FELL_BACK INVALID("cudaMemcpy", 3), "note: out of memory\ncopy failed\n", 1, "cudaMemcpy"},
        {FALLBACK, FELL_BACK, "note: out of memory\n", 0, "nothing"},
        {FALLBACK, FELL_BACK, "note: out of memory\n", 1, "exit"},
        {"while (cudaMalloc(&p, n)) n /= 2;\nreturn 1;", NO_MEMORY(1) RESUMED("cudaMalloc", 1), "", 1,
         "exit"},
        {"if (cudaMalloc(&p, n)) on_host = true;\nif (!file) return 1;", NO_MEMORY(1), "", 1, "exit"},
        {"if (cudaMalloc(&p, n)) return false;\ncudaMemset(q, 0, 4);", NO_MEMORY(1) RESUMED("cudaMemset", 2),
         "", 1, "exit"},
        {"if (cudaMalloc(&p, n)) return false;", NO_MEMORY(1), "in.bin: No such file or directory\n", 1,
         "exit"},
        {"if (e = cudaMalloc(&p, n)) { puts(cudaGetErrorString(e)); on_host = true; }",
         NO_MEMORY(1) DESCRIBED(2, 1), "out of memory\ncannot open in.bin\n", 1, "exit"},
        {"if (e = cudaMalloc(&p, n)) puts(cudaGetErrorString(e));\ncudaMalloc(&p, 8);\n"
         "if (cudaMemcpy(p, h, 64)) return 1;",
         NO_MEMORY(1) DESCRIBED(2, 1) RESUMED("cudaMalloc", 2) INVALID("cudaMemcpy", 3), "out of memory\n", 1,
         "cudaMemcpy"},
    };
    (void)state;
    assert_stories(stories, COUNT_OF(stories));
}

static void an_error_that_decides_the_exit_is_blamed_however_late(void **state) {
    static const Story stories[] = {
        {"e = cudaMalloc(&p, n);\ncudaMalloc(&q, 8);\nif (e) return 1;",
         NO_MEMORY(1) RESUMED("cudaMalloc", 2), "", 1, "cudaMalloc"},
        {"if (cudaMalloc(&p, n)) status = 1;\nreturn status;", NO_MEMORY(1), "", 1, "cudaMalloc"},
        {"if (cudaMalloc(&p, n)) ++bad;\nif (bad) { exit(1); }", NO_MEMORY(1), "", 1, "cudaMalloc"},
        {"if (cudaMalloc(&p, n)) die();", NO_MEMORY(1) EXIT_IN_DIE(1), "", 1, "cudaMalloc"},
        {"if (!cudaMalloc(&p, n)) use(p); else\nreturn 1;", NO_MEMORY(1), "", 1, "cudaMalloc"},
        {"if (cudaMalloc(&p, n)) {\ncudaMemcpy(h, log, 4);\nreturn 1; }",
         NO_MEMORY(1) RESUMED("cudaMemcpy", 2), "", 1, "cudaMalloc"},
        {"if (cudaMalloc(&p, n)) puts(\"failed\");\ncudaMalloc(&q, 8);",
         NO_MEMORY(1) RESUMED("cudaMalloc", 2), "failed\nmismatch\n", 1, "cudaMalloc"},
        {"for (;;) if (e = cudaMalloc(&p[i], n)) puts(cudaGetErrorString(e));",
         NO_MEMORY(1) DESCRIBED(2, 1) RESUMED("cudaMalloc", 1), "out of memory\n", 0, "cudaMalloc"},
    };
    (void)state;
    assert_stories(stories, COUNT_OF(stories));
}

static void calls_with_one_error_or_on_one_line_are_told_apart(void **state) {
    static const Story stories[] = {
        {"if (cudaMemset(p, 0, 64)) cudaGetLastError();\ne = cudaMemcpy(p, h, 64); cudaFree(h);\n"
         "if (e) { puts(cudaGetErrorString(e)); return 1; }",
         INVALID("cudaMemset", 1) RETRIEVED(1, 1) INVALID("cudaMemcpy", 2) INVALID("cudaFree", 2)
             DESCRIBED(1, 3),
         "invalid argument\n", 1, "cudaMemcpy"},
        {"if (cudaMemset(p, 0, 64)) n = 0;\nputs(cudaGetErrorString(cudaMemcpy(p, h, 64)));",
         INVALID("cudaMemset", 1) INVALID("cudaMemcpy", 2) DESCRIBED(1, 2), "invalid argument\n", 0,
         "cudaMemcpy"},
        {"if (cudaMemset(p, 0, 64)) n = 0; cudaFree(h);", INVALID("cudaMemset", 1), "", 0, "nothing"},
        {"if (cudaMemset(p, 0, 64)) n = 0; cudaFree(h);", INVALID("cudaFree", 1), "", 0, "cudaFree"},
    };
    (void)state;
    assert_stories(stories, COUNT_OF(stories));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_handled_error_is_not_blamed_for_a_later_exit),
        cmocka_unit_test(an_error_that_decides_the_exit_is_blamed_however_late),
        cmocka_unit_test(calls_with_one_error_or_on_one_line_are_told_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
