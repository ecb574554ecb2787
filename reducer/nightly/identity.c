#include "nightly/identity.h"

#include "base/pattern.h"
#include "oracles/evidence/anchors.h"
#include "oracles/evidence/cuda_errors.h"
#include "oracles/judge/judge.h"

enum { NAME_DIGITS = 8 };

static const char *keep(Arena *arena, char *string) {
    const char *kept = arena_string(arena, string);
    free(string);
    return kept;
}

/* A kernel that faults or has no image is one bug, whoever launches it. */
static const Frame *place_of(const Failure *failure) {
    if (failure->fault.file) {
        return &failure->fault;
    }
    ErrorClass class = cuda_error_class(cuda_error_code(failure->error));
    if (failure->kernel && (class == ERROR_OF_CODE || class == ERROR_OF_KERNEL)) {
        return NULL;
    }
    const Frame *site = failure_site(failure);
    return site ? site : failure_site(&(Failure){.stack = failure->reported});
}

static const char *statement_at(Arena *arena, const Program *program, const Frame *place) {
    const Source *source = program_source(program, place->file);
    if (!source || !source->text) {
        return NULL;
    }
    const char *text = keep(arena, source_slice(source, statement_around(source, place->line)));
    return keep(arena, pattern_replace("\"(?:\\\\.|[^\"\\\\])*\"(*SKIP)(*FAIL)|//.*|/\\*[\\s\\S]*?\\*/|\\s+",
                                       text, ""));
}

static const char *without_scratch(Arena *arena, const char *reason, const char *scratch) {
    if (!reason) {
        return NULL;
    }
    /* The reason has lost its numbers, so only the start of the folder's name is left as it was. */
    const char *random = strrchr(scratch, '-');
    const char *pattern = arena_format(arena, "\\Q%.*s\\E\\S*",
                                       (int)(random ? (size_t)(random - scratch) : strlen(scratch)), scratch);
    return keep(arena, pattern_replace(pattern, reason, "PATH"));
}

Identity identity_of(Arena *arena, const Failure *failure, const Program *program, const char *test,
                     const char *scratch) {
    Identity identity = {.error = keep(arena, judge_short_name(failure->error)),
                         .call = arena_string(arena, failure->call),
                         .kernel = arena_string(arena, failure->kernel),
                         .reason = without_scratch(arena, failure->reason, scratch)};
    const Frame *place = place_of(failure);
    if (place) {
        identity.function = arena_string(arena, place->function);
        identity.file = arena_string(arena, place->file);
        identity.statement = statement_at(arena, program, place);
        identity.line = place->line;
    } else if (!failure->kernel && !cuda_error_code(failure->error)) {
        identity.statement = arena_string(arena, test);
    }
    return identity;
}

static bool short_names_agree(const char *left, const char *right) {
    const CudaError *one = cuda_error_find(left), *other = cuda_error_find(right);
    return string_equal(left, right) || (one && other && error_codes_agree(one->code, other->code));
}

Likeness identity_likeness(const Identity *left, const Identity *right) {
    if (!short_names_agree(left->error, right->error) || !string_equal(left->call, right->call) ||
        !string_equal(left->reason, right->reason)) {
        return LIKE_NOT;
    }
    if (!string_equal(left->kernel, right->kernel)) { /* behind a wrong result, it is only the likeliest */
        return string_equal(left->error, "wrong-result") && left->reason ? LIKE_MOVED : LIKE_NOT;
    }
    bool same_function =
        string_equal(left->function, right->function) && string_equal(left->file, right->file);
    if (string_equal(left->statement, right->statement)) {
        return same_function ? LIKE_SAME : LIKE_MOVED;
    }
    return same_function && left->file ? LIKE_EDITED : LIKE_NOT;
}

bool identity_equal(const Identity *left, const Identity *right) {
    return identity_likeness(left, right) == LIKE_SAME && left->line == right->line;
}

const char *identity_name(Arena *arena, const Identity *identity) {
    const char *parts[] = {identity->error,    identity->call, identity->kernel,   identity->reason,
                           identity->function, identity->file, identity->statement};
    Hash hash = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        hash = hash_add_string(hash, parts[i]);
    }
    return arena_format(arena, "%s-%.*s", keep(arena, pattern_replace("[^A-Za-z0-9]+", identity->error, "-")),
                        NAME_DIGITS, hash_name(hash).text);
}
