#include "intake/snapshot/source/source_excerpt.h"

#include <dlfcn.h>

#include "program/lexical.h"

UnitExcerpt excerpt_new(const UnitOutline *outline, UnitSet units, Foreign foreign) {
    size_t tokens = tokens_of(outline->text)->count + 1;
    return (UnitExcerpt){outline,
                         units,
                         foreign,
                         memory_new(outline->items.count + 1),
                         memory_new(tokens),
                         memory_new(tokens * sizeof(char *)),
                         memory_new(tokens),
                         .prefaces = memory_new(tokens * sizeof(SourceBuilder *))};
}

void excerpt_free(UnitExcerpt *excerpt) {
    map_free(&excerpt->new_names, NULL);
    free(excerpt->is_kept);
    free(excerpt->is_dropped);
    free(excerpt->replacements);
    free(excerpt->marks);
    free(excerpt->prefaces);
}

bool excerpt_reads_field(const UnitExcerpt *excerpt, const char *field) {
    const Source *text = excerpt->outline->text;
    for (size_t at = 1; at < tokens_of(text)->count; at++) {
        if (excerpt->marks[at] && lexical_is(text, at, field)) {
            return true;
        }
    }
    return false;
}

bool excerpt_has_global(const UnitExcerpt *excerpt, const char *name) {
    /* The C library has `gamma`, `index` and `y1`, and CUDA `norm`. */
    bool has = map_has(&excerpt->new_names, name) || dlsym(RTLD_DEFAULT, name) ||
               spelling_among(name, strlen(name), "norm rnorm min max");
    array_each (item, outline_named(excerpt->outline, name)) {
        has |= !(*item)->owner;
    }
    return has;
}

void preface_put(SourceBuilder *out, const char *text, bool is_cause) {
    source_builder_write(out, text, strlen(text), (Place){0});
    if (is_cause) {
        source_builder_mark(out, strlen(text), MARK_CAUSE);
    }
}

SourceBuilder *excerpt_preface(UnitExcerpt *excerpt, size_t at) {
    excerpt->prefaces[at] = excerpt->prefaces[at] ? excerpt->prefaces[at] : source_builder_new();
    return excerpt->prefaces[at];
}

size_t excerpt_foreign_size(const UnitExcerpt *excerpt) {
    size_t size = 0;
    array_each (slot, &excerpt->outline->items) {
        const Item *item = *slot;
        bool holds_items = item->kind == ITEM_NAMESPACE || item->kind == ITEM_CLASS;
        if (excerpt->is_kept[item->index] && !item->is_own) {
            size += (holds_items ? item->open : item->end) - item->first;
        }
    }
    return size;
}

typedef struct Writing {
    const UnitExcerpt *excerpt;
    bool with_lines;
    SourceBuilder *out;
    const OutlineLine *line; /* of the last token */
    Place origin;
    size_t last;
} Writing;

static void write_plain(Writing *writing, const char *text) {
    source_builder_write(writing->out, text, strlen(text), writing->origin);
}

static void write_space_before(Writing *writing, size_t at) {
    const Source *text = writing->excerpt->outline->text;
    const OutlineLine *line = outline_line(writing->excerpt->outline, at);
    uint32_t start = lexical_token(text, at)->span.start;
    if (line == writing->line) {
        bool follows_gap = writing->last + 1 != at;
        const char *replaced = writing->excerpt->replacements[writing->last];
        if (replaced && strchr("*([ ", replaced[strlen(replaced) - 1])) {
            return;
        }
        bool is_spaced = follows_gap ? !lexical_is(text, writing->last, "(") && !lexical_is(text, at, ", ) ;")
                                     : text->text[start - 1] == ' ';
        write_plain(writing, is_spaced ? " " : "");
        return;
    }
    write_plain(writing, writing->line ? "\n" : "");
    writing->line = line;
    writing->origin = line->own ? source_origin(line->own, source_line(line->own, line->number)) : (Place){0};
    const char *indented = text->text + source_line(text, source_line_at(text, start)).start;
    char *lead = writing->with_lines ? string_format("#line %u \"%s\"\n", line->number, line->file)
                                     : string_slice(indented, strspn(indented, " "));
    write_plain(writing, lead);
    free(lead);
}

/* The `main` calls nothing, and the text was expanded for the device alone. */
static bool is_needless_host(const Source *text, size_t at) {
    return lexical_is(text, at, "__host__") &&
           (lexical_is(text, at + 1, "__device__") || lexical_is(text, at - 1, "__device__"));
}

static void write_tokens(Writing *writing, const Item *item, size_t first, size_t end) {
    const UnitExcerpt *excerpt = writing->excerpt;
    const Source *text = excerpt->outline->text;
    for (size_t at = first; at < end; at++) {
        if (excerpt->prefaces[at]) {
            const Source *preface =
                source_builder_finish(excerpt->prefaces[at], "preface.cu", SOURCE_CODE, false);
            write_plain(writing, writing->line ? "\n" : "");
            source_builder_copy(writing->out, preface, span_of_file(preface));
            source_release(preface);
            writing->line = NULL;
        }
        if (excerpt->replacements[at]) {
            write_space_before(writing, at);
            write_plain(writing, excerpt->replacements[at]);
            writing->last = at;
        } else if (!excerpt->is_dropped[at] && !is_needless_host(text, at)) {
            Span span = lexical_token(text, at)->span;
            write_space_before(writing, at);
            write_plain(writing, item->lacks_space && at == item->start ? "__device__ " : "");
            source_builder_write(writing->out, text->text + span.start, span.end - span.start,
                                 writing->origin);
            if (excerpt->marks[at]) {
                source_builder_mark(writing->out, span.end - span.start, (Mark)excerpt->marks[at]);
            }
            writing->last = at;
        }
    }
}

/* An access label that no kept member follows. */
static bool is_idle_label(const UnitExcerpt *excerpt, const Item *item) {
    static const char labels[] = "public protected private";
    const UnitOutline *outline = excerpt->outline;
    if (!item->parent || !lexical_is(outline->text, item->first, labels)) {
        return false;
    }
    for (size_t i = item->after; i < item->parent->after; i++) {
        if (excerpt->is_kept[i]) {
            return lexical_is(outline->text, outline->items.items[i]->first, labels);
        }
    }
    return true;
}

static void write_items(Writing *writing, size_t first, size_t end) {
    const UnitExcerpt *excerpt = writing->excerpt;
    for (size_t i = first; i < end; i = excerpt->outline->items.items[i]->after) {
        const Item *item = excerpt->outline->items.items[i];
        if (excerpt->is_kept[i] && !is_idle_label(excerpt, item)) {
            bool holds_items =
                (item->kind == ITEM_NAMESPACE || item->kind == ITEM_CLASS) && item->open < item->end;
            write_tokens(writing, item, item->first, holds_items ? item->open + 1 : item->close);
            write_items(writing, i + 1, item->after);
            write_tokens(writing, item, item->close, item->end);
        }
    }
}

void excerpt_write(const UnitExcerpt *excerpt, bool with_lines, SourceBuilder *out) {
    Writing writing = {.excerpt = excerpt, .with_lines = with_lines, .out = out};
    write_items(&writing, 0, excerpt->outline->items.count);
    write_plain(&writing, "\n");
}
