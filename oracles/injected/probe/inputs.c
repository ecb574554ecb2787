#include "inputs.h"

#include <stdlib.h>

static JitInput *first;

void inputs_keep(uint64_t owner, int type, Bytes contents) {
    JitInput *input = calloc(1, sizeof *input + contents.size + 1);
    if (!input) {
        return;
    }
    *input = (JitInput){owner, type, memcpy(input + 1, contents.data, contents.size), contents.size, NULL};
    JitInput **end = &first;
    while (*end) {
        end = &(*end)->next;
    }
    *end = input;
}

void inputs_forget(uint64_t owner) {
    for (JitInput **link = &first; *link;) {
        JitInput *input = *link;
        if (input->owner == owner) {
            *link = input->next;
            free(input);
        } else {
            link = &input->next;
        }
    }
}

const JitInput *inputs_first(void) {
    return first;
}

void inputs_write(Event *event, const char *name, uint64_t owner, int type) {
    event_open(event, name, '[');
    for (const JitInput *input = first; input; input = input->next) {
        event_text(event, NULL, input->owner == owner && input->type == type ? input->data : NULL);
    }
    event_close(event, ']');
}
