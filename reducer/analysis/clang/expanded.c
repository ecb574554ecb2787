/* Reads the line markers of `nvcc -E`, which say where each file is entered and left. The host's and
 * the device's text differ; where neither serves for both, they are woven into one. */
#include "analysis/clang/expanded.h"

#include "base/pattern.h"
#include "base/process/process.h"
#include "program/lexical.h"

enum { MOST_SECONDS = 300, AGREEING_PIECES = 2, FURTHEST_AGREEMENT = 20000 };

/* <nv/target> stays too: clang has always read it, and would take a copy for a redefinition. */
static const char standard_paths[] =
    "/include/nv/|/c\\+\\+/|/lib/gcc/|^/usr/include/([^/]*$|[^/]*(linux|asm|bits|sys))";

static const char space_attributes[] =
    "__attribute__\\(\\((host|device|global|shared|constant|managed)\\)\\)";
/* These pragmas only silence warnings, and one that is left without its declaration is an error. */
static const char idle_lines[] = "^\\s*(#pragma (nv_|hd_warning|GCC diagnostic).*)?$";

typedef struct LibraryExpander {
    Text out;
    size_t depth;        /* of inclusion */
    size_t hidden_depth; /* unless 0, that of the file whose text is left out, with all that it includes */
    char *include;       /* the latest directive, which -dI prints before the file is entered */
    bool has_code;
} LibraryExpander;

static void enter(LibraryExpander *expander, const char *file) {
    expander->depth++;
    /* Without a directive, it is what the compiler includes by itself. */
    if (!expander->hidden_depth && (!expander->include || pattern_search(standard_paths, file, NULL))) {
        expander->hidden_depth = expander->depth;
        if (expander->include) {
            text_format(&expander->out, "%s\n", expander->include);
        }
    }
    string_set(&expander->include, NULL);
}

static void read_marker(LibraryExpander *expander, const char *line) {
    const char *open = strchr(line, '"'), *close = strrchr(line, '"');
    if (open != close && string_starts(close, "\" 1")) {
        char *file = string_slice(open + 1, (size_t)(close - open - 1));
        enter(expander, file);
        free(file);
    } else if (open != close && string_starts(close, "\" 2")) {
        expander->hidden_depth = expander->hidden_depth == expander->depth ? 0 : expander->hidden_depth;
        expander->depth--;
    }
}

static void read_line(LibraryExpander *expander, const char *line) {
    if (string_starts(line, "# ")) {
        read_marker(expander, line);
    } else if (expander->hidden_depth || pattern_search(idle_lines, line, NULL)) {
        return;
    } else if (string_starts(line, "#include")) {
        string_set(&expander->include, string_copy(line));
    } else {
        char *plain = pattern_replace(space_attributes, line, "__$1__");
        text_format(&expander->out, "%s\n", plain);
        free(plain);
        expander->has_code = true;
    }
}

static Strings command_for(const Machine *machine, const Step *step) {
    Strings words = {0};
    const char *const fixed[] = {
        machine->nvcc, "-E", "-Xcompiler=-dI", "-x", step_is_cuda(step) ? "cu" : "c++", "/dev/stdin"};
    for (size_t i = 0; i < COUNT_OF(fixed); i++) {
        strings_add(&words, fixed[i]);
    }
    /* clang lacks this builtin of gcc's. A library that cannot find it has another way. */
    strings_add(&words, "-D__integer_pack=__no_integer_pack");
    array_each (argument, &step->arguments) {
        if (argument->role == ARGUMENT_DEFINE || argument->role == ARGUMENT_STANDARD ||
            (argument->role == ARGUMENT_INCLUDE_FOLDER && argument->value[0] == '/')) {
            argument_words(argument, &words);
        }
    }
    return words;
}

static bool opens_block(const Source *source, size_t first, size_t at) {
    return lexical_is(source, at, "{") &&
           (lexical_is(source, first + lexical_is(source, first, "inline"), "namespace") ||
            (lexical_is(source, first, "extern") && at == first + 2));
}

/* The index after the declaration, the directive, or the start or end of a namespace, that begins at `first`.
 */
