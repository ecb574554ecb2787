/* Reads a translation unit: its diagnostics, then what the preprocessor did, then its declarations, and last
 * the instantiations of its templates, where calls that depend on a parameter are resolved. */
#include "analysis/clang/worker/reader.h"

#include "analysis/clang/worker/doors.h"
#include "base/pattern.h"
#include "program/includes.h"
#include "program/lexical.h"

/* Enough for real code; it bounds the time that template metaprograms take. */
enum { INSTANTIATION_LIMIT = 4000 };

static void read_diagnostic(Reader *reader, CXDiagnostic diagnostic) {
    const Libclang *clang = reader->clang;
    Parse *parse = reader->parse;
    enum CXDiagnosticSeverity severity = clang->getDiagnosticSeverity(diagnostic);
    ClangFinding finding = {.is_error = severity >= CXDiagnostic_Error};
    const ReadFile *file = reader_locate(reader, clang->getDiagnosticLocation(diagnostic), &finding.offset);
    finding.path = file && file->source ? file->source->path : NULL;
    if (!finding.is_error && (severity != CXDiagnostic_Warning || !finding.path)) {
        return;
    }
    const char *text = libclang_string(clang, &reader->scratch, clang->getDiagnosticSpelling(diagnostic));
    char *message = pattern_replace(" \\(aka '[^']*'\\)|'[^']*'", text, "");
    finding.message = arena_string(&parse->arena, message);
    free(message);
    array_push(&parse->findings, finding);
    parse->error_count += finding.is_error;
    parse->gave_up |= severity == CXDiagnostic_Fatal;
}

static const char *header_named_at(Reader *reader, const Source *source, uint32_t offset) {
    array_each (include, includes_of(source)) {
        if (include->line.start <= offset && offset < include->line.end && !include->computed) {
            return arena_copy(&reader->parse->arena, source->text + include->name.start,
                              include->name.end - include->name.start);
        }
    }
    return NULL;
}

static void read_skipped(Reader *reader, CXFile handle, const Source *source) {
    const Libclang *clang = reader->clang;
    array_each (known, &reader->parse->readings) {
        if (known->path == source->path) {
            return;
        }
    }
    CXSourceRangeList *ranges = clang->getSkippedRanges(reader->unit, handle);
    Span *spans = arena_new(&reader->parse->arena, (ranges->count + 1) * sizeof *spans);
    for (unsigned i = 0; i < ranges->count; i++) {
        reader_locate(reader, clang->getRangeStart(ranges->ranges[i]), &spans[i].start);
        reader_locate(reader, clang->getRangeEnd(ranges->ranges[i]), &spans[i].end);
    }
    array_push(&reader->parse->readings, {source->path, spans, ranges->count});
    clang->disposeSourceRangeList(ranges);
}

static void add_to_preamble(Reader *reader, const ReadFile *header) {
    const char *libraries = reader->question->libraries;
    Arena *arena = &reader->parse->arena;
    const char *text = libraries && header->name[0] != '/'
                           ? arena_format(arena, "\"%s/%s\"", libraries, header->name)
                           : arena_format(arena, "<%s>", header->provider);
    array_each (line, &reader->parse->preamble) {
        if (string_equal(line->text, text)) {
            return;
        }
    }
    array_push(&reader->parse->preamble, (PreambleLine){.name = header->provider, .text = text});
}

static void read_inclusion(CXFile handle, CXSourceLocation *stack, unsigned depth, CXClientData data) {
    Reader *reader = data;
    ReadFile *file = reader_file(reader, handle);
    if (file && file->source) {
        read_skipped(reader, handle, file->source);
    }
    const char *outer_door = NULL;
    for (unsigned i = 0; i < depth && file && !file->source; i++) {
        uint32_t offset;
        const ReadFile *includer = reader_locate(reader, stack[i], &offset);
        outer_door = i == 0 && includer ? includer->door : outer_door;
        if (includer && includer->source) {
            if (!file->provider) {
                file->provider = header_named_at(reader, includer->source, offset);
                file->door = i ? door_of(file->name, file->provider, outer_door) : NULL;
            }
            reader->parse->system_file_count++;
            if (i == 0 && file->provider) {
                add_to_preamble(reader, file);
            }
            return;
        }
    }
}

static void read_macro(Reader *reader, CXCursor cursor, const Source *source, Span span) {
    size_t name = lexical_index(source, span.start), body = name + 1, end = lexical_index(source, span.end);
    if (!lexical_is(source, name - 1, "define")) {
        return;
    }
    Decl macro = {.kind = DECL_MACRO, .flags = DECL_IS_DEFINITION | DECL_IS_PUBLIC, .source = source};
    macro.name =
        libclang_string(reader->clang, &reader->parse->arena, reader->clang->getCursorSpelling(cursor));
    macro.qualified = macro.name;
    macro.type = reader_read_type(reader, (CXType){0});
    macro.whole = lexical_span(source, name - 2, end);
    macro.name_span = lexical_span(source, name, name + 1);
    if (source->text[macro.name_span.end] == '(') {
        body = lexical_skip(source, body);
        macro.parameter_list = lexical_span(source, name + 1, body);
    }
    macro.body = lexical_span(source, body, end);
    /* Another file may give the name to another macro. */
    const char *symbol = arena_format(&reader->parse->arena, "#%s %s", macro.name, source->path);
    array_push(&reader->parse->decls, (ParsedDecl){.decl = macro, .symbol = symbol});
}

