/* Copies statements, expressions and the names that they use. Of several cursors with one span, such as a
 * value and its conversions, only the innermost becomes a Code; of those from a macro, only the outermost. */
#include "analysis/clang/worker/reader.h"

#include <math.h>

#include "program/lexical.h"

static const struct {
    enum CXCursorKind clang;
    CodeKind kind;
} code_kinds[] = {
    {CXCursor_CompoundStmt, CODE_BLOCK},
    {CXCursor_DeclStmt, CODE_DECLARATION},
    {CXCursor_IfStmt, CODE_IF},
    {CXCursor_ForStmt, CODE_LOOP},
    {CXCursor_CXXForRangeStmt, CODE_LOOP},
    {CXCursor_WhileStmt, CODE_LOOP},
    {CXCursor_DoStmt, CODE_LOOP},
    {CXCursor_SwitchStmt, CODE_SWITCH},
    {CXCursor_CaseStmt, CODE_LABEL},
    {CXCursor_DefaultStmt, CODE_LABEL},
    {CXCursor_LabelStmt, CODE_LABEL},
    {CXCursor_CXXTryStmt, CODE_TRY},
    {CXCursor_CXXCatchStmt, CODE_CATCH},
    {CXCursor_ReturnStmt, CODE_RETURN},
    {CXCursor_BreakStmt, CODE_JUMP},
    {CXCursor_ContinueStmt, CODE_JUMP},
    {CXCursor_GotoStmt, CODE_JUMP},
    {CXCursor_CallExpr, CODE_CALL},
    {CXCursor_DeclRefExpr, CODE_NAME},
    {CXCursor_MemberRefExpr, CODE_MEMBER},
    {CXCursor_IntegerLiteral, CODE_LITERAL},
    {CXCursor_FloatingLiteral, CODE_LITERAL},
    {CXCursor_StringLiteral, CODE_LITERAL},
    {CXCursor_CharacterLiteral, CODE_LITERAL},
    {CXCursor_CXXBoolLiteralExpr, CODE_LITERAL},
    {CXCursor_CXXNullPtrLiteralExpr, CODE_LITERAL},
    {CXCursor_CompoundAssignOperator, CODE_ASSIGNMENT},
    {CXCursor_InitListExpr, CODE_LIST},
    {CXCursor_LambdaExpr, CODE_LAMBDA},
};

/* A cursor with all that is known about it. */
typedef struct Visit {
    CXCursor cursor;
    CXCursor referenced; /* a declaration, or of kind CXCursor_InvalidFile */
    Cursors children;
    Extent extent;
    ReadContext context;
    const Type *type;
} Visit;

static bool is_function(enum CXCursorKind kind) {
    return kind == CXCursor_FunctionDecl ||
           (kind >= CXCursor_Constructor && kind <= CXCursor_ConversionFunction) ||
           kind == CXCursor_CXXMethod;
}

void reader_follow_instantiation(Reader *reader, CXCursor function) {
    const Libclang *clang = reader->clang;
    if (reader_recall(&reader->instantiations, function.data[0])) {
        return;
    }
    reader_remember(&reader->instantiations, function.data[0], reader);
    CXCursor definition = clang->getCursorDefinition(function);
    reader_read_instance(reader, function);
    if (function.kind == CXCursor_CXXMethod) { /* of `Step<2>::run()`, no expression has the class's type */
        reader_read_instance(reader, clang->getCursorSemanticParent(function));
    }
    if (!clang->Cursor_isNull(clang->getSpecializedCursorTemplate(function)) &&
        !clang->Cursor_isNull(definition)) {
        array_push(&reader->pending, definition);
    }
}

static void add_system_use(Reader *reader, const Source *source, Span span, CXCursor declaration) {
    uint32_t offset;
    const ReadFile *file = reader_locate(reader, reader->clang->getCursorLocation(declaration), &offset);
    /* Any header of a library opens its namespace, so that says nothing about which one is needed. */
    bool is_telling = file && declaration.kind != CXCursor_Namespace;
    array_push(&reader->parse->system_uses,
               (SystemUse){source, span, reader_anchor(reader, declaration)->name,
                           is_telling ? file->name : "", is_telling ? file->provider : NULL,
                           is_telling ? file->door : NULL});
}

