/* The one growable array. A zeroed array is empty. Growing moves the items.
 * The macros evaluate the array more than once, and the value once. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/memory.h"

#define Array(Item)                                                   \
    struct {                                                          \
        Item *items; /* NOLINT(bugprone-macro-parentheses): a type */ \
        size_t count, capacity;                                       \
    }

#define COUNT_OF(table) (sizeof(table) / sizeof((table)[0]))

/* The value may be a compound literal, and may read the array. */
#define array_push(array, ...)                                                                     \
    do {                                                                                           \
        __typeof__(*(array)->items) pushed_ = __VA_ARGS__;                                         \
        (array)->items =                                                                           \
            array_reserve((array)->items, &(array)->capacity, (array)->count + 1, sizeof pushed_); \
        (array)->items[(array)->count++] = pushed_;                                                \
    } while (0)

#define array_insert(array, index, ...)                         \
    do {                                                        \
        size_t at_ = (index);                                   \
        __typeof__(*(array)->items) inserted_ = __VA_ARGS__;    \
        array_push(array, inserted_);                           \
        memmove((array)->items + at_ + 1, (array)->items + at_, \
                ((array)->count - 1 - at_) * sizeof inserted_); \
        (array)->items[at_] = inserted_;                        \
    } while (0)

/* Keeps the order. Does not release the item. */
#define array_remove(array, index)                                \
    do {                                                          \
        size_t at_ = (index);                                     \
        (array)->count--;                                         \
        memmove((array)->items + at_, (array)->items + at_ + 1,   \
                ((array)->count - at_) * sizeof *(array)->items); \
    } while (0)

/* Declares `item` as a pointer to each item in turn. The array must not grow meanwhile. */
// NOLINTBEGIN(bugprone-macro-parentheses): `item` is a name
#define array_each(item, array)                                \
    for (__typeof__((array)->items + 0) item = (array)->items; \
         item && item < (array)->items + (array)->count; item++)
// NOLINTEND(bugprone-macro-parentheses)

#define array_last(array) (&(array)->items[(array)->count - 1])

#define array_sort(array, compare)                                                  \
    do {                                                                            \
        if ((array)->count > 1) {                                                   \
            qsort((array)->items, (array)->count, sizeof *(array)->items, compare); \
        }                                                                           \
    } while (0)

/* Leaves the array empty. Does not release the items. */
#define array_free(array) \
    (free((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)