static void read_expansion(Reader *reader, CXCursor cursor, ReadFile *file, Span span) {
    const Libclang *clang = reader->clang;
    array_push(&file->expansions, (MacroUse){.span = span});
    uint32_t offset;
    const ReadFile *home =
        reader_locate(reader, clang->getCursorLocation(clang->getCursorReferenced(cursor)), &offset);
    if (home && !home->source) {
        const char *name = libclang_string(clang, &reader->parse->arena, clang->getCursorSpelling(cursor));
        array_push(&reader->parse->system_uses,
                   (SystemUse){file->source, span, name, home->name, home->provider, home->door});
    }
}

/* A header that reads a macro of the user's, as Eigen reads EIGEN_NO_DEBUG, must be precompiled after it. */
static void read_foreign_expansion(Reader *reader, CXCursor cursor, const ReadFile *header) {
    const Libclang *clang = reader->clang;
    CXCursor macro = clang->getCursorReferenced(cursor);
    CXSourceRange range = clang->getCursorExtent(macro);
    Span span;
    const ReadFile *home = reader_locate(reader, clang->getRangeStart(range), &span.start);
    if (!home || !home->source || home != reader_locate(reader, clang->getRangeEnd(range), &span.end) ||
        span_is_empty(span) || span.end > home->source->size) {
        return;
    }
    Preamble *preamble = &reader->parse->preamble;
    Arena *arena = &reader->parse->arena;
    PreambleLine definition = {libclang_string(clang, arena, clang->getCursorSpelling(macro)),
                               arena_copy(arena, home->source->text + span.start, span.end - span.start),
                               true};
    for (size_t i = 0; i < preamble->count && !string_equal(preamble->items[i].text, definition.text); i++) {
        if (!preamble->items[i].is_definition && string_equal(preamble->items[i].name, header->provider)) {
            array_insert(preamble, i, definition);
            return;
        }
    }
}

static void read_preprocessing(Reader *reader, const Cursors *cursors) {
    const Libclang *clang = reader->clang;
    array_each (cursor, cursors) {
        if (cursor->kind != CXCursor_MacroDefinition && cursor->kind != CXCursor_MacroExpansion) {
            continue;
        }
        CXSourceRange range = clang->getCursorExtent(*cursor);
        Span span;
        ReadFile *file = reader_locate(reader, clang->getRangeStart(range), &span.start);
        if (file && !file->source && file->provider && cursor->kind == CXCursor_MacroExpansion) {
            read_foreign_expansion(reader, *cursor, file);
        }
        if (!file || !file->source || file != reader_locate(reader, clang->getRangeEnd(range), &span.end) ||
            span_is_empty(span) || span.end > file->source->size) {
            continue;
        }
        if (cursor->kind == CXCursor_MacroDefinition) {
            read_macro(reader, *cursor, file->source, span);
        } else {
            read_expansion(reader, *cursor, file, span);
        }
    }
    array_each (entry, &reader->files.entries) {
        reader_index_expansions(entry->value);
    }
}

/* libclang lists instantiations among the unit's declarations, with the text of their templates. */
static bool is_instantiation(Reader *reader, CXCursor cursor) {
    const Libclang *clang = reader->clang;
    if (!clang->isDeclaration(cursor.kind) || cursor.kind == CXCursor_ClassTemplatePartialSpecialization ||
        clang->Cursor_isNull(clang->getSpecializedCursorTemplate(cursor))) {
        return false;
    }
    Extent extent = reader_extent(reader, cursor);
    if (!extent.file) {
        return false;
    }
    const Source *source = extent.file->source;
    size_t first = lexical_index(source, extent.span.start);
    return !lexical_is(source, first, "template") || !lexical_is(source, first + 1, "<") ||
           !lexical_is(source, first + 2, ">");
}

static void set_instantiations_aside(Reader *reader, Cursors *cursors) {
    size_t kept = 0;
    array_each (cursor, cursors) {
        if (is_instantiation(reader, *cursor)) {
            reader_follow_instantiation(reader, *cursor);
        } else {
            cursors->items[kept++] = *cursor;
        }
    }
    cursors->count = kept;
}

static void read_instantiations(Reader *reader) {
    reader->uses_only = true;
    for (size_t i = 0; i < reader->pending.count && i < INSTANTIATION_LIMIT; i++) {
        CXCursor function = reader->pending.items[i];
        reader_read_declarations(reader, &(Cursors){&function, 1, 1}, (Span){0});
    }
}

static void free_file(void *file) {
    array_free(&((ReadFile *)file)->expansions);
}

void reader_read_unit(const Libclang *clang, CXTranslationUnit unit, const Question *question, Parse *parse) {
    Reader reader = {.clang = clang, .unit = unit, .parse = parse, .question = question};
    for (size_t i = 0; i + 2 < question->providers.count; i += 3) {
        if (!map_has(&reader.providers, question->providers.items[i])) {
            map_put(&reader.providers, question->providers.items[i], &question->providers.items[i]);
        }
    }
    for (unsigned i = 0, count = clang->getNumDiagnostics(unit); i < count; i++) {
        CXDiagnostic diagnostic = clang->getDiagnostic(unit, i);
        read_diagnostic(&reader, diagnostic);
        clang->disposeDiagnostic(diagnostic);
    }
    clang->getInclusions(unit, read_inclusion, &reader);
    Cursors cursors = reader_children(&reader, clang->getTranslationUnitCursor(unit));
    read_preprocessing(&reader, &cursors);
    set_instantiations_aside(&reader, &cursors);
    reader_read_declarations(&reader, &cursors, (Span){0});
    read_instantiations(&reader);
    array_free(&cursors);
    array_free(&reader.pending);
    map_free(&reader.files, free_file);
    map_free(&reader.providers, NULL);
    map_free(&reader.types, NULL);
    map_free(&reader.anchors, NULL);
    map_free(&reader.instantiations, NULL);
    arena_free(&reader.scratch);
}
