/* The lifetime of a Parse. */
#include "analysis/clang/parse.h"

#include <stdatomic.h>

Hash preamble_hash(const Preamble *preamble) {
    Hash hash = {0};
    array_each (line, preamble) {
        hash = hash_add_string(hash_add_string(hash, line->name), line->text);
    }
    return hash;
}

Parse *parse_new(const Sources *files) {
    Parse *parse = memory_new(sizeof *parse);
    parse->references = 1;
    array_each (file, files) {
        array_push(&parse->files, source_retain(*file));
    }
    return parse;
}

Parse *parse_unanswered(Ending ending) {
    Parse *parse = parse_new(&(Sources){0});
    parse->gave_up = true;
    parse->ending = ending;
    return parse;
}

bool parse_is_lost(Ending ending) {
    return ending != ENDED_BY_EXIT && ending != ENDED_BY_CANCEL && ending != ENDED_UNSTARTED;
}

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
    array_free(&parse->preamble);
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
    size_t texts = 0;
    array_each (file, &parse->files) {
        texts += (*file)->size;
    }
    return sizeof *parse + parse->answer_bytes + texts;
}
