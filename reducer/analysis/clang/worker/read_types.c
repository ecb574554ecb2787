/* Describes clang's types, each once, with a value that can stand in for any other of the type. */
#include "analysis/clang/worker/reader.h"

static const struct {
    enum CXTypeKind clang;
    TypeKind kind;
    const char *zero;
} builtin_types[] = {
    {CXType_Void, TYPE_VOID, NULL},           {CXType_Bool, TYPE_BOOL, "false"},
    {CXType_Int, TYPE_INTEGER, "0"},          {CXType_UInt, TYPE_INTEGER, "0u"},
    {CXType_Long, TYPE_INTEGER, "0l"},        {CXType_ULong, TYPE_INTEGER, "0ul"},
    {CXType_LongLong, TYPE_INTEGER, "0ll"},   {CXType_ULongLong, TYPE_INTEGER, "0ull"},
    {CXType_Float, TYPE_FLOAT, "0.f"},        {CXType_Double, TYPE_FLOAT, "0."},
    {CXType_LongDouble, TYPE_FLOAT, "0.l"},   {CXType_NullPtr, TYPE_POINTER, "nullptr"},
    {CXType_Enum, TYPE_ENUM, NULL},           {CXType_Record, TYPE_CLASS, NULL},
    {CXType_Pointer, TYPE_POINTER, NULL},     {CXType_MemberPointer, TYPE_POINTER, NULL},
    {CXType_ConstantArray, TYPE_ARRAY, NULL}, {CXType_IncompleteArray, TYPE_ARRAY, NULL},
    {CXType_VariableArray, TYPE_ARRAY, NULL}, {CXType_DependentSizedArray, TYPE_ARRAY, NULL},
    {CXType_Dependent, TYPE_DEPENDENT, NULL}, {CXType_Unexposed, TYPE_DEPENDENT, NULL},
    {CXType_Auto, TYPE_DEPENDENT, NULL},
};

static const char *spell(Reader *reader, CXType type) {
    CXString text = reader->clang->getTypeSpelling(type);
    const char *bytes = reader->clang->getCString(text);
    char *nameable = string_replace(bytes ? bytes : "", "(anonymous namespace)::", "");
    const char *spelling = arena_string(&reader->parse->arena, nameable);
    free(nameable);
    reader->clang->disposeString(text);
    return spelling;
}

static bool can_be_written(const char *spelling) {
    return !strstr(spelling, "(lambda") && !strstr(spelling, "(unnamed") && !strstr(spelling, "(anonymous") &&
           !strstr(spelling, "type-parameter-") && spelling[0] != '<';
}

static bool has_default_constructor(Reader *reader, CXCursor class) {
    const Libclang *clang = reader->clang;
    CXCursor pattern = clang->getSpecializedCursorTemplate(class);
    CXCursor definition = clang->getCursorDefinition(clang->Cursor_isNull(pattern) ? class : pattern);
    if (clang->Cursor_isNull(definition) || clang->CXXRecord_isAbstract(class)) {
        return false;
    }
    bool declares_one = false, usable = false;
    Cursors members = reader_children(reader, definition);
    array_each (member, &members) {
        if (member->kind == CXCursor_Constructor) {
            declares_one = true;
            usable |= clang->CXXConstructor_isDefaultConstructor(*member) &&
                      clang->getCXXAccessSpecifier(*member) == CX_CXXPublic &&
                      clang->getCursorAvailability(*member) != CXAvailability_NotAvailable;
        }
    }
    array_free(&members);
    return usable || !declares_one;
}

static const char *zero_of(Reader *reader, const Type *type, CXType canonical) {
    Arena *arena = &reader->parse->arena;
    if (!can_be_written(type->canonical)) {
        return NULL;
    }
    bool is_c = string_ends(reader->parse->files.items[0]->path, ".c");
    if (is_c && (type->kind == TYPE_CLASS || type->kind == TYPE_ENUM)) {
        return type->kind == TYPE_ENUM ? "0" : arena_format(arena, "(%s){0}", type->canonical);
    }
    if (type->kind == TYPE_INTEGER || type->kind == TYPE_POINTER || type->kind == TYPE_ENUM) {
        return arena_format(arena, "(%s)0", type->canonical);
    }
    /* System classes often inherit their constructors or write them as templates; most have a default. */
    if (type->kind == TYPE_CLASS &&
        (!type->declared.path ||
         has_default_constructor(reader, reader->clang->getTypeDeclaration(canonical)))) {
        return arena_format(arena, "%s{}", type->canonical);
    }
    return NULL;
}

static void classify(Type *type, CXType canonical) {
    bool is_integer = canonical.kind >= CXType_Char_U && canonical.kind <= CXType_Int128;
    type->kind = is_integer ? TYPE_INTEGER : TYPE_OTHER;
    for (size_t i = 0; i < COUNT_OF(builtin_types); i++) {
        if (builtin_types[i].clang == canonical.kind) {
            type->kind = builtin_types[i].kind;
            type->zero = builtin_types[i].zero;
        }
    }
    bool is_function = type->kind == TYPE_DEPENDENT && string_starts(type->canonical, "<") &&
                       !string_starts(type->canonical, "<dependent");
    if (is_function || string_starts(type->canonical, "(lambda")) {
        type->kind = TYPE_OTHER;
    }
    if (string_equal(type->canonical, "<pseudo-object type>")) { /* clang's `blockDim.x` */
        *type = (Type){
            .kind = TYPE_INTEGER, .spelling = "unsigned int", .canonical = "unsigned int", .zero = "0u"};
    }
}

