/* One pattern for each way of printing an error, and for each way of printing what led to it. gcc and ld
 * print that before the error, and nvcc's front end and clang after it. */
#include "oracles/evidence/diagnostics.h"

#include "base/demangle.h"
#include "oracles/evidence/anchors.h"
#include "oracles/evidence/wording.h"

typedef enum Kind {
    KIND_ERROR,
    KIND_WARNING, /* the requests that follow are not an error's */
    KIND_HEADING, /* names the function of the errors that follow */
    KIND_CALLER,  /* a place under a heading, and the function that holds it */
    KIND_REQUEST, /* after an error: the template that holds the last place, and where it is asked for */
    KIND_NOISE,
} Kind;

typedef struct DiagnosticForm {
    Kind kind;
    const char *pattern;
} DiagnosticForm;

/* The groups of a form: the text is a message or a signature. */
enum { GROUP_FILE = 1, GROUP_LINE, GROUP_TEXT, GROUP_COUNT };

#define QUOTED "(?:[`'\"]|\xe2\x80\x98)(.*)(?:['\"]|\xe2\x80\x99)"
#define GNU_PLACE "^(\\S.*?):(\\d+):(?:\\d+:)? "
#define GENERATED "(?:instantiation|generation|processing) of "

/* The first form that fits a line counts. Source text that is quoted under an error is indented. */
static const DiagnosticForm forms[] = {
    {KIND_REQUEST,
     "^ +(?=.* at line \\d+ of (.+)$|)(?=.* at line (\\d+))(?:detected during )?\\w* ?" GENERATED
     "[^\"]*\"([^\"]*)\""},
    {KIND_REQUEST, "^ +()()(?:detected during )?\\w* ?" GENERATED "[^\"]*\"([^\"]*)\""},
    {KIND_REQUEST, "^(\\S.*?|)\\((\\d+)\\): here()$"},
    {KIND_REQUEST, GNU_PLACE "note: in instantiation of [^']*'([^']*)'.* here"},
    {KIND_CALLER, GNU_PLACE "  (?:recursively )?required (?:from|by substitution of) (?:" QUOTED "|here())"},
    {KIND_CALLER, GNU_PLACE "  \\[ skipping()"},
    {KIND_HEADING,
     "^\\S()().*: [Ii]n (?:instantiation of|substitution of|[a-z ]*function|[a-z ]*structor) " QUOTED},
    {KIND_HEADING, "^\\S()()().*: (?:In lambda function|At global scope|At top level):$"},
    {KIND_WARNING, "^\\S()()().*: (?:warning|remark)\\b"},
    {KIND_NOISE,
     "^ |ld returned \\d+ exit|aborted due to errors|merge_elf failed|linker command failed|: note\\b"},
    {KIND_ERROR, "^(.+?)\\((\\d+)\\): (?:catastrophic )?error(?: #[\\w-]+)?: (.*)"},
    {KIND_ERROR, GNU_PLACE "(?:fatal )?error: (.*)"},
    {KIND_ERROR, "^(?:\\S*ld\\S*: )?(.+?):(\\d+):(?:\\(\\S*\\):)? (undefined reference to [`'][^']*')"},
    {KIND_ERROR, "()()((?:undefined reference to|multiple definition of) [`'][^']*')"},
    {KIND_ERROR, "\\bld(?:\\.\\w+)?: ()()(cannot find .*|.*relocation .*)"},
    {KIND_ERROR, "^ptxas (.+?), line (\\d+); (?:error|fatal)\\s*: (.*)"},
    {KIND_ERROR, "^()()(?:.*[\\s;])?(?:[Ee]rror|fatal)\\s*: (.*)"},
};

typedef struct DiagnosticReading {
    const Program *program;
    Frames heading;     /* the first has only a function; the others are its callers */
    char *arguments;    /* of that function */
    Failure *failure;   /* the error that requests belong to, or NULL */
    char *failure_file; /* as the tool spelt it */
} DiagnosticReading;

/* A library that is not the project's own counts as a system header does. */
static Frame frame_at(const Program *program, const char *file, const char *line) {
    const Source *source = *file ? source_named(program, file) : NULL;
    bool is_own = source && (source->kind != SOURCE_LIBRARY || source->library.is_own);
    Frame frame = {.line = (uint32_t)strtoul(line, NULL, 10)};
    if (is_own) {
        frame.file = string_copy(source->path);
    } else if (*file) {
        frame.module = string_copy(source ? source->path : file);
    }
    return frame;
}

static char *function_in(const char *signature) {
    char *head = pattern_replace(" \\[with .*", signature, "");
    string_set(&head, *head ? demangle_signature(head) : NULL);
    return head;
}

static char *arguments_in(const char *signature) {
    return wording_extract(" \\[with (.*)\\]", signature, 1);
}

static void start_heading(DiagnosticReading *reading, const char *signature) {
    frames_free(&reading->heading);
    array_push(&reading->heading, (Frame){.function = function_in(signature)});
    string_set(&reading->arguments, arguments_in(signature));
}

