/* The pointers and handles that one call was given, and what it did to their memory. */
#pragma once

#include "history.h"

typedef enum GivenRole {
    GIVEN_DESTINATION,
    GIVEN_SOURCE,
    GIVEN_FREED,
    GIVEN_RESOURCE,
    GIVEN_TOUCHED,
    GIVEN_STREAM,
    GIVEN_EVENT,
} GivenRole;

typedef struct GivenArgument {
    GivenRole role;
    const Ledger *ledger;
    uint64_t address, size; /* the size is 0 if it is not known */
    bool may_be_host;
} GivenArgument;

enum { MOST_GIVEN = 4 };

typedef struct GivenList {
    GivenArgument items[MOST_GIVEN];
    size_t count;
} GivenList;

/* A call has one pointer of each role, so the first stands: that of all rows before that of each. */
void given_add(GivenList *list, GivenArgument given);
/* NULL if there is none. */
const GivenArgument *given_find(const GivenList *list, GivenRole role);
/* The live allocation of a pointer that only the device can write, or NULL. `given` may be NULL. */
Allocation *given_on_device(const GivenArgument *given);
/* The member "given". */
void given_write(Event *event, const GivenList *list, bool urgent);
