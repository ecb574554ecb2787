/* What a file is to a build, by its name or its first bytes. */
#pragma once

#include "program/recipe.h"
#include "program/source.h"

#define NINJA_LOG ".ninja_log"
#define NINJA_DEPS ".ninja_deps"
#define CMAKE_RULE_HASHES "CMakeFiles/CMakeRuleHashes.txt"

/* A unit or a header. */
bool name_is_code(const char *path);
/* libx.so, with or without a version. */
bool name_is_shared_library(const char *path);
/* An object, a library or a device image. */
bool name_is_product(const char *path);
/* A shell script or a makefile, where a carriage return does harm. */
bool name_is_shell_text(const char *path);
/* Part of a build system, its leavings or the documentation: nothing that a program reads. */
bool name_is_scaffolding(const char *path);
/* The file's name without its extension. The caller frees the result. */
char *name_stem(const char *path);

/* A product by its name, or an executable by its first bytes. */
bool file_is_product(const char *path);
/* 0 if there is no such file. */
size_t file_size(const char *path);
/* When it was last written, in nanoseconds; 0 if there is no such file. */
int64_t file_time(const char *path);
/* A setting of a configured CMake folder, or NULL. The caller frees it. */
char *cmake_cache_value(const char *folder, const char *name);
/* The soname of a shared library, or NULL; the caller frees it. Adds the libraries that it needs, unless
 * `needed` is NULL. */
char *file_soname(const char *path, Strings *needed);

bool text_is_binary(const Text *text);
/* Drops a byte-order mark and ends each line with a line feed. Compilers read a carriage return so too,
 * even in a raw string, and no line changes its number. */
void text_normalize(Text *text);
/* Reads a source file, normalised so. NULL past the limit on its size. The caller releases the result. */
const Source *read_code(const char *path, SourceKind kind, const char *file, Error *error);
