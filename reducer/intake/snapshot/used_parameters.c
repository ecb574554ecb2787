#include "intake/snapshot/used_parameters.h"

#include "base/pattern.h"

/* `list` is the text between the kernel's parentheses, and `body` all that follows it. */
static char *cut_list(ReplayLaunch *launch, const char *list, char **body) {
    Strings declarations = strings_split(list, ","), kept = {0};
    bool is_known = declarations.count == launch->parameters.count;
    for (size_t index = 0; is_known && index < declarations.count; index++) {
        Strings groups = {0};
        pattern_search("([\\w$]+)(?:\\[\\d+\\])?\\s*\\z", declarations.items[index], &groups);
        char *word = string_format("(?<![\\w$])\\Q%s\\E(?![\\w$])", groups.count ? groups.items[1] : "");
        if (pattern_search(word, *body, NULL)) {
            char *name = string_format("argument%zu", kept.count + 1);
            string_set(body, pattern_replace(word, *body, name));
            strings_take(&kept, pattern_replace(word, declarations.items[index], name));
            free(name);
        } else {
            text_free(&launch->parameters.items[kept.count]);
            array_remove(&launch->parameters, kept.count);
        }
        free(word);
        strings_free(&groups);
    }
    char *cut = is_known ? strings_join(&kept, ",") : string_copy(list);
    strings_free(&kept);
    strings_free(&declarations);
    return cut;
}

static void cut_parameters(ReplayLaunch *launch) {
    char *header = string_format(".entry %s(", launch->original->kernel);
    const char *start = strstr(launch->ptx, header), *end = start ? strchr(start, ')') : NULL;
    if (end) {
        start += strlen(header);
        char *list = string_slice(start, (size_t)(end - start)), *body = string_copy(end);
        string_set(&list, cut_list(launch, list, &body));
        string_set(&launch->ptx,
                   string_format("%.*s%s%s", (int)(start - launch->ptx), launch->ptx, list, body));
        free(body);
        free(list);
    }
    free(header);
}

static bool is_reached(const Replay *replay, const ReplayBuffer *buffer) {
    bool reached = buffer->variable != NULL;
    array_each (element, &replay->elements) {
        reached |= replay_buffer_at(replay, element->address) == buffer ||
                   replay_buffer_at(replay, element->bits) == buffer;
    }
    array_each (launch, &replay->launches) {
        array_each (parameter, &launch->parameters) {
            for (size_t at = 0; at + sizeof(uint64_t) <= parameter->size; at += sizeof(uint64_t)) {
                uint64_t word;
                memcpy(&word, parameter->bytes + at, sizeof word);
                reached |= replay_buffer_at(replay, word) == buffer;
            }
        }
    }
    return reached;
}

void used_parameters_keep(Replay *replay) {
    array_each (launch, &replay->launches) {
        if (launch->ptx) {
            cut_parameters(launch);
        }
    }
    for (size_t index = replay->buffers.count; index-- > 0;) {
        if (!is_reached(replay, &replay->buffers.items[index])) {
            array_remove(&replay->buffers, index);
        }
    }
}
