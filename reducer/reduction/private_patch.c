#include "reduction/private_patch.h"

#include "base/pattern.h"
#include "program/private.h"
#include "program/private_strings.h"
#include "program/token.h"

static bool is_spelt(const Map *spelling, const char *text, Span within) {
    Spans words = private_words(text, within);
    bool is = true;
    array_each (span, &words) {
        char *word = string_slice(text + span->start, span->end - span->start);
        is = is && spelling_has(spelling, word);
        free(word);
    }
    array_free(&words);
    return is;
}

static bool only_code_is_new(const Map *spelling, const char *text) {
    Tokens tokens = tokens_split(text, strlen(text), true);
    bool is = true;
    array_each (token, &tokens) {
        bool is_prose = token->kind == TOKEN_COMMENT || token->kind == TOKEN_STRING;
        is = is && (!is_prose || is_spelt(spelling, text, token->span));
    }
    array_free(&tokens);
    return is;
}

/* A file that the diff makes is there because code includes it. */
static bool changes_data(const char *diff, const Program *sent) {
    bool changes = false;
    array_each (source, &sent->sources) {
        char *heading = string_format("+++ b/%s\t\n", (*source)->path);
        changes |= (*source)->kind == SOURCE_DATA && strstr(diff, heading);
        free(heading);
    }
    return changes;
}

bool private_patch_tells_more(const char *diff, const Program *sent, bool hides_names) {
    Map spelling = {0};
    array_each (source, &sent->sources) {
        if ((*source)->text && (*source)->kind != SOURCE_LIBRARY) {
            spelling_add(&spelling, (*source)->text, (*source)->size);
        }
    }
    /* The old lines stay, as an added one may lie within their comment or string. */
    char *after = pattern_replace("^(?:\\+\\+\\+ .*\\t\\n|[-@\\\\].*\\n|[+ ])", diff, "");
    bool is_all_private =
        hides_names || changes_data(diff, sent) || pattern_search("^\\s*#\\s*(?:el)?if\\s+0", after, NULL);
    bool is_known = is_all_private ? is_spelt(&spelling, after, (Span){0, (uint32_t)strlen(after)})
                                   : only_code_is_new(&spelling, after);
    free(after);
    map_free(&spelling, NULL);
    return !is_known;
}
