#include "search/private/record.h"

PrivateItems private_record_unreduced(const Map *reduced, const Program *program) {
    PrivateItems all = private_items(program), unreduced = {0};
    array_each (item, &all) {
        if (map_has(reduced, item->content.text)) {
            free(item->name);
        } else {
            array_push(&unreduced, *item);
        }
    }
    array_free(&all);
    return unreduced;
}

bool private_record_is_done(const Map *reduced, const Program *program) {
    PrivateItems unreduced = private_record_unreduced(reduced, program);
    bool is_done = !unreduced.count;
    private_items_free(&unreduced);
    return is_done;
}

void private_record_add(Map *reduced, const Program *program, const Map *names) {
    PrivateItems items = private_items(program);
    array_each (item, &items) {
        if (!names || map_has(names, item->name)) {
            map_put(reduced, item->content.text, NULL);
        }
    }
    private_items_free(&items);
}