static void add_use(Reader *reader, const Visit *visit) {
    uint32_t offset;
    ReadFile *file = reader_locate(reader, reader->clang->getCursorLocation(visit->cursor), &offset);
    if (!file) {
        file = visit->extent.file;
        offset = visit->extent.span.start;
    }
    if (!file || !file->source) {
        return;
    }
    const Source *source = file->source;
    size_t token = lexical_index(source, offset);
    if (lexical_is(source, token - 1, "[") && lexical_is(source, token, "= &") &&
        visit->cursor.kind == CXCursor_DeclRefExpr) {
        return; /* the lambda captures it because its body names it */
    }
    Span span = lexical_span(source, token, token + 1);
    const Anchor *target = reader_anchor(reader, visit->referenced);
    if (!target->path) {
        add_system_use(reader, file->source, span, visit->referenced);
        return;
    }
    const MacroUse *expansion = reader_expansion_at(file, offset);
    bool inside_macro = expansion && expansion->span.start == offset;
    Use use = {.source = file->source,
               .span = inside_macro ? expansion->span : span,
               .may_write = !visit->context.only_read && !visit->type->is_const,
               .is_implicit =
                   visit->cursor.kind == CXCursor_CallExpr || !lexical_equals(source, token, target->name)};
    array_push(&reader->parse->uses, (ParsedUse){use, *target});
    if (is_function(visit->referenced.kind)) {
        reader_follow_instantiation(reader, visit->referenced);
    }
}

static bool names_something(const Reader *reader, const Visit *visit) {
    enum CXCursorKind kind = visit->cursor.kind;
    if (!reader->clang->isDeclaration(visit->referenced.kind)) {
        return false;
    }
    /* A call's callee names the function; only a constructor has none. */
    return kind == CXCursor_CallExpr ? visit->referenced.kind == CXCursor_Constructor
                                     : kind != CXCursor_CXXBaseSpecifier;
}

static bool is_launch_configuration(Reader *reader, CXCursor cursor) {
    static const char *const names[] = {"__cudaPushCallConfiguration", "cudaConfigureCall", NULL};
    if (cursor.kind != CXCursor_CallExpr) {
        return false;
    }
    CXCursor callee = reader->clang->getCursorReferenced(cursor);
    return reader->clang->isDeclaration(callee.kind) &&
           string_among(reader_anchor(reader, callee)->name, names);
}

static bool token_after_is(Extent extent, const char *spelling) {
    if (!extent.file) {
        return false;
    }
    return lexical_equals(extent.file->source, lexical_index(extent.file->source, extent.span.end), spelling);
}

static bool is_macro_use(Extent extent) {
    const MacroUse *expansion = reader_expansion_at(extent.file, extent.span.start);
    return expansion && span_equal(expansion->span, extent.span);
}

static CodeKind kind_of(Reader *reader, const Visit *visit) {
    if (is_macro_use(visit->extent)) {
        return CODE_MACRO;
    }
    if (visit->cursor.kind == CXCursor_CallExpr) {
        if (visit->children.count > 1 && is_launch_configuration(reader, visit->children.items[1])) {
            return CODE_LAUNCH;
        }
        return visit->referenced.kind == CXCursor_Constructor ? CODE_CONSTRUCTION : CODE_CALL;
    }
    if (visit->cursor.kind == CXCursor_BinaryOperator && visit->children.count &&
        token_after_is(reader_extent(reader, visit->children.items[0]), "=")) {
        return CODE_ASSIGNMENT;
    }
    for (size_t i = 0; i < COUNT_OF(code_kinds); i++) {
        if (code_kinds[i].clang == visit->cursor.kind) {
            return code_kinds[i].kind;
        }
    }
    return reader->clang->isExpression(visit->cursor.kind) ? CODE_OTHER_EXPRESSION : CODE_OTHER_STATEMENT;
}

