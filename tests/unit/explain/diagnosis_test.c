/* The story of failures that need a real GPU, and what the report claims of a result. */
#include "program/private.h"
#include "report/formats.h"
#include "support/scenes.h"

static const char source[] = "__global__ void scan(const int *in, int *out) {\n"
                             "    tile.hits = static_cast<Hit *>(malloc(4096));\n"
                             "    assert(tile.hits != nullptr);\n"
                             "    out[9] = /* one too far */ *in;\n"
                             "}\n"
                             "int main() {\n"
                             "    cudaMalloc(&out, 36);\n"
                             "    cudaFree(in);\n"
                             "    scan<<<1, 1>>>(in, out);\n"
                             "    read<<<1, 1>>>(out, sum);\n"
                             "    cudaMemcpy(got, out, 36, cudaMemcpyDeviceToHost);\n"
                             "    if (got[0] != 1) {\n"
                             "        puts(\"the scan is wrong\");\n"
                             "    }\n"
                             "    cudaMemcpy(other, sum, 4, cudaMemcpyDeviceToHost);\n"
                             "}\n";

#define PLACE(number, line) ",{'event':'place','place':" #number ",'stack':[" FRAME("main", line) "]}"
#define OUT "'into':0,'allocated':{'call':'cudaMalloc','order':1,'place':1,'size':36}"
#define GEOMETRY "'grid':[1,1,1],'block':[1,1,1],"
#define SCAN ",{'event':'launch','site':1,'kernel':'_Z4scanPKiPi'," GEOMETRY LAUNCH_STACK(4, "scan", 9) "}"
#define FAULT(code, members)             \
    STARTED PLACE(1, 7) PLACE(2, 8) SCAN \
        ",{'event':'error','call':'cudaLaunchKernel','site':1,'error':" #code members "}"
#define FINDING(address)                                            \
    "========= Invalid __global__ write of size 4 bytes\n"          \
    "=========     at scan(const int *, int *)+0xe0 in main.cu:4\n" \
    "=========     Access to 0x7f0000000024 is out of bounds\n" address "========= ERROR SUMMARY: 1 error\n"

static void assert_precursor(const Failure *failure, size_t index, PrecursorKind kind, uint32_t line) {
    assert_true(index < failure->precursors.count);
    const Precursor *precursor = &failure->precursors.items[index];
    assert_int_equal(precursor->kind, kind);
    assert_int_equal(failure_site(&(Failure){.stack = precursor->stack})->line, line);
}

static void a_fault_names_the_allocation_that_it_misses(void **state) {
    Theatre theatre = {.plain = {.status = 1, .events = FAULT(700, ",'pointers':[{'parameter':1," OUT "}]")},
                       .sanitizer = {.status = 1,
                                     .output = FINDING("=========     and is 1 bytes after the nearest "
                                                       "allocation at 0x7f0000000000 of size 36 bytes\n")}};
    (void)state;
    theatre_adopt(&theatre, source);
    assert_contains(theatre.failure.cause,
                    "1 bytes after an allocation of 36 bytes from cudaMalloc at main.cu:7.");
    assert_string_equal(theatre.failure.statement, "out[9] = *in;");
    assert_int_equal(theatre.failure.precursors.count, 1);
    assert_precursor(&theatre.failure, 0, PRECURSOR_ALLOCATION, 7);
    theatre_close(&theatre);
}

static void a_fault_names_who_freed_its_argument(void **state) {
    Theatre theatre = {
        .plain = {.status = 1,
                  .events = FAULT(700, ",'pointers':[{'parameter':0," OUT
                                       ",'released':{'call':'cudaFree','order':2,'place':2}}]")},
        .sanitizer = {.status = 1, .output = FINDING("")}};
    (void)state;
    theatre_adopt(&theatre, source);
    assert_contains(theatre.failure.cause, "argument 1 points into an allocation of 36 bytes");
    assert_contains(theatre.failure.cause, "already freed by cudaFree at main.cu:8");
    assert_precursor(&theatre.failure, 1, PRECURSOR_RELEASE, 8);
    theatre_close(&theatre);
}

static void an_assertion_names_the_malloc_that_returned_null(void **state) {
    static const char output[] =
        "main.cu:3: void scan(): block: [0,0,0], thread: [0,0,0] Assertion `tile.hits != nullptr` failed.\n";
    static const struct {
        const char *events, *heap;
    } runs[] = {
        {FAULT(710, ""), "its default of 8 MiB"},
        {FAULT(710, ",'heap':{'call':'cudaDeviceSetLimit','order':1,'place':1,'size':1024}"),
         "cudaDeviceSetLimit at main.cu:7 sets it to 1,024 bytes"},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        Theatre theatre = {.plain = {.status = 1, .output = output, .events = runs[i].events}};
        theatre_adopt(&theatre, source);
        assert_contains(theatre.failure.cause,
                        "`hits` comes from the malloc at main.cu:2, which returned null.");
        assert_contains(theatre.failure.cause, runs[i].heap);
        assert_int_equal(theatre.failure.precursors.count, i);
        theatre_close(&theatre);
    }
}

