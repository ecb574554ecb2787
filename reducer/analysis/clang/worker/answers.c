#include "analysis/clang/worker/answers.h"

#include "analysis/clang/worker/doors.h"
#include "analysis/clang/worker/reader.h"
#include "base/path.h"

/* NULL if clang does not take the flags, or the precompiled header. */
static CXTranslationUnit translate(const Libclang *clang, CXIndex index, const Question *question,
                                   unsigned options) {
    CXTranslationUnit unit = NULL;
    enum CXErrorCode failure = clang->parseTranslationUnit2(
        index, question->file, (const char *const *)question->flags.items, (int)question->flags.count, NULL,
        0, options | CXTranslationUnit_DetailedPreprocessingRecord, &unit);
    return failure == CXError_Success ? unit : NULL;
}

typedef struct Attribution {
    const Libclang *clang;
    const Question *question;
    Strings providers;
    Map doors; /* by file */
    Arena arena;
} Attribution;

static void attribute(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData data) {
    Attribution *attribution = data;
    const Libclang *clang = attribution->clang;
    const Question *question = attribution->question;
    CXFile outermost = NULL;
    unsigned line = 0;
    if (depth > 0) {
        clang->getFileLocation(stack[depth - 1], &outermost, &line, NULL, NULL);
    }
    if (outermost && line >= 1 && line <= question->headers.count &&
        string_equal(libclang_string(clang, &attribution->arena, clang->getFileName(outermost)),
                     question->file)) {
        CXFile includer = NULL;
        clang->getFileLocation(stack[0], &includer, NULL, NULL, NULL);
        const char *name = reader_file_name(clang, question, &attribution->arena, file);
        const char *provider = question->headers.items[line - 1];
        const char *outer =
            map_get(&attribution->doors, reader_file_name(clang, question, &attribution->arena, includer));
        const char *door = depth > 1 ? door_of(name, provider, outer) : NULL;
        map_put(&attribution->doors, name, (void *)door);
        strings_add(&attribution->providers, name);
        strings_add(&attribution->providers, provider);
        strings_add(&attribution->providers, door ? door : "");
    }
}

void answer_precompile(const Libclang *clang, const Question *question, Packet *answer) {
    CXIndex index = clang->createIndex(0, 0);
    CXTranslationUnit unit =
        translate(clang, index, question, CXTranslationUnit_Incomplete | CXTranslationUnit_ForSerialization);
    Attribution attribution = {.clang = clang, .question = question};
    bool is_saved = false;
    if (unit) {
        clang->getInclusions(unit, attribute, &attribution);
        const char *path = arena_format(&attribution.arena, "%s.pch", question->file);
        is_saved = clang->saveTranslationUnit(unit, path, 0) == CXSaveError_None;
        clang->disposeTranslationUnit(unit);
    }
    clang->disposeIndex(index);
    packet_value(answer, &is_saved);
    packet_strings(answer, &attribution.providers);
    strings_free(&attribution.providers);
    map_free(&attribution.doors, NULL);
    arena_free(&attribution.arena);
}

/* One that cannot be read is empty here, and clang then gives up on it. */
static const Source *read_source(const char *root, const char *path) {
    char *file = path_join(root, path);
    const Source *source = source_read(path, SOURCE_CODE, file, NULL);
    free(file);
    return source ? source : source_new(path, SOURCE_CODE, "", 0);
}

/* By the size of the syntax tree and not by the clock, so that every run decides alike. What headers account
 * for is left out, as they can be precompiled. */
static bool is_heavy(const Libclang *clang, CXTranslationUnit unit, size_t header_count) {
    const size_t heavy_bytes = (size_t)160 << 20, bytes_of_a_header = (size_t)200 << 10;
    size_t tree = 0;
    CXTUResourceUsage usage = clang->getCXTUResourceUsage(unit);
    for (unsigned i = 0; i < usage.numEntries; i++) {
        tree += usage.entries[i].kind == CXTUResourceUsage_AST ? usage.entries[i].amount : 0;
    }
    clang->disposeCXTUResourceUsage(usage);
    return tree > heavy_bytes + header_count * bytes_of_a_header;
}

void answer_parse(const Libclang *clang, const Question *question, Packet *answer) {
    Parse *parse = parse_new(&(Sources){0});
    array_each (path, &question->paths) {
        array_push(&parse->files, read_source(question->root, *path));
    }
    CXIndex index = clang->createIndex(1, 0);
    CXTranslationUnit unit = translate(clang, index, question,
                                       question->depth == DEPTH_SHALLOW ? CXTranslationUnit_Incomplete : 0);
    if (unit) {
        reader_read_unit(clang, unit, question, parse);
        parse->is_heavy = is_heavy(clang, unit, parse->system_file_count);
        clang->disposeTranslationUnit(unit);
    } else {
        parse->gave_up = true;
    }
    clang->disposeIndex(index);
    packet_parse(answer, parse);
    parse_release(parse);
}
