/* The directives that open a PTX module. Any bytes are safe to pass. */
#pragma once

#include "bytes.h"
#include "devices.h"

typedef struct PtxHeader {
    unsigned major, minor; /* .version */
    Target target;         /* its number is 0 if .target does not follow */
    Bytes target_word;     /* "sm_90a", inside the text */
} PtxHeader;

/* False unless the text opens, after comments, with .version. */
bool ptx_header_read(Bytes text, PtxHeader *header);
