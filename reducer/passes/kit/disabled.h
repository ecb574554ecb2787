/* The text under `#if 0`, which is a comment in all but name. */
#pragma once

#include "program/token.h"

/* Each runs from its first token to the directive that ends it. The caller frees the array. */
Spans disabled_spans(const Source *source);
bool disabled_spans_hold(const Spans *spans, const Token *token);