static void add_caller(DiagnosticReading *reading, char *const *groups) {
    if (reading->heading.count) {
        array_push(&reading->heading, frame_at(reading->program, groups[GROUP_FILE], groups[GROUP_LINE]));
        array_last(&reading->heading)->function = function_in(groups[GROUP_TEXT]);
    }
}

/* nvcc's front end leaves out the file if it is the error's, and before CUDA 12 gives the place a line of its
 * own. */
static void add_request(DiagnosticReading *reading, char *const *groups) {
    Failure *failure = reading->failure;
    if (!failure || !failure->stack.count) {
        return;
    }
    if (*groups[GROUP_TEXT]) {
        string_set(&array_last(&failure->stack)->function, function_in(groups[GROUP_TEXT]));
    }
    if (*groups[GROUP_TEXT] && failure->stack.count == 1) {
        string_set(&failure->template_arguments, arguments_in(groups[GROUP_TEXT]));
    }
    if (*groups[GROUP_LINE]) {
        const char *file = *groups[GROUP_FILE] ? groups[GROUP_FILE] : reading->failure_file;
        Frame frame = frame_at(reading->program, file, groups[GROUP_LINE]);
        const char *callee = array_last(&failure->stack)->function;
        char *name = wording_bare_name(callee);
        anchor_find_word(reading->program, &frame, name);
        free(name);
        array_push(&failure->stack, frame);
    }
}

static void describe(DiagnosticReading *reading, char *const *groups) {
    Failure *failure = reading->failure;
    const char *message = groups[GROUP_TEXT];
    failure->message = string_trim(message);
    failure->reason = wording_shape(message);
    char *kernel = wording_extract("[Ee]ntry function '([^']+)'", message, 1);
    failure->kernel = wording_bare_name(kernel);
    free(kernel);
    string_set(&reading->failure_file, string_copy(groups[GROUP_FILE]));
    Frame place = frame_at(reading->program, groups[GROUP_FILE], groups[GROUP_LINE]);
    if (place.module && string_ends(place.module, ".ptx")) { /* nvcc's own, which is gone by now */
        frame_free(&place);
    }
    place.function = reading->heading.count ? string_copy(reading->heading.items[0].function) : NULL;
    if (place.line || place.function) {
        array_push(&failure->stack, place);
        failure->template_arguments = string_copy(reading->arguments);
    }
    for (size_t index = 1; failure->stack.count && index < reading->heading.count; index++) {
        array_push(&failure->stack, frame_copy(&reading->heading.items[index]));
    }
}

/* nvcc's front end quotes the line with its macros expanded, and puts a caret under it. */
static void follow_caret(const DiagnosticReading *reading, const char *quote, const char *caret) {
    size_t column = strspn(caret, " ");
    Frames *stack = reading->failure ? &reading->failure->stack : NULL;
    if (stack && stack->count == 1 && string_equal(caret + column, "^") && column < strlen(quote)) {
        anchor_find_quote(reading->program, &stack->items[0], quote, column);
    }
}

static Kind classify(Pattern *const *patterns, const char *line, Strings *groups) {
    for (size_t index = 0; index < COUNT_OF(forms); index++) {
        if (pattern_find(patterns[index], line, groups)) {
            while (groups->count < GROUP_COUNT) {
                strings_add(groups, "");
            }
            return forms[index].kind;
        }
    }
    return KIND_NOISE;
}

size_t diagnostics_find(const Evidence *evidence, const char *log, const Oracle *oracle, const char *error,
                        ObservedFailures *out) {
    Pattern *patterns[COUNT_OF(forms)];
    for (size_t index = 0; index < COUNT_OF(forms); index++) {
        patterns[index] = pattern_new(forms[index].pattern, NULL);
    }
    size_t first = out->count;
    char *plain = pattern_replace("\x1b\\[[0-9;]*[mK]", log, "");
    Strings lines = strings_split(plain, "\r\n");
    DiagnosticReading reading = {.program = evidence->request.program};
    bool awaits_caret = false;
    array_each (line, &lines) {
        Strings groups = {0};
        Kind kind = classify(patterns, *line, &groups);
        if (kind == KIND_ERROR) {
            reading.failure = &observed_failures_add(out, oracle, error, PHASE_BUILD)->failure;
            describe(&reading, groups.items);
        } else if (kind == KIND_HEADING) {
            start_heading(&reading, groups.items[GROUP_TEXT]);
        } else if (kind == KIND_CALLER) {
            add_caller(&reading, groups.items);
        } else if (kind == KIND_REQUEST) {
            add_request(&reading, groups.items);
        } else if (kind == KIND_WARNING) {
            reading.failure = NULL;
        } else if (awaits_caret) {
            follow_caret(&reading, line[-1], *line);
        }
        awaits_caret = kind == KIND_ERROR || (awaits_caret && **line == ' ');
        strings_free(&groups);
    }
    for (size_t index = 0; index < COUNT_OF(forms); index++) {
        pattern_delete(patterns[index]);
    }
    frames_free(&reading.heading);
    free(reading.arguments);
    free(reading.failure_file);
    strings_free(&lines);
    free(plain);
    return out->count - first;
}
