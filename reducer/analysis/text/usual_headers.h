/* The headers of well-known names, for text that is taken out of its file. */
#pragma once

#include "program/source.h"

/* Adds those that the span needs and the list lacks, as "cstdint". */
void usual_headers_add(const Source *source, Span span, Strings *headers);
