/* Follows names without knowing types. A word means the declarations of that name which its place can see,
 * and the members of that name in every class that is kept. Host code is never reached. */
#include "intake/snapshot/source/source_excerpt.h"

#include "program/lexical.h"

typedef struct Directed {
    const char *scope, *name; /* in `scope` stands `using namespace name` */
} Directed;

typedef struct NameReach {
    UnitExcerpt *excerpt;
    const UnitOutline *outline;
    UnitSet reader; /* the units that have the text which is being read */
    Map words;      /* all tokens of the kept text */
    Items waiting;  /* named, but of use only with classes that are not kept yet */
    Array(Directed) directives;
    Items unread;
    Arena arena;
} NameReach;

static bool is_kept(const NameReach *reach, const Item *item) {
    return reach->excerpt->is_kept[item->index];
}

static bool is_usable(const NameReach *reach, const Item *item) {
    Foreign foreign = reach->excerpt->foreign;
    bool may_take =
        foreign == FOREIGN_CONSTEXPR_TOO || (foreign == FOREIGN_DEVICE_CODE && !item->is_only_constant);
    return item->units & reach->excerpt->units && !item->is_host && (item->is_own || may_take);
}

static void keep(NameReach *reach, Item *item) {
    for (; item && !is_kept(reach, item); item = item->parent) {
        reach->excerpt->is_kept[item->index] = true;
        array_push(&reach->unread, item);
    }
}

static const char *word_at(NameReach *reach, size_t at) {
    return lexical_text(reach->outline->text, at, &reach->arena);
}

static bool scope_ends_with(const char *scope, const char *name) {
    size_t size = strlen(scope), length = strlen(name) + 2;
    return size >= length && strncmp(scope + size - length, name, length - 2) == 0 &&
           (size == length || scope[size - length - 1] == ':');
}

static bool is_visible(const NameReach *reach, const Item *item, const char *scope) {
    array_each (directive, &reach->directives) {
        if (string_starts(scope, directive->scope) && scope_ends_with(item->scope, directive->name)) {
            return true;
        }
    }
    return string_starts(scope, item->scope);
}

static bool is_using_declaration(const Source *text, const Item *item) {
    return lexical_is(text, item->first, "using") && item->name + 2 == item->end;
}

/* `using a::b` does not compile if every `b` is host code. */
static bool brings_only_host_code(NameReach *reach, const Item *item) {
    bool has_host_code = false;
    array_each (named, outline_named(reach->outline, word_at(reach, item->name))) {
        if (!(*named)->owner && (*named)->units && !is_using_declaration(reach->outline->text, *named)) {
            if (is_usable(reach, *named)) {
                return false;
            }
            has_host_code = true;
        }
    }
    return has_host_code;
}

static void want(NameReach *reach, Item *item) {
    if (is_using_declaration(reach->outline->text, item) && brings_only_host_code(reach, item)) {
        return;
    }
    if (item->is_specialization) {
        array_push(&reach->waiting, item);
    } else {
        keep(reach, item);
    }
}

/* The linker joins functions and variables of several units, but no classes. */
static bool is_free(const NameReach *reach, const Item *item) {
    return !item->owner && item->kind != ITEM_NAMESPACE && item->kind != ITEM_DIRECTIVE &&
           is_usable(reach, item) && (item->kind != ITEM_CLASS || item->units & reach->reader);
}

static bool is_namespace(const NameReach *reach, const char *name) {
    array_each (item, outline_named(reach->outline, name)) {
        if ((*item)->kind == ITEM_NAMESPACE ||
            lexical_is(reach->outline->text, (*item)->first, "namespace")) {
            return true;
        }
    }
    return false;
}

static void follow_qualified(NameReach *reach, const Items *named, const char *qualifier) {
    bool is_found = false;
    if (!is_namespace(reach, qualifier)) {
        return;
    }
    array_each (item, named) {
        is_found |= is_free(reach, *item) && scope_ends_with((*item)->scope, qualifier);
    }
    array_each (item, named) {
        if (is_free(reach, *item) && (!is_found || scope_ends_with((*item)->scope, qualifier))) {
            want(reach, *item);
        }
    }
}

