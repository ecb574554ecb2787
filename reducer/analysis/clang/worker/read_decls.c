/* Copies declarations, and has the code within them read. */
#include "analysis/clang/worker/reader.h"

#include "analysis/graph/shape.h"
#include <limits.h>

#include "program/lexical.h"

static const struct {
    enum CXCursorKind clang;
    DeclKind kind;
} decl_kinds[] = {
    {CXCursor_Namespace, DECL_NAMESPACE},
    {CXCursor_LinkageSpec, DECL_LINKAGE},
    {CXCursor_StructDecl, DECL_CLASS},
    {CXCursor_UnionDecl, DECL_CLASS},
    {CXCursor_ClassDecl, DECL_CLASS},
    {CXCursor_ClassTemplate, DECL_CLASS},
    {CXCursor_ClassTemplatePartialSpecialization, DECL_CLASS},
    {CXCursor_EnumDecl, DECL_ENUM},
    {CXCursor_EnumConstantDecl, DECL_ENUMERATOR},
    {CXCursor_TypedefDecl, DECL_ALIAS},
    {CXCursor_TypeAliasDecl, DECL_ALIAS},
    {CXCursor_TypeAliasTemplateDecl, DECL_ALIAS},
    {CXCursor_NamespaceAlias, DECL_ALIAS},
    {CXCursor_ConceptDecl, DECL_ALIAS},
    {CXCursor_FunctionDecl, DECL_FUNCTION},
    {CXCursor_CXXMethod, DECL_METHOD},
    {CXCursor_ConversionFunction, DECL_METHOD},
    {CXCursor_Constructor, DECL_CONSTRUCTOR},
    {CXCursor_Destructor, DECL_DESTRUCTOR},
    {CXCursor_VarDecl, DECL_GLOBAL},
    {CXCursor_FieldDecl, DECL_FIELD},
    {CXCursor_ParmDecl, DECL_PARAMETER},
    {CXCursor_TemplateTypeParameter, DECL_TEMPLATE_PARAMETER},
    {CXCursor_NonTypeTemplateParameter, DECL_TEMPLATE_PARAMETER},
    {CXCursor_TemplateTemplateParameter, DECL_TEMPLATE_PARAMETER},
};

static const struct {
    enum CXCursorKind clang;
    DeclFlag flag;
} attribute_flags[] = {
    {CXCursor_CUDAGlobalAttr, DECL_IS_KERNEL},   {CXCursor_CUDADeviceAttr, DECL_IS_DEVICE},
    {CXCursor_CUDAConstantAttr, DECL_IS_DEVICE}, {CXCursor_CUDAHostAttr, DECL_IS_HOST},
    {CXCursor_CUDASharedAttr, DECL_IS_SHARED},
};

static bool is_template(enum CXCursorKind kind) {
    return kind == CXCursor_FunctionTemplate || kind == CXCursor_ClassTemplate ||
           kind == CXCursor_ClassTemplatePartialSpecialization || kind == CXCursor_TypeAliasTemplateDecl;
}

static DeclKind kind_of(Reader *reader, CXCursor cursor, Extent extent) {
    enum CXCursorKind clang_kind =
        cursor.kind == CXCursor_FunctionTemplate ? reader->clang->getTemplateCursorKind(cursor) : cursor.kind;
    DeclKind kind = DECL_OTHER;
    for (size_t i = 0; i < COUNT_OF(decl_kinds); i++) {
        kind = decl_kinds[i].clang == clang_kind ? decl_kinds[i].kind : kind;
    }
    if (clang_kind == CXCursor_UnexposedDecl) {
        /* Variable templates, structured bindings, and in older versions extern "C". */
        if (lexical_is(extent.file->source, lexical_index(extent.file->source, extent.span.start),
                       "extern")) {
            return DECL_LINKAGE;
        }
        kind = reader->in_function || *reader_anchor(reader, cursor)->name ? DECL_GLOBAL : DECL_OTHER;
    }
    return kind == DECL_GLOBAL && reader->in_function ? DECL_LOCAL : kind;
}

static const char *qualified_name(Reader *reader, CXCursor cursor) {
    const char *name = reader_anchor(reader, cursor)->name;
    for (CXCursor scope = reader->clang->getCursorSemanticParent(cursor);
         reader->clang->isDeclaration(scope.kind); scope = reader->clang->getCursorSemanticParent(scope)) {
        const char *outer = reader_anchor(reader, scope)->name;
        name = *outer ? arena_format(&reader->parse->arena, "%s::%s", outer, name) : name;
    }
    return name;
}

