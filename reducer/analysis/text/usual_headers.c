#include "analysis/text/usual_headers.h"

#include "program/lexical.h"

static const struct {
    const char *header, *names;
} usual_headers[] = {
    {"cassert", "assert"},
    {"cfloat", "FLT_MAX FLT_MIN FLT_EPSILON DBL_MAX DBL_MIN DBL_EPSILON"},
    {"climits", "INT_MAX INT_MIN UINT_MAX LONG_MAX LONG_MIN LLONG_MAX LLONG_MIN SHRT_MAX SHRT_MIN CHAR_BIT"},
    {"cmath", "NAN INFINITY"},
    {"cstdint",
     "int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t intptr_t uintptr_t INT32_MAX "
     "INT64_MAX UINT32_MAX SIZE_MAX"},
    {"cstdio", "printf puts"},
    {"limits", "numeric_limits"},
    {"cooperative_groups.h", "cooperative_groups"},
    {"cuda_bf16.h", "__nv_bfloat16 __nv_bfloat162 nv_bfloat16"},
    {"cuda_fp16.h", "__half __half2 half2 __half2float __float2half"},
    {"mma.h", "wmma"},
};

void usual_headers_add(const Source *source, Span span, Strings *headers) {
    for (size_t i = 0; i < COUNT_OF(usual_headers); i++) {
        if (lexical_has(source, span, usual_headers[i].names)) {
            strings_add_new(headers, usual_headers[i].header);
        }
    }
}