static const char *spell_value(Reader *reader, CXEvalResult value, const Type *type) {
    const Libclang *clang = reader->clang;
    Arena *arena = &reader->parse->arena;
    if (clang->EvalResult_getKind(value) == CXEval_Int) {
        return clang->EvalResult_isUnsignedInt(value)
                   ? arena_format(arena, "%llu", clang->EvalResult_getAsUnsigned(value))
                   : arena_format(arena, "%lld", clang->EvalResult_getAsLongLong(value));
    }
    if (clang->EvalResult_getKind(value) != CXEval_Float || !isfinite(clang->EvalResult_getAsDouble(value))) {
        return NULL;
    }
    bool is_single = string_equal(type->canonical, "float");
    const char *digits =
        arena_format(arena, "%.*g", is_single ? 9 : 17, clang->EvalResult_getAsDouble(value));
    return arena_format(arena, "%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".", is_single ? "f" : "");
}

static const char *constant_of(Reader *reader, const Visit *visit) {
    bool is_number = visit->type->kind >= TYPE_BOOL && visit->type->kind <= TYPE_FLOAT;
    /* clang's evaluator must not be given code that is dependent or broken. */
    if (!is_number || reader->in_template || reader->parse->error_count) {
        return NULL;
    }
    CXEvalResult value = reader->clang->Cursor_Evaluate(visit->cursor);
    const char *constant = value ? spell_value(reader, value, visit->type) : NULL;
    if (value) {
        reader->clang->EvalResult_dispose(value);
    }
    return constant;
}

static bool can_be_a_place(const Visit *visit) {
    enum CXCursorKind kind = visit->cursor.kind;
    bool dereferences =
        kind == CXCursor_UnaryOperator && visit->extent.file->source->text[visit->extent.span.start] == '*';
    return kind == CXCursor_MemberRefExpr || kind == CXCursor_ArraySubscriptExpr || dereferences ||
           (kind == CXCursor_DeclRefExpr && visit->referenced.kind != CXCursor_EnumConstantDecl &&
            visit->referenced.kind != CXCursor_NonTypeTemplateParameter);
}

static void add_code(Reader *reader, const Visit *visit) {
    ParsedCode parsed = {
        .code = {.kind = kind_of(reader, visit),
                 .role = visit->context.role,
                 .source = visit->extent.file->source,
                 .span = visit->extent.span,
                 .type = visit->type,
                 .converted = visit->context.converted ? visit->context.converted : visit->type,
                 .is_place = can_be_a_place(visit) && !visit->context.only_read && !visit->type->is_const,
                 .constant = constant_of(reader, visit)}};
    Code *code = &parsed.code;
    if (code_is_statement(code) && code->kind != CODE_BLOCK &&
        code->source->text[code->span.end - 1] != ';' && token_after_is(visit->extent, ";")) {
        code->span.end = lexical_token(code->source, lexical_index(code->source, code->span.end))->span.end;
    }
    if (reader->clang->isDeclaration(visit->referenced.kind)) {
        parsed.target = *reader_anchor(reader, visit->referenced);
        code->name = parsed.target.name;
    }
    array_push(&reader->parse->codes, parsed);
}

static bool is_argument(const Reader *reader, CXCursor call, CXCursor child) {
    const Libclang *clang = reader->clang;
    CXSourceRange range = clang->getCursorExtent(child);
    for (int i = clang->Cursor_getNumArguments(call) - 1; i >= 0; i--) {
        if (clang->equalRanges(range, clang->getCursorExtent(clang->Cursor_getArgument(call, (unsigned)i)))) {
            return true;
        }
    }
    return false;
}

static bool follows_else(Extent extent) {
    if (!extent.file) {
        return false;
    }
    return lexical_is(extent.file->source, lexical_index(extent.file->source, extent.span.start) - 1, "else");
}

static CodeRole role_of(Reader *reader, const Visit *visit, size_t index) {
    size_t from_end = visit->children.count - 1 - index;
    CXCursor child = visit->children.items[index];
    switch (visit->cursor.kind) {
    case CXCursor_CompoundStmt:
        return ROLE_STATEMENT;
    case CXCursor_IfStmt:
        return from_end == 0 ||
                       (from_end == 1 && follows_else(reader_extent(reader, *array_last(&visit->children))))
                   ? ROLE_BRANCH
                   : ROLE_HEADER;
    case CXCursor_DoStmt:
        return index == 0 ? ROLE_BRANCH : ROLE_HEADER;
    case CXCursor_ForStmt:
    case CXCursor_CXXForRangeStmt:
    case CXCursor_WhileStmt:
    case CXCursor_SwitchStmt:
    case CXCursor_CaseStmt:
    case CXCursor_DefaultStmt:
    case CXCursor_LabelStmt:
        return from_end == 0 ? ROLE_BRANCH : ROLE_HEADER;
    case CXCursor_CallExpr:
        return is_argument(reader, visit->cursor, child) ? ROLE_ARGUMENT : ROLE_CALLEE;
    default:
        return child.kind == CXCursor_CompoundStmt ? ROLE_BODY : ROLE_OPERAND;
    }
}

static bool same_text(Extent left, Extent right) {
    return left.file && left.file == right.file && span_equal(left.span, right.span);
}

/* Conversions, temporaries and #pragma unroll add a cursor around the one that is written. */
static bool only_wraps(Reader *reader, const Visit *visit) {
    if (visit->cursor.kind == CXCursor_UnexposedStmt && visit->children.count == 1) {
        return true;
    }
    if (!visit->extent.file || is_macro_use(visit->extent)) {
        return false;
    }
    array_each (child, &visit->children) {
        if (reader->clang->isExpression(child->kind) &&
            same_text(reader_extent(reader, *child), visit->extent)) {
            return true;
        }
    }
    return false;
}

/* As `v[i]` or `v.back()` of numbers, which the compiler resolves to the overload that is not const. */
static bool is_standard_element(Reader *reader, const Visit *call) {
    static const char *const accessors[] = {"operator[]", "at", "front", "back", NULL};
    static const char *const sequences[] = {"vector", "array", "deque", "basic_string", NULL};
    if (call->referenced.kind != CXCursor_CXXMethod || call->type->kind < TYPE_BOOL ||
        call->type->kind > TYPE_ENUM) {
        return false;
    }
    const Anchor *method = reader_anchor(reader, call->referenced);
    return !method->path && string_among(method->name, accessors) &&
           string_among(reader_anchor(reader, reader->clang->getCursorSemanticParent(call->referenced))->name,
                        sequences);
}

static bool child_is_only_read(Reader *reader, const Visit *visit) {
    switch (visit->cursor.kind) {
    case CXCursor_CallExpr:
        return visit->context.only_read && is_standard_element(reader, visit);
    case CXCursor_UnexposedExpr:
        return visit->type->is_const || visit->context.only_read ||
               (visit->type->kind >= TYPE_BOOL && visit->type->kind <= TYPE_POINTER);
    case CXCursor_ParenExpr:
    case CXCursor_ArraySubscriptExpr:
        return visit->context.only_read;
    case CXCursor_MemberRefExpr:
        return visit->context.only_read &&
               (visit->referenced.kind == CXCursor_FieldDecl ||
                (visit->referenced.kind == CXCursor_CXXMethod && visit->context.role == ROLE_CALLEE));
    default:
        return false;
    }
}

static void read_configuration(Reader *reader, CXCursor call, Span hidden) {
    for (int i = 0; i < reader->clang->Cursor_getNumArguments(call); i++) {
        reader_read_code(reader, reader->clang->Cursor_getArgument(call, (unsigned)i),
                         (ReadContext){.role = ROLE_CONFIGURATION, .hidden = hidden});
    }
}

static void read_children(Reader *reader, const Visit *visit, bool wraps) {
    bool in_macro = visit->extent.file && is_macro_use(visit->extent);
    ReadContext inner = {.only_read = child_is_only_read(reader, visit),
                         .hidden = in_macro ? visit->extent.span : visit->context.hidden};
    if (wraps || (in_macro && visit->cursor.kind == CXCursor_UnexposedExpr)) {
        inner.converted = visit->context.converted ? visit->context.converted : visit->type;
    }
    bool in_function = reader->in_function, in_template = reader->in_template;
    reader->in_function = true;
    reader->in_template |= visit->cursor.kind == CXCursor_LambdaExpr; /* it may be generic */
    reader_read_declarations(reader, &visit->children, inner.hidden);
    for (size_t i = 0; i < visit->children.count; i++) {
        CXCursor child = visit->children.items[i];
        if (is_launch_configuration(reader, child)) {
            read_configuration(reader, child, inner.hidden);
        } else if (!reader->clang->isDeclaration(child.kind)) {
            inner.role = wraps ? visit->context.role : in_macro ? ROLE_OPERAND : role_of(reader, visit, i);
            reader_read_code(reader, child, inner);
        }
    }
    reader->in_function = in_function;
    reader->in_template = in_template;
}

/* The callee of `a[i]` or `a + b` has a span that is no expression. */
static bool is_unwritten_operator(Reader *reader, const Visit *visit) {
    return visit->cursor.kind == CXCursor_DeclRefExpr && is_function(visit->referenced.kind) &&
           string_starts(reader_anchor(reader, visit->referenced)->name, "operator") &&
           !string_starts(visit->extent.file->source->text + visit->extent.span.start, "operator");
}

/* In a template, clang makes a call of `a + b` once any such operator is declared, as by <cuda_fp16.h>. It is
 * read as it would be without that declaration. */
static void unwrap_open_operator(Reader *reader, Visit *visit) {
    for (size_t i = 0; visit->cursor.kind == CXCursor_CallExpr && i < 2 && i < visit->children.count; i++) {
        CXCursor callee = visit->children.items[i];
        if (callee.kind != CXCursor_DeclRefExpr ||
            reader->clang->getCursorReferenced(callee).kind != CXCursor_OverloadedDeclRef) {
            continue;
        }
        Extent sign = reader_extent(reader, callee);
        const Source *source = sign.file ? sign.file->source : NULL;
        size_t at = source ? lexical_index(source, sign.span.start) : 0;
        if (!source || lexical_is_word(source, at) || lexical_is(source, at, ":: operator")) {
            continue;
        }
        array_remove(&visit->children, i);
        bool is_unary = !i || lexical_is(source, at, "++ --");
        visit->children.count = is_unary && visit->children.count ? 1 : visit->children.count;
        visit->referenced.kind = CXCursor_InvalidFile;
        visit->cursor.kind = is_unary ? CXCursor_UnaryOperator
                             : lexical_is(source, at, "+= -= *= /= %= &= |= ^= <<= >>=")
                                 ? CXCursor_CompoundAssignOperator
                                 : CXCursor_BinaryOperator;
    }
}

void reader_read_code(Reader *reader, CXCursor cursor, ReadContext context) {
    const Libclang *clang = reader->clang;
    if (reader->depth >= READER_DEPTH_LIMIT) {
        return;
    }
    reader->depth++;
    bool is_code = clang->isExpression(cursor.kind) || clang->isStatement(cursor.kind);
    bool may_name = cursor.kind == CXCursor_CallExpr || cursor.kind == CXCursor_DeclRefExpr ||
                    cursor.kind == CXCursor_MemberRefExpr || clang->isReference(cursor.kind);
    Visit visit = {.cursor = cursor,
                   .referenced = may_name ? clang->getCursorReferenced(cursor)
                                          : (CXCursor){.kind = CXCursor_InvalidFile},
                   .children = reader_children(reader, cursor),
                   .extent = reader_extent(reader, cursor),
                   .context = context,
                   .type = reader_read_type(reader, is_code ? clang->getCursorType(cursor) : (CXType){0})};
    if (visit.type->kind == TYPE_ARRAY && clang->getCursorReferenced(cursor).kind == CXCursor_ParmDecl &&
        (cursor.kind == CXCursor_DeclRefExpr || cursor.kind == CXCursor_UnexposedExpr)) {
        visit.type = reader_read_parameter_type(reader, clang->getCursorType(cursor));
    }
    unwrap_open_operator(reader, &visit);
    visit.context.only_read &= visit.type->kind != TYPE_ARRAY;
    if (names_something(reader, &visit)) {
        add_use(reader, &visit);
    }
    bool wraps = is_code && only_wraps(reader, &visit);
    if (is_code && !wraps && !reader->uses_only && visit.extent.file &&
        !span_equal(visit.extent.span, context.hidden) && !is_unwritten_operator(reader, &visit)) {
        add_code(reader, &visit);
    }
    read_children(reader, &visit, wraps);
    array_free(&visit.children);
    reader->depth--;
}