static void follow(NameReach *reach, const Source *text, size_t at, const char *scope) {
    const char *word = lexical_text(text, at, &reach->arena);
    if (!lexical_is(text, at + 1, "::") || lexical_is(text, at - 1, "::") || !is_namespace(reach, word)) {
        map_put(&reach->words, word, NULL);
    }
    if (lexical_is(text, at, "namespace") && lexical_is(text, at - 1, "using")) {
        while (lexical_is(text, at + 2, "::")) {
            at += 2;
        }
        array_push(&reach->directives, (Directed){scope, lexical_text(text, at + 1, &reach->arena)});
        return;
    }
    if (lexical_is(text, at, "for") &&
        !lexical_has(text, lexical_span(text, at, lexical_skip(text, at + 1)), ";")) {
        map_put(&reach->words, "begin", NULL);
        map_put(&reach->words, "end", NULL);
        map_put(&reach->words, "!=", NULL);
        map_put(&reach->words, "++", NULL);
    }
    if (!lexical_is_word(text, at) || lexical_is(text, at, "operator") || lexical_is(text, at - 1, ". ->")) {
        return;
    }
    const Items *named = outline_named(reach->outline, word);
    size_t before = at - 1 - lexical_is(text, at - 1, "template");
    if (lexical_is(text, before, "::") && lexical_is_word(text, before - 1) &&
        !lexical_is(text, before - 1, "using return typename const public")) {
        follow_qualified(reach, named, lexical_text(text, before - 1, &reach->arena));
        return;
    }
    array_each (item, named) {
        if (is_free(reach, *item) && is_visible(reach, *item, scope)) {
            want(reach, *item);
        } else if (is_free(reach, *item) && (*item)->kind == ITEM_FUNCTION &&
                   lexical_is(text, at + 1, "( <")) {
            array_push(&reach->waiting, *item); /* its arguments' types may find it */
        }
    }
}

static void read_tokens(NameReach *reach, const Item *item, size_t first, size_t end) {
    for (size_t at = first; at < end; at++) {
        bool is_method = item->kind == ITEM_FUNCTION && item->owner;
        bool only_declares = at == item->name && (item->kind == ITEM_FIXTURE || is_method ||
                                                  (item->is_kernel && !item->is_specialization));
        if (!reach->excerpt->is_dropped[at] && !only_declares) {
            follow(reach, reach->outline->text, at, item->scope);
        }
    }
}

static void read_item(NameReach *reach, const Item *item) {
    reach->reader = item->units;
    if (item->kind == ITEM_CLASS) {
        read_tokens(reach, item, item->first, item->open);
        read_tokens(reach, item, item->close, item->end);
    } else if (item->kind != ITEM_NAMESPACE) {
        read_tokens(reach, item, item->first, item->end);
    }
}

/* Whether any declaration of that kind and name is kept; `exists` tells whether there is one. */
static bool has_kept(const NameReach *reach, const char *name, ItemKind kind, bool *exists) {
    *exists = false;
    array_each (item, outline_named(reach->outline, name)) {
        if ((*item)->kind == kind && (*item)->units & reach->excerpt->units) {
            *exists = true;
            if (is_kept(reach, *item)) {
                return true;
            }
        }
    }
    return false;
}

static bool is_template_parameter(const Source *text, const Item *item, const char *word) {
    return lexical_has(text, lexical_span(text, item->first, item->start + 1), word) &&
           item->first < item->start;
}

/* Whether its head names only classes that are kept, and at least one. A specialization need name none. */
static bool fits_kept_classes(NameReach *reach, const Item *item) {
    const Source *text = reach->outline->text;
    bool names_one = item->is_specialization || item->is_own, exists = false;
    for (size_t at = item->start; at < item->open; at++) {
        const char *word = word_at(reach, at);
        if (lexical_is_word(text, at) && !is_template_parameter(text, item, word)) {
            bool is_there = has_kept(reach, word, ITEM_CLASS, &exists);
            if (exists && !is_there) {
                return false;
            }
            names_one |= is_there;
        }
    }
    return names_one;
}