static unsigned flag_if(bool condition, DeclFlag flag) {
    return condition ? flag : 0;
}

static unsigned flags_of(Reader *reader, CXCursor cursor, const Decl *decl, const Cursors *children) {
    const Libclang *clang = reader->clang;
    enum CX_CXXAccessSpecifier access = clang->getCXXAccessSpecifier(cursor);
    bool is_operator = string_starts(decl->name, "operator") && strpbrk(decl->name, " !\"%&(*+,-/<=>[^|~");
    unsigned flags =
        flag_if(clang->isCursorDefinition(cursor), DECL_IS_DEFINITION) |
        flag_if(is_template(cursor.kind), DECL_IS_TEMPLATE) |
        flag_if(clang->CXXMethod_isVirtual(cursor), DECL_IS_VIRTUAL) |
        flag_if(clang->CXXMethod_isPureVirtual(cursor), DECL_IS_PURE) |
        flag_if(clang->CXXMethod_isConst(cursor), DECL_IS_CONST) |
        flag_if(clang->CXXMethod_isStatic(cursor) || clang->Cursor_getStorageClass(cursor) == CX_SC_Static,
                DECL_IS_STATIC) |
        flag_if(clang->getCursorLinkage(cursor) == CXLinkage_External, DECL_IS_EXTERNAL) |
        flag_if(clang->Cursor_isVariadic(cursor), DECL_IS_VARIADIC) | flag_if(is_operator, DECL_IS_OPERATOR) |
        flag_if(access != CX_CXXPrivate && access != CX_CXXProtected, DECL_IS_PUBLIC);
    array_each (child, children) {
        for (size_t i = 0; i < COUNT_OF(attribute_flags); i++) {
            flags |= flag_if(child->kind == attribute_flags[i].clang, attribute_flags[i].flag);
        }
    }
    return flags;
}

static bool is_from_macro(const Decl *decl, const ReadFile *file) {
    const MacroUse *expansion = reader_expansion_at(file, decl->name_span.start);
    return expansion && span_contains(decl->whole, expansion->span);
}

static CXType type_of(const Reader *reader, CXCursor cursor, const Decl *decl) {
    if (decl_is_function(decl)) {
        return reader->clang->getCursorResultType(cursor);
    }
    return decl->kind == DECL_ALIAS ? reader->clang->getTypedefDeclUnderlyingType(cursor)
                                    : reader->clang->getCursorType(cursor);
}

static const char *symbol_of(Reader *reader, CXCursor cursor, const Decl *decl) {
    const Libclang *clang = reader->clang;
    if (decl->kind > DECL_GLOBAL || decl->kind == DECL_LINKAGE || decl->kind == DECL_ENUMERATOR) {
        return NULL;
    }
    if (decl_is(decl, DECL_IS_EXTERNAL) && *decl->name) {
        const char *symbol = libclang_string(clang, &reader->parse->arena, clang->getCursorUSR(cursor));
        return *symbol ? symbol : NULL;
    }
    const Anchor *first = reader_anchor(reader, clang->getCanonicalCursor(cursor));
    return first->path
               ? arena_format(&reader->parse->arena, "%s:%u:%s", first->path, first->offset, first->name)
               : NULL;
}

static void read_overrides(Reader *reader, CXCursor cursor, ParsedDecl *parsed) {
    CXCursor *overridden = NULL;
    unsigned count = 0;
    reader->clang->getOverriddenCursors(cursor, &overridden, &count);
    for (unsigned i = 0; i < count; i++) {
        const Anchor *anchor = reader_anchor(reader, overridden[i]);
        parsed->decl.flags |= flag_if(!anchor->path, DECL_OVERRIDES_SYSTEM);
        array_push(&parsed->overrides, *anchor);
    }
    reader->clang->disposeOverriddenCursors(overridden);
}

