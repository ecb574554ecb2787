/* What every unit test includes: cmocka, and ways to write down a small Program. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "program/program.h"

/* Takes path, text, path, text, ... NULL. Each .cu, .cpp and .c file is compiled, and all are linked,
 * in that order, into ./app. The caller releases the result. */
__attribute__((sentinel)) const Program *testing_program(const char *path, ...);
/* Compares a file with the expected text token by token, so that layout does not matter. */
void assert_tokens_equal(const Source *source, const char *expected);
/* A seeded generator: a number below `bound`. */
uint32_t testing_random(uint64_t *state, uint32_t bound);
/* How many seeds a test that starts threads tries: fewer under qemu-user, which leaks 280 KiB for each
 * thread. */
uint64_t testing_seeds(uint64_t usual);