static bool is_called_for(NameReach *reach, const Item *item) {
    const Source *text = reach->outline->text;
    const char *name = word_at(reach, item->name);
    if (string_equal(name, "operator")) {
        return lexical_is_word(text, item->name + 1) || lexical_is(text, item->name + 1, "=") ||
               map_has(&reach->words, word_at(reach, item->name + 1));
    }
    /* The standard library's templates ask for these, and their text is not read. */
    bool is_named = map_has(&reach->words, name) ||
                    (item->kind != ITEM_FUNCTION && reach->excerpt->foreign != FOREIGN_DEVICE_CODE &&
                     lexical_is(text, item->name,
                                "value_type difference_type iterator_category pointer reference "
                                "rebind other result_type element_type type value"));
    for (size_t at = item->start; item->kind != ITEM_FUNCTION && item->kind != ITEM_CLASS && at < item->end;
         at++) {
        if (lexical_is_word(text, at) && map_has(&reach->words, word_at(reach, at))) {
            array_each (named, outline_named(reach->outline, word_at(reach, at))) {
                is_named |= *named == item;
            }
        }
    }
    return is_named;
}

/* A friend that is not kept would have to be declared for nothing. */
static bool is_absent_friend(NameReach *reach, const Item *item) {
    const Source *text = reach->outline->text;
    size_t end = item->start;
    bool exists = false;
    while (end < item->end && !lexical_is(text, end, "< ;")) {
        end++;
    }
    return lexical_is(text, item->start, "friend") &&
           !has_kept(reach, word_at(reach, end - 1), ITEM_CLASS, &exists) && exists;
}

/* What is kept for the sake of other declarations, and not because a word was resolved to it. */
static bool comes_along(NameReach *reach, const Item *item) {
    const Source *text = reach->outline->text;
    bool exists = false;
    if (item->parent && item->parent->kind == ITEM_CLASS) {
        return is_kept(reach, item->parent) &&
               (item->kind == ITEM_FIXTURE ? !is_absent_friend(reach, item)
                                           : item->name && is_called_for(reach, item));
    }
    if (item->kind == ITEM_DIRECTIVE) {
        bool is_there = has_kept(reach, word_at(reach, item->end - 2), ITEM_NAMESPACE, &exists);
        bool is_open = !item->parent || is_kept(reach, item->parent);
        return is_open &&
               (is_there || ((!exists || reach->excerpt->foreign == FOREIGN_NOTHING) && item->is_own));
    }
    if (item->owner) {
        return has_kept(reach, item->owner, ITEM_CLASS, &exists) && is_called_for(reach, item);
    }
    return item->kind == ITEM_FIXTURE ||
           (item->kind == ITEM_FUNCTION && lexical_is(text, item->name, "operator") &&
            is_called_for(reach, item) && fits_kept_classes(reach, item));
}

void excerpt_reach(UnitExcerpt *excerpt, const Items *kernels, const char *mentions) {
    NameReach reach = {.excerpt = excerpt, .outline = excerpt->outline, .reader = excerpt->units};
    array_each (item, &reach.outline->items) {
        if ((*item)->kind == ITEM_DIRECTIVE && (*item)->units & excerpt->units) {
            array_push(&reach.directives, (Directed){(*item)->scope, word_at(&reach, (*item)->end - 2)});
        }
    }
    array_each (kernel, kernels) {
        keep(&reach, *kernel);
    }
    const Source *mentioned = source_new("mentions.cu", SOURCE_CODE, mentions, strlen(mentions));
    for (size_t at = 0; at < tokens_of(mentioned)->count; at++) {
        follow(&reach, mentioned, at, "");
    }
    source_release(mentioned);
    while (reach.unread.count) {
        while (reach.unread.count) {
            read_item(&reach, reach.unread.items[--reach.unread.count]);
        }
        array_each (item, &reach.waiting) {
            if (!is_kept(&reach, *item) && fits_kept_classes(&reach, *item)) {
                keep(&reach, *item);
            }
        }
        array_each (item, &reach.outline->items) {
            if (!is_kept(&reach, *item) && is_usable(&reach, *item) && comes_along(&reach, *item)) {
                keep(&reach, *item);
            }
        }
    }
    map_free(&reach.words, NULL);
    array_free(&reach.waiting);
    array_free(&reach.directives);
    array_free(&reach.unread);
    arena_free(&reach.arena);
}
