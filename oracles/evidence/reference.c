#include "oracles/evidence/reference.h"

void reference_free(Reference *reference) {
    failure_free(&reference->failure);
    notes_free(&reference->notes);
    strings_free(&reference->before);
    strings_free(&reference->after);
    strings_free(&reference->flags);
    strings_free(&reference->environment);
    *reference = (Reference){0};
}
