#include "analysis/cause/absurdity.h"

#include "base/pattern.h"

Absurdity absurdity_of_number(const char *number) {
    long double value = number && !string_starts(number, "0x") ? strtold(number, NULL) : 1;
    return value == 0 ? ABSURDITY_ZERO : value > 0 && value <= INT32_MAX ? ABSURDITY_NONE : ABSURDITY_WILD;
}

Absurdity absurdity_of_failure(const Failure *failure) {
    if (failure->bad_numbers.count) {
        return absurdity_of_number(failure->bad_numbers.items[0]);
    }
    array_each (value, &failure->values) {
        Absurdity own = pattern_search("(?i)(size|count|width|height|nx)\\w*=-?\\d+$", *value, NULL)
                            ? absurdity_of_number(strrchr(*value, '=') + 1)
                            : ABSURDITY_NONE;
        if (own) {
            return own;
        }
    }
    return ABSURDITY_NONE;
}

bool failure_is_of_nothing(const Failure *failure) {
    return absurdity_of_failure(failure) == ABSURDITY_ZERO || failure_meets_null(failure);
}