static void find_declaration(Reader *reader, Type *type, CXType canonical) {
    const Libclang *clang = reader->clang;
    while (canonical.kind == CXType_Pointer || canonical.kind == CXType_ConstantArray) {
        canonical = canonical.kind == CXType_Pointer ? clang->getPointeeType(canonical)
                                                     : clang->getArrayElementType(canonical);
    }
    CXCursor declaration = clang->getTypeDeclaration(canonical);
    if (clang->isDeclaration(declaration.kind)) {
        type->declared = *reader_anchor(reader, declaration);
        reader_read_instance(reader, declaration);
    }
}

const Type *reader_read_type(Reader *reader, CXType declared) {
    const Libclang *clang = reader->clang;
    bool valid = declared.kind != CXType_Invalid;
    Type *type = reader_recall(&reader->types, valid ? declared.data[0] : NULL);
    if (type) {
        return type;
    }
    type = arena_new(&reader->parse->arena, sizeof *type);
    reader_remember(&reader->types, valid ? declared.data[0] : NULL, type);
    if (!valid) {
        *type = (Type){.kind = TYPE_VOID, .spelling = "void", .canonical = "void"};
        return type;
    }
    CXType canonical = clang->getCanonicalType(declared);
    type->is_reference = canonical.kind == CXType_LValueReference || canonical.kind == CXType_RValueReference;
    if (type->is_reference) {
        canonical = clang->getPointeeType(canonical);
    }
    type->is_const = clang->isConstQualifiedType(canonical);
    type->points_to_const =
        canonical.kind == CXType_Pointer && clang->isConstQualifiedType(clang->getPointeeType(canonical));
    type->spelling = spell(reader, declared);
    type->canonical =
        canonical.kind == CXType_Invalid ? "" : spell(reader, clang->getUnqualifiedType(canonical));
    classify(type, canonical);
    find_declaration(reader, type, canonical);
    if (!type->zero) {
        type->zero = zero_of(reader, type, canonical);
    }
    return type;
}

const Type *reader_read_parameter_type(Reader *reader, CXType declared) {
    const Type *written = reader_read_type(reader, declared);
    const char *bounds = written->kind == TYPE_ARRAY ? strchr(written->canonical, '[') : NULL;
    if (!bounds || written->is_reference || strchr(bounds + 1, '[') || strchr(written->canonical, '(')) {
        return written;
    }
    Arena *arena = &reader->parse->arena;
    CXType canonical = reader->clang->getCanonicalType(declared);
    Type *pointer = arena_new(arena, sizeof *pointer);
    *pointer =
        (Type){.kind = TYPE_POINTER, .points_to_const = written->is_const, .declared = written->declared};
    const char *whole = spell(reader, canonical);
    int length = (int)strcspn(whole, "[");
    pointer->spelling = pointer->canonical =
        arena_format(arena, "%.*s%s*", length, whole, whole[length - 1] == '*' ? "" : " ");
    pointer->zero = zero_of(reader, pointer, canonical);
    return pointer;
}

/* NULL for a pack, a template or an address. */
static const char *template_argument(Reader *reader, CXCursor specialization, unsigned index) {
    const Libclang *clang = reader->clang;
    enum CXTemplateArgumentKind kind = clang->Cursor_getTemplateArgumentKind(specialization, index);
    if (kind == CXTemplateArgumentKind_Integral) {
        return arena_format(&reader->parse->arena, "%lld",
                            clang->Cursor_getTemplateArgumentValue(specialization, index));
    }
    if (kind != CXTemplateArgumentKind_Type) {
        return NULL;
    }
    CXType type = clang->getCanonicalType(clang->Cursor_getTemplateArgumentType(specialization, index));
    /* Reading it also records an instance that is named nowhere else. */
    const char *spelling = reader_read_type(reader, type)->spelling;
    return can_be_written(spelling) ? spelling : NULL;
}

void reader_read_instance(Reader *reader, CXCursor specialization) {
    const Libclang *clang = reader->clang;
    CXCursor template = clang->getSpecializedCursorTemplate(specialization);
    if (clang->Cursor_isNull(template) || !reader_anchor(reader, template)->path) {
        return;
    }
    int count = clang->Cursor_getNumTemplateArguments(specialization);
    if (count <= 0) {
        return;
    }
    const char **arguments =
        (const char **)arena_new(&reader->parse->arena, (size_t)count * sizeof *arguments);
    for (int i = 0; i < count; i++) {
        arguments[i] = template_argument(reader, specialization, (unsigned)i);
    }
    array_push(&reader->parse->instances,
               (ParsedInstance){*reader_anchor(reader, template), {arguments, (size_t)count}});
}
