/* What every fuzzer includes. NAME_fuzz.c starts from seeds/NAME, and uses NAME.dict if there is one. */
#pragma once

#include <stdio.h>

#include "base/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A promise of the parser's header. Unlike assert, it stays under NDEBUG. */
#define require(promise) \
    ((promise) ? (void)0 : (fprintf(stderr, "%s:%d: broken: %s\n", __FILE__, __LINE__, #promise), abort()))