#define READ ",{'event':'launch','site':2,'kernel':'_Z4readPKiPi'," GEOMETRY LAUNCH_STACK(4, "read", 10) "}"
#define WRITE(order, site, parameter) \
    "{'call':'cudaLaunchKernel','order':" #order ",'site':" #site ",'parameter':" #parameter "}"
#define DOWNLOAD(order, line, writes)                          \
    ",{'event':'download','call':'cudaMemcpy','order':" #order \
    ",'stack':[" FRAME("main", line) "],"                      \
                                     "'given':[{'role':'source','bytes':36," OUT ",'writes':[" writes "]}]}"

static void a_failed_check_names_the_kernel_that_could_write_its_data(void **state) {
    Theatre theatre = {.plain = {.status = 1,
                                 .output = "the scan is wrong\n",
                                 .events =
                                     STARTED SCAN READ DOWNLOAD(5, 11, WRITE(4, 2, 0) "," WRITE(3, 1, 1))
                                         DOWNLOAD(6, 15, WRITE(4, 2, 1))}};
    (void)state;
    theatre_adopt(&theatre, source);
    assert_contains(theatre.failure.cause,
                    "cudaMemcpy at main.cu:11 downloads 36 bytes. That memory was last given "
                    "to the launch of scan at main.cu:9.");
    assert_string_equal(theatre.failure.statement, "if (got[0] != 1) { puts(\"the scan is wrong\"); ... }");
    assert_int_equal(theatre.failure.precursors.count, 2);
    assert_precursor(&theatre.failure, 0, PRECURSOR_WRITE, 9);
    assert_precursor(&theatre.failure, 1, PRECURSOR_WRITE, 11);
    theatre_close(&theatre);
}

static const Program *program_of(const char *code, const char *data) {
    Sources sources = {0};
    array_push(&sources, source_new("main.cu", SOURCE_CODE, code, strlen(code)));
    array_push(&sources, source_new("staff.csv", SOURCE_DATA, data, strlen(data)));
    return program_new(sources, (Recipe){0});
}

static void the_data_in_an_exception_is_hidden(void **state) {
    const Program *program = program_of("int main() {}", "Smith,85000");
    Failure failure = {.error = string_copy("signal"),
                       .cause = string_copy("Its what() is \"no pay for \"Smith\"\".")};
    (void)state;
    private_hide_in_failure(&failure, program);
    assert_string_equal(failure.cause, "Its what() is \"no pay for \"<private>\"\".");
    failure_free(&failure);
    program_release(program);
}

static void assert_report(const Result *result, const char *part, bool is_there) {
    char *report = bug_report_write(result);
    if ((strstr(report, part) != NULL) != is_there) {
        fail_msg("\"%s\" is %s:\n%s", part, is_there ? "not in" : "in", report);
    }
    free(report);
}

static void the_report_claims_only_what_was_checked(void **state) {
    const Program *files = program_of("const int bins = 4; int main() { clear(bins); }", "");
    char *names[] = {"bins", "secret_rows"}, *checked[] = {"the control passes"};
    Failure failure = {.error = "cudaErrorInvalidValue",
                       .phase = PHASE_HOST,
                       .operands = OPERANDS_OF_CALL,
                       .statement = "clear(bins);"};
    Result result = {.failure = &failure,
                     .goal = &(Goal){0},
                     .machine = &(Machine){.gpu = {.kind = GPU_MODEL, .architecture = "sm_90"}},
                     .reproducer = files,
                     .archive.files = files};
    (void)state;
    assert_report(&result, "may only restate the error", true);
    assert_report(&result, "fails with the same error; not that a fix of the project mends it.\n", true);
    assert_report(&result, "**It fails at:** `clear(bins);`", true);
    assert_report(&result, "modelled", true);

    result.keeps_cause = true;
    result.recorded = &(Strings){names, 2, 2};
    failure.checked = (Strings){checked, 1, 1};
    failure.statement = "clear(bins, \"hush\");";
    assert_report(&result, "restate", false);
    assert_report(&result, "`bins` stands for", true);
    assert_report(&result, "the same error, and that the control passes;", true);
    assert_report(&result, "secret_rows", false);
    assert_report(&result, "hush", false);

    result.final_failure = &(Failure){.error = "signal", .without_cuda = true};
    assert_report(&result, "modelled", false);
    program_release(files);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fault_names_the_allocation_that_it_misses),
        cmocka_unit_test(a_fault_names_who_freed_its_argument),
        cmocka_unit_test(an_assertion_names_the_malloc_that_returned_null),
        cmocka_unit_test(a_failed_check_names_the_kernel_that_could_write_its_data),
        cmocka_unit_test(the_data_in_an_exception_is_hidden),
        cmocka_unit_test(the_report_claims_only_what_was_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