static size_t piece_end(const Source *source, size_t first) {
    static const char sequels[] = "; , {";
    if (lexical_token(source, first)->in_directive) {
        return lexical_directive_end(source, first);
    }
    size_t at = first;
    for (bool ends = false; !ends && lexical_token(source, at);) {
        size_t next = opens_block(source, first, at) ? at + 1 : lexical_skip(source, at);
        ends = lexical_is(source, at, ";") || lexical_is(source, at, "}") ||
               (lexical_is(source, at, "{") && !lexical_is(source, next, sequels));
        at = next;
    }
    return at;
}

/* A conditional within a declaration would be cut along with half of it, so the sides are compared by these.
 */
static Strings pieces_of(const char *text) {
    const Source *source = source_new("expanded.cu", SOURCE_CODE, text, strlen(text));
    Strings pieces = {0};
    for (size_t first = 0, end; lexical_token(source, first); first = end) {
        end = piece_end(source, first);
        strings_take(&pieces, source_slice(source, lexical_span(source, first, end)));
    }
    source_release(source);
    return pieces;
}

/* Empty if there is no code. */
static Strings expand(const Machine *machine, const Strings *words, const char *includes) {
    Strings environment = machine_environment(machine);
    Outcome outcome = process_run(&(Command){.words = words,
                                             .environment = &environment,
                                             .input = includes,
                                             .separate_errors = true,
                                             .limits.seconds = MOST_SECONDS});
    Strings lines = strings_split(outcome_succeeded(&outcome) ? text_string(&outcome.output) : "", "\n");
    LibraryExpander expander = {0};
    array_each (line, &lines) {
        read_line(&expander, *line);
    }
    Strings pieces = pieces_of(expander.has_code ? text_string(&expander.out) : "");
    text_free(&expander.out);
    free(expander.include);
    strings_free(&environment);
    strings_free(&lines);
    outcome_free(&outcome);
    return pieces;
}

typedef struct Side {
    Strings pieces;
    size_t done;
} Side;

static bool agree(const Side *device, size_t at, const Side *host, size_t host_at, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (at + i >= device->pieces.count || host_at + i >= host->pieces.count ||
            !string_equal(device->pieces.items[at + i], host->pieces.items[host_at + i])) {
            return false;
        }
    }
    return true;
}

static void take_until(Side *side, size_t end, Text *out) {
    for (; side->done < end; side->done++) {
        text_format(out, "%s\n", side->pieces.items[side->done]);
    }
}

/* Writes both sides up to the nearest place where they agree again. Any place gives a correct text. */
static void weave_difference(Side *device, Side *host, Text *out) {
    size_t device_end = device->pieces.count, host_end = host->pieces.count;
    bool found = false;
    for (size_t skipped = 1; skipped < FURTHEST_AGREEMENT && !found; skipped++) {
        for (size_t own = 0; own <= skipped && !found; own++) {
            found = agree(device, device->done + own, host, host->done + skipped - own, AGREEING_PIECES);
            device_end = found ? device->done + own : device_end;
            host_end = found ? host->done + skipped - own : host_end;
        }
    }
    text_add(out, "#ifdef __CUDA_ARCH__\n");
    take_until(device, device_end, out);
    text_add(out, "#else\n");
    take_until(host, host_end, out);
    text_add(out, "#endif\n");
}

static char *weave(Side device, Side host) {
    Text out = {0};
    while (device.done < device.pieces.count || host.done < host.pieces.count) {
        if (agree(&device, device.done, &host, host.done, 1)) {
            take_until(&device, device.done + 1, &out);
            host.done++;
        } else {
            weave_difference(&device, &host, &out);
        }
    }
    return text_take(&out);
}

static void add_form(Strings *forms, char *text) {
    if (*text) {
        strings_add_new(forms, text);
    }
    free(text);
}

Strings expanded_headers(const Machine *machine, const Step *step, const char *includes) {
    Strings forms = {0};
    if (!machine->nvcc) {
        return forms;
    }
    Strings words = command_for(machine, step);
    Side device = {expand(machine, &words, includes), 0};
    strings_add(&words, "-Xcompiler=-U__CUDA_ARCH__");
    Side host = {expand(machine, &words, includes), 0};
    add_form(&forms, weave(host, host));
    add_form(&forms, weave(device, device));
    add_form(&forms, weave(device, host));
    strings_free(&device.pieces);
    strings_free(&host.pieces);
    strings_free(&words);
    return forms;
}
