/* The check that counts: a Program is written out as a reproducer, whose own repro.sh must fail in the same
 * way. */
#pragma once

#include "reduction/subject.h"

typedef struct PlainCheck PlainCheck;

PlainCheck *plain_check_new(const Setup *setup, const Subject *subject);
void plain_check_delete(PlainCheck *check);
Checker plain_check_checker(PlainCheck *check);

typedef struct Verified {
    const Program *reproducer;
    Verdict verdict;
} Verified;

/* For a Program that the checker accepted; else NULL. It lives as long as the check. */
const Verified *plain_check_find(const PlainCheck *check, const Program *program);
/* Why the checker last refused, or NULL. */
const char *plain_check_complaint(const PlainCheck *check);
