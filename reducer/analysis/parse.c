/* The lifetime of a Parse. */
#include "analysis/parse.h"

#include <stdatomic.h>

const Parse *parse_retain(const Parse *parse) {
    atomic_fetch_add(&((Parse *)parse)->references, 1);
    return parse;
}

void parse_release(const Parse *shared) {
    Parse *parse = (Parse *)shared;
    if (!parse || atomic_fetch_sub(&parse->references, 1) > 1) {
        return;
    }
    array_each (parsed, &parse->decls) {
        array_free(&parsed->decl.bases);
        array_free(&parsed->decl.member_initializers);
        array_free(&parsed->overrides);
        array_free(&parsed->bases);
    }
    array_each (file, &parse->files) {
        source_release(*file);
    }
    array_free(&parse->files);
    array_free(&parse->decls);
    array_free(&parse->codes);
    array_free(&parse->uses);
    array_free(&parse->instances);
    array_free(&parse->system_uses);
    array_free(&parse->readings);
    array_free(&parse->findings);
    strings_free(&parse->system_includes);
    arena_free(&parse->arena);
    free(parse);
}

void parses_free(Parses *parses) {
    array_each (parse, parses) {
        parse_release(*parse);
    }
    array_free(parses);
}

size_t parse_weight(const Parse *parse) {
    size_t items = parse->decls.capacity * sizeof(ParsedDecl) + parse->codes.capacity * sizeof(ParsedCode) +
                   parse->uses.capacity * sizeof(ParsedUse) + parse->system_uses.capacity * sizeof(SystemUse);
    size_t texts = 0;
    array_each (file, &parse->files) {
        texts += (*file)->size;
    }
    return sizeof *parse + items + items / 2 + texts;
}
