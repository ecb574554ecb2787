/* Notes are stored, read and freed by one table of their members, whose names are part of the state's format.
 */
#include "oracles/evidence/notes.h"

#include <stddef.h>

typedef enum NoteType { NOTE_FLAG, NOTE_NUMBER, NOTE_STRING, NOTE_STRINGS, NOTE_ANCHOR, NOTE_JSON } NoteType;

typedef struct NoteMember {
    const char *name;
    size_t offset;
    NoteType type;
} NoteMember;

#define NOTE(name)                                                                                                                                                                                   \
    {                                                                                                                                                                                                \
#name, offsetof(Notes, name), _Generic(((Notes *)NULL)->name, bool: NOTE_FLAG, unsigned: NOTE_NUMBER, char *: NOTE_STRING, Strings: NOTE_STRINGS, StatementAnchor: NOTE_ANCHOR, json_t *: NOTE_JSON) \
    }

static const NoteMember members[] = {NOTE(site),
                                     NOTE(fault),
                                     NOTE(partner),
                                     NOTE(racing_writes),
                                     NOTE(access),
                                     NOTE(check),
                                     NOTE(names),
                                     NOTE(any_kernel),
                                     NOTE(values),
                                     NOTE(bad_value),
                                     NOTE(is_retold),
                                     NOTE(makers),
                                     NOTE(has_allocation),
                                     NOTE(has_skipper),
                                     NOTE(callers),
                                     NOTE(chain),
                                     NOTE(pointers),
                                     NOTE(accesses),
                                     NOTE(asserted),
                                     NOTE(in_bounds),
                                     NOTE(initialized),
                                     NOTE(numbers),
                                     NOTE(breaches),
                                     NOTE(library),
                                     NOTE(linkage),
                                     NOTE(instances),
                                     NOTE(sizes),
                                     NOTE(valid_under),
                                     NOTE(patch),
                                     NOTE(unmeasured),
                                     NOTE(one_connection),
                                     NOTE(one_connection_aside),
                                     NOTE(coverage),
                                     NOTE(quick_build),
                                     NOTE(waits),
                                     NOTE(patience),
                                     NOTE(most_launches),
                                     NOTE(stuck_from),
                                     NOTE(watches_registers),
                                     NOTE(unset_registers),
                                     NOTE(downloads_written),
                                     NOTE(sanitized),
                                     NOTE(repair_tests),
                                     NOTE(compared)};

static json_t *member_to_json(NoteType type, const void *value) {
    switch (type) {
    case NOTE_FLAG:
        return json_boolean(*(const bool *)value);
    case NOTE_NUMBER:
        return json_integer(*(const unsigned *)value);
    case NOTE_STRING:
        return json_exact(*(char *const *)value);
    case NOTE_STRINGS:
        return json_strings(value);
    case NOTE_ANCHOR:
        return anchor_to_json(value);
    default:
        return json_deep_copy(*(json_t *const *)value);
    }
}

static void member_from_json(NoteType type, const json_t *json, void *value) {
    switch (type) {
    case NOTE_FLAG:
        *(bool *)value = json_is_true(json);
        break;
    case NOTE_NUMBER:
        *(unsigned *)value = (unsigned)json_integer_value(json);
        break;
    case NOTE_STRING:
        *(char **)value = json_exact_value(json);
        break;
    case NOTE_STRINGS:
        *(Strings *)value = json_strings_value(json);
        break;
    case NOTE_ANCHOR:
        *(StatementAnchor *)value = anchor_from_json(json);
        break;
    default:
        *(json_t **)value = json_deep_copy(json);
    }
}

json_t *notes_to_json(const Notes *notes) {
    json_t *json = json_object();
    for (const NoteMember *member = members; member < members + COUNT_OF(members); member++) {
        json_t *value = member_to_json(member->type, (const char *)notes + member->offset);
        if (value && !json_is_null(value)) {
            json_object_set_new(json, member->name, value);
        }
    }
    return json;
}

Notes notes_from_json(const json_t *json) {
    Notes notes = {0};
    for (const NoteMember *member = members; member < members + COUNT_OF(members); member++) {
        member_from_json(member->type, json_object_get(json, member->name), (char *)&notes + member->offset);
    }
    return notes;
}

void notes_free(Notes *notes) {
    for (const NoteMember *member = members; member < members + COUNT_OF(members); member++) {
        void *value = (char *)notes + member->offset;
        if (member->type == NOTE_STRING) {
            free(*(char **)value);
        } else if (member->type == NOTE_STRINGS) {
            strings_free(value);
        } else if (member->type == NOTE_ANCHOR) {
            anchor_free(value);
        } else if (member->type == NOTE_JSON) {
            json_decref(*(json_t **)value);
        }
    }
    *notes = (Notes){0};
}
