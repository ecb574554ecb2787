#include "analysis/emulation/elements.h"

static int compare_elements(const void *left, const void *right) {
    const ReplayElement *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

void elements_settle(ReplayElements *elements) {
    NumberTable taken = {0};
    size_t count = 0;
    array_each (element, elements) {
        uint64_t word = element->address / 8, before = number_table_get(&taken, word);
        uint64_t bytes = ((1ULL << element->size) - 1) << element->address % 8;
        if (element->bits && !(before & bytes)) {
            number_table_put(&taken, word, before | bytes);
            elements->items[count++] = *element;
        }
    }
    elements->count = count;
    array_sort(elements, compare_elements);
    number_table_free(&taken);
}

GlobalMemory elements_memory(const ReplayElements *elements) {
    GlobalMemory memory = {0};
    array_each (element, elements) {
        global_memory_write(&memory, element->address, element->size, element->bits, true);
    }
    return memory;
}

void elements_minimise(ReplayElements *elements,
                       Sufficiency (*test)(void *context, const ReplayElements *elements), void *context) {
    ReplayElements rest = {0};
    Sufficiency answer = LACKS_SOME;
    for (size_t size = elements->count; size && answer != STOP_ASKING; size = size > 1 ? (size + 1) / 2 : 0) {
        for (size_t at = 0; at < elements->count && answer != STOP_ASKING;) {
            rest.count = 0;
            for (size_t i = 0; i < elements->count; i++) {
                if (i < at || i >= at + size) {
                    array_push(&rest, elements->items[i]);
                }
            }
            answer = test(context, &rest);
            if (answer == SUFFICES) {
                ReplayElements longer = *elements;
                *elements = rest;
                rest = longer;
            } else {
                at += size;
            }
        }
    }
    array_free(&rest);
}
