/* libclang, loaded at run time, so that cured starts on machines that lack it. */
#pragma once

#include <clang-c/Index.h>

#include "base/error.h"
#include "base/memory.h"

/* All of these exist in version 16. */
/* clang-format off */
#define LIBCLANG_FUNCTIONS(X) \
    X(createIndex) X(disposeIndex) X(getClangVersion) X(getCString) X(disposeString) \
    X(parseTranslationUnit2) X(saveTranslationUnit) X(disposeTranslationUnit) X(getTranslationUnitCursor) \
    X(getNumDiagnostics) X(getDiagnostic) X(disposeDiagnostic) X(getDiagnosticSeverity) \
    X(getDiagnosticSpelling) X(getDiagnosticLocation) X(getInclusions) X(getSkippedRanges) X(getFileName) \
    X(getFileLocation) X(getRangeStart) X(getRangeEnd) X(equalRanges) X(visitChildren) X(Cursor_isNull) \
    X(isDeclaration) X(isExpression) X(isStatement) X(isReference) X(isCursorDefinition) X(getCursorExtent) \
    X(getCursorLocation) X(getCursorSpelling) X(disposeSourceRangeList) X(getCursorUSR) X(getCursorLinkage) \
    X(getCursorReferenced) X(getCursorDefinition) X(getCanonicalCursor) X(getCursorSemanticParent) \
    X(getSpecializedCursorTemplate) X(getTemplateCursorKind) X(getOverriddenCursors) \
    X(disposeOverriddenCursors) X(getCXXAccessSpecifier) X(Cursor_getStorageClass) X(Cursor_isVariadic) \
    X(CXXMethod_isVirtual) X(CXXMethod_isPureVirtual) X(CXXMethod_isConst) X(CXXMethod_isStatic) \
    X(CXXConstructor_isDefaultConstructor) X(CXXRecord_isAbstract) X(getCursorAvailability) \
    X(Cursor_getNumArguments) X(Cursor_getArgument) X(Cursor_getNumTemplateArguments) \
    X(Cursor_getTemplateArgumentKind) X(Cursor_getTemplateArgumentType) X(Cursor_getTemplateArgumentValue) \
    X(getCursorType) X(getCursorResultType) X(getTypedefDeclUnderlyingType) X(getCanonicalType) \
    X(getTypeSpelling) X(getTypeDeclaration) X(getPointeeType) X(getArrayElementType) \
    X(Cursor_getOffsetOfField) X(Cursor_isBitField) X(Type_getSizeOf) \
    X(getUnqualifiedType) X(isConstQualifiedType) X(Cursor_Evaluate) X(EvalResult_getKind) \
    X(EvalResult_isUnsignedInt) X(EvalResult_getAsUnsigned) X(EvalResult_getAsLongLong) \
    X(EvalResult_getAsDouble) X(EvalResult_dispose) X(getCXTUResourceUsage) X(disposeCXTUResourceUsage)
/* clang-format on */

typedef struct Libclang {
#define X(name) __typeof__(clang_##name) *name; /* NOLINT(bugprone-macro-parentheses): a name */
    LIBCLANG_FUNCTIONS(X)
#undef X
    char *resources; /* the folder that holds clang's own include/ */
} Libclang;

/* Tries $CURED_LIBCLANG alone if that is set; else the one in the folder `installed`, then the system's
 * newest. It lasts as long as the process: LLVM cannot be unloaded safely. */
Libclang *libclang_load(const char *installed, Error *error);

/* Disposes of the string. */
char *libclang_string(const Libclang *clang, Arena *arena, CXString string);