static void read_relations(Reader *reader, CXCursor cursor, const Cursors *children, ParsedDecl *parsed) {
    const Libclang *clang = reader->clang;
    CXCursor scope = clang->getCursorSemanticParent(cursor);
    if (clang->isDeclaration(scope.kind)) {
        parsed->scope = *reader_anchor(reader, scope);
    }
    CXCursor primary = clang->getSpecializedCursorTemplate(cursor);
    if (!clang->Cursor_isNull(primary)) {
        parsed->decl.flags |= DECL_IS_SPECIALIZATION;
        parsed->primary = *reader_anchor(reader, primary);
    }
    if (decl_is(&parsed->decl, DECL_IS_VIRTUAL)) {
        read_overrides(reader, cursor, parsed);
    }
    array_each (child, children) {
        if (child->kind == CXCursor_CXXBaseSpecifier) {
            array_push(&parsed->bases, reader_read_type(reader, clang->getCursorType(*child))->declared);
        }
    }
}

static Span body_among(Reader *reader, const Cursors *children, Extent function) {
    array_each (child, children) {
        if (child->kind == CXCursor_CompoundStmt || child->kind == CXCursor_CXXTryStmt) {
            Extent body = reader_extent(reader, *child);
            const Source *source = function.file->source;
            size_t first = lexical_index(source, body.span.start);
            if (body.file == function.file &&
                (lexical_is(source, first, "{") || lexical_is(source, first, "try"))) {
                return body.span;
            }
        }
    }
    return (Span){0};
}

/* The same in every instance of a template; else 0. */
static uint32_t size_of_scalar(const Reader *reader, CXCursor field, const Type *type) {
    const Libclang *clang = reader->clang;
    long long size = type->kind == TYPE_POINTER ? (long long)sizeof(void *)
                     : type->kind == TYPE_INTEGER || type->kind == TYPE_FLOAT || type->kind == TYPE_BOOL
                         ? clang->Type_getSizeOf(clang->getCursorType(field))
                         : 0;
    return size > 0 && !type->is_reference ? (uint32_t)size : 0;
}

/* clang must not be asked to lay out a class that is dependent or broken. */
static void read_layout(const Reader *reader, CXCursor cursor, Decl *decl) {
    const Libclang *clang = reader->clang;
    if (reader->parse->error_count || clang->Cursor_isBitField(cursor)) {
        return;
    }
    bool is_field = decl->kind == DECL_FIELD;
    if (reader->in_template) {
        decl->size = is_field ? size_of_scalar(reader, cursor, decl->type) : 0;
        decl->offset = OFFSET_UNKNOWN;
        return;
    }
    long long bits = is_field ? clang->Cursor_getOffsetOfField(cursor) : 0,
              size = clang->Type_getSizeOf(clang->getCursorType(cursor));
    if (bits >= 0 && size > 0 && !(is_field && decl->type->is_reference)) {
        decl->offset = (uint32_t)(bits / CHAR_BIT);
        decl->size = (uint32_t)size;
    }
}

static ParsedDecl describe(Reader *reader, CXCursor cursor, Extent extent, const Cursors *children) {
    const Anchor *anchor = reader_anchor(reader, cursor);
    ParsedDecl parsed = {.decl = {.kind = kind_of(reader, cursor, extent),
                                  .name = anchor->name,
                                  .source = extent.file->source,
                                  .whole = extent.span,
                                  .name_span = {anchor->offset, anchor->offset}}};
    Decl *decl = &parsed.decl;
    if (!string_equal(anchor->path, decl->source->path)) {
        decl->name_span = (Span){extent.span.start, extent.span.start};
    }
    decl->qualified = decl->kind <= DECL_FIELD ? qualified_name(reader, cursor) : decl->name;
    decl->flags =
        flags_of(reader, cursor, decl, children) | flag_if(is_from_macro(decl, extent.file), DECL_FROM_MACRO);
    decl->type = (cursor.kind == CXCursor_ParmDecl ? reader_read_parameter_type
                                                   : reader_read_type)(reader, type_of(reader, cursor, decl));
    if (decl_is_function(decl)) {
        decl->body = body_among(reader, children, extent);
    }
    if (decl->kind == DECL_FIELD || cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_ClassDecl) {
        read_layout(reader, cursor, decl);
    }
    parsed.symbol = symbol_of(reader, cursor, decl);
    read_relations(reader, cursor, children, &parsed);
    return parsed;
}

