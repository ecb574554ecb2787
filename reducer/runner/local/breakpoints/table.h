/* What cured and the handler in a user's program share: a file of Breakpoints, which both map. */
#pragma once

#include <stdint.h>

#define BREAKPOINTS_LIBRARY "libcured-breakpoints.so"
#define BREAKPOINTS_VARIABLE "CURED_BREAKPOINTS"

#ifdef __x86_64__
typedef uint8_t Instruction;
#define BREAK_INSTRUCTION 0xccU /* int3 */
#else
typedef uint32_t Instruction;
#define BREAK_INSTRUCTION 0xd4200000U /* brk #0 */
#endif

/* The file has them in the order of breakpoint_compare. */
typedef struct Breakpoint {
    uint64_t module;  /* of breakpoint_module */
    uint64_t address; /* as the module was linked */
    Instruction original;
    uint8_t hit;
} Breakpoint;

static inline int breakpoint_compare(const void *left_item, const void *right_item) {
    const Breakpoint *left = left_item, *right = right_item;
    return left->module != right->module
               ? (left->module > right->module) - (left->module < right->module)
               : (left->address > right->address) - (left->address < right->address);
}

/* A hash of the file's name, without its folder. */
static inline uint64_t breakpoint_module(const char *path) {
    uint64_t hash = 0;
    for (; *path; path++) {
        hash = *path == '/' ? 0 : hash * 1000003 + (unsigned char)*path;
    }
    return hash;
}
