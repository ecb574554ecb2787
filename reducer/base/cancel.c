#include "base/cancel.h"

bool cancel_is_raised(const Cancel *cancel) {
    for (; cancel; cancel = cancel->parent) {
        if (atomic_load(&cancel->raised) || (cancel->deadline > 0 && clock_now() >= cancel->deadline)) {
            return true;
        }
    }
    return false;
}