static void read_within(Reader *reader, CXCursor cursor, const Cursors *children, const Decl *decl,
                        Span hidden) {
    bool in_template = reader->in_template, in_function = reader->in_function;
    reader->in_template |= is_template(cursor.kind) || !span_is_empty(decl->template_header);
    reader->in_function = decl_is_function(decl) || (in_function && decl->kind != DECL_CLASS);
    reader_read_declarations(reader, children, hidden);
    bool is_range_variable = decl->kind == DECL_LOCAL &&
                             lexical_is(decl->source, lexical_index(decl->source, decl->whole.end), ":");
    array_each (child, children) {
        if (reader->clang->isStatement(child->kind)) {
            reader_read_code(reader, *child, (ReadContext){.role = ROLE_BODY, .hidden = hidden});
        } else if (!reader->clang->isDeclaration(child->kind) &&
                   !(is_range_variable && reader->clang->isExpression(child->kind))) {
            reader_read_code(reader, *child, (ReadContext){.role = ROLE_INITIALIZER, .hidden = hidden});
        }
    }
    reader->in_template = in_template;
    reader->in_function = in_function;
}

/* `extern "C" void f();` and `friend void f();` are the function's own text. */
static bool only_wraps(CXCursor cursor, const Decl *decl, const Cursors *children) {
    if (decl->kind == DECL_LINKAGE) {
        return !lexical_is(decl->source, lexical_index(decl->source, decl->whole.start) + 2, "{");
    }
    return cursor.kind == CXCursor_FriendDecl && children->count == 1 &&
           (children->items[0].kind == CXCursor_FunctionDecl ||
            children->items[0].kind == CXCursor_FunctionTemplate);
}

/* The declarators of `int a, b;` read so far, as indexes into the Parse. */
typedef Array(size_t) DeclGroup;

static void close_group(Parse *parse, DeclGroup *group) {
    if (group->count > 1) {
        Decl *last = &parse->decls.items[*array_last(group)].decl;
        Span text = span_union(parse->decls.items[group->items[0]].decl.whole, last->whole);
        last->whole.end -= last->source->text[last->whole.end - 1] == ';';
        array_each (index, group) {
            parse->decls.items[*index].decl.group = text;
        }
    }
    group->count = 0;
}

static void add_declaration(Parse *parse, ParsedDecl *parsed, DeclGroup *group) {
    Decl *decl = &parsed->decl;
    if (group->count) {
        const Decl *previous = &parse->decls.items[*array_last(group)].decl;
        const Token *first =
            lexical_token(decl->source, lexical_index(decl->source, previous->whole.end) + 1);
        if (previous->source == decl->source && first && first->span.start <= decl->name_span.start) {
            decl->whole.start = first->span.start;
        } else {
            group->count = 0;
        }
    }
    bool continues = shape_complete(decl);
    array_push(group, parse->decls.count);
    array_push(&parse->decls, *parsed);
    if (!continues) {
        close_group(parse, group);
    }
}

/* libclang puts an alias within each alias template, with the same text but for the template header. */
static Cursors own_children(const Reader *reader, CXCursor cursor) {
    Cursors children = reader_children(reader, cursor);
    for (size_t i = 0; cursor.kind == CXCursor_TypeAliasTemplateDecl && i < children.count; i++) {
        if (children.items[i].kind == CXCursor_TypeAliasDecl) {
            Cursors inner = reader_children(reader, children.items[i]);
            array_remove(&children, i);
            array_each (child, &inner) {
                array_push(&children, *child);
            }
            array_free(&inner);
            break;
        }
    }
    return children;
}

static void read_declaration(Reader *reader, CXCursor cursor, DeclGroup *group, Span hidden) {
    Extent extent = reader_extent(reader, cursor);
    if (!extent.file || cursor.kind == CXCursor_CXXAccessSpecifier) {
        return;
    }
    Cursors children = own_children(reader, cursor);
    Decl outline = {
        .kind = kind_of(reader, cursor, extent), .source = extent.file->source, .whole = extent.span};
    if (!reader->uses_only && !only_wraps(cursor, &outline, &children)) {
        ParsedDecl parsed = describe(reader, cursor, extent, &children);
        add_declaration(reader->parse, &parsed, group);
        outline = parsed.decl;
    }
    read_within(reader, cursor, &children, &outline, hidden);
    array_free(&children);
}

void reader_read_declarations(Reader *reader, const Cursors *cursors, Span hidden) {
    DeclGroup group = {0};
    if (++reader->depth < READER_DEPTH_LIMIT) {
        array_each (cursor, cursors) {
            if (reader->clang->isDeclaration(cursor->kind)) {
                read_declaration(reader, *cursor, &group, hidden);
            }
        }
    }
    reader->depth--;
    array_free(&group);
}
